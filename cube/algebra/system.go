package algebra

import (
	"slices"

	"cubist/cube"
)

// A systemDraft is a system tree in any order in which parents precede their children.
type systemDraft struct {
	cube.System
	parent  []cube.ID
	labelOf map[cube.LocationLabel]cube.ID
}

func newSystemDraft() *systemDraft {
	return &systemDraft{LocationAttrs: map[cube.ID]cube.Attrs{}, labelOf: map[cube.LocationLabel]cube.ID{}}
}

func (d *systemDraft) addNode(parent cube.ID, node cube.SystemNode) cube.ID {
	d.Nodes, d.parent = append(d.Nodes, node), append(d.parent, parent)
	return cube.ID(len(d.Nodes) - 1)
}

// addLocation copies a location of another system into a group.
func (d *systemDraft) addLocation(group cube.ID, from *cube.System, id cube.ID) cube.ID {
	added, label := cube.ID(len(d.Locations)), from.Labels[from.Locations[id].Label]
	if _, ok := d.labelOf[label]; !ok {
		d.labelOf[label], d.Labels = cube.ID(len(d.Labels)), append(d.Labels, label)
	}
	location := cube.Location{Group: group, Label: d.labelOf[label], Rank: from.Locations[id].Rank}
	d.Locations = append(d.Locations, location)
	if attrs := from.LocationAttrs[id]; attrs != nil {
		d.LocationAttrs[added] = attrs
	}
	return added
}

// copyOf adds the groups of a system that keep accepts and the nodes above them. It returns where the locations went.
func (d *systemDraft) copyOf(s *cube.System, keep func(group cube.ID) bool) []cube.ID {
	needed := make([]bool, s.Len())
	for n := s.Len() - 1; n >= 0; n-- {
		if needed[n] = needed[n] || s.IsLeaf(n) && keep(n); needed[n] && s.Parent[n] != cube.None {
			needed[s.Parent[n]] = true
		}
	}
	nodeTo, locationTo := make([]cube.ID, s.Len()), slices.Repeat([]cube.ID{cube.None}, len(s.Locations))
	for n := range s.Len() {
		if !needed[n] {
			continue
		}
		if nodeTo[n] = d.addNode(mapped(nodeTo, s.Parent[n]), s.Nodes[n]); s.Nodes[n].Group {
			for _, id := range s.Below(n) {
				locationTo[id] = d.addLocation(nodeTo[n], s, id)
			}
		}
	}
	return locationTo
}

// finish returns the system, with locations numbered in the order of the tree, and the new ID of each.
func (d *systemDraft) finish() (cube.System, []cube.ID) {
	position, parent := cube.DepthFirst(d.parent)
	s := cube.System{Nodes: make([]cube.SystemNode, len(parent)), Locations: d.Locations, Labels: d.Labels}
	for n, at := range position {
		s.Nodes[at] = d.Nodes[n]
	}
	for i := range s.Locations {
		s.Locations[i].Group = position[s.Locations[i].Group]
	}
	s.Link(parent)
	newID := invert(s.Order, len(s.Order))
	s.Locations, s.LocationAttrs = make([]cube.Location, len(newID)), map[cube.ID]cube.Attrs{}
	for id, to := range newID {
		s.Locations[to], s.Order[to] = d.Locations[id], to
	}
	for id, attrs := range d.LocationAttrs {
		s.LocationAttrs[newID[id]] = attrs
	}
	return s, newID
}

// A rankKey identifies a group in any run, or a location in its group. Hosts and names play no part.
type rankKey struct {
	class string
	rank  int32
	nth   int32 // among those of that class and rank, which is 0 but for odd files
}

// A rankCounter gives out the keys of some groups, or of a group's locations, in turn.
type rankCounter map[rankKey]int32

func (c rankCounter) next(class string, rank int32) rankKey {
	key := rankKey{class: class, rank: rank}
	c[key]++
	key.nth = c[key] - 1
	return key
}

func groupsOf(s *cube.System) (keys []rankKey, groups []cube.ID) {
	counter := rankCounter{}
	for n := range s.Len() {
		if node := &s.Nodes[n]; node.Group {
			keys, groups = append(keys, counter.next(node.Class, node.Rank)), append(groups, n)
		}
	}
	return keys, groups
}

// uniteSystems gives a result every location of its inputs, and tells each input where its locations went.
func uniteSystems(result *cube.Experiment, inputs []*operand) {
	result.System, inputs[0].locationTo = inputs[0].System, count(cube.ID(len(inputs[0].System.Locations)))
	for i := 1; i < len(inputs); i++ {
		in := inputs[i]
		var groupTo []cube.ID
		groupTo, in.locationTo = matchSystems(&result.System, &in.System)
		if !slices.Contains(in.locationTo, cube.None) {
			continue
		}
		var moved []cube.ID
		result.System, moved = extendSystem(&result.System, &in.System, groupTo, in.locationTo)
		for _, earlier := range inputs[:i] {
			renumber(earlier.locationTo, moved)
		}
	}
}

// matchSystems returns the known group and location that is the same as each incoming one, or [cube.None].
func matchSystems(known, incoming *cube.System) (groupTo, locationTo []cube.ID) {
	groupOf := map[rankKey]cube.ID{}
	keys, groups := groupsOf(known)
	for i, key := range keys {
		groupOf[key] = groups[i]
	}
	groupTo = slices.Repeat([]cube.ID{cube.None}, len(incoming.Nodes))
	locationTo = slices.Repeat([]cube.ID{cube.None}, len(incoming.Locations))
	keys, groups = groupsOf(incoming)
	for i, key := range keys {
		if same, ok := groupOf[key]; ok {
			groupTo[groups[i]] = same
			matchLocations(known, incoming, known.Below(same), incoming.Below(groups[i]), locationTo)
		}
	}
	return groupTo, locationTo
}

func matchLocations(known, incoming *cube.System, have, want, locationTo []cube.ID) {
	describe := func(s *cube.System, id cube.ID) (class string, rank int32) {
		return s.Labels[s.Locations[id].Label].Type, s.Locations[id].Rank
	}
	for len(have) > 0 && len(want) > 0 { // nearly always, this is all there is to do
		class, rank := describe(known, have[0])
		if otherClass, otherRank := describe(incoming, want[0]); class != otherClass || rank != otherRank {
			break
		}
		locationTo[want[0]], have, want = have[0], have[1:], want[1:]
	}
	if len(have) == 0 || len(want) == 0 {
		return
	}
	locationOf, counter := map[rankKey]cube.ID{}, rankCounter{}
	for _, id := range have {
		locationOf[counter.next(describe(known, id))] = id
	}
	clear(counter)
	for _, id := range want {
		if same, ok := locationOf[counter.next(describe(incoming, id))]; ok {
			locationTo[id] = same
		}
	}
}

// extendSystem adds the incoming locations that have no match, and completes locationTo. A further rank goes below the
// host that it ran on. It returns the union, and where the known locations moved to.
func extendSystem(known, incoming *cube.System, groupTo, locationTo []cube.ID) (cube.System, []cube.ID) {
	type host struct {
		parent      cube.ID
		class, name string
	}
	d := newSystemDraft()
	moved := d.copyOf(known, func(cube.ID) bool { return true })
	renumber(locationTo, moved)
	hosts := map[host]cube.ID{}
	for n, node := range known.Nodes {
		if !node.Group {
			hosts[host{known.Parent[n], node.Class, node.Name}] = cube.ID(n)
		}
	}
	nodeTo := groupTo
	isOneMachine := func(s *cube.System) bool { return s.End[0] == s.Len() && !s.Nodes[0].Group }
	if isOneMachine(known) && isOneMachine(incoming) {
		nodeTo[0] = 0 // one machine under two names, so that the union has one root as well
	}
	var missing []cube.ID
	for _, id := range incoming.Order {
		if locationTo[id] != cube.None {
			continue
		}
		group := incoming.Locations[id].Group
		for n := group; n != cube.None && nodeTo[n] == cube.None; n = incoming.Parent[n] {
			missing = append(missing, n)
		}
		for ; len(missing) > 0; missing = missing[:len(missing)-1] {
			n := missing[len(missing)-1]
			node, parent := incoming.Nodes[n], mapped(nodeTo, incoming.Parent[n])
			same, ok := hosts[host{parent, node.Class, node.Name}]
			if !ok || node.Group {
				same = d.addNode(parent, node)
			}
			nodeTo[n] = same
		}
		locationTo[id] = d.addLocation(nodeTo[group], incoming, id)
	}
	union, newID := d.finish()
	renumber(moved, newID)
	renumber(locationTo, newID)
	return union, moved
}

// uniteTopologies returns the inputs' topologies over the result's locations. Of those with one name, the one that
// places the most locations stays.
func uniteTopologies(inputs []*operand) (union []cube.Topology) {
	for _, in := range inputs {
		earlier := len(union)
		claimed := make([]bool, earlier)
		for _, t := range in.Topologies {
			t = moveTopology(t, in.locationTo)
			same := -1
			for i := earlier - 1; i >= 0; i-- {
				if !claimed[i] && union[i].Name == t.Name {
					same = i
				}
			}
			if same < 0 {
				union = append(union, t)
			} else if claimed[same] = true; len(t.Locations) > len(union[same].Locations) {
				union[same] = t
			}
		}
	}
	return union
}

func moveTopology(t cube.Topology, locationTo []cube.ID) cube.Topology {
	moved, n := cube.Topology{Name: t.Name, Dimensions: t.Dimensions}, len(t.Dimensions)
	for i, id := range t.Locations {
		if to := locationTo[id]; to != cube.None {
			moved.Locations = append(moved.Locations, to)
			moved.Coordinates = append(moved.Coordinates, t.Coordinates[i*n:][:n]...)
		}
	}
	return moved
}
