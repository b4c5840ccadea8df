package waits

import "cubist/measure/otf2"

// A task is named by its creator. Generation 0 is a thread's implicit task.
type task struct {
	team       otf2.CommID
	creator    int32
	generation uint64
}

// taskStacks keeps the stacks of the tasks that a thread has suspended.
type taskStacks struct {
	current   task // the zero value for the implicit task
	suspended map[task]suspension
	spare     [][]frame
}

type suspension struct {
	stack []frame
	since otf2.Time
}

// switchTask changes stacks. Tasks appear below their parallel region wherever they run, so that the time of a barrier
// or a task wait is what the thread spent without work.
func (s *scanner) switchTask(next task, at otf2.Time) {
	t := &s.tasks
	if next.generation == 0 {
		next = task{}
	}
	if next == t.current {
		return
	}
	s.advance(at)
	base := s.stack[0].call
	if t.current == (task{}) {
		base = s.top().call
		if m := s.stack[s.teamDepth()].team; m != nil && m.parallel != nowhere {
			base = m.parallel
		}
	}
	if t.suspended == nil {
		t.suspended = map[task]suspension{}
	}
	if len(s.stack) > 1 || t.current == (task{}) {
		t.suspended[t.current] = suspension{s.stack, at}
	} else {
		t.spare = append(t.spare, s.stack[:0])
	}
	t.current, s.stack = next, nil
	if resumed, ok := t.suspended[next]; ok {
		delete(t.suspended, next)
		s.stack = resumed.stack
		s.top().away += at - resumed.since
		return
	}
	if last := len(t.spare) - 1; last >= 0 {
		s.stack, t.spare = t.spare[last], t.spare[:last]
	}
	s.stack = append(s.stack, frame{region: otf2.None, call: base, charged: nowhere, visit: otf2.None})
}

// dropTasks returns to the implicit task, if the trace has not.
func (s *scanner) dropTasks(at otf2.Time) {
	if s.tasks.current != (task{}) {
		s.unwind(1, at)
		s.switchTask(task{}, at)
	}
}
