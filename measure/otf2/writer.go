package otf2

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
)

const (
	eventChunkSize = 1 << 20
	writeSize      = 128 << 10
)

// A Writer streams the events of one location to its file. It holds about 128 KiB and keeps no file open. After
// each write to disk the file is complete, so a crash or a full disk loses only what came after it. The IDs in events
// may be the location's own, if WriteDefinitions is given their Mapping.
type Writer struct {
	data   encoder // What is not on disk yet. It belongs at offset.
	offset int64
	room   int // The length of data at which the chunk is full.
	quick  int // Below this length of data, a draft fits without any check.
	time   Time
	events uint64
	first  uint64 // The number of the chunk's first event.
	saved  fileEnd
	path   string
	err    error
}

// A fileEnd is where the events of a complete file end.
type fileEnd struct {
	offset        int64
	first, events uint64
}

// NewWriter starts the events of the location with this number. Flush ends them, and reports any error.
func NewWriter(anchor string, number uint64) *Writer {
	w := &Writer{path: EventFile(anchor, number), time: math.MinInt64}
	w.startChunk()
	return w
}

// Events counts the events so far.
func (w *Writer) Events() uint64 { return w.events }

// Saved counts the events that the file has. After an error, that is what the last good Flush left.
func (w *Writer) Saved() uint64 { return w.saved.events }

// Size is the length that the file has after the next Flush.
func (w *Writer) Size() int64 { return w.offset + int64(len(w.data)) + 2 }

// Enter writes an Enter.
func (w *Writer) Enter(time Time, region RegionID) { w.visit(time, Enter, region) }

// Leave writes a Leave.
func (w *Writer) Leave(time Time, region RegionID) { w.visit(time, Leave, region) }

// Draft starts one, unless the next event has to be written in another way. Nothing else may be written until Adopt.
func (w *Writer) Draft() (d Draft, ready bool) {
	if len(w.data) >= w.quick {
		return d, false
	}
	d = draftAfter(w.data)
	d.time = w.time
	return d, true
}

// Adopt takes the events of a draft.
func (w *Writer) Adopt(d Draft) {
	w.data, w.time, w.events = w.data[:len(w.data)+int(d.at)], d.time, w.events+d.events
}

func (w *Writer) visit(time Time, kind Kind, region RegionID) {
	if d, ready := w.Draft(); ready && region != None {
		w.Adopt(d.At(time).Visit(kind, CodeOf(region)))
	} else {
		w.writeVisit(time, kind, region)
	}
}

// writeVisit keeps an Event out of the frame of visit.
//
//go:noinline
func (w *Writer) writeVisit(time Time, kind Kind, region RegionID) {
	w.Write(&Event{Time: time, Kind: kind, Region: region})
}

// stamp gives data with a timestamp, unless the one before still holds.
func (w *Writer) stamp(time Time) encoder {
	if time <= w.time && w.events >= w.first {
		return w.data
	}
	w.time = max(w.time, time)
	return w.data.u8(timestampMark).u64(uint64(w.time))
}

// Write writes any event. A time before that of the last event is raised to it.
func (w *Writer) Write(e *Event) {
	if d, ready := w.Draft(); ready && e.Attributes == nil && e.Kind != MetricValues && e.Kind != ProgramBegin {
		w.Adopt(d.At(e.Time).record(e))
	} else {
		w.writeAny(e)
	}
}

// writeAny also makes room, starts chunks and writes to disk.
func (w *Writer) writeAny(e *Event) {
	data := w.stamp(e.Time).event(e)
	if len(data)+2 > w.room {
		w.save(append(w.data, make([]byte, w.room-len(w.data))...))
		w.offset += int64(w.room)
		w.startChunk()
		if data = w.stamp(e.Time).event(e); len(data)+2 > w.room {
			w.err = cmp.Or(w.err, fmt.Errorf("%s: an event of %d bytes is too large", w.path, len(data)))
			return
		}
	}
	w.data = data
	w.events++
	if len(w.data) >= writeSize {
		_ = w.Flush() // The next one reports it too.
	}
	w.data = slices.Grow(w.data, draftSize+longestFixed)
	w.quick = min(w.room-draftSize, cap(w.data)-draftSize, writeSize)
}

// Flush writes what is buffered, and reports the first error since the start. Writing may go on afterwards.
func (w *Writer) Flush() error {
	w.save(w.data.u8(endOfFile).u8(1))
	w.offset, w.room, w.data = w.offset+int64(len(w.data)), w.room-len(w.data), w.data[:0]
	if w.quick = 0; w.err == nil {
		w.saved = fileEnd{w.offset, w.first, w.events}
	}
	return w.err
}

func (w *Writer) startChunk() {
	w.first, w.room, w.quick = w.events+1, eventChunkSize, 0
	w.data = w.data[:0].chunkHeader(0, 0)
}

// save writes data at the offset, and the chunk's header with its number of events.
func (w *Writer) save(data []byte) {
	if w.err != nil {
		return
	}
	flags := os.O_WRONLY
	if w.offset == 0 {
		flags |= os.O_CREATE | os.O_TRUNC
		if w.err = os.MkdirAll(filepath.Dir(w.path), 0o777); w.err != nil {
			return
		}
	}
	file, err := os.OpenFile(w.path, flags, 0o666)
	if w.err = err; err != nil {
		return
	}
	header, inChunk := encoder(nil).chunkHeader(w.first, w.events), w.offset%eventChunkSize
	if inChunk == 0 {
		copy(data, header)
	}
	if _, err = file.WriteAt(data, w.offset); err == nil && inChunk > 0 {
		_, err = file.WriteAt(header, w.offset-inChunk)
	}
	if w.err = errors.Join(err, file.Close()); w.err != nil && w.saved.offset > 0 {
		w.retreat()
	}
}

// retreat makes the file complete again after a failed write. It needs no new space.
func (w *Writer) retreat() {
	file, err := os.OpenFile(w.path, os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer file.Close()
	// If these fail too, readers say that the file is cut off.
	end, mark := w.saved, encoder(nil).u8(endOfFile).u8(1)
	_ = file.Truncate(end.offset + int64(len(mark)))
	_, _ = file.WriteAt(mark, end.offset)
	_, _ = file.WriteAt(encoder(nil).chunkHeader(end.first, end.events), end.offset-end.offset%eventChunkSize)
}

func (b encoder) event(e *Event) encoder {
	if len(e.Attributes) > 0 {
		b = b.u8(attributeMark).u8(0)
		start := len(b)
		b = b.c32(len(e.Attributes))
		for _, a := range e.Attributes {
			b = b.c32(a.ID).value(a.Value)
		}
		b = b.sized(start)
	}
	if b = b.u8(uint8(e.Kind)); e.Kind.unsized() {
		return b.fields(e)
	}
	return b.u8(0).fields(e).sized(len(b) + 1)
}

func (b encoder) fields(e *Event) encoder {
	b = slices.Grow(b, draftSize)
	b = b[:len(b)+int(draftAfter(b).fields(e).at)]
	switch e.Kind {
	case MetricValues:
		b = b.u8(uint8(len(e.Values)))
		for _, v := range e.Values {
			b = b.u8(uint8(v.Type)).c64(v.Bits)
		}
	case ProgramBegin:
		b = b.c32(len(e.Values))
		for _, v := range e.Values {
			b = b.c32(v.Bits)
		}
	}
	return b
}
