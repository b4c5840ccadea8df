package waits

import (
	"cmp"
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
		p.fillInbox(&p.processes[i])
	}
	var replies paged.List[remoteOffer]
	mesh.StreamWith(p.peer, p.flushGraph, func(post func(int, message)) {
		for i := range p.processes {
			p.postSends(&p.processes[i], post)
		}
	}, func(m *message) { p.match(m, &replies) })
	p.tally[unmatchedReceives] += int64(p.receives.Len()) - p.tally[messages]
	p.sends = paged.List[send]{}
	for i := range p.processes {
		p.processes[i].inbox = inbox{}
	}
	mesh.Stream(p.peer, func(post func(int, remoteOffer)) {
		for i, reply := range replies.All() {
			post(p.ownerOf(reply.location), *reply)
			replies.Release(i)
		}
	}, func(o *remoteOffer) { p.offer(o.offer) })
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

func (p *partition) fillInbox(pr *process) {
	order := inOrder(pr.receives, func(i int32) otf2.Time {
		r := p.receives.At(i)
		if r.posted == otf2.None {
			return p.visits.At(r.visit).enter
		}
		return p.visits.At(r.posted).enter
	})
	for n := pr.receives.len() - 1; n >= 0; n-- {
		i := pr.receives.nth(order, n)
		r := p.receives.At(i)
		head := pr.inbox.insert(r.envelope)
		r.next, *head = *head, i
	}
}

func (p *partition) postSends(pr *process, post func(int, message)) {
	var order []int32
	if len(pr.locations) > 1 {
		order = inOrder(pr.sends, func(i int32) otf2.Time { return p.sends.At(i).time })
	}
	for n := range pr.sends.len() {
		i := pr.sends.nth(order, n)
		if order == nil {
			p.sends.Release(i)
		}
		s := p.sends.At(i)
		if s.cancelled {
			continue
		}
		if s.peer == otf2.None {
			p.tally[unmatchedSends]++
			continue
		}
		v := p.visits.At(s.visit)
		m := message{time: s.time, enter: v.enter, leave: v.leave, sender: pr.ref(s.visit), envelope: s.envelope, empty: s.empty}
		if s.completed != otf2.None && p.classOf(s.completed) == mpiBlocking {
			c := p.visits.At(s.completed)
			m.blockedFrom, m.blockedTo, m.blocked = c.enter, c.leave, pr.ref(s.completed)
		}
		if p.graph != nil {
			m.event = p.graph.Event(p.line(m.sender.location), s.time, s.visit).Event
		}
		post(p.ownerOf(s.peer), m)
	}
}

func (p *partition) match(m *message, replies *paged.List[remoteOffer]) {
	pr := p.processOf(m.peer)
	head := pr.inbox.find(envelope{p.master(m.sender.location), m.comm, m.tag})
	if head == nil || *head == otf2.None {
		p.tally[unmatchedSends]++
		return
	}
	r := p.receives.At(*head)
	received := r.time
	if *head, r.next, r.time = r.next, matchedFull, m.time; m.empty {
		r.next = matchedEmpty
	}
	p.tally[messages]++
	p.tally.checkOrder(reversedMessages, m.time, received)
	if p.graph != nil {
		to := p.graph.Event(p.line(m.peer), received, r.visit)
		p.graph.Connect(p.graphRef(m.sender.location, m.event), to, p.latency(m.time, received))
		return
	}
	if v := p.visits.At(r.visit); m.enter > v.enter && p.classOf(r.visit) != mpiTest {
		p.offerLateSender(lateSender, r.visit, m)
	}
	if r.posted == otf2.None {
		return
	}
	// A trace does not say what a probe found, but as a rule it is the next message that its thread receives.
	if probe := r.posted - 1; p.classOf(probe) == mpiProbe && m.time <= p.visits.At(probe).leave {
		p.offerLateSender(probeWait, probe, m)
	}
	if posted := p.visits.At(r.posted); m.blockedFrom < posted.enter && posted.enter < m.blockedTo {
		replies.Append(remoteOffer{offer{
			metric: lateReceiver, ticks: posted.enter - m.blockedFrom, visit: m.blocked.visit, cause: pr.ref(r.posted),
			completion: min(0, m.blockedTo-posted.leave), causeCompletion: max(0, posted.leave-m.blockedTo), empty: m.empty,
		}, m.blocked.location})
	}
}

func (p *partition) offerLateSender(kind metric, visit int32, m *message) {
	v := p.visits.At(visit)
	p.offer(offer{
		metric: kind, ticks: min(m.enter, v.leave) - v.enter, visit: visit, cause: m.sender, empty: m.empty,
		completion: max(0, v.leave-m.leave), causeCompletion: max(0, m.leave-v.leave),
	})
}

func (p *partition) graphRef(l otf2.LocationID, event int32) clock.Ref {
	return clock.Ref{Partition: p.owner[l], Line: p.line(l), Event: event}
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
