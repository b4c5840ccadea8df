//go:build linux && amd64 && cgo

package collect

// #include "layout.h"
import "C"

import (
	"fmt"
	"path/filepath"
	"strconv"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/measure/settings"
)

// sampleCall is callOf for a node of samples. A line is a call of its function's own region with a parameter, so the
// flat profile has one row for each function. Samples without a line count in the function itself.
func (p *process) sampleCall(n *node, parent cube.ID) pieces.Call {
	module, address := p.locate(n)
	at, function := module.Position(address), p.catalogue.function(module, address)
	filtered := function != cube.None && p.excluded(n, function)
	if at.Line == 0 || filtered || plumbing.MatchString(filepath.Base(module.Path)) {
		return pieces.Call{Parent: parent, Region: cube.None}
	}
	region := p.catalogue.Calls[parent].Region
	line := cube.Parameter{Key: "line", Value: strconv.Itoa(at.Line), Numeric: true}
	if at.File != p.catalogue.Regions[region].File { // it was inlined from another file
		line = cube.Parameter{Key: "line", Value: fmt.Sprintf("%s:%d", filepath.Base(at.File), at.Line)}
	}
	return pieces.Call{Parent: parent, Region: region, File: at.File, Line: at.Line, Parameters: []cube.Parameter{line}}
}

// spreadSamples moves exclusive time, by node and in ticks, from timed nodes to the samples below them. A sample stands
// for one period, or for less where that would be more than its node has.
func (p *process) spreadSamples(exclusive []float64, tick float64) {
	type sample struct {
		node int
		hits float64
	}
	byHost := map[int32][]sample{}
	for i, path := range p.paths {
		if !path.lost && path.host >= 0 && p.nodes[i].kind == nodeSample {
			byHost[path.host] = append(byHost[path.host], sample{i, float64(p.nodes[i].amounts[C.HITS])})
		}
	}
	for host, samples := range byHost {
		hits := 0.0
		for _, s := range samples {
			hits += s.hits
		}
		moved := min(exclusive[host], hits*settings.SamplePeriod.Seconds()/tick)
		exclusive[host] -= moved
		for _, s := range samples {
			exclusive[s.node] = moved * s.hits / max(1, hits)
		}
	}
}
