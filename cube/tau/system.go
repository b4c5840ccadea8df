package tau

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cubist/cube"
)

// describeSystem builds the system tree, and sorts metadata into that of the run and that of single threads.
func describeSystem(e *cube.Experiment, threads []thread) {
	nodes, parent := []cube.SystemNode{{Name: "machine", Class: "machine"}}, []cube.ID{cube.None}
	hosts, labels, s := map[string]cube.ID{}, map[int32]cube.ID{}, &e.System
	word := "Process"
	if slices.ContainsFunc(e.Regions, func(r cube.Region) bool { return r.Paradigm == "mpi" }) {
		word = "MPI Rank"
	}
	var previous place
	// A merged profile gives the first rank all its metadata, and the others only what differs.
	firstHost := "node"
	for i, t := range threads {
		at, metadata := t.sheets[0].place, t.sheets[0].metadata
		if i == 0 || at.node != previous.node || at.context != previous.context {
			host := cmp.Or(metadata.Get("Hostname"), metadata.Get("Node Name"), firstHost)
			if i == 0 {
				firstHost = host
			}
			if _, ok := hosts[host]; !ok {
				hosts[host] = cube.ID(len(nodes))
				nodes, parent = append(nodes, cube.SystemNode{Name: host, Class: "node"}), append(parent, 0)
			}
			process := cube.SystemNode{Class: "process", Group: true, Rank: at.node}
			if process.Name = fmt.Sprint(word, " ", at.node); at.context != 0 {
				process.Name += fmt.Sprint(", context ", at.context)
			}
			nodes, parent = append(nodes, process), append(parent, hosts[host])
		}
		if _, ok := labels[at.thread]; !ok {
			labels[at.thread] = cube.ID(len(s.Labels))
			s.Labels = append(s.Labels, cube.LocationLabel{Name: fmt.Sprint("Thread ", at.thread), Type: "thread"})
		}
		location := cube.Location{Group: cube.ID(len(nodes) - 1), Label: labels[at.thread], Rank: at.thread}
		s.Locations, previous = append(s.Locations, location), at
	}
	position, parent := cube.DepthFirst(parent)
	s.Nodes = make([]cube.SystemNode, len(nodes))
	for n, at := range position {
		s.Nodes[at] = nodes[n]
	}
	for i := range s.Locations {
		s.Locations[i].Group = position[s.Locations[i].Group]
	}
	s.Link(parent)
	sortMetadata(e, threads)
}

// sortMetadata gives the run what no two threads disagree on.
func sortMetadata(e *cube.Experiment, threads []thread) {
	var first cube.Attrs
	values, differs := map[string]string{}, map[string]bool{}
	for _, t := range threads {
		for _, attr := range t.sheets[0].metadata {
			if value, ok := values[attr.Key]; !ok {
				values[attr.Key], first = attr.Value, append(first, attr)
			} else if value != attr.Value {
				differs[attr.Key] = true
			}
		}
	}
	e.Attrs = cube.Attrs{{Key: "Creator", Value: strings.TrimSpace("TAU " + values["TAU Version"])}}
	for _, attr := range first {
		if !differs[attr.Key] && attr.Key != "Metric Name" {
			e.Attrs = append(e.Attrs, attr)
		}
	}
	e.System.LocationAttrs = map[cube.ID]cube.Attrs{}
	for id, t := range threads {
		for _, attr := range t.sheets[0].metadata {
			if differs[attr.Key] {
				e.System.LocationAttrs[cube.ID(id)] = append(e.System.LocationAttrs[cube.ID(id)], attr)
			}
		}
	}
}
