package explore

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/views/view"
)

// spot returns what the panes select. Of several rows it takes the one at the cursor.
func (s *Session) spot() *view.Spot {
	var spot view.Spot
	var titles []string
	for _, axis := range view.Axes {
		t, id := s.tree(axis), s.current(axis)
		if selected := t.selected(); selected != nil && !selected.Has(id) {
			id = selected[0].From
		} else if selected == nil && (axis != view.System || s.picked().Len() != 1) {
			continue
		}
		switch titles = append(titles, t.name(id)); {
		case axis == view.Metrics:
			spot.Metric = s.e.Metrics.List[id].Name
		case axis == view.System:
			spot.Location, titles[len(titles)-1] = t.pathOf(id), t.detail(id)
		case s.showsCalls():
			spot.CallPath = t.pathOf(id)
		default:
			spot.Region = s.profile.regionName(s.regionAt(id))
			titles[len(titles)-1] = spot.Region
		}
	}
	spot.Title = clip(strings.Join(titles, " · "))
	return &spot
}

// namedChildren yields all children of an item, hidden or not, under names that tell them apart.
func (t *tree) namedChildren(id cube.ID) iter.Seq2[cube.ID, string] {
	return func(yield func(cube.ID, string) bool) {
		seen := map[string]int{}
		for child := range t.Children(id) {
			name := t.name(child)
			if seen[name]++; seen[name] > 1 {
				name += " #" + strconv.Itoa(seen[name])
			}
			if !yield(child, name) {
				return
			}
		}
	}
}

func (t *tree) pathOf(id cube.ID) (path []string) {
	for ; id != cube.None; id = t.Parent[id] {
		for sibling, name := range t.namedChildren(t.Parent[id]) {
			if sibling == id {
				path = append(path, name)
				break
			}
		}
	}
	slices.Reverse(path)
	return path
}

// finder returns a function that gives the item at the end of a path, or [cube.None].
func (t *tree) finder() func(path []string) cube.ID {
	byName := map[cube.ID]map[string]cube.ID{}
	return func(path []string) cube.ID {
		id := cube.None
		for _, step := range path {
			if byName[id] == nil {
				byName[id] = map[string]cube.ID{}
				for child, name := range t.namedChildren(id) {
					byName[id][name] = child
				}
			}
			child, found := byName[id][step]
			if id = child; !found {
				return cube.None
			}
		}
		return id
	}
}

// noted returns the items of a pane that notes are about.
func (s *Session) noted(axis view.Axis) arrow.Set {
	if s.spots == nil {
		return nil
	}
	t := s.tree(axis)
	return s.remember("noted in "+axis.String(), func() arrow.Set {
		var items []cube.ID
		find, regions := t.finder(), map[string]bool{}
		for _, spot := range *s.spots {
			switch {
			case axis == view.Metrics:
				items = append(items, s.e.Metrics.Find(spot.Metric))
			case axis == view.System:
				items = append(items, find(spot.Location))
			case s.showsCalls():
				items = append(items, find(spot.CallPath))
			case len(spot.CallPath) > 0:
				regions[spot.CallPath[len(spot.CallPath)-1]] = true
			default:
				regions[spot.Region] = true
			}
		}
		for id := cube.ID(0); len(regions) > 0 && id < t.Len(); id++ {
			if regions[t.name(id)] {
				items = append(items, id)
			}
		}
		return arrow.SetOf(items...).Within(0, t.Len())
	}, t.Tree, s.spots)
}

// noteOn returns what [Row.Noted] says of an item.
func noteOn(t *tree, noted arrow.Set, id cube.ID, expanded bool) string {
	switch first := firstFrom(noted, id); {
	case first == id:
		return "here"
	case first != cube.None && first < t.End[id] && !expanded:
		return "below"
	}
	return ""
}
