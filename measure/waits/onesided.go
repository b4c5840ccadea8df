package waits

import (
	"cmp"
	"slices"

	"cubist/measure/otf2"
)

// An access is a call on a window: an operation, or one that opens or closes an epoch.
type access struct {
	time         otf2.Time
	visit, index int32
	window       otf2.WindowID
	target       otf2.LocationID // None for all
	group        otf2.GroupID
	kind         otf2.Kind
	exclusive    bool
}

func (s *scanner) oneSided(e *otf2.Event, at otf2.Time) {
	if e.Window == otf2.None || int(e.Window) >= len(s.trace.Windows) || s.trace.Windows[e.Window].Comm == otf2.None {
		return
	}
	comm := s.trace.Windows[e.Window].Comm
	switch e.Kind {
	case otf2.RmaPut:
		s.count(bytesPut, e.Bytes)
	case otf2.RmaGet:
		s.count(bytesGet, e.Bytes)
	case otf2.RmaAtomic:
		s.count(bytesPut, e.Bytes)
		s.count(bytesGet, e.Received)
	case otf2.RmaCollectiveEnd:
		op := otf2.Barrier
		switch e.Op {
		case otf2.CreateHandle, otf2.Allocate, otf2.CreateHandleAndAllocate:
			op = otf2.CreateHandle
		case otf2.DestroyHandle, otf2.Deallocate, otf2.DestroyHandleAndDeallocate:
			op = otf2.DestroyHandle
		}
		if visit := s.markMPI(at); s.party(comm).size > 1 {
			s.arrive(venue{window, int32(e.Window)}, visit, s.top().begin, at).op = op
		}
		if op != otf2.Barrier {
			return
		}
	case otf2.RmaGroupSync, otf2.RmaRequestLock, otf2.RmaAcquireLock, otf2.RmaReleaseLock, otf2.RmaSync,
		otf2.RmaOpCompleteRemote:
	default:
		return
	}
	target := s.peerOf(comm, e.Peer)
	s.accesses.Append(access{at, s.markMPI(at), s.accesses.Len(), e.Window, target, e.Group, e.Kind, e.Mode == 0})
}

// A notice tells another process of a step in an epoch.
type notice struct {
	kind      noticeKind
	window    otf2.WindowID
	to        otf2.LocationID
	from      ref
	number    int32     // of the epoch: among a window's fences, or among the sender's passive epochs
	time      otf2.Time // of the step
	lastDone  otf2.Time // when the sender's last operation on the receiver ended
	accessed  bool
	exclusive bool      // the lock is
	since     otf2.Time // when a call that needs progress began
	call      int32     // the index of its access
}

type noticeKind int32

const (
	fenced noticeKind = iota
	posted
	completed
	unlocked
	lockFreed // the answer to unlocked
	needsProgress
	gaveProgress // the answer to that
)

// An epoch is the calls of a process from one that opens access to a window, or exposes it, to one that closes that.
type epoch struct {
	opening *access
	calls   []*access // the operations
	closing *access
}

// epochs has those of one process that have been closed, in order.
type epochs struct {
	fenced, started, exposed, locked []epoch
}

// findEpochs cuts a process's accesses into epochs.
func (p *partition) findEpochs(pr *process) (all epochs) {
	type state struct {
		sinceFence       []*access
		started, exposed epoch
		locked           map[otf2.LocationID]*epoch
	}
	windows := map[otf2.WindowID]*state{}
	order := inOrder(pr.accesses, func(i int32) otf2.Time { return p.accesses.At(i).time })
	for n := range pr.accesses.len() {
		a := p.accesses.At(pr.accesses.nth(order, n))
		if windows[a.window] == nil {
			windows[a.window] = &state{locked: map[otf2.LocationID]*epoch{}}
		}
		w := windows[a.window]
		closeInto := func(list *[]epoch, e *epoch) {
			if e != nil && e.opening != nil {
				*list, *e = append(*list, epoch{e.opening, e.calls, a}), epoch{}
			}
		}
		switch a.kind {
		case otf2.RmaCollectiveEnd:
			all.fenced, w.sinceFence = append(all.fenced, epoch{a, w.sinceFence, a}), nil
		case otf2.RmaGroupSync:
			switch p.classOf(a.visit) {
			case winStart:
				w.started = epoch{opening: a}
			case winPost:
				w.exposed = epoch{opening: a}
			case winComplete:
				closeInto(&all.started, &w.started)
			default:
				closeInto(&all.exposed, &w.exposed)
			}
		case otf2.RmaRequestLock, otf2.RmaAcquireLock:
			if w.locked[a.target] == nil {
				w.locked[a.target] = &epoch{opening: a}
			}
		case otf2.RmaReleaseLock:
			closeInto(&all.locked, w.locked[a.target])
			delete(w.locked, a.target)
		default:
			if e := cmp.Or(w.locked[a.target], w.locked[otf2.None]); e != nil {
				e.calls = append(e.calls, a)
			} else if a.isOperation() && w.started.opening != nil {
				w.started.calls = append(w.started.calls, a)
			} else if a.isOperation() {
				w.sinceFence = append(w.sinceFence, a)
			}
		}
	}
	return all
}

func (a *access) isOperation() bool { return a.kind >= otf2.RmaPut && a.kind <= otf2.RmaAtomic }

// all returns every call of an epoch.
func (e *epoch) all() []*access {
	return slices.Concat([]*access{e.opening}, e.calls, []*access{e.closing})
}

// partners returns the processes that an epoch of active-target synchronization is with.
func (p *partition) partners(e *epoch) (masters []otf2.LocationID) {
	for _, l := range p.groupMembers(e.opening.group) {
		if l != otf2.None {
			masters = append(masters, p.master(l))
		}
	}
	return masters
}

// lastDone returns when the last operation of an epoch on each of its targets ended.
func (p *partition) lastDone(e *epoch) map[otf2.LocationID]otf2.Time {
	done := map[otf2.LocationID]otf2.Time{}
	for _, a := range e.calls {
		if a.target != otf2.None {
			done[a.target] = p.leaveOf(a.visit)
		}
	}
	return done
}
