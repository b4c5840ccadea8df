package compare

import (
	"cmp"
	"math"
	"slices"

	"cubist/cube"
)

// A Change is that of the own value of a call path, or of a region over all its call paths.
type Change struct {
	Pair
	Call   cube.ID // None for a region
	Region cube.ID
	Share  float64 // of all increases and decreases together; undefined if the metric does not add up
}

// A Direction is the changes of one sign.
type Direction struct {
	Sum     float64 // of all of them
	Count   int
	Largest []Change // the largest first
}

// A Ranking says what has changed between the baseline and the subject. It goes by own values, so a gain in one call
// never hides a loss in another. Except for maxima, the two sums add up to the difference of the total.
type Ranking struct {
	Total                Pair
	Increases, Decreases Direction
	Additive             bool
}

// RankCalls ranks the call paths of the whole program by their change in some metrics. It lists up to most each way.
func (c *Comparison) RankCalls(metrics []cube.MetricTerm, most int) (*Ranking, error) {
	byCall, ranking, err := c.startRanking(metrics)
	if err != nil {
		return nil, err
	}
	// Task trees repeat what the program's trees hold.
	ranking.fill(c.Calls.Tasks, most, byCall.At, func(call cube.ID) Change {
		return Change{Pair: byCall.Pair(call), Call: call, Region: c.Calls.Region[call]}
	})
	return ranking, nil
}

// RankRegions is [Comparison.RankCalls] for the regions of the flat profile.
func (c *Comparison) RankRegions(metrics []cube.MetricTerm, most int) (*Ranking, error) {
	byCall, ranking, err := c.startRanking(metrics)
	if err != nil {
		return nil, err
	}
	flat, err := byCall.Grouped(&c.Flat(cube.Scope{}).Grouping)
	if err != nil {
		return nil, err
	}
	own := func(region cube.ID) cube.ID { return cube.FlatItem(region, cube.FlatExclusive) }
	ranking.fill(cube.ID(len(c.Regions)), most, func(region cube.ID) float64 { return flat.At(own(region)) },
		func(region cube.ID) Change {
			return Change{Pair: flat.Pair(own(region)), Call: cube.None, Region: region}
		})
	return ranking, nil
}

func (c *Comparison) startRanking(metrics []cube.MetricTerm) (*Series, *Ranking, error) {
	selection := c.Select(metrics)
	byCall, err := c.ByCall(selection)
	if err != nil {
		return nil, nil, err
	}
	total, err := byCall.Total(selection.Calls)
	if err != nil {
		return nil, nil, err
	}
	return byCall, &Ranking{Total: total.Pair(0), Additive: byCall.Additive()}, nil
}

func (r *Ranking) fill(n cube.ID, most int, difference func(cube.ID) float64, describe func(cube.ID) Change) {
	type entry struct {
		id   cube.ID
		size float64
	}
	largerFirst := func(a, b entry) int { return cmp.Or(cmp.Compare(b.size, a.size), int(a.id-b.id)) }
	directions, largest := [2]*Direction{&r.Increases, &r.Decreases}, [2][]entry{}
	for id := range n {
		change, way := difference(id), 0
		if change < 0 {
			way = 1
		} else if !(change > 0) {
			continue
		}
		directions[way].Sum, directions[way].Count = directions[way].Sum+change, directions[way].Count+1
		list, e := largest[way], entry{id, math.Abs(change)}
		if len(list) < most || most > 0 && e.size > list[most-1].size {
			at, _ := slices.BinarySearchFunc(list, e, largerFirst)
			largest[way] = slices.Insert(list, at, e)[:min(most, len(list)+1)]
		}
	}
	for way, direction := range directions {
		for _, e := range largest[way] {
			change := describe(e.id)
			if change.Share = cube.Undefined; r.Additive {
				change.Share = e.size / (r.Increases.Sum - r.Decreases.Sum)
			}
			direction.Largest = append(direction.Largest, change)
		}
	}
}

// Largest returns the one change that is largest either way, or nil if nothing has changed.
func (r *Ranking) Largest() *Change {
	up, down := r.Increases.Largest, r.Decreases.Largest
	switch {
	case len(down) > 0 && (len(up) == 0 || -down[0].Difference() > up[0].Difference()):
		return &down[0]
	case len(up) > 0:
		return &up[0]
	}
	return nil
}

// SharesCalls reports whether the baseline and the subject have any call path in common.
func (c *Comparison) SharesCalls() bool {
	has := func(side int, call cube.ID) bool {
		return slices.ContainsFunc(c.Members[side], func(i int) bool { return c.runs[i].slots.has(call) })
	}
	for call := range c.Calls.Len() {
		if has(c.Baseline, call) && has(c.Subject, call) {
			return true
		}
	}
	return false
}
