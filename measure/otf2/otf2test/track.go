package otf2test

import (
	"slices"

	"cubist/measure/otf2"
)

// A Track takes the events of one location, in the order of time. Its methods write what Score-P would.
type Track struct {
	ID      otf2.LocationID
	Events  []otf2.Event
	Offsets []otf2.ClockOffset

	builder *Builder
	open    []otf2.RegionID
}

// An Option changes a message or a collective. Without any, it has 8 bytes and tag 0, in World with root 0.
type Option func(*otf2.Detail)

// Tag sets a message's tag.
func Tag(tag uint32) Option { return func(d *otf2.Detail) { d.Tag = tag } }

// Bytes sets the size of a message, or of each block of a collective.
func Bytes(n uint64) Option { return func(d *otf2.Detail) { d.Bytes = n } }

// On sets the communicator, in which ranks then count.
func On(comm otf2.CommID) Option { return func(d *otf2.Detail) { d.Comm = comm } }

// Root sets a collective's root.
func Root(rank int) Option { return func(d *otf2.Detail) { d.Peer = int32(rank) } }

func detail(peer int, request uint64, options []Option) otf2.Detail {
	d := otf2.Detail{Peer: int32(peer), ID: request, Bytes: 8}
	for _, option := range options {
		option(&d)
	}
	return d
}

// Add adds any event.
func (t *Track) Add(at otf2.Time, kind otf2.Kind, d otf2.Detail) *Track {
	t.Events = append(t.Events, otf2.Event{Time: at, Kind: kind, Detail: d})
	return t
}

// Enter enters a region.
func (t *Track) Enter(name string, at otf2.Time) *Track {
	region := t.builder.Region(name)
	t.open, t.Events = append(t.open, region), append(t.Events, otf2.Event{Time: at, Kind: otf2.Enter, Region: region})
	return t
}

// Leave leaves the innermost region.
func (t *Track) Leave(at otf2.Time) *Track {
	last := len(t.open) - 1
	t.Events, t.open = append(t.Events, otf2.Event{Time: at, Kind: otf2.Leave, Region: t.open[last]}), t.open[:last]
	return t
}

// Call visits a region.
func (t *Track) Call(name string, from, to otf2.Time) *Track { return t.Enter(name, from).Leave(to) }

// Send calls MPI_Send.
func (t *Track) Send(peer int, from, to otf2.Time, options ...Option) *Track {
	return t.Enter("MPI_Send", from).Add(from, otf2.MpiSend, detail(peer, 0, options)).Leave(to)
}

// Recv calls MPI_Recv.
func (t *Track) Recv(peer int, from, to otf2.Time, options ...Option) *Track {
	return t.Enter("MPI_Recv", from).Add(to, otf2.MpiRecv, detail(peer, 0, options)).Leave(to)
}

// A Request is a transfer that Wait completes.
type Request struct {
	completion otf2.Kind
	detail     otf2.Detail
}

// Isend calls MPI_Isend.
func (t *Track) Isend(peer int, from, to otf2.Time, options ...Option) Request {
	d := detail(peer, uint64(len(t.Events)+1), options)
	t.Enter("MPI_Isend", from).Add(from, otf2.MpiIsend, d).Leave(to)
	return Request{otf2.MpiIsendComplete, otf2.Detail{ID: d.ID}}
}

// Irecv calls MPI_Irecv.
func (t *Track) Irecv(peer int, from, to otf2.Time, options ...Option) Request {
	d := detail(peer, uint64(len(t.Events)+1), options)
	t.Enter("MPI_Irecv", from).Add(to, otf2.MpiIrecvRequest, otf2.Detail{ID: d.ID}).Leave(to)
	return Request{otf2.MpiIrecv, d}
}

// Wait calls MPI_Wait, or MPI_Waitall for several requests.
func (t *Track) Wait(from, to otf2.Time, requests ...Request) *Track {
	if len(requests) == 1 {
		return t.Complete("MPI_Wait", from, to, requests...)
	}
	return t.Complete("MPI_Waitall", from, to, requests...)
}

// Complete calls any function that completes requests.
func (t *Track) Complete(name string, from, to otf2.Time, requests ...Request) *Track {
	t.Enter(name, from)
	for _, r := range requests {
		t.Add(to, r.completion, r.detail)
	}
	return t.Leave(to)
}

// Collective calls a blocking collective.
func (t *Track) Collective(op otf2.Op, from, to otf2.Time, options ...Option) *Track {
	t.Enter("MPI_"+op.String(), from).Add(from, otf2.MpiCollectiveBegin, otf2.Detail{})
	return t.Add(to, otf2.MpiCollectiveEnd, t.collective(op, options)).Leave(to)
}

// Start calls a non-blocking collective, such as "MPI_Iallreduce".
func (t *Track) Start(name string, op otf2.Op, from, to otf2.Time, options ...Option) Request {
	d := t.collective(op, options)
	d.ID = uint64(len(t.Events) + 1)
	t.Enter(name, from).Add(from, otf2.NonBlockingCollectiveRequest, otf2.Detail{ID: d.ID}).Leave(to)
	return Request{otf2.NonBlockingCollectiveComplete, d}
}

func (t *Track) collective(op otf2.Op, options []Option) otf2.Detail {
	b, d := t.builder, detail(0, 0, options)
	members := b.Groups[b.Comms[d.Comm].Group].Members
	n, rank, block, root := uint64(len(members)), uint64(b.Locations[t.ID].Process), d.Bytes, d.Peer
	if d.Comm != World {
		rank = uint64(slices.Index(members, otf2.LocationID(rank)))
	}
	atRoot := uint64(0)
	if rank == uint64(root) {
		atRoot = n * block
	}
	d.Op, d.Peer = op, otf2.None
	switch op {
	case otf2.Barrier:
		d.Bytes = 0
	case otf2.Bcast, otf2.Scatter, otf2.Scatterv:
		d.Peer, d.Bytes, d.Received = root, atRoot, block
	case otf2.Reduce, otf2.Gather, otf2.Gatherv:
		d.Peer, d.Received = root, atRoot
	case otf2.Scan:
		d.Bytes, d.Received = (n-rank)*block, (rank+1)*block
	case otf2.Exscan:
		d.Bytes, d.Received = (n-rank-1)*block, rank*block
	default:
		d.Bytes, d.Received = n*block, n*block
	}
	return d
}

// Fork forks an OpenMP team.
func (t *Track) Fork(threads int, at otf2.Time) *Track {
	return t.Add(at, otf2.ThreadFork, otf2.Detail{Paradigm: otf2.OpenMP, Count: uint32(threads)})
}

// Join ends what Fork began.
func (t *Track) Join(at otf2.Time) *Track {
	return t.Add(at, otf2.ThreadJoin, otf2.Detail{Paradigm: otf2.OpenMP})
}

// BeginTeam enters a parallel region as a member of a team.
func (t *Track) BeginTeam(team otf2.CommID, at otf2.Time) *Track {
	return t.Add(at, otf2.ThreadTeamBegin, otf2.Detail{Comm: team}).Enter("!$omp parallel", at)
}

// EndTeam passes the implicit barrier and leaves the parallel region.
func (t *Track) EndTeam(team otf2.CommID, from, to otf2.Time) *Track {
	return t.Call("!$omp implicit barrier", from, to).Leave(to).Add(to, otf2.ThreadTeamEnd, otf2.Detail{Comm: team})
}

// Count records the value of a metric that Builder.Counter defined.
func (t *Track) Count(metric otf2.MetricID, at otf2.Time, value uint64) *Track {
	values := []otf2.Value{{Type: otf2.TypeUint64, Bits: value}}
	return t.Add(at, otf2.MetricValues, otf2.Detail{Metric: metric, Values: values})
}
