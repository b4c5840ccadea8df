package timeline

import (
	"sort"

	"cubist/measure/otf2"
)

// A fork says from which call a location forks teams, from a time on.
type fork struct {
	time Time
	call callID
}

// A task is implicit if it is the zero value.
type task struct {
	team       otf2.CommID
	creator    int32
	generation uint64
}

// threads is what a builder knows of teams and tasks.
type threads struct {
	running   task
	completed bool
	suspended map[task]callID
	inherited map[[2]int32]callID // by the forking location and its call
}

func (b *builder) noteFork(e *otf2.Event) {
	if n := len(b.forks); n == 0 || b.forks[n-1].call != b.walker.call {
		b.forks = append(b.forks, fork{b.walker.time(e.Time), b.walker.call})
	}
}

// target is the call that an event of a team or a task leads to.
func (b *builder) target(e *otf2.Event) callID {
	switch current := b.walker.call; {
	case e.Kind == otf2.ThreadTaskSwitch:
		return b.switchTask(e)
	case b.calls[current].level > 0:
		return current
	case e.Kind == otf2.ThreadTeamBegin:
		return b.inherit(e)
	default:
		return root
	}
}

// switchTask resumes a task where it was suspended. A new one runs below the call that schedules it.
func (b *builder) switchTask(e *otf2.Event) callID {
	if b.suspended == nil {
		b.suspended = map[task]callID{}
	}
	if !b.completed {
		b.suspended[b.running] = b.walker.call
	}
	if b.running, b.completed = (task{}), false; e.ID != 0 {
		b.running = task{e.Comm, e.Peer, e.ID}
	}
	resumed, known := b.suspended[b.running]
	if delete(b.suspended, b.running); !known {
		return b.walker.call
	}
	return resumed
}

// inherit returns the call path from which a worker's team was forked.
func (b *builder) inherit(e *otf2.Event) callID {
	// Only an earlier location is waited for, so that no two wait for each other.
	members := b.index.Members(e.Comm, b.location)
	if len(members) == 0 || members[0] == otf2.None || members[0] >= b.location {
		return root
	}
	forker, time := b.index.build(members[0]), b.walker.time(e.Time)
	if len(forker.forks) == 0 {
		return root
	}
	from := forker.forks[max(0, sort.Search(len(forker.forks), func(i int) bool { return forker.forks[i].time > time })-1)].call
	key := [2]int32{int32(forker.location), int32(from)}
	id, known := b.inherited[key]
	if known {
		return id
	}
	for _, region := range forker.path(from) {
		parent := id
		if id = *b.slot(parent, region, true); id == root {
			id = b.add(call{parent: parent, region: region, kind: Idle})
		}
	}
	if b.inherited == nil {
		b.inherited = map[[2]int32]callID{}
	}
	b.inherited[key] = id
	return id
}
