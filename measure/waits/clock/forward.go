package clock

import (
	"math"

	"cubist/measure/waits/mesh"
)

// A limit tells an event of its bound.
type limit struct {
	bound float64
	event int32
}

// carefulBreaks is how many cycles are broken one at a time. Only messages that were matched wrongly form any.
const carefulBreaks = 1000

// forward replays all lines in causal order, and leaves its corrected time in each receive.
func (g *Graph) forward() {
	box, arrive := mesh.NewMailbox[limit](g.peer), func(m *limit) { g.arrive(g.events.At(m.event), m.bound) }
	for id := range g.lines.Len() {
		g.run(id, box)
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
			vote = box.Deliver(vote, arrive)
		}
		if !g.breakCycle(breaks >= carefulBreaks) {
			return
		}
	}
}

func (g *Graph) arrive(e *event, bound float64) {
	if e.role() != awaiting {
		return
	}
	if !math.IsInf(e.bound, 1) {
		g.runnable = append(g.runnable, int32(e.bound))
	}
	e.bound = bound
	e.cast(received)
}

// run replays a line up to the first receive whose send is yet to be replayed.
func (g *Graph) run(id int32, box *mesh.Mailbox[limit]) {
	l, isHub := g.lines.At(id), id >= g.processes
	for ; l.next < l.to; l.next++ {
		var e *event
		recorded, now := 0.0, l.shift
		if isHub {
			e = g.events.At(l.next)
		} else {
			e = g.nth(l.next)
			recorded = float64(e.time - g.origin)
			now = recorded + faded(l.shift, e.time-l.jumped)
		}
		switch e.role() {
		case awaiting:
			e.bound = float64(id)
			return
		case sending:
			if to, bound := int(e.partner.Partition), now+float64(e.latency); to == g.peer.Self {
				g.arrive(g.events.At(e.partner.Event), bound)
			} else {
				*box.Next(to) = limit{bound, e.partner.Event}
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
		if l := g.lines.At(i); l.next < l.to {
			earliest = min(earliest, g.nth(l.next).time, mesh.Idle-1)
		}
	}
	if earliest = g.peer.Least(earliest); earliest == mesh.Idle {
		return false
	}
	for i := range g.processes {
		l := g.lines.At(i)
		for n := l.next; n < l.to && (all || n == l.next); n++ {
			if all || g.nth(n).time <= earliest {
				g.arrive(g.nth(n), math.Inf(-1))
			}
		}
	}
	return true
}
