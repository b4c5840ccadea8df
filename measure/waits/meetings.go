package waits

import (
	"cmp"
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/internal/paged"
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
	perHost := int32(max(4, guestsPerRound/max(1, len(p.trace.Processes))))
	batch := perHost * int32(p.peer.Size)
	h := host{partition: p, verdicts: verdicts, batch: batch}
	for first, vote := int32(0), mesh.Busy; vote != mesh.Idle; first += batch {
		for _, l := range lanes {
			for n := first; n < min(first+batch, int32(len(l.arrivals))); n++ {
				guests.Post(int((n/perHost+l.id)%int32(p.peer.Size)), p.guest(l, n))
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
	p.arrivals = paged.List[arrival]{}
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
					return cmp.Or(cmp.Compare(x.begin, y.begin), cmp.Compare(x.started, y.started))
				})
			}
			l.rank, l.process, all = rank, pr, append(all, l)
		}
		pr.lanes = nil
	}
	return all
}

func (p *partition) guest(l *lane, n int32) guest {
	a := p.arrivals.At(l.arrivals[n])
	g := guest{
		begin: a.begin, end: a.end, waitsFrom: a.begin, waiter: l.process.ref(a.visit), starter: l.process.ref(a.started),
		venue: l.venue, number: n, rank: l.rank, op: a.op, sends: a.sends, receives: a.receives, root: a.root,
	}
	if l.kind == nonBlocking {
		if g.waitsFrom = p.visits.At(a.visit).enter; p.classOf(a.visit) == mpiTest {
			g.waitsFrom = a.end
		}
	}
	if p.graph != nil {
		line := p.line(g.waiter.location)
		g.event = p.graph.Event(line, a.begin, a.started).Event
		p.graph.Event(line, a.end, a.visit)
	}
	return g
}

func (p *partition) accept(v *verdict) {
	if v.completing != noMetric {
		p.table.add(v.completing, p.visits.At(v.visit).call, v.location, v.completion)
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
	h.seats = h.seats[:0]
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
