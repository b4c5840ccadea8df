//go:build linux && amd64 && cgo

package rings

import (
	"cubist/measure/otf2"
)

// A frame is a node that is open. The stack keeps the events balanced, whatever the ring has lost.
type frame struct {
	node   int32
	region otf2.RegionID
	role   otf2.Role
	// An implied frame has no events in the ring, like a function that was found by unwinding. It lasts as long as the
	// frame inside it, so that the time between two of those stays with the same call path as in the profile.
	implied bool
	waiting bool // it is a parallel region whose team is not known yet, so nothing is written of it
	entered otf2.Time

	team        otf2.CommID // of a parallel region, or None
	rank, size  int32       // in the team
	lock, order uint32      // that a critical section holds; the order is 0 for none
	task, outer uint32      // a task's generation, or 0, and that of the task that it has interrupted
}

func (t *track) top() *frame {
	if len(t.stack) == 0 {
		return &frame{node: otf2.None, entered: t.time}
	}
	return &t.stack[len(t.stack)-1]
}

func (t *track) enter(index int32, time otf2.Time) {
	n, depth := &t.nodes[index], len(t.stack)
	if depth > 0 && t.stack[depth-1].waiting {
		t.startTeam(otf2.None, 0, 0, time)
	}
	// A recursive task shares the node of an outer one, but here it lies where it runs.
	if (depth == 0 || t.stack[depth-1].node != n.parent) && (n.role != otf2.RoleTask || n.open == 0) {
		t.reach(n.parent, time)
	}
	t.push(index, time, false)
}

// reach makes a node the top of the stack.
func (t *track) reach(index int32, time otf2.Time) {
	switch {
	case index == otf2.None:
		t.unwind(0, time)
	case t.nodes[index].open > 0:
		t.unwind(t.depthOf(index)+1, time)
	default:
		t.reach(t.nodes[index].parent, time)
		t.push(index, time, true)
	}
}

func (t *track) push(index int32, time otf2.Time, implied bool) {
	n, f := &t.nodes[index], t.addFrame(index, time)
	f.implied = implied
	if n.plain && !t.early {
		t.writer.Enter(time, n.region)
		return
	}
	f.waiting = n.role == otf2.RoleParallel && !implied
	if n.role == otf2.RoleTask {
		t.startTask(f)
	}
	t.begin(f, time)
}

func (t *track) addFrame(index int32, time otf2.Time) *frame {
	n := &t.nodes[index]
	n.open++
	// A literal would be built in small stores and copied in wide loads, which stalls the processor.
	t.stack = append(t.stack, frame{})
	f := &t.stack[len(t.stack)-1]
	f.node, f.region, f.role, f.entered, f.team = index, n.region, n.role, time, otf2.None
	return f
}

func (t *track) depthOf(index int32) (depth int) {
	for depth = len(t.stack) - 1; depth >= 0 && t.stack[depth].node != index; {
		depth--
	}
	return depth
}

func (t *track) leave(index int32, time otf2.Time) {
	n := &t.nodes[index]
	if last := len(t.stack) - 1; n.plain && last > 0 && t.stack[last].node == index && !t.stack[last-1].implied && !t.early {
		n.open--
		t.stack = t.stack[:last]
		t.writer.Leave(time, n.region)
		return
	}
	depth := t.depthOf(index)
	if depth < 0 { // it was throttled when it began
		return
	}
	for depth > 0 && t.stack[depth-1].implied {
		depth--
	}
	t.unwind(depth, time)
}

// unwind leaves all but so many frames.
func (t *track) unwind(depth int, time otf2.Time) {
	for last := len(t.stack) - 1; last >= depth; last-- {
		f := &t.stack[last]
		n := &t.nodes[f.node]
		if n.open--; n.plain && !t.early {
			t.writer.Leave(time, f.region)
		} else if !f.waiting {
			t.finish(f, time)
		}
		if t.stack = t.stack[:last]; last == 0 && t.sequence != 0 {
			t.writeThread(otf2.ThreadEnd, t.sequence, time)
			t.sequence = 0
		}
	}
}

// begin writes the events that open a frame.
func (t *track) begin(f *frame, time otf2.Time) {
	if t.early || f.waiting {
		return
	}
	if f.role == roleParameter {
		value := *t.values[f.node]
		value.Time = time
		t.writer.Write(&value)
	}
	if f.team != otf2.None {
		t.beginOnTeam(f, time)
	}
	if f.region != otf2.None {
		t.writeCounters(time)
		t.writer.Enter(time, f.region)
	}
}

// finish writes the events that close a frame.
func (t *track) finish(f *frame, time otf2.Time) {
	if f.order != 0 {
		t.writeLock(otf2.ThreadReleaseLock, f.lock, f.order, time)
	}
	if f.region != otf2.None && !t.early {
		t.writeCounters(time)
		t.writer.Leave(time, f.region)
	}
	if f.team != otf2.None {
		t.finishOnTeam(f, time)
	}
}

func (t *track) writeCounters(time otf2.Time) {
	if len(t.totals) > 0 {
		t.event.Values = t.totals
		t.emit(otf2.MetricValues, time)
	}
}
