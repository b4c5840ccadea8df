package tracing

import (
	"fmt"
	"slices"

	"cubist/measure/otf2"
)

// Ranks exchange nothing to name a communicator. MPI has all members create those of one parent in the same order, so
// the n-th with the same parent and members is the same one on each.
type commKey struct {
	world         *world
	parent        otf2.CommID
	group, remote otf2.GroupID
	nth           int
}

type windowKey struct {
	comm otf2.CommID
	nth  int
}

type groupsKey struct {
	world *world
	part  *Part
}

// group returns the ID of a group, which it defines if need be.
func (a *assembly) group(paradigm otf2.Paradigm, members []otf2.LocationID) otf2.GroupID {
	return intern(a.groups, fmt.Sprint(paradigm, members), &a.Groups,
		otf2.Group{Type: otf2.CommGroup, Paradigm: paradigm, Members: members})
}

func (a *assembly) addComm(c otf2.Comm) otf2.CommID {
	a.Comms = append(a.Comms, c)
	return otf2.CommID(len(a.Comms) - 1)
}

func (a *assembly) addWorld(w *world) {
	var masters []otf2.LocationID
	for _, m := range w.ranks {
		masters = append(masters, m.locations[0])
	}
	w.comm = a.addComm(otf2.Comm{Name: "MPI_COMM_WORLD", Group: a.group(otf2.MPI, masters), Parent: otf2.None})
}

// groupsOf returns the IDs of the groups of a member's part, as they are in its world.
func (a *assembly) groupsOf(m *member) []otf2.GroupID {
	key, ranks := groupsKey{m.world, m.part}, m.world.ranks
	if a.groupTables[key] == nil {
		table := []otf2.GroupID{a.Comms[m.world.comm].Group}
		for _, group := range m.part.Groups[min(1, len(m.part.Groups)):] {
			var masters []otf2.LocationID
			for _, rank := range group {
				if rank >= 0 && int(rank) < len(ranks) { // or it is of a larger world
					masters = append(masters, ranks[rank].locations[0])
				}
			}
			table = append(table, a.group(otf2.MPI, masters))
		}
		a.groupTables[key] = table
	}
	return a.groupTables[key]
}

func (a *assembly) mapMPI(m *member, mapping *otf2.Mapping) {
	mapping.Groups = a.groupsOf(m)
	set(&mapping.Comms, CommID(WorldScope), m.world.comm)
	seen := map[commKey]int{}
	for _, c := range m.Comms {
		key := commKey{world: m.world, parent: otf2.None, group: get(mapping.Groups, c.Group), remote: otf2.None}
		if c.Parent != 0 {
			key.parent = get(mapping.Comms, CommID(c.Parent))
		}
		if remote := get(mapping.Groups, c.Remote); c.Inter {
			key.group, key.remote = min(key.group, remote), max(key.group, remote)
		}
		seen[key]++
		key.nth = seen[key]
		comm := otf2.Comm{Group: key.group, Parent: key.parent, Inter: c.Inter, Remote: key.remote}
		if comm.Name = fmt.Sprint("Communicator ", len(a.comms)+1); c.Parent == 0 && !c.Inter &&
			key.group != otf2.None && slices.Equal(a.Groups[key.group].Members, m.locations[:1]) {
			comm.Name = "MPI_COMM_SELF"
		}
		set(&mapping.Comms, CommID(c.Scope), intern(a.comms, key, &a.Comms, comm))
	}
	created := map[otf2.CommID]int{}
	for _, w := range m.Windows {
		comm := get(mapping.Comms, CommID(w.Comm))
		created[comm]++
		window := otf2.Window{Name: fmt.Sprint("Window ", len(a.Windows)+1), Comm: comm}
		set(&mapping.Windows, otf2.WindowID(w.Scope), intern(a.windows, windowKey{comm, created[comm]}, &a.Windows, window))
	}
}

func (a *assembly) mapThreads(m *member, mapping *otf2.Mapping) {
	for i, team := range m.Teams {
		var threads []otf2.LocationID
		for _, thread := range team.Threads {
			threads = append(threads, get(m.locations, thread))
		}
		set(&mapping.Comms, TeamID(i), a.addComm(otf2.Comm{
			Name: fmt.Sprint("Thread team ", i), Group: a.group(otf2.OpenMP, threads), Parent: get(mapping.Comms, team.Parent),
		}))
	}
	if m.Pthreads {
		all := a.group(otf2.Pthread, slices.Sorted(slices.Values(m.locations)))
		set(&mapping.Comms, AllThreads, a.addComm(otf2.Comm{Name: "Threads", Group: all, Parent: otf2.None}))
	}
}
