package study

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cubist/cube"
	"cubist/cube/compare"
	"cubist/cube/names"
	"cubist/cube/scaling"
	"cubist/cube/text"
)

const (
	usualRows, mostRows = 12, 10_000
	// NoLines is the value of "lines" that asks for one parameter where a second varies.
	NoLines = "-"
)

// Scaling is a metric of some runs against their size.
type Scaling struct {
	View
	*scaling.Study
	gathered *Gathered

	Candidates []string // for the parameters
	Law        scaling.Law
	Guessed    bool // the view has not named the law
	Inclusive  bool
	Call       cube.ID       // what the charts show
	At         scaling.Point // where the call paths are ranked
	second     float64       // of the line that the table's measured values are from

	Whole, Chosen Path
	Paths         []Path // the first of those that match the search
	Unlisted      int
	ranking       []scaling.Ranked
	sum           float64 // of all call paths at the point; undefined unless they add up
	sumsThreads   bool    // and their number changes along the line

	// Mistakes are the parts of the view that were passed over.
	Mistakes []string
}

// A Path is a call path or the whole program, at the point of the ranking.
type Path struct {
	Call  cube.ID
	Names []string
	scaling.Prediction
	Model  *scaling.Model // nil if the value was measured
	Series scaling.Series
}

// NewScaling applies a view to some runs.
func NewScaling(g *Gathered, v View) (*Scaling, error) {
	s := &Scaling{View: v, gathered: g, Candidates: scaling.Candidates(g.table.Sizes), Inclusive: v.Get("value") == "inclusive"}
	if len(s.Candidates) == 0 {
		return nil, oneSize(g)
	}
	var err error
	if s.Study, err = scaling.NewStudy(g.table, s.chooseParameters()); err != nil {
		return nil, err
	}
	s.choosePoint()
	s.Whole, s.Call, s.sumsThreads = s.path(scaling.Whole), scaling.Whole, s.Along(s.second).SumsUnlikeThreads()
	if s.Law = scaling.Law(v.Get("law")); s.Law != scaling.Strong && s.Law != scaling.Weak {
		s.passOver("law", "strong or weak")
		s.Law, s.Guessed = s.Likeliest(), true
	}
	if call, err := strconv.Atoi(v.Get("call")); err == nil && call >= 0 && call < int(s.Tree.Calls.Len()) {
		s.Call = cube.ID(call)
	} else {
		s.passOver("call", "the number of a call path")
	}
	s.Chosen = s.path(s.Call)
	s.list()
	return s, nil
}

// Likeliest guesses the law from the time that elapses. A part of that, such as MPI's, can grow under either law.
func (s *Scaling) Likeliest() scaling.Law {
	timed := scaling.Study{Table: s.gathered.elapsed, Runs: s.Runs}
	return timed.Series(scaling.Whole, false, s.second).Likeliest()
}

func oneSize(g *Gathered) error {
	if len(g.leftOut) > 0 {
		return fmt.Errorf("the runs that can be used have one size. %s is left out: %s", g.leftOut[0].Title, g.leftOut[0].LeftOut)
	}
	return errors.New("the runs have the same processes and threads, and no number in their names or metadata differs. " +
		"If their problems differ, name them as in app.size25.r1")
}

// passOver notes a parameter of the query that is there, but is not what it should be.
func (s *Scaling) passOver(key, should string) {
	if s.Get(key) != "" {
		s.Mistakes = append(s.Mistakes, fmt.Sprintf("“%s” must be %s, not “%.40s”.", key, should, s.Get(key)))
	}
}

func (s *Scaling) chooseParameters() []string {
	const should = "a number in which the runs differ"
	first, second := s.Get("by"), s.Get("lines")
	if !slices.Contains(s.Candidates, first) {
		s.passOver("by", should)
		first = s.Candidates[0]
	}
	switch {
	case second == NoLines:
		return []string{first}
	case second != first && slices.Contains(s.Candidates, second):
		return []string{first, second}
	}
	s.passOver("lines", "a second "+should[2:])
	telling := scaling.Telling(s.gathered.table.Sizes, first)
	return telling[:min(len(telling), 2)]
}

// choosePoint goes to twice the largest run unless the view says otherwise. Without a model it stays at that run.
func (s *Scaling) choosePoint() {
	typed := func(key string, value *float64) {
		if size := scaling.ParseSize(s.Get(key)); size != 0 {
			*value = size
		} else {
			s.passOver(key, scaling.SizeRule)
		}
	}
	// Where each parameter was varied by itself, most values of the second have just one point.
	seconds, longest := s.Study.Values(1), 0
	for _, second := range seconds {
		if points := len(s.Series(scaling.Whole, false, second)); points >= longest {
			s.second, longest = second, points
		}
	}
	if s.At[1] = s.second; len(s.Parameters) > 1 {
		typed("line", &s.At[1])
	}
	if slices.Contains(seconds, s.At[1]) {
		s.second = s.At[1]
	} else if s.Design == nil {
		s.passOver("line", "a value that was measured, since the runs are too few for a model in two parameters")
		s.At[1] = s.second
	}
	if s.At[0] = slices.Max(s.Along(s.second).Values(0)); s.Predicts() {
		s.At[0] *= 2
		typed("at", &s.At[0])
	}
}

// fitter returns the study whose models hold at a value of the second parameter. Where there is no model in both
// parameters, each line may still have its own.
func (s *Scaling) fitter(second float64) *scaling.Study {
	if s.Design != nil || len(s.Parameters) == 1 {
		return s.Study
	}
	return s.Along(second)
}

// Predicts reports whether the runs are enough for models.
func (s *Scaling) Predicts() bool { return s.fitter(s.At[1]).Design != nil }

func (s *Scaling) path(call cube.ID) Path {
	p := Path{Call: call, Names: s.Tree.Path(call), Series: s.Series(call, s.Inclusive, s.second)}
	if p.Model = s.model(call, s.At[1]); p.Model != nil {
		p.Prediction = p.Model.At(s.At)
	} else {
		p.Value = p.Last().Mean
	}
	return p
}

// model returns nil where there is none.
func (s *Scaling) model(call cube.ID, second float64) *scaling.Model {
	fitter := s.fitter(second)
	m := fitter.Model(call, s.Inclusive)
	if m != nil && call == scaling.Whole && s.Additive {
		return s.gathered.sum(fitter, m)
	}
	return m
}

func (s *Scaling) list() {
	rows, err := strconv.Atoi(s.Get("top"))
	if err != nil || rows < 0 || rows > mostRows {
		s.passOver("top", "from 0 to "+text.Whole(mostRows))
		rows = usualRows
	}
	s.ranking = s.gathered.rank(s.fitter(s.At[1]), s.Inclusive, s.At)
	sought, found := strings.ToLower(strings.TrimSpace(s.Get("find"))), make([]bool, len(s.Tree.Regions))
	for id, region := range s.Tree.Regions {
		found[id] = strings.Contains(strings.ToLower(region.Name), sought) || strings.Contains(strings.ToLower(names.Short(region.Name)), sought)
	}
	for _, ranked := range s.ranking {
		if s.sum += ranked.Value; !found[s.Tree.Calls.Region[ranked.Call]] {
			continue
		} else if len(s.Paths) < rows {
			s.Paths = append(s.Paths, s.path(ranked.Call))
		} else {
			s.Unlisted++
		}
	}
	if s.Inclusive || !s.Additive || s.sum <= 0 {
		s.sum = cube.Undefined
	}
}

// More returns the link to a longer list of call paths, or "" if there is none.
func (s *Scaling) More() string {
	if s.Unlisted == 0 || len(s.Paths) == mostRows {
		return ""
	}
	return s.With("top", strconv.Itoa(min(mostRows, max(usualRows, 4*len(s.Paths)))))
}

// Last returns the measurement at the largest size.
func (p Path) Last() scaling.Measurement { return p.Series[len(p.Series)-1] }

// Title names the function.
func (p Path) Title() string {
	if p.Call == scaling.Whole {
		return "Whole program"
	}
	return names.Short(p.Names[len(p.Names)-1])
}

// Callers names the path above the function.
func (p Path) Callers() string { return names.Path(p.Names[:max(0, len(p.Names)-1)]) }

// Choose returns the link that puts a path into the charts.
func (s *Scaling) Choose(p Path) string {
	if p.Call == scaling.Whole {
		return s.With("call", "")
	}
	return s.With("call", strconv.Itoa(int(p.Call)))
}

// NoSpeedUp says why speed-up and efficiency would mean nothing, or is "".
func (s *Scaling) NoSpeedUp() string {
	switch {
	case s.Over == compare.Totals:
		return "A total over all processes has no speed-up."
	case text.Symbol(s.Unit) != "s":
		return "Only a time has a speed-up."
	case !s.Whole.Series.Gains():
		return fmt.Sprintf("The cores do not change with %s, so there is no speed-up.", s.Parameters[0])
	case s.Whole.Series[0].Mean <= 0:
		return "The smallest run has no such time, so there is no speed-up."
	case s.sumsThreads:
		return "A sum over more and more threads has no speed-up."
	}
	return ""
}

// Efficiency returns that of a path's largest run, which may be undefined.
func (s *Scaling) Efficiency(p Path) float64 {
	return p.Series.Efficiency(s.Law, p.Last().Mean, p.Last().Cores)
}
