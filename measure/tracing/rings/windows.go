//go:build linux && amd64 && cgo

package rings

import (
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// The bits of a level of synchronization.
const syncsProcesses, syncsMemory = 1, 2

// An epoch is what a thread has going on in a window.
type epoch struct {
	groups     [2]otf2.GroupID // by side
	operations uint64
	pending    []operation
}

type operation struct {
	id     uint64
	target int32
}

func (t *track) applyOneSided(r *record, time otf2.Time) {
	if t.epochs[r.scope()] == nil {
		t.epochs[r.scope()] = new(epoch)
	}
	e, open, side := &t.event, t.epochs[r.scope()], r.mode%2
	e.Window = otf2.WindowID(r.scope())
	switch r.kind {
	case recordWindow:
		if t.windows[r.scope()] = (tracing.Window{Scope: r.scope(), Comm: r.id() % tracing.MaxScope}); r.mode != 0 {
			t.amongAll(otf2.CreateHandle, syncsProcesses, time, func() { t.emit(otf2.RmaWinCreate, time) })
		}
	case recordWindowFreed:
		t.amongAll(otf2.DestroyHandle, syncsProcesses, time, func() { t.emit(otf2.RmaWinDestroy, time) })
		delete(t.epochs, r.scope())
	case recordFence:
		t.amongAll(otf2.Barrier, syncsProcesses|syncsMemory, time, func() { t.complete(open, otf2.None, time) })
	case recordPut, recordGet, recordAtomic:
		t.operate(open, r, time)
	case recordEpochBegin:
		open.groups[side] = t.source.Group(r.bytes())
		e.Flags, e.Group = 0, open.groups[side]
		t.emit(otf2.RmaGroupSync, time)
	case recordEpochEnd:
		if side == sideAccess {
			t.complete(open, otf2.None, time)
		}
		e.Flags, e.Group = syncsProcesses|syncsMemory, open.groups[side]
		t.emit(otf2.RmaGroupSync, time)
	case recordWindowLock:
		e.Peer, e.ID, e.Mode = r.peer(), 0, r.mode
		t.emit(otf2.RmaRequestLock, t.top().entered)
	case recordWindowUnlock:
		t.complete(open, r.peer(), time)
		e.Peer, e.ID = r.peer(), 0
		t.emit(otf2.RmaReleaseLock, time)
	case recordWindowFlush:
		t.complete(open, r.peer(), time)
	}
}

// amongAll writes a call of all members of the window, around what it does.
func (t *track) amongAll(op otf2.Op, level uint32, time otf2.Time, inside func()) {
	t.emit(otf2.RmaCollectiveBegin, t.top().entered)
	inside()
	e := &t.event
	e.Op, e.Flags, e.Peer, e.Bytes, e.Received = op, level, otf2.None, 0, 0
	t.emit(otf2.RmaCollectiveEnd, time)
}

func (t *track) operate(open *epoch, r *record, time otf2.Time) {
	const mostPending = 1 << 20 // a program that waits for requests need never end an epoch
	if len(open.pending) == mostPending {
		t.complete(open, otf2.None, time)
	}
	open.operations++
	e, kind := &t.event, otf2.RmaAtomic
	e.Peer, e.Mode, e.Bytes, e.Received = r.peer(), r.mode, r.bytes(), r.received()
	e.ID = open.operations*uint64(len(t.rings)) + uint64(t.thread) // unique in the process
	switch r.kind {
	case recordPut:
		kind = otf2.RmaPut
	case recordGet:
		kind, e.Bytes = otf2.RmaGet, r.received()
	}
	if t.emit(kind, time); !t.early {
		open.pending = append(open.pending, operation{e.ID, r.peer()})
	}
}

// complete ends the operations on a target, or on all for None.
func (t *track) complete(open *epoch, target int32, time otf2.Time) {
	open.pending = slices.DeleteFunc(open.pending, func(o operation) bool {
		done := target == otf2.None || target == o.target
		if t.event.ID = o.id; done {
			t.emit(otf2.RmaOpCompleteNonBlocking, time)
		}
		return done
	})
}
