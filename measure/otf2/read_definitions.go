package otf2

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

var spaceOf = map[uint8]space{
	defString: stringSpace, defAttribute: attributeSpace, defNode: nodeSpace, defProcess: processSpace,
	defLocation: locationSpace, defRegion: regionSpace, defGroup: groupSpace, defCounter: counterSpace,
	defMetric: metricSpace, defMetricInstance: metricSpace, defComm: commSpace, defInterComm: commSpace,
	defParameter: parameterSpace, defWindow: windowSpace, defContext: contextSpace,
}

// spaceOrder has each space after those that it refers to, since not every writer orders its records so.
var spaceOrder = []space{
	stringSpace, attributeSpace, nodeSpace, processSpace, locationSpace, regionSpace, groupSpace, counterSpace,
	metricSpace, commSpace, parameterSpace, windowSpace, contextSpace,
}

type record struct {
	kind   uint8
	number uint64
	fields cursor
}

// A definer turns records into Definitions.
type definer struct {
	*Trace
	done     []bool       // Which IDs of the current space are defined.
	placed   []LocationID // By the order of the locations' numbers.
	indirect map[GroupID][]uint64
}

func (t *Trace) readDefinitions() error {
	path := DefinitionFile(t.Anchor)
	data, err := readDefinitionFile(path)
	if err != nil {
		return fmt.Errorf("the trace's definitions are missing: %w", err)
	}
	var records [spaces][]record
	err = eachRecord(data, t.definitionChunk, func(kind uint8, c *cursor) {
		if kind == defClock {
			t.Clock = readClock(c)
		} else if s, known := spaceOf[kind]; known && (kind != defContext || t.Version[0] >= 2) {
			number := c.c64()
			records[s] = append(records[s], record{kind, number, *c})
		}
	})
	if err != nil {
		t.Damage = fmt.Errorf("%s: %w", path, err)
	}
	switch {
	case t.Clock.TicksPerSecond <= 0:
		return cmp.Or(t.Damage, errors.New(path+": the trace defines no clock"))
	case len(records[locationSpace]) == 0:
		return cmp.Or(t.Damage, errors.New(path+": the trace has no locations"))
	}
	d := definer{Trace: t, indirect: map[GroupID][]uint64{}}
	for _, s := range spaceOrder {
		d.defineAll(s, records[s])
	}
	return nil
}

func readClock(c *cursor) Clock {
	clock := Clock{TicksPerSecond: int64(c.c64()), Start: Time(c.c64())}
	clock.End = max(clock.Start, clock.Start+Time(c.c64()))
	if date := int64(c.c64()); date > 0 {
		clock.Date = time.Unix(0, date)
	}
	return clock
}

func (d *definer) defineAll(s space, records []record) {
	numbers := make(numbering, len(records))
	for i, r := range records {
		numbers[i] = r.number
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	d.numbers[s], d.done = numbers, make([]bool, len(numbers))
	for _, r := range records {
		if id := numbers.id(r.number); !d.done[id] {
			d.define(r, id)
			d.done[id] = true
		}
	}
	switch s {
	case locationSpace:
		d.placeLocations()
	case groupSpace:
		d.resolveRanks()
	}
}

func (d *definer) ref[ID ~int32](s space, c *cursor) ID { return ID(d.numbers[s].id(c.c64())) }

// earlier reads a reference into the current space. Only what is defined already counts, which rules out cycles.
func (d *definer) earlier[ID ~int32](s space, c *cursor) ID {
	if id := d.ref[ID](s, c); id != None && d.done[id] {
		return id
	}
	return None
}

func (d *definer) text(c *cursor) string {
	if !c.more() {
		return ""
	}
	if id := d.ref[StringID](stringSpace, c); id != None {
		return d.Strings[id]
	}
	return ""
}

func (d *definer) put[T any](list *[]T, id int32, value T) {
	if *list == nil {
		*list = make([]T, len(d.done))
	}
	(*list)[id] = value
}

func (d *definer) define(r record, id int32) {
	c := &r.fields
	switch r.kind {
	case defString:
		d.put(&d.Strings, id, c.text())
	case defAttribute:
		d.put(&d.Attributes, id, AttributeType{Name: d.text(c), Type: Type(c.u8()), Description: d.text(c)})
	case defNode:
		d.put(&d.Nodes, id, Node{Name: d.text(c), Class: d.text(c), Parent: d.earlier[NodeID](nodeSpace, c)})
	case defProcess:
		d.put(&d.Processes, id, Process{Name: d.text(c), Accelerator: c.u8() == 2, Node: d.ref[NodeID](nodeSpace, c)})
	case defLocation:
		d.put(&d.Locations, id, Location{
			Number: r.number, Name: d.text(c), Type: LocationType(c.u8()), Events: c.c64(),
			Process: d.ref[ProcessID](processSpace, c),
		})
	case defRegion:
		d.put(&d.Regions, id, d.region(c))
	case defGroup:
		d.put(&d.Groups, id, d.group(c, GroupID(id)))
	case defCounter:
		d.put(&d.Counters, id, Counter{
			Name: d.text(c), Description: d.text(c), Source: CounterSource(c.u8()), Mode: CounterMode(c.u8()),
			Type: Type(c.u8()), Binary: c.u8() == 0, Exponent: int(int32(c.c64())), Unit: d.text(c),
		})
	case defMetric:
		d.put(&d.Metrics, id, d.metric(c))
	case defMetricInstance:
		var metric Metric
		if class := d.earlier[MetricID](metricSpace, c); class != None {
			metric = d.Metrics[class]
		}
		d.put(&d.Metrics, id, metric)
	case defComm:
		d.put(&d.Comms, id, Comm{
			Name: d.text(c), Group: d.ref[GroupID](groupSpace, c), Parent: d.earlier[CommID](commSpace, c),
		})
	case defInterComm:
		d.put(&d.Comms, id, Comm{
			Name: d.text(c), Group: d.ref[GroupID](groupSpace, c), Inter: true, Remote: d.ref[GroupID](groupSpace, c),
			Parent: d.earlier[CommID](commSpace, c),
		})
	case defParameter:
		d.put(&d.Parameters, id, Parameter{Name: d.text(c), Type: c.u8()})
	case defWindow:
		d.put(&d.Windows, id, Window{Name: d.text(c), Comm: d.ref[CommID](commSpace, c)})
	case defContext:
		d.put(&d.Contexts, id, d.context(c))
	}
}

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
