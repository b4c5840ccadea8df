package timeline

import (
	"sort"

	"cubist/measure/otf2"
	"cubist/measure/waits/clock"
)

const (
	fanBits = 4
	fanOut  = 1 << fanBits
)

// leafMoves is how many moves a leaf has, for a file of some size. Long tracks are few, so a frame can replay more of
// each, and their leaves are most of the memory.
func leafMoves(size int64) int {
	const long = 64 << 20
	if size > long {
		return 96
	}
	return 48
}

// A track is the index of one location. It does not change once it is built.
type track struct {
	callTree
	index    *Index
	location otf2.LocationID
	clock    clock.Clock

	moves  int       // in each leaf
	levels [][]node  // leaves first; at least two, unless there are no events
	usages [][][]use // for each node; nil for the level of the leaves
	starts []start   // for each leaf
	jumps  []callID
	end    Time
	depth  int32 // the highest level of a call

	forks       []fork
	few         []Visit // all those of the calls that have few
	links       []*link
	collectives []*series
	curves      map[otf2.CounterID]func() *curve
	err         error // why the events ended early
}

// A node summarizes the stays from its own start until that of the next one.
type node struct {
	from   Time
	times  [Kinds]float32
	leader callID // of its computation, or root
	floor  int32  // how many levels none of its moves touches
}

// A vote finds in one pass the item with more than half of all weight. Without one, it finds one that has some.
type vote[T comparable] struct {
	leader T
	lead   float32
}

func (v *vote[T]) cast(item T, weight float32) {
	switch {
	case item == v.leader:
		v.lead += weight
	case weight > v.lead:
		v.leader, v.lead = item, weight-v.lead
	default:
		v.lead -= weight
	}
}

// A start is what a replay of a leaf begins with.
type start struct {
	position otf2.Position
	call     callID
	jump     int32
}

// A use is what a call adds up to within a node.
type use struct {
	call callID
	Usage
}

// Usage is the exclusive values of a call path or a region.
type Usage struct {
	Time           Time
	Visits         int64
	Sent, Received uint64 // bytes
}

func (u *Usage) add(v Usage) {
	u.Time, u.Visits, u.Sent, u.Received = u.Time+v.Time, u.Visits+v.Visits, u.Sent+v.Sent, u.Received+v.Received
}

// until is when a node ends.
func (t *track) until(level, i int) Time {
	if i+1 < len(t.levels[level]) {
		return t.levels[level][i+1].from
	}
	return t.end
}

// descend offers the nodes that touch an interval to take, from the top and in the order of time. For a node that it
// declines, it is offered the children.
func (t *track) descend(from, to Time, take func(level, i int) bool) {
	var offer func(level, first int)
	offer = func(level, first int) {
		for i := first; i < min(first+fanOut, len(t.levels[level])) && t.levels[level][i].from <= to; i++ {
			if t.until(level, i) >= from && !take(level, i) && level > 0 {
				offer(level-1, i*fanOut)
			}
		}
	}
	if len(t.levels) > 0 {
		offer(len(t.levels)-1, 0)
	}
}

// leafAt returns the last leaf that starts at or before a time, or -1.
func (t *track) leafAt(time Time) int {
	return sort.Search(len(t.starts), func(i int) bool { return t.levels[0][i].from > time }) - 1
}

// nearest returns the first leaf from one on, in steps of 1 or -1, that passes a test with all nodes above it, or -1.
func (t *track) nearest(leaf, step int, passes func(level, i int) bool) int {
	for leaf >= 0 && leaf < len(t.starts) {
		level := len(t.levels) - 1
		for level >= 0 && passes(level, leaf>>(fanBits*level)) {
			level--
		}
		if level < 0 {
			return leaf
		}
		if size := 1 << (fanBits * level); step > 0 {
			leaf = leaf/size*size + size
		} else {
			leaf = leaf/size*size - 1
		}
	}
	return -1
}
