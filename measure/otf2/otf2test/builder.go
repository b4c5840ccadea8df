// Package otf2test builds traces: small ones line by line for tests, and large ones for benchmarks.
//
//	b := otf2test.New(2)
//	b.Rank(0).Recv(1, 10, 50)
//	b.Rank(1).Call("work", 0, 40).Send(0, 40, 45)
//	trace := b.Open(t)
package otf2test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/measure/otf2"
)

// World is the communicator of all ranks.
const World otf2.CommID = 0

const ranksPerNode = 16

// A Builder collects a trace. A tick is a second, until Clock.TicksPerSecond is changed.
type Builder struct {
	otf2.Definitions
	tracks  []*Track
	regions map[string]otf2.RegionID
	threads map[uint64]*Track
}

// New starts a trace of so many MPI ranks. The master thread of rank r is location r until the trace is read, which
// puts the threads of a process together.
func New(ranks int) *Builder {
	b := &Builder{regions: map[string]otf2.RegionID{}, threads: map[uint64]*Track{}}
	b.Creator, b.Clock = "cubist", otf2.Clock{TicksPerSecond: 1}
	b.Nodes = []otf2.Node{{Name: "cluster", Class: "machine", Parent: otf2.None}}
	all := make([]int, ranks)
	for rank := range all {
		if rank%ranksPerNode == 0 {
			b.Nodes = append(b.Nodes, otf2.Node{Name: fmt.Sprintf("node%02d", len(b.Nodes)), Class: "node"})
		}
		process := otf2.Process{Name: fmt.Sprint("MPI Rank ", rank), Node: otf2.NodeID(len(b.Nodes) - 1)}
		b.Processes, all[rank] = append(b.Processes, process), rank
		b.Thread(rank, 0)
	}
	b.Groups[b.Group(all...)].Type = otf2.CommLocations
	b.Comms[b.Comm(all...)].Name = "MPI_COMM_WORLD"
	return b
}

// Rank is the master thread of a rank.
func (b *Builder) Rank(rank int) *Track { return b.Thread(rank, 0) }

// Thread is a thread of a rank, which is defined on first use.
func (b *Builder) Thread(rank, thread int) *Track {
	number := uint64(thread)<<32 | uint64(rank)
	if b.threads[number] == nil {
		name := "Master thread"
		if thread > 0 {
			name = fmt.Sprint("OMP thread ", thread)
		}
		t := &Track{ID: otf2.LocationID(len(b.tracks)), builder: b}
		b.threads[number], b.tracks = t, append(b.tracks, t)
		b.Locations = append(b.Locations,
			otf2.Location{Number: number, Name: name, Type: otf2.Thread, Process: otf2.ProcessID(rank)})
	}
	return b.threads[number]
}

// Group defines an MPI group of these world ranks.
func (b *Builder) Group(ranks ...int) otf2.GroupID {
	group := otf2.Group{Type: otf2.CommGroup, Paradigm: otf2.MPI}
	for _, rank := range ranks {
		group.Members = append(group.Members, b.Rank(rank).ID)
	}
	b.Groups = append(b.Groups, group)
	return otf2.GroupID(len(b.Groups) - 1)
}

// Comm defines a communicator of these world ranks.
func (b *Builder) Comm(ranks ...int) otf2.CommID { return b.commOf(b.Group(ranks...)) }

// Team defines an OpenMP team of these threads of a rank.
func (b *Builder) Team(rank int, threads ...int) otf2.CommID {
	group := otf2.Group{Type: otf2.CommGroup, Paradigm: otf2.OpenMP}
	for _, thread := range threads {
		group.Members = append(group.Members, b.Thread(rank, thread).ID)
	}
	b.Groups = append(b.Groups, group)
	return b.commOf(otf2.GroupID(len(b.Groups) - 1))
}

func (b *Builder) commOf(group otf2.GroupID) otf2.CommID {
	b.Comms = append(b.Comms, otf2.Comm{Group: group, Parent: otf2.None})
	return otf2.CommID(len(b.Comms) - 1)
}

// Window defines a window on a communicator.
func (b *Builder) Window(comm otf2.CommID) otf2.WindowID {
	b.Windows = append(b.Windows, otf2.Window{Comm: comm})
	return otf2.WindowID(len(b.Windows) - 1)
}

// Counter defines a metric of one counter.
func (b *Builder) Counter(name, unit string, mode otf2.CounterMode) otf2.MetricID {
	b.Metrics = append(b.Metrics, otf2.Metric{Counters: []otf2.CounterID{otf2.CounterID(len(b.Counters))}})
	b.Counters = append(b.Counters, otf2.Counter{Name: name, Unit: unit, Mode: mode, Type: otf2.TypeUint64})
	return otf2.MetricID(len(b.Metrics) - 1)
}

// Region is the region of this name, which is defined on first use with the role and paradigm that Score-P gives it.
func (b *Builder) Region(name string) otf2.RegionID {
	if _, known := b.regions[name]; !known {
		b.regions[name] = otf2.RegionID(len(b.Regions))
		b.Regions = append(b.Regions, describe(name))
	}
	return b.regions[name]
}

// roles has the starts of names, the more special ones first.
var roles = []struct {
	starts string
	role   otf2.Role
}{
	{"MPI_Barrier,MPI_Ibarrier,!$omp barrier", otf2.RoleBarrier},
	{"MPI_All,MPI_Iall,MPI_Reduce_scatter", otf2.RoleAllToAll},
	{"MPI_Bcast,MPI_Ibcast,MPI_Scatter", otf2.RoleOneToAll},
	{"MPI_Reduce,MPI_Ireduce,MPI_Gather", otf2.RoleAllToOne},
	{"MPI_Scan,MPI_Exscan", otf2.RoleOtherCollective},
	{"MPI_Send,MPI_Ssend,MPI_Bsend,MPI_Recv,MPI_Isend,MPI_Irecv,MPI_Probe", otf2.RolePointToPoint},
	{"MPI_Put,MPI_Get,MPI_Accumulate", otf2.RoleRMA},
	{"MPI_File_", otf2.RoleFileIO},
	{"!$omp parallel", otf2.RoleParallel},
	{"!$omp implicit barrier", otf2.RoleImplicitBarrier},
	{"!$omp critical sblock", otf2.RoleCriticalBlock},
	{"!$omp critical", otf2.RoleCritical},
	{"!$omp for", otf2.RoleLoop},
	{"!$omp taskwait", otf2.RoleTaskWait},
	{"!$omp task", otf2.RoleTask},
	{"omp_,pthread_", otf2.RoleWrapper},
}

func describe(name string) otf2.Region {
	starts := func(list string) bool {
		return slices.ContainsFunc(strings.Split(list, ","), func(s string) bool { return strings.HasPrefix(name, s) })
	}
	r := otf2.Region{Name: name, Role: otf2.RoleFunction, Paradigm: otf2.Compiler}
	switch {
	case starts("MPI_"):
		r.File, r.Paradigm = "MPI", otf2.MPI
	case starts("!$omp,omp_"):
		r.Paradigm = otf2.OpenMP
	case starts("pthread_"):
		r.File, r.Paradigm = "PTHREAD", otf2.Pthread
	}
	for _, known := range roles {
		if starts(known.starts) {
			r.Role = known.role
			break
		}
	}
	return r
}

// Write writes the trace into a directory, and gives its anchor. The clock covers 0 and all events, unless it was set.
func (b *Builder) Write(dir string) (string, error) {
	anchor := filepath.Join(dir, "traces"+otf2.Extension)
	d, mappings := b.Definitions, make([]otf2.Mapping, len(b.tracks))
	for id, t := range b.tracks {
		w, last := otf2.NewWriter(anchor, d.Locations[id].Number), otf2.Time(math.MinInt64)
		for i := range t.Events {
			e := &t.Events[i]
			if e.Time < last {
				return "", fmt.Errorf("location %d, event %d: time %d is before %d", id, i, e.Time, last)
			}
			w.Write(e)
			last = e.Time
		}
		if err := w.Flush(); err != nil {
			return "", err
		}
		if b.Clock.End == 0 {
			d.Clock.End = max(d.Clock.End, last)
		}
		d.Locations[id].Events, mappings[id].Offsets = w.Events(), t.Offsets
	}
	return anchor, otf2.WriteDefinitions(anchor, &d, mappings)
}

// Open writes the trace into a temporary directory and opens it.
func (b *Builder) Open(tb testing.TB) *otf2.Trace {
	tb.Helper()
	anchor, err := b.Write(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	trace, err := otf2.Open(anchor)
	if err != nil {
		tb.Fatal(err)
	}
	return trace
}
