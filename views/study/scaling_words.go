package study

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cubist/cube/compare"
	"cubist/cube/scaling"
	"cubist/cube/stats"
	"cubist/cube/text"
	"cubist/views/explore"
)

// Amount writes a value of the metric.
func (s *Scaling) Amount(value float64) string {
	return strings.ReplaceAll(text.Readable(value, s.Unit).String(), " ", "\u00a0")
}

// Percent writes a share.
func Percent(share float64) string {
	if !stats.Defined(share) {
		return text.Dash
	}
	return text.Grouped(strconv.FormatFloat(100*share, 'f', 0, 64)) + "%"
}

// Factor writes a speed-up.
func Factor(times float64) string {
	if !stats.Defined(times) {
		return text.Dash
	}
	return text.Grouped(strconv.FormatFloat(times, 'f', 2, 64)) + "×"
}

// Number writes the value of a parameter.
func Number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// Place writes a point.
func (s *Scaling) Place(at scaling.Point) string {
	var pairs []string
	for k, name := range s.Parameters {
		pairs = append(pairs, name+"\u00a0=\u00a0"+Number(at[k]))
	}
	return strings.Join(pairs, ", ")
}

// Headline answers the page's two questions: how well the program has scaled, and what is to come.
func (s *Scaling) Headline() (measured, expected string) {
	first, last := s.Whole.Series[0], s.Whole.Last()
	measured = fmt.Sprintf("%s goes from %s at %s to %s at %s", s.gathered.title, s.Amount(first.Mean), s.Place(first.Point),
		s.Amount(last.Mean), s.Place(last.Point))
	if len(s.Whole.Series) == 1 {
		measured = fmt.Sprintf("%s is %s at %s", s.gathered.title, s.Amount(first.Mean), s.Place(first.Point))
	} else if s.NoSpeedUp() == "" {
		measured += fmt.Sprintf(": an efficiency of %s in %s scaling", Percent(s.Efficiency(s.Whole)), s.Law)
	}
	if w := s.Whole; w.Model != nil {
		expected = fmt.Sprintf("At %s, expect %s (%s to %s).", s.Place(s.At), s.Amount(w.Value), s.Amount(w.Low), s.Amount(w.High))
		if stats.Defined(s.sum) {
			expected += fmt.Sprintf(" The largest part will be %s, with %s.", s.path(s.ranking[0].Call).Title(), Percent(s.ranking[0].Value/s.sum))
		}
	}
	return measured + ".", expected
}

// Remarks say what is missing, and what may mislead.
func (s *Scaling) Remarks() (remarks []string) {
	if s.gathered.leftOut != nil {
		remarks = append(remarks, leftOutRemark(s.gathered.leftOut))
	}
	fitter := s.fitter(s.At[1])
	if fitter.Unfit != nil {
		remarks = append(remarks, explore.Sentence(fitter.Unfit))
	} else {
		remarks = append(remarks, fitter.Design.Warnings...)
	}
	if last := s.Whole.Last(); s.Guessed && s.Law == scaling.Weak && s.NoSpeedUp() == "" {
		remarks = append(remarks, fmt.Sprintf("The time does not fall with more cores, so the scaling is taken to be weak. "+
			"If all runs solve one problem, it is strong, with an efficiency of %s.", Percent(s.Whole.Series.Efficiency(scaling.Strong, last.Mean, last.Cores))))
	}
	return append(remarks, s.Caveats()...)
}

func leftOutRemark(runs []Run) string {
	if len(runs) == 1 {
		return runs[0].Title + " is left out. " + runs[0].LeftOut
	}
	return fmt.Sprintf("%d runs are left out, such as %s. %s", len(runs), runs[0].Title, runs[0].LeftOut)
}

// Metrics returns those that can be chosen.
func (s *Scaling) Metrics() []Choice {
	if slices.ContainsFunc(s.gathered.metrics, func(c Choice) bool { return c.Value == s.Metric }) {
		return s.gathered.metrics
	}
	return append(slices.Clip(s.gathered.metrics), Choice{s.Metric, s.gathered.title})
}

// Scales are the ways to make one value of a run's processes.
var Scales = []Choice{
	{string(scaling.Elapsed), "Mean of main threads"}, {string(compare.Means), "Mean process"},
	{string(compare.Maxima), "Largest process"}, {string(compare.Totals), "All processes"},
}

// ParameterTitle spells out the parameters that every run has.
func ParameterTitle(name string) string {
	return cmp.Or(map[string]string{scaling.Processes: "processes (p)", scaling.Threads: "threads (t)"}[name], name)
}

// A Listed is a run, with its place and its value for what the charts show.
type Listed struct {
	Run
	Point                      scaling.Point
	Value, SpeedUp, Efficiency float64
}

// Listing returns the runs that are used in the order of their sizes, and then the others.
func (s *Scaling) Listing() (listing []Listed) {
	for _, second := range s.Study.Values(1) {
		series := s.Series(s.Call, s.Inclusive, second)
		for _, m := range series {
			for i, value := range m.Values {
				speedUp, efficiency := series.SpeedUp(s.Law, value, m.Cores), series.Efficiency(s.Law, value, m.Cores)
				listing = append(listing, Listed{s.gathered.used[m.Runs[i]], m.Point, value, speedUp, efficiency})
			}
		}
	}
	for _, run := range s.gathered.leftOut {
		listing = append(listing, Listed{Run: run})
	}
	return listing
}

// Without returns the link to the view without one of its runs. Call paths are numbered afresh then.
func (s *Scaling) Without(run Run) string {
	v := View{Values: s.Clone()}
	v.Del("run")
	for _, other := range slices.Concat(s.gathered.used, s.gathered.leftOut) {
		if other.ID != run.ID {
			v.Add("run", other.ID)
		}
	}
	return v.With("app", "", "call", "")
}

// Ends returns the address that compares the largest runs with the smallest.
func (s *Scaling) Ends() string {
	runsOf := func(m scaling.Measurement) (runs []Run) {
		for _, run := range m.Runs[:min(len(m.Runs), comparedRuns)] {
			runs = append(runs, s.gathered.used[run])
		}
		return runs
	}
	return s.Compare(runsOf(s.Whole.Series[0]), runsOf(s.Whole.Last()))
}
