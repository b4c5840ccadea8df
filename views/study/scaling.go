package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cubist/cube"
	"cubist/cube/compare"
	"cubist/cube/names"
	"cubist/cube/scaling"
	"cubist/cube/stats"
	"cubist/cube/text"
	"cubist/views/explore"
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
