package cubex

import (
	"bytes"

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
	if string(a.name) != "cart" {
		a.skip()
		return
	}
	t := cube.Topology{Name: a.attribute("name")}
	a.children("cart", func() {
		switch string(a.name) {
		case "coord":
			a.coordinate(&t)
		case "dim":
			size := a.integer([]byte(a.attribute("size")))
			if size < 1 || len(t.Locations) > 0 || len(t.Dimensions) == maxDimensions {
				a.fail("topology %.40q has a dimension that is empty, misplaced or past the %dth", t.Name, maxDimensions)
			}
			periodic := a.attribute("periodic") == "true"
			t.Dimensions = append(t.Dimensions, cube.Dimension{Name: a.attribute("name"), Size: size, Periodic: periodic})
			a.skip()
		default:
			a.skip()
		}
	})
	if len(t.Dimensions) > 0 {
		a.Topologies = append(a.Topologies, t)
	}
}

// coordinate places a location, or all locations below a node.
func (a *anchor) coordinate(t *cube.Topology) {
	placed := len(t.Locations)
	a.eachAttribute(func(name, value []byte) {
		id := a.integer(value)
		if string(name) == "locId" || string(name) == "thrdId" {
			if id < 0 || int(id) >= len(a.System.Locations) {
				a.fail("topology %.40q places location %d, which is not defined", t.Name, id)
			}
			t.Locations = append(t.Locations, id)
		} else if node, ok := a.nodeNamed(coordinateOwners[string(name)], id); ok {
			t.Locations = append(t.Locations, a.System.Below(node)...)
		} else {
			a.fail("topology %.40q places %.20s %d, which is not defined", t.Name, name, id)
		}
	})
	var storage [maxDimensions]int32
	point := storage[:0]
	for field := range bytes.FieldsSeq(a.raw()) {
		n := a.integer(field)
		if len(point) == len(t.Dimensions) || n < 0 || n >= t.Dimensions[len(point)].Size {
			a.fail("topology %.40q has a coordinate outside its grid", t.Name)
			return
		}
		point = append(point, n)
	}
	if len(point) < len(t.Dimensions) || len(t.Locations)*len(point) > 8*len(a.input) {
		a.fail("topology %.40q has a coordinate with too few numbers, or far more coordinates than locations", t.Name)
		return
	}
	for range len(t.Locations) - placed {
		t.Coordinates = append(t.Coordinates, point...)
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
