package explore

import (
	"fmt"
	"sync"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/views/view"
)

// liveLevels is how far the call tree of a running experiment is open at first. It does not start on the hottest call,
// as a finished one does, because that changes while the viewer looks.
const liveLevels = 8

// Progress is how far a run that is being followed has come.
type Progress struct {
	State   pieces.State
	Elapsed float64 // seconds
	Stalled float64 // seconds since a call last began
	// Recent returns what the last Span seconds have added, under the same numbering. It is nil once the run is over.
	Recent func() *cube.Experiment
	Span   float64
	Note   string // which ranks are stale, or why it is taken for killed
}

// NewLiveProfile is [NewProfile] for one state of an experiment that may go on growing.
func NewLiveProfile(e *cube.Experiment, progress Progress) *Profile {
	p := NewProfile(e)
	if p.progress = &progress; progress.Recent != nil {
		p.recent = sync.OnceValue(func() *Profile {
			recent := NewProfile(progress.Recent())
			recent.progress = p.progress
			return recent
		})
	}
	return p
}

// IsLive reports whether a later state of the experiment may follow.
func (p *Profile) IsLive() bool { return p.progress != nil }

func (p *Profile) isRunning() bool { return p.progress != nil && p.progress.State == pieces.Running }

// Prepare does the work that all viewers of a new state need, so that their clicks do not wait for it.
func (p *Profile) Prepare(recent bool) {
	if recent && p.recent != nil {
		p.recent().Prepare(false)
	}
	s, _ := p.remapped() // the page reports what fails
	s.overview()
	p.marks[view.CallList]()
	p.stops()
}

// A Status is what the page says of a run that has not reached its end.
type Status struct {
	Running, Paused bool
	Label, Clock    string
	Note            string
	Spans           []Choice // nil unless it runs, and is shown alone
	Trend           *Trend
	Heading         string // of the stops
	Stops           []Stop
}

// Paused reports whether the viewer wants to stay on the state that the page shows.
func (s *Session) Paused() bool { return s.paused }

// ShowsRecent reports whether the viewer looks at the last few seconds.
func (s *Session) ShowsRecent() bool { return s.view.Recent }

// status returns nil for a whole profile.
func (s *Session) status() *Status {
	progress, reason := s.whole.progress, s.whole.stored.Attrs.Get(pieces.IncompleteKey)
	switch {
	case s.whole.isRunning():
		return s.runningStatus(progress)
	case reason == "" || s.c != nil: // each run of a comparison has a mark of its own
		return nil
	}
	status := &Status{Label: "incomplete", Note: reason + ".", Heading: "Stopped in", Stops: s.whole.stops()}
	if progress != nil && progress.State != pieces.Lost {
		status.Label, status.Clock = "killed", clock(progress.Elapsed)
		if progress.Note != "" {
			status.Note = progress.Note
		}
	}
	return status
}

func (s *Session) runningStatus(progress *Progress) *Status {
	const noteworthy = 3 // seconds
	status := &Status{Running: true, Paused: s.paused, Label: "live", Clock: clock(progress.Elapsed), Note: progress.Note}
	if s.paused {
		status.Label = "paused"
	}
	if s.c != nil {
		return status
	}
	status.Trend, status.Heading, status.Stops = s.renderTrend(), "Now in", s.whole.stops()
	status.Spans = []Choice{
		{Value: "totals", Title: "Totals", Chosen: !s.view.Recent},
		{Value: "recent", Title: "Last few seconds", Chosen: s.view.Recent},
	}
	if s.view.Recent {
		status.Spans[1].Title = fmt.Sprintf("Last %.1f s", progress.Span)
	}
	if progress.Stalled >= noteworthy {
		status.Heading = "For " + clock(progress.Stalled) + " in"
	}
	return status
}

func clock(seconds float64) string {
	whole := int(magnitude(seconds))
	if whole >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", whole/3600, whole/60%60, whole%60)
	}
	return fmt.Sprintf("%02d:%02d", whole/60, whole%60)
}

func liveCommands() []*Command {
	running := func(s *Session, _ view.Axis) bool { return s.whole.isRunning() }
	return []*Command{
		{
			Name: "pause", Title: "Pause or resume the live view", Keys: keys("l"), when: running,
			run: do(func(s *Session, _ Action) { s.paused = !s.paused }),
		},
		{
			Name: "span", Title: "Switch between totals and the last few seconds", Keys: keys("w"),
			when: func(s *Session, _ view.Axis) bool { return s.whole.recent != nil },
			run: do(func(s *Session, a Action) {
				basis := s.view.Basis
				if basis.Recent = a.Arg == "recent" || a.Arg != "totals" && !basis.Recent; basis.Recent != s.view.Recent {
					s.rebase(basis)
				}
			}),
		},
	}
}
