package waits

import (
	"math"
	"slices"

	"cubist/measure/otf2"
)

// A pattern says who depends on whom in a collective operation.
type pattern uint8

const (
	unknownPattern pattern = iota // the sizes that each pair exchanges are not recorded
	everyone
	allToAll
	oneToAll
	allToOne
	prefix
)

var patterns = [256]pattern{
	otf2.Barrier:   everyone,
	otf2.Allreduce: allToAll, otf2.Allgather: allToAll, otf2.Allgatherv: allToAll, otf2.Alltoall: allToAll,
	otf2.ReduceScatter: allToAll, otf2.ReduceScatterBlock: allToAll,
	otf2.Bcast: oneToAll, otf2.Scatter: oneToAll, otf2.Scatterv: oneToAll,
	otf2.Reduce: allToOne, otf2.Gather: allToOne, otf2.Gatherv: allToOne,
	otf2.Scan: prefix, otf2.Exscan: prefix,
}

// A meeting is one collective operation, with its guests by rank.
type meeting struct {
	*host
	guests              []*seat
	pattern             pattern
	waiting, completing metric
}

func (m *meeting) isSender(g *seat) bool {
	return m.pattern == everyone || g.sends && (g.root || m.pattern != oneToAll)
}

func (m *meeting) isReceiver(g *seat) bool {
	return m.pattern == everyone || g.receives && (g.root || m.pattern != allToOne)
}

// hold judges a meeting. If some members are missing, the others still get the waits that they caused each other.
func (h *host) hold(guests []*seat) {
	first := guests[0]
	comm := h.commOf(first.venue)
	party := h.party(comm)
	agreed := !slices.ContainsFunc(guests, func(g *seat) bool { return g.op != first.op })
	if h.tally[meetings]++; !agreed || len(guests) != party.size {
		h.tally[brokenMeetings]++
	}
	m := meeting{host: h, guests: guests}
	if m.classify(first); !agreed || m.pattern == unknownPattern {
		return
	}
	switch {
	case party.divide > 0:
		split, _ := slices.BinarySearchFunc(guests, party.divide, func(g *seat, rank int32) int { return int(g.rank - rank) })
		m.judgeFlow(guests[:split], guests[split:])
		m.judgeFlow(guests[split:], guests[:split])
	case m.pattern == prefix:
		m.judgePrefix()
	case first.kind == nonBlocking || !m.judgeTogether(comm):
		m.judgeFlow(guests, guests)
	}
}

func (m *meeting) classify(g *seat) {
	switch m.pattern = everyone; {
	case g.kind == starting:
		m.completing = initCompletion
	case g.kind == finishing:
		m.waiting = finalizeWait
	case g.kind == window && g.op == otf2.Barrier:
		m.waiting = waitAtFence
	case g.kind == window && g.op == otf2.CreateHandle:
		m.waiting = waitAtCreate
	case g.kind == window:
		m.waiting = waitAtFree
	case g.kind == nonBlocking:
		m.pattern, m.waiting = patterns[g.op], nonBlockingWait
	default:
		m.pattern = patterns[g.op]
		m.waiting = [...]metric{
			everyone: barrierWait, allToAll: waitNxN, oneToAll: lateBroadcast, allToOne: earlyReduce, prefix: earlyScan,
		}[m.pattern]
		m.completing = [...]metric{everyone: barrierCompletion, allToAll: completionNxN, prefix: noMetric}[m.pattern]
	}
}

// judgeTogether judges a meeting that synchronizes all its guests, and reports whether that was all there is to do.
func (m *meeting) judgeTogether(comm otf2.CommID) bool {
	if m.pattern != everyone && (m.pattern != allToAll || !slices.ContainsFunc(m.guests, m.isSender)) {
		return false
	}
	last, firstEnd := m.guests[0], m.guests[0].end
	for _, g := range m.guests {
		if firstEnd = min(firstEnd, g.end); g.begin > last.begin {
			last = g
		}
	}
	overlaps, kind := firstEnd >= last.begin, last.kind
	if kind == blocking {
		if m.graph != nil || !overlaps && m.pattern == allToAll {
			return false
		}
		m.tally.checkOrder(reversedMeetings, last.begin, firstEnd)
	}
	// MPI does not promise that calls on windows synchronize, nor MPI_Init and MPI_Finalize.
	if m.graph == nil && (overlaps || kind != window) {
		for _, g := range m.guests {
			m.pass(g, last, firstEnd, comm)
		}
	}
	return true
}

// judgeFlow judges the receivers that began before the last of the senders.
func (m *meeting) judgeFlow(senders, receivers []*seat) {
	var last *seat
	for _, g := range senders {
		if m.isSender(g) && (last == nil || g.begin > last.begin) {
			last = g
		}
	}
	if last == nil {
		return
	}
	if m.graph != nil {
		m.connect(senders, receivers, last.begin)
		return
	}
	waits := func(g *seat) bool { return m.isReceiver(g) && g.waitsFrom < last.begin }
	firstEnd, anyEnd := otf2.Time(math.MaxInt64), otf2.Time(math.MaxInt64)
	for _, g := range receivers {
		if m.isReceiver(g) {
			anyEnd = min(anyEnd, g.end)
		}
		if waits(g) {
			firstEnd = min(firstEnd, g.end)
		}
	}
	if m.tally.checkOrder(reversedMeetings, last.begin, anyEnd); firstEnd == math.MaxInt64 {
		return
	}
	if m.pattern != oneToAll {
		firstEnd = min(firstEnd, last.end)
	}
	for _, g := range receivers {
		if waits(g) || g == last {
			m.pass(g, last, firstEnd, otf2.None)
		}
	}
}

func (m *meeting) judgePrefix() {
	var last *seat
	lead := otf2.Time(0)
	if m.graph != nil {
		m.graph.Hub()
	}
	for _, g := range m.guests {
		if last != nil && m.isReceiver(g) {
			if lead = max(lead, last.begin-g.end); m.graph != nil {
				m.connectReceiver(g, last.begin)
			} else if g.waitsFrom < last.begin {
				m.pass(g, last, g.end, otf2.None)
			}
		}
		if m.isSender(g) && m.graph != nil {
			m.connectSender(g)
		}
		if m.isSender(g) && (last == nil || g.begin > last.begin) {
			last = g
		}
	}
	m.tally.checkOrder(reversedMeetings, lead, 0)
}

// pass tells a guest how long it waited for the last one, and how long it stayed after the first had left.
func (m *meeting) pass(g, last *seat, firstEnd otf2.Time, comm otf2.CommID) {
	completion := func(g *seat) otf2.Time { return max(0, g.end-max(firstEnd, min(last.begin, g.end))) }
	v := verdict{
		location: g.waiter.location, comm: comm, completing: m.completing,
		metric: m.waiting, visit: g.waiter.visit, cause: last.starter, completion: completion(g),
	}
	if m.waiting != noMetric {
		v.ticks = min(last.begin, g.end) - g.waitsFrom
	}
	if last.waiter == last.starter {
		v.causeCompletion = completion(last)
	}
	g.verdict, g.judged = v, true
}

// connect demands of the corrected clocks that no receiver ends before a sender begins.
func (m *meeting) connect(senders, receivers []*seat, lastBegin otf2.Time) {
	m.graph.Hub()
	for _, g := range senders {
		if m.isSender(g) {
			m.connectSender(g)
		}
	}
	for _, g := range receivers {
		if m.isReceiver(g) {
			m.connectReceiver(g, lastBegin)
		}
	}
}

func (m *meeting) connectSender(g *seat) {
	m.graph.Connect(m.graphRef(g.waiter.location, g.event), m.graph.HubEvent(), 0)
}

func (m *meeting) connectReceiver(g *seat, lastBegin otf2.Time) {
	m.graph.Connect(m.graph.HubEvent(), m.graphRef(g.waiter.location, g.event+1), m.latency(lastBegin, g.end))
}
