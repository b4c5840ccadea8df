package cubepl

import (
	"slices"
	"sort"
	"sync"

	"cubist/cube"
	"cubist/cube/linear"
)

// trees numbers the items of an experiment as CubePL does. Each table is built when it is first needed.
type trees struct {
	*cube.Experiment
	// calls has the call path of each id. It is nil if ids are the call paths' own IDs.
	calls            func() []cube.ID
	byRegion, byCall func() *linear.Classes
	// regionClasses has the class of each call path id by its region, and the last id of each class, ascending.
	regionClasses func() (class, last []int32)
	system        func() *systemIDs
}

// systemIDs numbers hardware nodes and location groups apart, each in the order of the tree.
type systemIDs struct {
	nodes, groups []cube.ID
	id            []int32 // of each node of the system tree, among its kind
	position      []int32 // of each location in the tree's order
}

func newTrees(e *cube.Experiment) *trees {
	t := &trees{Experiment: e}
	t.calls, t.system = sync.OnceValue(t.numberCalls), sync.OnceValue(t.numberSystem)
	t.byRegion = sync.OnceValue(func() *linear.Classes { return linear.ByRegion(e) })
	t.byCall = sync.OnceValue(func() *linear.Classes { return linear.ByCall(&e.Calls) })
	t.regionClasses = sync.OnceValues(func() (class, last []int32) {
		regions := t.byRegion()
		class, last = make([]int32, len(regions.Of)), make([]int32, len(regions.Last))
		for id := range class {
			class[id] = regions.Of[t.callOf(id)]
			last[class[id]] = int32(id)
		}
		slices.Sort(last)
		return class, last
	})
	return t
}

// numberCalls follows the ids of the source, unless they have gaps or repeats.
func (t *trees) numberCalls() []cube.ID {
	if len(t.Calls.Number) != int(t.Calls.Len()) {
		return nil
	}
	calls := slices.Repeat([]cube.ID{cube.None}, len(t.Calls.Number))
	for call, id := range t.Calls.Number {
		if id < 0 || int(id) >= len(calls) || calls[id] != cube.None {
			return nil
		}
		calls[id] = cube.ID(call)
	}
	return calls
}

// callOf returns the call path with an id, or [cube.None].
func (t *trees) callOf(id int) cube.ID {
	if id < 0 || id >= int(t.Calls.Len()) {
		return cube.None
	} else if calls := t.calls(); calls != nil {
		return calls[id]
	}
	return cube.ID(id)
}

func (t *trees) idOf(call cube.ID) int32 {
	if call == cube.None || t.calls() == nil {
		return call
	}
	return t.Calls.Number[call]
}

func (t *trees) numberSystem() *systemIDs {
	s := &systemIDs{id: make([]int32, len(t.System.Nodes)), position: make([]int32, len(t.System.Locations))}
	for n := range t.System.Len() {
		kind := &s.nodes
		if t.System.Nodes[n].Group {
			kind = &s.groups
		}
		s.id[n], *kind = int32(len(*kind)), append(*kind, n)
	}
	for position, location := range t.System.Order {
		s.position[location] = int32(position)
	}
	return s
}

// nodeSysid returns a node's number among nodes, groups and locations together.
func (t *trees) nodeSysid(node cube.ID) int32 {
	if node == cube.None {
		return node
	}
	return node + t.System.First[node]
}

func (t *trees) locationSysid(location cube.ID) int32 {
	return t.System.Locations[location].Group + 1 + t.system().position[location]
}

// locationsOf returns the locations at or below the item with a sysid.
func (t *trees) locationsOf(sysid int) []cube.ID {
	s := &t.System
	if sysid < 0 || sysid >= len(s.Nodes)+len(s.Locations) {
		return nil
	}
	node := cube.ID(sort.Search(len(s.Nodes), func(n int) bool { return int(t.nodeSysid(cube.ID(n))) > sysid }) - 1)
	if int(t.nodeSysid(node)) == sysid {
		return s.Below(node)
	}
	return s.Order[sysid-int(node)-1:][:1]
}

// A coordinate says which value is being computed.
type coordinate uint8

const (
	noCoordinate coordinate = iota
	metricID
	callID
	callState
	callCount
	regionID
	regionCount
	locationID
	locationSysid
	locationState
	locationKind
	locationCount
	firstArgument
	secondArgument
)

type coordinateName struct{ name, detail string }

var coordinates = []coordinateName{
	metricID:      {"calculation::metric::id", "this metric"},
	callID:        {"calculation::callpath::id", "the call path being computed"},
	callState:     {"calculation::callpath::state", "0 for an inclusive value, 1 for an exclusive one"},
	callCount:     {"calculation::callpath::#elements", "how many call paths are selected"},
	regionID:      {"calculation::region::id", "the region being computed"},
	regionCount:   {"calculation::region::#elements", "how many calls of the region are selected"},
	locationID:    {"calculation::sysres::id", "the location being computed"},
	locationSysid: {"calculation::sysres::sysid", "its number among all system items"},
	locationState: {"calculation::sysres::state", "0, since a system item includes all below it"},
	locationKind:  {"calculation::sysres::kind", "7 for one location, 5 for several"},
	locationCount: {"calculation::sysres::#elements", "how many locations are selected"},
}

// The values of locationKind.
const kindNode, kindLocation = 5, 7

func (c coordinate) isOfCall() bool     { return c >= callID && c <= regionCount }
func (c coordinate) isOfLocation() bool { return c >= locationID && c <= locationCount }

// ofCall returns a coordinate of a slot of the call tree.
func (t *trees) ofCall(c coordinate, slot int32) float64 {
	switch call, inclusive := t.Calls.CallOf(slot); c {
	case callID:
		return float64(t.idOf(call))
	case regionID:
		return float64(t.Calls.Region[call])
	case callState:
		return truth(!inclusive)
	}
	return 1
}

// ofLocation returns a coordinate of a location.
func (t *trees) ofLocation(c coordinate, location cube.ID) float64 {
	switch c {
	case locationID:
		return float64(location)
	case locationSysid:
		return float64(t.locationSysid(location))
	case locationKind:
		return kindLocation
	}
	return truth(c == locationCount)
}
