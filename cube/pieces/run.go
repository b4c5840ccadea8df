package pieces

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"cubist/arrow"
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
	n := 0
	for _, piece := range r {
		n += len(piece.Processes)
	}
	members = slices.Grow(members, n)
	for _, piece := range r {
		for i := range piece.Processes {
			if len(piece.Processes[i].Threads) > 0 {
				members = append(members, Member{&piece.Processes[i], piece, int32(i)})
			}
		}
	}
	if len(members) == 0 {
		return nil
	}
	if slices.ContainsFunc(members, func(m Member) bool { return !m.Idle }) {
		members = slices.DeleteFunc(members, func(m Member) bool { return m.Idle })
	}
	slices.SortFunc(members, func(a, b Member) int {
		if a.Rank != b.Rank {
			return cmp.Compare(a.Rank, b.Rank)
		}
		return cmp.Or(a.Started.Compare(b.Started), strings.Compare(a.Host, b.Host), a.PID-b.PID)
	})
	return members
}

// all yields every process, launchers and shells included.
func (r Run) all(yield func(*Process) bool) {
	for _, piece := range r {
		for i := range piece.Processes {
			if !yield(&piece.Processes[i]) {
				return
			}
		}
	}
}

// Has reports whether any process is in a state, launchers and shells included.
func (r Run) Has(state State) bool {
	for p := range r.all {
		if p.State == state {
			return true
		}
	}
	return false
}

// Ranks returns the size of the run's largest launch, or 0 if it had no launcher.
func (r Run) Ranks() (size int) {
	for p := range r.all {
		size = max(size, min(p.Ranks, math.MaxInt32))
	}
	return size
}

// Missing returns the ranks that have no process yet.
func (r Run) Missing() arrow.Set {
	var seen []int32
	for p := range r.all {
		if p.Rank >= 0 && p.Rank < min(p.Ranks, math.MaxInt32) {
			seen = append(seen, int32(p.Rank))
		}
	}
	return arrow.Span(0, int32(r.Ranks())).Without(arrow.SetOf(seen...))
}

// Expects reports whether ranks are missing that may yet come. After one was killed, a launcher starts no more.
func (r Run) Expects() bool { return len(r.Missing()) > 0 && !r.Has(Killed) }

// Complete reports whether every rank has been measured to a normal end.
func (r Run) Complete() bool {
	busy, idleUnfinished := false, false
	for p := range r.all {
		switch {
		case len(p.Threads) == 0:
		case p.Idle:
			idleUnfinished = idleUnfinished || p.State != Finished
		case p.State != Finished:
			return false
		default:
			busy = true
		}
	}
	return (busy || !idleUnfinished) && len(r.Missing()) == 0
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
