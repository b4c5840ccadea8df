package waits

import "cubist/measure/otf2"

// An envelope says which messages match. Its peer is the master thread of the other process.
type envelope struct {
	peer otf2.LocationID
	comm otf2.CommID
	tag  uint32
}

type send struct {
	time otf2.Time
	envelope
	visit, completed int32 // the latter may be None
	empty, cancelled bool
}

type receive struct {
	time otf2.Time // once it is matched, that of the send
	envelope
	visit, posted int32 // the latter may be None
	next          int32 // with the same envelope, or None; later one of the matched states
}

const (
	matchedEmpty = -2
	matchedFull  = -3
)

// An arrival is a process's part in a collective operation.
type arrival struct {
	begin, end            otf2.Time
	visit, started        int32 // they differ if it is non-blocking
	op                    otf2.Op
	sends, receives, root bool
}

func (s *scanner) envelope(e *otf2.Event) envelope {
	peer := s.trace.Peer(e.Comm, s.location.id, e.Peer)
	if peer != otf2.None {
		peer = s.master(peer)
	}
	return envelope{peer, e.Comm, e.Tag}
}

func (s *scanner) count(m metric, n uint64) { s.table.add(m, s.top().call, s.location.id, n) }

func (s *scanner) send(e *otf2.Event, at otf2.Time) {
	visit := s.markMPI(max(at, s.now))
	sent := send{time: at, envelope: s.envelope(e), visit: visit, completed: visit, empty: e.Bytes == 0}
	if e.Kind == otf2.MpiIsend {
		sent.completed = otf2.None
		s.requests.start(request{id: e.ID, time: at, visit: visit, send: s.sends.Len()})
	}
	s.sends.Append(sent)
	s.count(syncsSend.counting(sent.empty), 1)
	s.count(bytesSent, e.Bytes)
}

func (s *scanner) receive(e *otf2.Event, at otf2.Time) {
	visit := s.markMPI(at)
	index := s.receives.Append(receive{time: at, envelope: s.envelope(e), visit: visit, posted: visit})
	if e.Kind == otf2.MpiIrecv {
		s.receives.At(index).posted = otf2.None
		s.complete(completion{id: e.ID, time: at, kind: e.Kind, visit: visit, record: index})
	}
	s.count(syncsReceive.counting(e.Bytes == 0), 1)
	s.count(bytesReceived, e.Bytes)
}

func (s *scanner) collective(e *otf2.Event, at otf2.Time) {
	if e.Op >= otf2.CreateHandle {
		return // Not all members of the communicator need take part.
	}
	a := arrival{end: at, visit: s.markMPI(at), op: e.Op, sends: e.Bytes > 0, receives: e.Received > 0}
	switch {
	case a.sends && a.receives:
		s.count(commsExchange, 1)
	case a.sends:
		s.count(commsSource, 1)
	case a.receives:
		s.count(commsDestination, 1)
	default:
		s.count(syncsCollective, 1)
	}
	s.count(bytesOut, e.Bytes)
	s.count(bytesIn, e.Received)
	if e.Comm == otf2.None || s.party(e.Comm).size < 2 {
		return
	}
	a.begin, a.started = max(s.top().begin, s.visits.At(a.visit).enter), a.visit
	a.root = e.Peer == otf2.RootIsSelf || e.Peer >= 0 && s.envelope(e).peer == s.master(s.location.id)
	if e.Kind == otf2.MpiCollectiveEnd {
		s.arrive(venue{blocking, int32(e.Comm)}, a)
		return
	}
	index := s.arrive(venue{nonBlocking, int32(e.Comm)}, a)
	s.complete(completion{id: e.ID, time: at, kind: e.Kind, visit: a.visit, record: index})
}

// startOrFinish records MPI_Init or MPI_Finalize, which all processes meet in.
func (s *scanner) startOrFinish(f *frame, c class, at otf2.Time) {
	if s.calls.nodes[s.top().call].class == c {
		return // One calls the other.
	}
	kind := starting
	if c == mpiInit {
		s.location.init = f.visit
	} else {
		kind, s.location.finalize = finishing, f.visit
	}
	s.arrive(venue{kind: kind}, arrival{begin: f.enter, end: at, visit: f.visit, started: f.visit})
}

func (s *scanner) arrive(v venue, a arrival) int32 {
	if s.lane == nil || s.lane.venue != v {
		if s.lane = s.lanes[v]; s.lane == nil {
			s.lane = &lane{venue: v}
			s.lanes[v], s.process.lanes = s.lane, append(s.process.lanes, s.lane)
		}
	}
	s.lane.arrivals = append(s.lane.arrivals, s.arrivals.Len())
	return s.arrivals.Append(a)
}
