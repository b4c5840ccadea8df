//go:build linux && amd64 && cgo

package rings

import (
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// threadState is what a track knows about OpenMP and POSIX threads.
type threadState struct {
	awaited    *fork       // whose team has to be known before it goes on
	lastTeam   otf2.CommID // that it was the master of, or 0
	task       uint32      // the generation of the task that it runs, which is 0 for the implicit one
	generation uint32      // of the last that it has started
	sequence   uint32      // of the POSIX thread that it is, or 0
}

func (t *track) applyThread(r *record, time otf2.Time) {
	switch r.kind {
	case recordTeam:
		t.report(r, time)
	case recordAcquire:
		if f := t.top(); f.role == otf2.RoleCritical {
			f.lock, f.order = r.id(), r.tag()
		}
		t.writeLock(otf2.ThreadAcquireLock, r.id(), r.tag(), time)
	case recordRelease:
		t.writeLock(otf2.ThreadReleaseLock, r.id(), r.tag(), time)
	case recordThreadCreate:
		t.writeThread(otf2.ThreadCreate, r.id(), time)
	case recordThreadBegin:
		t.sequence = r.id()
		t.writeThread(otf2.ThreadBegin, r.id(), time)
	case recordThreadWait:
		t.writeThread(otf2.ThreadWait, r.id(), time)
	}
}

func (t *track) writeLock(kind otf2.Kind, lock, order uint32, time otf2.Time) {
	e := &t.event
	e.Paradigm, e.ID, e.Order = otf2.OpenMP, uint64(lock), order
	t.emit(kind, time)
}

func (t *track) writeThread(kind otf2.Kind, sequence uint32, time otf2.Time) {
	e := &t.event
	e.Comm, e.ID, t.pthreads = tracing.AllThreads, uint64(sequence), true
	t.emit(kind, time)
}

// region returns the innermost parallel region that has a team, or nil.
func (t *track) region() *frame {
	for i, f := range slices.Backward(t.stack) {
		if f.role == otf2.RoleParallel && f.team != otf2.None {
			return &t.stack[i]
		}
	}
	return nil
}

// startTeam writes the start of the parallel region that has been waiting for its team, which may be None.
func (t *track) startTeam(team otf2.CommID, rank, size int, time otf2.Time) {
	if f := t.top(); f.waiting {
		f.waiting, f.team, f.rank, f.size = false, team, int32(rank), int32(size)
		if team != otf2.None {
			f.outer, t.task = t.task, 0
		}
		t.begin(f, time)
	}
}

// startTask numbers a task by the thread that runs it, since runtimes do not tell which creation it is of.
func (t *track) startTask(f *frame) {
	if region := t.region(); region != nil {
		t.generation = max(1, t.generation+1)
		f.team, f.rank, f.task, f.outer, t.task = region.team, region.rank, t.generation, t.task, t.generation
	}
}

func (t *track) writeTask(kind otf2.Kind, f *frame, task uint32, time otf2.Time) {
	e := &t.event
	e.Comm, e.Peer, e.ID = f.team, f.rank, uint64(task)
	t.emit(kind, time)
}

func (t *track) beginOnTeam(f *frame, time otf2.Time) {
	if f.task != 0 {
		t.writeTask(otf2.ThreadTaskSwitch, f, f.task, time)
		return
	}
	if f.rank == 0 {
		e := &t.event
		e.Paradigm, e.Count = otf2.OpenMP, uint32(f.size)
		t.emit(otf2.ThreadFork, max(f.entered, t.From))
	}
	t.event.Comm = f.team
	t.emit(otf2.ThreadTeamBegin, time)
}

func (t *track) finishOnTeam(f *frame, time otf2.Time) {
	if t.task = f.outer; f.task != 0 {
		t.writeTask(otf2.ThreadTaskComplete, f, f.task, time)
		t.writeTask(otf2.ThreadTaskSwitch, f, f.outer, time)
		return
	}
	t.event.Comm = f.team
	if t.emit(otf2.ThreadTeamEnd, time); f.rank == 0 {
		t.event.Paradigm = otf2.OpenMP
		t.emit(otf2.ThreadJoin, time)
	}
}
