package timeline

import (
	"cmp"
	"context"
	"maps"
	"math/bits"
	"slices"
	"sync"

	"cubist/cube"
	"cubist/measure/otf2"
)

// A Part is the time from From up to To, on the locations from First up to Last. Visits and messages belong to the
// part in which they start, and bytes of a call to that in which it makes its next move.
type Part struct {
	From, To    Time
	First, Last otf2.LocationID
}

// usage returns the exact values of each call within an interval.
func (t *track) usage(from, to Time) []Usage {
	usages, w := make([]Usage, len(t.calls)), t.walker()
	defer w.reader.Release()
	t.descend(from, to-1, func(level, i int) bool {
		if level > 0 && t.levels[level][i].from >= from && t.until(level, i) < to {
			for _, u := range t.usages[level][i] {
				usages[u.call].add(u.Usage)
			}
			return true
		}
		if level > 0 {
			return false
		}
		for range w.stays(i) {
			u := &usages[w.call]
			if u.Time += max(0, min(to, w.to)-max(from, w.from)); w.to >= from && w.to < to {
				u.Sent, u.Received = u.Sent+w.sent, u.Received+w.received
				if w.entered {
					usages[w.now].Visits++
				}
			}
		}
		return true
	})
	for id, c := range t.calls {
		if c.level == 0 {
			usages[id] = Usage{}
		}
	}
	return usages
}

// eachUsage passes on the usage of each location of a part, one at a time and in any order.
func (x *Index) eachUsage(ctx context.Context, p Part, take func(*track, []Usage)) error {
	var mutex sync.Mutex
	return Each(ctx, int(p.Last-p.First), func(i int) {
		if t := x.track(p.First + otf2.LocationID(i)); t != nil {
			usages := t.usage(p.From, p.To)
			mutex.Lock()
			defer mutex.Unlock()
			take(t, usages)
		}
	})
}

// A Function is what a region adds up to.
type Function struct {
	Region otf2.RegionID
	Usage
	Inclusive Time // which counts recursion once
}

// Functions sums up the regions that are open at any time of a part, the one with most exclusive time first.
func (x *Index) Functions(ctx context.Context, p Part) ([]Function, error) {
	functions := make([]Function, len(x.Regions))
	err := x.eachUsage(ctx, p, func(t *track, usages []Usage) {
		inclusive := make([]Time, len(usages))
		for id := len(usages) - 1; id > 0; id-- {
			c := &t.calls[id]
			inclusive[id] += usages[id].Time
			inclusive[c.parent] += inclusive[id]
			f := &functions[c.region]
			if f.add(usages[id]); inclusive[id] > 0 && !t.isRecursive(callID(id)) {
				f.Inclusive += inclusive[id]
			}
		}
	})
	for region := range functions {
		functions[region].Region = otf2.RegionID(region)
	}
	functions = slices.DeleteFunc(functions, func(f Function) bool { return f.Inclusive == 0 && f.Visits == 0 })
	slices.SortStableFunc(functions, func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.Inclusive, a.Inclusive))
	})
	return functions, err
}

func (t *callTree) isRecursive(id callID) bool {
	for above := t.calls[id].parent; above != root; above = t.calls[above].parent {
		if t.calls[above].region == t.calls[id].region {
			return true
		}
	}
	return false
}

// Traffic is the point-to-point messages that the locations of a part send.
type Traffic struct {
	Flows []cube.Flow // between processes
	// Sizes counts messages: the empty ones, and then at n those from 2ⁿ⁻¹ up to 2ⁿ bytes.
	Sizes [65]int64
}

// Traffic sums up the messages of a part.
func (x *Index) Traffic(p Part) (traffic Traffic) {
	flows := map[[2]otf2.ProcessID]cube.Flow{}
	for id := p.First; id < p.Last; id++ {
		t := x.track(id)
		if t == nil {
			continue
		}
		for _, l := range t.links {
			first, last := l.ends.between(p.From, p.To)
			if l.transfer != Send || first == last {
				continue
			}
			key := [2]otf2.ProcessID{x.Locations[id].Process, x.Locations[l.peer].Process}
			flow := flows[key]
			flow.From, flow.To, flow.Messages = int32(key[0]), int32(key[1]), flow.Messages+int64(last-first)
			for _, e := range l.ends.within(first, last) {
				flow.Bytes += int64(e.number)
				traffic.Sizes[bits.Len64(e.number)]++
			}
			flows[key] = flow
		}
	}
	traffic.Flows = slices.SortedFunc(maps.Values(flows), func(a, b cube.Flow) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return traffic
}
