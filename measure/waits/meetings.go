package waits

import (
	"cmp"
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/mesh"
)

// A venue is where processes meet again and again: the k-th arrivals of all of them are one meeting.
type venue struct {
	kind venueKind
	id   int32 // a communicator or a window
}

type venueKind int32

const (
	blocking venueKind = iota
	nonBlocking
	window
	starting
	finishing
)

// A lane is the arrivals of one process at one venue.
type lane struct {
	venue
	arrivals []int32
	rank     int32
	process  *process
}

// A guest is an arrival as the partition that hosts its meeting sees it.
type guest struct {
	begin, end otf2.Time
	waitsFrom  otf2.Time
	waiter     ref
	starter    ref
	venue
	number, rank          int32
	event                 int32 // of its beginning in the clock's graph; that of its end is the next
	op                    otf2.Op
	sends, receives, root bool
}

// A verdict tells a guest how its meeting went.
type verdict struct {
	offer
	location   otf2.LocationID
	comm       otf2.CommID // None unless the meeting has synchronized all its members
	completing metric      // takes the completion, if any does
}

// guestsPerRound bounds the memory of the meetings that are being held.
const guestsPerRound = 1 << 13

func (p *partition) commOf(v venue) otf2.CommID {
	switch v.kind {
	case starting, finishing:
		return everybody
	case window:
		return p.trace.Windows[v.id].Comm
	}
	return otf2.CommID(v.id)
}

// holdMeetings takes the collective operations of all venues a batch at a time. The partitions host them in turn.
func (p *partition) holdMeetings() {
	lanes, guests, verdicts := p.orderedLanes(), mesh.NewMailbox[guest](p.peer), mesh.NewMailbox[verdict](p.peer)
	perHost := int32(max(2, guestsPerRound/max(1, len(p.trace.Processes))))
	batch := perHost * int32(p.peer.Size)
	h, firstEvent := host{partition: p, verdicts: verdicts, batch: batch}, int32(0)
	if p.graph != nil {
		firstEvent = p.graphArrivals()
	}
	for first, vote := int32(0), mesh.Busy; vote != mesh.Idle; first += batch {
		for _, l := range lanes {
			for n := first; n < min(first+batch, int32(len(l.arrivals))); n++ {
				p.introduce(guests.Next(int((n/perHost+l.id)%int32(p.peer.Size))), l, n, firstEvent)
			}
		}
		lanes = slices.DeleteFunc(lanes, func(l *lane) bool { return int32(len(l.arrivals)) <= first+batch })
		if vote = mesh.Idle; len(lanes) > 0 {
			vote = mesh.Busy
		}
		var in [][]guest
		in, vote = guests.Swap(vote)
		h.receive(in)
		verdicts.Deliver(mesh.Idle, p.accept)
		p.flushGraph()
	}
	p.arrivals.Free()
}

// orderedLanes returns the lanes of all processes, each in the order in which its operations began.
func (p *partition) orderedLanes() (all []*lane) {
	for i := range p.processes {
		pr := &p.processes[i]
		for _, l := range pr.lanes {
			rank, isMember := p.party(p.commOf(l.venue)).rank(pr.locations[0].id)
			if !isMember {
				if l.kind < starting {
					p.tally[brokenMeetings] += int64(len(l.arrivals))
				}
				continue
			}
			if len(pr.locations) > 1 || l.kind == nonBlocking {
				slices.SortStableFunc(l.arrivals, func(a, b int32) int {
					x, y := p.arrivals.At(a), p.arrivals.At(b)
					return cmp.Or(cmp.Compare(p.beginOf(x), p.beginOf(y)), cmp.Compare(x.started, y.started))
				})
			}
			l.rank, l.process, all = rank, pr, append(all, l)
		}
		pr.lanes = nil
	}
	return all
}

func (p *partition) beginOf(a *arrival) otf2.Time { return p.enterOf(a.visit) + p.ticks(a.begin) }

// graphArrivals adds two events to the clock's graph for each arrival, and returns the first.
func (p *partition) graphArrivals() (first int32) {
	first = p.graph.Len()
	for line, pr := range p.processes {
		for i := pr.arrivals.from; i < pr.arrivals.to; i++ {
			a := p.arrivals.At(i)
			p.graph.Event(line, p.beginOf(a), a.started)
			p.graph.Event(line, p.enterOf(a.visit)+p.ticks(a.end), a.visit)
		}
	}
	return first
}

func (p *partition) introduce(g *guest, l *lane, n, firstEvent int32) {
	a := p.arrivals.At(l.arrivals[n])
	enter := p.enterOf(a.visit)
	g.begin, g.end, g.event = enter+p.ticks(a.begin), enter+p.ticks(a.end), firstEvent+2*l.arrivals[n]
	g.waiter, g.starter = l.process.ref(a.visit), l.process.ref(a.started)
	g.venue, g.number, g.rank = l.venue, n, l.rank
	g.op, g.sends, g.receives, g.root = a.op, a.sends, a.receives, a.root
	if g.waitsFrom = g.begin; l.kind == nonBlocking {
		if g.waitsFrom = enter; p.classOf(a.visit) == mpiTest {
			g.waitsFrom = g.end
		}
	}
}

func (p *partition) accept(v *verdict) {
	if v.completing != noMetric {
		p.table.add(v.completing, p.callOf(v.visit), v.location, v.completion)
	}
	if v.comm != otf2.None {
		p.addGroupPoint(v.visit, v.comm, v.completion)
	}
	if v.metric != earlyScan {
		p.offer(v.offer)
	} else if v.ticks > 0 {
		p.book(earlyScan, v.ticks, ref{v.location, v.visit}, v.cause)
	}
}

// A host sorts guests into their meetings.
type host struct {
	*partition
	verdicts *mesh.Mailbox[verdict]
	batch    int32
	seats    []seat
	rooms    [][]*seat
}

// A seat keeps a guest's verdict. They go back in the order in which the guests came, which is that of their visits.
type seat struct {
	*guest
	verdict verdict
	judged  bool
}

func (h *host) receive(in [][]guest) {
	// For each venue, one more than the room of each meeting in the batch.
	plans, used := map[venue]*[]int32{}, 0
	var last venue
	var plan *[]int32
	seats := 0
	for _, guests := range in {
		seats += len(guests)
	}
	h.seats = slices.Grow(h.seats[:0], seats)
	for _, guests := range in {
		for i := range guests {
			h.seats = append(h.seats, seat{guest: &guests[i]})
		}
	}
	for i := range h.seats {
		g := &h.seats[i]
		if plan == nil || g.venue != last {
			if last, plan = g.venue, plans[g.venue]; plan == nil {
				plan = new([]int32)
				plans[g.venue] = plan
			}
		}
		n := int(g.number % h.batch)
		if n >= len(*plan) {
			*plan = append(*plan, make([]int32, n+1-len(*plan))...)
		}
		if (*plan)[n] == 0 {
			if used == len(h.rooms) {
				h.rooms = append(h.rooms, nil)
			}
			h.rooms[used], (*plan)[n], used = h.rooms[used][:0], int32(used+1), used+1
		}
		room := &h.rooms[(*plan)[n]-1]
		*room = append(*room, g)
	}
	byRank := func(a, b *seat) int { return int(a.rank - b.rank) }
	for _, guests := range h.rooms[:used] {
		if !slices.IsSortedFunc(guests, byRank) {
			slices.SortFunc(guests, byRank)
		}
		h.hold(guests)
	}
	for i := range h.seats {
		if s := &h.seats[i]; s.judged {
			h.verdicts.Post(h.ownerOf(s.verdict.location), s.verdict)
		}
	}
}
