package explore

import (
	"net/url"
	"strconv"
	"sync"

	"cubist/cube"
	"cubist/views/view"
)

// newMarks returns the marks of the lists that no view changes. Each is worked out when it is first needed.
func newMarks(p *Profile, e *cube.Experiment) map[view.List]func() *view.Marks {
	lists, system := map[view.List]func() *view.Marks{}, &e.System
	define := func(list view.List, fill func(*view.Marks)) {
		lists[list] = sync.OnceValue(func() *view.Marks {
			marks := new(view.Marks)
			fill(marks)
			return marks
		})
	}
	define(view.RegionList, func(marks *view.Marks) {
		for _, r := range e.Regions {
			if p.runs != nil {
				r.File = "" // a guest's comparison is made of runs whose paths are redacted
			}
			marks.Add(view.Mark{}, r.Name, r.File, strconv.Itoa(max(0, r.Begin)))
		}
	})
	define(view.CallList, func(marks *view.Marks) {
		regions := lists[view.RegionList]()
		for call, region := range e.Calls.Region {
			marks.Add(marks.Of(e.Calls.Parent[call]), regions.Of(region).String(), parametersOf(&e.Calls, cube.ID(call)))
		}
	})
	// A process is known by its rank, since its name changes when others join it.
	addLocation := func(marks *view.Marks, id cube.ID) {
		location := system.Locations[id]
		marks.Add(view.Mark{}, strconv.Itoa(int(system.Nodes[location.Group].Rank)), strconv.Itoa(int(location.Rank)))
	}
	define(view.LocationList, func(marks *view.Marks) {
		for id := range system.Locations {
			addLocation(marks, cube.ID(id))
		}
	})
	define(view.PositionList, func(marks *view.Marks) {
		for _, id := range system.Order {
			addLocation(marks, id)
		}
	})
	define(view.SystemList, func(marks *view.Marks) {
		for _, thing := range p.system().thing {
			switch {
			case thing < 0:
				addLocation(marks, system.Order[^thing])
			case system.Nodes[thing].Group:
				marks.Add(view.Mark{}, strconv.Itoa(int(system.Nodes[thing].Rank)))
			default:
				marks.Add(view.Mark{}, system.Nodes[thing].Name)
			}
		}
	})
	define(view.TopologyList, func(marks *view.Marks) {
		for _, topology := range e.Topologies {
			marks.Add(view.Mark{}, topology.Name)
		}
	})
	return lists
}

func (s *Session) marks(list view.List) *view.Marks {
	if shared := s.whole.marks[list]; shared != nil {
		return shared()
	}
	s.confineScope()
	items := s.flatItems
	if list == view.CallerList {
		items = s.callerItems
	}
	if s.e.Calls.Len() == 0 {
		return new(view.Marks)
	}
	return s.remember("marks under "+items().heading, func() *view.Marks {
		marks, regions, items := new(view.Marks), s.marks(view.RegionList), items()
		for id, region := range items.region {
			marks.Add(marks.Of(items.Parent[id]), regions.Of(region).String())
		}
		return marks
	}, items())
}

// rowMarks returns the marks of the items in a pane.
func (s *Session) rowMarks(axis view.Axis) *view.Marks {
	switch tab := s.view.Panes[axis].Tab; {
	case axis == view.System:
		return s.marks(view.SystemList)
	case tab == FlatTab:
		return s.marks(view.FlatList)
	case tab == CallersTab:
		return s.marks(view.CallerList)
	case axis == view.Calls:
		return s.marks(view.CallList)
	}
	marks := new(view.Marks)
	for _, m := range s.e.Metrics.List {
		marks.Add(view.Mark{}, m.Name)
	}
	return marks
}

// Advance moves the session on to a later state of its experiment. The view, the cursors and the rows at the top of
// the panes stay with their items.
func (s *Session) Advance(later *Profile) {
	query, _ := url.ParseQuery(s.lastingQuery()) // it is well formed
	cursor, anchor, follow, top := s.cursor, s.anchor, s.follow, [3]cube.ID{cube.None, cube.None, cube.None}
	for _, axis := range view.Axes {
		s.formerRows[axis] = s.rowMarks(axis)
		// A pane that is scrolled to its start stays there, whatever comes first.
		if row := s.screen.Panes[axis].Top; row > 0 && s.showsRows(axis) && row < len(s.rows(axis)) {
			top[axis] = s.rows(axis)[row].id
		}
	}
	s.whole = later
	_ = s.enter(s.view.Basis, query) // metrics that are gone give way to the default
	s.follow = follow
	for _, axis := range view.Axes {
		s.cursor[axis], s.anchor[axis] = s.Renumbered(axis, cursor[axis]), s.Renumbered(axis, anchor[axis])
		if id := s.Renumbered(axis, top[axis]); id != cube.None {
			if row, viewport := indexOf(s.rows(axis), id), &s.screen.Panes[axis]; row >= 0 {
				s.shifted[axis], viewport.Top = row-viewport.Top, row
			}
		}
	}
	s.noteTrend()
}

// Renumbered returns what has become of an item of a pane in the last [Session.Advance], or [cube.None].
func (s *Session) Renumbered(axis view.Axis, id cube.ID) cube.ID {
	if id == cube.None || s.formerRows[axis] == nil {
		return id
	}
	return s.rowMarks(axis).Find(s.formerRows[axis].Of(id))
}

func (s *Session) lastingQuery() string {
	return s.view.LastingQuery(&s.e.overview().defaults, &s.e.Metrics, s.marks)
}
