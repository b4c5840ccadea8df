package clock

import (
	"math"

	"cubist/measure/waits/internal/paged"
	"cubist/measure/waits/mesh"
)

// A Ref names an event in any partition's graph.
type Ref struct{ Partition, Event int32 }

// A Graph is a partition's share of the events that send or receive.
type Graph struct {
	peer      *mesh.Peer
	origin    int64 // the time from which bounds count
	events    paged.List[event]
	lines     paged.List[line] // first those of the processes
	processes int32
	runs      [][]run           // by process
	order     paged.List[int32] // the events of one process after another, by time
	wires     *mesh.Mailbox[wire]
	runnable  []int32
}

// A line is the events of a process, or those of a hub. A hub has no clock. It stands for a collective operation:
// each of its sends follows all of its receives so far.
type line struct {
	run        // in the graph's order; for a hub, in its events
	next int32 // the first that is yet to be replayed
	// The last time at which the shift of a process jumped, and to what. For a hub, only the latest bound so far.
	jumped int64
	shift  float64
}

// A run is the indexes from one up to another, of events that are in order.
type run struct{ from, to int32 }

type event struct {
	time int64
	// bound is the latest corrected time of a send. For a receive it is the earliest, and later its corrected time.
	// Before that, if a line is held up by the receive, it is the number of the line.
	bound   float64
	partner Ref
	latency float32
	rank    uint32 // among the events at its time; it ends with the role
}

const roleBits = 2

func (e *event) role() role { return role(e.rank & (1<<roleBits - 1)) }

func (e *event) cast(r role) { e.rank += uint32(r) - uint32(e.role()) }

func (e *event) precedes(other *event) bool {
	return e.time < other.time || e.time == other.time && e.rank < other.rank
}

type role uint8

const (
	unconnected role = iota
	sending
	awaiting
	received
)

type wire struct {
	event   int32
	partner Ref
	latency float32
	role    role
}

// NewGraph returns a graph for so many processes of a partition.
func NewGraph(peer *mesh.Peer, processes int, origin int64) *Graph {
	g := &Graph{
		peer: peer, origin: origin, processes: int32(processes), runs: make([][]run, processes), wires: mesh.NewMailbox[wire](peer),
	}
	g.lines.Extend(g.processes)
	return g
}

// Len returns the number of events, which is that of the next one.
func (g *Graph) Len() int32 { return g.events.Len() }

// Event adds an event to a process, and returns its number. Of those at the same time, that with the lower order, which
// must be below 2³⁰, comes first. It is cheapest to add many events of one process in a row, and by time.
func (g *Graph) Event(process int, time int64, order int32) int32 {
	n, e, runs := g.Len(), g.add(), g.runs[process]
	e.time, e.rank = time, uint32(order)<<roleBits
	if last := len(runs) - 1; last >= 0 && runs[last].to == n && !e.precedes(g.events.At(n-1)) {
		runs[last].to++
	} else {
		g.runs[process] = append(runs, run{n, n + 1})
	}
	return n
}

func (g *Graph) add() *event {
	e := g.events.Next()
	*e = event{bound: math.Inf(1)}
	return e
}

// Hub adds a line for one collective operation.
func (g *Graph) Hub() {
	g.lines.Append(line{run: run{g.Len(), g.Len()}, next: g.Len(), shift: math.Inf(-1)})
}

// HubEvent adds an event to the hub that has just been added.
func (g *Graph) HubEvent() Ref {
	g.add()
	g.lines.At(g.lines.Len() - 1).to = g.Len()
	return Ref{int32(g.peer.Self), g.Len() - 1}
}

// Connect demands that a receive follows a send by so many ticks. It takes effect at the next Flush.
func (g *Graph) Connect(send, receive Ref, latency float32) {
	const margin = 0.25 // for rounding
	latency = max(latency, margin)
	*g.wires.Next(int(send.Partition)) = wire{send.Event, receive, latency, sending}
	*g.wires.Next(int(receive.Partition)) = wire{receive.Event, send, latency, awaiting}
}

// Flush takes a round with all partitions.
func (g *Graph) Flush() {
	g.wires.Deliver(mesh.Idle, func(w *wire) {
		e := g.events.At(w.event)
		e.partner, e.latency = w.partner, w.latency
		e.cast(w.role)
	})
}

// Solve returns the clock of each of the partition's processes, and empties the graph. All partitions call it together.
func (g *Graph) Solve() []Clock {
	for process, runs := range g.runs {
		l := g.lines.At(int32(process))
		l.from, l.next = g.order.Len(), g.order.Len()
		g.merge(runs)
		l.to = g.order.Len()
	}
	g.forward()
	g.limitSends()
	clocks := make([]Clock, g.processes)
	for process := range g.processes {
		clocks[process] = g.smooth(g.lines.At(process))
	}
	g.events.Free()
	g.lines.Free()
	g.order.Free()
	return clocks
}

// merge appends the events of some runs to the order. It makes a heap of them, with the earliest event on top.
func (g *Graph) merge(runs []run) {
	precedes := func(a, b int) bool { return g.events.At(runs[a].from).precedes(g.events.At(runs[b].from)) }
	sink := func(at int) {
		for child := 2*at + 1; child < len(runs); at, child = child, 2*child+1 {
			if child+1 < len(runs) && precedes(child+1, child) {
				child++
			}
			if !precedes(child, at) {
				return
			}
			runs[at], runs[child] = runs[child], runs[at]
		}
	}
	for at := len(runs)/2 - 1; at >= 0; at-- {
		sink(at)
	}
	for ; len(runs) > 0; sink(0) {
		*g.order.Next() = runs[0].from
		if runs[0].from++; runs[0].from == runs[0].to {
			runs[0], runs = runs[len(runs)-1], runs[:len(runs)-1]
		}
	}
}

// nth returns the event at a place in the order.
func (g *Graph) nth(n int32) *event { return g.events.At(*g.order.At(n)) }
