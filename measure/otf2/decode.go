package otf2

import "fmt"

// decode reads any event, and whatever frames it.
func (r *Reader) decode() *Event {
	r.quick = 0
	for !r.ended {
		c := cursor{data: r.data, at: r.at, big: r.position.big}
		if r.at == 0 && r.position.Offset%r.trace.eventChunk == 0 {
			if c.chunkHeader(); c.bad {
				r.fail(ErrDamaged, "a chunk has no header")
				break
			}
		}
		time, mark := r.event.Time, c.u8()
		for mark == timestampMark && !c.short {
			time, mark = r.corrected(Time(c.fixed(8))), c.u8()
		}
		var attributes, fields cursor
		if mark == attributeMark {
			attributes, mark = c.payload(), c.u8()
		}
		if kind := Kind(mark); kind.unsized() {
			fields = c
			c.c64()
		} else if mark != endOfChunk && mark != endOfFile {
			fields = c.payload()
		}
		switch {
		case c.short:
			r.fill()
		case mark == endOfFile:
			r.end(nil)
		case mark == endOfChunk:
			r.nextChunk(c.at)
		case time < r.event.Time:
			r.fail(ErrDamaged, "time runs backward")
		default:
			return r.accept(time, Kind(mark), &fields, &attributes, c.at)
		}
	}
	return nil
}

func (r *Reader) nextChunk(used int) {
	size := r.trace.eventChunk
	r.position.Offset = (r.position.Offset + int64(used) + size - 1) / size * size
	r.data, r.at = nil, 0
}

func (r *Reader) corrected(raw Time) Time {
	if raw <= r.clock.from || raw > r.clock.to {
		r.clock = r.local.segmentAt(raw)
	}
	return r.clock.correct(raw)
}

// accept makes the event from a whole record, which ends at end.
func (r *Reader) accept(time Time, kind Kind, fields, attributes *cursor, end int) *Event {
	e := &r.event
	e.Kind, e.Region, e.Implied, e.Detail = kind, 0, false, Detail{}
	contextual := kind >= CallingContextEnter && kind <= CallingContextSample
	if contextual && r.trace.Version[0] < 2 {
		contextual = false // The samples of OTF2 1.5 have another layout.
	} else {
		r.readFields(fields)
	}
	if attributes.more() {
		r.readAttributes(attributes)
	}
	if problem := r.check(fields.bad || attributes.bad || attributes.short); problem != "" {
		r.fail(ErrDamaged, problem)
		return nil
	}
	e.Time = time
	if contextual && r.imply() {
		return e
	}
	if kind >= ompFork && kind <= ompReleaseLock {
		e.Kind = [...]Kind{ThreadFork, ThreadJoin, ThreadAcquireLock, ThreadReleaseLock}[kind-ompFork]
		e.Paradigm = OpenMP
	}
	r.at, r.position.big = end, fields.big
	if !fields.big && e.Attributes == nil {
		r.quick = len(r.data) - windowSize
	}
	return e
}

func (r *Reader) check(malformed bool) (problem string) {
	switch e := &r.event; {
	case malformed:
		return fmt.Sprintf("a record of type %d is malformed", e.Kind)
	case e.Kind < BufferFlush:
		return fmt.Sprintf("no record has the type %d", e.Kind)
	case e.Region == None:
		return "an event names a region that is not defined"
	case e.Kind == MetricValues && e.Metric == None:
		return "an event names a metric that is not defined"
	case e.Kind == MetricValues && len(e.Values) != len(r.trace.Metrics[e.Metric].Counters):
		return "an event has other counters than its metric"
	}
	return ""
}

func (r *Reader) readFields(c *cursor) {
	e := &r.event
	for _, f := range layouts[e.Kind] {
		switch f {
		case fRegion:
			e.Region = RegionID(r.id(regionSpace, c.c64()))
		case fOp:
			e.Op = Op(c.u8())
		case fParadigm:
			e.Paradigm = Paradigm(c.u8())
		case fMode:
			e.Mode = c.u8()
		case fComm:
			e.Comm = CommID(r.id(commSpace, c.c64()))
		case fPeer:
			e.Peer = int32(c.c64())
		case fTag:
			e.Tag = uint32(c.c64())
		case fBytes:
			e.Bytes = c.c64()
		case fReceived:
			e.Received = c.c64()
		case fID:
			e.ID = c.c64()
		case fID32:
			e.ID = uint64(uint32(c.c64()))
		case fOrder:
			e.Order = uint32(c.c64())
		case fCount:
			e.Count = uint32(c.c64())
		case fFlags:
			e.Flags = uint32(c.c64())
		case fWindow:
			e.Window = WindowID(r.id(windowSpace, c.c64()))
		case fGroup:
			e.Group = GroupID(r.id(groupSpace, c.c64()))
		case fMetric:
			e.Metric = MetricID(r.id(metricSpace, c.c64()))
		case fParam:
			e.Param = ParameterID(r.id(parameterSpace, c.c64()))
		case fContext:
			e.Context = ContextID(r.id(contextSpace, c.c64()))
		case fText:
			e.Text = StringID(r.id(stringSpace, c.c64()))
		case fHandle:
			e.Handle = uint32(c.c64())
		case fInt:
			e.Int = int64(c.c64())
		case fStop:
			e.Stop = r.corrected(Time(c.fixed(8)))
		case fValues:
			r.values = r.values[:0]
			for range c.u8() {
				r.values = append(r.values, Value{Type(c.u8()), c.c64()})
			}
			e.Values = r.values
		case fArguments:
			r.values = r.values[:0]
			for range c.count() {
				r.values = append(r.values, Value{TypeString, uint64(r.id(stringSpace, c.c64()))})
			}
			e.Values = r.values
		}
	}
}

func (r *Reader) readAttributes(c *cursor) {
	r.attached = r.attached[:0]
	for range c.count() {
		a := Attribute{AttributeID(r.id(attributeSpace, c.c64())), c.value()}
		if a.Type == TypeString {
			a.Bits = uint64(r.id(stringSpace, a.Bits))
		}
		if a.ID != None {
			r.attached = append(r.attached, a)
		}
	}
	r.event.Attributes = r.attached
}
