package scaling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/compare"
	"cubist/cube/text"
)

// A Study is runs of one program at several sizes.
type Study struct {
	*Table
	Parameters []string
	Runs       []Run
	// Design is nil if the points allow no model, and Unfit then says why.
	Design *Design
	Unfit  error
}

// A Run is one of a table's runs, and the point at which it was made.
type Run struct {
	Index int
	Point Point
}

// NewStudy places runs by one or two parameters. Without any, it takes those that vary.
func NewStudy(t *Table, parameters []string) (*Study, error) {
	if len(parameters) == 0 {
		if parameters = Telling(t.Sizes); parameters == nil {
			return nil, errOneSize
		} else if len(parameters) > len(Point{}) {
			return nil, fmt.Errorf("the runs differ in %s, and a model has two parameters at most", strings.Join(parameters, ", "))
		}
	} else if len(parameters) > len(Point{}) {
		return nil, fmt.Errorf("a model has two parameters at most, not %d", len(parameters))
	}
	runs := make([]Run, len(t.Sizes))
	for i, size := range t.Sizes {
		runs[i].Index = i
		for k, name := range parameters {
			var ok bool
			if runs[i].Point[k], ok = size.Get(name); !ok {
				return nil, fmt.Errorf("%s has no number called %q, in its name or in its metadata", t.Names[i], name)
			}
		}
	}
	return newStudy(t, parameters, runs), nil
}

func newStudy(t *Table, parameters []string, runs []Run) *Study {
	s := &Study{Table: t, Parameters: parameters, Runs: runs}
	var points []Point
	for _, run := range runs {
		points = append(points, run.Point)
	}
	s.Design, s.Unfit = NewDesign(parameters, points)
	return s
}

// Along returns the study of the runs that have one value of the second parameter, in the first alone.
func (s *Study) Along(second float64) *Study {
	return newStudy(s.Table, s.Parameters[:1], slices.DeleteFunc(slices.Clone(s.Runs), func(r Run) bool { return r.Point[1] != second }))
}

// Values returns those that the runs have of the first or the second parameter, in ascending order.
func (s *Study) Values(parameter int) (values []float64) {
	for _, run := range s.Runs {
		values = append(values, run.Point[parameter])
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Caveats say why the values may mislead.
func (s *Study) Caveats() (warnings []string) {
	if mixed := telling(s.Sizes, s.Parameters, Candidates(s.Sizes)); len(mixed) > len(s.Parameters) {
		warnings = append(warnings,
			fmt.Sprintf("Runs that differ in %s count as repetitions of one point.", strings.Join(mixed[len(s.Parameters):], " and ")))
	}
	if text.Symbol(s.Unit) == "s" && s.SumsUnlikeThreads() {
		warnings = append(warnings, "The runs differ in threads, and a process counts as the sum of its threads. "+
			"The mean of the main threads (elapsed) shows whether more threads help.")
	}
	return warnings
}

// SumsUnlikeThreads reports whether values add up more threads in some runs than in others.
func (s *Study) SumsUnlikeThreads() bool {
	threads := func(r Run) float64 { return s.Sizes[r.Index].named[Threads] }
	return (s.Over == compare.Means || s.Over == compare.Maxima) &&
		slices.ContainsFunc(s.Runs, func(r Run) bool { return threads(r) != threads(s.Runs[0]) })
}

// Model fits one call path, by its own value or with all below it. It is nil for one that is zero in all runs.
func (s *Study) Model(call cube.ID, inclusive bool) *Model {
	values := make([]float64, len(s.Runs))
	for i, run := range s.Runs {
		values[i] = s.Value(run.Index, call, inclusive)
	}
	if s.Design == nil || !slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) {
		return nil
	}
	return s.Design.Fit(values)
}

// A Ranked is a call path with its value at some point.
type Ranked struct {
	Call  cube.ID
	Value float64
	Model *Model // nil where the value was measured
}

// Rank sorts the call paths by their value at a point, the largest first. Without a design, it takes the mean of the
// runs at that point.
func (s *Study) Rank(inclusive bool, at Point) []Ranked {
	const perJob = 256
	// Task trees repeat what the program's trees hold.
	ranking := slices.Concat(arrow.Split(int(s.Tree.Calls.Tasks), perJob, func(from, to int) (part []Ranked) {
		for call := cube.ID(from); call < cube.ID(to); call++ {
			if s.Design == nil {
				if mean := s.Measure(call, inclusive, at).Mean; mean != 0 {
					part = append(part, Ranked{call, mean, nil})
				}
			} else if m := s.Model(call, inclusive); m != nil {
				part = append(part, Ranked{call, m.Value(at), m})
			}
		}
		return part
	})...)
	return sorted(ranking)
}

// Rerank returns the ranking of the same models at another point.
func Rerank(models []Ranked, at Point) []Ranked {
	ranking := slices.Clone(models)
	for i := range ranking {
		ranking[i].Value = ranking[i].Model.Value(at)
	}
	return sorted(ranking)
}

func sorted(ranking []Ranked) []Ranked {
	slices.SortFunc(ranking, func(a, b Ranked) int { return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Call, b.Call)) })
	return ranking
}
