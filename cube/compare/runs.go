// Package compare sets runs side by side, and finds what has changed between them.
//
// No table is combined. Each run answers a query from its own values and caches, and only its answer is renumbered.
package compare

import (
	"errors"
	"slices"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/text"
)

// Runs are experiments that are lined up. They have to stay open for as long as it is used.
type Runs struct {
	// Experiment has the metrics, call paths and locations of all runs, to select from. It has no values of its own.
	*cube.Experiment
	runs []*run
}

// A run is an experiment, and what it calls the things of the union.
type run struct {
	*cube.Experiment
	*layout
	metrics map[*cube.Metric]*cube.Metric // it lacks those that the run has not measured
	peaks   sync.Map                      // of cube.Values, by the metrics that they are of
}

// Align lines up experiments by the algebra's matching: call paths by what they are, and processes by rank.
func Align(experiments ...*cube.Experiment) *Runs {
	union, placements := algebra.Align(experiments...)
	r := &Runs{Experiment: union}
	for i, e := range experiments {
		r.runs = append(r.runs, &run{layout: newLayout(union, e, placements[i])})
	}
	return r.Under(experiments...)
}

// Under returns the same runs under other metrics. Each experiment has the trees of the one that it stands in for.
func (r *Runs) Under(experiments ...*cube.Experiment) *Runs { return r.under(nil, experiments) }

// Extended is [Runs.Under] for experiments that have gained root metrics. The others keep their IDs.
func (r *Runs) Extended(experiments ...*cube.Experiment) *Runs {
	return r.under([]*cube.Metrics{&r.Metrics}, experiments)
}

func (r *Runs) under(trees []*cube.Metrics, experiments []*cube.Experiment) *Runs {
	under := &Runs{Experiment: new(*r.Experiment)}
	under.Mirrors = nil
	for _, e := range experiments {
		trees, under.Mirrors = append(trees, &e.Metrics), append(under.Mirrors, e.Mirrors...)
	}
	var byName map[string]*cube.Metric
	under.Metrics, byName = uniteMetrics(trees)
	for i, e := range experiments {
		one := &run{Experiment: e, layout: r.runs[i].layout, metrics: map[*cube.Metric]*cube.Metric{}}
		for _, own := range e.Metrics.List {
			united := byName[own.Name]
			if a, b := text.Symbol(own.Unit), text.Symbol(united.Unit); a == b || a == "" || b == "" {
				one.metrics[united] = own
			}
		}
		under.runs = append(under.runs, one)
	}
	return under
}

// uniteMetrics has a metric for each name, below the parent that it first appears under. One that any run shows is shown.
func uniteMetrics(trees []*cube.Metrics) (cube.Metrics, map[string]*cube.Metric) {
	var parent []cube.ID
	var list []*cube.Metric
	idOf := map[string]cube.ID{}
	for _, tree := range trees {
		for id, m := range tree.List {
			if _, known := idOf[m.Name]; !known {
				above := cube.None
				if tree.Parent[id] != cube.None {
					above = idOf[tree.List[tree.Parent[id]].Name]
				}
				idOf[m.Name], parent, list = cube.ID(len(list)), append(parent, above), append(list, new(*m))
			}
			united := list[idOf[m.Name]]
			united.Values = valueless{}
			if !tree.Hidden(cube.ID(id)) {
				united.Ghost, united.Void = false, false
			}
		}
	}
	position, parent := cube.DepthFirst(parent)
	metrics := cube.Metrics{Tree: cube.NewTree(parent), List: slices.Clone(list)}
	byName := map[string]*cube.Metric{}
	for id, m := range list {
		metrics.List[position[id]], byName[m.Name] = m, m
	}
	return metrics, byName
}

// valueless refuses a query that forgets to say which run it means.
type valueless struct{}

var errValueless = errors.New("a comparison has values only for each of its runs")

func (valueless) ByCall(arrow.Set) (arrow.Vector, error)        { return arrow.Vector{}, errValueless }
func (valueless) ByLocation([]arrow.Term) (arrow.Vector, error) { return arrow.Vector{}, errValueless }
func (valueless) Total([]arrow.Term, arrow.Set) (arrow.Vector, error) {
	return arrow.Vector{}, errValueless
}

// Len returns the number of runs.
func (r *Runs) Len() int { return len(r.runs) }

// Run returns one of the experiments.
func (r *Runs) Run(i int) *cube.Experiment { return r.runs[i].Experiment }

// own restates a selection of the union for the run. It has no metrics if the run lacks all that it adds up.
func (r *run) own(selection cube.Selection) (own cube.Selection) {
	for _, term := range selection.Metrics {
		if m := r.metrics[term.Metric]; m != nil {
			own.Metrics = append(own.Metrics, cube.MetricTerm{Metric: m, Weight: term.Weight})
		}
	}
	if !slices.ContainsFunc(own.Metrics, func(term cube.MetricTerm) bool { return term.Weight > 0 }) {
		own.Metrics = nil
	}
	own.Calls, own.Locations = r.ownCalls(selection.Calls), r.ownLocations(selection.Locations)
	return own
}
