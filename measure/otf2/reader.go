package otf2

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"math/bits"
	"os"
	"sync"
	"syscall"
)

// Reads start small, because one who seeks often wants few events, and double up to a limit. The limit keeps the
// buffers of all locations together within readBudget.
const (
	minRead    = 8 << 10
	maxRead    = 256 << 10
	readBudget = 256 << 20
)

// A Position is a place between two events of a location. The zero value is the start.
type Position struct {
	Offset int64 // In the file.
	Time   Time  // Of the event before.

	context  ContextID // The calling context that the events so far have entered, plus one.
	entering bool      // The next record's implied Leaves have been given.
	big      bool
}

// A Reader streams the events of one location. Their times are corrected by its clock offsets, and never decrease.
type Reader struct {
	event Event  // Its Time is always that of the last event.
	data  []byte // The bytes from position.Offset on. They end with the chunk at the latest.
	at    int
	quick int // Up to where in data Next may take its short cut.

	// Each short cut has its own event and always sets the same fields, so that it need not clear the others.
	call, message, sample Event

	regions []int32
	clock   segment

	position Position // Its Offset is that of data, and its Time is in event.
	ended    bool
	err      error
	values   []Value
	attached []Attribute

	trace       *Trace
	location    LocationID
	local       *local
	buffer      *[]byte
	size, limit int
}

// Read gives a reader at the start of a location.
func (t *Trace) Read(id LocationID) *Reader {
	r := &Reader{trace: t, location: id, limit: min(max(readBudget/len(t.Locations), minRead), maxRead)}
	r.Seek(Position{})
	return r
}

// ReadWhole is Read for one who wants all events, of a few locations at a time. It reads in large pieces.
func (t *Trace) ReadWhole(id LocationID) *Reader {
	r := t.Read(id)
	r.size, r.limit = maxRead, maxRead
	return r
}

// Location is the location that r reads.
func (r *Reader) Location() LocationID { return r.location }

// Err says why the events ended early: ErrCutOff, ErrDamaged, or an error of the file system.
func (r *Reader) Err() error { return r.err }

// Position is the place before the next event.
func (r *Reader) Position() Position {
	p := r.position
	p.Offset, p.Time = p.Offset+int64(r.at), r.event.Time
	return p
}

// Seek continues from a position that any reader of this location gave.
func (r *Reader) Seek(p Position) {
	if p.Offset == 0 {
		p.Time = math.MinInt64
	}
	r.event, r.quick = Event{Time: p.Time}, 0
	if ahead := p.Offset - r.position.Offset; ahead >= 0 && ahead < int64(len(r.data)) {
		r.at, p.Offset = int(ahead), r.position.Offset
	} else {
		r.data, r.at, r.size = nil, 0, minRead
	}
	r.position, r.ended, r.err = p, false, nil
}

// Release gives up the buffer, as the end of the events does. The reader stays usable, and fills another when needed.
func (r *Reader) Release() {
	r.position = r.Position()
	r.data, r.at, r.quick = nil, 0, 0
	if r.buffer != nil {
		buffers[bits.Len(uint(len(*r.buffer)-1))].Put(r.buffer)
		r.buffer = nil
	}
}

// All iterates over what Next gives.
func (r *Reader) All() iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		for e := r.Next(); e != nil && yield(e); e = r.Next() {
		}
	}
}

// buffers holds free buffers by the logarithm of their size.
var buffers [32]sync.Pool

// fill reads on from the current place, so that data has more than it had. It reports whether that worked.
func (r *Reader) fill() bool {
	if r.local == nil && !r.begin() {
		return false
	}
	had := len(r.data) - r.at
	r.Release()
	room := int(r.trace.eventChunk - r.position.Offset%r.trace.eventChunk)
	if had >= room {
		return r.fail(ErrDamaged, "a record crosses the end of a chunk")
	}
	class := bits.Len(uint(max(r.size, 2*had) - 1))
	if r.buffer, _ = buffers[class].Get().(*[]byte); r.buffer == nil {
		r.buffer = new(make([]byte, 1<<class))
	}
	r.size = min(2*r.size, 1<<(bits.Len(uint(r.limit))-1))
	n, err := readAt(r.path(), (*r.buffer)[:min(1<<class, room)], r.position.Offset)
	switch {
	case errors.Is(err, fs.ErrNotExist) && r.trace.Locations[r.location].Events == 0:
		return r.end(nil)
	case err != nil:
		return r.end(err)
	case n <= had:
		return r.fail(ErrCutOff, "its last events are missing")
	}
	r.data = (*r.buffer)[:n]
	return true
}

// begin loads the location's definitions. Without all of them its events would be wrong, so none are read.
func (r *Reader) begin() bool {
	local, err := r.trace.local(r.location)
	if err != nil {
		return r.end(err)
	}
	r.local, r.clock, r.regions = local, local.segmentAt(0), r.trace.plainRegions
	if table := local.tables[regionSpace]; table != nil {
		r.regions = table.dense
	}
	return true
}

// openFile does not block if a pipe stands in the file's place.
func openFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func readAt(path string, into []byte, offset int64) (int, error) {
	file, err := openFile(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	n, err := file.ReadAt(into, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

func (r *Reader) path() string {
	return EventFile(r.trace.Anchor, r.trace.Locations[r.location].Number)
}

func (r *Reader) fail(kind error, why string) bool {
	return r.end(fmt.Errorf("%s: %w at byte %d: %s", r.path(), kind, r.Position().Offset, why))
}

func (r *Reader) end(err error) bool {
	r.Release()
	r.ended, r.err = true, err
	return false
}
