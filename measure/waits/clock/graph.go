package clock

import (
	"cmp"
	"math"
	"slices"

	"cubist/measure/waits/internal/paged"
	"cubist/measure/waits/mesh"
)

// A Ref names an event in any partition's graph.
type Ref struct{ Partition, Line, Event int32 }

// A Graph is a partition's share of the events that send or receive.
type Graph struct {
	peer      *mesh.Peer
	origin    int64 // the time from which bounds count
	lines     []line
	processes int
	wires     *mesh.Mailbox[wire]
	runnable  []int32
}

// A line is the events of a process, or those of a hub. A hub has no clock. It stands for a collective operation:
// each of its sends follows all of its receives so far.
type line struct {
	events paged.List[event]
	order  []int32 // of a process's events, by time
	next   int32   // how many have been replayed
	// The last time at which the shift of a process jumped, and to what. For a hub, only the latest bound so far.
	jumped int64
	shift  float64
}

type event struct {
	time int64
	// bound is the earliest corrected time of a receive, and later its corrected time; for a send it is the latest.
	bound   float64
	partner Ref
	order   int32
	latency float32
	role    role
}

type role uint8

const (
	unconnected role = iota
	sending
	awaiting
	received
)

type wire struct {
	at, partner Ref
	latency     float32
	role        role
}

// NewGraph returns a graph whose first lines are those of the partition's processes.
func NewGraph(peer *mesh.Peer, processes int, origin int64) *Graph {
	return &Graph{
		peer: peer, origin: origin, lines: make([]line, processes), processes: processes, wires: mesh.NewMailbox[wire](peer),
	}
}

// Event adds an event to a line. Of events at the same time, that with the lower order comes first.
func (g *Graph) Event(line int32, time int64, order int32) Ref {
	return Ref{int32(g.peer.Self), line, g.lines[line].events.Append(event{time: time, order: order, bound: math.Inf(1)})}
}

// Hub adds a line for one collective operation.
func (g *Graph) Hub() int32 {
	g.lines = append(g.lines, line{shift: math.Inf(-1)})
	return int32(len(g.lines) - 1)
}

// Connect demands that a receive follows a send by so many ticks. It takes effect at the next Flush.
func (g *Graph) Connect(send, receive Ref, latency float32) {
	const margin = 0.25 // for rounding
	latency = max(latency, margin)
	g.wires.Post(int(send.Partition), wire{send, receive, latency, sending})
	g.wires.Post(int(receive.Partition), wire{receive, send, latency, awaiting})
}

// Flush takes a round with all partitions.
func (g *Graph) Flush() {
	g.wires.Deliver(mesh.Idle, func(w *wire) {
		e := g.event(w.at)
		e.partner, e.latency, e.role = w.partner, w.latency, w.role
	})
}

func (g *Graph) event(r Ref) *event { return g.lines[r.Line].events.At(r.Event) }

// Solve returns the clock of each of the partition's processes. All partitions call it together.
func (g *Graph) Solve() []Clock {
	for i := range g.processes {
		g.lines[i].sort()
	}
	g.forward()
	g.limitSends()
	clocks := make([]Clock, g.processes)
	for i := range clocks {
		clocks[i] = g.smooth(&g.lines[i])
		g.lines[i] = line{}
	}
	return clocks
}

func (l *line) sort() {
	l.order = make([]int32, l.events.Len())
	for i := range l.order {
		l.order[i] = int32(i)
	}
	slices.SortFunc(l.order, func(i, j int32) int {
		a, b := l.events.At(i), l.events.At(j)
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.order, b.order), cmp.Compare(a.role, b.role))
	})
}

// nth returns the index of a line's n-th event.
func (l *line) nth(n int32) int32 {
	if l.order == nil {
		return n
	}
	return l.order[n]
}
