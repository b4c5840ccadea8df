//go:build linux && amd64 && cgo

package rings

import (
	"slices"

	"cubist/measure/otf2"
)

const (
	// slice is how many words one thread gets before the next has its turn, and about how often the limit is checked.
	slice = 1 << 14
	// otherThreads is where the numbers of the threads start that have none of their own in an OpenMP team.
	otherThreads = 1 << 16
)

// A track turns the ring of one thread into its events.
type track struct {
	*Recorder
	thread int
	index  int32 // in tracks
	name   string
	number uint64
	writer *otf2.Writer
	spent  int64  // the bytes that count toward the limit
	saved  uint64 // the events that are on disk

	ring          ring
	position, end uint64
	era           otf2.Time
	time          otf2.Time // of its latest event
	early, ended  bool      // it is before From, or past the cut
	record        record
	event         otf2.Event

	stack []frame
	threadState
	epochs map[uint32]*epoch // by window
	totals []otf2.Value
	raw    []uint64 // the counters as they were last read
}

func newTrack(r *Recorder, thread int) *track {
	described := r.source.Thread(thread)
	t := &track{Recorder: r, thread: thread, index: int32(len(r.tracks)), name: described.Name, ring: r.ring(thread)}
	t.number = uint64(described.Number)<<32 | r.slot
	if slices.ContainsFunc(r.tracks, func(other *track) bool { return other.number == t.number }) {
		t.number = uint64(otherThreads+thread)<<32 | r.slot
	}
	t.writer, t.early, t.epochs = otf2.NewWriter(r.Anchor, t.number), true, map[uint32]*epoch{}
	t.totals, t.raw = slices.Repeat([]otf2.Value{{Type: otf2.TypeUint64}}, len(r.counters)), make([]uint64, len(r.counters))
	return t
}

// advance translates a slice of the ring, or less if it has to wait for something. It reports whether it got anywhere.
func (t *track) advance() bool {
	start := t.position
	if t.end-start > ringWords { // the program has written over its ring
		t.close(t.time)
	}
	if !t.ended && t.awaited == nil {
		t.translate(min(t.end, start+slice))
	}
	if t.ended {
		t.position = t.end
	}
	// The thread reads the tail, so it is not written for each of many short steps.
	if t.position == t.end || t.position/slice != start/slice {
		t.ring.tail.Store(t.position)
		size := t.writer.Size()
		t.cut, t.spent = earlier(t.cut, t.Limit.spend(size-t.spent, t.time)), size
	}
	return t.position != start
}

func (t *track) translate(end uint64) {
	words, at := t.ring.words, t.position
	for at < end && t.awaited == nil {
		word := words[at%ringWords]
		tag, time := word%(1<<tagBits), t.era|otf2.Time(word>>timeShift)
		if tag == tagEra {
			t.era, at = otf2.Time(word>>timeShift)<<timeBits, at+1
			continue
		}
		if time > t.cut.time {
			t.stop()
			t.close(time)
			break
		}
		if t.early && time >= t.From {
			t.wake()
		}
		t.time = max(t.time, time)
		if tag == tagRecord {
			at = t.readRecord(at)
			t.apply(time)
			continue
		}
		index := int32(word % (1 << timeShift) >> tagBits)
		if int(index) >= len(t.nodes) && !t.learn(index) && !t.closed {
			break
		}
		switch at++; {
		case int(index) >= len(t.nodes):
		case tag == tagLeave:
			t.leave(index, time)
		case tag != tagEnter:
		case t.nodes[index].plain:
			if reached := t.sprint(at-1, end); reached >= at {
				at = reached
				break
			}
			fallthrough
		default:
			t.enter(index, time)
		}
	}
	t.position = min(at, t.end)
}

// readRecord returns the position after it.
func (t *track) readRecord(at uint64) uint64 {
	word, r := t.ring.words[at%ringWords], &t.record
	r.kind, r.mode = kindOf(word), uint8(word>>modeShift)
	r.words[2], r.words[3] = 0, 0
	length := lengthOf(word)
	for i := range length {
		r.words[i] = t.ring.words[(at+1+i)%ringWords]
	}
	return at + 1 + length
}

func (t *track) apply(time otf2.Time) {
	switch r := &t.record; {
	case r.kind <= recordCommunicator:
		t.applyMessage(r, time)
	case r.kind <= recordWindowFlush:
		t.applyOneSided(r, time)
	case r.kind <= recordThreadWait:
		t.applyThread(r, time)
	case r.kind == recordCounters:
		t.count(r)
	case r.kind == recordStall:
		t.stalled += max(0, otf2.Time(r.bytes())-time)
		t.event.Stop = otf2.Time(r.bytes())
		t.emit(otf2.BufferFlush, time)
	}
}

// count keeps the totals rising when a new thread, whose counters start afresh, takes over the location.
func (t *track) count(r *record) {
	for i, index := range t.counted {
		value := r.words[index]
		if t.totals[i].Bits += value; value >= t.raw[i] {
			t.totals[i].Bits -= t.raw[i]
		}
		t.raw[i] = value
	}
}

// emit writes the track's event as one of some kind. The fields of that kind must have been set, since none is cleared.
func (t *track) emit(kind otf2.Kind, time otf2.Time) {
	if !t.early {
		t.event.Kind, t.event.Time = kind, time
		t.writer.Write(&t.event)
	}
}

// wake starts the events with those of the calls that are open.
func (t *track) wake() {
	t.early = false
	for i := range t.stack {
		t.begin(&t.stack[i], t.From)
	}
}

// close leaves what is open at some time, or at the cut.
func (t *track) close(time otf2.Time) {
	if t.ended {
		return
	}
	time = min(time, t.cut.time)
	if stopped := t.source.Thread(t.thread).Stopped; stopped > 0 {
		time = min(time, stopped)
	}
	if t.early && time >= t.From {
		t.wake()
	}
	t.time = max(t.time, time)
	t.unwind(0, time)
	t.ended = true
}
