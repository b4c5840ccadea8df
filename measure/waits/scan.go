package waits

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/clock"
)

// A scanner reads the events of one location, and records its profile and its visits.
type scanner struct {
	*partition
	*processScan
	calls    *callTree
	location *location

	now     otf2.Time // up to which time has been charged
	stack   []frame
	open    *stretch
	fresh   []callID // those with time since the last visit began
	entered []callID
	lane    *lane             // the last one used
	comm    otf2.CommID       // the last one used
	peers   []otf2.LocationID // by rank in that
	tasks   taskStacks
	counts  map[otf2.CommID]*teamCount
}

// A processScan is what the scanners of a process's threads collect together.
type processScan struct {
	process  *process
	requests requests
	lanes    map[venue]*lane
	threads  threadScan
}

// A frame is a region that is open, or with the region None the base of a location, a task or a team.
type frame struct {
	region  otf2.RegionID
	call    callID // the parent of what is entered next
	charged callID
	visit   int32 // or None
	enter   otf2.Time
	away    otf2.Time // spent in other tasks
	begin   otf2.Time // of a collective operation
	team    *membership
	special bool // leaving it means more than its time
}

var errTooLarge = errors.New("the trace is too large for so few partitions")

// scan reads all locations of the partition.
func (p *partition) scan() error {
	p.progress.expect(p.trace, p.locations)
	s := &scanner{processScan: new(processScan)}
	for i := range p.processes {
		if err := p.scanProcess(&p.processes[i], s); err != nil {
			return err
		}
	}
	if p.graph == nil {
		p.best.Extend(p.stretches.Len() + 1)
	}
	return nil
}

// scanProcess reads a process's threads one by one. A thread needs the call path at which its team was forked, and in
// nested teams that may lie on a later thread. Then everything is read again, once for each level at most.
func (p *partition) scanProcess(pr *process, s *scanner) error {
	visits, shares, tally := p.stretches.Len(), p.shares.Len(), p.tally
	pr.arrivals.from = p.arrivals.Len()
	pr.sends.from, pr.receives.from, pr.accesses.from = p.sends.Len(), p.receives.Len(), p.accesses.Len()
	forks := map[otf2.CommID]*teamForks{}
	for orphans := math.MaxInt; ; {
		all := s.processScan
		*all = processScan{process: pr, lanes: map[venue]*lane{}, threads: threadScan{forks: forks}}
		for i := range pr.locations {
			*s = scanner{
				partition: p, processScan: all, calls: p.calls, location: &pr.locations[i], comm: otf2.None,
				stack: s.stack[:0], fresh: s.fresh[:0], entered: s.entered[:0],
			}
			if err := s.read(); err != nil {
				return err
			}
		}
		if n := all.threads.orphans; n == 0 || n >= orphans {
			pr.sends.to, pr.receives.to, pr.accesses.to = p.sends.Len(), p.receives.Len(), p.accesses.Len()
			pr.arrivals.to = p.arrivals.Len()
			p.pairRequests(&all.requests)
			p.judgeThreads(pr, &all.threads)
			return nil
		}
		orphans, pr.lanes, p.tally = all.threads.orphans, nil, tally
		p.stretches.Truncate(visits)
		p.shares.Truncate(shares)
		p.arrivals.Truncate(pr.arrivals.from)
		p.sends.Truncate(pr.sends.from)
		p.receives.Truncate(pr.receives.from)
		p.accesses.Truncate(pr.accesses.from)
		p.table.forget(pr.locations[0].id, pr.locations[len(pr.locations)-1].id+1)
	}
}

func (s *scanner) read() error {
	l, r := s.location, s.trace.ReadWhole(s.location.id)
	defer r.Release()
	var corrected clock.Cursor
	if s.clocks != nil {
		corrected.Clock = s.clocks[s.line(l.id)]
	}
	e := r.Next()
	if e != nil {
		s.now = corrected.Advance(e.Time)
	}
	s.stack = append(s.stack, frame{region: otf2.None, visit: otf2.None})
	l.visits.from, l.receives.from, l.finalize = s.cut(nowhere, s.now), s.receives.Len(), otf2.None
	l.init = l.visits.from
	last, reported := s.now, int64(0)
	var calls [64]otf2.Call
	for more := true; more; {
		const batch = 1 << 16
		n := 0
		for e != nil && n < batch {
			at := e.Time
			if corrected.Clock != nil {
				at = corrected.Advance(at)
			}
			switch last = max(at, s.now); e.Kind {
			case otf2.Enter:
				s.enter(e.Region, last)
			case otf2.Leave:
				s.leave(e.Region, last)
			case otf2.MpiSend, otf2.MpiIsend:
				s.send(e, at) // The message may have left before a flush that delayed its record.
			case otf2.BufferFlush:
				s.enter(s.calls.flush, last)
				s.pop(max(last, corrected.At(e.Stop)))
			default:
				s.other(e, last)
			}
			var followed int
			followed, e = r.NextCalls(calls[:])
			for i := 0; i < followed && corrected.Clock != nil; i++ {
				calls[i].Time = corrected.Advance(calls[i].Time)
			}
			if n += 1 + followed; followed > 0 {
				s.follow(calls[:followed])
				last = calls[followed-1].Time
			}
		}
		offset := r.Position().Offset
		s.progress.read(offset - reported)
		more, reported, s.tally[events] = e != nil, offset, s.tally[events]+int64(n)
		if max(s.stretches.Len(), s.shares.Len(), s.sends.Len(), s.receives.Len()) > mostItems {
			return errTooLarge
		}
		if err := s.ctx.Err(); err != nil {
			return err
		}
	}
	if err := r.Err(); err != nil {
		s.tally[damagedLocations]++
		s.damage = cmp.Or(s.damage, err)
	}
	s.finish(max(last, s.now))
	return nil
}

func (s *scanner) other(e *otf2.Event, at otf2.Time) {
	switch e.Kind {
	case otf2.MetricValues:
	case otf2.MpiRecv, otf2.MpiIrecv:
		s.receive(e, at)
	case otf2.MpiIrecvRequest, otf2.NonBlockingCollectiveRequest:
		s.requests.start(e.ID, at, s.markMPI(at), otf2.None)
	case otf2.MpiIsendComplete, otf2.MpiRequestCancelled:
		s.complete(e, at, s.markMPI(at), otf2.None)
	case otf2.MpiCollectiveBegin, otf2.RmaCollectiveBegin:
		s.top().begin = at
	case otf2.MpiCollectiveEnd, otf2.NonBlockingCollectiveComplete:
		s.collective(e, at)
	case otf2.ProgramBegin:
		region := s.trace.ProgramRegion(e)
		if region == otf2.None {
			region = s.calls.program
		}
		s.enter(region, at)
	case otf2.ProgramEnd:
		if len(s.stack) > 1 {
			s.leave(s.stack[1].region, at)
		}
	case otf2.MeasurementOnOff:
		s.tally[switches]++
	default:
		if e.Kind >= otf2.RmaWinCreate && e.Kind <= otf2.RmaOpCompleteRemote {
			s.oneSided(e, at)
		} else {
			s.threadEvent(e, at)
		}
	}
}

func (s *scanner) top() *frame { return &s.stack[len(s.stack)-1] }

// advance charges the time up to an event.
func (s *scanner) advance(to otf2.Time) {
	s.charge(s.top().charged, to-s.now)
	s.now = to
}

func (s *scanner) charge(call callID, ticks otf2.Time) {
	if ticks > 0 {
		n := &s.calls.nodes[call]
		if n.fresh == 0 {
			s.fresh = append(s.fresh, call)
		}
		n.fresh += ticks
	}
}

func (s *scanner) enter(region otf2.RegionID, at otf2.Time) {
	s.follow([]otf2.Call{{Time: at, Region: region, Kind: otf2.Enter}})
}

// follow enters and leaves regions. Most events end here, so the usual ones take no further call.
func (s *scanner) follow(calls []otf2.Call) {
	for i := range calls {
		region, at, top := calls[i].Region, max(calls[i].Time, s.now), s.top()
		if calls[i].Kind == otf2.Leave {
			if top.region != region || top.visit != otf2.None || top.special {
				s.leave(region, at)
				continue
			}
			s.charge(top.charged, at-s.now)
			s.now, s.stack = at, s.stack[:len(s.stack)-1]
			continue
		}
		e := edge{top.call, region}
		known := s.calls.shortcut(e)
		if known.edge != e || known.child == nowhere {
			*known = shortcut{e, s.calls.find(e)}
		}
		call := known.child
		n := &s.calls.nodes[call]
		if n.visits++; n.visits == 1 {
			s.entered = append(s.entered, call)
		}
		if n.class == parallel && top.team != nil {
			s.enterParallel(top.team, call, at)
		}
		s.charge(top.charged, at-s.now)
		s.now, s.stack = at, append(s.stack, frame{})
		f := s.top() // Filling it in place is much faster than copying one in.
		f.region, f.call, f.charged, f.visit, f.enter, f.begin = region, call, call, otf2.None, at, at
		f.special = n.class >= parallel && n.class <= mpiFinalize
		// Any MPI call may give progress to the one-sided operations of others.
		if n.class > parallel && (n.class <= mpiProbe || len(s.trace.Windows) > 0) {
			s.mark()
		}
	}
}

// leave also closes the regions inside that were never left.
func (s *scanner) leave(region otf2.RegionID, at otf2.Time) {
	if s.top().region != region || region == otf2.None {
		depth := len(s.stack) - 1
		for depth > 0 && s.stack[depth].region != region {
			depth--
		}
		if depth == 0 {
			s.tally[strayLeaves]++
			return
		}
		s.unwind(depth+1, at)
	}
	s.pop(at)
}

// unwind closes frames until so many are left.
func (s *scanner) unwind(depth int, at otf2.Time) {
	for len(s.stack) > depth {
		if s.top().region != otf2.None {
			s.tally[openRegions]++
		}
		s.pop(at)
	}
}

func (s *scanner) pop(at otf2.Time) {
	f := s.top()
	s.charge(f.charged, at-s.now)
	s.now = at
	s.stack = s.stack[:len(s.stack)-1]
	if f.visit != otf2.None {
		v := s.stretches.At(f.visit)
		v.length = s.brief(at - v.enter)
	}
	if f.special {
		s.leaveSpecial(f, s.calls.nodes[f.call].class, at)
	}
}

func (s *scanner) leaveSpecial(f *frame, c class, at otf2.Time) {
	switch c {
	case parallel:
		s.leaveParallel(f.call, at)
	case explicitBarrier, implicitBarrier:
		s.leaveBarrier(f)
	default:
		s.startOrFinish(f, c, at)
	}
}

// mark returns the visit of the innermost region.
func (s *scanner) mark() int32 {
	f := s.top()
	if f.region == otf2.None {
		return s.cut(nowhere, s.now)
	}
	if f.visit == otf2.None {
		f.visit = s.cut(f.call, f.enter)
	}
	return f.visit
}

// markMPI returns the visit that an event of MPI belongs to. Outside a recorded MPI call, that takes no time.
func (s *scanner) markMPI(at otf2.Time) int32 {
	switch f := s.top(); {
	case !s.calls.nodes[f.call].class.isMPI():
		s.advance(at)
		return s.cut(f.call, at)
	case f.visit != otf2.None:
		return f.visit
	}
	return s.mark()
}

// finish closes whatever is open, and moves the location's profile into the table.
func (s *scanner) finish(at otf2.Time) {
	s.dropTasks(at)
	s.unwind(1, at)
	s.requests.abandon()
	l := s.location
	l.visits.to, l.receives.to = s.cut(nowhere, at)+1, s.receives.Len()
	for _, call := range slices.Backward(s.entered) {
		n := &s.calls.nodes[call]
		s.table.add(time, call, l.id, n.earlier)
		s.table.add(visits, call, l.id, n.visits)
		n.earlier, n.visits = 0, 0
	}
}
