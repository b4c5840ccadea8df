package explore

import (
	"cmp"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/cube/text"
	"cubist/views/view"
)

// maxStops is how many groups are listed. Between the oddest ones and the commonest, any more are only counted.
const maxStops = 12

// A Stop is the ranks that are in one call, or the threads if there is only one process.
type Stop struct {
	Who, Where, Detail string
	Mark               string // of the call; "" if there is none to show

	locations arrow.Set
}

// findStops groups the ranks by the call that they are in, the smallest group first.
func findStops(p *Profile) (stops []Stop) {
	e := p.Stored()
	metric := e.Metrics.Find(pieces.StoppedMetric)
	if metric == cube.None {
		return nil
	}
	party := partyOf(&e.System)
	selection := e.Select(e.Metrics.Whole(metric))
	selection.Locations = party.locations
	byCall, err := e.ByCall(selection)
	if err != nil {
		return nil // the panes report a metric that cannot be read
	}
	var calls []cube.ID
	for call := range e.Calls.Len() {
		if byCall.At(call) > 0 {
			calls = append(calls, call)
		}
	}
	slices.SortStableFunc(calls, func(a, b cube.ID) int { return cmp.Compare(byCall.At(a), byCall.At(b)) })
	unlisted := max(0, len(calls)-maxStops)
	if unlisted > 0 {
		calls = slices.Delete(calls, maxStops-1, len(calls)-1)
	}
	in := func(terms ...arrow.Term) (locations arrow.Set) {
		selection.Calls = terms
		if byLocation, err := e.ByLocation(selection); err == nil {
			for id := range party.locations.All() {
				if byLocation.At(id) > 0 {
					locations = locations.Append(id, id+1)
				}
			}
		}
		return locations
	}
	for _, call := range calls {
		stops = append(stops, p.stopIn(call, in(e.Calls.Term(call, false))))
	}
	if ended := party.locations.Without(in(e.Calls.Everything()...)); ended != nil {
		stops = append(stops, Stop{Where: "ended", Detail: "Not in any call", locations: ended})
	}
	slices.SortStableFunc(stops, func(a, b Stop) int { return a.locations.Len() - b.locations.Len() })
	for i := range stops {
		stops[i].Who = party.describe(stops[i].locations)
	}
	if unlisted > 0 {
		stops = append(stops, Stop{Who: "and", Where: text.Count(unlisted, "other call", "other calls")})
	}
	return stops
}

func (p *Profile) stopIn(call cube.ID, locations arrow.Set) Stop {
	calls := &p.Stored().Calls
	var path []string
	for above := call; above != cube.None; above = calls.Parent[above] {
		path = append(path, p.regionName(calls.Region[above]))
	}
	slices.Reverse(path)
	return Stop{
		Where: clip(strings.Join(path[max(0, len(path)-2):], " › ")), Detail: clip(strings.Join(path, " › ")),
		Mark: p.marks[view.CallList]().Of(call).String(), locations: locations,
	}
}

// A party is the locations whose calls are compared.
type party struct {
	locations arrow.Set
	noun      string
	number    func(location cube.ID) int32
}

func partyOf(system *cube.System) party {
	if groups, _ := system.Groups(); groups == 1 {
		return party{system.Everywhere(), "thread", func(id cube.ID) int32 { return system.Locations[id].Rank }}
	}
	ranks := party{noun: "rank", number: func(id cube.ID) int32 { return system.Nodes[system.Locations[id].Group].Rank }}
	for id, location := range system.Locations {
		if location.Rank == 0 {
			ranks.locations = ranks.locations.Append(int32(id), int32(id)+1)
		}
	}
	return ranks
}

// describe names some of the party, as in "ranks 0–2, 5", or counts them where that would be long.
func (p party) describe(locations arrow.Set) string {
	var numbers []int32
	for id := range locations.All() {
		numbers = append(numbers, p.number(id))
	}
	return text.Numbered(p.noun, arrow.SetOf(numbers...))
}

// showStop selects a call, and the locations that are in it.
func (s *Session) showStop(mark string) {
	call := s.marks(view.CallList).Parse(mark)
	if call == cube.None {
		return
	}
	s.switchTab(view.Calls, TreeTab)
	s.show(view.Calls, call)
	for _, stop := range s.whole.stops() {
		if stop.Mark == mark {
			s.pickItems(Action{Pane: view.System}, stop.locations, false)
		}
	}
}
