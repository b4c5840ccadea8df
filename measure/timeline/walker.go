package timeline

import (
	"sort"

	"cubist/measure/otf2"
	"cubist/measure/waits/clock"
)

// A stay is the time between two moves.
type stay struct {
	from, to       Time
	call           callID
	sent, received uint64
}

// A walker follows the call stack through a location's events, both when its track is built and in a replay.
type walker struct {
	stay           // the last one
	now     callID // after the move that ended it
	kept    int32  // how many levels that move left alone
	entered bool   // it was an Enter

	track   *track
	reader  *otf2.Reader
	origin  Time
	clock   clock.Cursor
	jump    int32    // how many of the track's jumps have been made
	builder *builder // nil in a replay
	ended   bool
}

func (t *track) walker() *walker {
	return &walker{track: t, reader: t.index.Read(t.location), origin: t.index.Clock.Start}
}

// wholeWalker is for a pass from the first event to the last.
func (t *track) wholeWalker() *walker {
	return &walker{track: t, reader: t.index.ReadWhole(t.location), origin: t.index.Clock.Start, clock: clock.Cursor{Clock: t.clock}}
}

// seek goes to the start of a leaf.
func (w *walker) seek(leaf int) {
	start, knots := &w.track.starts[leaf], w.track.clock
	w.reader.Seek(start.position)
	w.to, w.now, w.jump, w.ended = w.track.levels[0][leaf].from, start.call, start.jump, false
	if leaf > 0 && knots != nil {
		knots = knots[max(0, sort.Search(len(knots), func(i int) bool { return knots[i].Time > start.position.Time })-1):]
	}
	w.clock = clock.Cursor{Clock: knots}
}

// stays iterates over the stays of a leaf, each of which the walker then holds.
func (w *walker) stays(leaf int) func(yield func() bool) {
	return func(yield func() bool) {
		w.seek(leaf)
		for n := 0; n < w.track.moves && w.next() && yield(); n++ {
		}
	}
}

func (w *walker) time(raw otf2.Time) Time {
	if w.clock.Clock != nil {
		raw = w.clock.Advance(raw)
	}
	return raw - w.origin
}

// next reads up to the next move. What is still open at the last event ends there.
func (w *walker) next() bool {
	if w.ended {
		return false
	}
	for w.stay, w.entered = (stay{from: w.to, call: w.now}), false; ; {
		e := w.reader.Next()
		switch {
		case e == nil:
			w.to, w.now, w.kept, w.ended = max(w.from, w.time(w.reader.Position().Time)), root, 0, true
			return true
		case e.Kind == otf2.Enter:
			w.enter(e.Region)
		case e.Kind == otf2.Leave:
			if !w.leave(e.Region) {
				continue
			}
		case !w.other(e):
			continue
		}
		w.to = max(w.from, w.time(e.Time))
		return true
	}
}

func (w *walker) enter(region otf2.RegionID) {
	t := w.track
	w.now, w.kept, w.entered = *t.slot(w.call, region, false), t.calls[w.call].level, true
	switch {
	case w.now != root:
	case w.builder != nil:
		w.now = w.builder.add(call{w.call, region, w.kept + 1, t.index.kinds[region]})
	default: // the file has changed
		w.kept, w.entered, w.ended = 0, false, true
	}
}

// leave also closes what was left open inside the region. It passes over a region that is not open.
func (w *walker) leave(region otf2.RegionID) bool {
	for c := &w.track.calls[w.call]; c.level > 0; c = &w.track.calls[c.parent] {
		if c.region == region {
			w.now, w.kept = c.parent, c.level-1
			return true
		}
	}
	return false
}

// other reports whether an event other than Enter and Leave is a move.
func (w *walker) other(e *otf2.Event) bool {
	switch e.Kind {
	case otf2.MpiSend, otf2.MpiIsend:
		w.sent += e.Bytes
	case otf2.MpiRecv, otf2.MpiIrecv:
		w.received += e.Bytes
	case otf2.MpiCollectiveEnd, otf2.NonBlockingCollectiveComplete:
		w.sent, w.received = w.sent+e.Bytes, w.received+e.Received
	case otf2.ProgramBegin:
		region := w.track.index.ProgramRegion(e)
		if region != otf2.None {
			w.enter(region)
		}
		return region != otf2.None
	case otf2.ProgramEnd:
		w.now, w.kept = root, 0
		return true
	case otf2.ThreadTeamBegin, otf2.ThreadTeamEnd, otf2.ThreadTaskSwitch:
		return w.follow(e)
	}
	if w.builder != nil {
		w.builder.note(e)
	}
	return false
}

// follow makes a move that depends on more than the stack. The builder works it out, and keeps it for replays.
func (w *walker) follow(e *otf2.Event) bool {
	t := w.track
	if w.builder != nil {
		t.jumps = append(t.jumps, w.builder.target(e))
	}
	if int(w.jump) == len(t.jumps) { // the file has changed
		return false
	}
	w.now, w.jump = t.jumps[w.jump], w.jump+1
	w.kept = t.shared(w.call, w.now)
	return w.now != w.call
}
