package algebra_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/cubetest"
	"cubist/cube/synth/sample"
)

// build returns a run on one thread in which the nth call path takes 2^n seconds. A region is written as name, or as
// name|file, or as name|file|begin|end, with _ for a space in the name. One without a file is a profiler's frame.
func build(calls string) *cube.Experiment {
	e := cubetest.New(calls, 1, 1)
	for i := range e.Regions {
		r := &e.Regions[i]
		fields := append(strings.Split(r.Name, "|"), "", "-1", "-1")
		if r.Name, r.File = strings.ReplaceAll(fields[0], "_", " "), fields[1]; r.File == "" {
			r.Role = "artificial"
		} else if fields[2] != "" {
			r.Begin, _ = strconv.Atoi(fields[2])
			r.End, _ = strconv.Atoi(fields[3])
		}
		r.MangledName = r.Name
	}
	times := make([]float64, e.Calls.Len())
	for call := range times {
		times[call] = float64(int(1) << call)
	}
	cubetest.AddMetric(e, "", "time", times...)
	return e
}

// ownValues returns the exclusive value of a metric for each call path.
func ownValues(t *testing.T, e *cube.Experiment, metric string) []float64 {
	t.Helper()
	series, err := e.ByCall(e.Select(e.Metrics.Whole(e.Metrics.Find(metric))))
	if err != nil {
		t.Fatal(err)
	}
	return series.Numbers()[:e.Calls.Len()]
}

func wantOwn(t *testing.T, e *cube.Experiment, metric string, want ...float64) {
	t.Helper()
	if got := ownValues(t, e, metric); !slices.Equal(got, want) {
		t.Errorf("%s of %v: got %v, want %v", metric, sample.Paths(e), got, want)
	}
}

func TestWhatLinesUp(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		want       []float64
	}{
		{"another directory",
			"main|/home/ann/app/main.c(f|/home/ann/app/lib/f.c)", "main|/tmp/b/main.c(f|/tmp/b/lib/f.c)",
			[]float64{0, 0}},
		{"relative paths", "main|/src/app/main.c(f|/src/app/f.c)", "main|main.c(f|../f.c)", []float64{0, 0}},
		{"shifted lines", "main|m.c|1|9(f|m.c|20|30)", "main|m.c|4|15(f|m.c|27|40)", []float64{0, 0}},
		{"another executable", "app(main|m.c(f|m.c))", "app-O3(main|m.c(f|m.c))", []float64{0, 0, 0}},
		{"another order", "main|m.c(f|m.c g|m.c)", "main|m.c(g|m.c f|m.c)", []float64{0, 2 - 4, 4 - 2}},
		{"one name in two files",
			"main|/a/m.c(init|/a/x.c init|/a/y.c)", "main|/b/m.c(init|/b/y.c init|/b/x.c)",
			[]float64{0, 2 - 4, 4 - 2}},
		{"one name in a file that the other lacks", "main|m.c(init|x.c)", "main|m.c(init|y.c)", []float64{0, 2, -2}},
		{"one file name in two folders",
			"main|/a/m.c(init|/a/io/util.c init|/a/net/util.c)", "main|/b/m.c(init|/b/net/util.c init|/b/io/util.c)",
			[]float64{0, 2 - 4, 4 - 2}},
		{"one file name in a folder that the other lacks",
			"main|/a/m.c(init|/a/io/util.c)", "main|/b/m.c(init|/b/net/util.c)", []float64{0, 2, -2}},
		{"loops that moved onto each other's lines",
			"main|m.c|1|30(for_@m.c:10|m.c|10|12 for_@m.c:20|m.c|20|22)",
			"main|m.c|11|40(for_@m.c:20|m.c|20|22 for_@m.c:30|m.c|30|32)", []float64{0, 0, 0}},
		{"loops of a function that grew",
			"main|m.c|1|30(for_@m.c:10|m.c|10|12 for_@m.c:20|m.c|20|22)",
			"main|m.c|1|40(for_@m.c:20|m.c|20|22 for_@m.c:30|m.c|30|32)", []float64{0, 0, 0}},
		{"other loops of an unchanged function",
			"main|m.c|1|30(for_@m.c:10|m.c|10|12)", "main|m.c|1|30(for_@m.c:20|m.c|20|22)", []float64{0, 2, -2}},
		{"TAU's positions",
			"main_[{/a/m.c}_{3,1}-{9,1}]|/a/m.c", "main_[{/b/m.c}_{5,1}-{12,1}]|/b/m.c", []float64{0}},
		{"a call in another place", "main|m.c(f|m.c(g|m.c))", "main|m.c(g|m.c)", []float64{0, 2, 4, -2}},
	} {
		t.Run(c.name, func(t *testing.T) { wantOwn(t, combine(t, diff, build(c.a), build(c.b)), "time", c.want...) })
	}
}

func TestParametersAndOverloadsStayApart(t *testing.T) {
	a, b := build("main|m.c(f|m.c f|m.c)"), build("main|m.c(f|m.c f|m.c)")
	size := func(value string) *cube.CallSite {
		return &cube.CallSite{Line: -1, Parameters: []cube.Parameter{{Key: "size", Value: value, Numeric: true}}}
	}
	a.Calls.Sites[1], a.Calls.Sites[2] = size("1"), size("1000")
	b.Calls.Sites[1], b.Calls.Sites[2] = size("1e+03"), size("2")
	wantOwn(t, combine(t, diff, a, b), "time", 0, 2, 4-2, -4)

	a, b = build("main|m.c(f|m.c|1|2 f|m.c|3|4)"), build("main|m.c(f|m.c|1|2 f|m.c|3|4)")
	a.Regions[1].MangledName, a.Regions[2].MangledName = "_Z1fi", "_Z1fd"
	b.Regions[1].MangledName, b.Regions[2].MangledName = "_Z1fd", "_Z1fi"
	wantOwn(t, combine(t, diff, a, b), "time", 0, 2-4, 4-2)
}

func TestRanksLineUpOnOtherHostsAndNoneIsLost(t *testing.T) {
	a, b := cubetest.New("main", 3, 1), cubetest.New("main", 2, 2)
	cubetest.AddMetric(a, "", "time", 10.0, 20, 30)
	cubetest.AddMetric(b, "", "time", 1.0, 2, 3, 4)
	for n := range b.System.Nodes {
		b.System.Nodes[n].Name += " elsewhere"
	}
	b.Topologies = []cube.Topology{
		{Dimensions: []cube.Dimension{{Size: 2}}, Locations: []cube.ID{3, 1}, Coordinates: []int32{0, 1}},
	}
	result, got := combine(t, diff, a, b), map[string]float64{}
	for cell, v := range sample.Cells(t, result) {
		got[fmt.Sprint(cell.Rank, ".", cell.Thread)] = v.Number
	}
	sample.Equal(t, got, map[string]float64{"0.0": 9, "0.1": -2, "1.0": 17, "1.1": -4, "2.0": 30})
	if name := result.System.LocationName(result.Topologies[0].Locations[0]); name != "rank 1, thread 1" {
		t.Errorf("the topology starts with %s", name)
	}
}

func TestMatchSaysHowMuch(t *testing.T) {
	a, b := build("main|m.c(f|m.c g|m.c h|m.c)"), build("main|m.c(f|m.c)")
	cubetest.AddMetric(b, "", "flops", 1.0, 1)
	_, matches, err := diff(named(a, b)...)
	want := "[A: matched 2 of 4 call paths (20.0% of its time), 1 of 1 location and 1 of 1 metric " +
		"B: matched 2 of 2 call paths, 1 of 1 location and 1 of 2 metrics; only it has flops]"
	if got := fmt.Sprint(matches); err != nil || got != want {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	changed := func(change func(time *cube.Metric)) *cube.Experiment {
		e := build("app(main|m.c)")
		change(e.Metrics.List[0])
		return e
	}
	for want, b := range map[string]*cube.Experiment{
		"A: none of its call paths matches one of B": build("other(start|s.c)"),
		"so it seems to be another program":          build("app(main|other.c)"),
		"none of its metrics matches":                changed(func(m *cube.Metric) { m.Name = "flops" }),
		`"time" is in sec in A, and in usec in B`:    changed(func(m *cube.Metric) { m.Unit = "usec" }),
		"holds DOUBLE values in A, and MAXDOUBLE values in B": changed(func(m *cube.Metric) {
			m.Kind, m.Values.(*cube.Stored).Kind = cube.Maximum, cube.Maximum
		}),
	} {
		for _, op := range []operation{diff, algebra.Mean} {
			_, _, err := op(named(build("app(main|m.c)"), b)...)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}
