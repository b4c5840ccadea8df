package waits

import (
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/internal/paged"
)

// A threadScan is how the threads of a process have met.
type threadScan struct {
	forks   map[otf2.CommID]*teamForks
	orphans int // times that a thread joined a team whose call path was not known yet
	workers int

	starts, barriers paged.List[attendance]
	acquired         paged.List[lockEvent]
	tails            paged.List[tail]
	released         map[lockTurn]lockEvent
}

// teamForks lists the parallel regions of one team.
type teamForks struct{ paged.List[teamFork] }

type teamFork struct {
	fork, join otf2.Time
	master     ref
	call       callID
	known      bool
}

// A teamCount says how many parallel regions and barriers a thread has passed with a team.
type teamCount struct{ forks, barriers int32 }

// A membership is a thread's part in one parallel region.
type membership struct {
	team     otf2.CommID // None between the fork and the team's beginning
	count    *teamCount
	number   int32
	fork     otf2.Time
	visit    int32
	barrier  int32 // the visit of the last one so far, or 0
	isMaster bool
	known    bool
	parallel callID    // nowhere until it is entered
	left     otf2.Time // when that was left
}

// An attendance is a thread at its team's n-th parallel region or barrier.
type attendance struct {
	ref
	team   otf2.CommID
	number int32
	away   otf2.Time
}

// A tail is a worker's visits from its last barrier in a parallel region to the region's end.
type tail struct {
	location otf2.LocationID
	span
}

type lockTurn struct {
	lock     uint64
	order    uint32
	paradigm otf2.Paradigm
}

type lockEvent struct {
	lockTurn
	ref
	time otf2.Time
}

func (s *scanner) threadEvent(e *otf2.Event, at otf2.Time) {
	switch e.Kind {
	case otf2.ThreadFork:
		s.advance(at)
		s.pushTeam(&membership{team: otf2.None, fork: at, isMaster: true, known: s.isPlaced()}, s.top().call, s.top().charged)
	case otf2.ThreadTeamBegin:
		s.beginTeam(e.Comm, at)
	case otf2.ThreadTeamEnd, otf2.ThreadJoin:
		s.endTeam(e.Kind == otf2.ThreadJoin, at)
	case otf2.ThreadTaskSwitch:
		s.switchTask(task{e.Comm, e.Peer, e.ID}, at)
	case otf2.ThreadAcquireLock, otf2.ThreadReleaseLock:
		if e.Order == 0 || len(s.process.locations) == 1 {
			return
		}
		event := lockEvent{lockTurn{e.ID, e.Order, e.Paradigm}, ref{s.location.id, s.mark()}, at}
		if t := &s.threads; e.Kind == otf2.ThreadAcquireLock {
			t.acquired.Append(event)
		} else if t.released == nil {
			t.released = map[lockTurn]lockEvent{event.lockTurn: event}
		} else {
			t.released[event.lockTurn] = event
		}
	}
}

// teamDepth returns the depth of the innermost team's frame, or 0.
func (s *scanner) teamDepth() int {
	for depth, f := range slices.Backward(s.stack) {
		if f.team != nil {
			return depth
		}
	}
	return 0
}

// isPlaced reports whether the current call path is complete.
func (s *scanner) isPlaced() bool {
	m := s.stack[s.teamDepth()].team
	return m == nil || m.known
}

func (s *scanner) pushTeam(m *membership, call, charged callID) {
	m.visit = s.cut(nowhere, m.fork)
	s.stack = append(s.stack, frame{region: otf2.None, call: call, charged: charged, visit: otf2.None, team: m})
}

func (s *scanner) beginTeam(team otf2.CommID, at otf2.Time) {
	if team == otf2.None {
		return
	}
	if s.counts == nil {
		s.counts = map[otf2.CommID]*teamCount{}
		if s.location != &s.process.locations[0] {
			s.threads.workers++
		}
	}
	if s.counts[team] == nil {
		s.counts[team] = new(teamCount)
	}
	if s.threads.forks[team] == nil {
		s.threads.forks[team] = new(teamForks)
	}
	count, forks := s.counts[team], s.threads.forks[team]
	if count.forks == forks.Len() {
		forks.Append(teamFork{master: ref{location: otf2.None}})
	}
	f, m := forks.At(count.forks), s.top().team
	if m != nil && m.team == otf2.None {
		*f = teamFork{fork: m.fork, join: m.fork, master: ref{s.location.id, m.visit}, call: s.top().call, known: m.known}
	} else {
		s.advance(at)
		if m = (&membership{fork: at, known: f.known}); f.known {
			m.fork = min(at, f.fork)
		} else {
			s.threads.orphans++
		}
		s.pushTeam(m, f.call, nowhere)
	}
	m.team, m.count, m.number = team, count, count.forks
	count.forks++
	s.threads.starts.Append(attendance{ref: ref{s.location.id, m.visit}, team: team, number: m.number})
}

// enterParallel gives a parallel region the time since its fork.
func (s *scanner) enterParallel(m *membership, call callID, at otf2.Time) {
	if m.parallel != nowhere || m.visit != s.stretches.Len()-1 {
		return
	}
	m.parallel, s.open.tag, s.open.length, s.now = call, uint32(call)<<flagBits, s.brief(at-m.fork), at
	s.charge(call, at-m.fork)
	s.table.add(fork, call, s.location.id, at-m.fork)
	s.table.add(management, call, s.location.id, at-m.fork)
}

func (s *scanner) leaveParallel(call callID, at otf2.Time) {
	if f := s.top(); f.team != nil && f.team.parallel == call {
		f.team.left, f.charged = at, nowhere
	}
}

// endTeam ends a worker's part at the end of its team, and the master's at the join.
func (s *scanner) endTeam(isJoin bool, at otf2.Time) {
	if s.teamDepth() == 0 {
		s.dropTasks(at)
	}
	depth := s.teamDepth()
	m := s.stack[depth].team
	if depth == 0 || m.isMaster != isJoin {
		return
	}
	s.unwind(depth+1, at)
	s.pop(at)
	if !isJoin && m.barrier > 0 {
		s.threads.tails.Append(tail{s.location.id, span{m.barrier, s.stretches.Len()}})
	}
	join := at
	if m.team != otf2.None {
		if f := s.threads.forks[m.team].At(m.number); isJoin {
			f.join = at
		} else if m.known {
			join = f.join
		}
	}
	if m.parallel != nowhere && join > m.left {
		s.charge(m.parallel, join-m.left)
		s.table.add(management, m.parallel, s.location.id, join-m.left)
	}
}

func (s *scanner) leaveBarrier(f *frame) {
	if m := s.stack[s.teamDepth()].team; m != nil && m.team != otf2.None {
		s.threads.barriers.Append(attendance{ref{s.location.id, f.visit}, m.team, m.count.barriers, f.away})
		m.count.barriers, m.barrier = m.count.barriers+1, f.visit
	} else if s.location != &s.process.locations[0] {
		s.tally[teamlessBarriers]++
	}
}
