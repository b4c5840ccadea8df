package explore

import (
	"sync"

	"cubist/cube"
	"cubist/views/view"
)

// measured reports whether a pane has numbers. Those left of the metric pane have none.
func (s *Session) measured(axis view.Axis) bool {
	return s.view.Position(axis) >= s.view.Position(view.Metrics)
}

// upTo returns what the first n panes select. The others stand for everything.
func (s *Session) upTo(n int) cube.Selection {
	selection := cube.Selection{Calls: s.e.Calls.Whole(s.view.Scope()), Locations: s.e.System.Everywhere()}
	for _, axis := range s.view.Order[:n] {
		t := s.tree(axis)
		t.narrow(&selection, t.selected(), t.expanded)
	}
	return selection
}

// context returns what narrows a pane.
func (s *Session) context(axis view.Axis) cube.Selection { return s.upTo(s.view.Position(axis)) }

func inputsOf(selection cube.Selection) []any {
	return []any{selection.Metrics, selection.Calls, selection.Locations}
}

// spread returns a function that gives the values along the axis of a pane, or nil where there are none.
func (s *Session) spread(axis view.Axis, query func(cube.Selection) series) func() series {
	return sync.OnceValue(func() series {
		selection := s.context(axis)
		if !s.measured(axis) || len(selection.Metrics) == 0 {
			return nil
		}
		return s.remember("values of "+axis.String(), func() series { return query(selection) }, inputsOf(selection)...)
	})
}

func (s *Session) byCall() func() series     { return s.spread(view.Calls, s.askByCall) }
func (s *Session) byLocation() func() series { return s.spread(view.System, s.askByLocation) }

// regrouped returns a function that gives a series in another shape, which is kept while the series and key stay.
func (s *Session) regrouped(name string, of func() series, key any, regroup func(series) series) func() series {
	return sync.OnceValue(func() series {
		if of() == nil {
			return nil
		}
		return s.remember(name, func() series { return regroup(of()) }, of(), key)
	})
}

// metric returns the selected metric that names the unit and the root for the other panes, or [cube.None].
func (s *Session) metric() cube.ID {
	selected := s.view.Metrics.Selected.Within(0, s.e.Metrics.Len())
	if selected == nil {
		return cube.None
	}
	return selected[0].From
}

// unit returns the unit of the selected metrics.
func (s *Session) unit(cube.ID) string {
	if id := s.metric(); id != cube.None {
		return s.e.Metrics.List[id].Unit
	}
	return ""
}
