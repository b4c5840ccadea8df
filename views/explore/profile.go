// Package explore works out what the three panes show of an experiment, and how each command changes the view.
package explore

import (
	"slices"
	"sync"
	"sync/atomic"

	"cubist/cube"
	"cubist/cube/behaviour"
	"cubist/cube/compare"
	"cubist/cube/cubepl"
	"cubist/cube/names"
	"cubist/cube/remap"
	"cubist/cube/report"
	"cubist/views/view"
)

// A Profile is an experiment with what all its viewers share. It is safe for concurrent use.
type Profile struct {
	system     func() *systemItems
	flat       func() *regionItems      // of the whole program
	shortNames []atomic.Pointer[string] // by region
	stored     *subject
	remapped   func() (*subject, error)
	prefetched atomic.Bool
	size       func() string
	marks      map[view.List]func() *view.Marks
	stops      func() []Stop
	redacted   sync.Map // by redact.Reveal
	diagnosis  diagnosis

	ranks, threads func() *behaviour.Members
	loops          func() []behaviour.Loop
	groupings      groupings

	progress *Progress       // nil unless the experiment may grow
	recent   func() *Profile // nil unless it runs

	runs        []Run // nil unless it is a comparison
	facts       func() []compare.Fact
	comparisons comparisons
}

// NewProfile prepares an experiment for viewing.
func NewProfile(e *cube.Experiment) *Profile {
	p := &Profile{
		system:     sync.OnceValue(func() *systemItems { return newSystemItems(&e.System) }),
		flat:       sync.OnceValue(func() *regionItems { return newFlatItems(e, cube.Scope{}) }),
		shortNames: make([]atomic.Pointer[string], len(e.Regions)),
	}
	p.ranks = sync.OnceValue(func() *behaviour.Members { return behaviour.Ranks(&e.System) })
	p.threads = sync.OnceValue(func() *behaviour.Members { return behaviour.Threads(&e.System) })
	p.loops = sync.OnceValue(func() []behaviour.Loop { return behaviour.Loops(e) })
	p.stored, p.marks = newSubject(p, e), newMarks(p, e)
	p.size = sync.OnceValue(func() string { return report.Size(e) })
	p.stops = sync.OnceValue(func() []Stop { return findStops(p) })
	p.remapped = sync.OnceValues(func() (*subject, error) {
		remapped, err := remap.Apply(e)
		if err != nil || remapped == e {
			return p.stored, err
		}
		s := newSubject(p, remapped)
		s.remapped = true
		return s, nil
	})
	return p
}

// Stored returns the experiment as it was read.
func (p *Profile) Stored() *cube.Experiment { return p.stored.Experiment }

// Prefetch works out what is not yet on screen, so that expanding a metric or opening the flat profile does not have
// to wait. Only its first call does anything.
func (p *Profile) Prefetch() {
	if p.prefetched.Swap(true) {
		return
	}
	for _, run := range p.runs {
		run.Prefetch()
	}
	s, _ := p.remapped() // the page reports what fails
	for _, id := range s.Metrics.Visible() {
		if p.runs == nil && !s.zero[id]() {
			_, _ = s.Select(s.Metrics.Whole(id)).Total()
		}
	}
	p.flat()
}

func (p *Profile) regionName(region cube.ID) string {
	if name := p.shortNames[region].Load(); name != nil {
		return *name
	}
	name := names.Short(p.stored.Regions[region].Name)
	p.shortNames[region].Store(&name)
	return name
}

// A subject is a profile under one metric hierarchy.
type subject struct {
	*cube.Experiment
	overview func() *overview
	zero     []func() bool // by metric, apart from the user's own
	remapped bool
	runs     *compare.Runs // nil unless it is a comparison, whose experiment has no values
}

func newSubject(p *Profile, e *cube.Experiment) *subject {
	s := &subject{Experiment: e}
	s.overview = sync.OnceValue(func() *overview { return newOverview(p, s) })
	for id := range e.Metrics.Len() {
		s.zero = append(s.zero, sync.OnceValue(func() bool { return remap.IsZero(e, id) }))
	}
	return s
}

// subject returns the profile under a basis. Where that fails it returns the nearest that works, and the error.
func (p *Profile) subject(basis view.Basis) (s *subject, err error) {
	if s = p.stored; !basis.Stored {
		s, err = p.remapped()
	}
	if len(basis.Defined) == 0 {
		return s, err
	}
	extended := *s
	var defineErr error
	if s.runs != nil {
		defineErr = extended.defineInRuns(basis.Defined, p.runs)
	} else {
		extended.Experiment, defineErr = cubepl.Define(s.Experiment, slices.Clone(basis.Defined)...)
	}
	if defineErr != nil {
		return s, defineErr
	}
	return &extended, err
}
