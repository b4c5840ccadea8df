package explore

import (
	"slices"

	"cubist/cube"
	"cubist/views/view"
)

// estimatedMetric is the part of the time that was worked out from only some of the visits.
const estimatedMetric = "estimated_time"

// estimated returns a test of whether a row of the call pane has a value that is partly an estimate.
//
// That is so for a function whose visits were not all timed, and for its caller's own time, which is what remains. The
// caller's inclusive time is measured.
func (s *Session) estimated(axis view.Axis) func(id cube.ID, expanded bool) bool {
	metrics, calls := &s.e.Metrics, &s.e.Calls
	never := func(cube.ID, bool) bool { return false }
	metric := metrics.Find(estimatedMetric)
	if axis != view.Calls || metric == cube.None || s.metric() == cube.None || !s.measured(view.Calls) {
		return never
	}
	if root := metrics.Root(s.metric()); root != metric && root != metrics.Find("time") {
		return never
	}
	selection := s.context(view.Calls)
	selection.Metrics = metrics.Whole(metric)
	type estimates struct{ calls, callers, regions, callingRegions []bool }
	found := s.remember("estimates", func() estimates {
		found := estimates{
			make([]bool, calls.Len()), make([]bool, calls.Len()), make([]bool, len(s.e.Regions)), make([]bool, len(s.e.Regions)),
		}
		byCall, pair := s.askByCall(selection), s.pair()
		for call, parent := range calls.Parent {
			// Exclusive values are differences, which leave crumbs.
			const crumb = 1e-9
			own, whole := value{byCall, cube.ID(call)}, value{byCall, calls.Slot(cube.ID(call), true)}
			if !slices.ContainsFunc(pair, func(l lens) bool { return own.through(l).number() > crumb*whole.through(l).number() }) {
				continue
			}
			if found.calls[call], found.regions[calls.Region[call]] = true, true; parent != cube.None {
				found.callers[parent], found.callingRegions[calls.Region[parent]] = true, true
			}
		}
		return found
	}, inputsOf(selection)...)
	if s.showsCalls() {
		return func(call cube.ID, expanded bool) bool { return found.calls[call] || expanded && found.callers[call] }
	}
	return func(id cube.ID, expanded bool) bool {
		return found.regions[s.regionAt(id)] || expanded && found.callingRegions[s.regionAt(id)]
	}
}
