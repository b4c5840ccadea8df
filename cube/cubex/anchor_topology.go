package cubex

import (
	"bytes"
	"slices"

	"cubist/cube"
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
			a.plainCoordinates(&t)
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
	t.Locations, t.Coordinates = fitted(t.Locations), fitted(t.Coordinates)
	if len(t.Dimensions) > 0 {
		a.Topologies = append(a.Topologies, t)
	}
}

// coordinate places a location, or all locations below a node.
func (a *anchor) coordinate(t *cube.Topology) {
	var locations, point []int32
	a.EachAttribute(func(name, value []byte) {
		id := a.Integer(value)
		if string(name) == "locId" || string(name) == "thrdId" {
			locations = []cube.ID{id}
		} else if node, ok := a.nodeNamed(coordinateOwners[string(name)], id); ok {
			locations = a.System.Below(node)
		} else {
			a.Fail("topology %.40q places %.20s %d, which is not defined", t.Name, name, id)
		}
	})
	for field := range bytes.FieldsSeq(a.Raw()) {
		point = append(point, a.Integer(field))
	}
	a.place(t, locations, point)
}

func (a *anchor) place(t *cube.Topology, locations []cube.ID, point []int32) {
	inGrid := len(point) == len(t.Dimensions)
	for i, n := range point {
		inGrid = inGrid && n >= 0 && n < t.Dimensions[i].Size
	}
	if !inGrid {
		a.Fail("topology %.40q has a coordinate outside its grid", t.Name)
	}
	if a.coordinatesLeft -= len(locations) * (len(point) + 1); a.coordinatesLeft < 0 {
		a.Fail("the topologies have far more coordinates than there are locations")
	}
	if a.Err != nil {
		return
	}
	if t.Locations == nil { // most topologies place each location once
		expected := min(len(a.System.Locations), len(a.Rest())/(len(point)+1))
		t.Locations, t.Coordinates = make([]cube.ID, 0, expected), make([]int32, 0, expected*len(point))
	}
	for _, id := range locations {
		if id < 0 || int(id) >= len(a.System.Locations) {
			a.Fail("topology %.40q places location %d, which is not defined", t.Name, id)
		}
		t.Locations, t.Coordinates = append(t.Locations, id), append(t.Coordinates, point...)
	}
}

// plainCoordinates reads a run of coordinates in the spelling that writers use.
func (a *anchor) plainCoordinates(t *cube.Topology) {
	if len(t.Dimensions) == 0 || a.Err != nil {
		return
	}
	pieces := slices.Concat([]string{`<coord locId="`, `">`}, slices.Repeat([]string{" "}, len(t.Dimensions)))
	pieces[len(pieces)-1] = "</coord>"
	numbers := make([]int32, 1+len(t.Dimensions))
	for a.Match(numbers, pieces...) {
		a.place(t, numbers[:1], numbers[1:])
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
