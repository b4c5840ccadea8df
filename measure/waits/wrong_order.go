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
	offer *offer
}

// findWrongOrder books the late senders after which a location receives a message that was sent earlier.
func (p *partition) findWrongOrder(l *location) {
	var suspects []suspect
	latest := otf2.Time(math.MinInt64) // no suspect was sent later
	for i := l.receives.from; i < l.receives.to; {
		visit := p.receives.At(i).visit
		late := suspect{math.MinInt64, p.offerOf(visit)}
		for ; i < l.receives.to && p.receives.At(i).visit == visit; i++ {
			r := p.receives.At(i)
			if r.next != matchedEmpty && r.next != matchedFull {
				continue
			}
			if r.time < latest {
				suspects, latest = p.convict(l, suspects[max(0, len(suspects)-remembered):], r), r.time
			}
			if late.offer != nil && late.offer.metric == lateSender && r.peer == p.master(late.offer.cause.location) {
				late.sent = max(late.sent, r.time)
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
func (p *partition) convict(l *location, suspects []suspect, older *receive) []suspect {
	kept := suspects[:0]
	for _, s := range suspects {
		if s.sent <= older.time {
			kept = append(kept, s)
			continue
		}
		o, source := s.offer, wrongOrderDifferent
		if p.master(o.cause.location) == older.peer {
			source = wrongOrderSame
		}
		at := ref{l.id, o.visit}
		p.book(wrongOrder, o.ticks, at, o.cause)
		p.book(source, o.ticks, at, o.cause)
		p.table.add(syncsWrongOrder.counting(o.empty), p.visits.At(o.visit).call, l.id, 1)
	}
	return kept
}
