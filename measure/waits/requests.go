package waits

import (
	"cmp"
	"slices"

	"cubist/measure/otf2"
)

// A request is a non-blocking operation that has been started.
type request struct {
	id          uint64
	time        otf2.Time
	visit, send int32 // the latter is None unless it is one
	active      bool
}

type completion struct {
	id            uint64
	time          otf2.Time
	kind          otf2.Kind
	visit, record int32 // the record is a receive or an arrival
}

// requests pairs the starts and completions of a thread as they come, and keeps those that involve another thread.
type requests struct {
	recent    [64]request // by a hash of the ID
	older     map[uint64]request
	abandoned []request
	strays    []completion
}

func (r *requests) slot(id uint64) *request { return &r.recent[id*0x9E3779B97F4A7C15>>58] }

func (r *requests) start(started request) {
	if reused, ok := r.take(started.id); ok {
		r.abandoned = append(r.abandoned, reused)
	}
	slot := r.slot(started.id)
	if slot.active {
		if r.older == nil {
			r.older = map[uint64]request{}
		}
		r.older[slot.id] = *slot
	}
	*slot, slot.active = started, true
}

func (r *requests) take(id uint64) (request, bool) {
	if slot := r.slot(id); slot.active && slot.id == id {
		slot.active = false
		return *slot, true
	}
	if len(r.older) == 0 {
		return request{}, false
	}
	found, ok := r.older[id]
	delete(r.older, id)
	return found, ok
}

// abandon ends a thread.
func (r *requests) abandon() {
	for i := range r.recent {
		if slot := &r.recent[i]; slot.active {
			r.abandoned, slot.active = append(r.abandoned, *slot), false
		}
	}
	for _, left := range r.older {
		r.abandoned = append(r.abandoned, left)
	}
	clear(r.older)
}

func (s *scanner) complete(c completion) {
	if started, ok := s.requests.take(c.id); ok {
		s.pair(started, c)
	} else {
		s.requests.strays = append(s.requests.strays, c)
	}
}

// pairRequests gives each stray completion the last request with its ID that another thread started before it.
func (p *partition) pairRequests(r *requests) {
	order := func(a, b request) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.time, b.time)) }
	slices.SortFunc(r.abandoned, order)
	for _, c := range r.strays {
		after, _ := slices.BinarySearchFunc(r.abandoned, request{id: c.id, time: c.time}, order)
		if after > 0 && r.abandoned[after-1].id == c.id {
			p.pair(r.abandoned[after-1], c)
		}
	}
}

func (p *partition) pair(started request, c completion) {
	switch {
	case c.kind == otf2.MpiIrecv:
		p.receives.At(c.record).posted = started.visit
	case c.kind == otf2.NonBlockingCollectiveComplete:
		a := p.arrivals.At(c.record)
		a.begin, a.started = p.visits.At(started.visit).enter, started.visit
	case started.send != otf2.None:
		sent := p.sends.At(started.send)
		sent.completed, sent.cancelled = c.visit, c.kind == otf2.MpiRequestCancelled
	}
}
