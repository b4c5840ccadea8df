package explore

import (
	"slices"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/views/view"
)

func (s *Session) metricTree() *tree {
	metrics := &s.e.Metrics
	context := sync.OnceValue(func() cube.Selection { return s.context(view.Metrics) })
	terms := func(id cube.ID, expanded bool) []cube.MetricTerm {
		if expanded {
			return metrics.Own(id)
		}
		return metrics.Whole(id)
	}
	type key struct {
		id       cube.ID
		expanded bool
	}
	totals := sync.OnceValue(func() map[key]series {
		return s.remember("totals", func() map[key]series { return map[key]series{} }, inputsOf(context())...)
	})
	t := &tree{Tree: &metrics.Tree, state: &s.view.Metrics}
	t.inputs = func() []any { return append(inputsOf(context()), s.view.Zeros, t.state.Selected) }
	t.shown = func(id cube.ID) bool { return !metrics.Hidden(id) && !s.hiddenAsZero(id) }
	t.roots = slices.DeleteFunc(slices.Collect(metrics.Children(cube.None)), func(id cube.ID) bool { return !t.shown(id) })
	t.name = func(id cube.ID) string { return metrics.List[id].Title }
	t.detail = func(id cube.ID) string { return metrics.List[id].Title + " (" + metrics.List[id].Name + ")" }
	t.unit = func(id cube.ID) string { return metrics.List[id].Unit }
	t.matcher = func(matches func(string) bool) func(cube.ID) bool {
		return func(id cube.ID) bool { return matches(metrics.List[id].Title) || matches(metrics.List[id].Name) }
	}
	t.value = func(id cube.ID, expanded bool) value {
		if totals()[key{id, expanded}] == nil {
			selection := context()
			selection.Metrics = terms(id, expanded)
			totals()[key{id, expanded}] = s.askTotal(selection)
		}
		return value{totals()[key{id, expanded}], 0}
	}
	// Beside its own change, every root's would be the largest there is.
	t.largest = func(id cube.ID) float64 { return t.value(t.root(id), false).size(s.pair()) }
	t.narrow = func(selection *cube.Selection, items arrow.Set, expanded func(cube.ID) bool) {
		selection.Metrics = nil
		for id := range items.All() {
			// Only a link can hold metrics of several units, and their sum would mean nothing.
			if sameUnit(metrics.List[id], metrics.List[items[0].From]) {
				selection.Metrics = append(selection.Metrics, terms(id, expanded(id))...)
			}
		}
	}
	return t
}

// hiddenAsZero reports whether a metric stays out of the tree because it and all below it are zero everywhere.
func (s *Session) hiddenAsZero(id cube.ID) bool {
	if s.view.Zeros || s.view.Stored || s.isOwnMetric(id) {
		return false
	}
	return s.view.Metrics.Selected.Within(id, s.e.Metrics.End[id]) == nil && s.e.zero[id]()
}
