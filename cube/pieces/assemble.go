package pieces

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	shares   []*share // in the order of their first members
	shareOf  map[*Piece]*share
	location [][]cube.ID // by member and thread
	layout   layout
}

// Assemble returns the run as it stands, with inclusive times as Score-P stores them. It needs at least one member.
// Its values stay in the pieces' pages.
func (r Run) Assemble() *cube.Experiment { return r.assemble(true, (*Piece).grid) }

// Glimpse is [Run.Assemble] for a state that will soon be replaced. Its times are exclusive, so it copies no value.
func (r Run) Glimpse() *cube.Experiment { return r.assemble(false, (*Piece).grid) }

func (r Run) assemble(inclusive bool, values func(*Piece, int32) grid) *cube.Experiment {
	a := &assembly{Experiment: &cube.Experiment{Format: "cubist pieces"}, members: r.Members()}
	a.buildSystem()
	a.findShares()
	a.buildCalls()
	a.addTopologies()
	traffic := make([][]cube.Flow, len(a.members))
	for i, m := range a.members {
		traffic[i] = m.Traffic
	}
	a.Traffic = slices.Concat(traffic...)
	for _, s := range a.shares {
		for _, metric := range s.piece.Metrics {
			switch {
			case a.Metrics.Find(metric.Name) != cube.None:
			case inclusive && metric.Kind == Duration:
				a.addMetric(metric, a.tabulate(metric, true, (*Piece).inclusive))
			default:
				a.addMetric(metric, a.tabulate(metric, false, values))
			}
		}
	}
	a.Attrs = append(a.Attrs, a.members[0].Attrs...)
	if !r.Complete() {
		a.markIncomplete(r.Missing())
	}
	return a.Experiment
}

func (a *assembly) buildSystem() {
	s := &a.System
	s.Nodes = []cube.SystemNode{{Name: "machine Linux", Class: "machine"}}
	a.location = make([][]cube.ID, 0, len(a.members))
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
	s.Locations, s.Nodes = make([]cube.Location, total), slices.Grow(s.Nodes, len(hosts)+len(a.members))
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
	if len(m.Threads) == 1 {
		return []cube.ID{first}
	}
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
	previous := new(share)
	for _, s := range a.shares {
		used := s.usedCalls()
		s.callOf = make([]cube.ID, len(used))
		for i, call := range s.piece.Calls {
			if s.callOf[i] = cube.None; !used[i] {
				continue
			}
			// Nodes mostly come upon the same calls in the same order, which spares looking them up.
			if i < len(previous.callOf) && previous.callOf[i] != cube.None && s.agrees(previous, i) {
				s.callOf[i] = previous.callOf[i]
				continue
			}
			region := &s.piece.Regions[call.Region]
			var ok bool
			if call.Region, ok = regions[KeyOf(*region)]; !ok {
				call.Region = cube.ID(len(a.Regions))
				regions[KeyOf(*region)], a.Regions = call.Region, append(a.Regions, *region)
			}
			if call.Parent != cube.None {
				call.Parent = s.callOf[call.Parent]
			}
			if s.callOf[i], ok = known[call.Key()]; !ok {
				s.callOf[i] = cube.ID(len(calls))
				known[call.Key()], calls = s.callOf[i], append(calls, call)
			}
		}
		previous = s
	}
	a.numberDepthFirst(calls)
}

// agrees reports whether a call is the same as another share's at that position, once its parent has been placed.
func (s *share) agrees(other *share, id int) bool {
	a, b := &s.piece.Calls[id], &other.piece.Calls[id]
	return a.Parent != cube.None && b.Parent != cube.None && s.callOf[a.Parent] == other.callOf[b.Parent] &&
		a.Parameters == nil && b.Parameters == nil && KeyOf(s.piece.Regions[a.Region]) == KeyOf(other.piece.Regions[b.Region])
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
	for _, s := range a.shares {
		s.renumber(position)
	}
}

func (a *assembly) addMetric(metric Metric, values *cube.Stored) {
	m := &cube.Metric{
		Name: metric.Name, Title: cmp.Or(metric.Title, metric.Name), Unit: metric.Unit, Description: metric.Description,
		Kind: values.Kind, Type: cube.Exclusive, Values: values,
	}
	if values.Inclusive {
		m.Type = cube.Inclusive
	}
	a.Metrics = cube.Metrics{Tree: cube.NewTree(append(a.Metrics.Parent, cube.None)), List: append(a.Metrics.List, m)}
}
