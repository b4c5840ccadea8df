package explore

import (
	"fmt"
	"strings"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/names"
	"cubist/cube/text"
)

func (s *Session) callTree() *tree {
	calls, v := &s.e.Calls, &s.view
	byCall := s.byCall()
	t := &tree{Tree: &calls.Tree, state: &v.Calls, roots: calls.Roots(v.Scope()), unit: s.unit, name: s.callName}
	t.inputs = func() []any {
		inputs := []any{byCall(), v.Roots, v.Pruned, v.Threshold}
		if v.Threshold > 0 {
			inputs = append(inputs, v.Calls.Selected)
		}
		return inputs
	}
	largest := s.largestCall(byCall, t.roots)
	t.largest = func(cube.ID) float64 { return largest() }
	if v.Pruned != nil || v.Threshold > 0 {
		kept := ancestors(t.Tree, t.selected()).Union(t.selected())
		t.shown = func(call cube.ID) bool {
			small := v.Threshold > 0 && byCall() != nil &&
				s.size(value{byCall(), calls.Slot(call, true)}) < v.Threshold/100*largest()
			return !v.Pruned.Has(call) && (!small || kept.Has(call))
		}
	}
	// appendTerms selects a call. An expanded one stands for its own work and for its hidden children.
	appendTerms := func(terms []arrow.Term, call cube.ID, expanded bool) []arrow.Term {
		terms = append(terms, calls.Term(call, !expanded))
		if expanded && t.shown != nil {
			for child := range calls.Children(call) {
				if !t.shown(child) {
					terms = append(terms, calls.Term(child, true))
				}
			}
		}
		return terms
	}
	t.value = func(call cube.ID, expanded bool) value {
		if expanded && t.shown != nil && byCall() != nil {
			return value{s.sum(byCall(), appendTerms(nil, call, true)), 0}
		}
		return value{byCall(), calls.Slot(call, !expanded)}
	}
	t.narrow = func(selection *cube.Selection, items arrow.Set, expanded func(cube.ID) bool) {
		if items != nil {
			selection.Calls = nil
		}
		if program := items.Within(0, calls.Tasks); program != nil {
			items = program // task trees repeat time that the program's tree has
		}
		for call := range items.All() {
			selection.Calls = appendTerms(selection.Calls, call, expanded(call))
		}
	}
	t.note = func(call cube.ID, expanded bool) string {
		if t.shown == nil || !expanded && t.isBranch(call) {
			return ""
		}
		if hidden := len(appendTerms(nil, call, true)) - 1; hidden > 0 {
			return "+" + text.Count(hidden, "hidden", "hidden")
		}
		return ""
	}
	t.detail = func(call cube.ID) string { return s.regionDetail(calls.Region[call]) + s.parameters(call) }
	t.matcher = func(matches func(string) bool) func(cube.ID) bool {
		regionMatches := s.regionMatcher(matches)
		return func(call cube.ID) bool {
			return regionMatches(calls.Region[call]) ||
				len(calls.Sites) > 0 && s.parameters(call) != "" && matches(s.parameters(call))
		}
	}
	return t
}

// largestCall returns a function that gives the largest magnitude in the subtrees of some roots.
func (s *Session) largestCall(byCall func() series, roots []cube.ID) func() float64 {
	calls := &s.e.Calls
	return sync.OnceValue(func() float64 {
		if byCall() == nil {
			return 0
		}
		return s.remember("largest call", func() (largest float64) {
			for _, l := range s.lenses {
				numbers := l.on(byCall()).Numbers()
				exclusive, inclusive := numbers[:calls.Len()], numbers[calls.Len():]
				for _, root := range roots {
					largest = max(largest, largestOf(exclusive[root:calls.End[root]]), largestOf(inclusive[root:calls.End[root]]))
				}
			}
			return largest
		}, byCall(), s.view.Roots)
	})
}

func (s *Session) callName(call cube.ID) string {
	return s.profile.regionName(s.e.Calls.Region[call]) + s.parameters(call)
}

func (s *Session) parameters(call cube.ID) string { return parametersOf(&s.e.Calls, call) }

func parametersOf(calls *cube.Calls, call cube.ID) string {
	site := calls.Sites[call]
	if site == nil || len(site.Parameters) == 0 {
		return ""
	}
	pairs := make([]string, len(site.Parameters))
	for i, p := range site.Parameters {
		pairs[i] = p.Key + "=" + p.Value
	}
	return " [" + strings.Join(pairs, ", ") + "]"
}

func (s *Session) regionDetail(region cube.ID) string {
	return names.Readable(s.e.Regions[region].Name)
}

func (s *Session) regionMatcher(matches func(string) bool) func(region cube.ID) bool {
	return eachOnce(len(s.e.Regions), func(region cube.ID) bool {
		return matches(s.e.Regions[region].Name) || matches(s.profile.regionName(region))
	})
}

// place returns where a region is defined, as in "heat.c:61".
func place(region *cube.Region) string {
	file := region.File[strings.LastIndexAny(region.File, `/\`)+1:]
	if region.Begin > 0 {
		return fmt.Sprintf("%s:%d", file, region.Begin)
	}
	return file
}
