package algebra_test

import (
	"slices"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/cubetest"
)

func flow(from, to int32, messages, bytes int64) cube.Flow {
	return cube.Flow{From: from, To: to, Messages: messages, Bytes: bytes}
}

func sending(ranks int, flows ...cube.Flow) *cube.Experiment {
	e := cubetest.New("main(setup solve(MPI_Send))", ranks, 1)
	cubetest.AddMetric(e, "", "time", make([]float64, 4*ranks)...)
	e.Regions[3].Role, e.Traffic = "point2point", flows
	return e
}

func wantTraffic(t *testing.T, e *cube.Experiment, want ...cube.Flow) {
	t.Helper()
	if !slices.Equal(e.Traffic, want) {
		t.Errorf("got traffic %v, want %v", e.Traffic, want)
	}
}

func TestTrafficCombines(t *testing.T) {
	large := sending(3, flow(0, 1, 4, 40), flow(1, 0, 1, 8), flow(2, 0, 1, 5))
	small, unmeasured := sending(2, flow(0, 1, 2, 30), flow(0, 1, 4, 30)), sending(3)

	wantTraffic(t, combine(t, diff, large, small), flow(0, 1, -2, -20), flow(1, 0, 1, 8), flow(2, 0, 1, 5))
	wantTraffic(t, combine(t, diff, large, large))
	wantTraffic(t, combine(t, diff, large, unmeasured))

	wantTraffic(t, combine(t, algebra.Mean, large, small), flow(0, 1, 5, 50), flow(1, 0, 1, 4), flow(2, 0, 1, 3))
	wantTraffic(t, combine(t, algebra.Mean, large, unmeasured, large), large.Traffic...)

	wantTraffic(t, combine(t, algebra.Merge, large, small, unmeasured), flow(0, 1, 6, 60), flow(2, 0, 1, 5))
}

func TestCutKeepsTheTrafficThatStillHolds(t *testing.T) {
	e := sending(3, flow(0, 1, 4, 40), flow(1, 2, 1, 8), flow(2, 0, 1, 5))
	cut := func(c algebra.Cut) *cube.Experiment {
		result, err := c.Apply(algebra.Input{Name: "run", Experiment: e})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	wantTraffic(t, cut(algebra.Cut{Ranks: arrow.Span(1, 3)}), flow(1, 2, 1, 8))
	wantTraffic(t, cut(algebra.Cut{Prune: []string{"solve"}}), e.Traffic...)
	wantTraffic(t, cut(algebra.Cut{Roots: []string{"solve"}}), e.Traffic...)
	wantTraffic(t, cut(algebra.Cut{Roots: []string{"setup"}}))
}
