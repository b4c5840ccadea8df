package cubex

import (
	"bytes"
	"slices"
	"strconv"

	"cubist/cube"
)

// shortestLocation is about the least text that a location takes in a large file.
const shortestLocation = 72

type systemBuilder struct {
	parent    []cube.ID
	tags      []string // the element that each node was written as
	ids       []int32  // and the id that it was given
	nodeByID  map[nodeKey]cube.ID
	labelOf   map[string]cube.ID
	labelText [][]byte // undecoded, to compare without decoding
	scratch   []byte
}

// A nodeKey is how a topology names a node: ids count separately for each element.
type nodeKey struct {
	tag string
	id  int32
}

// systemSection reads the system tree, which may nest to any depth, and the topologies.
func (a *anchor) systemSection() {
	s, b := &a.System, &a.system
	if s.Order != nil {
		a.fail("there are two <system> elements")
		return
	}
	b.labelOf = map[string]cube.ID{}
	expected := min((len(a.input)-a.at)/shortestLocation, 1<<24)
	s.Locations, s.Order = make([]cube.Location, 0, expected), make([]cube.ID, 0, expected)
	for open, inside := cube.None, !a.empty; inside && a.err == nil; {
		if open == cube.None {
			if inside = a.child("system"); !inside {
				break
			}
		} else if !a.child(b.tags[open]) {
			open = b.parent[open]
			continue
		}
		switch string(a.name) {
		case "location", "thread":
			a.location(open)
		case "systemtreenode", "machine", "node", "locationgroup", "process":
			b.ids = append(b.ids, a.id())
			open = a.node(open)
		case "topologies":
			a.linkSystem()
			a.children("topologies", a.topology)
		default:
			a.nodeField(open)
		}
	}
	a.linkSystem()
}

// node starts a node, and returns the one that is then open.
func (a *anchor) node(parent cube.ID) cube.ID {
	s, b := &a.System, &a.system
	if parent != cube.None && s.Nodes[parent].Group || s.First != nil {
		a.fail("<%s> cannot stand here", a.name)
	}
	tag := a.intern(a.name)
	node := cube.SystemNode{Group: tag == "locationgroup" || tag == "process", Class: tag}
	if node.Group {
		node.Class = "process"
	}
	s.Nodes, b.parent, b.tags = append(s.Nodes, node), append(b.parent, parent), append(b.tags, tag)
	if a.empty {
		return parent
	}
	return cube.ID(len(s.Nodes) - 1)
}

func (a *anchor) nodeField(open cube.ID) {
	if open == cube.None {
		a.skip()
		return
	}
	switch node := &a.System.Nodes[open]; string(a.name) {
	case "name":
		node.Name = a.text()
	case "class", "type":
		node.Class = a.intern(a.raw())
	case "descr":
		node.Description = a.text()
	case "rank":
		node.Rank = a.integer(a.raw())
	case "attr":
		a.attr(&node.Attrs)
	default:
		a.skip()
	}
}

func (a *anchor) location(group cube.ID) {
	s := &a.System
	if group == cube.None || !s.Nodes[group].Group || s.First != nil {
		a.fail("<%s> stands outside a process", a.name)
		return
	}
	id, location, tag := a.id(), cube.Location{Group: group}, "location"
	if len(a.name) != len(tag) {
		tag = "thread"
	}
	var name, kind []byte
	for inside := !a.empty; inside && a.child(tag); {
		switch string(a.name) {
		case "name":
			name = a.raw()
		case "rank":
			location.Rank = a.integer(a.raw())
		case "type":
			kind = a.raw()
		case "attr":
			if s.LocationAttrs == nil {
				s.LocationAttrs = map[cube.ID]cube.Attrs{}
			}
			attrs := s.LocationAttrs[id]
			a.attr(&attrs)
			s.LocationAttrs[id] = attrs
		default:
			a.skip()
		}
	}
	if len(name) == 0 {
		name = []byte("Thread " + strconv.Itoa(int(location.Rank)))
	}
	if len(kind) == 0 {
		kind = []byte("thread")
	}
	location.Label = a.label(name, kind)
	s.Locations, s.Order = append(s.Locations, location), append(s.Order, id)
}

func (a *anchor) label(name, kind []byte) cube.ID {
	s, b := &a.System, &a.system
	b.scratch = append(append(append(b.scratch[:0], name...), '<'), kind...)
	// Processes mostly repeat one sequence of threads, so the label after the last one is worth trying first.
	if n := len(s.Locations); n > 0 {
		if next := s.Locations[n-1].Label + 1; int(next) < len(s.Labels) && bytes.Equal(b.labelText[next], b.scratch) {
			return next
		}
	}
	label, ok := b.labelOf[string(b.scratch)]
	if !ok {
		label = cube.ID(len(s.Labels))
		b.labelOf[string(b.scratch)], b.labelText = label, append(b.labelText, slices.Clone(b.scratch))
		s.Labels = append(s.Labels, cube.LocationLabel{Name: decode(name, false), Type: a.intern(kind)})
	}
	return label
}

// linkSystem completes the tree, once. Until then Locations is in document order.
func (a *anchor) linkSystem() {
	s, b := &a.System, &a.system
	if s.First != nil || a.err != nil {
		return
	}
	byID, ids := make([]cube.Location, len(s.Locations)), make([]bool, len(s.Locations))
	for i, id := range s.Order {
		if int(id) >= len(byID) || ids[id] {
			a.fail("the ids of the %d locations must count from 0 with no gap or repeat, which %d breaks", len(byID), id)
			return
		}
		byID[id], ids[id] = s.Locations[i], true
	}
	s.Locations, s.Order, s.Nodes = byID, slices.Clone(s.Order), slices.Clone(s.Nodes)
	for n := range s.Nodes {
		if node := &s.Nodes[n]; node.Name == "" && node.Group {
			node.Name = "Process " + strconv.Itoa(int(node.Rank))
		}
	}
	s.Link(b.parent)
}
