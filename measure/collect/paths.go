//go:build linux && amd64 && cgo

package collect

import (
	"fmt"
	"path/filepath"
	"regexp"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/measure/symbols"
)

// A path is what never changes about a node.
type path struct {
	call   cube.ID
	thread int32
	// host is the nearest timed node above it on its thread, or -1.
	host int32
	// A hidden node has its parent's call: its time is the parent's own, and its visits do not count.
	hidden bool
	timed  bool
	lost   bool // it was never finished, or has been overwritten
}

// Frames in these libraries are how a region is reached, and no part of the program: the start of a thread, OpenMP's
// runtime, MPI's bindings for Fortran and C++, and the probe.
var plumbing = regexp.MustCompile(
	`^(libc|libpthread|ld-linux.*|libgomp.*|libi?omp5?|libmpi(ch)?(_[a-z_0-9]+|fort|cxx)?|libcubist-.*)[-.0-9]*\.so`)

// learnPaths names the nodes that are new. Those of a live process wait while an earlier one is still being made.
func (p *process) learnPaths() {
	for i := len(p.paths); i < p.nodeCount(); i++ {
		n := &p.nodes[i]
		thread, parent := load(&n.thread)-1, p.indexOf(&n.parent)
		switch {
		case thread < 0 && p.State == pieces.Running:
			return
		case i == 0:
			root := cube.Region{Name: filepath.Base(p.text(p.program)), Paradigm: "measurement", Role: "artificial"}
			call := p.catalogue.call(pieces.Call{Parent: cube.None, Region: p.catalogue.region(root)})
			p.paths = append(p.paths, path{call: call, host: -1, timed: true})
		case thread < 0 || thread >= len(p.threads) || parent < 0 || parent >= i || p.paths[parent].lost:
			p.paths = append(p.paths, path{lost: true})
		default:
			p.paths = append(p.paths, p.pathOf(n, int32(thread), parent))
		}
	}
}

func (p *process) pathOf(n *node, thread int32, parent int) path {
	above := p.paths[parent]
	found := path{call: above.call, thread: thread, host: above.host, hidden: true}
	found.timed = n.kind != nodeFrame && n.kind != nodeSample && n.kind != nodeBase && n.kind != nodeMetric
	if above.thread != thread {
		found.host = -1
	} else if above.timed {
		found.host = int32(parent)
	}
	call := p.callOf(n, above.call)
	// A thread's start routine is found again by its hooks or by unwinding.
	repeats := found.host >= 0 && p.nodes[found.host].kind == nodeStart && above.call == p.paths[found.host].call &&
		call.Region == p.catalogue.Calls[above.call].Region && (n.kind == nodeFunction || n.kind == nodeFrame)
	switch {
	case call.Region == cube.None || repeats:
	case p.excluded(n, call.Region):
		found.timed = false // so what it calls is weighed against its caller
	default:
		found.call, found.hidden = p.catalogue.call(call), false
		p.Idle = false
	}
	return found
}

// callOf describes the call that a node stands for. One without a region is hidden.
func (p *process) callOf(n *node, parent cube.ID) pieces.Call {
	call := pieces.Call{Parent: parent, Region: cube.None}
	module, address := p.locate(n)
	switch n.kind {
	case nodeFunction, nodeStart:
		call.Region = p.catalogue.function(module, address)
	case nodeFrame:
		if !plumbing.MatchString(filepath.Base(module.Path)) {
			call.Region = p.catalogue.function(module, address-1) // a call can be a function's last instruction
		}
	case nodeRegion:
		call.Region = p.catalogue.region(p.regionOf(n))
	case nodeSample:
		return p.sampleCall(n, parent)
	case nodeParameter:
		r := p.record[probeRegion](n.region)
		call.Region = p.catalogue.Calls[parent].Region
		call.Parameters = []cube.Parameter{{Key: p.text(r.name), Value: p.text(r.file), Numeric: r.line == 1}}
	}
	return call
}

func (p *process) regionOf(n *node) cube.Region {
	r := p.record[probeRegion](n.region)
	region := cube.Region{
		Name: p.text(r.name), File: p.text(r.file), Begin: int(r.line), Paradigm: p.text(r.paradigm), Role: p.text(r.role),
	}
	if n.address == 0 {
		return region
	}
	// The address is where a construct's body starts, or where the call that opens it returns to.
	module, address := p.locate(n)
	at, _ := module.Extent(module.Function(address))
	if module.Function(address).Start != address {
		at = module.Position(address - 1)
	}
	if at.Line == 0 {
		region.Name += fmt.Sprintf(" @%s+%#x", filepath.Base(module.Path), address)
	} else {
		region.Name += fmt.Sprintf(" @%s:%d", filepath.Base(at.File), at.Line)
		region.File, region.Begin = at.File, at.Line
	}
	return region
}

// locate returns the file that a node's address lies in, and the address within that file.
func (p *process) locate(n *node) (*symbols.Module, uint64) {
	if n.module == 0 || int(n.module) > len(p.modules) {
		return p.catalogue.module("unknown"), uint64(n.address)
	}
	m := &p.modules[n.module-1]
	return p.catalogue.module(p.text(m.path)), uint64(n.address&^unloaded - m.bias)
}
