// Package live keeps track of runs that are being measured, through their directories or their streams.
//
// Nothing here works in the background. A run is read and assembled when a viewer asks for it.
package live

import (
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/views/explore"
)

const (
	// lookEvery is how often a run is read at most, however many are watching.
	lookEvery = 100 * time.Millisecond
	// lookAtKilledEvery spares the file system, since a page may stay open for days.
	lookAtKilledEvery = 2 * time.Second
	recentSpan        = 5 // seconds
)

// ErrNotStarted is the error for a run that has nothing to show yet.
var ErrNotStarted = errors.New("nothing has been measured yet")

// A source has the pieces of a run.
type source interface {
	// poll returns all pieces by name. One that has not changed is the same as before, and none changes afterwards.
	poll() (map[string]*pieces.Piece, error)
	// interval returns how often a piece is meant to come this way.
	interval(pieces.Pace) time.Duration
}

// A Run is safe for concurrent use.
type Run struct {
	source source

	mutex        sync.Mutex
	looked, next time.Time
	rest         time.Duration // the least time between two looks
	heard        map[string]heard
	past         []past // about one a second, the oldest first
	askedRecent  atomic.Pointer[time.Time]
	began        time.Time // when the first piece was heard
	visited      float64   // the elapsed time at which visits last grew

	state   pieces.State
	note    string
	profile *explore.Profile
	err     error
}

type past struct {
	elapsed float64
	pieces  map[string]*pieces.Piece
}

// Now returns the run as it stands. The profile is the same as before unless something has changed.
func (r *Run) Now() (*explore.Profile, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if start := time.Now(); !start.Before(r.next) {
		r.look(start)
		// A huge run is read less often, so that a core is left for the clicks.
		pause := max(lookEvery/2, 2*time.Since(start))
		if r.rest > 0 { // its looks take long because they wait for a core, and waiting more would only add to that
			pause = max(time.Since(start), r.rest)
		}
		if r.state == pieces.Killed || r.state == pieces.Lost {
			pause = max(pause, lookAtKilledEvery)
		}
		r.looked, r.next = start, start.Add(pause)
	}
	if r.profile == nil {
		return nil, r.err
	}
	return r.profile, nil
}

// Changes ticks as often as it is worth asking for a run.
func Changes() *time.Ticker { return time.NewTicker(lookEvery) }

func (r *Run) look(now time.Time) {
	all, err := r.source.poll()
	news := r.hear(all, now)
	names := slices.Sorted(maps.Keys(all))
	run := inOrder(all, names)
	state, note := r.judge(run, now)
	if r.err = err; err == nil {
		r.err = ErrNotStarted
	}
	if !news.changed && state == r.state && note == r.note && r.profile != nil {
		return
	}
	// A launcher comes before its ranks, and would be shown only to vanish.
	members := run.Members()
	if members == nil || members[0].Idle && state == pieces.Running {
		r.profile, r.past = nil, nil
		return
	}
	pace := members[0].Piece.Pace()
	r.rest = pace.Send - pieces.QuickestPace // a large run has always some news, but little before all nodes have spoken
	progress := explore.Progress{State: state, Elapsed: elapsed(members), Note: note}
	if r.state, r.note = state, note; state == pieces.Running {
		if news.visited {
			r.visited = progress.Elapsed
		}
		earlier := r.remember(past{progress.Elapsed, all}, pace)
		progress.Stalled, progress.Span = progress.Elapsed-r.visited, progress.Elapsed-earlier.elapsed
		progress.Recent = func() *cube.Experiment {
			r.askedRecent.Store(new(time.Now()))
			return run.GlimpseSince(inOrder(earlier.pieces, names))
		}
	} else {
		r.past = nil
	}
	r.profile = explore.NewLiveProfile(run.Glimpse(), progress)
}

func inOrder(byName map[string]*pieces.Piece, names []string) (run pieces.Run) {
	for _, name := range names {
		run = append(run, byName[name])
	}
	return run
}

// elapsed compares no two hosts' clocks, which may differ.
func elapsed(members []pieces.Member) (seconds float64) {
	first := map[string]time.Time{}
	for _, m := range members {
		if known, ok := first[m.Host]; !ok || m.Started.Before(known) {
			first[m.Host] = m.Started
		}
	}
	for _, m := range members {
		seconds = max(seconds, m.Started.Sub(first[m.Host]).Seconds()+m.Seconds)
	}
	return seconds
}

// remember keeps a state if it is due, and returns the earlier one that is nearest to being recentSpan old. Each state
// of a large run takes much memory, so it keeps fewer of those, and only while someone looks at the last few seconds.
func (r *Run) remember(now past, pace pieces.Pace) (earlier past) {
	every := max(1, 2*pace.Send.Seconds())
	if asked := r.askedRecent.Load(); every > 1 && (asked == nil || time.Since(*asked) > time.Minute) {
		r.past = nil
		return earlier
	}
	miss := func(p past) float64 { return math.Abs(now.elapsed - p.elapsed - recentSpan) }
	for len(r.past) > 1 && miss(r.past[1]) <= miss(r.past[0]) {
		r.past = slices.Delete(r.past, 0, 1)
	}
	if len(r.past) > 0 && miss(r.past[0]) < miss(earlier) { // which so far is the start of the run
		earlier = r.past[0]
	}
	if len(r.past) == 0 || now.elapsed >= r.past[len(r.past)-1].elapsed+every {
		r.past = append(r.past, now)
	}
	return earlier
}
