package compare

import (
	"slices"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/algebra"
)

// A layout is how a run's trees lie in those of the union. It is the same under all metrics.
type layout struct {
	slots, locations numbering
	system, union    *cube.System
	processes        int
	// nodes has the number of the run's processes below each node of the union, or -1 where it has no location.
	nodes func() []int32
}

// A numbering has the run's own number for each item of the union, or [cube.None]. Nil stands for the same numbers.
type numbering []cube.ID

func newNumbering(places []cube.ID, n int) numbering {
	if len(places) == n && slices.IsSorted(places) {
		return nil
	}
	own := slices.Repeat(numbering{cube.None}, n)
	for id, place := range places {
		own[place] = cube.ID(id)
	}
	return own
}

func (n numbering) has(item cube.ID) bool { return n == nil || n[item] != cube.None }

func (n numbering) of(item cube.ID) cube.ID {
	if n == nil {
		return item
	}
	return n[item]
}

// unite returns a series of the run in the order of the union.
func (n numbering) unite(own *cube.Series) *cube.Series {
	if n == nil {
		return own
	}
	return own.Map(len(n), func(v arrow.Vector) arrow.Vector {
		return v.Map(len(n), func(_ arrow.Op, united, own []float64) {
			for item, id := range n {
				if id != cube.None {
					united[item] = own[id]
				}
			}
		})
	})
}

func newLayout(union, e *cube.Experiment, placement algebra.Placement) *layout {
	slots := slices.Clone(placement.Calls)
	for _, call := range placement.Calls {
		slots = append(slots, union.Calls.Slot(call, true))
	}
	l := &layout{
		slots:     newNumbering(slots, union.Calls.Slots()),
		locations: newNumbering(placement.Locations, len(union.System.Locations)),
		system:    &e.System, union: &union.System, processes: Processes(&e.System),
	}
	l.nodes = sync.OnceValue(l.countBelowNodes)
	return l
}

// isProcess is false for a device and for a source of metrics, which belong to a process.
func isProcess(node *cube.SystemNode) bool {
	return node.Group && node.Class != "accelerator" && node.Class != "metrics"
}

// Processes returns what the values of a whole run are divided by for their mean.
func Processes(system *cube.System) (count int) {
	for n := range system.Nodes {
		if isProcess(&system.Nodes[n]) {
			count++
		}
	}
	return max(1, count)
}

// processesAmong returns how many processes some of the run's own locations belong to, and at least 1.
func (l *layout) processesAmong(locations arrow.Set) (count int) {
	if locations.Len() == len(l.system.Locations) {
		return l.processes
	}
	seen := make([]bool, l.system.Len())
	for id := range locations.All() {
		if group := l.system.Locations[id].Group; !seen[group] && isProcess(&l.system.Nodes[group]) {
			seen[group], count = true, count+1
		}
	}
	return max(1, count)
}

func (l *layout) countBelowNodes() []int32 {
	counts := slices.Repeat([]int32{-1}, int(l.union.Len()))
	for n := l.union.Len() - 1; n >= 0; n-- {
		if node := &l.union.Nodes[n]; node.Group && slices.ContainsFunc(l.union.Below(n), l.locations.has) {
			if counts[n] = 0; isProcess(node) {
				counts[n] = 1
			}
		}
		if above := l.union.Parent[n]; above != cube.None && counts[n] >= 0 {
			counts[above] = max(0, counts[above]) + counts[n]
		}
	}
	return counts
}

// ownCalls leaves out the call paths that the run lacks. It has nothing below those either.
func (l *layout) ownCalls(terms []arrow.Term) (own []arrow.Term) {
	if l.slots == nil {
		return terms
	}
	for _, term := range terms {
		if l.slots.has(term.Index) {
			own = append(own, arrow.Term{Index: l.slots[term.Index], Weight: term.Weight})
		}
	}
	return own
}

func (l *layout) ownLocations(locations arrow.Set) arrow.Set {
	switch {
	case l.locations == nil:
		return locations
	case locations.Len() == len(l.locations):
		return l.system.Everywhere()
	}
	var own []cube.ID
	for id := range locations.All() {
		if l.locations.has(id) {
			own = append(own, l.locations[id])
		}
	}
	return arrow.SetOf(own...)
}
