package explore

import (
	"cmp"
	"slices"

	"cubist/cube"
	"cubist/views/view"
)

// The orders of siblings.
const (
	byPosition = "stored"
	byValue    = "inclusive"
	byOwnValue = "exclusive"
	byName     = "name"
)

var sorts = []Choice{
	{Value: byValue, Title: "Inclusive value"}, {Value: byOwnValue, Title: "Exclusive value"},
	{Value: byName, Title: "Name"}, {Value: byPosition, Title: "Stored order"},
}

// sorts returns the orders under the names of what the rows show.
func (s *Session) sorts() []Choice {
	if s.c == nil || s.view.Linked {
		return sorts
	}
	return append([]Choice{{Value: byValue, Title: "Inclusive change"}, {Value: byOwnValue, Title: "Exclusive change"}}, sorts[2:]...)
}

// A sorter lists the children of items in some order.
type sorter struct {
	*tree
	order  string
	lenses []lens
	keyed  []keyed
}

type keyed struct {
	key float64
	id  cube.ID
}

func (s *Session) sorter(axis view.Axis) *sorter {
	return &sorter{tree: s.tree(axis), order: s.view.Panes[axis].Sort, lenses: s.lenses}
}

// appendChildren adds the children of an item to a list.
func (s *sorter) appendChildren(list []cube.ID, id cube.ID) []cube.ID {
	start := len(list)
	list = slices.AppendSeq(list, s.children(id))
	switch children := list[start:]; {
	case len(children) < 2 || s.order == byPosition:
	case s.order == byName:
		slices.SortStableFunc(children, func(a, b cube.ID) int { return compareNames(s.name(a), s.name(b)) })
	default:
		s.keyed = s.keyed[:0]
		for _, child := range children {
			v := s.value(child, s.order == byOwnValue && s.axis != view.System && s.isBranch(child))
			s.keyed = append(s.keyed, keyed{v.size(s.lenses), child})
		}
		slices.SortFunc(s.keyed, func(a, b keyed) int { return cmp.Or(cmp.Compare(b.key, a.key), int(a.id-b.id)) })
		for i, k := range s.keyed {
			children[i] = k.id
		}
	}
	return list
}

// A placed item knows its place among its siblings, from 1.
type placed struct{ id, place, siblings int32 }

// flatten lists items as rows, going below those that pass a test.
func (s *sorter) flatten(open func(cube.ID) bool) (rows []placed) {
	var pending []placed
	var children []cube.ID
	push := func(parent cube.ID) {
		children = s.appendChildren(children[:0], parent)
		for i, child := range slices.Backward(children) {
			pending = append(pending, placed{child, int32(i + 1), int32(len(children))})
		}
	}
	for push(cube.None); len(pending) > 0; {
		row := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if len(rows) == 1<<14 { // a long list grows once
			rows = slices.Grow(rows, int(s.Len())-len(rows))
		}
		if rows = append(rows, row); !s.IsLeaf(row.id) && open(row.id) {
			push(row.id)
		}
	}
	return rows
}

// orderInputs returns what the items of a pane and their order depend on.
func (s *Session) orderInputs(axis view.Axis) []any {
	order := s.view.Panes[axis].Sort
	if axis == view.System && (order == byPosition || order == byName) {
		return []any{order}
	}
	return append(s.tree(axis).inputs(), order)
}

// rows returns all the rows of a pane, on screen or not.
func (s *Session) rows(axis view.Axis) []placed {
	t := s.tree(axis)
	return s.remember("rows of "+axis.String()+" "+s.view.Panes[axis].Tab, func() []placed {
		return s.sorter(axis).flatten(func(id cube.ID) bool { return t.state.IsOpen(id, t.Depth[id]) })
	}, t.Tree, s.orderInputs(axis), t.state.Level, t.state.Opened, t.state.Closed)
}

func indexOf(rows []placed, id cube.ID) int {
	return slices.IndexFunc(rows, func(row placed) bool { return row.id == id })
}

// compareNames ignores case, and puts "rank 9" before "rank 10".
func compareNames(a, b string) int {
	digits := func(s string) (n int) {
		for n < len(s) && s[n]-'0' < 10 {
			n++
		}
		return n
	}
	lower := func(c byte) byte {
		if c-'A' < 26 {
			return c | 0x20
		}
		return c
	}
	for a != "" && b != "" {
		m, n := digits(a), digits(b)
		order := cmp.Compare(lower(a[0]), lower(b[0]))
		if m > 0 && n > 0 {
			order = cmp.Or(m-n, cmp.Compare(a[:m], b[:n]))
		} else {
			m, n = 1, 1
		}
		if order != 0 {
			return order
		}
		a, b = a[m:], b[n:]
	}
	return len(a) - len(b)
}
