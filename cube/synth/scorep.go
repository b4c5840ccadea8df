// Package synth makes up experiments: the large shapes that benchmarks run on.
package synth

import (
	"fmt"
	"strconv"

	"cubist/arrow"
	"cubist/cube"
)

// Made-up experiments follow Score-P's conventions, so that remapping treats them as it does measured ones.

var scorePMetrics = map[string]cube.Metric{
	"visits": {Title: "Visits", Unit: "occ", Type: cube.Exclusive, Kind: cube.Int, Description: "Number of visits"},
	"time":   {Title: "Time", Unit: "sec", Type: cube.Inclusive, Kind: cube.Float, Description: "Time on all threads"},
	"min_time": {
		Title: "Minimum Inclusive Time", Unit: "sec", Type: cube.Exclusive, Kind: cube.Minimum,
		Description: "The shortest visit",
	},
	"max_time": {
		Title: "Maximum Inclusive Time", Unit: "sec", Type: cube.Exclusive, Kind: cube.Maximum,
		Description: "The longest visit",
	},
}

// addMetric appends one of Score-P's metrics, whose table has a row for every call path.
func addMetric(e *cube.Experiment, name string, table func(arrow.Shape) *arrow.Table) {
	m := scorePMetrics[name]
	m.Name = name
	shape := arrow.Shape{Rows: int(e.Calls.Len()), Columns: len(e.System.Locations), Integer: m.Kind.Integer}
	stored := &cube.Stored{
		Calls: &e.Calls, Kind: m.Kind, Inclusive: m.Type == cube.Inclusive, Fields: []*arrow.Table{table(shape)},
	}
	for call := range e.Calls.Len() {
		stored.RowCall = append(stored.RowCall, call)
	}
	m.Values = stored
	e.Metrics = cube.Metrics{Tree: cube.NewTree(append(e.Metrics.Parent, cube.None)), List: append(e.Metrics.List, &m)}
}

var mpiRoles = map[string]string{
	"MPI_Isend": "point2point", "MPI_Irecv": "point2point", "MPI_Send": "point2point", "MPI_Recv": "point2point",
	"MPI_Allreduce": "all2all", "MPI_Alltoall": "all2all", "MPI_Bcast": "one2all", "MPI_Barrier": "barrier",
}

func mpiRegion(name string) cube.Region {
	role, ok := mpiRoles[name]
	if !ok {
		role = "function"
	}
	return cube.Region{Name: name, MangledName: name, Paradigm: "mpi", Role: role, File: "MPI", Begin: -1, End: -1}
}

func functionRegion(name, file string, begin, end int) cube.Region {
	return cube.Region{
		Name: name, MangledName: name, Paradigm: "compiler", Role: "function", File: file, Begin: begin, End: end,
	}
}

// cluster returns a machine whose locations are numbered by rank and then by thread.
func cluster(ranks, threads, ranksPerNode int) cube.System {
	s := cube.System{
		Nodes:     []cube.SystemNode{{Name: "machine Linux", Class: "machine"}},
		Labels:    []cube.LocationLabel{{Name: "Master thread", Type: "thread"}},
		Locations: make([]cube.Location, 0, ranks*threads),
	}
	for thread := 1; thread < threads; thread++ {
		s.Labels = append(s.Labels, cube.LocationLabel{Name: "OMP thread " + strconv.Itoa(thread), Type: "thread"})
	}
	parent, node := []cube.ID{cube.None}, cube.None
	digits := max(2, len(strconv.Itoa(ranks/ranksPerNode)))
	for rank := range ranks {
		if rank%ranksPerNode == 0 {
			node, parent = cube.ID(len(parent)), append(parent, 0)
			name := fmt.Sprintf("node n%0*d", digits, 1+rank/ranksPerNode)
			s.Nodes = append(s.Nodes, cube.SystemNode{Name: name, Class: "node"})
		}
		for thread := range int32(threads) {
			s.Locations = append(s.Locations, cube.Location{Group: cube.ID(len(parent)), Label: thread, Rank: thread})
		}
		process := cube.SystemNode{Name: "MPI Rank " + strconv.Itoa(rank), Class: "process", Group: true, Rank: int32(rank)}
		s.Nodes, parent = append(s.Nodes, process), append(parent, node)
	}
	s.Link(parent)
	return s
}
