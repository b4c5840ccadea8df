// Package regression decides whether a run has got slower than its baseline.
package regression

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/compare"
	"cubist/cube/report"
	"cubist/cube/stats"
)

const (
	// noiseDeviations is how many of the baselines' standard deviations an increase must exceed.
	noiseDeviations = 3
	listedChanges   = 8
)

// A Gate says how much worse a run may be.
type Gate struct {
	Metric     string
	MaxPercent float64
}

// A Run is a profile, and the text of the filter that it was measured with.
type Run struct {
	algebra.Input
	Filter string
}

// A Verdict is the outcome of a check.
type Verdict struct {
	Gate
	Regressed bool
	// Before is the mean of the baselines and After the new run. For time they are the durations of the runs.
	Before, After float64
	Noise         float64 // the increase that the baselines' spread explains
	Baselines     int
	Changes       *compare.Report // of call paths' own values, for the mean process
	Warnings      []string        // how the runs differ other than in their code
}

// Judge sets the last run against all before it.
func (g Gate) Judge(runs []Run) (*Verdict, error) {
	if len(runs) > compare.MaxRuns {
		return nil, fmt.Errorf("at most %d runs can be the baseline", compare.MaxRuns-1)
	}
	var experiments []*cube.Experiment
	var values []float64
	for _, run := range runs {
		value, err := g.measure(run.Experiment)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", run.Name, err)
		}
		experiments, values = append(experiments, run.Experiment), append(values, value)
	}
	last := len(runs) - 1
	v := &Verdict{Gate: g, After: values[last], Baselines: last, Warnings: warnings(runs)}
	mean, deviation := stat.MeanStdDev(values[:last], nil)
	if v.Before = mean; last > 1 {
		v.Noise = noiseDeviations * deviation
	}
	v.Regressed = v.isOverLimit() && v.After-v.Before > v.Noise
	var err error
	v.Changes, err = g.changes(experiments)
	return v, err
}

func (v *Verdict) isOverLimit() bool {
	const rounding = 1e-12
	return v.After-v.Before > (v.MaxPercent/100+rounding)*max(v.Before, -v.Before)
}

// measure returns the number that decides. A sum of time would grow with the threads, so time is that of the location
// that ran longest.
func (g Gate) measure(e *cube.Experiment) (value float64, err error) {
	id, err := e.Metrics.Lookup(g.Metric)
	if err != nil {
		return 0, err
	}
	if g.Metric == "time" {
		byLocation, err := e.ByLocation(e.Select(e.Metrics.Whole(id)))
		if err != nil {
			return 0, err
		}
		if value = slices.Max(append([]float64{0}, byLocation.Numbers()...)); value == 0 {
			return 0, errors.New("it has measured no time")
		}
	} else if value, err = compare.Means.Total(e, e.Metrics.Whole(id)); err != nil {
		return 0, err
	}
	if !stats.Defined(value) {
		return 0, fmt.Errorf("its %s is undefined", g.Metric)
	}
	return value, nil
}

func (g Gate) changes(experiments []*cube.Experiment) (*compare.Report, error) {
	c, err := compare.Align(experiments...).Compare(compare.Setup{
		Sides: strings.Repeat("A", len(experiments)-1) + "B", Baseline: "A", Subject: "B", Scale: compare.Means,
	})
	if err != nil {
		return nil, err
	}
	if !c.SharesCalls() {
		return nil, errors.New("the runs have no call path in common, so they are not of one program")
	}
	metrics := c.Metrics.Whole(c.Metrics.Find(g.Metric))
	ranking, err := c.RankCalls(metrics, listedChanges)
	if err != nil {
		return nil, err
	}
	return c.Report(metrics, ranking), nil
}

func warnings(runs []Run) (all []string) {
	size, filter := func(r Run) string { return report.Size(r.Experiment) }, func(r Run) string {
		return strings.Join(strings.Fields(r.Filter), " ")
	}
	newest := runs[len(runs)-1]
	if at := slices.IndexFunc(runs, func(r Run) bool { return size(r) != size(newest) }); at >= 0 {
		all = append(all, fmt.Sprintf("The ranks or threads differ: %s has %s, and %s has %s.",
			runs[at].Name, size(runs[at]), newest.Name, size(newest)))
	}
	if at := slices.IndexFunc(runs, func(r Run) bool { return filter(r) != filter(newest) }); at >= 0 {
		all = append(all, fmt.Sprintf("The filters of %s and %s differ, which moves time between call paths.",
			runs[at].Name, newest.Name))
	}
	return all
}
