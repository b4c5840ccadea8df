package waits

import (
	"math"
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/mesh"
)

// A claim asks the cause of a wait to answer for it.
type claim struct {
	metric     metric
	ticks      otf2.Time
	waiter     otf2.LocationID
	call       callID // that waited
	cause      ref
	causeSince start
	inherited  []legacy  // with whole costs as factors
	work       []portion // of the waiter, since the two last met
}

// A court settles claims. A wait is claimed once all the waits that it caused in turn have been, so the work follows
// the chains of causes and not the order of time, and the partitions meet only as often as a chain crosses them.
type court struct {
	*partition
	mail         *mesh.Mailbox[int64]
	heard        int // sides in this round
	own, arrived claim
	words        []int64
	profile      *profile
	waiters      []otf2.Time // the work of the claim at hand, by call path
	excess       []portion
	legacies     []legacy
	fetched      int32 // keeps the compiler from dropping loads
	sides        []span
	single       causeWork
	recent       []causeWork // by a hash
}

// A causeWork is the interval of a cause. All who wait for it in a collective operation ask for the same few.
type causeWork struct {
	since start
	until int32
	work  []portion
	waits otf2.Time
}

// Among so few, remembering the work of causes costs more than it saves.
const fewProcesses = 4

// A round lasts as long as its slowest partition, so each works out about as many sides of claims in it, be they its own
// or those that it was sent. The words bound the mail.
const sidesPerRound, wordsPerRound = 1 << 13, 1 << 18

// findDelays charges each wait to the work that caused it.
func (p *partition) findDelays() {
	c := &court{
		partition: p, mail: mesh.NewMailbox[int64](p.peer),
		profile: p.newProfile(), waiters: make([]otf2.Time, len(p.calls.nodes)),
		recent: make([]causeWork, min(1+p.stretches.Len()/8, 1<<15)),
	}
	p.chargeIdleThreads()
	p.heirs.open()
	c.sit()
	p.heirs.force()
	c.sit()
	p.heirs.nodes.Free()
	p.heirs.legacies.Free()
}

// sit runs until no partition has a wait that is ready.
func (c *court) sit() {
	for vote := mesh.Busy; vote != mesh.Idle; {
		for c.heard < sidesPerRound && c.mail.Posted() < wordsPerRound && c.heirs.anyReady() {
			const together = 32
			ready := c.heirs.takeReady(together)
			c.fetch(ready)
			for _, wait := range slices.Backward(ready) {
				c.claim(wait)
			}
			c.heard += len(ready)
		}
		if vote = mesh.Idle; c.mail.Posted() > 0 || c.heirs.anyReady() {
			vote = mesh.Busy
		}
		var in [][]int64
		in, vote = c.mail.Swap(vote)
		c.heard = 0
		for _, words := range in {
			for len(words) > 0 {
				words = c.read(words)
			}
		}
	}
}

// fetch brings what some claims need into the cache. In loops that do nothing else, the misses overlap.
func (c *court) fetch(waits []int32) {
	const perLine, most = 4, 64 // stretches
	sum, sides := c.fetched, c.sides[:0]
	for _, i := range waits {
		w := c.waits.At(i)
		sum += c.heirs.nodes.At(i + c.waits.Len()).legacy
		if sides = append(sides, span{w.since, w.at.visit}); c.ownerOf(w.cause.location) == c.peer.Self {
			sides = append(sides, span{w.causeSinceVisit, w.cause.visit})
		}
	}
	for _, side := range sides {
		sum += *c.waitsBefore.At(side.from) + *c.waitsBefore.At(side.to) + int32(c.stretches.At(side.from).length)
		for visit := side.to; visit > max(side.from, side.to-most); visit -= perLine {
			sum += int32(c.stretches.At(visit).length)
		}
	}
	for _, side := range sides {
		sum += int32(c.callOf(side.from)+c.callOf(side.to)) + c.waits.At(max(0, *c.waitsBefore.At(side.to)-1)).since
	}
	c.fetched, c.sides = sum, sides
}

func (c *court) claim(index int32) {
	w := c.waits.At(index)
	if definitions[w.metric].delay == noMetric {
		return
	}
	own := &c.own
	own.metric, own.ticks, own.waiter, own.call = w.metric, c.ticks(w.ticks), w.at.location, c.callOf(w.at.visit)
	own.cause, own.causeSince, own.inherited = w.cause, start{w.causeSinceVisit, c.ticks(w.causeBefore)}, own.inherited[:0]
	c.heirs.inherit(index, func(l legacy) {
		switch l.factor *= float64(own.ticks); {
		case l.metric != propagating:
			own.inherited = append(own.inherited, l)
		case w.metric == lateSender:
			c.table.add(propagatingLateSender, own.call, w.at.location, l.factor)
		case w.metric == lateReceiver:
			c.table.add(propagatingLateReceiver, own.call, w.at.location, l.factor)
		}
	})
	if idle := c.idleBeside(w.at.location, own.call); idle > 0 {
		own.inherited = append(own.inherited, legacy{metric: delayIdle, factor: idle * float64(own.ticks)})
	}
	own.work, _ = c.interval(c.profile, start{w.since, c.ticks(w.before)}, w.at.visit, own.work[:0])
	if to := c.ownerOf(w.cause.location); to == c.peer.Self {
		c.answer(own)
	} else {
		c.words = own.appendTo(c.words[:0])
		c.mail.Post(to, c.words...)
	}
}

// answer divides a wait between the work that its cause had in excess, and the waits of the cause itself.
func (c *court) answer(cl *claim) {
	c.heard++
	cause := c.causeWork(cl)
	for _, part := range cl.work {
		c.waiters[part.call] = part.ticks
	}
	total := cause.waits
	c.excess, c.legacies = c.excess[:0], c.legacies[:0]
	for _, part := range cause.work {
		if more := part.ticks - c.waiters[part.call]; more > 0 {
			c.excess, total = append(c.excess, portion{part.call, more}), total+more
		}
	}
	for _, part := range cl.work {
		c.waiters[part.call] = 0
	}
	if total > 0 {
		share, delay := float64(cl.ticks)/float64(total), definitions[cl.metric].delay
		if cl.metric == lateSender || cl.metric == lateReceiver {
			share = min(share, 1)
			c.legacies = append(c.legacies, legacy{metric: propagating, factor: share})
			c.chargeIndirect(cl, share*float64(cause.waits))
		}
		c.charge(cl.cause.location, delay, delay, share)
		for _, l := range cl.inherited {
			c.charge(cl.cause.location, l.metric, l.metric.longTerm(), l.factor/float64(total))
		}
	}
	c.heirs.bequeath(c.waitsWithin(cl.causeSince.visit, cl.cause.visit), c.legacies)
}

func (c *court) causeWork(cl *claim) *causeWork {
	since, until, w := cl.causeSince, cl.cause.visit, &c.single
	if cl.metric != lateSender && cl.metric != lateReceiver && len(c.trace.Processes) > fewProcesses {
		hash := uint32(until)*0x9E3779B1 + uint32(since.visit)*0x85EBCA6B
		w = &c.recent[uint64(hash)*uint64(len(c.recent))>>32]
	}
	if w.since != since || w.until != until {
		w.since, w.until = since, until
		w.work, w.waits = c.interval(c.profile, since, until, w.work[:0])
	}
	return w
}

func (c *court) charge(l otf2.LocationID, kind, booked metric, factor float64) {
	for _, part := range c.excess {
		c.table.add(booked, part.call, l, factor*float64(part.ticks))
	}
	c.legacies = append(c.legacies, legacy{metric: kind, factor: factor})
}

func (c *court) chargeIndirect(cl *claim, ticks float64) {
	m := indirectLateSender
	if cl.metric == lateReceiver {
		m = indirectLateReceiver
	}
	if to := c.ownerOf(cl.waiter); to == c.peer.Self {
		c.table.add(m, cl.call, cl.waiter, ticks)
	} else if ticks > 0 {
		c.mail.Post(to, int64(m), pack(cl.call, cl.waiter), int64(math.Float64bits(ticks)))
	}
}

// idleBeside returns how many threads have no work while a location is in a call path.
func (p *partition) idleBeside(l otf2.LocationID, call callID) float64 {
	if pr := p.processOf(l); pr.locations[0].id == l && !p.calls.nodes[call].inParallel {
		return float64(pr.workers)
	}
	return 0
}

// chargeIdleThreads charges the time of workers outside parallel regions to what their master does meanwhile.
func (p *partition) chargeIdleThreads() {
	for _, pr := range p.processes {
		for call := range callID(len(p.calls.nodes)) {
			if pr.workers == 0 {
				break
			}
			master := pr.locations[0].id
			p.table.add(delayIdle, call, master, p.idleBeside(master, call)*p.activity(call, master))
		}
	}
}

// Mail is a series of claims, and of indirect waits on their way back. Each starts with its metric.

func pack[A, B ~int32](a A, b B) int64 { return int64(a)<<32 | int64(uint32(b)) }

func unpack[A, B ~int32](word int64) (A, B) { return A(word >> 32), B(word) }

func (cl *claim) appendTo(words []int64) []int64 {
	words = append(words, int64(cl.metric), pack(cl.call, cl.waiter), cl.ticks, cl.causeSince.before,
		pack(cl.cause.location, cl.cause.visit), int64(cl.causeSince.visit),
		pack(int32(len(cl.inherited)), int32(len(cl.work))))
	for _, l := range cl.inherited {
		words = append(words, int64(l.metric), int64(math.Float64bits(l.factor)))
	}
	for _, part := range cl.work {
		words = append(words, int64(part.call), part.ticks)
	}
	return words
}

// read acts on the first item of some mail, and returns the rest.
func (c *court) read(words []int64) []int64 {
	cl := &c.arrived
	cl.metric = metric(words[0])
	cl.call, cl.waiter = unpack[callID, otf2.LocationID](words[1])
	if cl.metric == indirectLateSender || cl.metric == indirectLateReceiver {
		c.table.add(cl.metric, cl.call, cl.waiter, math.Float64frombits(uint64(words[2])))
		return words[3:]
	}
	cl.ticks, cl.causeSince.before, cl.causeSince.visit = words[2], words[3], int32(words[5])
	cl.cause.location, cl.cause.visit = unpack[otf2.LocationID, int32](words[4])
	legacies, portions := unpack[int32, int32](words[6])
	words, cl.inherited, cl.work = words[7:], cl.inherited[:0], cl.work[:0]
	for ; legacies > 0; legacies, words = legacies-1, words[2:] {
		cl.inherited = append(cl.inherited, legacy{metric: metric(words[0]), factor: math.Float64frombits(uint64(words[1]))})
	}
	for ; portions > 0; portions, words = portions-1, words[2:] {
		cl.work = append(cl.work, portion{callID(words[0]), words[1]})
	}
	c.answer(cl)
	return words
}
