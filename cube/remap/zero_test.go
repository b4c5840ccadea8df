package remap_test

import (
	"math"
	"slices"
	"testing"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubetest"
	"cubist/cube/remap"
)

func TestIsZero(t *testing.T) {
	e := cubetest.New("main(a)", 2, 1)
	cubetest.AddMetric(e, "", "zeros", 0.0, 0, math.Copysign(0, -1), 0)
	cubetest.AddMetric(e, "", "cancelling", 1.0, -1, -1, 1)
	cubetest.AddMetric(e, "", "parent", 0.0, 0, 0, 0)
	cubetest.AddMetric[int64](e, "parent", "child", 0, 0, 0, 1)
	for name, want := range map[string]bool{"zeros": true, "cancelling": false, "parent": false, "child": false} {
		if remap.IsZero(e, e.Metrics.Find(name)) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
	for expression, want := range map[string]bool{
		"2 * metric::zeros()":                    true,
		"metric::child() - metric::child()":      true,
		"metric::zeros() * metric::child()":      true,
		"metric::zeros() / metric::child()":      true,
		"metric::child() + metric::zeros()":      false,
		"metric::child() * metric::child()":      false,
		"metric::cancelling() + metric::zeros()": false,
		"1":                                      false,
	} {
		for _, typ := range []cube.MetricType{cube.Postderived, cube.PrederivedExclusive, cube.PrederivedInclusive} {
			defined, err := cubepl.Define(e, cubepl.Definition{Name: "x", Type: typ, Expression: expression})
			if err != nil {
				t.Fatal(err)
			}
			if remap.IsZero(defined, defined.Metrics.Find("x")) != want {
				t.Errorf("%s as %s: want %v", expression, typ, want)
			}
		}
	}
}

func TestIsZeroAgreesWithTheCallTree(t *testing.T) {
	forCorpus(t, func(t *testing.T, stored *cube.Experiment) {
		e := apply(t, stored)
		shown := make([]bool, e.Metrics.Len())
		for _, id := range slices.Backward(e.Metrics.Visible()) {
			numbers := ask(t, e.ByCall, e.Select(e.Metrics.Whole(id)))
			shown[id] = slices.ContainsFunc(numbers, func(x float64) bool { return math.Abs(x) > 0 }) ||
				slices.Contains(shown[id:e.Metrics.End[id]], true)
			if remap.IsZero(e, id) == shown[id] {
				t.Errorf("%s: IsZero is %v", e.Metrics.List[id].Name, shown[id])
			}
		}
	})
}
