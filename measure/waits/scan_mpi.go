package waits

import "cubist/measure/otf2"

// A send, like a receive and an arrival, counts its times from the Enter of its visit.
type send struct {
	time             brief
	visit, completed int32 // the latter may be None
	route            int32 // twice its channel, plus 1 if it is empty; None if it was cancelled
}

type receive struct {
	time          brief // once it is matched, that of the send
	visit, posted int32 // the latter may be None
	// state is first its channel, then the channel's next receive or None, and at last matched less its peer.
	state int32
}

const matched = -2

// An arrival is a process's part in a collective operation.
type arrival struct {
	begin, end            brief
	visit, started        int32 // they differ if it is non-blocking
	op                    otf2.Op
	sends, receives, root bool
}

// peerOf returns the master thread of a rank's process, or None.
func (s *scanner) peerOf(comm otf2.CommID, rank int32) otf2.LocationID {
	if comm != s.comm {
		s.comm, s.peers = comm, s.trace.Peers(comm, s.location.id)
	}
	if uint(rank) >= uint(len(s.peers)) || s.peers[rank] == otf2.None {
		return otf2.None
	}
	return s.master(s.peers[rank])
}

func (s *scanner) channel(e *otf2.Event) int32 {
	return s.process.channels.number(envelope{s.peerOf(e.Comm, e.Peer), e.Comm, e.Tag})
}

func (s *scanner) count(m metric, n uint64) { s.table.add(m, s.top().call, s.location.id, n) }

func (s *scanner) send(e *otf2.Event, at otf2.Time) {
	visit := s.markMPI(max(at, s.now))
	sent := s.sends.Next()
	sent.time, sent.route = s.brief(at-s.enterOf(visit)), 2*s.channel(e)
	if e.Bytes == 0 {
		sent.route++
	}
	if sent.visit, sent.completed = visit, visit; e.Kind == otf2.MpiIsend {
		sent.completed = otf2.None
		s.requests.start(e.ID, at, visit, s.sends.Len()-1)
	}
	s.count(syncsSend.counting(e.Bytes == 0), 1)
	s.count(bytesSent, e.Bytes)
}

func (s *scanner) receive(e *otf2.Event, at otf2.Time) {
	visit := s.markMPI(at)
	r := s.receives.Next()
	r.time, r.state = s.brief(at-s.enterOf(visit)), s.channel(e)
	if r.visit, r.posted = visit, visit; e.Kind == otf2.MpiIrecv {
		r.posted = otf2.None
		s.complete(e, at, visit, s.receives.Len()-1)
	}
	s.count(syncsReceive.counting(e.Bytes == 0), 1)
	s.count(bytesReceived, e.Bytes)
}

func (s *scanner) collective(e *otf2.Event, at otf2.Time) {
	if e.Op >= otf2.CreateHandle {
		return // Not all members of the communicator need take part.
	}
	visit, sends, receives := s.markMPI(at), e.Bytes > 0, e.Received > 0
	switch {
	case sends && receives:
		s.count(commsExchange, 1)
	case sends:
		s.count(commsSource, 1)
	case receives:
		s.count(commsDestination, 1)
	default:
		s.count(syncsCollective, 1)
	}
	s.count(bytesOut, e.Bytes)
	s.count(bytesIn, e.Received)
	if e.Comm == otf2.None || s.party(e.Comm).size < 2 {
		return
	}
	kind := blocking
	if e.Kind != otf2.MpiCollectiveEnd {
		kind = nonBlocking
	}
	a := s.arrive(venue{kind, int32(e.Comm)}, visit, s.top().begin, at)
	a.op, a.sends, a.receives = e.Op, sends, receives
	a.root = e.Peer == otf2.RootIsSelf || s.peerOf(e.Comm, e.Peer) == s.master(s.location.id)
	if kind == nonBlocking {
		s.complete(e, at, visit, s.arrivals.Len()-1)
	}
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
	s.arrive(venue{kind: kind}, f.visit, f.enter, at)
}

func (s *scanner) arrive(v venue, visit int32, begin, end otf2.Time) *arrival {
	if s.lane == nil || s.lane.venue != v {
		if s.lane = s.lanes[v]; s.lane == nil {
			s.lane = &lane{venue: v}
			s.lanes[v], s.process.lanes = s.lane, append(s.process.lanes, s.lane)
		}
	}
	s.lane.arrivals = append(s.lane.arrivals, s.arrivals.Len())
	a, enter := s.arrivals.Next(), s.enterOf(visit)
	*a = arrival{begin: s.brief(max(0, begin-enter)), end: s.brief(end - enter), visit: visit, started: visit}
	return a
}
