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
	defParameter: parameterSpace, defWindow: windowSpace, defContext: contextSpace, defDimension: dimensionSpace,
	defTopology: topologySpace, defCoordinate: coordinateSpace,
}

// spaceOrder has each space after those that it refers to, since not every writer orders its records so.
var spaceOrder = []space{
	stringSpace, attributeSpace, nodeSpace, processSpace, locationSpace, regionSpace, groupSpace, counterSpace,
	metricSpace, commSpace, parameterSpace, windowSpace, contextSpace, dimensionSpace, topologySpace,
}

type record struct {
	kind   uint8
	number uint64
	fields cursor
}

// A definer turns records into Definitions.
type definer struct {
	*Trace
	done       []bool       // Which IDs of the current space are defined.
	placed     []LocationID // By the order of the locations' numbers.
	dimensions []Dimension
	indirect   map[GroupID][]uint64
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
	for _, r := range records[coordinateSpace] {
		d.placeRank(r)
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
	case defDimension:
		d.put(&d.dimensions, id, Dimension{Name: d.text(c), Size: int(uint32(c.c64())), Periodic: c.u8() != 0})
	case defTopology:
		d.put(&d.Topologies, id, d.topology(c))
	}
}
