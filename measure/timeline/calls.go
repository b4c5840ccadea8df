package timeline

import (
	"slices"

	"cubist/measure/otf2"
)

// A callID indexes a location's calls. A parent precedes its children.
type callID int32

// root is the state outside all regions.
const root callID = 0

// A call is a call path of one location.
type call struct {
	parent callID
	region otf2.RegionID
	// level is 1 for the outermost region that the location enters. It is 0 for root, and for the path to a fork,
	// which a worker thread inherits and spends no time in.
	level int32
	kind  Kind
}

// A callTree finds a child by open addressing, which is several times as fast as a map.
type callTree struct {
	calls []call
	slots []callID // root marks a free one; at most half are taken
}

func newCallTree() callTree {
	return callTree{calls: []call{{region: otf2.None, kind: Idle}}, slots: make([]callID, 32)}
}

// slot is where a child is, or belongs.
func (t *callTree) slot(parent callID, region otf2.RegionID, inherited bool) *callID {
	for at := (uint64(parent)<<32 | uint64(region)) * 0x9E3779B97F4A7C15 >> 32; ; at++ {
		slot := &t.slots[at&uint64(len(t.slots)-1)]
		if c := &t.calls[*slot]; c.region == region && c.parent == parent && (c.level == 0) == inherited || *slot == root {
			return slot
		}
	}
}

func (t *callTree) add(c call) callID {
	t.calls = append(t.calls, c)
	from := len(t.calls) - 1
	if 2*len(t.calls) > len(t.slots) {
		t.slots, from = make([]callID, 4*len(t.slots)), 1
	}
	for i, c := range t.calls[from:] {
		*t.slot(c.parent, c.region, c.level == 0) = callID(from + i)
	}
	return callID(len(t.calls) - 1)
}

// path lists the regions from the outermost to a call's own.
func (t *callTree) path(id callID) (regions []otf2.RegionID) {
	for ; id != root; id = t.calls[id].parent {
		regions = append(regions, t.calls[id].region)
	}
	slices.Reverse(regions)
	return regions
}

// at returns the call that is open at a level, which is not below id's own, when id is.
func (t *callTree) at(id callID, level int32) callID {
	for t.calls[id].level > level {
		id = t.calls[id].parent
	}
	return id
}

// shared counts the levels that two calls have in common.
func (t *callTree) shared(a, b callID) int32 {
	for a != b {
		a, b = min(a, b), t.calls[max(a, b)].parent
	}
	return t.calls[a].level
}

// inside marks the calls that are of a chosen region, or below one. It returns nil if there are none.
func (t *callTree) inside(chosen []bool) []bool {
	if chosen == nil {
		return nil
	}
	marks := make([]bool, len(t.calls))
	for id, c := range t.calls[1:] {
		marks[id+1] = marks[c.parent] || chosen[c.region]
	}
	if !slices.Contains(marks, true) {
		return nil
	}
	return marks
}
