package otf2

import (
	"encoding/binary"
	"math/bits"
)

const (
	// A masked index reaches any place of a draft, and a word can be stored there, with no check of bounds.
	draftMask = 1<<12 - 1
	draftSize = draftMask + 1 + 16
	// longestFixed bounds a timestamp and a record of fixed fields.
	longestFixed = 128
)

// A Draft appends events where room is known to be. It is a value that fits into registers, so that a loop which
// writes millions of events takes a few stores for each. Each event is a call of At and then one for its record.
type Draft struct {
	bytes  *[draftSize]byte
	at     uint
	time   Time
	events uint64
}

// draftAfter starts one in the spare capacity of some data.
func draftAfter(data encoder) Draft {
	return Draft{bytes: (*[draftSize]byte)(data[len(data):cap(data)])}
}

// HasRoom reports whether another event fits, or an Enter and a Leave.
func (d Draft) HasRoom() bool { return d.at < draftMask-longestFixed }

// Time is the latest of the location's events.
func (d Draft) Time() Time { return d.time }

// At starts an event. A time before that of the last event is raised to it.
func (d Draft) At(time Time) Draft {
	if time > d.time {
		d.bytes[d.at&draftMask] = timestampMark
		binary.LittleEndian.PutUint64(d.bytes[d.at&draftMask+1:], uint64(time))
		d.at, d.time = d.at+9, time
	}
	return d
}

// A Code is a region as an Enter or a Leave has it. The highest byte is the length of the record.
type Code uint64

// CodeOf encodes a region other than None.
func CodeOf(region RegionID) Code {
	size := Code(sizeOf(uint64(uint32(region))))
	return (2+size)<<56 | Code(uint32(region))<<16 | size<<8
}

// Visit writes an Enter or a Leave.
func (d Draft) Visit(kind Kind, region Code) Draft {
	binary.LittleEndian.PutUint64(d.bytes[d.at&draftMask:], uint64(region)|uint64(kind))
	d.at, d.events = d.at+uint(region>>56), d.events+1
	return d
}

// Message writes a send or a receive. Only those that do not block have the request.
func (d Draft) Message(kind Kind, peer int32, comm CommID, tag uint32, bytes uint64, request uint32) Draft {
	whole := d.u8(uint8(kind)).u8(0).c32(uint32(peer)).c32(uint32(comm)).c32(tag).c64(bytes)
	if kind == MpiIsend || kind == MpiIrecv {
		whole = whole.c64(uint64(request))
	}
	return whole.sized(d.at)
}

// record writes an event that has no list.
func (d Draft) record(e *Event) Draft {
	if e.Kind.unsized() {
		d.events++
		return d.u8(uint8(e.Kind)).fields(e)
	}
	return d.u8(uint8(e.Kind)).u8(0).fields(e).sized(d.at)
}

// sized completes the record from start on.
func (d Draft) sized(start uint) Draft {
	d.bytes[start&draftMask+1] = uint8(d.at - start - 2)
	d.events++
	return d
}

func (d Draft) u8(value uint8) Draft {
	d.bytes[d.at&draftMask] = value
	d.at++
	return d
}

func (d Draft) u64(value uint64) Draft {
	binary.LittleEndian.PutUint64(d.bytes[d.at&draftMask:], value)
	d.at += 8
	return d
}

func sizeOf(value uint64) uint { return uint(bits.Len64(value)+7) / 8 }

func (d Draft) c64(value uint64) Draft {
	at, size := d.at&draftMask, sizeOf(value)
	binary.LittleEndian.PutUint64(d.bytes[at+1:], value)
	if d.bytes[at] = uint8(size); value == undefined {
		d.bytes[at], size = allOnes, 0
	}
	d.at += 1 + size
	return d
}

func (d Draft) c32(value uint32) Draft {
	at, size := d.at&draftMask, sizeOf(uint64(value))
	binary.LittleEndian.PutUint32(d.bytes[at+1:], value)
	if d.bytes[at] = uint8(size); value == undefined32 {
		d.bytes[at], size = allOnes, 0
	}
	d.at += 1 + size
	return d
}

// fields writes those of an event, apart from a list at their end.
func (d Draft) fields(e *Event) Draft {
	for _, f := range layouts[e.Kind] {
		var number uint32
		switch f {
		case fOp:
			d = d.u8(uint8(e.Op))
			continue
		case fParadigm:
			d = d.u8(uint8(e.Paradigm))
			continue
		case fMode:
			d = d.u8(e.Mode)
			continue
		case fBytes:
			d = d.c64(e.Bytes)
			continue
		case fReceived:
			d = d.c64(e.Received)
			continue
		case fID:
			d = d.c64(e.ID)
			continue
		case fInt:
			d = d.c64(uint64(e.Int))
			continue
		case fStop:
			d = d.u64(uint64(e.Stop))
			continue
		case fValues, fArguments:
			continue
		case fRegion:
			number = uint32(e.Region)
		case fComm:
			number = uint32(e.Comm)
		case fPeer:
			number = uint32(e.Peer)
		case fTag:
			number = e.Tag
		case fID32:
			number = uint32(e.ID)
		case fOrder:
			number = e.Order
		case fCount:
			number = e.Count
		case fFlags:
			number = e.Flags
		case fWindow:
			number = uint32(e.Window)
		case fGroup:
			number = uint32(e.Group)
		case fMetric:
			number = uint32(e.Metric)
		case fParam:
			number = uint32(e.Param)
		case fContext:
			number = uint32(e.Context)
		case fText:
			number = uint32(e.Text)
		case fHandle:
			number = e.Handle
		}
		d = d.c32(number)
	}
	return d
}
