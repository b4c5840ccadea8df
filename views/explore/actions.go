package explore

import (
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/views/picture"
	"cubist/views/view"
)

// An Action is something that the viewer did.
type Action struct {
	Do     string       `json:"do"`
	Pane   view.Axis    `json:"pane"`
	Item   *cube.ID     `json:"item"` // without one, the current item
	Arg    string       `json:"arg"`
	Add    bool         `json:"add"`    // with Ctrl or ⌘
	Extend bool         `json:"extend"` // with Shift
	Box    *picture.Box `json:"box"`
	Twin   bool         `json:"twin"` // in the second of two linked views

	Draft cubepl.Definition `json:"draft,case:ignore"`
	Spots []view.Spot       `json:"spots"`

	item cube.ID
}

// A Reply is what an action gives back apart from a changed page.
type Reply struct {
	Copy, Toast string
	Tip         *string
	Suggestions []Suggestion
	Editor      *Editor
	Preview     *Preview
	Defined     bool // the editor's draft is now a metric
	About       *cube.Experiment
	Facts       *Facts // About, for a comparison
	Spot        *view.Spot
}

// Do carries out an action. One that makes no sense in the view as it stands does nothing.
func (s *Session) Do(a Action) (reply Reply) {
	defer s.changed()
	if a.item = s.current(a.Pane); a.Item != nil {
		if a.item = *a.Item; a.item < 0 || a.item >= s.tree(a.Pane).Len() {
			a.item = cube.None
		}
	}
	if command := findCommand(a.Do); command != nil {
		if a.Pane = command.pane(a.Pane); a.Item == nil {
			a.item = s.current(a.Pane)
		}
		if command.run != nil && command.applies(s, a.Pane) && a.item != cube.None {
			command.run(s, a, &reply)
		}
		return reply
	}
	if !s.point(a, &reply) && !s.edit(a, &reply) {
		s.adjust(a, &reply)
	}
	return reply
}

// point carries out what the pointer does, and reports whether the action was of that sort.
func (s *Session) point(a Action, reply *Reply) bool {
	if a.Box != nil {
		p := s.picture(a.Pane, s.lensOf(a))
		switch {
		case p == nil:
		case a.Do == "hover":
			reply.Tip = new(p.Tip(a.Box.X1, a.Box.Y1))
		case a.Do == "pick":
			if s.pickItems(a, p.Pick(*a.Box), true); p.Locations != nil {
				s.pickAlso(p.Locations.Pick(*a.Box), a.Add || a.Extend)
			}
		}
		return true
	}
	if a.Item == nil || a.item == cube.None {
		return false
	}
	switch t := s.tree(a.Pane); {
	case a.Do == "select" && a.Add:
		s.toggleSelected(a.Pane, a.item)
	case a.Do == "select":
		s.moveTo(a.Pane, a.item, a.Extend)
		s.follow[a.Pane] = false // the row stays under the pointer
	case a.Do == "aim" && !t.state.Selected.Has(a.item): // for a context menu
		s.moveTo(a.Pane, a.item, false)
	case a.Do == "aim":
		s.cursor[a.Pane] = a.item
	case a.Do == "toggle" && a.Extend:
		s.setOpen(a.Pane, t.Subtree(a.item), !t.expanded(a.item))
	case a.Do == "toggle":
		s.setOpen(a.Pane, arrow.SetOf(a.item), !t.expanded(a.item))
	}
	return true
}

// adjust carries out what the page's controls do.
func (s *Session) adjust(a Action, reply *Reply) {
	v, pane := &s.view, &s.view.Panes[a.Pane]
	number, _ := strconv.ParseFloat(a.Arg, 64) // text that is no number switches the setting off
	switch a.Do {
	case "open":
		s.Open(a.Arg)
	case "resume":
		s.Open(a.Arg)
		s.follow = [3]bool{}
	case "scroll":
		s.scrolling[a.Pane] = true
	case "tab":
		s.switchTab(a.Pane, a.Arg)
	case "mode":
		mode, other, isExternal := strings.Cut(a.Arg, ":")
		if pane.Mode = mode; isExternal {
			v.External = other
		}
		if !slices.ContainsFunc(view.Axes[:], func(axis view.Axis) bool { return v.Panes[axis].Mode == external }) {
			v.External = "" // a link should not name an experiment that it does not show
		}
	case "sort":
		pane.Sort, s.follow[a.Pane] = a.Arg, true
	case "find":
		pane.Search = a.Arg
	case "threshold":
		v.Threshold = magnitude(number)
	case "topology":
		v.Topology, v.Fold = cube.ID(number), ""
	case "amount":
		v.Messages = a.Arg == "messages"
	case "plot", "members", "colours", "loop", "across", "across-of":
		s.adjustBehaviour(a)
	case "role":
		dimension, role, _ := strings.Cut(a.Arg, ":")
		if d, err := strconv.Atoi(dimension); err == nil {
			s.setRole(d, role)
		}
	case "move":
		s.movePane(a.Pane, int(number))
	case "spot":
		reply.Spot = s.spot()
	case "mark-notes":
		s.spots = &a.Spots
	case "suggest":
		reply.Suggestions = s.suggest(a.Pane, a.Arg)
	case "show-metric":
		if id := s.e.Metrics.Find(a.Arg); id != cube.None {
			s.show(view.Metrics, id)
		}
	case "show-region":
		if number >= 0 && number < float64(len(s.e.Regions)) {
			s.showRegion(cube.ID(number))
		}
	case "show-finding", "show-loss", "show-cause":
		s.showFinding(a.Do, a.Arg)
	case "show-stop":
		s.showStop(a.Arg)
	case "show-hot-spot":
		s.showHotSpot(a.Arg)
	case "show-imbalance":
		s.showHotSpot(a.Arg)
		s.changed()
		v.Panes[view.System].Tab = HeatMapTab
		s.showHighest()
	default:
		s.adjustComparison(a)
	}
	s.confine()
}

func (s *Session) movePane(axis view.Axis, position int) {
	order := s.view.Order
	others := slices.DeleteFunc(order[:], func(other view.Axis) bool { return other == axis })
	s.view.Order = [3]view.Axis(slices.Insert(others, max(0, min(len(others), position)), axis))
}

// showHighest selects the location with the largest value, or with the largest change either way.
func (s *Session) showHighest() {
	spread := s.locationSummary(plain)
	switch location := s.highest(spread); {
	case spread.Count == 0:
	case s.showsRows(view.System):
		s.show(view.System, s.profile.system().leafOf(location))
	default:
		s.pickItems(Action{Pane: view.System}, arrow.SetOf(location), false)
	}
}
