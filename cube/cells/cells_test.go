package cells_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
	"cubist/cube/cubetest"
	"cubist/cube/synth/sample"
)

// wantSameAsQuery compares the cells of every slot, from a location on, with what a query gives.
func wantSameAsQuery(t *testing.T, e *cube.Experiment, m *cube.Metric, from int) {
	t.Helper()
	read := cells.Of(m.Values, m.Kind)
	for slot := range int32(e.Calls.Slots()) {
		row, err := m.Values.ByLocation([]arrow.Term{{Index: slot, Weight: 1}})
		if err != nil {
			t.Fatal(err)
		}
		want := m.Kind.Numbers(row)[from:]
		got, err := read(slot, from, make([]float64, len(want)))
		same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
		if err != nil || !slices.EqualFunc(got, want, same) {
			t.Fatalf("%s, slot %d: got %v, want %v: %v", m.Name, slot, got, want, err)
		}
	}
}

func TestCellsAgreeWithQueries(t *testing.T) {
	sample.Check(t, func(t *testing.T, random sample.Source) {
		e := random.Experiment()
		for _, m := range e.Metrics.List {
			wantSameAsQuery(t, e, m, random.IntN(len(e.System.Locations)))
		}
	})
}

func TestInclusiveCellsOfADeepRecursion(t *testing.T) {
	const depth = 300 // several kept sums
	e := cubetest.New(strings.Repeat("f(", depth)+strings.Repeat(")", depth), 2, 1)
	wantSameAsQuery(t, e, cubetest.AddMetric(e, "", "time", slices.Repeat([]float64{1, 2}, depth)...), 1)
}
