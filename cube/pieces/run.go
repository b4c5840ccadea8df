package pieces

import (
	"cmp"
	"slices"
	"strings"

	"cubist/cube"
)

// A Run is the pieces of one measurement.
type Run []*Piece

// A Member is a process of a run.
type Member struct {
	*Process
	Piece *Piece
	Index int32 // in its piece
}

// Members returns the processes that make up the profile, by rank and then by their start. Launchers and shells are
// among them only if nothing else is.
func (r Run) Members() (members []Member) {
	for _, piece := range r {
		for i := range piece.Processes {
			if len(piece.Processes[i].Threads) > 0 {
				members = append(members, Member{&piece.Processes[i], piece, int32(i)})
			}
		}
	}
	if slices.ContainsFunc(members, func(m Member) bool { return !m.Idle }) {
		members = slices.DeleteFunc(members, func(m Member) bool { return m.Idle })
	}
	slices.SortFunc(members, func(a, b Member) int {
		return cmp.Or(a.Rank-b.Rank, a.Started.Compare(b.Started), strings.Compare(a.Host, b.Host), a.PID-b.PID)
	})
	return members
}

// Has reports whether any process is in a state, launchers and shells included.
func (r Run) Has(state State) bool {
	return slices.ContainsFunc(r, func(p *Piece) bool {
		return slices.ContainsFunc(p.Processes, func(process Process) bool { return process.State == state })
	})
}

// MissingRanks returns how many ranks have no process yet.
func (r Run) MissingRanks() int {
	size, seen := 0, map[int]bool{}
	for _, piece := range r {
		for _, process := range piece.Processes {
			if process.Ranks > 0 {
				size, seen[process.Rank] = max(size, process.Ranks), true
			}
		}
	}
	return max(0, size-len(seen))
}

// Complete reports whether every rank has been measured to a normal end.
func (r Run) Complete() bool {
	return r.MissingRanks() == 0 && !slices.ContainsFunc(r.Members(), func(m Member) bool { return m.State != Finished })
}

// Warnings returns what the processes have to tell the user, each sentence once.
func (r Run) Warnings() (warnings []string) {
	for _, m := range r.Members() {
		for _, warning := range m.Warnings {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

// Path returns the names of the regions from the root down to a call.
func (p *Piece) Path(call cube.ID) (names []string) {
	for ; call != cube.None; call = p.Calls[call].Parent {
		names = append(names, p.Regions[p.Calls[call].Region].Name)
	}
	slices.Reverse(names)
	return names
}
