package explore

import (
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/views/view"
)

// The tabs.
const (
	TreeTab         = "tree"
	FlatTab         = "flat"
	CallersTab      = "callers"
	FlameTab        = "flame"
	SourceTab       = "source"
	HeatMapTab      = "map"
	DistributionTab = "distribution"
	TopologyTab     = "topology"
	TrafficTab      = "traffic"
	GroupsTab       = "groups"
	CallMapTab      = "ranks"
	IterationsTab   = "iterations"
)

func (s *Session) tabs(axis view.Axis) []Choice {
	tabs := []Choice{{Value: TreeTab, Title: "Tree"}}
	switch axis {
	case view.Calls:
		if s.e.Calls.Len() == 0 {
			break
		}
		tabs = append(tabs, Choice{Value: FlatTab, Title: "Flat"}, Choice{Value: CallersTab, Title: "Callers"},
			Choice{Value: FlameTab, Title: "Flame"}, Choice{Value: SourceTab, Title: "Source"})
		if s.hasPeers() {
			tabs = append(tabs, Choice{Value: CallMapTab, Title: either(s.profile.ranks().Len() > 1, "Ranks", "Threads")})
		}
		if s.e.runs == nil && len(s.profile.loops()) > 0 {
			tabs = append(tabs, Choice{Value: IterationsTab, Title: "Iterations"})
		}
	case view.System:
		tabs = append(tabs, Choice{Value: HeatMapTab, Title: "Heat map"}, Choice{Value: DistributionTab, Title: "Distribution"})
		if s.hasPeers() {
			tabs = append(tabs, Choice{Value: GroupsTab, Title: "Groups"})
		}
		if len(s.e.Topologies) > 0 {
			tabs = append(tabs, Choice{Value: TopologyTab, Title: "Topology"})
		}
		if len(s.e.Traffic) > 0 || s.e.runs != nil && s.e.runs.HasTraffic() {
			tabs = append(tabs, Choice{Value: TrafficTab, Title: "Traffic"})
		}
	}
	return tabs
}

func (s *Session) showsPicture(axis view.Axis) bool {
	pictures := []string{FlameTab, HeatMapTab, DistributionTab, TopologyTab, TrafficTab}
	return slices.Contains(pictures, s.view.Panes[axis].Tab) || s.showsBehaviour(axis)
}

func (s *Session) showsRows(axis view.Axis) bool {
	return !s.showsPicture(axis) && s.view.Panes[axis].Tab != SourceTab
}

// showsCalls reports whether the items of the call pane are call paths, not regions.
func (s *Session) showsCalls() bool { return s.tree(view.Calls).state == &s.view.Calls }

// switchTab goes to a tab of a pane, and carries the current region over to it.
func (s *Session) switchTab(axis view.Axis, tab string) {
	if !offers(s.tabs(axis), tab) {
		return
	}
	region := cube.None
	if axis == view.Calls && s.current(axis) != cube.None {
		region = s.regionAt(s.current(axis))
	}
	fromCalls := s.showsCalls()
	s.view.Panes[axis].Tab, s.follow[axis] = tab, true
	s.changed()
	switch {
	case axis == view.System && tab == TreeTab && s.picked().Len() == 1:
		s.show(axis, s.profile.system().leafOf(s.picked()[0].From))
	case axis == view.Calls && (!fromCalls || !s.showsCalls()):
		s.cursor[axis] = cube.None
		s.showRegion(region)
	}
	if tab == FlameTab {
		s.setOpen(axis, s.tree(axis).selected(), false) // a frame stands for its inclusive value
	}
}

// showRegion selects a region in the call pane's current tab. In the tree that is its call with the largest value.
func (s *Session) showRegion(region cube.ID) {
	const axis = view.Calls
	if region == cube.None {
		return
	}
	var id cube.ID
	switch s.view.Panes[axis].Tab {
	case FlatTab:
		id = cube.ID(slices.Index(s.flatItems().region, region))
	case CallersTab:
		s.view.Focus, s.view.Callers = region, view.Outline{Level: 1}
		s.changed()
		roots := s.tree(axis).roots
		id = roots[len(roots)-1]
	default:
		if selected := s.tree(axis).selected(); selected != nil && s.e.Calls.Region[selected[0].From] == region {
			return
		}
		id = s.largestAmong(false, func(call cube.ID) bool { return s.e.Calls.Region[call] == region })
	}
	if id != cube.None {
		s.show(axis, id)
	}
}

// largestAmong returns the call in scope with the largest own or inclusive value that passes a test, or [cube.None].
func (s *Session) largestAmong(own bool, test func(cube.ID) bool) cube.ID {
	calls, byCall := &s.e.Calls, s.byCall()()
	found, most := cube.None, -1.0
	for _, root := range calls.Roots(s.view.Scope()) {
		for call := root; call < calls.End[root]; call++ {
			if call != root && s.view.Pruned.Has(call) {
				call = calls.End[call] - 1
			} else if v := s.size(value{byCall, calls.Slot(call, !own)}); v > most && test(call) {
				found, most = call, v
			}
		}
	}
	return found
}

// showHotSpot selects a metric, and the call that has the most of it in its own work.
func (s *Session) showHotSpot(metric string) {
	id := s.e.Metrics.Find(metric)
	if id == cube.None {
		return
	}
	s.showWholeRun(TreeTab)
	s.setOpen(view.Metrics, arrow.SetOf(id), false)
	s.show(view.Metrics, id)
	if call := s.largestAmong(true, func(call cube.ID) bool { return call < s.e.Calls.Tasks }); call != cube.None {
		s.show(view.Calls, call)
		s.setOpen(view.Calls, arrow.SetOf(call), true)
	}
}

// showWholeRun lifts all that narrows a tab of the call pane, since findings are about the whole run.
func (s *Session) showWholeRun(tab string) {
	if s.view.Roots != nil || s.view.Pruned != nil {
		s.view.Roots, s.view.Pruned = nil, nil
		s.rescope()
		s.changed()
	}
	s.setSelection(view.System, nil)
	s.view.Order, s.view.Panes[view.Calls].Tab = view.Axes, tab
	s.changed()
}

// outOfScope returns the calls that the roots and the pruning leave out.
func (s *Session) outOfScope() arrow.Set {
	v, calls := &s.view, &s.e.Calls
	subtrees := func(tops arrow.Set) (all arrow.Set) {
		for top := range outermost(&calls.Tree, tops).All() {
			all = all.Append(top, calls.End[top])
		}
		return all
	}
	roots := arrow.SetOf(calls.Roots(v.Scope())...)
	return arrow.Span(0, calls.Len()).Without(subtrees(roots)).Union(subtrees(v.Pruned.Without(roots)))
}

// rescope follows a change of the roots or the pruned calls. It keeps the selected calls that are still in view.
func (s *Session) rescope() {
	v, calls := &s.view, &s.e.Calls
	v.Pruned = v.Pruned.Without(arrow.SetOf(calls.Roots(v.Scope())...))
	v.Calls.Selected, v.FlameZoom = v.Calls.Selected.Without(s.outOfScope()), cube.None
	v.Calls.SetOpen(&calls.Tree, ancestors(&calls.Tree, v.Calls.Selected), true)
	// The items of these tabs are numbered within the scope.
	v.Flat, v.Callers = view.Outline{Level: v.Flat.Level}, view.Outline{Level: 1}
	s.cursor[view.Calls], s.anchor[view.Calls], s.follow[view.Calls] = cube.None, cube.None, true
}

// selectedCalls returns the calls that the call pane's selection stands for. For a region those are its outermost ones.
func (s *Session) selectedCalls(current cube.ID) arrow.Set {
	selected := s.tree(view.Calls).selected()
	if selected == nil {
		selected = arrow.SetOf(current)
	}
	if s.showsCalls() {
		return outermost(&s.e.Calls.Tree, selected)
	}
	regions := make([]bool, len(s.e.Regions))
	for id := range selected.All() {
		regions[s.regionAt(id)] = true
	}
	return arrow.SetOf(s.e.Calls.Outermost(func(region cube.ID) bool { return regions[region] })...)
}
