package explore

import (
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"weak"

	"cubist/cube"
	"cubist/cube/compare"
	"cubist/cube/cubepl"
	"cubist/cube/text"
	"cubist/views/view"
)

// A Run is one of the profiles in a comparison.
type Run struct {
	*Profile
	ID, Title string
}

// untilSocket is how long a new comparison stays for the socket of the page that asked for it.
const untilSocket = 10 * time.Second

// comparisons are those that start with one profile. They keep nothing in memory that no viewer looks at.
type comparisons struct {
	sync.Mutex
	known []weak.Pointer[Profile]
}

// Compare sets two to [compare.MaxRuns] runs side by side. Viewers of the same runs share the result. It has nothing to
// close, and works for as long as the runs stay open.
func Compare(runs []Run) *Profile {
	c := &runs[0].comparisons
	c.Lock()
	defer c.Unlock()
	c.known = slices.DeleteFunc(c.known, func(known weak.Pointer[Profile]) bool { return known.Value() == nil })
	for _, known := range c.known {
		if p := known.Value(); p != nil && slices.Equal(p.runs, runs) {
			return p
		}
	}
	p := newComparison(slices.Clone(runs))
	if c.known = append(c.known, weak.Make(p)); !p.IsLive() {
		time.AfterFunc(untilSocket, func() { runtime.KeepAlive(p) })
	}
	return p
}

func newComparison(runs []Run) *Profile {
	stored, remapped := make([]*subject, len(runs)), make([]*subject, len(runs))
	// Lining up takes one core, and the others can fetch what the ranking will need. What fails here fails again there.
	var fetching sync.WaitGroup
	defer fetching.Wait()
	for i, run := range runs {
		stored[i] = run.stored
		fetching.Go(func() {
			if s, _ := run.remapped(); s.Metrics.Main() != cube.None {
				_, _ = s.ByCall(s.Select(s.Metrics.Whole(s.Metrics.Main())))
			}
		})
	}
	aligned := compare.Align(experimentsOf(stored)...)
	p := NewProfile(aligned.Experiment)
	p.runs, p.stored = runs, newComparedSubject(p, aligned, stored)
	p.facts = sync.OnceValue(aligned.Facts)
	p.size = func() string { return text.Count(len(runs), "run", "runs") }
	p.remapped = sync.OnceValues(func() (*subject, error) {
		faults := make([]error, len(runs))
		for i, run := range runs {
			remapped[i], faults[i] = run.remapped()
		}
		return newComparedSubject(p, aligned.Under(experimentsOf(remapped)...), remapped), errors.Join(faults...)
	})
	for _, run := range runs {
		if run.IsLive() && !p.isRunning() {
			p.progress = &Progress{State: run.progress.State, Elapsed: run.progress.Elapsed}
		}
	}
	return p
}

func experimentsOf(subjects []*subject) (experiments []*cube.Experiment) {
	for _, s := range subjects {
		experiments = append(experiments, s.Experiment)
	}
	return experiments
}

func newComparedSubject(p *Profile, runs *compare.Runs, parts []*subject) *subject {
	s := newSubject(p, runs.Experiment)
	s.runs, s.remapped = runs, slices.ContainsFunc(parts, func(part *subject) bool { return part.remapped })
	for id, m := range runs.Metrics.List {
		s.zero[id] = sync.OnceValue(func() bool {
			return !slices.ContainsFunc(parts, func(part *subject) bool {
				own := part.Metrics.Find(m.Name)
				return own != cube.None && !part.zero[own]()
			})
		})
	}
	return s
}

// defineInRuns adds metrics to each run, which works them out from its own values.
func (s *subject) defineInRuns(definitions []cubepl.Definition, runs []Run) error {
	extended := make([]*cube.Experiment, len(runs))
	for i, run := range runs {
		var err error
		if extended[i], err = cubepl.Define(s.runs.Run(i), slices.Clone(definitions)...); err != nil {
			return fmt.Errorf("in %s, %w", run.Title, err)
		}
	}
	s.runs = s.runs.Extended(extended...)
	s.Experiment = s.runs.Experiment
	return nil
}

// openOnChange selects the call whose own value has changed most. What fails here fails again in the panes.
func (s *subject) openOnChange(v *view.View, main cube.ID) {
	c, err := s.runs.Compare(v.Setup)
	if err != nil {
		return
	}
	var totals sync.WaitGroup
	defer totals.Wait()
	totals.Go(func() {
		for id := range s.otherRoots(main) {
			_, _ = c.Total(s.Select(s.Metrics.Whole(id)))
		}
	})
	if ranking, err := c.RankCalls(s.Metrics.Whole(main), 1); err == nil && ranking.Largest() != nil {
		s.openOn(v, ranking.Largest().Call)
	}
}

func runsQuery(runs []Run) string {
	parts := make([]string, len(runs))
	for i, run := range runs {
		parts[i] = "run=" + url.QueryEscape(run.ID)
	}
	return strings.Join(parts, "&")
}
