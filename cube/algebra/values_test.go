package algebra_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/cubepl"
	"cubist/cube/cubetest"
	"cubist/cube/synth/sample"
)

func counting(visits ...int64) *cube.Experiment {
	e := cubetest.New("main(f)", 1, 1)
	cubetest.AddMetric(e, "", "visits", visits...)
	return e
}

func TestMeanOfCountsIsNotTruncated(t *testing.T) {
	wantOwn(t, combine(t, algebra.Mean, counting(3, 3), counting(3, 4)), "visits", 3, 3.5)
}

func TestDiffOfLargeCountsIsExact(t *testing.T) {
	wantOwn(t, combine(t, diff, counting(1<<60+1, 2), counting(1<<60, 5)), "visits", 1, -3)
}

func TestCountsGoWithFloatsAndWithTheSumsOfSamples(t *testing.T) {
	floats := combine(t, algebra.Mean, counting(1, 1), counting(1, 2))
	wantOwn(t, combine(t, diff, counting(3, 3), floats), "visits", 2, 1.5)

	tuples, samples := counting(0, 0), cube.NewSparse(cube.Statistic)
	samples.Add(1, 0, 2, 3, 5, 8, 34)
	tuples.Metrics.List[0].Kind, tuples.Metrics.List[0].Values = cube.Statistic, samples.Stored(&tuples.Calls, 1)
	wantOwn(t, combine(t, diff, counting(1, 10), tuples), "visits", 1, 2)
}

func TestUnchangedMinimumTimeIsZeroAndNotADash(t *testing.T) {
	e := counting(1, 2)
	least := cubetest.AddMetric(e, "", "min_time", 0.5, 0.25)
	least.Kind, least.Values.(*cube.Stored).Kind = cube.Minimum, cube.Minimum
	wantOwn(t, combine(t, diff, e, e), "min_time", 0, 0)
}

func TestDevicesGetValuesAndFollowTheirProcess(t *testing.T) {
	e := cubetest.New("main", 3, 1)
	cubetest.AddMetric(e, "", "time", 1.0, 2, 4)
	s := &e.System
	s.Labels, s.Locations[2].Label = append(s.Labels, cube.LocationLabel{Name: "stream", Type: "gpu"}), 1
	s.Nodes[s.Locations[2].Group] = cube.SystemNode{
		Class: "accelerator", Group: true, Attrs: cube.Attrs{{Key: "Creating location group", Value: "rank 1"}},
	}
	first, second := cut(t, algebra.Cut{Ranks: arrow.SetOf(0)}, e), cut(t, algebra.Cut{Ranks: arrow.SetOf(1)}, e)
	wantOwn(t, first, "time", 1)
	wantOwn(t, second, "time", 2+4)
	wantOwn(t, combine(t, diff, first, e), "time", -2-4)
}

func TestMergeIgnoresAMetricThatWasOnlyDeclared(t *testing.T) {
	declared := counting(0, 0)
	declared.Metrics.List[0].Values = cube.Zeros(&declared.Calls, cube.Int, 1)
	wantOwn(t, combine(t, algebra.Merge, counting(1, 2), declared), "visits", 1, 2)
}

// deriving returns a run of main(f) with three metrics that follow from its hidden visits.
func deriving(visits ...int64) *cube.Experiment {
	e := counting(visits...)
	e.Metrics.List[0].Ghost = true
	for _, m := range [][3]string{
		{"in_f", "PREDERIVED_EXCLUSIVE", `{
			if (${cube::region::name}[${calculation::region::id}] eq "f") { ${v} = metric::visits(e); };
			return ${v};
		}`},
		{"square", "PREDERIVED_EXCLUSIVE", "metric::visits(e) * metric::visits(e)"},
		{"ratio", "POSTDERIVED", "metric::square() / metric::visits()"},
	} {
		added := cubetest.AddMetric(e, "", m[0], 0.0, 0)
		added.Type, added.Formula.Expression, added.Values = cube.MetricType(m[1]), m[2], nil
	}
	cubepl.Bind(e)
	return e
}

func TestDerivedMetricsStayExpressionsWhereThatGivesTheSame(t *testing.T) {
	result := combine(t, diff, deriving(3, 5), deriving(1, 2))
	wantOwn(t, result, "in_f", 0, 3)
	wantOwn(t, result, "square", 9-1, 25-4)
	wantOwn(t, result, "ratio", 8/2, 21/3)
	var got []string
	for _, m := range result.Metrics.List {
		got = append(got, fmt.Sprint(m.Type, " ", m.Ghost))
	}
	want := []string{"PREDERIVED_EXCLUSIVE false", "EXCLUSIVE false", "POSTDERIVED false", "EXCLUSIVE true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPruningKeepsTheTotalsOfDerivedMetrics(t *testing.T) {
	result := cut(t, algebra.Cut{Prune: []string{"f"}}, deriving(3, 5))
	wantOwn(t, result, "in_f", 5)
	wantOwn(t, result, "square", 9+25)
	wantOwn(t, result, "ratio", 34.0/8)
}

func TestPruningWhereATaskRanCountsItOnce(t *testing.T) {
	e := cubetest.New("main(barrier(task) other) TASKS(task(f) other(g))", 1, 1)
	e.Calls.Tasks, e.Regions[e.Calls.Region[4]].Role = 4, "artificial"
	cubetest.AddMetric(e, "", "time", 1.0, 2, 4, 8, 0, 1, 3, 2, 6)
	result := cut(t, algebra.Cut{Prune: []string{"barrier"}}, e)
	want := []string{"main", "main/other", "TASKS", "TASKS/other", "TASKS/other/g"}
	if got := sample.Paths(result); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	wantOwn(t, result, "time", 7, 8, 4, 2, 6)
}

func TestRecursionStaysBelowItsNewRoot(t *testing.T) {
	e := build("main|m.c(f|m.c(g|m.c(f|m.c)) h|m.c(f|m.c))")
	wantOwn(t, cut(t, algebra.Cut{Roots: []string{"f"}}, e), "time", 2, 4, 8, 32)
	wantOwn(t, cut(t, algebra.Cut{Roots: []string{"f"}, Prune: []string{"f"}}, e), "time", 2, 4+8, 32)
}

func TestCutSaysWhatIsNotThere(t *testing.T) {
	for want, c := range map[string]algebra.Cut{
		`A: no region named "g" is called`:            {Roots: []string{"g"}},
		`A: no region named "h" is called`:            {Prune: []string{"h"}},
		`A: "main" is not called below a root`:        {Prune: []string{"main"}},
		"A: it has no rank 4; its ranks are from 0 t": {Ranks: arrow.SetOf(0, 4)},
	} {
		if _, err := c.Apply(named(counting(1, 1))[0]); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestParseRanks(t *testing.T) {
	want := arrow.Set{{From: 0, To: 5}, {From: 8, To: 9}, {From: 64, To: math.MaxInt32}}
	if got, err := algebra.ParseRanks("8, 0-3,2-4,64-"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v", got, err)
	}
	for _, list := range []string{"", "1,", "-1", "3-2", "1-2-3", "x", "99999999999", "2147483647"} {
		if got, err := algebra.ParseRanks(list); err == nil {
			t.Errorf("%q gave %v", list, got)
		}
	}
}

func TestMetadataIsWhatTheInputsAgreeOn(t *testing.T) {
	a, b := counting(1, 1), counting(1, 1)
	a.Attrs = cube.Attrs{{Key: "Creator", Value: "x"}, {Key: "Job", Value: "1"}, {Key: "CLUSTERING", Value: "ON"}}
	b.Attrs = cube.Attrs{{Key: "Creator", Value: "x"}, {Key: "Job", Value: "2"}}
	a.Spec, b.Spec = "<uniq_name>other</uniq_name>", "<uniq_name>visits</uniq_name>"
	result := cut(t, algebra.Cut{}, combine(t, diff, a, b))
	if got := fmt.Sprint(result.Attrs); got != "[{Creator x} {Operation diff, cut}]" || result.Spec != b.Spec {
		t.Errorf("got %s and %s", got, result.Spec)
	}
}
