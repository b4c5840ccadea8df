package waits

import (
	"math"

	"cubist/measure/otf2"
)

// remembered is how many late senders of a location a later receive can still prove to be out of order.
const remembered = 100

// A suspect is a late sender, during which an older message may have been waiting.
type suspect struct {
	sent  otf2.Time
	visit int32
}

// findWrongOrder books the late senders after which a location receives a message that was sent earlier.
func (p *partition) findWrongOrder(l *location) {
	suspects := make([]suspect, 0, 2*remembered)
	latest := otf2.Time(math.MinInt64) // no suspect was sent later
	for i := l.receives.from; i < l.receives.to; {
		visit := p.receives.At(i).visit
		late, o := suspect{math.MinInt64, visit}, p.offerOf(visit)
		for ; i < l.receives.to && p.receives.At(i).visit == visit; i++ {
			r := p.receives.At(i)
			if r.state > matched {
				continue
			}
			sent, peer := p.enterOf(visit)+p.ticks(r.time), otf2.LocationID(matched-r.state)
			if sent < latest {
				suspects, latest = p.convict(l, suspects, sent, peer), sent
			}
			if o != nil && o.metric == lateSender && peer == p.master(o.cause.location) {
				late.sent = max(late.sent, sent)
			}
		}
		if late.sent != math.MinInt64 {
			if len(suspects) == 2*remembered {
				suspects = append(suspects[:0], suspects[remembered:]...)
			}
			suspects, latest = append(suspects, late), max(latest, late.sent)
		}
	}
}

// convict books the suspects that were sent after a message, and returns the others.
func (p *partition) convict(l *location, suspects []suspect, sent otf2.Time, peer otf2.LocationID) []suspect {
	kept := suspects[:0]
	for _, s := range suspects[max(0, len(suspects)-remembered):] {
		if s.sent <= sent {
			kept = append(kept, s)
			continue
		}
		o, source := p.offerOf(s.visit), wrongOrderDifferent
		if p.master(o.cause.location) == peer {
			source = wrongOrderSame
		}
		at, ticks := ref{l.id, s.visit}, p.ticks(o.ticks)
		p.book(wrongOrder, ticks, at, o.cause)
		p.book(source, ticks, at, o.cause)
		p.table.add(syncsWrongOrder.counting(o.empty), p.callOf(s.visit), l.id, 1)
	}
	return kept
}
