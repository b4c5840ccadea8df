package waits

import (
	"cmp"
	"slices"

	"cubist/cube"
	"cubist/measure/otf2"
)

// Region returns a region of a trace as a profile has it.
func Region(r otf2.Region) cube.Region {
	if r.Role == otf2.RoleArtificial {
		r.Canonical = "" // Score-P keeps the command line there, which a share link must not show.
	}
	return cube.Region{
		Name: r.Name, MangledName: cmp.Or(r.Canonical, r.Name), Paradigm: r.Paradigm.String(), Role: r.Role.String(),
		File: r.File, Begin: cmp.Or(r.BeginLine, -1), End: cmp.Or(r.EndLine, -1), Description: r.Description,
	}
}

// System returns the system tree of a trace. Locations keep their IDs.
func System(trace *otf2.Trace) (s cube.System) {
	// Nodes are placed as processes need them, so that a parent precedes its children.
	var parents []cube.ID
	placed := map[otf2.NodeID]cube.ID{}
	add := func(n cube.SystemNode, parent cube.ID) cube.ID {
		s.Nodes, parents = append(s.Nodes, n), append(parents, parent)
		return cube.ID(len(parents) - 1)
	}
	place := func(id otf2.NodeID) cube.ID {
		var missing []otf2.NodeID
		parent, known := placed[id]
		for !known && id != otf2.None {
			missing, id = append(missing, id), trace.Nodes[id].Parent
			parent, known = placed[id]
		}
		if id == otf2.None && len(missing) > 0 {
			parent = cube.None
		} else if !known {
			parent = add(cube.SystemNode{Name: "machine", Class: "machine"}, cube.None)
			placed[otf2.None] = parent
		}
		for _, id := range slices.Backward(missing) {
			n := trace.Nodes[id]
			parent = add(cube.SystemNode{Name: n.Class + " " + n.Name, Class: n.Class}, parent)
			placed[id] = parent
		}
		return parent
	}
	types := map[otf2.LocationType]string{otf2.Stream: "accelerator stream", otf2.CountersOnly: "metric"}
	if trace.Version[0] < 3 {
		types[otf2.Stream] = "gpu" // as the profile beside it says
	}
	labels := map[cube.LocationLabel]cube.ID{}
	s.Locations = make([]cube.Location, len(trace.Locations))
	for rank, process := range trace.Processes {
		class := map[bool]string{false: "process", true: "accelerator"}[process.Accelerator]
		group := add(cube.SystemNode{Name: process.Name, Class: class, Group: true, Rank: int32(rank)}, place(process.Node))
		for thread, id := range process.Locations {
			label := cube.LocationLabel{Name: trace.Locations[id].Name, Type: cmp.Or(types[trace.Locations[id].Type], "thread")}
			if _, known := labels[label]; !known {
				labels[label], s.Labels = cube.ID(len(s.Labels)), append(s.Labels, label)
			}
			s.Locations[id] = cube.Location{Group: group, Label: labels[label], Rank: int32(thread)}
		}
	}
	position, parents := cube.DepthFirst(parents)
	for id, n := range slices.Clone(s.Nodes) {
		s.Nodes[position[id]] = n
	}
	for id := range s.Locations {
		s.Locations[id].Group = position[s.Locations[id].Group]
	}
	s.Link(parents)
	return s
}

func topologies(trace *otf2.Trace) (all []cube.Topology) {
	for _, t := range trace.Topologies {
		grid := cube.Topology{Name: t.Name}
		for _, d := range t.Dimensions {
			grid.Dimensions = append(grid.Dimensions, cube.Dimension{Name: d.Name, Size: int32(d.Size), Periodic: d.Periodic})
		}
		for rank, l := range trace.Members(t.Comm, 0) {
			coordinates, fits := t.Coordinates[int32(rank)]
			for i, c := range coordinates {
				fits = fits && c >= 0 && c < t.Dimensions[i].Size
			}
			if fits && l != otf2.None {
				grid.Locations = append(grid.Locations, cube.ID(l))
				for _, c := range coordinates {
					grid.Coordinates = append(grid.Coordinates, int32(c))
				}
			}
		}
		if len(grid.Locations) > 0 {
			all = append(all, grid)
		}
	}
	return all
}
