package waits

import (
	"slices"
	"strings"

	"cubist/cube"
	"cubist/measure/otf2"
	"cubist/measure/waits/mesh"
)

// A callID indexes a call tree. A parent precedes its children.
type callID int32

// nowhere is the parent of the roots. Time outside all regions is spent there, and counts for nothing.
const nowhere callID = 0

// A class is what the analysis needs to know of a region.
type class uint8

const (
	plain class = iota
	critical
	mutex
	condition
	// The scanner looks at each visit to these.
	parallel
	explicitBarrier
	implicitBarrier
	mpiInit
	mpiFinalize
	mpiProbe
	mpiOther
	mpiTest
	mpiBlocking // may wait for a receiver
	winPost
	winStart
	winComplete
	winWait
)

func (c class) isMPI() bool { return c >= mpiInit }

var classes = map[string]class{
	"MPI_Init": mpiInit, "MPI_Init_thread": mpiInit, "MPI_Finalize": mpiFinalize,
	"MPI_Probe": mpiProbe, "MPI_Mprobe": mpiProbe,
	"MPI_Test": mpiTest, "MPI_Testany": mpiTest, "MPI_Testall": mpiTest, "MPI_Testsome": mpiTest,
	"MPI_Request_get_status": mpiTest, "MPI_Request_free": mpiTest, "MPI_Win_test": mpiTest,
	"MPI_Send": mpiBlocking, "MPI_Ssend": mpiBlocking, "MPI_Send_c": mpiBlocking, "MPI_Ssend_c": mpiBlocking,
	"MPI_Wait": mpiBlocking, "MPI_Waitany": mpiBlocking, "MPI_Waitall": mpiBlocking, "MPI_Waitsome": mpiBlocking,
	"MPI_Win_post": winPost, "MPI_Win_start": winStart, "MPI_Win_complete": winComplete, "MPI_Win_wait": winWait,
	"pthread_mutex_lock": mutex, "pthread_mutex_trylock": mutex,
	"pthread_cond_wait": condition, "pthread_cond_timedwait": condition,
}

func classify(r *otf2.Region) class {
	if c, known := classes[r.Name]; known {
		return c
	}
	switch isOpenMP := r.Paradigm == otf2.OpenMP || strings.HasPrefix(r.Name, "!$omp "); {
	case strings.HasPrefix(r.Name, "MPI_"):
		return mpiOther
	case !isOpenMP:
		return plain
	}
	return map[otf2.Role]class{
		otf2.RoleParallel: parallel, otf2.RoleCritical: critical,
		otf2.RoleBarrier: explicitBarrier, otf2.RoleImplicitBarrier: implicitBarrier,
	}[r.Role]
}

// A callTree starts as a partition's own, and is then replaced by that of the whole trace.
type callTree struct {
	regions  []otf2.Region // the trace's, and more for what it marks by other events
	classes  []class       // by region
	flush    otf2.RegionID
	program  otf2.RegionID
	nodes    []node
	children map[edge]callID
	recent   [1 << 12]shortcut
}

type edge struct {
	parent callID
	region otf2.RegionID
}

type shortcut struct {
	edge
	child callID
}

type node struct {
	edge
	class      class
	inParallel bool
	// What the location that is being scanned has spent here: since its last visit began, and before.
	fresh, earlier otf2.Time
	visits         int64
}

func newCallTree(trace *otf2.Trace) *callTree {
	t := &callTree{regions: slices.Clip(trace.Regions), nodes: make([]node, 1), children: map[edge]callID{}}
	t.flush, t.program = t.artificial("TRACE BUFFER FLUSH"), t.artificial("PROGRAM")
	for id := range t.regions {
		t.classes = append(t.classes, classify(&t.regions[id]))
	}
	return t
}

func (t *callTree) artificial(name string) otf2.RegionID {
	id := slices.IndexFunc(t.regions, func(r otf2.Region) bool { return r.Name == name })
	if id < 0 {
		id = len(t.regions)
		t.regions = append(t.regions, otf2.Region{Name: name, Role: otf2.RoleArtificial, Paradigm: otf2.Measurement})
	}
	return otf2.RegionID(id)
}

// book moves what is fresh to what is earlier, and returns it.
func (n *node) book() (ticks otf2.Time) {
	ticks, n.fresh, n.earlier = n.fresh, 0, n.earlier+n.fresh
	return ticks
}

// shortcut returns where an edge is remembered, if it has been used of late.
func (t *callTree) shortcut(e edge) *shortcut {
	return &t.recent[(uint32(e.parent)*61+uint32(e.region))%uint32(len(t.recent))]
}

func (t *callTree) find(e edge) callID {
	id, known := t.children[e]
	if !known {
		id = callID(len(t.nodes))
		c := t.classes[e.region]
		t.nodes = append(t.nodes, node{edge: e, class: c, inParallel: c == parallel || t.nodes[e.parent].inParallel})
		t.children[e] = id
	}
	return id
}

// unifyCalls gives all partitions the same tree, in depth-first order, and renumbers everything that they recorded.
func (p *partition) unifyCalls() {
	type shared struct {
		edge
		id  callID
		own int32
	}
	var own []shared
	for id, used := range p.usedCalls() {
		if used && callID(id) != nowhere {
			own = append(own, shared{p.calls.nodes[id].edge, callID(id), int32(p.peer.Self)})
		}
	}
	all, moved, theirs := newCallTree(p.trace), make([]callID, len(p.calls.nodes)), map[callID]callID{}
	for _, s := range mesh.Share(p.peer, own) {
		theirs[s.id] = all.find(edge{theirs[s.parent], s.region}) // a partition names a parent before its children
		if int(s.own) == p.peer.Self {
			moved[s.id] = theirs[s.id]
		}
	}
	parents := make([]cube.ID, len(all.nodes))
	for id, n := range all.nodes {
		parents[id] = cube.ID(n.parent)
	}
	parents[nowhere] = cube.None
	position, parents := cube.DepthFirst(parents)
	p.calls.nodes, p.calls.children = make([]node, len(all.nodes)), nil
	for id, n := range all.nodes {
		n.parent = callID(max(parents[position[id]], 0))
		p.calls.nodes[position[id]] = n
	}
	for id, call := range moved {
		moved[id] = callID(position[call])
	}
	p.renumber(moved)
}

// usedCalls leaves out the call paths that only a discarded scan has seen.
func (p *partition) usedCalls() []bool {
	used := make([]bool, len(p.calls.nodes))
	for id, n := range slices.Backward(p.calls.nodes) {
		if used[id] || slices.ContainsFunc(p.table.values(visits, callID(id)), func(n float64) bool { return n > 0 }) {
			used[id], used[n.parent] = true, true
		}
	}
	return used
}

func (p *partition) renumber(moved []callID) {
	p.table.renumber(moved, len(p.calls.nodes))
	for id, call := range moved {
		if call != callID(id) {
			p.renumberVisits(moved)
			return
		}
	}
}
