//go:build linux && amd64 && cgo

package collect

// #include "layout.h"
import "C"

import (
	"encoding/binary"
	"math"
	"time"

	"cubist/cube/pieces"
	"cubist/measure/filter"
	"cubist/measure/otf2"
	"cubist/measure/tracing"
	"cubist/measure/tracing/rings"
)

// A traced process is the [rings.Source] of its recorder.
type traced struct {
	*process
	tracer   *tracer
	recorder *rings.Recorder // nil once the process has ended
	saved    *tracing.Process
	granted  bool
}

func (t *tracer) start(p *process) {
	o := rings.Options{Anchor: tracing.Anchor(t.dir), Limit: &t.limit, Started: int64(p.started), To: math.MaxInt64}
	if w := runWindow(); w != nil {
		at := func(age time.Duration) otf2.Time { return o.Started + int64(age.Seconds()/p.tick()) }
		if o.From = at(w.From); w.To != filter.Never {
			o.To = at(w.To)
		}
	}
	p.trace = &traced{process: p, tracer: t}
	p.trace.recorder = rings.Start(p.mapping[segmentBytes:], p.trace, o)
}

func (p *traced) save() (err error) {
	if p.State == pieces.Running {
		p.saved, err = p.recorder.Save(ticks())
	} else {
		p.catalogue.Lock()
		p.learnPaths()
		p.readThreads()
		end, ending := p.end(), tracing.Complete
		if p.State == pieces.Killed || p.isInMPI() {
			ending = tracing.Crashed
		}
		p.catalogue.Unlock()
		p.saved, err = p.recorder.Close(end, ending)
		p.recorder = nil
	}
	if p.saved != nil {
		p.saved.Rank, p.saved.Idle = p.Identity()
		p.saved.MPI, p.saved.Ranks = p.ranks > 0, int(p.ranks)
	}
	return err
}

// Identity also gives the node this process's share of the limit, once the process has shown that it counts.
func (p *traced) Identity() (rank int, idle bool) {
	p.catalogue.Lock()
	defer p.catalogue.Unlock()
	p.learnPaths()
	p.readRank()
	if !p.granted && (!p.Idle || p.State != pieces.Running) {
		share := p.tracer.size / int64(max(1, p.Ranks))
		share = min(share, p.tracer.size-p.tracer.granted)
		if p.Idle {
			share = 1 << 10
		}
		p.tracer.limit.Grant(share)
		p.granted, p.tracer.granted = true, p.tracer.granted+share
	}
	return p.Rank, p.Idle
}

func (p *traced) Nodes(first int) (nodes []rings.Node) {
	p.catalogue.Lock()
	defer p.catalogue.Unlock()
	p.learnPaths()
	for i := first; i < len(p.paths); i++ {
		path, n := p.paths[i], rings.Node{Parent: otf2.None, Region: otf2.None}
		if parent := p.indexOf(&p.nodes[i].parent); parent >= 0 && parent < i && p.paths[parent].thread == path.thread &&
			p.nodes[parent].kind != nodeBase {
			n.Parent = int32(parent)
		}
		switch call := p.catalogue.Calls[path.call]; {
		case path.hidden || path.lost:
		case call.Parameters != nil:
			n.Parameter = &call.Parameters[0]
		default:
			n.Region, n.Role = otf2.RegionID(call.Region), tracing.RoleOf(p.catalogue.Regions[call.Region])
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (p *traced) Group(at uint64) otf2.GroupID {
	const word = 4
	heap := p.bytesAt(place(at))
	if at == 0 || len(heap) < word {
		return 0
	}
	members := heap[word:][:word*min(int(binary.NativeEndian.Uint32(heap)), len(heap)/word-1)]
	p.catalogue.Lock()
	defer p.catalogue.Unlock()
	t := p.tracer
	id, known := t.groups[string(members)]
	if !known {
		ranks := make([]int32, len(members)/word)
		_, _ = binary.Decode(members, binary.NativeEndian, ranks) // they have the same size
		id, t.part.Groups = int32(len(t.part.Groups)), append(t.part.Groups, ranks)
		t.groups[string(members)] = id
	}
	return otf2.GroupID(id)
}

func (p *traced) Counters() []string {
	p.catalogue.Lock()
	defer p.catalogue.Unlock()
	p.readNotes()
	names := make([]string, C.MAX_COUNTERS)
	for _, n := range p.allNotes {
		if n.kind == C.NOTE_COUNTER && n.value < C.MAX_COUNTERS {
			names[n.value] = p.text(n.key)
		}
	}
	return names
}

func (p *traced) Threads() int { return min(load(&p.thread_count), len(p.threads)) }

func (p *traced) Thread(index int) rings.Thread {
	t := &p.threads[index]
	return rings.Thread{Name: describeThread(t, index, 0).Name, Number: int(t.number), Stopped: int64(t.stopped)}
}

// isTraced reports whether a recorder still reads the process's memory.
func (p *process) isTraced() bool { return p.trace != nil && p.trace.recorder != nil }
