package cubepl_test

import (
	"math"
	"slices"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubetest"
)

// example has main and its two children on two locations. visits is 0 where b never ran.
func example() *cube.Experiment {
	e := cubetest.New("main(a b)", 2, 1)
	cubetest.AddMetric(e, "", "m", 1.0, 2, 3, 4, 5, 0)
	cubetest.AddMetric[int64](e, "", "visits", 1, 1, 2, 2, 10, 0)
	return e
}

// define returns an experiment with a further metric, which is named x.
func define(t testing.TB, e *cube.Experiment, typ cube.MetricType, expression string) *cube.Experiment {
	t.Helper()
	defined, err := cubepl.Define(e, cubepl.Definition{Name: "x", Type: typ, Expression: expression})
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return defined
}

// addFormula appends a root as a file would hold it. [cubepl.Bind] gives it values.
func addFormula(e *cube.Experiment, name string, typ cube.MetricType, formula cube.Formula) *cube.Metric {
	m := &cube.Metric{Name: name, Type: typ, Kind: cube.Float, Formula: formula}
	e.Metrics = cube.Metrics{Tree: cube.NewTree(append(e.Metrics.Parent, cube.None)), List: append(e.Metrics.List, m)}
	return m
}

// fromFile returns the example with a metric x, read as leniently as a file's.
func fromFile(typ cube.MetricType, formula cube.Formula) (*cube.Experiment, *cube.Metric) {
	e := example()
	m := addFormula(e, "x", typ, formula)
	cubepl.Bind(e)
	return e, m
}

func selectMetric(e *cube.Experiment, name string) cube.Selection {
	return e.Select(e.Metrics.Whole(e.Metrics.Find(name)))
}

func numbers(t testing.TB, query func() (*cube.Series, error)) []float64 {
	t.Helper()
	series, err := query()
	if err != nil {
		t.Fatal(err)
	}
	return series.Numbers()
}

func total(t testing.TB, e *cube.Experiment, name string) float64 {
	t.Helper()
	return numbers(t, selectMetric(e, name).Total)[0]
}

// byCall returns the exclusive values of x and then its inclusive ones, over some locations or all.
func byCall(t testing.TB, e *cube.Experiment, locations ...cube.ID) []float64 {
	t.Helper()
	selection := selectMetric(e, "x")
	if locations != nil {
		selection.Locations = arrow.SetOf(locations...)
	}
	return numbers(t, func() (*cube.Series, error) { return e.ByCall(selection) })
}

func byLocation(t testing.TB, e *cube.Experiment, calls ...arrow.Term) []float64 {
	t.Helper()
	selection := selectMetric(e, "x")
	if calls != nil {
		selection.Calls = calls
	}
	return numbers(t, func() (*cube.Series, error) { return e.ByLocation(selection) })
}

var dash = cube.Undefined

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func want(t testing.TB, what string, got []float64, wanted ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, wanted, same) {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}
