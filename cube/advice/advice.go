// Package advice says where a run loses time, why, and what to try.
//
// The search keeps a ledger of the seconds in each call path that no finding has claimed. The rules run in order and
// draw on it, so no second is reported twice. Each narrows what it has claimed down to call paths and locations.
package advice

import (
	"cmp"
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// A Report is the diagnosis of one run.
type Report struct {
	Total   float64 // seconds on all locations, of which severities are shares
	Startup float64 // the part in MPI_Init and MPI_Finalize
	Ratings
	Findings []*Finding // worst first
	HotSpot  string     // a sentence on where the computation goes, or ""
	Notes    []string   // what limits the diagnosis
	Caveat   string     // a few words for a note that must not be missed, or ""

	run *run
}

// A Finding is one loss of time.
type Finding struct {
	Key  string // the same in each state of a running experiment
	Rule string

	Title  string // a sentence
	Brief  string // a few words that go on from the percentage
	Advice string

	Seconds, Severity float64
	Confidence        Confidence
	Doubt             string // why the confidence is lower than the rule's

	Loss  *Evidence // where the time goes
	Cause *Evidence // what holds others up, or nil
	Main  *Evidence // the one of them to look at first
}

// Evidence is the selection that shows a finding.
type Evidence struct {
	Metric          string
	Calls           []cube.ID // the largest first
	Inclusive       bool
	Locations       arrow.Set // nil if none stands out
	What, Path, Who string    // the metric, the first call and the locations, for people
}

// Confidence says how directly a finding follows from what was measured.
type Confidence int

// The levels.
const (
	Low    Confidence = iota // the time at stake comes from a model
	Medium                   // the time is measured, and its reason inferred
	High                     // both are measured
)

func (c Confidence) String() string { return [...]string{"low", "medium", "high"}[c] }

// Of diagnoses a remapped experiment, which must stay open while the report is used.
func Of(e *cube.Experiment) (*Report, error) {
	r, err := newRun(e)
	if err != nil {
		return nil, err
	}
	report := &Report{Total: r.total, Startup: r.sum(startup), run: r}
	if report.Ratings, err = r.rate(e.Calls.Everything()); err != nil {
		return nil, err
	}
	s := newSearch(r)
	for _, l := range s.apply(rules) {
		report.Findings = append(report.Findings, s.finding(l))
	}
	slices.SortStableFunc(report.Findings, func(a, b *Finding) int { return cmp.Compare(b.Seconds, a.Seconds) })
	report.HotSpot = s.hotSpot()
	report.Notes, report.Caveat = s.notes()
	if s.err != nil {
		return nil, s.err
	}
	return report, nil
}

// Find returns the finding with a key, or nil.
func (r *Report) Find(key string) *Finding {
	if at := slices.IndexFunc(r.Findings, func(f *Finding) bool { return f.Key == key }); at >= 0 {
		return r.Findings[at]
	}
	return nil
}

// Remarks returns what there is to say apart from the findings.
func (r *Report) Remarks() []string {
	if r.HotSpot == "" {
		return r.Notes
	}
	return append([]string{r.HotSpot}, r.Notes...)
}

// Within returns the report for the subtrees of the region with a name. Severities stay shares of the run.
func (r *Report) Within(region string) (part *Report, err error) {
	calls, err := r.run.CallsOf(region)
	if err != nil {
		return nil, err
	}
	calls = slices.DeleteFunc(calls, func(call cube.ID) bool { return call >= r.run.calls })
	var inside arrow.Set
	for _, call := range calls {
		inside = inside.Append(call, r.run.Calls.End[call])
	}
	part = new(*r)
	part.HotSpot, part.Findings = "", slices.DeleteFunc(slices.Clone(r.Findings), func(f *Finding) bool {
		return !slices.ContainsFunc(f.Loss.Calls, inside.Has) && !slices.ContainsFunc(f.Main.Calls, inside.Has)
	})
	part.Ratings, err = r.Rate(calls)
	return part, err
}
