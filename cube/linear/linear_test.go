package linear_test

import (
	"slices"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/linear"
)

// weighted returns a metric that is another with a weight for each class of call paths.
func weighted(e *cube.Experiment, m *cube.Metric, classes *linear.Classes, weight func(cube.ID) float64) *cube.Metric {
	weights := linear.Weights{Class: classes}
	for _, call := range classes.Last {
		weights.Of = append(weights.Of, weight(call))
	}
	term := linear.Term{Values: m.Values, Kind: m.Kind, Weights: weights}
	return &cube.Metric{Kind: m.Kind, Values: linear.New(e, m.Kind, term)}
}

func only(e *cube.Experiment, region string) func(cube.ID) float64 {
	return func(call cube.ID) float64 {
		return map[bool]float64{true: 1}[e.Regions[e.Calls.Region[call]].Name == region]
	}
}

func TestWeightsApplyToExclusiveValues(t *testing.T) {
	e := cubetest.New("main(f(g) f)", 2, 1)
	time := cubetest.AddMetric(e, "", "time", 1.0, 2, 10, 20, 100, 200, 1000, 2000)
	selection := e.Select([]cube.MetricTerm{{Metric: weighted(e, time, linear.ByRegion(e), only(e, "f")), Weight: 1}})
	selection.Locations = arrow.SetOf(1)
	for name, c := range map[string]struct {
		query func(cube.Selection) (*cube.Series, error)
		want  []float64
	}{
		"by call":     {e.ByCall, []float64{0, 20, 0, 2000, 2020, 20, 0, 2000}},
		"by location": {e.ByLocation, []float64{1010, 2020}},
		"total":       {cube.Selection.Total, []float64{2020}},
	} {
		if got, err := c.query(selection); err != nil || !slices.Equal(got.Numbers(), c.want) {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, c.want)
		}
	}
}

func TestLargeCountsStayExact(t *testing.T) {
	e := cubetest.New("main(f f)", 1, 1)
	visits := cubetest.AddMetric[int64](e, "", "visits", 7, 1<<60, 1)
	inF := weighted(e, visits, linear.ByRegion(e), only(e, "f"))
	total, err := e.Select([]cube.MetricTerm{{Metric: inF, Weight: 1}}).Total()
	if err != nil {
		t.Fatal(err)
	}
	if got := string(total.AppendExact(nil, 0)); got != "1152921504606846977" {
		t.Errorf("got %s", got)
	}
}

func TestFusedChildrenUseUpTheirParentExactly(t *testing.T) {
	e := cubetest.New("main(f)", 1, 1)
	time := cubetest.AddMetric(e, "", "time", 1e6+0.1, 1e-3)
	total, err := e.Select([]cube.MetricTerm{
		{Metric: time, Weight: 1},
		{Metric: weighted(e, time, linear.ByRegion(e), only(e, "main")), Weight: -1},
		{Metric: weighted(e, time, linear.ByCall(&e.Calls), only(e, "f")), Weight: -1},
	}).Total()
	if err != nil || total.At(0) != 0 {
		t.Errorf("got %v, %v", total.Numbers(), err)
	}
}
