package pieces

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
)

// The run metadata that assembling adds.
const (
	// IncompleteKey is present if a process did not end normally, or has not yet.
	IncompleteKey = "cubist::incomplete"
	// RemarksKey has sentences on what the analysis of a trace corrected or left out.
	RemarksKey = "cubist::analysis"
	// UnmeasuredKey says what the program used that was not measured, as in "a GPU".
	UnmeasuredKey = "Unmeasured"
	// StoppedMetric counts, in an incomplete profile, the threads that were in each call path at the end.
	StoppedMetric = "stopped_in"
)

// An assembly is an experiment in the making.
type assembly struct {
	*cube.Experiment
	members  []Member
	callOf   map[*Piece][]cube.ID
	location [][]cube.ID // by member and thread
}

// Assemble returns the run as it stands. It needs at least one member, and shares no memory that updates change.
func (r Run) Assemble() *cube.Experiment {
	a := &assembly{Experiment: &cube.Experiment{Format: "cubist pieces"}, members: r.Members()}
	a.buildSystem()
	a.buildCalls()
	a.addTopologies()
	for _, m := range a.members {
		a.Traffic = append(a.Traffic, m.Traffic...)
	}
	var metrics []Metric
	for _, m := range a.members {
		for _, metric := range m.Piece.Metrics {
			if !slices.ContainsFunc(metrics, func(known Metric) bool { return known.Name == metric.Name }) {
				metrics = append(metrics, metric)
			}
		}
	}
	for _, metric := range metrics {
		a.addMetric(metric, func(values []float64) { a.gather(metric, values) })
	}
	a.Attrs = append(a.Attrs, a.members[0].Attrs...)
	if !r.Complete() {
		a.markIncomplete(r.MissingRanks())
	}
	return a.Experiment
}

func (a *assembly) buildSystem() {
	s := &a.System
	s.Nodes = []cube.SystemNode{{Name: "machine Linux", Class: "machine"}}
	parent, labels := []cube.ID{cube.None}, map[string]cube.ID{}
	var hosts []string
	onHost, total := map[string][]int{}, 0
	for i, m := range a.members {
		if onHost[m.Host] == nil {
			hosts = append(hosts, m.Host)
		}
		onHost[m.Host], a.location = append(onHost[m.Host], i), append(a.location, m.number(cube.ID(total)))
		total += len(m.Threads)
	}
	a.Attrs = cube.Attrs{{Key: "Creator", Value: "cubist"}, {Key: "Hosts", Value: listHosts(hosts)}}
	s.Locations = make([]cube.Location, total)
	for _, host := range hosts {
		node := cube.ID(len(parent))
		s.Nodes, parent = append(s.Nodes, cube.SystemNode{Name: "node " + host, Class: "node"}), append(parent, 0)
		for _, i := range onHost[host] {
			first := slices.Min(a.location[i])
			for index, thread := range a.members[i].Threads {
				if _, known := labels[thread.Name]; !known {
					labels[thread.Name] = cube.ID(len(s.Labels))
					s.Labels = append(s.Labels, cube.LocationLabel{Name: thread.Name, Type: "thread"})
				}
				s.Locations[a.location[i][index]] = cube.Location{
					Group: cube.ID(len(parent)), Label: labels[thread.Name], Rank: a.location[i][index] - first,
				}
			}
			s.Nodes, parent = append(s.Nodes, a.group(i)), append(parent, node)
		}
	}
	s.Link(parent)
}

// listHosts names a few. The system tree has all.
func listHosts(hosts []string) string {
	const most = 4
	if len(hosts) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(hosts[:most-1], ", "), len(hosts)-most+1)
	}
	return strings.Join(hosts, ", ")
}

// number returns the location of each thread, counting from a first one.
func (m Member) number(first cube.ID) []cube.ID {
	order, locations := make([]int, len(m.Threads)), make([]cube.ID, len(m.Threads))
	for thread := range order {
		order[thread] = thread
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(m.Threads[a].Order, m.Threads[b].Order) })
	for position, thread := range order {
		locations[thread] = first + cube.ID(position)
	}
	return locations
}

func (a *assembly) group(i int) cube.SystemNode {
	m := a.members[i]
	group := cube.SystemNode{Name: "Process", Class: "process", Group: true, Rank: int32(i)}
	switch {
	case m.MPI:
		group.Name, group.Rank = "MPI Rank "+strconv.Itoa(m.Rank), int32(m.Rank)
	case len(a.members) > 1:
		group.Name += " " + strconv.Itoa(i)
	}
	return group
}

// addTopologies gives each process's place to its threads.
func (a *assembly) addTopologies() {
	for i, m := range a.members {
		for _, place := range m.Places {
			if !place.valid() {
				continue
			}
			at := slices.IndexFunc(a.Topologies, func(t cube.Topology) bool {
				return t.Name == place.Topology && slices.Equal(t.Dimensions, place.Dimensions)
			})
			if at < 0 {
				at = len(a.Topologies)
				a.Topologies = append(a.Topologies, cube.Topology{Name: place.Topology, Dimensions: place.Dimensions})
			}
			for t, thread := &a.Topologies[at], 0; thread < len(m.Threads); thread++ {
				if len(place.Threads) > 0 && !slices.Contains(place.Threads, thread) {
					continue
				}
				t.Locations = append(t.Locations, a.location[i][thread])
				t.Coordinates = append(t.Coordinates, place.Coordinates...)
			}
		}
	}
}

func (p Place) valid() bool {
	return len(p.Dimensions) > 0 && slices.EqualFunc(p.Coordinates, p.Dimensions, func(at int32, d cube.Dimension) bool {
		return at >= 0 && at < d.Size
	})
}

// buildCalls unites the pieces' call trees. Children stay in the order that they were first seen.
func (a *assembly) buildCalls() {
	regions, known := map[RegionKey]cube.ID{}, map[CallKey]cube.ID{}
	var calls []Call
	a.callOf = map[*Piece][]cube.ID{}
	used := a.usedCalls()
	for _, m := range a.members {
		if a.callOf[m.Piece] != nil {
			continue
		}
		ids := make([]cube.ID, len(m.Piece.Calls))
		for i, call := range m.Piece.Calls {
			if ids[i] = cube.None; !used[m.Piece][i] {
				continue
			}
			region := m.Piece.Regions[call.Region]
			key := KeyOf(region)
			if _, ok := regions[key]; !ok {
				regions[key], a.Regions = cube.ID(len(a.Regions)), append(a.Regions, region)
			}
			if call.Region = regions[key]; call.Parent != cube.None {
				call.Parent = ids[call.Parent]
			}
			identity := call.Key()
			if _, ok := known[identity]; !ok {
				known[identity] = cube.ID(len(calls))
				calls = append(calls, call)
			}
			ids[i] = known[identity]
		}
		a.callOf[m.Piece] = ids
	}
	a.numberDepthFirst(calls)
}

// usedCalls leaves out what only the launchers and shells of a piece have.
func (a *assembly) usedCalls() map[*Piece][]bool {
	used := map[*Piece][]bool{}
	for _, m := range a.members {
		if used[m.Piece] == nil {
			used[m.Piece] = make([]bool, len(m.Piece.Calls))
		}
		marks := used[m.Piece]
		mark := func(call cube.ID) {
			for ; call != cube.None && !marks[call]; call = m.Piece.Calls[call].Parent {
				marks[call] = true
			}
		}
		for thread := range int32(len(m.Threads)) {
			mark(m.Threads[thread].At)
			for metric := range int32(len(m.Piece.Metrics)) {
				for call, v := range m.Piece.Row(m.Index, thread, metric) {
					if v != 0 {
						mark(cube.ID(call))
					}
				}
			}
		}
	}
	return used
}

func (a *assembly) numberDepthFirst(calls []Call) {
	parents, regions := make([]cube.ID, len(calls)), make([]cube.ID, len(calls))
	for id, call := range calls {
		parents[id] = call.Parent
	}
	position, parents := cube.DepthFirst(parents)
	sites := map[cube.ID]*cube.CallSite{}
	for id, call := range calls {
		if regions[position[id]] = call.Region; call.Line > 0 || call.Parameters != nil {
			sites[position[id]] = &cube.CallSite{File: call.File, Line: cmp.Or(call.Line, -1), Parameters: call.Parameters}
		}
	}
	a.Calls = cube.NewCalls(parents, regions)
	a.Calls.Sites = sites
	for _, ids := range a.callOf {
		for i, id := range ids {
			if id != cube.None {
				ids[i] = position[id]
			}
		}
	}
}

// gather fills a table with a metric's exclusive values.
func (a *assembly) gather(metric Metric, values []float64) {
	width := len(a.System.Locations)
	for i, m := range a.members {
		index := slices.IndexFunc(m.Piece.Metrics, func(own Metric) bool { return own.Name == metric.Name })
		callOf := a.callOf[m.Piece]
		for thread := range m.Threads {
			for call, v := range m.Piece.Row(m.Index, int32(thread), int32(index)) {
				if v != 0 && callOf[call] != cube.None {
					cell := &values[int(callOf[call])*width+int(a.location[i][thread])]
					*cell = metric.Kind.Combine(*cell, v)
				}
			}
		}
	}
}

func (a *assembly) addMetric(metric Metric, fill func(values []float64)) {
	m := &cube.Metric{
		Name: metric.Name, Title: cmp.Or(metric.Title, metric.Name), Unit: metric.Unit, Description: metric.Description,
	}
	m.Kind, m.Type = metric.Kind.inCube()
	shape := arrow.Shape{Rows: int(a.Calls.Len()), Columns: len(a.System.Locations), Integer: m.Kind.Integer}
	values := make([]float64, shape.Rows*shape.Columns)
	fill(values)
	stored := &cube.Stored{Calls: &a.Calls, Kind: m.Kind, Inclusive: m.Type == cube.Inclusive}
	stored.RowCall = make([]cube.ID, shape.Rows)
	for call, parent := range slices.Backward(a.Calls.Parent) {
		if stored.RowCall[call] = cube.ID(call); stored.Inclusive && parent != cube.None {
			arrow.Sum.Into(values[int(parent)*shape.Columns:], values[call*shape.Columns:][:shape.Columns], 1)
		}
	}
	cells := arrow.CellsOf(values)
	for i, v := range values {
		switch {
		case shape.Integer:
			cells.Ints()[i] = int64(v)
		case v == 0 && metric.Kind == Least:
			values[i] = arrow.Min.Neutral()
		}
	}
	stored.Fields = []*arrow.Table{arrow.Wrap(shape, cells)}
	m.Values = stored
	a.Metrics = cube.Metrics{Tree: cube.NewTree(append(a.Metrics.Parent, cube.None)), List: append(a.Metrics.List, m)}
}

func (a *assembly) markIncomplete(missing int) {
	unfinished := 0
	stopped := Metric{
		StoppedMetric, "Where it stopped", "occ", "The threads that were in this call when the profile was taken", Count,
	}
	a.addMetric(stopped, func(values []float64) {
		for i, m := range a.members {
			if m.State == Finished {
				continue
			}
			unfinished++
			for thread, t := range m.Threads {
				if t.At != cube.None {
					values[int(a.callOf[m.Piece][t.At])*len(a.System.Locations)+int(a.location[i][thread])] = 1
				}
			}
		}
	})
	reason := fmt.Sprintf("%d of %d processes did not reach their end", unfinished+missing, len(a.members)+missing)
	a.Attrs = append(a.Attrs, cube.Attr{Key: IncompleteKey, Value: reason})
}
