package cubetest

import (
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
)

// New returns an experiment without metrics. Its call tree is written as in "main(a(c) b) other", and it has processes
// of equally many threads, two processes to a node.
func New(calls string, processes, threads int) *cube.Experiment {
	e := &cube.Experiment{Format: "test"}
	var parent, region []cube.ID
	regions, open := map[string]cube.ID{}, cube.None
	for word := range strings.FieldsSeq(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(calls)) {
		switch word {
		case "(":
			open = cube.ID(len(parent) - 1)
		case ")":
			open = parent[open]
		default:
			if _, ok := regions[word]; !ok {
				regions[word] = cube.ID(len(e.Regions))
				e.Regions = append(e.Regions, cube.Region{
					Name: word, MangledName: word, Paradigm: "user", Role: "function", Begin: -1, End: -1,
				})
			}
			parent, region = append(parent, open), append(region, regions[word])
		}
	}
	e.Calls, e.System = cube.NewCalls(parent, region), system(processes, threads)
	return e
}

func system(processes, threads int) cube.System {
	s := cube.System{Nodes: []cube.SystemNode{{Name: "cluster", Class: "machine"}}}
	parent, node := []cube.ID{cube.None}, cube.None
	for thread := range threads {
		s.Labels = append(s.Labels, cube.LocationLabel{Name: "thread " + strconv.Itoa(thread), Type: "thread"})
	}
	for rank := range processes {
		if rank%2 == 0 {
			node = cube.ID(len(parent))
			s.Nodes = append(s.Nodes, cube.SystemNode{Name: "node " + strconv.Itoa(rank/2), Class: "node"})
			parent = append(parent, 0)
		}
		for thread := range int32(threads) {
			s.Locations = append(s.Locations, cube.Location{Group: cube.ID(len(parent)), Label: thread, Rank: thread})
		}
		process := cube.SystemNode{Name: "rank " + strconv.Itoa(rank), Class: "process", Group: true, Rank: int32(rank)}
		s.Nodes, parent = append(s.Nodes, process), append(parent, node)
	}
	s.Link(parent)
	return s
}

// AddMetric appends a metric in seconds below the named one, or as a root for "". Its cells are the exclusive values
// of each call path in turn, one for each location. Metrics must be added in depth-first order.
func AddMetric[T float64 | int64](e *cube.Experiment, parent, name string, cells ...T) *cube.Metric {
	_, integer := any(cells).([]int64)
	m := &cube.Metric{Name: name, Title: name, Unit: "sec", Type: cube.Exclusive, Kind: cube.Float}
	if integer {
		m.Kind, m.Unit = cube.Int, "occ"
	}
	shape := arrow.Shape{Rows: int(e.Calls.Len()), Columns: len(e.System.Locations), Integer: integer}
	table := arrow.Wrap(shape, arrow.CellsOf(cells))
	stored := &cube.Stored{Calls: &e.Calls, Kind: m.Kind, Fields: []*arrow.Table{table}}
	for call := range e.Calls.Len() {
		stored.RowCall = append(stored.RowCall, call)
	}
	m.Values = stored
	e.Metrics = cube.Metrics{
		Tree: cube.NewTree(append(e.Metrics.Parent, e.Metrics.Find(parent))), List: append(e.Metrics.List, m),
	}
	return m
}
