package cubepl_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubepl"
)

// failure returns why a file's metric has no total.
func failure(e *cube.Experiment, m *cube.Metric) string {
	if _, err := selectMetric(e, m.Name).Total(); err != nil {
		return err.Error()
	}
	return m.Problem
}

func TestRunawayExpressionsHitALimit(t *testing.T) {
	const forever = "while (true) { };"
	for name, c := range map[string]struct{ expression, init, message string }{
		"loop":              {"{ " + forever + " return 0; }", "", "does a loop never end?"},
		"loop in init":      {"1", "{ " + forever + " return 0; }", "init expression, line 1, column 3"},
		"loop on some data": {"{ if (metric::m() > 4) { " + forever + " }; return 0; }", "", "does a loop never end?"},
		"far index":         {"{ ${a}[2000000000] = 1; return 0; }", "", "would hold more than"},
		"negative index":    {"{ ${a}[-1] = 1; return 0; }", "", "the index of ${a} is negative"},
		"growing array":     {"{ while (true) { ${i} = ${i} + 999; ${a}[${i}] = 1; }; return 0; }", "", "would hold more"},
		"itself":            {"metric::x()", "", "defined by itself: x → x"},
		"itself elsewhere":  {"metric::call::x(0, i)", "", "defined by itself"},
		"parentheses":       {strings.Repeat("(", 100_000), "", "nests more than"},
		"long sum":          {strings.Repeat("1+", 100_000) + "1", "", "nests more than"},
		"branches":          {"{" + strings.Repeat("if (true) {", 50_000), "", "nests more than"},
		"nested programs":   {strings.Repeat("{cube::metric::postderived::g<<", 20_000), "", "nests more than"},
		"long text":         {strings.Repeat(" ", 2<<20) + "1", "", "longer than"},
		"backtracking": {
			`{ if ("` + strings.Repeat("a", 60) + `b" =~ /^(?=a)(a+)+\1$/) { }; return 0; }`, "", "takes too long",
		},
	} {
		for _, typ := range []cube.MetricType{exclusive, post} {
			t.Run(name+"/"+string(typ), func(t *testing.T) {
				e, m := fromFile(typ, cube.Formula{Expression: c.expression, Init: c.init})
				if got := failure(e, m); !strings.Contains(got, c.message) {
					t.Errorf("got %q, want %q", got, c.message)
				}
				want(t, "the stored metric", []float64{total(t, e, "m")}, 15)
			})
		}
	}
}

func TestChainsOfMetricsHitALimit(t *testing.T) {
	for _, c := range []struct {
		length              int
		expression, message string
	}{
		{2, "metric::m%[2]d()", "defined by itself: m0 → m1 → m0"},
		{5000, "metric::m%[1]d()", "more than 500 deep"},
		{60, "metric::m%[1]d(e) * metric::m%[1]d(i) + 1", "made of more than"}, // the work doubles with each
	} {
		e := example()
		for i := range c.length {
			expression := fmt.Sprintf(c.expression, i+1, (i+1)%c.length)
			addFormula(e, fmt.Sprint("m", i), post, cube.Formula{Expression: expression})
		}
		cubepl.Bind(e)
		if got := failure(e, e.Metrics.List[2]); !strings.Contains(got, c.message) || len(got) > 500 {
			t.Errorf("%s: got %q, want %q", c.expression, got, c.message)
		}
	}
}

func TestAnEndlessInitFailsOnlyWhatNeedsIt(t *testing.T) {
	e := example()
	endless := "{ global(g); ${g} = 1; while (true) { }; return 0; }"
	addFormula(e, "endless", post, cube.Formula{Expression: "1", Init: endless})
	reader := addFormula(e, "reader", post, cube.Formula{Expression: "${g}"})
	addFormula(e, "x", exclusive, cube.Formula{Expression: "${mask}[${calculation::callpath::id}]", Init: markA})
	cubepl.Bind(e)
	want(t, "the total of x", []float64{total(t, e, "x")}, 2)
	if !strings.Contains(reader.Problem, `the init expression of "endless", which fails`) {
		t.Errorf("the reader's problem is %q", reader.Problem)
	}
}

func TestAFileCannotReadTheEnvironment(t *testing.T) {
	t.Setenv("CUBIST_SECRET", "42")
	wantValues(t, map[string]float64{
		`{ ${v} = env("CUBIST_SECRET"); return ${v}; }`:                    0,
		`{ if (env("CUBIST_SECRET") =~ /./) { ${v} = 1; }; return ${v}; }`: 0,
		`{ if (${cube::filename} =~ /./) { ${v} = 1; }; return ${v}; }`:    0,
	})
}

// FuzzDefine checks that any text gives values or a located fault, whether a person typed it or a file holds it.
func FuzzDefine(f *testing.F) {
	for _, seed := range []string{
		markA, "metric::m() / metric::visits(e)", "-|2^.5| * metric::call::m(1, e, 4, i) // comment",
		`{ ${a}[1] = "1x"; if (${a}[1] =~ /\d/ xor not (1 < 2)) { ${b} = sizeof(a); } else { }; return ${b}; }`,
		"{ cube::metric::prederived::g(i) << min(arg1, metric::fixed::m(*)) >>; return metric::g(); }",
		`{ if (metric::m() > 2) { ${n} = lowercase(${cube::location::name}[${calculation::sysres::id}]); }; return ${n}; }`,
	} {
		f.Add(seed, uint8(len(seed)))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		typ := []cube.MetricType{exclusive, inclusive, post}[choice%3]
		formulas := []cube.Formula{{Expression: text}, {Expression: "1", Init: text}, {Expression: "1", Aggr: text}}
		e, m := fromFile(typ, formulas[choice/3%3])
		_, _ = e.ByLocation(selectMetric(e, "x"))
		if series, err := e.ByCall(selectMetric(e, "x")); err == nil && len(series.Numbers()) != e.Calls.Slots() {
			t.Errorf("got %v with the problem %q", series.Numbers(), m.Problem)
		}
		_, err := cubepl.Define(example(), cubepl.Definition{Name: "x", Type: typ, Expression: text})
		if fault, ok := errors.AsType[*cubepl.Error](err); err != nil && (!ok || fault.Offset > len(text) || fault.Line < 1) {
			t.Errorf("the fault %v has no place in the text", err)
		}
	})
}
