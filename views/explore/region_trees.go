package explore

import (
	"slices"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/views/view"
)

// regionItems is a tree whose items are regions, or headings, and whose values regroup those of the call tree.
type regionItems struct {
	cube.Tree
	*cube.Grouping
	region  []cube.ID // None for a heading
	heading string
	// The grouping's item for a collapsed and for an expanded row. None stands for no value.
	whole, own []cube.ID
}

func (r *regionItems) add(parent, region, whole, own cube.ID) cube.ID {
	r.Parent, r.region = append(r.Parent, parent), append(r.region, region)
	r.whole, r.own = append(r.whole, whole), append(r.own, own)
	return r.Len() - 1
}

func newFlatItems(e *cube.Experiment, scope cube.Scope) *regionItems {
	flat := e.Flat(scope)
	items := &regionItems{Grouping: &flat.Grouping, heading: "Subroutines"}
	for i, called := range flat.Called {
		if region := cube.ID(i); called {
			id := items.add(cube.None, region,
				cube.FlatItem(region, cube.FlatInclusive), cube.FlatItem(region, cube.FlatExclusive))
			if flat.CallsOthers[region] {
				items.add(id, cube.None, cube.FlatItem(region, cube.FlatSubroutines), cube.None)
			}
		}
	}
	items.Tree = cube.NewTree(items.Parent)
	return items
}

func (s *Session) flatItems() *regionItems {
	if s.view.Roots == nil && s.view.Pruned == nil {
		return s.profile.flat()
	}
	return s.remember("flat items", func() *regionItems { return newFlatItems(s.e.Experiment, s.view.Scope()) },
		s.view.Roots, s.view.Pruned)
}

func (s *Session) callerItems() *regionItems {
	return s.remember("caller items", func() *regionItems {
		near := s.e.Neighbours(s.view.Scope(), s.view.Focus)
		items := &regionItems{Grouping: &near.Grouping, heading: "Called by"}
		if len(near.Callers) > 0 {
			// The heading stands for all callers together, which the grouping has no item for yet.
			all := cube.ID(near.Items)
			for _, link := range slices.Clone(near.Links) {
				if link.To < near.Self() {
					near.Links = append(near.Links, arrow.Link{From: link.From, To: all, Weight: link.Weight})
				}
			}
			near.Items++
			items.add(cube.None, cube.None, all, cube.None)
		}
		for i, caller := range near.Callers {
			items.add(0, caller, cube.ID(i), cube.None)
		}
		self := items.add(cube.None, s.view.Focus, near.Self(), near.Self()+1)
		for i, callee := range near.Callees {
			items.add(self, callee, near.Self()+2+cube.ID(i), cube.None)
		}
		items.Tree = cube.NewTree(items.Parent)
		return items
	}, s.view.Roots, s.view.Pruned, s.view.Focus)
}

func (s *Session) flatTree() *tree {
	t := s.regionTree(s.flatItems(), &s.view.Flat)
	t.note = func(id cube.ID, expanded bool) string {
		if own := t.value(id, true); !expanded && !t.IsLeaf(id) && own.series != nil && !s.view.Linked {
			return s.gauge(view.Calls, plain).format(id, own.number()) + " own"
		}
		return ""
	}
	if s.view.Threshold > 0 && s.measured(view.Calls) {
		t.roots = slices.DeleteFunc(t.roots, func(id cube.ID) bool {
			small := s.size(t.value(id, false)) < s.view.Threshold/100*t.largest(id)
			return small && t.state.Selected.Within(id, t.End[id]) == nil
		})
		inputs := t.inputs
		t.inputs = func() []any { return append(inputs(), s.view.Threshold, t.state.Selected) }
	}
	return t
}

func (s *Session) callersTree() *tree { return s.regionTree(s.callerItems(), &s.view.Callers) }

func (s *Session) regionTree(items *regionItems, state *view.Outline) *tree {
	byItem := s.regrouped("values by "+items.heading, s.byCall(), items, func(byCall series) series {
		return s.grouped(byCall, items.Grouping)
	})
	part := func(id cube.ID, expanded bool) cube.ID {
		if expanded {
			return items.own[id]
		}
		return items.whole[id]
	}
	named := func(name func(cube.ID) string) func(cube.ID) string {
		return func(id cube.ID) string {
			if items.region[id] == cube.None {
				return items.heading
			}
			return name(items.region[id])
		}
	}
	t := &tree{Tree: &items.Tree, state: state, roots: slices.Collect(items.Children(cube.None)), unit: s.unit}
	t.inputs = func() []any { return []any{byItem()} }
	t.name, t.detail = named(s.profile.regionName), named(s.regionDetail)
	t.matcher = func(matches func(string) bool) func(cube.ID) bool {
		regionMatches := s.regionMatcher(matches)
		return func(id cube.ID) bool { return items.region[id] != cube.None && regionMatches(items.region[id]) }
	}
	t.value = func(id cube.ID, expanded bool) value {
		if part(id, expanded) == cube.None {
			return value{}
		}
		return value{byItem(), part(id, expanded)}
	}
	largest := sync.OnceValue(func() (largest float64) {
		if byItem() == nil {
			return 0
		}
		for _, l := range s.lenses {
			largest = max(largest, largestOf(l.on(byItem()).Numbers()))
		}
		return largest
	})
	t.largest = func(cube.ID) float64 { return largest() }
	t.narrow = func(selection *cube.Selection, ids arrow.Set, expanded func(cube.ID) bool) {
		var parts []cube.ID
		for id := range ids.All() {
			parts = append(parts, part(id, expanded(id)))
		}
		if ids == nil {
			return
		}
		selection.Calls = s.remember("calls of regions", func() []arrow.Term {
			terms := items.Terms(arrow.SetOf(parts...))
			if len(parts) > 1 {
				return onceEach(&s.e.Calls, terms)
			}
			return terms
		}, items, arrow.SetOf(parts...))
	}
	return t
}

// onceEach keeps a call that lies within several selected regions from counting several times.
func onceEach(calls *cube.Calls, terms []arrow.Term) []arrow.Term {
	weights := calls.Weights(terms, false)
	if slices.Max(weights) <= 1 {
		return terms
	}
	terms = nil
	for call, weight := range weights {
		if weight > 0 {
			terms = append(terms, calls.Term(cube.ID(call), false))
		}
	}
	return terms
}

// regionAt returns the region that an item of the call pane belongs to.
func (s *Session) regionAt(id cube.ID) cube.ID {
	switch s.view.Panes[view.Calls].Tab {
	case FlatTab:
		return s.flatItems().region[s.flatItems().Root(id)]
	case CallersTab:
		if region := s.callerItems().region[id]; region != cube.None {
			return region
		}
		return s.view.Focus
	}
	return s.e.Calls.Region[id]
}
