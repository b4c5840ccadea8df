package explore

import (
	"strconv"

	"cubist/arrow"
	"cubist/views/view"
)

func movingCommands() []*Command {
	arrowKey := func(name, title, key string, dx, dy int) *Command {
		return &Command{
			Name: name, Title: title, Keys: keys(key), Quiet: true, run: do(func(s *Session, a Action) { s.arrowKey(a, dx, dy) }),
		}
	}
	jump := func(name, title, key string, pages int) *Command {
		return &Command{
			Name: name, Title: title, Keys: keys(key), Quiet: true, when: (*Session).showsRows,
			run: do(func(s *Session, a Action) { s.step(a, pages*s.screen.Panes[a.Pane].Rows) }),
		}
	}
	searching := func(s *Session, axis view.Axis) bool { return s.view.Panes[axis].Search != "" }
	return []*Command{
		arrowKey("down", "Next row; Shift extends, Ctrl only moves", "ArrowDown", 0, 1),
		arrowKey("up", "Previous row", "ArrowUp", 0, -1),
		arrowKey("right", "Expand, or go to the first child", "ArrowRight", 1, 0),
		arrowKey("left", "Collapse, or go to the parent", "ArrowLeft", -1, 0),
		jump("page-down", "Next page", "PageDown", 1), jump("page-up", "Previous page", "PageUp", -1),
		jump("first", "First row", "Home", -allLevels), jump("last", "Last row", "End", allLevels),
		{
			Name: "mark", Title: "Add to or take from the selection", Keys: keys(" "), Quiet: true, when: (*Session).showsRows,
			run: do(func(s *Session, a Action) { s.toggleSelected(a.Pane, a.item) }),
		},
		{
			Name: "select-all", Title: "Select all rows", Keys: keys("Ctrl+a"), Quiet: true, when: (*Session).showsRows,
			run: do(func(s *Session, a Action) { s.anchor[a.Pane] = a.item; s.setSelection(a.Pane, idsOf(s.rows(a.Pane))) }),
		},
		{
			Name: "select-none", Title: "Select nothing, which means everything", Keys: keys("Escape"), Quiet: true,
			run: do(func(s *Session, a Action) { s.setSelection(a.Pane, nil) }),
		},
		{
			Name: "hot-path", Title: "Follow the hot path", Keys: keys("h"), when: (*Session).measured,
			run: do(func(s *Session, a Action) {
				if s.showsPicture(view.System) && a.Pane == view.System {
					s.showHighest()
				} else {
					s.hotPath(a.Pane, a.item)
				}
			}),
		},
		{
			Name: "highest", Title: "Select the location with the largest value", only: new(view.System), Quiet: true,
			run: do(func(s *Session, _ Action) { s.showHighest() }),
		},
		{Name: "search", Title: "Search", Keys: keys("/", "Ctrl+f"), Quiet: true},
		{
			Name: "next-hit", Title: "Next hit", Keys: keys("n", "F3"), when: searching,
			run: do(func(s *Session, a Action) { s.stepHit(a.Pane, 1) }),
		},
		{
			Name: "previous-hit", Title: "Previous hit", Keys: keys("N"), when: searching,
			run: do(func(s *Session, a Action) { s.stepHit(a.Pane, -1) }),
		},
		{Name: "select-hits", Title: "Select all hits", when: searching, run: do(func(s *Session, a Action) {
			hits := s.search(a.Pane).items
			s.tree(a.Pane).reveal(hits)
			s.setSelection(a.Pane, hits)
		})},
	}
}

func openingCommands() []*Command {
	rows := (*Session).showsRows
	subtree := func(open bool) func(*Session, Action, *Reply) {
		return do(func(s *Session, a Action) { s.setOpen(a.Pane, s.tree(a.Pane).Subtree(a.item), open) })
	}
	toLevel := func(levels int32) func(*Session, Action, *Reply) {
		return do(func(s *Session, a Action) { s.openToLevel(a.Pane, levels) })
	}
	return []*Command{
		{Name: "enter", Title: "Expand or collapse; go to a caller; zoom in", Keys: keys("Enter"), Quiet: true, run: do(
			func(s *Session, a Action) {
				switch tab := s.view.Panes[a.Pane].Tab; {
				case tab == FlameTab || tab == HeatMapTab:
					s.zoom(a)
				case tab == CallersTab && s.tree(a.Pane).Depth[a.item] > 0:
					s.showRegion(s.regionAt(a.item))
				case s.showsRows(a.Pane):
					s.setOpen(a.Pane, arrow.SetOf(a.item), !s.tree(a.Pane).expanded(a.item))
				}
			})},
		{Name: "expand", Title: "Expand the subtree", Keys: keys("*"), when: rows, run: subtree(true)},
		{Name: "collapse", Title: "Collapse the subtree", Keys: keys("-"), when: rows, run: subtree(false)},
		{Name: "expand-all", Title: "Expand all", Keys: keys("e"), when: rows, run: toLevel(allLevels)},
		{Name: "collapse-all", Title: "Collapse all", Keys: keys("c"), when: rows, run: toLevel(0)},
		{
			Name: "level", Title: "Expand to a level", Keys: keys("1", "2", "3", "4", "5", "6", "7", "8", "9"),
			when: rows, Quiet: true,
			run: do(func(s *Session, a Action) {
				if level, err := strconv.ParseUint(a.Arg, 10, 30); err == nil && level > 0 {
					s.openToLevel(a.Pane, int32(level)-1)
				}
			}),
		},
	}
}
