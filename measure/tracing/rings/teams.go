//go:build linux && amd64 && cgo

package rings

import (
	"fmt"
	"slices"
	"time"

	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// teamPatience is how long a team waits for a thread that has not started, while the rings of the others fill.
const teamPatience = 2 * time.Second

// teams finds the members of parallel regions. A thread's first event in one names the whole team, but only each thread
// knows that it takes part. So its track waits there until all have reported.
type teams struct {
	all     []tracing.Team
	known   map[string]otf2.CommID
	forming []*fork
	spare   []*fork
	threads []int32
}

// A fork is a parallel region of which some threads have reported.
type fork struct {
	master, id uint32
	missing    int
	members    []member
	stuck      time.Time // since when it has held up draining
}

type member struct {
	*track
	number int32
	time   otf2.Time
}

func (t *track) report(r *record, time otf2.Time) {
	at := slices.IndexFunc(t.forming, func(f *fork) bool { return f.master == r.scope() && f.id == r.id() })
	if at < 0 {
		if len(t.spare) == 0 {
			t.spare = append(t.spare, new(fork))
		}
		f := t.spare[len(t.spare)-1]
		*f = fork{master: r.scope(), id: r.id(), missing: int(r.tag()), members: f.members[:0]}
		at, t.forming, t.spare = len(t.forming), append(t.forming, f), t.spare[:len(t.spare)-1]
	}
	f := t.forming[at]
	if t.top().waiting { // or it records nothing
		t.awaited, f.members = f, append(f.members, member{t, r.peer(), time})
	}
	if f.missing--; f.missing <= 0 {
		t.form(at)
	}
}

// form lets the members of a fork go on. Without their master they are no team.
func (r *Recorder) form(at int) {
	f, team := r.forming[at], otf2.CommID(otf2.None)
	r.forming, r.spare = slices.Delete(r.forming, at, at+1), append(r.spare, f)
	slices.SortFunc(f.members, func(a, b member) int { return int(a.number - b.number) })
	if len(f.members) > 0 && f.members[0].number == 0 {
		team = r.teamOf(f.members)
	}
	for rank, m := range f.members {
		m.awaited = nil
		m.startTeam(team, rank, len(f.members), m.time)
	}
}

func (r *Recorder) teamOf(members []member) otf2.CommID {
	master := members[0].track
	team := tracing.Team{Threads: r.threads[:0], Parent: otf2.None}
	for _, m := range members {
		team.Threads = append(team.Threads, m.index)
	}
	if region := master.region(); region != nil {
		team.Parent = region.team
	}
	r.threads = team.Threads
	if last := master.lastTeam; last != 0 && r.all[last/2].Parent == team.Parent && slices.Equal(r.all[last/2].Threads, team.Threads) {
		return last
	}
	key := fmt.Sprint(team)
	if _, known := r.known[key]; !known {
		team.Threads = slices.Clone(team.Threads)
		r.known[key], r.all = tracing.TeamID(len(r.all)), append(r.all, team)
	}
	master.lastTeam = r.known[key]
	return master.lastTeam
}

// giveUpOnTeam forms the oldest team of those who are there, if no more will come. It reports whether it has.
func (r *Recorder) giveUpOnTeam(last bool) bool {
	if len(r.forming) == 0 {
		return false
	}
	oldest := r.forming[0]
	if oldest.stuck.IsZero() {
		oldest.stuck = time.Now()
	}
	if !last && time.Since(oldest.stuck) < teamPatience && !slices.ContainsFunc(r.tracks, func(t *track) bool { return t.ended }) {
		return false
	}
	r.form(0)
	return true
}
