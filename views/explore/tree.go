package explore

import (
	"iter"
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
	"cubist/views/view"
)

// A tree is the items of a pane under the view as it stands. Every pane behaves alike on top of it. Values are asked
// for only when a function here needs them.
type tree struct {
	*cube.Tree
	axis  view.Axis
	state *view.Outline
	roots []cube.ID
	// inputs holds what the values and the choice of items depend on.
	inputs func() []any

	shown func(cube.ID) bool
	name  func(cube.ID) string
	// matcher, given a test of names, returns a test of items. Many items share a name, which is tested once.
	matcher func(matches func(string) bool) func(cube.ID) bool
	detail  func(cube.ID) string // what the name leaves out
	note    func(id cube.ID, expanded bool) string
	unit    func(cube.ID) string
	value   func(id cube.ID, expanded bool) value
	// largest is the magnitude that an item's bar and colour are relative to.
	largest func(cube.ID) float64
	// narrow restricts a selection to some items.
	narrow func(selection *cube.Selection, items arrow.Set, expanded func(cube.ID) bool)
}

// A value is one entry of a series. Without a series there is none.
type value struct {
	series series
	at     cube.ID
}

func (v value) number() float64 {
	if v.series == nil {
		return cube.Undefined
	}
	return v.series.At(v.at)
}

func magnitude(v float64) float64 {
	if v = math.Abs(v); v <= math.MaxFloat64 {
		return v
	}
	return 0
}

func largestOf(values []float64) float64 {
	extremes := stats.Summarize(values)
	return max(magnitude(extremes.Min), magnitude(extremes.Max))
}

// tree returns the items of a pane.
func (s *Session) tree(axis view.Axis) *tree {
	if s.trees[axis] != nil {
		return s.trees[axis]
	}
	var t *tree
	switch tab := s.view.Panes[axis].Tab; {
	case axis == view.Metrics:
		t = s.metricTree()
	case axis == view.System:
		t = s.systemTree()
	case tab == FlatTab:
		t = s.flatTree()
	case tab == CallersTab:
		t = s.callersTree()
	default:
		t = s.callTree()
	}
	t.axis, s.trees[axis] = axis, t
	return t
}

func (t *tree) isShown(id cube.ID) bool { return t.shown == nil || t.shown(id) }

// children yields the shown children of an item, or the roots for [cube.None].
func (t *tree) children(id cube.ID) iter.Seq[cube.ID] {
	return func(yield func(cube.ID) bool) {
		if id == cube.None {
			slices.Values(t.roots)(yield)
			return
		}
		for child := id + 1; child < t.End[id]; child = t.End[child] {
			if t.isShown(child) && !yield(child) {
				return
			}
		}
	}
}

func (t *tree) isBranch(id cube.ID) bool {
	for range t.children(id) {
		return true
	}
	return false
}

func (t *tree) expanded(id cube.ID) bool {
	return !t.IsLeaf(id) && t.state.IsOpen(id, t.Depth[id]) && t.isBranch(id)
}

func collapsed(cube.ID) bool { return false }

func (t *tree) selected() arrow.Set { return t.state.Selected.Within(0, t.Len()) }

// root returns the root of the pane above an item.
func (t *tree) root(id cube.ID) cube.ID {
	at, found := slices.BinarySearch(t.roots, id)
	if found || at == 0 || !t.Contains(t.roots[at-1], id) {
		return id
	}
	return t.roots[at-1]
}

// reveal opens what lies above some items.
func (t *tree) reveal(items arrow.Set) { t.state.SetOpen(t.Tree, ancestors(t.Tree, items), true) }

// eachOnce returns a test of numbers below n that runs another test at most once for each.
func eachOnce(n int, test func(cube.ID) bool) func(cube.ID) bool {
	known, passed := make([]bool, n), make([]bool, n)
	return func(id cube.ID) bool {
		if !known[id] {
			known[id], passed[id] = true, test(id)
		}
		return passed[id]
	}
}
