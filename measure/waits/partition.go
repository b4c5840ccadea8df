package waits

import (
	"context"
	"sort"

	"cubist/measure/otf2"
	"cubist/measure/waits/clock"
	"cubist/measure/waits/internal/paged"
	"cubist/measure/waits/mesh"
)

// A partition replays consecutive processes. It reads only their files, and learns the rest from messages.
// Each of its lists holds the items of one location after another.
type partition struct {
	ctx   context.Context
	trace *otf2.Trace
	peer  *mesh.Peer
	*plan
	progress *meter

	processes []process
	locations []location
	calls     *callTree
	parties   map[partyKey]*party
	partyOf   []*party // by communicator, from everybody on
	table     table
	tally     tally
	damage    error // of the first location that could not be read to its end

	stretches paged.List[stretch] // one for each visit
	far       []otf2.Time         // numbers that are too large to be brief
	shares    paged.List[share]
	sends     paged.List[send]
	receives  paged.List[receive]
	arrivals  paged.List[arrival]
	accesses  paged.List[access]
	tails     paged.List[tail]

	offers paged.List[heldOffer]
	best   paged.List[int32] // for each visit, one more than the index of its offer
	points paged.List[point]

	waits        paged.List[wait]
	waitsBefore  paged.List[int32] // for each visit
	blocks       map[block]blockSum
	heirs        heirs
	blockProfile *profile

	clocks []clock.Clock // by process, if timestamps are being corrected
	graph  *clock.Graph  // takes the place of all results while the corrections are worked out
}

// A plan says which partition has which locations.
type plan struct {
	firstProcess []otf2.ProcessID // of each partition, and one more
	owner        []int32          // by location
	masters      []otf2.LocationID
}

// A span is the indexes from one up to another.
type span struct{ from, to int32 }

type process struct {
	id                                  otf2.ProcessID
	locations                           []location
	sends, receives, arrivals, accesses span
	lanes                               []*lane
	workers                             int // threads that join the master's teams
	channels                            channels
}

type location struct {
	id       otf2.LocationID
	visits   span // the first and the last stand for its start and its end
	receives span
	init     int32 // the visit where the critical path ends
	finalize int32 // or None
}

// A ref names a visit in any partition.
type ref struct {
	location otf2.LocationID
	visit    int32
}

// newPlan deals out the processes so that all partitions have about as many events.
func newPlan(trace *otf2.Trace, partitions int) *plan {
	const opening = 500 // events that take as long as a location's files do
	before := make([]float64, len(trace.Processes)+1)
	for id, process := range trace.Processes {
		before[id+1] = before[id]
		for _, l := range process.Locations {
			before[id+1] += float64(trace.Locations[l].Events) + opening
		}
	}
	p := &plan{owner: make([]int32, len(trace.Locations)), masters: make([]otf2.LocationID, len(trace.Locations))}
	for n := range partitions {
		start := before[len(trace.Processes)] * float64(n) / float64(partitions)
		first := sort.Search(len(trace.Processes), func(id int) bool { return (before[id]+before[id+1])/2 >= start })
		p.firstProcess = append(p.firstProcess, otf2.ProcessID(first))
	}
	p.firstProcess = append(p.firstProcess, otf2.ProcessID(len(trace.Processes)))
	for n := range partitions {
		for _, process := range trace.Processes[p.firstProcess[n]:p.firstProcess[n+1]] {
			for _, l := range process.Locations {
				p.owner[l], p.masters[l] = int32(n), process.Locations[0]
			}
		}
	}
	return p
}

func newPartition(ctx context.Context, trace *otf2.Trace, peer *mesh.Peer, progress *meter) *partition {
	p := &partition{
		ctx: ctx, trace: trace, peer: peer, plan: newPlan(trace, peer.Size), progress: progress,
		calls: newCallTree(trace), parties: map[partyKey]*party{}, blocks: map[block]blockSum{},
		partyOf: make([]*party, len(trace.Comms)-int(everybody)),
	}
	for id, owner := range p.owner {
		if int(owner) == peer.Self {
			p.locations = append(p.locations, location{id: otf2.LocationID(id)})
		}
	}
	rest := p.locations
	for id := p.firstProcess[peer.Self]; id < p.firstProcess[peer.Self+1]; id++ {
		n := len(trace.Processes[id].Locations)
		p.processes, rest = append(p.processes, process{id: id, locations: rest[:n]}), rest[n:]
	}
	if p.table.width = len(p.locations); len(p.locations) > 0 {
		p.table.first = p.locations[0].id
	}
	return p
}

// free gives up what the scan has recorded.
func (p *partition) free() {
	for _, list := range []interface{ Free() }{&p.stretches, &p.shares, &p.receives, &p.tails, &p.offers, &p.best, &p.points} {
		list.Free()
	}
}

func (p *partition) ownerOf(l otf2.LocationID) int { return int(p.owner[l]) }

// line returns the number of a location's process within its partition.
func (p *partition) line(l otf2.LocationID) int32 {
	return int32(p.trace.Locations[l].Process - p.firstProcess[p.owner[l]])
}

func (p *partition) processOf(l otf2.LocationID) *process { return &p.processes[p.line(l)] }

// master returns the location that stands for a location's process in MPI.
func (p *partition) master(l otf2.LocationID) otf2.LocationID { return p.masters[l] }

// ref completes the index of one of a process's visits.
func (pr *process) ref(visit int32) ref {
	if visit < pr.locations[0].visits.to {
		return ref{pr.locations[0].id, visit}
	}
	return pr.workerRef(visit)
}

func (pr *process) workerRef(visit int32) ref {
	n := sort.Search(len(pr.locations), func(i int) bool { return visit < pr.locations[i].visits.to })
	return ref{pr.locations[n].id, visit}
}
