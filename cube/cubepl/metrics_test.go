package cubepl_test

import (
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubetest"
	"cubist/cube/linear"
)

const (
	exclusive = cube.PrederivedExclusive
	inclusive = cube.PrederivedInclusive
	post      = cube.Postderived
)

func TestTotals(t *testing.T) {
	for expression, totals := range map[string][]float64{ // exclusive, inclusive, post-derived
		"metric::m()^5":                      {4425, 66825, 759375},
		"metric::m()^2":                      {55, 117, 225},
		"1":                                  {6, 2, 1},
		"2 * metric::m() - metric::visits()": {14, 14, 14},
		"metric::m(e)":                       {15, 3, 3},
		"metric::context::m(i, *)":           {27, 15, 15},
		"metric::fixed::m()":                 {90, 30, 15},
		"metric::fixed::m(e)":                {30, 6, 3},
		"metric::call::m(1, e)":              {42, 14, 7},
		"metric::call::m(0, i, 5, i)":        {36, 12, 6}, // the second location
		"${calculation::callpath::id}":       {6, 0, 0},
		"${calculation::sysres::id}":         {3, 1, 0},
	} {
		var got []float64
		for _, typ := range []cube.MetricType{exclusive, inclusive, post} {
			got = append(got, total(t, define(t, example(), typ, expression), "x"))
		}
		want(t, expression, got, totals...)
	}
}

func TestRatioIsTakenLast(t *testing.T) {
	e := define(t, example(), post, "metric::m() / metric::visits()")
	want(t, "by call", byCall(t, e), 1.5, 1.75, 0.5, 15.0/16, 1.75, 0.5)
	want(t, "by location", byLocation(t, e), 9.0/13, 2)
	perNode := func() (*cube.Series, error) {
		series, err := e.ByLocation(selectMetric(e, "x"))
		return series.Map(len(e.System.Nodes), e.System.PerNode), err
	}
	want(t, "by node", numbers(t, perNode), 15.0/16, 15.0/16, 9.0/13, 2)

	share := define(t, example(), post, "metric::m() / metric::fixed::m()")
	want(t, "share", byLocation(t, share), 0.6, 0.4)
}

func TestDivisionByZeroHarmsNoTotal(t *testing.T) {
	ratio := define(t, example(), post, "metric::m() / metric::visits()")
	want(t, "ratio where b never ran", byCall(t, ratio, 1), 2, 2, dash, 2, 2, dash)

	cells := define(t, example(), exclusive, "10 / metric::visits()")
	want(t, "cells where b never ran", byCall(t, cells, 1), 10, 5, dash, 15, 5, dash)
	want(t, "cells", byCall(t, cells), 20, 10, 1, 31, 10, 1)
	want(t, "cells of b", byLocation(t, cells, cells.Calls.Term(2, true)), 1, dash)
	want(t, "total", []float64{total(t, cells, "x")}, 31)

	empty := define(t, example(), exclusive, "metric::m() / metric::visits()")
	want(t, "an empty cell", byLocation(t, empty, empty.Calls.Term(2, true)), 0.5, 0)

	both := selectMetric(ratio, "x")
	both.Metrics = append(both.Metrics, ratio.Metrics.Whole(0)...)
	both.Calls, both.Locations = []arrow.Term{ratio.Calls.Term(2, true)}, arrow.SetOf(1)
	want(t, "selected with another metric", numbers(t, both.Total), 0)
}

func TestAggregationExpressions(t *testing.T) {
	for _, largest := range []string{"max(arg1, arg2)", "max(arg1, arg2) + 0"} { // recognised, and interpreted
		e, _ := fromFile(exclusive, cube.Formula{Expression: "metric::m()", Aggr: largest})
		want(t, "aggr by call", byCall(t, e), 2, 4, 5, 11, 4, 5)
		want(t, "aggr by location", byLocation(t, e), 9, 6)

		e, _ = fromFile(exclusive, cube.Formula{Expression: "metric::m()", Plus: largest})
		want(t, "plus by call", byCall(t, e), 3, 7, 5, 7, 7, 5)
		want(t, "plus by location", byLocation(t, e), 5, 4)

		e, _ = fromFile(post, cube.Formula{Expression: "metric::m() / metric::visits()", Aggr: largest})
		want(t, "post-derived aggr", []float64{total(t, e, "x")}, 2)
	}
	e, _ := fromFile(inclusive, cube.Formula{Expression: "metric::m()", Minus: "arg1 - arg2 / 2"})
	want(t, "minus", byCall(t, e), 9, 7, 5, 15, 7, 5)
}

const markA = `{
	global(mask);
	${i} = 0;
	while (${i} < ${cube::#callpaths}) {
		if (${cube::region::name}[${cube::callpath::calleeid}[${i}]] eq "a") { ${mask}[${i}] = 1; };
		${i} = ${i} + 1;
	};
	return 0;
}`

func TestMasksAreNeverEvaluatedCellByCell(t *testing.T) {
	const mask = "${mask}[${calculation::callpath::id}]"
	for expression, value := range map[string]float64{
		mask + " * metric::m(e)":                        7,
		mask + " * metric::absent(e)":                   0,
		mask + " * metric::absent(e) + metric::m() / 2": 7.5,
		"{ ${r} = 0; if (" + mask + " == 1) { ${r} = metric::m(e) - metric::visits(e); }; return ${r}; }": 3,
	} {
		e, m := fromFile(exclusive, cube.Formula{Expression: expression, Init: markA})
		if _, ok := m.Values.(*linear.Form); !ok || total(t, e, "x") != value {
			t.Errorf("%s is a %T with the total %v, want %v", expression, m.Values, total(t, e, "x"), value)
		}
	}
}

func TestScopeOfVariables(t *testing.T) {
	e := example()
	addFormula(e, "reader", post, cube.Formula{Expression: "${shared} + ${private}"})
	addFormula(e, "changer", post, cube.Formula{Expression: "{ ${shared} = ${shared} + 1; return ${shared}; }"})
	addFormula(e, "hider", post, cube.Formula{Expression: "{ local(shared); return ${shared}; }"})
	init := "{ global(shared); ${shared} = metric::m(); ${private} = 100; return 0; }"
	addFormula(e, "setter", post, cube.Formula{Expression: "0", Init: init})
	cubepl.Bind(e)
	got := []float64{total(t, e, "changer"), total(t, e, "changer"), total(t, e, "reader"), total(t, e, "hider")}
	want(t, "totals", append(got, total(t, define(t, e, post, "${shared}"), "x")), 16, 16, 15, 0, 15)
}

func TestInitSwitchesMetricsOffAndDefinesGhosts(t *testing.T) {
	e, _ := fromFile(post, cube.Formula{
		Expression: "metric::squares() + metric::visits()",
		Init: `{ cube::metric::prederived::squares(e) << metric::m()^2 >>;
			cube::metric::set::visits("value", "VOID"); cube::metric::set::absent("value", "VOID"); return 0; }`,
	})
	want(t, "total", []float64{total(t, e, "x")}, 55)
	if visible := e.Metrics.Visible(); len(visible) != 2 || e.Metrics.Len() != 4 {
		t.Errorf("%v of %d metrics are visible, want m and x of 4", visible, e.Metrics.Len())
	}
}

func TestIntegerRootTruncates(t *testing.T) {
	e := example()
	addFormula(e, "x", exclusive, cube.Formula{Expression: "metric::m() / 2"}).Kind = cube.Int
	cubepl.Bind(e)
	want(t, "by call", byCall(t, e), 1, 3, 2, 6, 3, 2)
}

func TestCallPathsKeepTheIdsOfTheirFile(t *testing.T) {
	e := cubetest.New("main(a b)", 1, 1)
	e.Calls.Number = []int32{0, 2, 1}
	cubetest.AddMetric(e, "", "m", 1.0, 10, 100)
	const expression = "${mask}[${calculation::callpath::id}] * metric::m() + ${calculation::callpath::id}"
	addFormula(e, "x", exclusive, cube.Formula{Expression: expression, Init: markA})
	cubepl.Bind(e)
	want(t, "by call", byCall(t, e), 0, 12, 1, 13, 12, 1)
}

func TestABrokenFormulaSparesTheOthers(t *testing.T) {
	e := example()
	broken := addFormula(e, "broken", post, cube.Formula{Expression: "1 +"})
	dependent := addFormula(e, "dependent", post, cube.Formula{Expression: "metric::broken()"})
	addFormula(e, "sound", post, cube.Formula{Expression: "metric::m() + metric::dropped()"})
	cubepl.Bind(e)
	want(t, "totals", []float64{total(t, e, "broken"), total(t, e, "dependent"), total(t, e, "sound")}, dash, dash, 15)
	if !strings.Contains(broken.Problem, "line 1, column 4") || !strings.Contains(dependent.Problem, `"broken"`) {
		t.Errorf("the problems are %q and %q", broken.Problem, dependent.Problem)
	}
}
