package compare

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/cubetest"
	"cubist/cube/load"
	"cubist/cube/remap"
)

func timed(calls string, processes, threads int, cells ...float64) *cube.Experiment {
	e := cubetest.New(calls, processes, threads)
	cubetest.AddMetric(e, "", "time", cells...)
	return e
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compared(scale Scale, sides string, experiments ...*cube.Experiment) *Comparison {
	return must(Align(experiments...).Compare(Setup{Sides: sides, Scale: scale}.Settled()))
}

func timeOf(c *Comparison) []cube.MetricTerm { return c.Metrics.Whole(c.Metrics.Find("time")) }

func describe(c *Comparison, d Direction) string {
	var words []string
	for _, change := range d.Largest {
		words = append(words, fmt.Sprintf("%s%+g%s", c.Regions[change.Region].Name, change.Difference(), change.State()))
	}
	return strings.Join(words, " ")
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, not %v", what, got, want)
	}
}

func TestGainsAndLossesDoNotCancel(t *testing.T) {
	c := compared(Totals, "AB",
		timed("main(solve(send) old idle send)", 1, 1, 1, 10, 2, 3, 0, 5),
		timed("main(fresh idle solve(send) send)", 1, 1, 1, 4, 0, 4, 8, 4))
	r := must(c.RankCalls(timeOf(c), 9))
	want(t, "the total's change", r.Total.Difference(), 0)
	want(t, "what grew", describe(c, r.Increases), "send+6 fresh+4new")
	want(t, "what shrank", describe(c, r.Decreases), "solve-6 old-3gone send-1")
	want(t, "the share of send", r.Increases.Largest[0].Share, 0.3)

	r = must(c.RankRegions(timeOf(c), 2))
	want(t, "the regions that grew", describe(c, r.Increases), "send+5 fresh+4new")
	want(t, "the largest", c.Regions[r.Largest().Region].Name, "solve")

	idle := must(c.ByCall(c.Select(timeOf(c)))).Pair(4)
	want(t, "zero against zero", [2]float64{idle.Difference(), idle.Ratio()}, [2]float64{0, 1})
}

func TestScales(t *testing.T) {
	small := timed("main(a(f) f)", 2, 2 /* main */, 0, 0, 0, 0 /* a */, 1, 1, 0, 0 /* f */, 1, 2, 0, 1 /* f */, 0, 1, 2, 2)
	large := timed("main(f)", 3, 1, 3, 0, 0, 1, 2, 3)
	for scale, expected := range map[Scale]string{
		Totals: "total 11 9, f 9 6, nodes [11 11 6 5 NaN NaN] [9 6 4 2 3 3], ranks 1 and 2: 5 5",
		Means:  "total 5.5 3, f 4.5 2, nodes [5.5 5.5 6 5 NaN NaN] [3 3 4 2 3 3], ranks 1 and 2: 5 2.5",
		Maxima: "total 6 4, f 5 3, nodes [6 6 6 5 NaN NaN] [4 4 4 2 3 3], ranks 1 and 2: 5 3",
	} {
		c := compared(scale, "AB", small, large)
		selection := c.Select(timeOf(c))
		both := func(s *Series, item cube.ID) string { return fmt.Sprint(s.Side(0).At(item), s.Side(1).At(item)) }
		flat := must(must(c.ByCall(selection)).Grouped(&c.Flat(cube.Scope{}).Grouping))
		byLocation := must(c.ByLocation(selection))
		nodes := must(byLocation.ByNode())
		want(t, string(scale), fmt.Sprintf("total %s, f %s, nodes %v %v, ranks 1 and 2: %s",
			both(must(c.Total(selection)), 0), both(flat, cube.FlatItem(2, cube.FlatExclusive)),
			nodes.Side(0).Numbers(), nodes.Side(1).Numbers(), both(must(byLocation.Over(arrow.Span(2, 5))), 0)), expected)
		want(t, "rank 2", nodes.Pair(5).State(), New)
	}
	want(t, "the usual scale", Align(small, large).Usual().Scale, Means)
}

func TestRepetitions(t *testing.T) {
	run := func(cells ...float64) *cube.Experiment { return timed("main(noisy slower)", 1, 1, cells...) }
	c := compared(Totals, "ABABA", run(0.1, 8, 4), run(0.1, 10, 9), run(0.1, 10, 5), run(0.1, 12, 9), timed("main(noisy)", 1, 1, 0.1, 12))
	byCall := must(c.ByCall(c.Select(timeOf(c))))
	want(t, "noisy", byCall.Pair(1).Before, Value{Mean: 10, Deviation: 2, Min: 8, Max: 12, Runs: 3})
	want(t, "noisy within the spread", byCall.Pair(1).WithinSpread(), true)
	want(t, "slower within the spread", byCall.Pair(2).WithinSpread(), false)
	want(t, "the differences", [3]float64(byCall.Numbers()), [3]float64{0, 1, 6})
}

func TestAMetricThatWasNotMeasuredIsNotZero(t *testing.T) {
	counted := timed("main", 1, 1, 2)
	cubetest.AddMetric[int64](counted, "", "cycles", 1<<60+1)
	c := compared(Totals, "AB", timed("main", 1, 1, 1), counted)
	total := must(c.Total(c.Select(c.Metrics.Whole(1))))
	want(t, "the difference is undefined", math.IsNaN(total.At(0)), true)
	want(t, "the state", total.Pair(0).State(), Kept)
	want(t, "the count", string(total.Side(1).AppendExact(nil, 0)), "1152921504606846977")
	text := string(must(json.Marshal(c.Report(c.Metrics.Whole(1), must(c.RankCalls(c.Metrics.Whole(1), 1))))))
	if !strings.Contains(text, `"before":null`) || !strings.Contains(text, `{"key":"Metrics","values":["1","2"]}`) {
		t.Error(text)
	}
}

func TestWrongSetups(t *testing.T) {
	runs := Align(timed("main", 1, 1, 1), timed("main", 1, 1, 2))
	for setup, cause := range map[Setup]string{
		{"A", "A", "B", Totals}: "one capital letter", {"Aé", "A", "B", Totals}: "one capital letter",
		{"AA", "A", "A", Totals}: "one side", {"AB", "A", "C", Totals}: "two of A, B", {"AB", "A", "B", "x"}: "scale",
	} {
		if _, err := runs.Compare(setup); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gives %v", setup, err)
		}
	}
}

// The algebra subtracts cell by cell and then adds up. A comparison adds up first.
func TestDifferencesAreThoseOfTheAlgebra(t *testing.T) {
	for _, names := range [][2]string{
		{"scaling/lulesh.p64.size25.r1", "scaling/lulesh.p27.size25.r1"}, {"measured/heat-even", "measured/heat-hybrid"},
	} {
		var inputs []algebra.Input
		var remapped []*cube.Experiment
		for _, name := range names {
			e := must(load.Open(filepath.Join(cubetest.Corpus(t), name)))
			defer e.Close()
			inputs, remapped = append(inputs, algebra.Input{Name: name, Experiment: e}), append(remapped, must(remap.Apply(e)))
		}
		diff, _, err := algebra.Diff(inputs[0], inputs[1])
		if err != nil {
			t.Fatal(err)
		}
		runs := Align(inputs[0].Experiment, inputs[1].Experiment)
		c := must(runs.Compare(Setup{"AB", "B", "A", Totals}))
		near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*(1+math.Abs(b)) }
		for _, name := range []string{"time", "visits"} {
			ours, theirs := c.Select(c.Metrics.Whole(c.Metrics.Find(name))), diff.Select(diff.Metrics.Whole(diff.Metrics.Find(name)))
			want(t, name+" by call", slices.EqualFunc(must(c.ByCall(ours)).Numbers(), must(diff.ByCall(theirs)).Numbers(), near), true)
			want(t, name+" by location",
				slices.EqualFunc(must(c.ByLocation(ours)).Numbers(), must(diff.ByLocation(theirs)).Numbers(), near), true)
		}

		c = must(runs.Under(remapped...).Compare(Setup{"AB", "A", "B", Means}))
		r := must(c.RankCalls(timeOf(c), 1))
		want(t, "the sum of the changes", near(r.Increases.Sum+r.Decreases.Sum, r.Total.Difference()), true)

		// Peaks by call go through the processes, and a total goes through the locations.
		c = must(c.Compare(Setup{"AB", "A", "B", Maxima}))
		selection := c.Select(c.Metrics.Own(c.Metrics.Find("execution")))
		selection.Metrics = append(selection.Metrics, c.Metrics.Whole(c.Metrics.Find("mpi"))...)
		byCall := must(c.ByCall(selection))
		for slot := range int32(c.Calls.Slots()) {
			selection.Calls = []arrow.Term{{Index: slot, Weight: 1}}
			want(t, fmt.Sprint("the peak of slot ", slot), near(byCall.At(slot), must(c.Total(selection)).At(0)), true)
		}
	}
}
