// Package behaviour compares the ranks or threads of one run: which of them behave alike, what sets the others apart,
// and how values spread over call paths and iterations.
package behaviour

import (
	"cmp"
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// Members are the ranks of a run, or its threads. They are numbered from 0 in the order of their ranks.
type Members struct {
	system  *cube.System
	threads bool
	ids     []cube.ID // of nodes, or else of locations
}

// Ranks returns the processes, each standing for all its locations.
func Ranks(system *cube.System) *Members {
	m := &Members{system: system, ids: groupsByRank(system)}
	isDevice := func(id cube.ID) bool { return system.Nodes[id].Class == "accelerator" }
	if processes := slices.DeleteFunc(slices.Clone(m.ids), isDevice); len(processes) > 0 {
		m.ids = processes
	}
	return m
}

// Threads returns the threads and device streams.
func Threads(system *cube.System) *Members {
	m := &Members{system: system, threads: true, ids: make([]cube.ID, 0, len(system.Locations))}
	for _, group := range groupsByRank(system) {
		for _, id := range system.Below(group) {
			if system.Labels[system.Locations[id].Label].Type != "metric" {
				m.ids = append(m.ids, id)
			}
		}
	}
	return m
}

// groupsByRank leaves out the groups that run no code.
func groupsByRank(system *cube.System) (groups []cube.ID) {
	for id := range system.Len() {
		if node := &system.Nodes[id]; node.Group && node.Class != "metrics" && len(system.Below(id)) > 0 {
			groups = append(groups, id)
		}
	}
	slices.SortStableFunc(groups, func(a, b cube.ID) int { return cmp.Compare(system.Nodes[a].Rank, system.Nodes[b].Rank) })
	return groups
}

// Len returns how many there are.
func (m *Members) Len() int { return len(m.ids) }

// Noun returns what one of them is called.
func (m *Members) Noun() string {
	if m.threads {
		return "thread"
	}
	return "rank"
}

func (m *Members) locationsOf(member int32) []cube.ID {
	if m.threads {
		return m.ids[member : member+1]
	}
	return m.system.Below(m.ids[member])
}

// process returns the node that a member is, or belongs to.
func (m *Members) process(member int32) cube.ID {
	if m.threads {
		return m.system.Locations[m.ids[member]].Group
	}
	return m.ids[member]
}

// Locations returns those that some members stand for.
func (m *Members) Locations(members arrow.Set) arrow.Set {
	marked := make([]bool, len(m.system.Locations))
	for member := range members.All() {
		for _, id := range m.locationsOf(member) {
			marked[id] = true
		}
	}
	return where(len(marked), func(id int32) bool { return marked[id] })
}

// Holding returns the members that have any of some locations.
func (m *Members) Holding(locations arrow.Set) arrow.Set {
	if locations == nil {
		return nil
	}
	marked := make([]bool, len(m.system.Locations))
	for id := range locations.All() {
		marked[id] = true
	}
	return where(m.Len(), func(member int32) bool {
		return slices.ContainsFunc(m.locationsOf(member), func(id cube.ID) bool { return marked[id] })
	})
}

func where(n int, holds func(int32) bool) (set arrow.Set) {
	for i := range int32(n) {
		if holds(i) {
			set = set.Append(i, i+1)
		}
	}
	return set
}

// Values returns each member's value of some metrics in some calls, as the system tree shows it.
func (m *Members) Values(e *cube.Experiment, metrics []cube.MetricTerm, calls []arrow.Term) ([]float64, error) {
	series, err := e.ByLocation(cube.Selection{Metrics: metrics, Calls: calls})
	if err != nil {
		return nil, err
	}
	if !m.threads {
		series = series.Map(len(m.system.Nodes), m.system.PerNode)
	}
	numbers, values := series.Numbers(), make([]float64, m.Len())
	for member, id := range m.ids {
		values[member] = numbers[id]
	}
	return values, nil
}
