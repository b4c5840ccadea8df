package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/compare"
	"cubist/cube/pieces"
	"cubist/cube/remap"
	"cubist/cube/report"
	"cubist/cube/scaling"
)

// An Opened is a run with its experiment, which is nil if the run is left out.
type Opened struct {
	Run
	*cube.Experiment
}

// Gathered is all that the Scaling page needs of its runs for one metric, so that they can be closed. It is safe for
// concurrent use.
type Gathered struct {
	table         *scaling.Table
	elapsed       *scaling.Table // tells the law, whatever the metric; it is the table itself if the runs have no time
	used, leftOut []Run          // those that are used are in the table's order
	metrics       []Choice
	title         string // of the metric

	latest struct {
		sync.Mutex
		key    string
		models []scaling.Ranked
	}
	sums sync.Map // by study
}

// Incomplete says why a run must not be taken for a fast one.
func Incomplete(reason string) string { return "It is incomplete: " + reason + "." }

// Gather reads a metric from each complete run that has it. Its defaults are time, and for that the time that elapses.
func Gather(runs []Opened, metric, over string) (*Gathered, error) {
	g, scale := new(Gathered), compare.Scale(over)
	if sample := typical(runs); sample != nil {
		if g.metrics = metricsOf(sample); sample.Metrics.Find("time") != cube.None {
			metric = cmp.Or(metric, "time")
		} else if g.metrics != nil {
			metric = cmp.Or(metric, g.metrics[0].Value)
		}
	}
	var inputs []algebra.Input
	for _, run := range runs {
		if e := run.with(metric); e == nil {
			g.leftOut = append(g.leftOut, run.Run)
		} else {
			g.used, inputs = append(g.used, run.Run), append(inputs, algebra.Input{Name: run.Title, Experiment: e})
			g.title = cmp.Or(e.Metrics.List[e.Metrics.Find(metric)].Title, metric)
		}
	}
	if over == "" && metric == "time" {
		scale = scaling.Elapsed
	} else if scale = cmp.Or(scale, compare.Means); !slices.Contains(scaling.Scales, scale) {
		return nil, errors.New("over must be mean, max, total or elapsed")
	}
	if inputs == nil {
		return nil, fmt.Errorf("no run can be used. %s: %s", g.leftOut[0].Title, g.leftOut[0].LeftOut)
	}
	var err error
	if g.table, err = scaling.Tabulate(inputs, metric, scale); err != nil {
		return nil, err
	}
	if g.elapsed = g.table; metric != "time" || scale != scaling.Elapsed {
		if elapsed, err := scaling.Tabulate(inputs, "time", scaling.Elapsed); err == nil {
			g.elapsed = elapsed
		}
	}
	return g, nil
}

// typical returns the experiment whose metrics are on offer: the first that has time, or else the first, or nil.
func typical(runs []Opened) (first *cube.Experiment) {
	for _, run := range runs {
		if run.Experiment != nil && run.Metrics.Find("time") != cube.None {
			return run.Experiment
		}
		first = cmp.Or(first, run.Experiment)
	}
	return first
}

// with returns the experiment that has a metric, as it is stored or else remapped. Without one, it notes the reason.
func (o *Opened) with(metric string) *cube.Experiment {
	e := o.Experiment
	if e == nil {
		return nil
	}
	if o.Shape = report.Size(e); e.Attrs.Get(pieces.IncompleteKey) != "" {
		o.LeftOut = Incomplete(e.Attrs.Get(pieces.IncompleteKey))
		return nil
	}
	if e.Metrics.Find(metric) == cube.None {
		e = remapped(e)
	}
	if e.Metrics.Find(metric) == cube.None {
		o.LeftOut = fmt.Sprintf("It has not measured %.80q.", metric)
		return nil
	}
	return e
}

func remapped(stored *cube.Experiment) *cube.Experiment {
	if e, err := remap.Apply(stored); err == nil {
		return e
	}
	return stored // whose own page reports the fault
}

func metricsOf(stored *cube.Experiment) (choices []Choice) {
	e := remapped(stored)
	for _, id := range e.Metrics.Visible() {
		if m := e.Metrics.List[id]; !remap.IsZero(e, id) {
			choices = append(choices, Choice{m.Name, strings.Repeat("\u2003", int(e.Metrics.Depth[id])) + cmp.Or(m.Title, m.Name)})
		}
	}
	return choices
}

// rank fits all call paths only if the latest ranking had other models, which most clicks leave as they are.
func (g *Gathered) rank(s *scaling.Study, inclusive bool, at scaling.Point) []scaling.Ranked {
	if s.Design == nil {
		return s.Rank(inclusive, at)
	}
	return scaling.Rerank(g.models(s, inclusive), at)
}

func keyOf(s *scaling.Study) string { return fmt.Sprint(s.Parameters, s.Runs) }

func (g *Gathered) models(s *scaling.Study, inclusive bool) []scaling.Ranked {
	g.latest.Lock()
	defer g.latest.Unlock()
	if key := fmt.Sprint(keyOf(s), inclusive); key != g.latest.key {
		g.latest.key, g.latest.models = key, s.Rank(inclusive, s.Design.Points[0])
		for _, ranked := range g.latest.models {
			ranked.Model.DropRivals()
		}
	}
	return g.latest.models
}

// sum returns the model that adds up those of all call paths.
func (g *Gathered) sum(s *scaling.Study, whole *scaling.Model) *scaling.Model {
	known, ok := g.sums.Load(keyOf(s))
	if !ok {
		known, _ = g.sums.LoadOrStore(keyOf(s), scaling.Sum(whole, g.models(s, false)))
	}
	return known.(*scaling.Model)
}
