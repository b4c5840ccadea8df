package waits

import (
	"slices"

	"cubist/measure/otf2"
)

// everybody stands for the communicator of MPI_Init and MPI_Finalize, which traces do not name.
const everybody otf2.CommID = -2

// A party is the members of a communicator or a team. Those with the same members share one.
type party struct {
	members []otf2.LocationID
	ranks   map[otf2.LocationID]int32 // filled on first use
	size    int
	divide  int32 // in an inter-communicator, the size of the first group; otherwise 0
}

type partyKey struct{ group, remote otf2.GroupID }

func (p *partition) party(comm otf2.CommID) *party {
	known := &p.partyOf[comm-everybody]
	if *known == nil {
		*known = p.findParty(comm)
	}
	return *known
}

func (p *partition) findParty(comm otf2.CommID) *party {
	key := partyKey{otf2.GroupID(everybody), otf2.None}
	if comm >= 0 {
		c := &p.trace.Comms[comm]
		if key.group = c.Group; c.Inter {
			key.remote = c.Remote
		}
	}
	if known := p.parties[key]; known != nil {
		return known
	}
	found := &party{members: p.groupMembers(key.group)}
	if comm == everybody {
		found.members = p.trace.World(otf2.MPI)
	} else if key.remote != otf2.None {
		found.divide = int32(len(found.members))
		found.members = slices.Concat(found.members, p.groupMembers(key.remote))
	}
	found.size, p.parties[key] = len(found.members), found
	return found
}

func (p *partition) groupMembers(group otf2.GroupID) []otf2.LocationID {
	if group < 0 {
		return nil
	}
	return p.trace.Groups[group].Members
}

func (p *party) rank(member otf2.LocationID) (rank int32, isMember bool) {
	if int(member) < len(p.members) && p.members[member] == member {
		return int32(member), true
	}
	if p.ranks == nil {
		p.ranks = make(map[otf2.LocationID]int32, len(p.members))
		for rank, l := range p.members {
			p.ranks[l] = int32(rank)
		}
	}
	rank, isMember = p.ranks[member]
	return rank, isMember
}
