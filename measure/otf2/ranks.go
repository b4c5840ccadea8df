package otf2

// Members lists the locations of a communicator by rank, as self sees it. Of an inter-communicator it gives the group
// that self is not in, which is where its ranks point. The caller must not change the list.
func (t *Trace) Members(comm CommID, self LocationID) []LocationID {
	group := t.groupOf(comm, self)
	switch {
	case group == nil:
		return nil
	case group.Type != CommSelf:
		return group.Members
	}
	own := t.Processes[t.Locations[self].Process].Locations
	if group.Paradigm == MPI {
		return own[:1]
	}
	return own[self-own[0]:][:1]
}

// Peers lists the locations that the events of self mean by the ranks of a communicator. The caller must not change it.
func (t *Trace) Peers(comm CommID, self LocationID) []LocationID {
	if group := t.groupOf(comm, self); group != nil && group.GlobalRanks {
		return t.worlds[group.Paradigm]
	}
	return t.Members(comm, self)
}

// Peer is the location that an event of self means by a rank, or None. For MPI that is the process's master thread.
func (t *Trace) Peer(comm CommID, self LocationID, rank int32) LocationID {
	members := t.Peers(comm, self)
	if rank < 0 || int(rank) >= len(members) {
		return None
	}
	return members[rank]
}

// World lists the locations that take part in a paradigm. For MPI these are the master threads, by world rank.
func (t *Trace) World(paradigm Paradigm) []LocationID { return t.worlds[paradigm] }

func (t *Trace) groupOf(id CommID, self LocationID) *Group {
	if id == None {
		return nil
	}
	comm := &t.Comms[id]
	group := comm.Group
	if comm.Inter && group != None && t.onFirstSide(id, self) {
		group = comm.Remote
	}
	if group == None {
		return nil
	}
	return &t.Groups[group]
}

func (t *Trace) onFirstSide(comm CommID, self LocationID) bool {
	side, known := t.firstSide.Load(comm)
	if !known {
		processes := map[ProcessID]bool{}
		for _, member := range t.Groups[t.Comms[comm].Group].Members {
			if member != None {
				processes[t.Locations[member].Process] = true
			}
		}
		side, _ = t.firstSide.LoadOrStore(comm, processes)
	}
	return side.(map[ProcessID]bool)[t.Locations[self].Process]
}
