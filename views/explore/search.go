package explore

import (
	"regexp"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/text"
	"cubist/views/view"
)

// hits is what a search found.
type hits struct {
	items   arrow.Set
	ordered []cube.ID // as the rows would be with everything open
	problem string
}

// search looks for the pane's text in names, whatever their case. Where no name holds it, it is a regular expression.
func (s *Session) search(axis view.Axis) *hits {
	t, wanted := s.tree(axis), s.view.Panes[axis].Search
	if wanted == "" {
		return &hits{}
	}
	everything := s.remember("all rows of "+axis.String(), func() []placed {
		return s.sorter(axis).flatten(func(cube.ID) bool { return true })
	}, t.Tree, s.orderInputs(axis))
	return s.remember("hits in "+axis.String(), func() *hits {
		found, lower := &hits{}, strings.ToLower(wanted)
		find := func(matches func(string) bool) {
			isHit := t.matcher(matches)
			for _, row := range everything {
				if isHit(row.id) {
					found.ordered = append(found.ordered, row.id)
				}
			}
		}
		find(func(name string) bool { return strings.Contains(strings.ToLower(name), lower) })
		if found.ordered == nil && regexp.QuoteMeta(wanted) != wanted {
			if pattern, err := regexp.Compile("(?i)" + wanted); err == nil {
				find(pattern.MatchString)
			} else {
				found.problem = "Not found, and not a regular expression"
			}
		}
		found.items = arrow.SetOf(found.ordered...)
		return found
	}, t.Tree, s.orderInputs(axis), wanted)
}

func (s *Session) searchStatus(axis view.Axis) string {
	switch found := s.search(axis); {
	case s.view.Panes[axis].Search == "" || found.problem != "":
		return found.problem
	case found.items.Has(s.cursor[axis]):
		return text.Whole(slices.Index(found.ordered, s.cursor[axis])+1) + " of " + text.Whole(len(found.ordered))
	default:
		return text.Count(len(found.ordered), "hit", "hits")
	}
}

// stepHit selects the next or the previous hit, and goes round at the ends.
func (s *Session) stepHit(axis view.Axis, step int) {
	ordered := s.search(axis).ordered
	if len(ordered) == 0 {
		return
	}
	at := slices.Index(ordered, s.cursor[axis])
	if at < 0 && step < 0 {
		at = 0
	}
	s.show(axis, ordered[(at+step+len(ordered))%len(ordered)])
}
