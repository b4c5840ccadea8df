package algebra_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/cubepl"
	"cubist/cube/cubex"
	"cubist/cube/synth/sample"
)

type (
	cells     = map[sample.Cell]sample.Value
	operation = func(...algebra.Input) (*cube.Experiment, []algebra.Match, error)
)

func diff(inputs ...algebra.Input) (*cube.Experiment, []algebra.Match, error) {
	return algebra.Diff(inputs[0], inputs[1])
}

func named(experiments ...*cube.Experiment) (inputs []algebra.Input) {
	for i, e := range experiments {
		inputs = append(inputs, algebra.Input{Name: string(rune('A' + i)), Experiment: e})
	}
	return inputs
}

// viaFile returns a result as a user gets it, after checking that writing it changed no value.
func viaFile(t *testing.T, e *cube.Experiment, err error) *cube.Experiment {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := cubex.Write(&file, e); err != nil {
		t.Fatal(err)
	}
	read, err := cubex.Read("result", file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	cubepl.Bind(read)
	sample.Equal(t, numbers(sample.Cells(t, read)), numbers(sample.Cells(t, e)))
	return read
}

func combine(t *testing.T, op operation, experiments ...*cube.Experiment) *cube.Experiment {
	t.Helper()
	result, _, err := op(named(experiments...)...)
	return viaFile(t, result, err)
}

func cut(t *testing.T, c algebra.Cut, e *cube.Experiment) *cube.Experiment {
	t.Helper()
	result, err := c.Apply(named(e)[0])
	return viaFile(t, result, err)
}

// numbers returns those that are not 0, of the named metrics or of all.
func numbers(values cells, metrics ...string) map[sample.Cell]float64 {
	picked := map[sample.Cell]float64{}
	for cell, v := range values {
		if v.Number != 0 && (metrics == nil || slices.Contains(metrics, cell.Metric)) {
			picked[cell] = v.Number
		}
	}
	return picked
}

func withoutZeros(values map[sample.Cell]float64) map[sample.Cell]float64 {
	maps.DeleteFunc(values, func(_ sample.Cell, v float64) bool { return v == 0 })
	return values
}

// totals returns each metric's value over some calls on each location.
func totals(t *testing.T, e *cube.Experiment, calls []arrow.Term) map[string]string {
	t.Helper()
	all := map[string]string{}
	for id, m := range e.Metrics.List {
		series, err := e.ByLocation(cube.Selection{Metrics: e.Metrics.Whole(cube.ID(id)), Calls: calls})
		if err != nil {
			t.Fatal(err)
		}
		for id := range cube.ID(len(e.System.Locations)) {
			all[m.Name+" on "+e.System.LocationName(id)] = fmt.Sprint(series.At(id), series.Describe(id))
		}
	}
	return all
}

var additive = []string{"time", "double", "int64", "ndoubles(2)", "histogram(2)"}

func TestSomethingMinusItselfIsZero(t *testing.T) {
	sample.Check(t, func(t *testing.T, random sample.Source) {
		a := random.Experiment()
		sample.Equal(t, numbers(sample.Cells(t, combine(t, diff, a, a))), nil)
	})
}

func TestMeanOfOneThingIsThatThing(t *testing.T) {
	sample.Check(t, func(t *testing.T, random sample.Source) {
		a := random.Experiment()
		mean := combine(t, algebra.Mean, slices.Repeat([]*cube.Experiment{a}, 2+random.IntN(2))...)
		sample.Equal(t, numbers(sample.Cells(t, mean)), numbers(sample.Cells(t, a)))
	})
}

func TestDiffSubtractsEachCell(t *testing.T) {
	metrics := append([]string{"mindouble", "maxdouble", "tau_atomic", "rate"}, additive...)
	sample.Check(t, func(t *testing.T, random sample.Source) {
		a, b := random.Experiment(), random.Experiment()
		want := numbers(sample.Cells(t, a), metrics...)
		for cell, v := range numbers(sample.Cells(t, b), metrics...) {
			want[cell] -= v
		}
		sample.Equal(t, numbers(sample.Cells(t, combine(t, diff, a, b)), metrics...), withoutZeros(want))
	})
}

func TestMeanAveragesEachCell(t *testing.T) {
	sample.Check(t, func(t *testing.T, random sample.Source) {
		var runs []*cube.Experiment
		sums, extremes, measured := map[sample.Cell]float64{}, map[sample.Cell]float64{}, map[string]float64{}
		for range 2 { // halves are exact
			e := random.Experiment()
			runs = append(runs, e)
			for _, m := range e.Metrics.List {
				measured[m.Name]++
			}
			for cell, v := range numbers(sample.Cells(t, e)) {
				if known, ok := extremes[cell]; slices.Contains(additive, cell.Metric) {
					sums[cell] += v
				} else if cell.Metric == "mindouble" && (!ok || v < known) || cell.Metric == "maxdouble" && v > known {
					extremes[cell] = v
				}
			}
		}
		for cell := range sums {
			sums[cell] /= measured[cell.Metric]
		}
		got := sample.Cells(t, combine(t, algebra.Mean, runs...))
		sample.Equal(t, numbers(got, additive...), withoutZeros(sums))
		sample.Equal(t, numbers(got, "mindouble", "maxdouble"), extremes)
	})
}

func TestMergeTakesEachCellFromTheLastThatHasIt(t *testing.T) {
	sample.Check(t, func(t *testing.T, random sample.Source) {
		var runs []*cube.Experiment
		want := cells{}
		for range 2 + random.IntN(2) {
			runs = append(runs, random.Experiment())
			maps.Copy(want, sample.Cells(t, runs[len(runs)-1]))
		}
		got := sample.Cells(t, combine(t, algebra.Merge, runs...))
		sample.Equal(t, numbers(got), numbers(want))
		maps.DeleteFunc(got, func(cell sample.Cell, _ sample.Value) bool { _, ok := want[cell]; return !ok })
		sample.Equal(t, got, want)
	})
}

// withCallee returns an experiment and a function that its main calls at some depth.
func withCallee(random sample.Source) (e *cube.Experiment, function string) {
	for e == nil || e.Calls.IsLeaf(0) {
		e = random.Experiment()
	}
	return e, e.Regions[e.Calls.Region[1+random.Int32N(e.Calls.End[0]-1)]].Name
}

func TestPruningKeepsTotals(t *testing.T) {
	sample.Check(t, func(t *testing.T, random sample.Source) {
		e, function := withCallee(random)
		pruned := cut(t, algebra.Cut{Prune: []string{function}}, e)
		sample.Equal(t, totals(t, pruned, pruned.Calls.Everything()), totals(t, e, e.Calls.Everything()))
		want := map[sample.Cell]float64{}
		for cell, v := range numbers(sample.Cells(t, e), additive...) {
			cell.Path, _, _ = strings.Cut(cell.Path, "/"+function)
			want[cell] += v
		}
		sample.Equal(t, numbers(sample.Cells(t, pruned), additive...), withoutZeros(want))
	})
}

func TestNewRootsKeepTheirSubtrees(t *testing.T) {
	sample.Check(t, func(t *testing.T, random sample.Source) {
		e, function := withCallee(random)
		var outermost []arrow.Term
		for call, path := range sample.Paths(e) {
			if _, below, found := strings.Cut(path, "/"+function); found && below == "" {
				outermost = append(outermost, e.Calls.Term(cube.ID(call), true))
			}
		}
		rooted := cut(t, algebra.Cut{Roots: []string{function}}, e)
		if got := len(rooted.Calls.Everything()); got != len(outermost) {
			t.Errorf("got %d roots, want %d", got, len(outermost))
		}
		sample.Equal(t, totals(t, rooted, rooted.Calls.Everything()), totals(t, e, outermost))
	})
}

func TestRanksKeepTheirCellsAndMergeBack(t *testing.T) {
	sample.Check(t, func(t *testing.T, random sample.Source) {
		e := random.Experiment()
		processes, _ := e.System.Groups()
		rank := random.Int32N(int32(processes))
		one, want := cut(t, algebra.Cut{Ranks: arrow.SetOf(rank)}, e), sample.Cells(t, e)
		if rest := arrow.Span(0, int32(processes)).Without(arrow.SetOf(rank)); rest != nil {
			sample.Equal(t, sample.Cells(t, combine(t, algebra.Merge, one, cut(t, algebra.Cut{Ranks: rest}, e))), want)
		}
		maps.DeleteFunc(want, func(cell sample.Cell, _ sample.Value) bool { return cell.Rank != rank })
		sample.Equal(t, sample.Cells(t, one), want)
	})
}
