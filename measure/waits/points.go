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

// A point is a visit that ends a wait of another location, or that synchronizes a whole party.
type point struct {
	ticks        otf2.Time // its completion, and once since is known what lies before that start
	visit, since int32
	waiter       otf2.LocationID // or None for a party
	other        int32           // the waiter's visit, or the party's communicator
	metric       metric
}

// A start is where the interval before a wait begins: at the last point that its two locations had in common.
type start struct {
	visit int32
	// before is how much of that visit lies before the point, and so outside the interval.
	before otf2.Time
}

// A wait is an offer that counts. Waits are in the order of their visits.
type wait struct {
	ticks                  otf2.Time
	before, causeBefore    otf2.Time // of the two starts
	at, cause              ref
	since, causeSinceVisit int32
	metric                 metric
}

func (p *partition) offerOf(visit int32) *offer {
	if n := p.best[visit]; n > 0 {
		return p.offers.At(n - 1)
	}
	return nil
}

// indexOffers takes over those that the scan has made.
func (p *partition) indexOffers() {
	p.best = paged.Large[int32](int(p.visits.Len()) + 1)
	for i, o := range p.offers.All() {
		p.best[o.visit] = i + 1
	}
}

func (p *partition) offer(o offer) {
	if o.ticks <= 0 {
		return
	}
	rival := p.offerOf(o.visit)
	if rival == nil {
		p.best[o.visit] = p.offers.Append(o) + 1
	} else if o.outranks(rival) {
		*rival = o
	}
}

// outranks does not depend on the order in which offers come, and so not on the number of partitions.
func (o *offer) outranks(rival *offer) bool {
	if o.metric.isGuess() != rival.metric.isGuess() {
		return rival.metric.isGuess()
	}
	if o.ticks != rival.ticks {
		return o.ticks > rival.ticks
	}
	return cmp.Or(cmp.Compare(o.metric, rival.metric), cmp.Compare(o.cause.location, rival.cause.location),
		cmp.Compare(o.cause.visit, rival.cause.visit)) < 0
}

// isGuess holds for waits that the trace makes likely, though it does not say that the call depended on the other.
func (m metric) isGuess() bool {
	return m == lateReceiver || m == syncProgressWait || m == commProgressWait
}

func (p *partition) addGroupPoint(visit int32, comm otf2.CommID, completion otf2.Time) {
	p.points.Append(point{ticks: completion, visit: visit, waiter: otf2.None, other: int32(comm)})
}

// settle books the waits, and finds the two intervals that lead up to each.
func (p *partition) settle() {
	for i := range p.locations {
		p.findWrongOrder(&p.locations[i])
	}
	p.receives = paged.List[receive]{}
	mesh.Stream(p.peer, func(post func(int, point)) {
		for _, l := range p.locations {
			for visit := l.visits.from; visit < l.visits.to; visit++ {
				if o := p.offerOf(visit); o != nil && o.metric != fork {
					p.bookOffer(o, l.id)
					post(p.ownerOf(o.cause.location),
						point{ticks: o.causeCompletion, visit: o.cause.visit, waiter: l.id, other: visit, metric: o.metric})
				}
			}
		}
	}, func(cause *point) { p.points.Append(*cause) })
	p.findStarts()
}

func (p *partition) bookOffer(o *offer, l otf2.LocationID) {
	call := p.visits.At(o.visit).call
	p.book(o.metric, o.ticks, ref{l, o.visit}, o.cause)
	p.table.add(inactive, call, l, o.ticks)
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
	first   int32
	pairs   []start // by partner; stale if it lies before first
	parties []partyStart
	here    []point // those of the visit at hand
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
		for visit := l.visits.from; visit < l.visits.to; from, visit = ends[visit], visit+1 {
			o := p.offerOf(visit)
			if p.waitsBefore[visit] = p.waits.Len(); o != nil || ends[visit] > from {
				p.passVisit(ref{l.id, visit}, o, order[from:ends[visit]], &h)
			}
		}
	}
	p.waitsBefore[p.visits.Len()] = p.waits.Len()
	p.offers, p.best = paged.List[offer]{}, nil
	mesh.Stream(p.peer, func(post func(int, causeStart)) {
		for i, pt := range p.points.All() {
			if pt.isCharged() {
				post(p.ownerOf(pt.waiter), causeStart{start{pt.since, pt.ticks}, pt.other})
			}
			p.points.Release(i)
		}
	}, func(c *causeStart) {
		w := p.waits.At(p.waitsBefore[c.waiter])
		w.causeSinceVisit, w.causeBefore = c.visit, c.before
	})
	p.points = paged.List[point]{}
}

// sortPoints returns the points in the order of their visits, and where those of each visit end.
func (p *partition) sortPoints() (order, ends []int32) {
	order, ends = paged.Large[int32](int(p.points.Len())), paged.Large[int32](int(p.visits.Len()))
	for _, pt := range p.points.All() {
		ends[pt.visit]++
	}
	before := int32(0)
	for visit, n := range ends {
		ends[visit], before = before, before+n
	}
	for i, pt := range p.points.All() {
		order[ends[pt.visit]] = i
		ends[pt.visit]++
	}
	return order, ends
}

func (pt *point) isCharged() bool { return definitions[pt.metric].delay != noMetric }

// passVisit looks up the starts that a visit needs, and then makes it a start itself.
func (p *partition) passVisit(at ref, o *offer, points []int32, h *history) {
	h.here = h.here[:0]
	for _, i := range points { // A loop of its own lets the loads overlap, which mostly miss the cache.
		h.here = append(h.here, *p.points.At(i))
	}
	for n := range h.here {
		if pt := &h.here[n]; pt.isCharged() {
			since, answered := h.since(p.partner(pt.metric, pt.waiter)), p.points.At(points[n])
			answered.since, answered.ticks = since.visit, since.before
			p.heirs.expect(p.waitsWithin(since.visit, at.visit))
		}
	}
	v := p.visits.At(at.visit)
	here := func(completion otf2.Time) start { return start{at.visit, v.leave - v.enter - completion} }
	if o != nil {
		partner := p.partner(o.metric, o.cause.location)
		since := h.since(partner)
		p.waits.Append(wait{ticks: o.ticks, at: at, cause: o.cause, metric: o.metric, since: since.visit, before: since.before})
		if o.metric != fork {
			h.meet(partner, here(o.completion))
		}
	}
	for n := range h.here {
		if pt := &h.here[n]; pt.waiter == otf2.None {
			h.meetAll(p.party(otf2.CommID(pt.other)), here(pt.ticks))
		} else {
			h.meet(p.partner(pt.metric, pt.waiter), here(pt.ticks))
		}
	}
}

// waitsWithin returns the waits that lie strictly between two visits.
func (p *partition) waitsWithin(after, before int32) span {
	if after >= before {
		return span{}
	}
	return span{p.waitsBefore[after+1], p.waitsBefore[before]}
}
