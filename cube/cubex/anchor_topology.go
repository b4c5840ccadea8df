package cubex

import (
	"slices"

	"cubist/cube"
	"cubist/cube/internal/markup"
)

// maxDimensions is far above the six of the largest real torus.
const maxDimensions = 64

// coordinateOwners maps the attribute that names a node in a coordinate to the elements that the node may be.
var coordinateOwners = map[string][]string{
	"lgId": {"locationgroup", "process"}, "procId": {"process", "locationgroup"},
	"stnId": {"systemtreenode", "node", "machine"}, "nodeId": {"node", "systemtreenode"},
	"machId": {"machine", "systemtreenode"},
}

func (a *anchor) topology() {
	if string(a.Name) != "cart" {
		a.Skip()
		return
	}
	t := cube.Topology{Name: a.Attribute("name")}
	a.Children("cart", func() {
		switch string(a.Name) {
		case "coord":
			a.coordinate(&t)
		case "dim":
			size := a.Integer([]byte(a.Attribute("size")))
			if size < 1 || len(t.Locations) > 0 || len(t.Dimensions) == maxDimensions {
				a.Fail("topology %.40q has a dimension that is empty, misplaced or past the %dth", t.Name, maxDimensions)
			}
			periodic := a.Attribute("periodic") == "true"
			t.Dimensions = append(t.Dimensions, cube.Dimension{Name: a.Attribute("name"), Size: size, Periodic: periodic})
			a.Skip()
		default:
			a.Skip()
		}
	})
	if cap(t.Locations) > 2*len(t.Locations) {
		t.Locations, t.Coordinates = slices.Clone(t.Locations), slices.Clone(t.Coordinates)
	}
	if len(t.Dimensions) > 0 {
		a.Topologies = append(a.Topologies, t)
	}
}

// coordinate places a location, or all locations below a node.
func (a *anchor) coordinate(t *cube.Topology) {
	if t.Locations == nil { // most topologies place each location once
		expected := min(len(a.System.Locations), a.coordinatesLeft/(len(t.Dimensions)+1))
		t.Locations, t.Coordinates = slices.Grow(t.Locations, expected), slices.Grow(t.Coordinates, expected*len(t.Dimensions))
	}
	var one [1]cube.ID
	var placed []cube.ID
	a.EachAttribute(func(name, value []byte) {
		id := a.Integer(value)
		if (string(name) == "locId" || string(name) == "thrdId") && id >= 0 && int(id) < len(a.System.Locations) {
			one[0], placed = id, one[:]
		} else if node, ok := a.nodeNamed(coordinateOwners[string(name)], id); ok {
			placed = a.System.Below(node)
		} else {
			a.Fail("topology %.40q places %.20s %d, which is not defined", t.Name, name, id)
		}
	})
	start := len(t.Coordinates)
	field, rest := markup.Field(a.Raw())
	for _, dimension := range t.Dimensions {
		n := a.Integer(field)
		if len(field) == 0 || n < 0 || n >= dimension.Size {
			a.Fail("topology %.40q has a coordinate outside its grid", t.Name)
		}
		t.Coordinates = append(t.Coordinates, n)
		field, rest = markup.Field(rest)
	}
	if len(field) > 0 {
		a.Fail("topology %.40q has a coordinate with more than %d numbers", t.Name, len(t.Dimensions))
	}
	point := t.Coordinates[start:]
	if a.coordinatesLeft -= len(placed) * (len(point) + 1); a.coordinatesLeft < 0 {
		a.Fail("the topologies have far more coordinates than there are locations")
		return
	}
	t.Coordinates = t.Coordinates[:start]
	for _, location := range placed {
		t.Locations, t.Coordinates = append(t.Locations, location), append(t.Coordinates, point...)
	}
}

func (a *anchor) nodeNamed(tags []string, id int32) (cube.ID, bool) {
	b := &a.system
	if b.nodeByID == nil {
		b.nodeByID = map[nodeKey]cube.ID{}
		for n, id := range b.ids {
			b.nodeByID[nodeKey{b.tags[n], id}] = cube.ID(n)
		}
	}
	for _, tag := range tags {
		if node, ok := b.nodeByID[nodeKey{tag, id}]; ok {
			return node, true
		}
	}
	return cube.None, false
}
