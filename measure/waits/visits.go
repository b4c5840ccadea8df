package waits

import "cubist/measure/otf2"

// A brief is a number of ticks in half the room: twice the number, or an odd one that points into the partition's far.
type brief int32

func (p *partition) brief(ticks otf2.Time) brief {
	if ticks >= -1<<30 && ticks < 1<<30 {
		return brief(ticks << 1)
	}
	return p.keepFar(ticks)
}

func (p *partition) keepFar(ticks otf2.Time) brief {
	if len(p.far) == mostItems {
		p.peer.Err = errTooLarge
		return 0
	}
	p.far = append(p.far, ticks)
	return brief(2*len(p.far) - 1)
}

func (p *partition) ticks(b brief) otf2.Time {
	if b&1 != 0 {
		return p.far[b>>1]
	}
	return otf2.Time(b >> 1)
}

// A visit is a call that may wait or make others wait.
type visit struct {
	enter, leave otf2.Time
	call         callID
}

// A stretch is a location's time from the Enter of one visit to that of the next. Most of it need not be written down:
// whatever does not belong to the visit itself, or to one of the listed shares, was spent in the visit's caller.
type stretch struct {
	enter  otf2.Time
	length brief  // of the visit
	tag    uint32 // the flags, and above them the visit's call path
}

const (
	whole    = 1 << iota // the stretch has the visit's length in the visit's call path
	listed               // the tag has the index of a heading, which has the call path
	flagBits = iota

	// mostItems is the length of a list whose indexes still leave room for flags, less what a batch of events may add.
	mostItems = 1<<(32-flagBits) - 1<<24
)

// A share is time in a call path. Those of a stretch follow a heading, whose ticks are their number.
type share struct {
	call  callID
	ticks brief
}

func (p *partition) callIn(s *stretch) callID {
	if s.tag&listed != 0 {
		return p.shares.At(int32(s.tag >> flagBits)).call
	}
	return callID(s.tag >> flagBits)
}

func (p *partition) visit(i int32) visit {
	s := p.stretches.At(i)
	return visit{s.enter, s.enter + p.ticks(s.length), p.callIn(s)}
}

func (p *partition) enterOf(visit int32) otf2.Time { return p.stretches.At(visit).enter }

func (p *partition) leaveOf(visit int32) otf2.Time {
	s := p.stretches.At(visit)
	return s.enter + p.ticks(s.length)
}

func (p *partition) callOf(visit int32) callID { return p.callIn(p.stretches.At(visit)) }

func (p *partition) classOf(visit int32) class { return p.calls.nodes[p.callOf(visit)].class }

// cut ends the last stretch, and starts that of a visit.
func (s *scanner) cut(call callID, enter otf2.Time) int32 {
	if s.open != nil {
		s.closeStretch(s.open, enter)
	}
	next := s.stretches.Next()
	next.enter, next.length, next.tag, s.open = enter, 0, uint32(call)<<flagBits, next
	return s.stretches.Len() - 1
}

func (s *scanner) closeStretch(last *stretch, end otf2.Time) {
	nodes, call, rest := s.calls.nodes, callID(last.tag>>flagBits), end-last.enter
	own, unbooked := &nodes[call], len(s.fresh)
	if own.fresh != 0 && own.fresh == s.ticks(last.length) {
		last.tag, rest, unbooked = last.tag|whole, rest-own.book(), unbooked-1
	}
	if caller := &nodes[own.parent]; caller.fresh != 0 {
		rest, unbooked = rest-caller.book(), unbooked-1
	}
	if unbooked > 0 || rest != 0 {
		s.listShares(last, call, rest)
	}
	s.fresh = s.fresh[:0]
}

// listShares writes down the rest of a stretch. What it spent in no call path is a share of nowhere.
func (s *scanner) listShares(last *stretch, call callID, rest otf2.Time) {
	heading := s.shares.Len()
	*s.shares.Next() = share{call: call}
	for _, spent := range s.fresh {
		if ticks := s.calls.nodes[spent].book(); ticks != 0 && spent != nowhere {
			*s.shares.Next(), rest = share{spent, s.brief(ticks)}, rest-ticks
		}
	}
	if rest != 0 && s.calls.nodes[call].parent != nowhere {
		*s.shares.Next() = share{nowhere, s.brief(rest)}
	}
	if n := s.shares.Len() - heading - 1; n > 0 && s.graph == nil {
		s.shares.At(heading).ticks, last.tag = brief(n), uint32(heading)<<flagBits|listed|last.tag&whole
	} else {
		s.shares.Truncate(heading)
	}
}

// addStretches adds where some visits and the time after each were spent.
func (p *partition) addStretches(f *profile, visits span) {
	nodes, end := p.calls.nodes, p.enterOf(visits.to)
	caller, inCaller := nowhere, otf2.Time(0) // neighbours mostly have the same
	for visit := visits.to - 1; visit >= visits.from; visit-- {
		s := p.stretches.At(visit)
		call, rest := callID(s.tag>>flagBits), end-s.enter
		if end = s.enter; s.tag&listed != 0 {
			heading := p.shares.At(int32(call))
			for i := range int32(heading.ticks) {
				part := p.shares.At(int32(call) + 1 + i)
				ticks := p.ticks(part.ticks)
				f.add(part.call, ticks)
				rest -= ticks
			}
			call = heading.call
		}
		if s.tag&whole != 0 {
			ticks := p.ticks(s.length)
			f.add(call, ticks)
			rest -= ticks
		}
		if parent := nodes[call].parent; parent != caller {
			f.add(caller, inCaller)
			caller, inCaller = parent, 0
		}
		inCaller += rest
	}
	f.add(caller, inCaller)
}

// renumberVisits moves all stretches to new call paths.
func (p *partition) renumberVisits(moved []callID) {
	for _, s := range p.stretches.All() {
		if s.tag&listed == 0 {
			s.tag = uint32(moved[s.tag>>flagBits])<<flagBits | s.tag&whole
		}
	}
	for _, s := range p.shares.All() {
		s.call = moved[s.call]
	}
}
