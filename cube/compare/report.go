package compare

import (
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/stats"
)

// A Report is a ranking with names for its numbers, to be written as JSON. A number that is not finite is null.
type Report struct {
	Metric    string         `json:"metric"`
	Unit      string         `json:"unit"`
	Scale     Scale          `json:"scale"`
	Sides     string         `json:"sides"`
	Baseline  string         `json:"baseline"`
	Subject   string         `json:"subject"`
	Total     ReportedChange `json:"total"`
	Increases ReportedList   `json:"increases"`
	Decreases ReportedList   `json:"decreases"`
	Metadata  []Fact         `json:"metadata"` // what differs
}

// A ReportedList is a [Direction] in a report.
type ReportedList struct {
	Sum     *float64         `json:"sum"`
	Count   int              `json:"count"`
	Largest []ReportedChange `json:"largest"`
}

// A ReportedChange is a [Change] in a report.
type ReportedChange struct {
	Region          string   `json:"region,omitzero"`
	Callpath        []string `json:"callpath,omitzero"`
	State           State    `json:"state,omitzero"`
	Before          *float64 `json:"before"`
	After           *float64 `json:"after"`
	BeforeDeviation *float64 `json:"before_deviation,omitzero"`
	AfterDeviation  *float64 `json:"after_deviation,omitzero"`
	Difference      *float64 `json:"difference"`
	Ratio           *float64 `json:"ratio"`
	Share           *float64 `json:"share,omitzero"`
	WithinSpread    bool     `json:"within_spread,omitzero"`
}

func finite(v float64) *float64 {
	if !stats.Defined(v) {
		return nil
	}
	return &v
}

func reported(p Pair) ReportedChange {
	deviation := func(v Value) *float64 {
		if v.Runs < 2 {
			return nil
		}
		return finite(v.Deviation)
	}
	return ReportedChange{
		State: p.State(), Before: finite(p.Before.Mean), After: finite(p.After.Mean),
		BeforeDeviation: deviation(p.Before), AfterDeviation: deviation(p.After),
		Difference: finite(p.Difference()), Ratio: finite(p.Ratio()), WithinSpread: p.WithinSpread(),
	}
}

// Report names what a ranking by some metrics of one unit has found.
func (c *Comparison) Report(metrics []cube.MetricTerm, ranking *Ranking) *Report {
	var names []string
	for _, term := range metrics {
		names = append(names, term.Metric.Name)
	}
	list := func(d Direction) ReportedList {
		list := ReportedList{Count: d.Count}
		if ranking.Additive {
			list.Sum = finite(d.Sum)
		}
		for _, change := range d.Largest {
			r := reported(change.Pair)
			r.Region, r.Share = c.Regions[change.Region].Name, finite(change.Share)
			r.Callpath = c.Path(change.Call)
			list.Largest = append(list.Largest, r)
		}
		return list
	}
	return &Report{
		Metric: strings.Join(names, ","), Unit: metrics[0].Metric.Unit,
		Scale: c.Setup.Scale, Sides: c.Setup.Sides, Baseline: c.Setup.Baseline, Subject: c.Setup.Subject,
		Total: reported(ranking.Total), Increases: list(ranking.Increases), Decreases: list(ranking.Decreases),
		Metadata: slices.DeleteFunc(c.Facts(), func(f Fact) bool { return !f.Differs() }),
	}
}
