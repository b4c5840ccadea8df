package scaling

import (
	"fmt"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/compare"
	"cubist/cube/stats"
)

// Elapsed is the mean over the processes' main threads. Unlike a sum of threads, it falls when more threads help.
const Elapsed compare.Scale = "elapsed"

// Scales are the ways to make one value of a run's processes.
var Scales = []compare.Scale{compare.Means, compare.Maxima, compare.Totals, Elapsed}

// Whole stands for the whole program where a call path is expected.
const Whole = cube.None

// A Table is one metric of several runs, by call path. It stays good after the runs are closed.
type Table struct {
	// Tree has the call paths of all runs, and nothing else.
	Tree         *cube.Experiment
	Metric, Unit string
	Over         compare.Scale
	Additive     bool     // the call paths' own values add up to the whole
	Names        []string // of the runs
	Sizes        []Size

	bySlot [][]float64 // by run
	totals []float64
}

// Tabulate lines runs up, and reads a metric of each. Their names are their paths.
func Tabulate(inputs []algebra.Input, metric string, over compare.Scale) (*Table, error) {
	t := &Table{Metric: metric, Over: over}
	var experiments []*cube.Experiment
	for _, in := range inputs {
		experiments, t.Names, t.Sizes = append(experiments, in.Experiment), append(t.Names, in.Name), append(t.Sizes, SizeOf(in.Name, in.Experiment))
	}
	runs := compare.Align(experiments...)
	id, err := runs.Metrics.Lookup(metric)
	if err != nil {
		return nil, err
	}
	t.Tree, t.Unit = &cube.Experiment{Regions: runs.Regions, Calls: runs.Calls}, runs.Metrics.List[id].Unit
	t.Additive = runs.Metrics.List[id].Kind.Additive && over != compare.Maxima
	selection := runs.Select(runs.Metrics.Whole(id))
	if over == Elapsed {
		over, selection.Locations = compare.Means, arrow.SetOf(runs.MainThreads()...)
	}
	if t.bySlot, err = runs.EachByCall(over, selection); err != nil {
		return nil, err
	}
	totals, err := runs.EachTotal(over, selection)
	if err != nil {
		return nil, err
	}
	for run, total := range totals {
		if total == nil {
			return nil, fmt.Errorf("%s has not measured %s", t.Names[run], metric)
		}
		t.totals, t.bySlot[run] = append(t.totals, total[0]), slices.Clone(t.bySlot[run]) // it may lie in the run's file
	}
	return t, nil
}

// Value returns a call path's own value in a run, or that with all below it. It is zero where the run has none.
func (t *Table) Value(run int, call cube.ID, inclusive bool) float64 {
	value := t.totals[run]
	if call != Whole {
		value = t.bySlot[run][t.Tree.Calls.Slot(call, inclusive)]
	}
	if !stats.Defined(value) {
		return 0
	}
	return value
}
