package explore

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
	"cubist/cube/text"
	"cubist/views/picture"
	"cubist/views/view"
)

func (s *Session) canvas(axis view.Axis) picture.Canvas {
	canvas := picture.Canvas{Width: s.screen.Panes[axis].Width, Height: s.screen.Panes[axis].Height, Theme: picture.Light}
	if s.screen.Dark {
		canvas.Theme = picture.Dark
	}
	return canvas
}

// picture returns what a pane's tab draws, or nil if it draws nothing or has no values to draw.
func (s *Session) picture(axis view.Axis, l lens) *picture.Picture {
	switch {
	case !s.showsPicture(axis):
		return nil
	case s.showsBehaviour(axis):
		return s.behaviour(axis)
	case axis == view.Calls:
		return s.flame(l)
	case s.view.Panes[axis].Tab == TrafficTab:
		return s.traffic(l)
	}
	byLocation, canvas, tab := s.byLocation()(), s.canvas(axis), s.view.Panes[axis].Tab
	if byLocation == nil || s.locationSpan(s.sides()).Count == 0 {
		return nil
	}
	places := s.places(l)
	var grid *picture.Grid
	if tab != DistributionTab {
		grid = s.grid(canvas)
	}
	return s.remember(l.name("picture of locations"), func() *picture.Picture {
		switch {
		case grid != nil:
			return grid.Draw(canvas, s.comparedPlaces(places, l))
		case s.c != nil:
			return s.distributions(canvas, l)
		}
		return picture.Distribution(canvas, places, s.box(l))
	}, byLocation, grid, canvas, places.Selected, s.mode(axis), places.Format(1))
}

func (s *Session) places(l lens) picture.Places {
	g, leaf := s.gauge(view.System, l), s.profile.system().leafOf(0)
	return picture.Places{
		Values: s.locationValues(l), Selected: s.selectedLocations(), Name: s.e.System.LocationName,
		Format: func(v float64) string { return g.format(leaf, v) },
	}
}

func (s *Session) box(l lens) stats.Box {
	byLocation := s.byLocation()()
	return s.remember(l.name("box"), func() stats.Box {
		return stats.NewBox(l.on(byLocation).Numbers(), picture.NamedOutliers)
	}, byLocation)
}

func (s *Session) locationSummary(l lens) stats.Summary {
	byLocation := s.byLocation()()
	if byLocation == nil {
		return stats.Summary{}
	}
	return s.remember(l.name("summary"), func() stats.Summary { return stats.Summarize(s.locationValues(l)) }, byLocation)
}

// locationSpan returns the extremes of several summaries, and their largest count.
func (s *Session) locationSpan(lenses []lens) stats.Summary {
	span := stats.Summary{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, l := range lenses {
		if one := s.locationSummary(l); one.Count > 0 {
			span.Count, span.Min, span.Max = max(span.Count, one.Count), min(span.Min, one.Min), max(span.Max, one.Max)
		}
	}
	return span
}

func (s *Session) grid(canvas picture.Canvas) *picture.Grid {
	v := &s.view
	return s.remember("grid", func() *picture.Grid {
		if v.Panes[view.System].Tab == TopologyTab {
			topology := &s.e.Topologies[v.Topology]
			return picture.Topology(topology, picture.ParseFold(v.Fold, topology))
		}
		stretch := s.e.System.Everywhere()
		if v.MapZoom != nil {
			stretch = v.MapZoom
		}
		return picture.HeatMap(&s.e.System, stretch[0], canvas)
	}, v.Panes[view.System].Tab, v.Topology, v.Fold, v.MapZoom, canvas.Width, canvas.Height)
}

func (s *Session) flame(l lens) *picture.Picture {
	const axis, shownCallers = view.Calls, 3
	t, g, sorter, byCall := s.tree(axis), s.gauge(axis, l), s.sorter(axis), s.byCall()()
	if byCall == nil || !byCall.Additive() || !g.signed && t.largest(0) == 0 {
		return nil
	}
	flame := picture.Flame{
		Tops: sorter.appendChildren(nil, cube.None), Name: t.name, Selected: t.selected(), Hits: s.search(axis).items,
		Children: func(call cube.ID) []cube.ID { return sorter.appendChildren(nil, call) },
		Value:    func(call cube.ID) float64 { return t.value(call, false).through(l).number() },
		Region: func(call cube.ID) (cube.ID, string) {
			region := s.e.Calls.Region[call]
			return region, s.e.Regions[region].Paradigm
		},
		Describe: func(call cube.ID) string {
			whole, own := t.value(call, false).through(l).number(), t.value(call, true).through(l).number()
			return fmt.Sprintf("%s\n%s inclusive (%s)\n%s exclusive",
				t.detail(call), g.format(call, whole), text.Percent(100*whole/t.largest(call)), g.format(call, own))
		},
	}
	if g.signed {
		s.differentiate(&flame)
	}
	if zoom := s.view.FlameZoom; zoom != cube.None && magnitude(flame.Value(zoom)) > 0 {
		flame.Tops = []cube.ID{zoom}
		for call := zoom; call != t.root(zoom) && len(flame.Above) < shownCallers; {
			call = t.Parent[call]
			flame.Above = slices.Insert(flame.Above, 0, call)
		}
	}
	return s.remember(l.name("flame"), func() *picture.Picture { return flame.Draw(s.canvas(axis)) },
		s.orderInputs(axis), s.canvas(axis), flame.Selected, flame.Hits, s.view.FlameZoom, g.format(0, 1))
}

// pickItems selects what a picture found. Locations are a band if they are all those in a range of values.
func (s *Session) pickItems(a Action, items arrow.Set, band bool) {
	switch {
	case a.Pane == view.Calls && items == nil:
	case a.Pane == view.Calls && s.showsBehaviour(a.Pane):
		s.pickCalls(items, a.Add || a.Extend)
	case a.Pane == view.Calls && a.Add:
		s.tree(a.Pane).reveal(items)
		s.tree(a.Pane).state.SetOpen(&s.e.Calls.Tree, items, false)
		s.toggleSelected(a.Pane, items[0].From)
	case a.Pane == view.Calls:
		s.show(a.Pane, items[0].From)
	case a.Add || a.Extend:
		s.togglePicked(items)
	case band && s.view.Panes[a.Pane].Tab == DistributionTab:
		s.pickBand(items)
	case s.view.Panes[a.Pane].Tab == GroupsTab:
		s.pickGroup(items)
	default:
		s.pick(items)
	}
	if a.Pane == view.System {
		s.cursor[a.Pane] = cube.None
	}
}

// zoom fills a picture with what is selected in it.
func (s *Session) zoom(a Action) {
	if a.Pane == view.Calls {
		s.view.FlameZoom = a.item
		return
	}
	selected, order := s.selectedLocations(), s.e.System.Order
	first := slices.IndexFunc(order, selected.Has)
	if first < 0 {
		return
	}
	last := len(order) - 1
	for !selected.Has(order[last]) {
		last--
	}
	// One cell alone would show nothing, so it keeps some of its surroundings.
	now := len(order)
	if s.view.MapZoom != nil {
		now = s.view.MapZoom.Len()
	}
	size := max(last+1-first, now/16, min(now, 16))
	from := first - first%size
	if from+size <= last {
		from = first
	}
	s.view.MapZoom = arrow.Span(int32(from), int32(min(len(order), from+size)))
}

// A Dimension is the choice of what a topology does with one of its dimensions.
type Dimension struct {
	Name        string
	Roles       []Choice
	Sliced      bool
	Slice, Last int32
}

func (s *Session) fold() picture.Fold {
	return picture.ParseFold(s.view.Fold, &s.e.Topologies[s.view.Topology])
}

func roleName(role int32) string {
	switch role {
	case picture.Across:
		return "x"
	case picture.Down:
		return "y"
	}
	return strconv.Itoa(int(role))
}

func (s *Session) dimensions() (dimensions []Dimension) {
	topology := &s.e.Topologies[s.view.Topology]
	for d, role := range s.fold() {
		roles := []Choice{
			{Value: "x", Title: "across"}, {Value: "y", Title: "down"}, {Value: roleName(max(0, role)), Title: "slice"},
		}
		dimensions = append(dimensions, Dimension{
			Name: picture.DimensionName(topology, d), Roles: choose(roles, roleName(role)),
			Sliced: role >= 0, Slice: role, Last: topology.Dimensions[d].Size - 1,
		})
	}
	return dimensions
}

// setRole changes what the topology does with one dimension.
func (s *Session) setRole(dimension int, role string) {
	if len(s.e.Topologies) == 0 {
		return
	}
	var roles []string
	for d, now := range s.fold() {
		if roles = append(roles, roleName(now)); d == dimension {
			roles[d] = role
		}
	}
	s.view.Fold = strings.Join(roles, ",")
}
