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
	taken     request
	abandoned []request
	strays    []completion
}

func (r *requests) slot(id uint64) *request { return &r.recent[id*0x9E3779B97F4A7C15>>58] }

func (r *requests) start(id uint64, at otf2.Time, visit, send int32) {
	slot := r.slot(id)
	if slot.active || len(r.older) > 0 {
		r.makeRoom(id, slot)
	}
	slot.id, slot.time, slot.visit, slot.send, slot.active = id, at, visit, send, true
}

func (r *requests) makeRoom(id uint64, slot *request) {
	if reused := r.take(id); reused != nil {
		r.abandoned = append(r.abandoned, *reused)
	}
	if slot.active {
		if r.older == nil {
			r.older = map[uint64]request{}
		}
		r.older[slot.id] = *slot
	}
}

// take ends a request. The result is valid until the next call, or nil.
func (r *requests) take(id uint64) *request {
	if slot := r.slot(id); slot.active && slot.id == id {
		slot.active = false
		return slot
	}
	if r.taken = r.older[id]; !r.taken.active {
		return nil
	}
	delete(r.older, id)
	return &r.taken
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

func (s *scanner) complete(e *otf2.Event, at otf2.Time, visit, record int32) {
	if started := s.requests.take(e.ID); started != nil {
		s.pair(started, e.Kind, visit, record)
	} else {
		s.requests.strays = append(s.requests.strays, completion{e.ID, at, e.Kind, visit, record})
	}
}

// pairRequests gives each stray completion the last request with its ID that another thread started before it.
func (p *partition) pairRequests(r *requests) {
	order := func(a, b request) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.time, b.time)) }
	slices.SortFunc(r.abandoned, order)
	for _, c := range r.strays {
		after, _ := slices.BinarySearchFunc(r.abandoned, request{id: c.id, time: c.time}, order)
		if after > 0 && r.abandoned[after-1].id == c.id {
			p.pair(&r.abandoned[after-1], c.kind, c.visit, c.record)
		}
	}
}

func (p *partition) pair(started *request, kind otf2.Kind, visit, record int32) {
	switch {
	case kind == otf2.MpiIrecv:
		p.receives.At(record).posted = started.visit
	case kind == otf2.NonBlockingCollectiveComplete:
		a := p.arrivals.At(record)
		a.begin, a.started = p.brief(p.enterOf(started.visit)-p.enterOf(a.visit)), started.visit
	case started.send != otf2.None:
		sent := p.sends.At(started.send)
		if sent.completed = visit; kind == otf2.MpiRequestCancelled {
			sent.route = otf2.None
		}
	}
}
