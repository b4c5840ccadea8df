package timeline

import (
	"math"
	"slices"

	"cubist/measure/otf2"
)

// fewVisits is how many visits of a call are kept one by one.
const fewVisits = 16

// A builder makes a track in one pass.
type builder struct {
	*track
	walker  *walker
	tallies []tally  // by call
	touched []callID // those whose tally has any usage
	events  int64    // since the last report of progress
	values  []int    // by metric, how many events it has

	threads
	traffic
}

type tally struct {
	Usage
	touched bool
	visits  uint8 // so far, up to fewVisits + 1
	entered Time
}

func (x *Index) readTrack(id otf2.LocationID) *track {
	t := &track{callTree: newCallTree(), index: x, location: id}
	if process := x.Locations[id].Process; int(process) < len(x.clocks) {
		t.clock = x.clocks[process]
	}
	w := t.wholeWalker()
	defer w.reader.Release()
	b := &builder{track: t, walker: w, tallies: make([]tally, 1), traffic: newTraffic()}
	w.builder = b
	if x.closed.Load() {
		return t
	}
	if first := w.reader.Next(); first != nil {
		w.to = w.time(first.Time)
		w.reader.Seek(otf2.Position{})
		b.run()
	}
	t.err = w.reader.Err()
	return t
}

func (b *builder) run() {
	const leastBytes = 2 // of an event
	size := b.index.Size(b.location)
	b.moves = leafMoves(size)
	expected := min(b.index.Locations[b.location].Events, uint64(size)/leastBytes)/uint64(b.moves) + 1
	b.starts, b.levels = make([]start, 0, expected), [][]node{make([]node, 0, expected)}
	var usages [][]use
	for !b.walker.ended && !b.index.closed.Load() {
		for n := 0; n < fanOut && !b.walker.ended; n++ {
			b.addLeaf()
		}
		usages = append(usages, b.drain())
		b.index.read.Add(b.events)
		b.events = 0
	}
	b.end, b.usages = b.walker.to, [][][]use{nil, usages}
	for b.addLevel(); len(b.levels[len(b.levels)-1]) > fanOut; b.addLevel() {
		b.usages = append(b.usages, b.merge(b.usages[len(b.usages)-1]))
	}
	b.few = slices.Clone(slices.DeleteFunc(b.few, func(v Visit) bool { return b.tallies[v.call].visits > fewVisits }))
	for _, l := range b.links {
		l.ends.seal()
	}
	b.listCurves()
}

func (b *builder) addLeaf() {
	w := b.walker
	b.starts = append(b.starts, start{w.reader.Position(), w.now, w.jump})
	leaf := node{from: w.to, floor: math.MaxInt32}
	var times [Kinds + 1]Time
	var computing vote[callID]
	for n := 0; n < b.moves && w.next(); n++ {
		c, length := &b.calls[w.call], w.to-w.from
		if times[c.kind] += length; c.kind == Computation {
			computing.cast(w.call, float32(length))
		}
		leaf.floor = min(leaf.floor, w.kept)
		t := b.tally(w.call)
		t.Time, t.Sent, t.Received = t.Time+length, t.Sent+w.sent, t.Received+w.received
		if w.entered {
			t = b.tally(w.now)
			if t.Visits++; t.visits <= fewVisits {
				t.visits, t.entered = t.visits+1, w.to
			}
		} else if t.visits <= fewVisits && w.kept < c.level {
			b.few = append(b.few, Visit{Location: b.location, Region: c.region, From: t.entered, To: w.to, Level: int(c.level), call: w.call})
		}
	}
	leaf.leader = computing.leader
	for kind := range leaf.times {
		leaf.times[kind] = float32(times[kind])
	}
	b.levels[0], b.events = append(b.levels[0], leaf), b.events+int64(b.moves)
}

func (b *builder) add(c call) callID {
	b.tallies, b.depth = append(b.tallies, tally{}), max(b.depth, c.level)
	return b.callTree.add(c)
}

func (b *builder) tally(id callID) *tally {
	t := &b.tallies[id]
	if !t.touched {
		t.touched, b.touched = true, append(b.touched, id)
	}
	return t
}

// drain returns what has been tallied, and starts afresh.
func (b *builder) drain() []use {
	uses := make([]use, 0, len(b.touched))
	for _, id := range b.touched {
		t := &b.tallies[id]
		if b.calls[id].level > 0 {
			uses = append(uses, use{id, t.Usage})
		}
		t.Usage, t.touched = Usage{}, false
	}
	b.touched = b.touched[:0]
	return uses
}

func (b *builder) merge(below [][]use) (above [][]use) {
	for children := range slices.Chunk(below, fanOut) {
		for _, uses := range children {
			for _, u := range uses {
				b.tally(u.call).add(u.Usage)
			}
		}
		above = append(above, b.drain())
	}
	return above
}

func (b *builder) addLevel() {
	var above []node
	for children := range slices.Chunk(b.levels[len(b.levels)-1], fanOut) {
		parent, computing := node{from: children[0].from, floor: math.MaxInt32}, vote[callID]{}
		for _, child := range children {
			for kind, time := range child.times {
				parent.times[kind] += time
			}
			computing.cast(child.leader, child.times[Computation])
			parent.floor, parent.leader = min(parent.floor, child.floor), computing.leader
		}
		above = append(above, parent)
	}
	b.levels = append(b.levels, above)
}

// note takes an event that is no move.
func (b *builder) note(e *otf2.Event) {
	b.events++
	switch e.Kind {
	case otf2.MetricValues:
		b.noteCounters(e.Metric)
	case otf2.ThreadFork:
		b.noteFork(e)
	case otf2.ThreadTaskComplete:
		b.completed = true
	default:
		b.noteTraffic(e)
	}
}
