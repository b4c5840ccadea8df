// Package live keeps track of runs that are being measured, through their directories or their streams.
//
// Nothing here works in the background. A run is read and assembled when a viewer asks for it.
package live

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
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
	// leastSilence is how long a piece must stay the same to be taken for killed. Collectors write several times a
	// second, even if nothing happens.
	leastSilence = 10 * time.Second
	recentSpan   = 5 // seconds
)

// ErrNotStarted is the error for a run that has nothing to show yet.
var ErrNotStarted = errors.New("nothing has been measured yet")

// A source has the pieces of a run.
type source interface {
	// poll returns all pieces by name. One that has not changed is the same as before, and none changes afterwards.
	poll() (map[string]*pieces.Piece, error)
}

// A Run is safe for concurrent use.
type Run struct {
	source source

	mutex        sync.Mutex
	looked, next time.Time
	heard        map[string]heard
	past         []past // about one a second, the oldest first
	visits       float64
	visited      float64 // the elapsed time at which visits last grew

	state   pieces.State
	profile *explore.Profile
	err     error
}

// heard is the latest of a piece.
type heard struct {
	piece    *pieces.Piece
	at       time.Time // by this host's clock
	patience time.Duration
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
		if r.state == pieces.Killed {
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
	changed := r.hear(all, now)
	names := slices.Sorted(maps.Keys(all))
	run := inOrder(all, names)
	state, note := r.judge(run, now)
	if r.err = err; err == nil {
		r.err = ErrNotStarted
	}
	// A launcher comes before its ranks, and would be shown only to vanish.
	if members := run.Members(); members == nil || members[0].Idle && state == pieces.Running {
		r.profile, r.past = nil, nil
		return
	}
	if !changed && state == r.state && r.profile != nil {
		return
	}
	progress := explore.Progress{State: state, Elapsed: elapsed(run), Note: note}
	if r.state = state; state == pieces.Running {
		earlier := r.remember(past{progress.Elapsed, all})
		progress.Stalled, progress.Span = r.stalled(run, progress.Elapsed), progress.Elapsed-earlier.elapsed
		progress.Recent = func() *cube.Experiment { return run.AssembleSince(inOrder(earlier.pieces, names)) }
	} else {
		r.past = nil
	}
	r.profile = explore.NewLiveProfile(run.Assemble(), progress)
}

func inOrder(byName map[string]*pieces.Piece, names []string) (run pieces.Run) {
	for _, name := range names {
		run = append(run, byName[name])
	}
	return run
}

// hear takes note of when each piece last changed, and reports whether any has.
func (r *Run) hear(all map[string]*pieces.Piece, now time.Time) (changed bool) {
	before := r.heard
	r.heard = make(map[string]heard, len(all))
	for name, piece := range all {
		h := before[name]
		if h.piece != piece {
			// A collector that is slow to write gets more time.
			if h.patience = leastSilence; h.piece != nil && now.Sub(r.looked) < leastSilence {
				h.patience = max(leastSilence, 3*piece.Time.Sub(h.piece.Time))
			}
			// The piece changed since the last look, whatever its host's clock says.
			h.piece, h.at, changed = piece, between(r.looked, piece.Time, now), true
		}
		r.heard[name] = h
	}
	return changed || len(before) != len(all)
}

func between(first, t, last time.Time) time.Time {
	switch {
	case t.Before(first):
		return first
	case t.After(last):
		return last
	}
	return t
}

// judge tells whether the run goes on. If it takes the run for killed by its silence, it says why.
func (r *Run) judge(run pieces.Run, now time.Time) (state pieces.State, note string) {
	var latest time.Time
	expected := run.MissingRanks() > 0 && !run.Has(pieces.Killed)
	for _, h := range r.heard {
		if now.Sub(h.at) < h.patience && (expected || (pieces.Run{h.piece}).Has(pieces.Running)) {
			return pieces.Running, ""
		}
		if h.at.After(latest) {
			latest = h.at
		}
	}
	switch {
	case run.Complete():
		return pieces.Finished, ""
	case run.Has(pieces.Running):
		note = fmt.Sprintf("No news since %s: the run was killed, or is out of reach.", latest.Format("2006-01-02 15:04:05"))
	}
	return pieces.Killed, note
}

func elapsed(run pieces.Run) (seconds float64) {
	members := run.Members()
	first := slices.MinFunc(members, func(a, b pieces.Member) int { return a.Started.Compare(b.Started) })
	for _, m := range members {
		seconds = max(seconds, m.Started.Sub(first.Started).Seconds()+m.Seconds)
	}
	return seconds
}

// remember keeps a state if it is due, and returns the earlier one that is nearest to being recentSpan old.
func (r *Run) remember(now past) (earlier past) {
	miss := func(p past) float64 { return math.Abs(now.elapsed - p.elapsed - recentSpan) }
	for len(r.past) > 1 && miss(r.past[1]) <= miss(r.past[0]) {
		r.past = slices.Delete(r.past, 0, 1)
	}
	if len(r.past) > 0 && miss(r.past[0]) < miss(earlier) { // which so far is the start of the run
		earlier = r.past[0]
	}
	if len(r.past) == 0 || now.elapsed >= r.past[len(r.past)-1].elapsed+1 {
		r.past = append(r.past, now)
	}
	return earlier
}

// stalled returns for how long no call has been seen to begin.
func (r *Run) stalled(run pieces.Run, elapsed float64) float64 {
	visits := 0.0
	for _, piece := range run {
		visits += piece.Sum(pieces.Visits)
	}
	if visits != r.visits {
		r.visits, r.visited = visits, elapsed
	}
	return elapsed - r.visited
}
