package explore

import (
	"strconv"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/behaviour"
	"cubist/cube/text"
	"cubist/views/picture"
	"cubist/views/view"
)

// What the groups tab can draw.
const groupList, componentPlot, scatterPlot = "", "components", "scatter"

var plots = []Choice{
	{Value: groupList, Title: "List of groups"},
	{Value: componentPlot, Title: "Principal components"},
	{Value: scatterPlot, Title: "Scatter plot"},
}

// hasPeers reports whether there are ranks or threads to compare with each other.
func (s *Session) hasPeers() bool {
	return s.e.runs == nil && len(s.e.System.Locations) > 1 && s.e.Calls.Len() > 0
}

// showsBehaviour reports whether a pane draws one of the pictures that compare ranks or threads.
func (s *Session) showsBehaviour(axis view.Axis) bool {
	tab := s.view.Panes[axis].Tab
	return tab == GroupsTab || tab == CallMapTab || tab == IterationsTab
}

func (s *Session) members() *behaviour.Members {
	if s.view.Threads && s.isHybrid() || s.profile.ranks().Len() < 2 {
		return s.profile.threads()
	}
	return s.profile.ranks()
}

// isHybrid reports whether there is a choice between ranks and threads.
func (s *Session) isHybrid() bool {
	ranks := s.profile.ranks().Len()
	return ranks > 1 && ranks < len(s.e.System.Locations)
}

func (s *Session) selectedMembers() arrow.Set {
	members, locations := s.members(), s.selectedLocations()
	return s.remember("selected members", func() arrow.Set { return members.Holding(locations) }, members, locations)
}

// behaviour returns the picture of such a pane, or nil.
func (s *Session) behaviour(axis view.Axis) *picture.Picture {
	metrics := s.context(axis).Metrics
	switch {
	case !s.measured(axis) || len(metrics) == 0 || s.members().Len() == 0:
		return nil
	case s.view.Panes[axis].Tab == CallMapTab:
		return s.callMap(metrics)
	case s.view.Panes[axis].Tab == IterationsTab:
		return s.iterations(metrics)
	case s.view.Plot == scatterPlot:
		return s.scatter()
	}
	return s.groupPicture()
}

// ofLocations turns a picture whose items are members into one whose items are their locations.
func ofLocations(p *picture.Picture, members *behaviour.Members) *picture.Picture {
	if p != nil {
		pick, step := p.Pick, p.Step
		p.Pick = func(b picture.Box) arrow.Set { return members.Locations(pick(b)) }
		p.Step = func(dx, dy int) arrow.Set { return members.Locations(step(dx, dy)) }
	}
	return p
}

// metricTitle names what the metric pane selects.
func (s *Session) metricTitle() string {
	t := s.tree(view.Metrics)
	switch selected := t.selected(); {
	case selected.Len() != 1:
		return text.Count(selected.Len(), "metric", "metrics")
	case t.expanded(selected[0].From):
		return t.name(selected[0].From) + " without its parts"
	default:
		return t.name(selected[0].From)
	}
}

func (s *Session) renderControls(p *Pane) {
	v := &s.view
	if p.Tab == GroupsTab {
		p.Controls = []Control{{"plot", "Picture", choose(plots, v.Plot)}}
	} else {
		colours := []Choice{{"mean", "Against the mean", !v.Absolute}, {"absolute", "Absolute", v.Absolute}}
		p.Controls = append(s.loopControls(), Control{"colours", "Colours", colours})
	}
	if s.isHybrid() {
		p.Controls = append(p.Controls, Control{"members", "Compare", []Choice{
			{"ranks", "Ranks", !v.Threads}, {"threads", "Threads", v.Threads},
		}})
	}
	if p.Tab == GroupsTab && v.Plot == scatterPlot && s.measured(p.Axis) {
		p.Across = s.acrossControls()
	}
}

// adjustBehaviour carries out what those controls do.
func (s *Session) adjustBehaviour(a Action) {
	switch v := &s.view; a.Do {
	case "plot":
		v.Plot = a.Arg
		s.switchTab(view.System, GroupsTab)
	case "members":
		v.Threads = a.Arg == "threads"
	case "colours":
		v.Absolute = a.Arg == "absolute"
	case "loop":
		v.Inner = a.Arg == innerChoice
		if at, err := strconv.Atoi(a.Arg); err == nil {
			s.showLoop(at)
		}
	case "across":
		v.Across.Metric = a.Arg
	case "across-of":
		v.Across = parseAcross(v.Across.Metric, a.Arg)
	}
}

func (s *Session) confineBehaviour() {
	v := &s.view
	if !offers(plots, v.Plot) {
		v.Plot = groupList
	}
	if s.e.Metrics.Find(v.Across.Metric) == cube.None {
		v.Across.Metric = ""
	}
	v.Across.Call = v.Across.Call.Within(0, s.e.Calls.Len())
}

// pickCalls selects the values that a sheet shows of some calls: their own, or all of an iteration.
func (s *Session) pickCalls(calls arrow.Set, add bool) {
	const axis = view.Calls
	t := s.tree(axis)
	t.reveal(calls)
	t.state.SetOpen(t.Tree, calls, s.view.Panes[axis].Tab == CallMapTab)
	s.cursor[axis], s.anchor[axis] = calls[0].From, calls[0].From
	if add {
		calls = calls.Union(t.selected())
	}
	s.setSelection(axis, calls)
	s.surface(axis)
}

// pickAlso selects the locations that a picture of calls found.
func (s *Session) pickAlso(locations arrow.Set, add bool) {
	if add {
		locations = locations.Union(s.selectedLocations())
	}
	if locations != nil {
		s.pickItems(Action{Pane: view.System}, locations, false)
	}
}
