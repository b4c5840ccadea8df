package cubex

import (
	"slices"
	"strconv"

	"cubist/cube"
	"cubist/cube/internal/markup"
)

// shortestLocation is about the least text that a location takes in a large file.
const shortestLocation = 72

type systemBuilder struct {
	parent   []cube.ID
	tags     []string // the element that each node was written as
	ids      []int32  // and the id that it was given
	nodeByID map[nodeKey]cube.ID
	labelOf  map[string]cube.ID
	scratch  []byte

	// Processes mostly repeat one sequence of threads, so a location is first compared with the last one in its place.
	recent []recentLocation
	place  int // in the open group
}

type recentLocation struct {
	content     string // from the id to the end of the element; empty if it has to be read again
	label, rank int32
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
		a.Fail("there are two <system> elements")
		return
	}
	b.labelOf = map[string]cube.ID{}
	expected := min(len(a.Rest())/shortestLocation, 1<<24)
	s.Locations, s.Order = make([]cube.Location, 0, expected), make([]cube.ID, 0, expected)
	for open, inside := cube.None, !a.Empty; inside && a.Err == nil; {
		if open != cube.None && s.Nodes[open].Group {
			a.repeatedLocations(open)
		}
		if open == cube.None {
			if inside = a.Child("system"); !inside {
				break
			}
		} else if !a.Child(b.tags[open]) {
			open = b.parent[open]
			continue
		}
		switch string(a.Name) {
		case "location", "thread":
			a.location(open)
		case "systemtreenode", "machine", "node", "locationgroup", "process":
			b.ids = append(b.ids, a.id())
			open = a.node(open)
		case "topologies":
			a.linkSystem()
			a.Children("topologies", a.topology)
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
		a.Fail("<%s> cannot stand here", a.Name)
	}
	tag := a.intern(a.Name)
	node := cube.SystemNode{Group: tag == "locationgroup" || tag == "process", Class: tag}
	if node.Group {
		node.Class, b.place = "process", 0
	}
	s.Nodes, b.parent, b.tags = append(s.Nodes, node), append(b.parent, parent), append(b.tags, tag)
	if a.Empty {
		return parent
	}
	return cube.ID(len(s.Nodes) - 1)
}

func (a *anchor) nodeField(open cube.ID) {
	if open == cube.None {
		a.Skip()
		return
	}
	switch node := &a.System.Nodes[open]; string(a.Name) {
	case "name":
		node.Name = a.Text()
	case "class", "type":
		node.Class = a.intern(a.Raw())
	case "descr":
		node.Description = a.Text()
	case "rank":
		node.Rank = a.Integer(a.Raw())
	case "attr":
		a.attr(&node.Attrs)
	default:
		a.Skip()
	}
}

func (a *anchor) location(group cube.ID) {
	s, b := &a.System, &a.system
	if group == cube.None || !s.Nodes[group].Group || s.First != nil {
		a.Fail("<%s> stands outside a process", a.Name)
		return
	}
	if b.place == len(b.recent) {
		b.recent = append(b.recent, recentLocation{})
	}
	id := a.id()
	b.recent[b.place] = a.locationContent(id)
	a.addLocation(group, id)
}

func (a *anchor) repeatedLocations(group cube.ID) {
	var id [1]int32
	b := &a.system
	for b.place < len(b.recent) && b.recent[b.place].content != "" &&
		a.Match(id[:], `<location Id="`, b.recent[b.place].content) {
		a.addLocation(group, id[0])
	}
}

func (a *anchor) addLocation(group, id cube.ID) {
	s, known := &a.System, &a.system.recent[a.system.place]
	a.system.place++
	s.Locations = append(s.Locations, cube.Location{Group: group, Label: known.label, Rank: known.rank})
	s.Order = append(s.Order, id)
}

func (a *anchor) locationContent(id cube.ID) (l recentLocation) {
	var name, kind []byte
	var attrs cube.Attrs
	start := a.Rest()
	a.Children(a.intern(a.Name), func() {
		switch string(a.Name) {
		case "name":
			name = a.Raw()
		case "rank":
			l.rank = a.Integer(a.Raw())
		case "type":
			kind = a.Raw()
		case "attr":
			a.attr(&attrs)
		default:
			a.Skip()
		}
	})
	if len(name) == 0 {
		name = []byte("Thread " + strconv.Itoa(int(l.rank)))
	}
	if len(kind) == 0 {
		kind = []byte("thread")
	}
	l.label = a.label(name, kind)
	if attrs != nil {
		if a.System.LocationAttrs == nil {
			a.System.LocationAttrs = map[cube.ID]cube.Attrs{}
		}
		a.System.LocationAttrs[id] = attrs
	} else if length := len(start) - len(a.Rest()); length > 0 {
		l.content = `">` + string(start[:length])
	}
	return l
}

func (a *anchor) label(name, kind []byte) cube.ID {
	s, b := &a.System, &a.system
	b.scratch = append(append(append(b.scratch[:0], name...), "</"...), kind...)
	label, ok := b.labelOf[string(b.scratch)]
	if !ok {
		label = cube.ID(len(s.Labels))
		b.labelOf[string(b.scratch)] = label
		s.Labels = append(s.Labels, cube.LocationLabel{Name: markup.Decode(name, false), Type: a.intern(kind)})
	}
	return label
}

// linkSystem completes the tree, once. Until then Locations is in document order.
func (a *anchor) linkSystem() {
	s := &a.System
	if s.First != nil {
		return
	}
	if a.checkIDs(s.Order, "locations"); a.Err != nil {
		return
	}
	if !slices.IsSorted(s.Order) {
		byID := make([]cube.Location, len(s.Locations))
		for i, id := range s.Order {
			byID[id] = s.Locations[i]
		}
		s.Locations = byID
	}
	s.Locations, s.Order = fitted(s.Locations), fitted(s.Order)
	for n := range s.Nodes {
		if node := &s.Nodes[n]; node.Group {
			node.Name = node.GroupName()
		}
	}
	s.Link(a.system.parent)
}
