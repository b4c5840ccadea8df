package cube_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
)

func TestQueriesAgreeWithTheModel(t *testing.T) {
	eachModel(t, func(m *model, metric []cube.MetricTerm) {
		s := cube.Selection{Metrics: metric, Locations: m.some(len(m.System.Locations), 2)}
		for slot := range m.some(m.Calls.Slots(), 1+m.IntN(10)).All() {
			s.Calls = append(s.Calls, arrow.Term{Index: slot, Weight: float64(m.IntN(4) - 1)})
		}
		selected := func(locations arrow.Set) (sum float64) {
			for _, term := range s.Calls {
				call, inclusive := m.Calls.CallOf(term.Index)
				sum += term.Weight * m.value(call, inclusive, locations)
			}
			return sum
		}
		var byCall, byLocation, byNode []float64
		for slot := range int32(m.Calls.Slots()) {
			call, inclusive := m.Calls.CallOf(slot)
			byCall = append(byCall, m.value(call, inclusive, s.Locations))
		}
		for location := range m.System.Everywhere().All() {
			byLocation = append(byLocation, selected(arrow.SetOf(location)))
		}
		for node := range m.System.Len() {
			byNode = append(byNode, selected(arrow.SetOf(m.System.Below(node)...)))
		}
		wantNumbers(t, "total", must(s.Total()), selected(s.Locations))
		wantNumbers(t, "by call", must(m.ByCall(s)), byCall...)
		wantNumbers(t, "by location", must(m.ByLocation(s)), byLocation...)
		wantNumbers(t, "by node", must(m.ByLocation(s)).Map(len(byNode), m.System.PerNode), byNode...)
	})
}

func TestAParentMetricIncludesItsChildren(t *testing.T) {
	e := cubetest.New("main", 1, 1)
	cubetest.AddMetric(e, "", "time", 10.0)
	cubetest.AddMetric(e, "time", "mpi", 3.0)
	cubetest.AddMetric(e, "time", "ticks", int64(2))
	cubetest.AddMetric(e, "time", "off", 4.0).Void = true
	cubetest.AddMetric(e, "off", "below", 1.0)
	wantNumbers(t, "collapsed", must(e.Select(e.Metrics.Whole(0)).Total()), 10)
	wantNumbers(t, "expanded", must(e.Select(e.Metrics.Own(0)).Total()), 5)
	all := slices.Concat(e.Metrics.Own(0), e.Metrics.Whole(1), e.Metrics.Whole(2))
	wantNumbers(t, "expanded with its children", must(e.Select(all).Total()), 10)
	wantNumbers(t, "nothing", must(e.Select(nil).Total()), 0)
	if _, err := e.Metrics.Lookup("tim"); err == nil || !strings.HasSuffix(err.Error(), "time, mpi, ticks") {
		t.Errorf("got %v, want a list of the visible metrics", err)
	}
}

func TestTheNumberIsTakenLast(t *testing.T) {
	for _, c := range []struct {
		kind        *cube.Kind
		a, b        []float64
		both, empty float64
		described   string
	}{
		{cube.Minimum, []float64{3}, []float64{2}, 2, cube.Undefined, ""},
		{cube.Maximum, []float64{-3}, []float64{-2}, -2, cube.Undefined, ""},
		{cube.Rate, []float64{1, 1}, []float64{5, 3}, 1.5, cube.Undefined, "6 in 4"},
		{cube.Complex, []float64{3, 0}, []float64{0, -4}, 5, 0, "3-4i"},
		{cube.Tuple(2), []float64{1, 2}, []float64{3, 4}, 10, 0, "[4 6]"},
		{cube.Histogram(2), []float64{1, 2, 3, 4}, []float64{0, 9, 1, 0}, 8, 0, "samples from 0 to 9"},
		{
			cube.Statistic, []float64{1, 6, 6, 6, 36}, []float64{3, 2, 2, 6, 12}, 3, 0,
			"mean of 4 samples: min 2, max 6, sum 12, deviation 1.7320508075688772",
		},
	} {
		e, sparse := cubetest.New("main(a b)", 2, 1), cube.NewSparse(c.kind)
		sparse.Add(0, 0, c.a...)
		sparse.Add(1, 1, c.b...)
		metric := &cube.Metric{Kind: c.kind, Values: sparse.Stored(&e.Calls, 2)}
		s := e.Select([]cube.MetricTerm{{Metric: metric, Weight: 1}})
		total := must(s.Total())
		wantNumbers(t, c.kind.Name, total, c.both)
		wantNumbers(t, c.kind.Name, must(e.ByLocation(s)).Over(s.Locations), c.both)
		if got := must(e.ByCall(s)).At(2); got != c.empty && math.IsNaN(got) != math.IsNaN(c.empty) {
			t.Errorf("%s of nothing is %v", c.kind.Name, got)
		}
		if got := total.Describe(0); got != c.described {
			t.Errorf("%s reads %q", c.kind.Name, got)
		}
	}
}

func TestExactText(t *testing.T) {
	e := cubetest.New("main", 3, 1)
	cubetest.AddMetric[int64](e, "", "cycles", math.MaxInt64, math.MaxInt64, 3)
	if got := string(must(e.Select(e.Metrics.Whole(0)).Total()).AppendExact(nil, 0)); got != "18446744073709551617" {
		t.Errorf("2^64 + 1 reads %s", got)
	}
	for v, want := range map[float64]string{0: "0", 0.1: "0.1", -1e9: "-1000000000", 1e-7: "1e-07", math.Inf(1): ""} {
		if got := string(cube.AppendNumber(nil, v)); got != want {
			t.Errorf("%v reads %q, want %q", v, got, want)
		}
	}
}

func TestFractionsTurnCollectedIntegersIntoFloats(t *testing.T) {
	e, sparse := cubetest.New("main", 1, 1), cube.NewSparse(cube.Int)
	sparse.Add(0, 0, 2.5)
	if kind := sparse.Stored(&e.Calls, 1).Kind; kind != cube.Float {
		t.Errorf("got %s", kind.Name)
	}
}

func TestFindRegions(t *testing.T) {
	e := cubetest.New("main(a b c)", 1, 1)
	e.Regions[1].Name, e.Regions[2].Name, e.Regions[3].Name = "void solve(int)", "void solve(char)", "MPI_Send"
	e.Regions = append(e.Regions, cube.Region{Name: "unused"})
	for name, want := range map[string][]bool{
		"void solve(int)": {false, true, false, false, false},
		"solve":           {false, true, true, false, false},
		"unused":          nil,
	} {
		if got, err := e.FindRegions(name); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if _, err := e.FindRegions("send"); err == nil || !strings.Contains(err.Error(), `did you mean "MPI_Send"`) {
		t.Errorf("got %v", err)
	}
}
