package explore

import (
	"fmt"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/views/view"
)

// current returns the item that keys act on: the cursor, else a selected one, else the first row. It is [cube.None]
// only in an empty pane.
func (s *Session) current(axis view.Axis) cube.ID {
	t := s.tree(axis)
	if id := s.cursor[axis]; id >= 0 && id < t.Len() {
		return id
	}
	if selected := t.selected(); selected != nil {
		return selected[0].From
	}
	if axis == view.System && s.picked() != nil {
		return s.profile.system().leafOf(s.picked()[0].From)
	}
	if rows := s.rows(axis); len(rows) > 0 {
		return rows[0].id
	}
	return cube.None
}

// setSelection selects some items of a pane and no others. Metrics must share their unit with the one at the cursor,
// and one always stays selected.
func (s *Session) setSelection(axis view.Axis, items arrow.Set) {
	switch axis {
	case view.Metrics:
		if items == nil {
			return
		}
		list, model := s.e.Metrics.List, items[0].From
		if items.Has(s.anchor[axis]) {
			model = s.anchor[axis]
		}
		for id := range items.All() {
			if !sameUnit(list[id], list[model]) {
				items = items.Without(arrow.SetOf(id))
				s.fail(fmt.Errorf("only metrics of one unit add up, so those unlike %s are not selected", list[model].Title))
			}
		}
	case view.System:
		s.pick(nil)
	}
	s.tree(axis).state.Selected = items
	s.changed()
}

// moveTo puts the cursor on an item, and selects it alone or, when extending, with the rows since the anchor.
func (s *Session) moveTo(axis view.Axis, id cube.ID, extend bool) {
	items := arrow.SetOf(id)
	if extend {
		if s.anchor[axis] == cube.None {
			s.anchor[axis] = s.current(axis)
		}
		rows := s.rows(axis)
		if from, to := indexOf(rows, s.anchor[axis]), indexOf(rows, id); min(from, to) >= 0 {
			items = idsOf(rows[min(from, to) : max(from, to)+1])
		}
	} else {
		s.anchor[axis] = id
	}
	s.cursor[axis], s.follow[axis] = id, true
	s.setSelection(axis, items)
}

func idsOf(rows []placed) arrow.Set {
	ids := make([]cube.ID, len(rows))
	for i, row := range rows {
		ids[i] = row.id
	}
	return arrow.SetOf(ids...)
}

// toggleSelected adds an item to the selection, or takes it out.
func (s *Session) toggleSelected(axis view.Axis, id cube.ID) {
	item, selected := arrow.SetOf(id), s.tree(axis).selected()
	s.cursor[axis] = id
	if axis == view.System && s.picked() != nil {
		s.togglePicked(s.profile.system().locationsOf(arrow.SetOf(id)))
	} else if selected.Has(id) {
		s.setSelection(axis, selected.Without(item))
	} else {
		if selected != nil {
			s.anchor[axis] = selected[0].From
		}
		s.setSelection(axis, selected.Union(item))
	}
	s.anchor[axis] = id
}

// togglePicked adds locations to those selected, or takes them out if all are there.
func (s *Session) togglePicked(locations arrow.Set) {
	if selected := s.selectedLocations(); locations.Without(selected) == nil {
		s.pick(selected.Without(locations))
	} else {
		s.pick(selected.Union(locations))
	}
}

// show opens the way to an item, and selects it.
func (s *Session) show(axis view.Axis, id cube.ID) {
	t := s.tree(axis)
	t.reveal(arrow.SetOf(id))
	if s.view.Panes[axis].Tab == FlameTab {
		// A frame's width is its inclusive value, so that is what it passes on.
		t.state.SetOpen(t.Tree, arrow.SetOf(id), false)
	}
	s.moveTo(axis, id, false)
}

// setOpen opens or closes items. What was selected inside a closed one gives way to it.
func (s *Session) setOpen(axis view.Axis, items arrow.Set, open bool) {
	t := s.tree(axis)
	if t.state.SetOpen(t.Tree, items, open); !open {
		s.surface(axis)
	}
}

// surface moves the selection and the cursor out of closed items.
func (s *Session) surface(axis view.Axis) {
	t := s.tree(axis)
	if s.changed(); t.selected() == nil && s.cursor[axis] == cube.None {
		return
	}
	var closed []cube.ID
	cursor := arrow.SetOf(s.cursor[axis]).Within(0, t.Len())
	for id := range ancestors(t.Tree, t.selected().Union(cursor)).All() {
		if inScope := t.root(id) != id || slices.Contains(t.roots, id); inScope && !t.state.IsOpen(id, t.Depth[id]) {
			closed = append(closed, id)
		}
	}
	var inside, heirs arrow.Set
	for id := range outermost(t.Tree, arrow.SetOf(closed...)).All() {
		if t.Contains(id, s.cursor[axis]) {
			s.cursor[axis], s.follow[axis] = id, true
		}
		if first := firstFrom(t.state.Selected, id); first != cube.None && first < t.End[id] {
			heirs = heirs.Append(id, id+1)
		}
		inside = inside.Append(id, t.End[id])
	}
	t.state.Selected = t.selected().Without(inside).Union(heirs)
}

// firstFrom returns the least member of a set that is not below from, or [cube.None].
func firstFrom(set arrow.Set, from cube.ID) cube.ID {
	at, _ := slices.BinarySearchFunc(set, from, func(r arrow.Range, from cube.ID) int { return int(r.To - 1 - from) })
	if at == len(set) {
		return cube.None
	}
	return max(from, set[at].From)
}

// openToLevel shows some levels below the roots, and no more.
func (s *Session) openToLevel(axis view.Axis, levels int32) {
	t := s.tree(axis)
	*t.state = view.Outline{Selected: t.state.Selected, Level: levels}
	if axis == view.Calls && t.state == &s.view.Calls && levels < allLevels {
		for root := range s.view.Roots.All() {
			t.state.Level = max(t.state.Level, t.Depth[root]+levels)
		}
	}
	s.surface(axis)
	s.follow[axis] = true
}

const allLevels = 1 << 30

// hotPath follows the largest child from an item for as long as that has more than the item has of its own, opens the
// way and selects the end.
func (s *Session) hotPath(axis view.Axis, id cube.ID) {
	t := s.tree(axis)
	for {
		hottest, most := cube.None, 0.0
		if axis != view.System && t.isBranch(id) {
			most = s.size(t.value(id, true))
		}
		for child := range t.children(id) {
			if v := s.size(t.value(child, false)); v > most {
				hottest, most = child, v
			}
		}
		if hottest == cube.None {
			break
		}
		id = hottest
	}
	s.show(axis, id)
}

// step moves the cursor by some rows.
func (s *Session) step(a Action, rows int) {
	all := s.rows(a.Pane)
	to := all[max(0, min(len(all)-1, indexOf(all, a.item)+rows))].id
	if s.tree(a.Pane).selected() == nil && s.cursor[a.Pane] == cube.None && rows == 1 {
		to = a.item // the first key press starts on the first row
	}
	if a.Add {
		s.cursor[a.Pane], s.follow[a.Pane] = to, true
		return
	}
	s.moveTo(a.Pane, to, a.Extend)
}

// arrowKey does what an arrow key means in a picture or a tree.
func (s *Session) arrowKey(a Action, dx, dy int) {
	t := s.tree(a.Pane)
	switch {
	case s.showsPicture(a.Pane):
		if p := s.picture(a.Pane, s.lensOf(a)); p != nil {
			if items := p.Step(dx, dy); items != nil {
				s.pickItems(Action{Pane: a.Pane}, items, dy == 0)
			} else if p.Locations != nil {
				s.pickAlso(p.Locations.Step(dx, dy), false)
			}
		}
	case dy != 0:
		s.step(a, dy)
	case dx > 0 && t.expanded(a.item):
		s.step(a, 1)
	case dx > 0 && t.isBranch(a.item), dx < 0 && t.expanded(a.item):
		s.setOpen(a.Pane, arrow.SetOf(a.item), dx > 0)
	case dx < 0 && t.root(a.item) != a.item:
		s.moveTo(a.Pane, t.Parent[a.item], false)
	}
}
