package waits

import (
	"cmp"
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/internal/paged"
	"cubist/measure/waits/mesh"
)

// An offer is a reason why a visit waited. Of several, only the one that lasted longest counts.
type offer struct {
	ticks otf2.Time
	// How much of each of the two calls lies after they have synchronized.
	completion, causeCompletion otf2.Time
	visit                       int32
	cause                       ref
	metric                      metric
	empty                       bool // the message is
}

// A heldOffer is the best one so far for its visit.
type heldOffer struct {
	ticks, completion, causeCompletion brief
	cause                              ref
	metric                             metric
	empty                              bool
}

// A point is a visit that ends a wait of another location, or that synchronizes a whole party.
type point struct {
	// Its own visit and its completion, until they are replaced by the start of the interval before it.
	visit  int32
	ticks  brief
	waiter otf2.LocationID // or None for a party
	other  int32           // the waiter's visit, or the party's communicator
	metric metric
}

// A causePoint tells the partition of a cause of a point.
type causePoint struct {
	completion otf2.Time
	point
}

// A start is where the interval before a wait begins: at the last point that its two locations had in common.
type start struct {
	visit int32
	// before is how much of that visit lies before the point, and so outside the interval.
	before otf2.Time
}

// A wait is an offer that counts. Waits are in the order of their visits.
type wait struct {
	ticks                  brief
	before, causeBefore    brief // of the two starts
	at, cause              ref
	since, causeSinceVisit int32
	metric                 metric
}

func (p *partition) offerOf(visit int32) *heldOffer {
	if n := *p.best.At(visit); n > 0 {
		return p.offers.At(n - 1)
	}
	return nil
}

func (p *partition) offer(o offer) {
	if o.ticks <= 0 {
		return
	}
	if rival := p.offerOf(o.visit); rival == nil || p.outranks(&o, rival) {
		p.keep(&o)
	}
}

func (p *partition) keep(o *offer) {
	held := p.offerOf(o.visit)
	if held == nil {
		held = p.offers.Next()
		*p.best.At(o.visit) = p.offers.Len()
	}
	held.ticks, held.completion, held.causeCompletion = p.brief(o.ticks), p.brief(o.completion), p.brief(o.causeCompletion)
	held.cause, held.metric, held.empty = o.cause, o.metric, o.empty
}

// outranks does not depend on the order in which offers come, and so not on the number of partitions.
func (p *partition) outranks(o *offer, rival *heldOffer) bool {
	if o.metric.isGuess() != rival.metric.isGuess() {
		return rival.metric.isGuess()
	}
	if ticks := p.ticks(rival.ticks); o.ticks != ticks {
		return o.ticks > ticks
	}
	return cmp.Or(cmp.Compare(o.metric, rival.metric), cmp.Compare(o.cause.location, rival.cause.location),
		cmp.Compare(o.cause.visit, rival.cause.visit)) < 0
}

// isGuess holds for waits that the trace makes likely, though it does not say that the call depended on the other.
func (m metric) isGuess() bool {
	return m == lateReceiver || m == syncProgressWait || m == commProgressWait
}

func (p *partition) addGroupPoint(visit int32, comm otf2.CommID, completion otf2.Time) {
	*p.points.Next() = point{ticks: p.brief(completion), visit: visit, waiter: otf2.None, other: int32(comm)}
}

// settle books the waits, and finds the two intervals that lead up to each.
func (p *partition) settle() {
	for i := range p.locations {
		p.findWrongOrder(&p.locations[i])
	}
	p.receives.Free()
	mesh.Stream(p.peer, func(post func(int, causePoint)) {
		for _, l := range p.locations {
			for visit := l.visits.from; visit < l.visits.to; visit++ {
				if o := p.offerOf(visit); o != nil && o.metric != fork {
					p.bookOffer(o, ref{l.id, visit})
					post(p.ownerOf(o.cause.location),
						causePoint{p.ticks(o.causeCompletion), point{visit: o.cause.visit, waiter: l.id, other: visit, metric: o.metric}})
				}
			}
		}
	}, func(cause *causePoint) {
		pt := p.points.Next()
		*pt = cause.point
		pt.ticks = p.brief(cause.completion)
	})
	p.findStarts()
}

func (p *partition) bookOffer(o *heldOffer, at ref) {
	call, l, ticks := p.callOf(at.visit), at.location, p.ticks(o.ticks)
	p.book(o.metric, ticks, at, o.cause)
	p.table.add(inactive, call, l, ticks)
	switch o.metric {
	case lateSender:
		p.table.add(syncsLateSender.counting(o.empty), call, l, 1)
	case lateReceiver:
		p.table.add(syncsLateReceiver.counting(o.empty), call, l, 1)
	}
}

// partner returns who counts as the other side of a wait: for MPI a process, whichever thread calls it.
func (p *partition) partner(m metric, l otf2.LocationID) otf2.LocationID {
	if definitions[m].family == ofMPI {
		return p.master(l)
	}
	return l
}

// A history remembers the last points of one location.
type history struct {
	first       int32
	pairs       []start // by partner; stale if it lies before first
	parties     []partyStart
	here        []*point // those of the visit at hand
	completions []brief  // theirs
}

type partyStart struct {
	party *party
	start
}

func (h *history) since(partner otf2.LocationID) start {
	found := h.pairs[partner]
	if found.visit <= h.first {
		found = start{visit: h.first}
	}
	for _, last := range slices.Backward(h.parties) {
		if last.visit <= found.visit {
			break
		}
		if _, isMember := last.party.rank(partner); isMember {
			return last.start
		}
	}
	return found
}

// meet records a point. Of several in one visit, the latest counts.
func (h *history) meet(partner otf2.LocationID, s start) {
	if last := &h.pairs[partner]; last.visit != s.visit || last.before < s.before {
		*last = s
	}
}

func (h *history) meetAll(all *party, s start) {
	for i, last := range slices.Backward(h.parties) {
		if last.party == all {
			h.parties = slices.Delete(h.parties, i, i+1)
			break
		}
	}
	h.parties = append(h.parties, partyStart{all, s})
}

// A causeStart tells a waiter where the interval of its cause begins.
type causeStart struct {
	start
	waiter int32 // its visit
}

// findStarts turns the offers into waits, and prepares the inheritance of their costs.
func (p *partition) findStarts() {
	order, ends := p.sortPoints()
	p.heirs.reset(p.offers.Len())
	h := history{pairs: make([]start, len(p.owner))}
	p.waitsBefore = p.best // Each entry is read once before it is replaced.
	from := int32(0)
	for _, l := range p.locations {
		h.first, h.parties = l.visits.from, h.parties[:0]
		for visit := l.visits.from; visit < l.visits.to; visit++ {
			o, to := p.offerOf(visit), *ends.At(visit)
			if *p.waitsBefore.At(visit) = p.waits.Len(); o != nil || to > from {
				for h.here = h.here[:0]; from < to; from++ {
					h.here = append(h.here, p.points.At(*order.At(from)))
				}
				p.passVisit(ref{l.id, visit}, o, &h)
				order.Release(from)
				ends.Release(visit)
			}
		}
	}
	*p.waitsBefore.At(p.stretches.Len()) = p.waits.Len()
	p.best = paged.List[int32]{}
	p.offers.Free()
	order.Free()
	ends.Free()
	mesh.Stream(p.peer, func(post func(int, causeStart)) {
		for _, pt := range p.points.All() {
			if pt.isCharged() {
				post(p.ownerOf(pt.waiter), causeStart{start{pt.visit, p.ticks(pt.ticks)}, pt.other})
			}
		}
	}, func(c *causeStart) {
		w := p.waits.At(*p.waitsBefore.At(c.waiter))
		w.causeSinceVisit, w.causeBefore = c.visit, p.brief(c.before)
	})
	p.points.Free()
}

// sortPoints returns the points in the order of their visits, and where those of each visit end.
func (p *partition) sortPoints() (order, ends paged.List[int32]) {
	order.Extend(p.points.Len())
	ends.Extend(p.stretches.Len())
	for _, pt := range p.points.All() {
		*ends.At(pt.visit)++
	}
	before := int32(0)
	for _, n := range ends.All() {
		*n, before = before, before+*n
	}
	for i, pt := range p.points.All() {
		end := ends.At(pt.visit)
		*order.At(*end) = i
		*end++
	}
	return order, ends
}

func (pt *point) isCharged() bool { return definitions[pt.metric].delay != noMetric }

// passVisit looks up the starts that a visit needs, and then makes it a start itself.
func (p *partition) passVisit(at ref, o *heldOffer, h *history) {
	h.completions = h.completions[:0]
	for _, pt := range h.here { // A loop of its own lets the loads overlap, which mostly miss the cache.
		h.completions = append(h.completions, pt.ticks)
	}
	for _, pt := range h.here {
		if pt.isCharged() {
			since := h.since(p.partner(pt.metric, pt.waiter))
			pt.visit, pt.ticks = since.visit, p.brief(since.before)
			p.heirs.expect(p.waitsWithin(since.visit, at.visit))
		}
	}
	length := p.ticks(p.stretches.At(at.visit).length)
	here := func(completion brief) start { return start{at.visit, length - p.ticks(completion)} }
	if o != nil {
		partner := p.partner(o.metric, o.cause.location)
		since, w := h.since(partner), p.waits.Next()
		w.ticks, w.at, w.cause, w.metric = o.ticks, at, o.cause, o.metric
		w.since, w.before, w.causeSinceVisit, w.causeBefore = since.visit, p.brief(since.before), 0, 0
		if o.metric != fork {
			h.meet(partner, here(o.completion))
		}
	}
	for n, pt := range h.here {
		if pt.waiter == otf2.None {
			h.meetAll(p.party(otf2.CommID(pt.other)), here(h.completions[n]))
		} else {
			h.meet(p.partner(pt.metric, pt.waiter), here(h.completions[n]))
		}
	}
}

// waitsWithin returns the waits that lie strictly between two visits.
func (p *partition) waitsWithin(after, before int32) span {
	if after >= before {
		return span{}
	}
	return span{*p.waitsBefore.At(after + 1), *p.waitsBefore.At(before)}
}
