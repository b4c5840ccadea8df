package explore

import (
	"cmp"
	"errors"
	"math"
	"net/url"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
	"cubist/views/view"
)

// systemItems is the system tree with its locations as leaves. Where no process has several, processes are the leaves.
type systemItems struct {
	cube.Tree
	system *cube.System
	// thing is the node that an item is, or the complement of its position in the system's order.
	thing  []int32
	itemOf []cube.ID // by node
	// inOrder says that the tree shows the locations by ascending ID, as it usually does.
	inOrder bool
	// locationDepth is the depth at which there are all locations and nothing else, or -1.
	locationDepth int32
}

func newSystemItems(system *cube.System) *systemItems {
	items := &systemItems{system: system, itemOf: make([]cube.ID, system.Len()), inOrder: slices.IsSorted(system.Order)}
	_, largest := system.Groups()
	size := int(system.Len())
	if largest > 1 {
		size += len(system.Locations)
	}
	parent := make([]cube.ID, 0, size)
	items.thing = make([]int32, 0, size)
	for node, above := range system.Parent {
		if items.itemOf[node] = cube.ID(len(parent)); above != cube.None {
			above = items.itemOf[above]
		}
		parent, items.thing = append(parent, above), append(items.thing, int32(node))
		for position := system.First[node]; largest > 1 && position < system.First[node+1]; position++ {
			parent, items.thing = append(parent, items.itemOf[node]), append(items.thing, ^position)
		}
	}
	items.Tree, items.locationDepth = cube.NewTree(parent), -1
	if largest > 1 {
		deepest := slices.Max(system.Depth)
		for node, depth := range system.Depth {
			if depth < deepest && system.First[node+1] > system.First[node] {
				return items
			}
		}
		items.locationDepth = deepest + 1
	}
	return items
}

// openLevel returns the depth to which the tree can be open and still be taken in at a glance.
func (items *systemItems) openLevel() (level int32) {
	const comfortable = 48
	counts := []int{0}
	for _, depth := range items.Depth {
		if int(depth) == len(counts) {
			counts = append(counts, 0)
		}
		counts[depth]++
	}
	for rows := counts[0]; int(level)+1 < len(counts); level++ {
		if rows += counts[level+1]; rows > comfortable && counts[level] > 1 {
			break
		}
	}
	return level
}

// locations returns those that an item stands for.
func (items *systemItems) locations(id cube.ID) []cube.ID {
	if thing := items.thing[id]; thing < 0 {
		return items.system.Order[^thing : ^thing+1]
	}
	return items.system.Below(items.thing[id])
}

// locationsOf returns those that some items stand for.
func (items *systemItems) locationsOf(ids arrow.Set) (set arrow.Set) {
	var scattered []cube.ID
	for id := range outermost(&items.Tree, ids).All() {
		if below := items.locations(id); items.inOrder && len(below) > 0 {
			set = set.Append(below[0], below[len(below)-1]+1)
		} else {
			scattered = append(scattered, below...)
		}
	}
	return set.Union(arrow.SetOf(scattered...))
}

// leafOf returns the item that shows a location.
func (items *systemItems) leafOf(location cube.ID) cube.ID {
	group := items.system.Locations[location].Group
	if id := items.itemOf[group]; !items.IsLeaf(id) {
		return id + 1 + cube.ID(slices.Index(items.system.Below(group), location))
	}
	return items.itemOf[group]
}

func (items *systemItems) name(id cube.ID) string {
	system := items.system
	if items.thing[id] < 0 {
		return system.Labels[system.Locations[items.locations(id)[0]].Label].Name
	}
	node := &system.Nodes[items.thing[id]]
	if node.Group {
		return node.GroupName()
	}
	return cmp.Or(node.Name, node.Class)
}

func (s *Session) byNode() func() series {
	return s.regrouped("values of nodes", s.byLocation(), nil, s.perNode)
}

func (s *Session) systemTree() *tree {
	items, system, byLocation, byNode := s.profile.system(), &s.e.System, s.byLocation(), s.byNode()
	t := &tree{Tree: &items.Tree, state: &s.view.System, name: items.name, unit: s.unit}
	t.roots = slices.Collect(items.Children(cube.None))
	t.inputs = func() []any { return []any{byLocation()} }
	t.value = func(id cube.ID, expanded bool) value {
		switch thing := items.thing[id]; {
		case expanded:
			return value{}
		case thing < 0:
			return value{byLocation(), system.Order[^thing]}
		default:
			return value{byNode(), thing}
		}
	}
	// Beside the whole machine every thread's bar would be empty, so an item is measured against its peers.
	t.largest = func(id cube.ID) (largest float64) {
		for _, l := range s.lenses {
			peers := s.peers(id, l)
			largest = max(largest, magnitude(peers.Min), magnitude(peers.Max))
		}
		return largest
	}
	t.detail = func(id cube.ID) string {
		if items.thing[id] < 0 {
			return system.LocationName(items.locations(id)[0])
		}
		return items.name(id)
	}
	t.matcher = func(matches func(string) bool) func(cube.ID) bool {
		labelMatches := eachOnce(len(system.Labels), func(label cube.ID) bool { return matches(system.Labels[label].Name) })
		return func(id cube.ID) bool {
			if items.thing[id] < 0 {
				return labelMatches(system.Locations[items.locations(id)[0]].Label)
			}
			return matches(items.name(id))
		}
	}
	t.narrow = func(selection *cube.Selection, ids arrow.Set, _ func(cube.ID) bool) {
		// A node or process has no value of its own, so it stands for its locations even when it is expanded.
		if picked := s.picked(); ids != nil || picked != nil {
			selection.Locations = items.locationsOf(ids).Union(picked)
		}
	}
	return t
}

// extremes are the least and the largest of some values.
type extremes struct{ Min, Max float64 }

func (e *extremes) take(v float64) {
	if v < e.Min && stats.Defined(v) {
		e.Min = v
	}
	if v > e.Max && stats.Defined(v) {
		e.Max = v
	}
}

// peers returns the extremes of the collapsed values of all system items at the depth of one.
func (s *Session) peers(id cube.ID, l lens) extremes {
	// One memo serves all depths, or each that has scrolled out of sight would keep its old values alive.
	byDepth := s.remember(l.name("peers"), func() map[int32]extremes { return map[int32]extremes{} }, s.byLocation()())
	depth := s.profile.system().Depth[id]
	if _, known := byDepth[depth]; !known {
		byDepth[depth] = s.extremesAt(depth, l)
	}
	return byDepth[depth]
}

func (s *Session) extremesAt(depth int32, l lens) extremes {
	items, system, byLocation := s.profile.system(), &s.e.System, s.byLocation()()
	found := extremes{math.Inf(1), math.Inf(-1)}
	if byLocation != nil && depth == items.locationDepth {
		return extremes{s.locationSummary(l).Min, s.locationSummary(l).Max}
	}
	if s.byNode()() == nil {
		return found
	}
	values, byNode, withLocations := l.on(byLocation).Numbers(), l.on(s.byNode()()).Numbers(), items.Len() > system.Len()
	for node, nodeDepth := range system.Depth {
		if nodeDepth == depth {
			found.take(byNode[node])
		} else if withLocations && nodeDepth+1 == depth {
			for _, location := range system.Order[system.First[node]:system.First[node+1]] {
				found.take(values[location])
			}
		}
	}
	return found
}

// picked returns the locations that were selected in a picture.
func (s *Session) picked() arrow.Set {
	band := s.view.Band
	if band.Context == "" {
		return s.view.Picked
	}
	return s.remember("band", func() arrow.Set {
		if query, _ := url.ParseQuery(band.Context); query.Has("band") {
			s.fail(errors.New("the link selects locations in a way that it cannot"))
			return nil
		}
		earlier := NewSession(s.profile, s.around, band.Context)
		if band.Groups {
			return s.groupOf(earlier, band.Low)
		}
		byLocation := earlier.byLocation()()
		if s.fail(errors.Join(earlier.faults...)); byLocation == nil {
			return nil
		}
		return inBand(earlier.lensNamed(band.Side).on(byLocation).Numbers(), band)
	}, band)
}

func inBand(values []float64, band view.Band) (locations arrow.Set) {
	for location, v := range values {
		if v >= band.Low && v <= band.High {
			locations = locations.Append(int32(location), int32(location)+1)
		}
	}
	return locations
}

// pick makes some locations the whole selection of the system pane.
func (s *Session) pick(locations arrow.Set) {
	s.view.Picked, s.view.Band, s.view.System.Selected = locations, view.Band{}, nil
}

// listable is how many ranges of locations a link spells out, if it has another way to say which they are.
const listable = 500

// pickBand is pick for all the locations whose values lie in some range.
func (s *Session) pickBand(locations arrow.Set) {
	if s.pick(locations); len(locations) <= listable || s.whole.IsLive() { // whose values do not stay in a band
		return
	}
	for _, l := range s.sides() {
		values := l.on(s.byLocation()()).Numbers()
		band := view.Band{Low: values[locations[0].From], High: values[locations[0].From], Side: s.letter(l)}
		for location := range locations.All() {
			band.Low, band.High = min(band.Low, values[location]), max(band.High, values[location])
		}
		if s.c == nil || slices.Equal(inBand(values, band), locations) {
			s.view.Picked = nil
			band.Context = s.Query()
			s.view.Band = band
			s.memos["band"] = &memo{[]any{band}, locations}
			return
		}
	}
}

// selectedLocations returns what the system pane selects, or nil if it selects nothing.
func (s *Session) selectedLocations() arrow.Set {
	t := s.tree(view.System)
	var selection cube.Selection
	t.narrow(&selection, t.selected(), t.expanded)
	return selection.Locations
}
