package tracing

import (
	"cmp"
	"slices"

	"cubist/measure/otf2"
)

// A member is a process of the trace.
type member struct {
	*Process
	part  *Part
	world *world // nil without MPI
	clock *clock

	locations []otf2.LocationID // by thread
}

// A world is the ranks of one MPI_COMM_WORLD. A script may start several.
type world struct {
	ranks []*member
	comm  otf2.CommID
}

// missingNumbers is where the numbers of locations start that no collector has claimed.
const missingNumbers = 1 << 31

// arrange returns the processes of a trace: each world by rank, and then the rest. A rank that is missing gets a stand-in
// without events. Launchers and shells are left out, unless there is nothing else.
func arrange(parts []*Part) (members, leftOut []*member) {
	var all, others []*member
	for _, part := range parts {
		for i := range part.Processes {
			all = append(all, &member{Process: &part.Processes[i], part: part})
		}
	}
	slices.SortStableFunc(all, func(a, b *member) int { return cmp.Compare(a.part.date(a.Started), b.part.date(b.Started)) })
	anyBusy := slices.ContainsFunc(all, func(m *member) bool { return !m.Idle })
	var worlds []*world
	for _, m := range all {
		switch {
		case m.Idle && anyBusy || len(m.Threads) == 0:
			leftOut = append(leftOut, m)
		case !m.MPI || m.Rank < 0 || m.Rank >= m.Ranks:
			others = append(others, m)
		default:
			at := slices.IndexFunc(worlds, func(w *world) bool { return len(w.ranks) == m.Ranks && w.ranks[m.Rank] == nil })
			if at < 0 {
				at, worlds = len(worlds), append(worlds, &world{ranks: make([]*member, m.Ranks)})
			}
			m.world, worlds[at].ranks[m.Rank] = worlds[at], m
		}
	}
	for _, w := range worlds {
		for rank := range w.ranks {
			if w.ranks[rank] == nil {
				master := Thread{Number: missingNumbers + uint64(len(members)), Name: "Master thread"}
				w.ranks[rank] = &member{world: w, Process: &Process{Rank: rank, MPI: true, Threads: []Thread{master}}}
			}
			members = append(members, w.ranks[rank])
		}
	}
	slices.SortStableFunc(others, func(a, b *member) int { return a.Rank - b.Rank })
	return append(members, others...), leftOut
}

func (m *member) isMissing() bool { return m.part == nil }
