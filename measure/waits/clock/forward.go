package clock

import (
	"math"

	"cubist/measure/waits/mesh"
)

// A limit tells an event of its bound.
type limit struct {
	bound float64
	to    Ref
}

// carefulBreaks is how many cycles are broken one at a time. Only messages that were matched wrongly form any.
const carefulBreaks = 1000

// forward replays all lines in causal order, and leaves its corrected time in each receive.
func (g *Graph) forward() {
	box := mesh.NewMailbox[limit](g.peer)
	for i := range g.lines {
		g.runnable = append(g.runnable, int32(i))
	}
	for breaks := 0; ; breaks++ {
		for vote := mesh.Busy; vote != mesh.Idle; {
			for len(g.runnable) > 0 {
				last := len(g.runnable) - 1
				id := g.runnable[last]
				g.runnable = g.runnable[:last]
				g.run(id, box)
			}
			if vote = mesh.Idle; box.Posted() > 0 {
				vote = mesh.Busy
			}
			vote = box.Deliver(vote, g.arrive)
		}
		if !g.breakCycle(breaks >= carefulBreaks) {
			return
		}
	}
}

func (g *Graph) arrive(m *limit) {
	l, e := &g.lines[m.to.Line], g.event(m.to)
	if e.role != awaiting {
		return
	}
	if e.role, e.bound = received, m.bound; l.next < l.events.Len() && l.nth(l.next) == m.to.Event {
		g.runnable = append(g.runnable, m.to.Line)
	}
}

// run replays a line up to the first receive whose send is yet to be replayed.
func (g *Graph) run(id int32, box *mesh.Mailbox[limit]) {
	l, isHub := &g.lines[id], int(id) >= g.processes
	for ; l.next < l.events.Len(); l.next++ {
		e := l.events.At(l.nth(l.next))
		recorded, now := float64(e.time-g.origin), l.shift
		if !isHub {
			now = recorded + faded(l.shift, e.time-l.jumped)
		}
		switch e.role {
		case awaiting:
			return
		case sending:
			if m := (limit{now + float64(e.latency), e.partner}); int(m.to.Partition) == g.peer.Self {
				g.arrive(&m)
			} else {
				box.Post(int(m.to.Partition), m)
			}
		case received:
			switch {
			case e.bound <= now:
				e.bound = now
			case isHub:
				l.shift = e.bound
			default:
				l.jumped, l.shift = e.time, e.bound-recorded
			}
		}
	}
}

func faded(shift float64, ticks int64) float64 {
	if shift == 0 {
		return 0
	}
	return max(0, shift-fade*float64(ticks))
}

// breakCycle lets the earliest receive that still waits go on without its send, or all that wait. It reports whether
// there was any.
func (g *Graph) breakCycle(all bool) bool {
	earliest := mesh.Idle
	for i := range g.processes {
		if l := &g.lines[i]; l.next < l.events.Len() {
			earliest = min(earliest, l.events.At(l.nth(l.next)).time, mesh.Idle-1)
		}
	}
	if earliest = g.peer.Least(earliest); earliest == mesh.Idle {
		return false
	}
	for i := range g.processes {
		l := &g.lines[i]
		for n := l.next; n < l.events.Len() && (all || n == l.next); n++ {
			if all || l.events.At(l.nth(n)).time <= earliest {
				g.arrive(&limit{math.Inf(-1), Ref{Line: int32(i), Event: l.nth(n)}})
			}
		}
	}
	return true
}
