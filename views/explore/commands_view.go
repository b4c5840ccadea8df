package explore

import (
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/views/view"
)

func narrowingCommands() []*Command {
	calls, zoomable := new(view.Calls), inTab(FlameTab, HeatMapTab)
	scoping := func(run func(s *Session, selected arrow.Set)) func(*Session, Action, *Reply) {
		return do(func(s *Session, a Action) {
			run(s, s.selectedCalls(a.item))
			s.rescope()
		})
	}
	return []*Command{
		{Name: "root", Title: "Set as root", Keys: keys("r"), only: calls, run: scoping(func(s *Session, selected arrow.Set) {
			s.view.Roots = selected
		})},
		{Name: "prune", Title: "Prune", Keys: keys("p"), only: calls, run: scoping(func(s *Session, selected arrow.Set) {
			s.view.Pruned = s.view.Pruned.Union(selected)
			// The caller takes the value over, and keeps the viewer's place.
			if selected != nil && s.e.Calls.Parent[selected[0].From] != cube.None {
				s.view.Calls.Selected = arrow.SetOf(s.e.Calls.Parent[selected[0].From])
			}
		})},
		{
			Name: "unroot", Title: "Restore the real roots", Keys: keys("R"), only: calls,
			when: func(s *Session, _ view.Axis) bool { return s.view.Roots != nil },
			run:  scoping(func(s *Session, _ arrow.Set) { s.view.Roots = nil }),
		},
		{
			Name: "unprune", Title: "Restore what is pruned", Keys: keys("P"), only: calls,
			when: func(s *Session, _ view.Axis) bool { return s.view.Pruned != nil },
			run:  scoping(func(s *Session, _ arrow.Set) { s.view.Pruned = nil }),
		},
		{
			Name: "whole-program", Title: "Select the whole program", only: calls, Quiet: true,
			run: do(func(s *Session, a Action) { s.setSelection(a.Pane, nil) }),
		},
		{
			Name: "hide-small", Title: "Hide or show calls below 1%", Keys: keys("t"), only: calls, Quiet: true,
			run: change(func(v *view.View) {
				if v.Threshold > 0 {
					v.Threshold = 0
				} else {
					v.Threshold = 1
				}
			}),
		},
		{Name: "zoom", Title: "Zoom to the selection", Keys: keys("z"), when: zoomable, run: do((*Session).zoom)},
		{Name: "unzoom", Title: "Zoom out", Keys: keys("0"), when: zoomable, run: do(func(s *Session, a Action) {
			if a.Pane == view.Calls {
				s.view.FlameZoom = cube.None
			} else {
				s.view.MapZoom = nil
			}
		})},
	}
}

func metricCommands() []*Command {
	only := new(view.Metrics)
	atOwnMetric := func(s *Session, _ view.Axis) bool { return s.ownMetric() >= 0 }
	return []*Command{
		{
			Name: "new-metric", Title: "Define a metric…", Keys: keys("+"), only: only,
			run: func(s *Session, _ Action, r *Reply) { s.openEditor(-1, r) },
		},
		{
			Name: "edit-metric", Title: "Edit this metric…", only: only, when: atOwnMetric,
			run: func(s *Session, _ Action, r *Reply) { s.openEditor(s.ownMetric(), r) },
		},
		{Name: "remove-metric", Title: "Remove this metric", only: only, when: atOwnMetric, run: do((*Session).removeMetric)},
		{
			Name: "stored", Title: "Switch between remapped and stored metrics", Keys: keys("s"), only: only,
			when: func(s *Session, _ view.Axis) bool { return s.view.Stored || s.e.remapped },
			run: do(func(s *Session, _ Action) {
				s.tryBasis(view.Basis{Stored: !s.view.Stored, Recent: s.view.Recent, During: s.view.During, Defined: s.view.Defined})
			}),
		},
		{
			Name: "whole-run", Title: "Show the whole run",
			when: func(s *Session, _ view.Axis) bool { return s.view.During != view.Interval{} },
			run:  do((*Session).leaveInterval),
		},
		{
			Name: "zeros", Title: "Show or hide metrics that are all zero", only: only,
			when: func(s *Session, _ view.Axis) bool { return !s.view.Stored },
			run:  change(func(v *view.View) { v.Zeros = !v.Zeros }),
		},
	}
}

func paneCommands() []*Command {
	cycleTab := func(step int) func(*Session, Action, *Reply) {
		return do(func(s *Session, a Action) {
			s.switchTab(a.Pane, cycle(s.tabs(a.Pane), s.view.Panes[a.Pane].Tab, step))
		})
	}
	move := func(step int) func(*Session, Action, *Reply) {
		return do(func(s *Session, a Action) { s.movePane(a.Pane, s.view.Position(a.Pane)+step) })
	}
	notAt := func(position int) func(*Session, view.Axis) bool {
		return func(s *Session, axis view.Axis) bool { return s.view.Position(axis) != position }
	}
	return []*Command{
		{Name: "copy", Title: "Copy the selected rows", Keys: keys("Ctrl+c"), when: (*Session).showsRows,
			run: func(s *Session, a Action, r *Reply) { *r = s.copyRows(a.Pane, false) }},
		{Name: "copy-all", Title: "Copy all open rows", Keys: keys("C"), when: (*Session).showsRows,
			run: func(s *Session, a Action, r *Reply) { *r = s.copyRows(a.Pane, true) }},
		{Name: "save-svg", Title: "Save the picture as SVG", when: (*Session).showsPicture},
		{Name: "save-png", Title: "Save the picture as PNG", when: (*Session).showsPicture},
		{Name: "next-pane", Title: "Next pane", Keys: keys("."), Quiet: true},
		{Name: "previous-pane", Title: "Previous pane", Keys: keys(","), Quiet: true},
		{Name: "next-tab", Title: "Next tab", Keys: keys("]"), Quiet: true, run: cycleTab(1)},
		{Name: "previous-tab", Title: "Previous tab", Keys: keys("["), Quiet: true, run: cycleTab(-1)},
		{Name: "next-mode", Title: "Next value mode", Keys: keys("m"), Quiet: true, run: do(func(s *Session, a Action) {
			s.adjust(Action{Do: "mode", Pane: a.Pane, Arg: cycle(s.modes(a.Pane), s.mode(a.Pane), 1)}, nil)
		})},
		{Name: "menu", Title: "Open the pane's menu", Keys: keys("o", "ContextMenu"), Quiet: true},
		{Name: "move-left", Title: "Move the pane left", Keys: keys("<"), when: notAt(0), run: move(-1)},
		{Name: "move-right", Title: "Move the pane right", Keys: keys(">"), when: notAt(2), run: move(1)},
	}
}

// cycle returns the choice that is some steps from the current one.
func cycle(choices []Choice, current string, step int) string {
	at := slices.IndexFunc(choices, func(c Choice) bool { return c.Value == current })
	return choices[(at+step+len(choices))%len(choices)].Value
}
