package timeline

import "cubist/measure/otf2"

// A Transfer is a way for data to move between two locations.
type Transfer uint8

// The transfers. A receive is seen only as the other end of a Send.
const (
	Send Transfer = iota
	Put
	Get
	receive
)

// A link holds one location's transfers of one kind with one peer in one communicator, in the order of time.
type link struct {
	transfer Transfer
	comm     otf2.CommID
	peer     otf2.LocationID // the master thread of its process, or None
	ends     ends
}

// A series holds one location's part in the collectives of a communicator, in the order in which they were started.
type series struct {
	comm  otf2.CommID
	parts []part
}

type part struct {
	from, to Time
	root     int32
	op       otf2.Op
}

// traffic is what a builder knows of communication.
type traffic struct {
	linkOf   map[linkKey]*link
	seriesOf map[otf2.CommID]*series
	posted   requests
	receives uint64
	begun    Time // the collective that is under way
}

// requests holds the position of each receive that is under way. Most programs have few, which then need no map.
type requests struct {
	recent [64]struct{ request, position uint64 }
	others map[uint64]uint64
}

func (r *requests) put(request, position uint64) {
	slot := &r.recent[request%uint64(len(r.recent))]
	if slot.position != 0 && slot.request != request {
		if r.others == nil {
			r.others = map[uint64]uint64{}
		}
		r.others[slot.request] = slot.position
	}
	slot.request, slot.position = request, position
}

// take returns 0 for a request that is not known.
func (r *requests) take(request uint64) (position uint64) {
	if slot := &r.recent[request%uint64(len(r.recent))]; slot.request == request && slot.position != 0 {
		position, slot.position = slot.position, 0
		return position
	}
	position = r.others[request]
	delete(r.others, request)
	return position
}

// A linkKey packs a transfer, a communicator and a rank, since maps are fastest with one word.
type linkKey uint64

func newTraffic() traffic {
	return traffic{linkOf: map[linkKey]*link{}, seriesOf: map[otf2.CommID]*series{}}
}

func (b *builder) noteTraffic(e *otf2.Event) {
	switch e.Kind {
	case otf2.MpiSend, otf2.MpiIsend:
		b.addEnd(Send, e.Comm, e, e.Bytes)
	case otf2.MpiIrecvRequest:
		b.receives++
		b.posted.put(e.ID, b.receives)
	case otf2.MpiRecv, otf2.MpiIrecv:
		var position uint64
		if e.Kind == otf2.MpiIrecv {
			position = b.posted.take(e.ID)
		}
		if position == 0 {
			b.receives++
			position = b.receives
		}
		b.addEnd(receive, e.Comm, e, position)
	case otf2.RmaPut, otf2.RmaAtomic:
		b.addOneSided(Put, e)
	case otf2.RmaGet:
		b.addOneSided(Get, e)
	case otf2.MpiCollectiveBegin:
		b.begun = b.walker.time(e.Time)
	case otf2.MpiCollectiveEnd:
		s := b.seriesOf[e.Comm]
		if s == nil {
			s = &series{comm: e.Comm}
			b.seriesOf[e.Comm], b.collectives = s, append(b.collectives, s)
		}
		s.parts = append(s.parts, part{b.begun, b.walker.time(e.Time), e.Peer, e.Op})
	}
}

func (b *builder) addOneSided(transfer Transfer, e *otf2.Event) {
	if e.Window != otf2.None {
		b.addEnd(transfer, b.index.Windows[e.Window].Comm, e, e.Bytes)
	}
}

func (b *builder) addEnd(transfer Transfer, comm otf2.CommID, e *otf2.Event, number uint64) {
	key := linkKey(uint32(comm))<<34 | linkKey(transfer)<<32 | linkKey(uint32(e.Peer))
	l := b.linkOf[key]
	if l == nil {
		l = &link{transfer: transfer, comm: comm, peer: b.index.Peer(comm, b.location, e.Peer)}
		if b.linkOf[key] = l; l.peer != otf2.None {
			b.links = append(b.links, l)
		}
	}
	l.ends.add(end{b.walker.time(e.Time), number, e.Tag, b.location})
}
