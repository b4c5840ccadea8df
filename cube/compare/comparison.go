package compare

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cubist/cube"
)

// MaxRuns is how many runs one comparison takes. Each can have a letter of its own.
const MaxRuns = 26

// A Scale says how the processes of a run become one value. A process counts as the sum of its threads. Values that do
// not add up, such as ratios and minima, are the same on every scale.
type Scale string

// The scales.
const (
	Totals Scale = "total"
	Means  Scale = "mean" // over the processes
	Maxima Scale = "max"  // of the processes
)

// A Setup says what is set against what. Its words are those of a link.
type Setup struct {
	// Sides has a capital letter for each run. Those with one letter are repetitions, and count as their mean.
	Sides             string
	Baseline, Subject string // two of those letters; differences are the subject less the baseline
	Scale             Scale
}

// Letter names the nth side.
func Letter(n int) string { return string(rune('A' + n)) }

// Usual returns the setup that sets the last run against the first: in totals, unless the runs differ in size.
func (r *Runs) Usual() Setup {
	setup := Setup{Baseline: Letter(0), Subject: Letter(len(r.runs) - 1), Scale: Totals}
	for i, one := range r.runs {
		if setup.Sides += Letter(i); one.processes != r.runs[0].processes {
			setup.Scale = Means
		}
	}
	return setup
}

// Letters returns those of the sides, each once and in the order of the alphabet.
func (s Setup) Letters() []string {
	return slices.Compact(slices.Sorted(strings.SplitSeq(s.Sides, "")))
}

// Settled replaces a baseline or a subject that is none of the sides, and a subject that is the baseline.
func (s Setup) Settled() Setup {
	letters := s.Letters()
	if len(letters) < 2 {
		return s
	}
	if !slices.Contains(letters, s.Baseline) {
		s.Baseline = letters[0]
	}
	letters = slices.DeleteFunc(letters, func(letter string) bool { return letter == s.Baseline })
	if !slices.Contains(letters, s.Subject) {
		s.Subject = letters[len(letters)-1]
	}
	return s
}

// A Comparison is runs under a setup. It answers the same queries as an experiment, for all its sides at once.
type Comparison struct {
	*Runs
	Setup   Setup
	Letters []string // by side
	Members [][]int  // the runs of each side
	// Baseline and Subject are two of the sides.
	Baseline, Subject int
}

// Compare checks a setup, and applies it.
func (r *Runs) Compare(setup Setup) (*Comparison, error) {
	c := &Comparison{Runs: r, Setup: setup, Letters: setup.Letters()}
	c.Baseline, c.Subject = slices.Index(c.Letters, setup.Baseline), slices.Index(c.Letters, setup.Subject)
	switch {
	case len(setup.Sides) != len(r.runs) || strings.ContainsFunc(setup.Sides, func(c rune) bool { return c < 'A' || c > 'Z' }):
		return nil, fmt.Errorf("the sides must be one capital letter for each of the %d runs", len(r.runs))
	case len(c.Letters) < 2:
		return nil, errors.New("the runs cannot all be on one side")
	case c.Baseline < 0 || c.Subject < 0 || c.Baseline == c.Subject:
		return nil, fmt.Errorf("the baseline and the subject must be two of %s", strings.Join(c.Letters, ", "))
	case setup.Scale != Totals && setup.Scale != Means && setup.Scale != Maxima:
		return nil, fmt.Errorf("the scale must be %s, %s or %s", Totals, Means, Maxima)
	}
	c.Members = make([][]int, len(c.Letters))
	for i := range r.runs {
		side := slices.Index(c.Letters, setup.Sides[i:i+1])
		c.Members[side] = append(c.Members[side], i)
	}
	return c, nil
}

// Total returns the one value of a selection.
func (c *Comparison) Total(selection cube.Selection) (*Series, error) {
	return c.ask(1, selection, func(r *run, own cube.Selection) (answer, error) {
		return r.total(c.Setup.Scale, own, own.Total)
	})
}

// ByCall returns a value for each slot of the call tree.
func (c *Comparison) ByCall(selection cube.Selection) (*Series, error) {
	return c.ask(c.Calls.Slots(), selection, func(r *run, own cube.Selection) (answer, error) {
		return r.byCall(c.Setup.Scale, own)
	})
}

// ByLocation returns a value for each location. These are the same on every scale.
func (c *Comparison) ByLocation(selection cube.Selection) (*Series, error) {
	return c.ask(len(c.System.Locations), selection, (*run).byLocation)
}

type question func(*run, cube.Selection) (answer, error)

func (c *Comparison) ask(n int, of cube.Selection, q question) (*Series, error) {
	answers, err := c.askEach(of, q)
	return c.newSeries(n, answers), err
}

// askEach puts a question to all runs that have the selected metrics, at the same time.
func (r *Runs) askEach(of cube.Selection, q question) ([]answer, error) {
	answers, faults := make([]answer, len(r.runs)), make([]error, len(r.runs))
	var asking sync.WaitGroup
	for i, one := range r.runs {
		if own := one.own(of); own.Metrics != nil {
			asking.Go(func() { answers[i], faults[i] = q(one, own) })
		}
	}
	asking.Wait()
	return answers, errors.Join(faults...)
}
