package otf2

import (
	"cmp"
	"slices"
)

// oldRoles translates the region types of OTF2 1.0. From 5 on they are OpenMP's, and from 22 on MPI's.
var oldRoles = []Role{
	RoleUnknown, RoleFunction, RoleLoop, RoleCode, RoleCode, RoleParallel, RoleLoop, RoleSections, RoleSection,
	RoleWorkshare, RoleSingle, RoleMaster, RoleCritical, RoleAtomic, RoleBarrier, RoleImplicitBarrier, RoleFlush,
	RoleCriticalBlock, RoleSingleBlock, RoleWrapper, RoleTask, RoleTaskWait, RoleBarrier, RoleOneToAll, RoleAllToOne,
	RoleAllToAll, RoleOtherCollective,
}

func (d *definer) region(c *cursor) Region {
	r := Region{Name: d.text(c), Description: d.text(c)}
	old := int(c.u8())
	r.File, r.BeginLine, r.EndLine = d.text(c), int(int32(c.c64())), int(int32(c.c64()))
	if c.more() {
		r.Canonical, r.Role, r.Paradigm = d.text(c), Role(c.u8()), Paradigm(c.u8())
		return r
	}
	r.Canonical = r.Name
	if old < len(oldRoles) {
		r.Role = oldRoles[old]
	}
	switch {
	case r.File == "MPI" || old >= 22 && old < len(oldRoles):
		r.Paradigm = MPI
	case old >= 5 && old < 22:
		r.Paradigm = OpenMP
	}
	return r
}

func (d *definer) group(c *cursor, id GroupID) Group {
	g := Group{Name: d.text(c), Type: GroupType(c.u8())}
	members := make([]uint64, c.count())
	for i := range members {
		members[i] = c.c64()
	}
	if c.more() {
		g.Type, g.Paradigm, g.GlobalRanks = GroupType(c.u8()), Paradigm(c.u8()), c.c64()&1 != 0
	} else if g.Type >= 4 && g.Type <= 6 {
		g.Type, g.Paradigm = []GroupType{CommGroup, CommSelf, CommLocations}[g.Type-4], MPI
	}
	switch g.Type {
	case CommGroup:
		d.indirect[id] = members
	case LocationSet, CommLocations:
		g.Members = pick(d.placed, members, func(number uint64) uint64 {
			return uint64(d.numbers[locationSpace].id(number))
		})
		if g.Type == CommLocations && len(g.Members) > len(d.worlds[g.Paradigm]) { // Score-P 4 adds an empty one.
			d.worlds[g.Paradigm] = g.Members
		}
	}
	return g
}

func (d *definer) resolveRanks() {
	for id, ranks := range d.indirect {
		group := &d.Groups[id]
		group.Members = pick(d.worlds[group.Paradigm], ranks, func(rank uint64) uint64 { return rank })
	}
}

func pick(from []LocationID, keys []uint64, index func(uint64) uint64) []LocationID {
	picked := make([]LocationID, len(keys))
	for i, key := range keys {
		picked[i] = None
		if at := index(key); at < uint64(len(from)) {
			picked[i] = from[at]
		}
	}
	return picked
}

func (d *definer) metric(c *cursor) Metric {
	counters := make([]CounterID, c.u8())
	for i := range counters {
		counters[i] = d.ref[CounterID](counterSpace, c)
	}
	if slices.Contains(counters, None) {
		counters = nil
	}
	return Metric{Counters: counters, Occurrence: Occurrence(c.u8())}
}

func (d *definer) context(c *cursor) Context {
	context := Context{Region: d.ref[RegionID](regionSpace, c), Depth: 1}
	c.c64() // The source line.
	if context.Parent = d.earlier[ContextID](contextSpace, c); context.Parent != None {
		context.Depth += d.Contexts[context.Parent].Depth
	}
	if context.Region == None {
		context.Region = RegionID(len(d.Regions))
		d.Regions = append(d.Regions, Region{Name: "unknown", Canonical: "unknown"})
	}
	return context
}

// placeLocations orders the locations by process. One whose process is not defined gets one of its own.
func (d *definer) placeLocations() {
	for i := range d.Locations {
		if l := &d.Locations[i]; l.Process == None {
			l.Process = ProcessID(len(d.Processes))
			d.Processes = append(d.Processes, Process{Name: l.Name, Node: None})
		}
	}
	slices.SortStableFunc(d.Locations, func(a, b Location) int { return cmp.Compare(a.Process, b.Process) })
	d.placed = make([]LocationID, len(d.Locations))
	for id, l := range d.Locations {
		d.placed[d.numbers[locationSpace].id(l.Number)] = LocationID(id)
		d.Processes[l.Process].Locations = append(d.Processes[l.Process].Locations, LocationID(id))
	}
}

func (d *definer) topology(c *cursor) Topology {
	t := Topology{Name: d.text(c), Comm: d.ref[CommID](commSpace, c), Coordinates: map[int32][]int{}}
	for range c.u8() {
		if id := d.ref[int32](dimensionSpace, c); id != None {
			t.Dimensions = append(t.Dimensions, d.dimensions[id])
		}
	}
	return t
}

func (d *definer) placeRank(r record) {
	id, c := d.numbers[topologySpace].id(r.number), &r.fields
	rank, place := int32(c.c64()), make([]int, c.u8())
	if id == None || len(place) != len(d.Topologies[id].Dimensions) {
		return
	}
	for i, dimension := range d.Topologies[id].Dimensions {
		if place[i] = int(uint32(c.c64())); place[i] >= dimension.Size {
			return
		}
	}
	d.Topologies[id].Coordinates[rank] = place
}
