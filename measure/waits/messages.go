package waits

import (
	"cmp"
	"math"
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/clock"
	"cubist/measure/waits/internal/paged"
	"cubist/measure/waits/mesh"
)

// A message tells a receiver's partition of a send.
type message struct {
	time, enter, leave otf2.Time // of the send and its call
	// The call that completes the send, if it can wait for a receiver.
	blockedFrom, blockedTo otf2.Time
	blocked                ref
	sender                 ref
	envelope
	event int32 // in the clock's graph
	empty bool
}

// A remoteOffer is a wait that another partition has found.
type remoteOffer struct {
	offer
	location otf2.LocationID
}

// matchMessages gives the k-th receive that was posted with an envelope the k-th send with it.
func (p *partition) matchMessages() {
	for i := range p.processes {
		p.queueReceives(i)
	}
	var replies paged.List[remoteOffer]
	mesh.StreamWith(p.peer, p.flushGraph, func(post func(int, message)) {
		for i := range p.processes {
			p.postSends(i, post)
		}
	}, func(m *message) { p.match(m, &replies) })
	p.tally[unmatchedReceives] += int64(p.receives.Len()) - p.tally[messages]
	p.sends.Free()
	if p.graph != nil {
		p.receives.Free()
	}
	for i := range p.processes {
		p.processes[i].channels = channels{}
	}
	mesh.Stream(p.peer, func(post func(int, remoteOffer)) {
		for i, reply := range replies.All() {
			post(p.ownerOf(reply.location), *reply)
			replies.Release(i)
		}
	}, func(o *remoteOffer) { p.offer(o.offer) })
	replies.Free()
}

// inOrder returns the indexes of a span by their times, or nil if that is how they stand.
func inOrder(items span, time func(int32) otf2.Time) []int32 {
	sorted, last := true, otf2.Time(0)
	for i := items.from; i < items.to && sorted; i++ {
		t := time(i)
		sorted, last = i == items.from || t >= last, t
	}
	if sorted {
		return nil
	}
	type timed struct {
		time  otf2.Time
		index int32
	}
	all := make([]timed, 0, items.to-items.from)
	for i := items.from; i < items.to; i++ {
		all = append(all, timed{time(i), i})
	}
	slices.SortFunc(all, func(a, b timed) int { return cmp.Or(cmp.Compare(a.time, b.time), int(a.index-b.index)) })
	order := make([]int32, len(all))
	for n, t := range all {
		order[n] = t.index
	}
	return order
}

// nth returns the n-th index of a span in an order from inOrder.
func (s span) nth(order []int32, n int32) int32 {
	if order == nil {
		return s.from + n
	}
	return order[n]
}

func (s span) len() int32 { return s.to - s.from }

// queueReceives links the receives of each channel of a process, in the order of their posting. In the clock's graph
// they are the first events, and so keep their indexes.
func (p *partition) queueReceives(line int) {
	pr := &p.processes[line]
	posting := func(i int32) otf2.Time {
		r := p.receives.At(i)
		if r.posted == otf2.None {
			return p.enterOf(r.visit)
		}
		return p.enterOf(r.posted)
	}
	var order []int32
	latest := slices.Repeat([]otf2.Time{math.MinInt64}, len(pr.channels.list))
	for i := pr.receives.from; i < pr.receives.to && order == nil; i++ {
		channel, time := p.receives.At(i).state, posting(i)
		if time < latest[channel] {
			order = inOrder(pr.receives, posting)
		}
		latest[channel] = time
	}
	for n := pr.receives.len() - 1; n >= 0; n-- {
		i := pr.receives.nth(order, n)
		r := p.receives.At(i)
		c := &pr.channels.list[r.state]
		r.state, c.head = c.head, i
	}
	for i := pr.receives.from; i < pr.receives.to && p.graph != nil; i++ {
		r := p.receives.At(i)
		p.graph.Event(line, p.enterOf(r.visit)+p.ticks(r.time), r.visit)
	}
}

func (p *partition) postSends(line int, post func(int, message)) {
	pr := &p.processes[line]
	var order []int32
	if len(pr.locations) > 1 {
		order = inOrder(pr.sends, func(i int32) otf2.Time {
			s := p.sends.At(i)
			return p.enterOf(s.visit) + p.ticks(s.time)
		})
	}
	for n := range pr.sends.len() {
		i := pr.sends.nth(order, n)
		if order == nil && n%1024 == 0 {
			p.sends.Release(i)
		}
		s := p.sends.At(i)
		if s.route == otf2.None {
			continue
		}
		var m message
		if m.envelope, m.empty = pr.channels.list[s.route>>1].envelope, s.route&1 != 0; m.peer == otf2.None {
			p.tally[unmatchedSends]++
			continue
		}
		m.enter, m.leave, m.sender = p.enterOf(s.visit), p.leaveOf(s.visit), pr.ref(s.visit)
		if m.time = m.enter + p.ticks(s.time); s.completed != otf2.None && p.classOf(s.completed) == mpiBlocking {
			m.blockedFrom, m.blockedTo, m.blocked = p.enterOf(s.completed), p.leaveOf(s.completed), pr.ref(s.completed)
		}
		if p.graph != nil {
			m.event = p.graph.Event(line, m.time, s.visit)
		}
		post(p.ownerOf(m.peer), m)
	}
}

func (p *partition) match(m *message, replies *paged.List[remoteOffer]) {
	pr, from := p.processOf(m.peer), p.master(m.sender.location)
	c := pr.channels.find(envelope{from, m.comm, m.tag})
	if c == nil || c.head == otf2.None {
		p.tally[unmatchedSends]++
		return
	}
	index, r := c.head, p.receives.At(c.head)
	enter := p.enterOf(r.visit)
	received := enter + p.ticks(r.time)
	c.head, r.state = r.state, matched-int32(from)
	p.tally[messages]++
	p.tally.checkOrder(reversedMessages, m.time, received)
	if p.graph != nil {
		p.graph.Connect(p.graphRef(m.sender.location, m.event), p.graphRef(m.peer, index), p.latency(m.time, received))
		return
	}
	if r.time = p.brief(m.time - enter); m.enter > enter && p.classOf(r.visit) != mpiTest {
		p.offerLateSender(lateSender, r.visit, m)
	}
	if r.posted == otf2.None {
		return
	}
	// A trace does not say what a probe found, but as a rule it is the next message that its thread receives.
	if probe := r.posted - 1; m.time <= p.leaveOf(probe) && p.classOf(probe) == mpiProbe {
		p.offerLateSender(probeWait, probe, m)
	}
	if posted := p.enterOf(r.posted); m.blockedFrom < posted && posted < m.blockedTo {
		left := p.leaveOf(r.posted)
		o := offer{
			metric: lateReceiver, ticks: posted - m.blockedFrom, visit: m.blocked.visit, cause: pr.ref(r.posted),
			completion: min(0, m.blockedTo-left), causeCompletion: max(0, left-m.blockedTo), empty: m.empty,
		}
		if p.ownerOf(m.blocked.location) == p.peer.Self {
			p.offer(o)
		} else {
			replies.Append(remoteOffer{o, m.blocked.location})
		}
	}
}

func (p *partition) offerLateSender(kind metric, visit int32, m *message) {
	leave := p.leaveOf(visit)
	p.offer(offer{
		metric: kind, ticks: min(m.enter, leave) - p.enterOf(visit), visit: visit, cause: m.sender, empty: m.empty,
		completion: max(0, leave-m.leave), causeCompletion: max(0, m.leave-leave),
	})
}

func (p *partition) graphRef(l otf2.LocationID, event int32) clock.Ref {
	return clock.Ref{Partition: p.owner[l], Event: event}
}

func (p *partition) flushGraph() {
	if p.graph != nil {
		p.graph.Flush()
	}
}

// latency is the time that a correction leaves between a send and its receive: a microsecond, unless it was faster.
func (p *partition) latency(sent, received otf2.Time) float32 {
	usual := float32(p.trace.Clock.TicksPerSecond) / 1e6
	if received < sent {
		return usual
	}
	return min(usual, float32(received-sent))
}
