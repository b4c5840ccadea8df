package otf2

import (
	"encoding/binary"
	"math"
)

// windowSize lets a byte index a window, and a word be loaded from there, with no check of bounds.
const windowSize = 256 + 9

// A window is a quick cursor for little-endian records that lie well within the buffer.
type window struct {
	bytes  *[windowSize]byte
	at     uint8
	widest uint8 // The largest size of a number so far. Above 8, the results mean nothing.
}

func (w window) c64() (window, uint64) {
	size := w.bytes[w.at]
	value := binary.LittleEndian.Uint64(w.bytes[int(w.at)+1:]) & lowBytes[size&15]
	return window{w.bytes, w.at + 1 + size, max(w.widest, size)}, value
}

// Next gives the next event, or nil at the end. The event is the reader's, and must not be changed or kept.
func (r *Reader) Next() *Event {
	// These are short cuts for the most frequent records. At anything unusual they leave the event to decode.
	if r.at >= r.quick {
		return r.decode()
	}
	w, time := window{bytes: (*[windowSize]byte)(r.data[r.at:])}, r.event.Time
	if w.bytes[0] == timestampMark {
		raw := Time(binary.LittleEndian.Uint64(w.bytes[1:]))
		if time, w.at = r.clock.correct(raw), 9; time < r.event.Time || raw <= r.clock.from || raw > r.clock.to {
			return r.decode()
		}
	}
	kind := Kind(w.bytes[w.at])
	if w.at++; kind&^1 != Enter {
		return r.nextOther(time, kind, w)
	}
	w, number := w.c64()
	if w.widest > 8 || number >= uint64(len(r.regions)) || r.regions[number] == None {
		return r.decode()
	}
	e := &r.call
	r.event.Time, e.Time, e.Kind, e.Region = time, time, kind, RegionID(r.regions[number])
	r.at += int(w.at)
	return e
}

func (r *Reader) nextOther(time Time, kind Kind, w window) *Event {
	var peer, comm, tag, bytes, received, request uint64
	var op Op
	switch kind {
	case MpiIsendComplete, MpiIrecvRequest, MpiRequestTest:
		w, request = w.c64()
	case MpiSend, MpiRecv, MpiIsend, MpiIrecv:
		end := int(w.at) + 1 + int(w.bytes[w.at])
		w.at++
		w, peer = w.c64()
		w, comm = w.c64()
		w, tag = w.c64()
		if w, bytes = w.c64(); kind == MpiIsend || kind == MpiIrecv {
			w, request = w.c64()
		}
		if int(w.at) != end {
			return r.decode()
		}
		comm = uint64(r.id(commSpace, comm))
	case MpiCollectiveBegin:
		if w.at++; w.bytes[w.at-1] != 0 {
			return r.decode()
		}
	case MpiCollectiveEnd:
		end := int(w.at) + 1 + int(w.bytes[w.at])
		op, w.at = Op(w.bytes[w.at+1]), w.at+2
		if w, comm = w.c64(); w.bytes[w.at] == 0xFF {
			peer, w.at = math.MaxUint64, w.at+1
		} else {
			w, peer = w.c64()
		}
		w, bytes = w.c64()
		if w, received = w.c64(); int(w.at) != end {
			return r.decode()
		}
		comm = uint64(r.id(commSpace, comm))
	case MetricValues:
		return r.nextMetric(time, w)
	default:
		return r.decode()
	}
	if w.widest > 8 {
		return r.decode()
	}
	e := &r.message
	r.event.Time, e.Time, e.Kind = time, time, kind
	e.Peer, e.Comm, e.Tag, e.Bytes, e.ID = int32(peer), CommID(comm), uint32(tag), bytes, request
	e.Op, e.Received = op, received
	r.at += int(w.at)
	return e
}

func (r *Reader) nextMetric(time Time, w window) *Event {
	end := int(w.at) + 1 + int(w.bytes[w.at])
	w.at++
	w, number := w.c64()
	metric, count := MetricID(r.id(metricSpace, number)), int(w.bytes[w.at])
	const most = 16 // which stay within the window
	if metric == None || count > most || count != len(r.trace.Metrics[metric].Counters) {
		return r.decode()
	}
	w.at++
	values := r.values[:0]
	for range count {
		v := Value{Type: Type(w.bytes[w.at])}
		w.at++
		w, v.Bits = w.c64()
		values = append(values, v)
	}
	if w.widest > 8 || int(w.at) != end {
		return r.decode()
	}
	e := &r.sample
	r.event.Time, e.Time, e.Kind, e.Metric, e.Values = time, time, MetricValues, metric, values
	r.values, r.at = values, r.at+end
	return e
}
