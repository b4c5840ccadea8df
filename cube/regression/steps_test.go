package regression

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func anywhere(int) bool { return true }

func starts(levels []Level) (at []int) {
	for _, level := range levels[1:] {
		at = append(at, level.From)
	}
	return at
}

func TestStepsAreLastingChanges(t *testing.T) {
	for name, c := range map[string]struct {
		values []float64
		want   []int
	}{
		"one run":            {[]float64{10}, nil},
		"too few to tell":    {[]float64{10, 10, 20}, nil},
		"the shortest":       {[]float64{10, 10.1, 15, 15.1}, []int{2}},
		"up and down":        {[]float64{10, 10.1, 9.9, 12, 12.1, 11.9, 12, 8, 8.1, 8}, []int{3, 7}},
		"one slow run":       {[]float64{10, 10.1, 9.9, 30, 10, 10.1, 9.9, 10}, nil},
		"the latest is slow": {[]float64{10, 10.1, 9.9, 10, 10.1, 9.9, 13}, []int{6}},
		"too small a change": {[]float64{10, 10, 10, 10, 10, 10.19, 10.19, 10.19, 10.19, 10.19}, nil},
	} {
		if got := starts(Levels(c.values, anywhere)); !slices.Equal(got, c.want) {
			t.Errorf("%s: steps at %v, want %v", name, got, c.want)
		}
	}
	levels := Levels([]float64{10, 10, 10, 10, 15, 15, 15, 15, 15}, func(run int) bool { return run%3 == 0 })
	if slices.ContainsFunc(starts(levels), func(at int) bool { return at%3 != 0 }) || levels[len(levels)-1].Median != 15 {
		t.Errorf("with three runs to a commit, the levels are %v", levels)
	}
}

func TestStepsAreToldFromNoise(t *testing.T) {
	const cases, noise, step = 200, 0.02, 0.15
	random := rand.New(rand.NewPCG(1, 1))
	for _, runs := range []int{10, 30, 100} {
		var invented, found int
		for range cases {
			values, at := make([]float64, runs), 3+random.IntN(runs-5)
			for i := range values {
				values[i] = 1 + noise*random.NormFloat64()
			}
			if len(Levels(values, anywhere)) > 1 {
				invented++
			}
			for i := at; i < runs; i++ {
				values[i] *= 1 + step
			}
			if slices.Equal(starts(Levels(values, anywhere)), []int{at}) {
				found++
			}
		}
		result := fmt.Sprintf("%d runs: of %d histories, %d get a step that is not there and %d just the one that is", runs, cases, invented, found)
		if t.Log(result); invented > cases/50 || found < cases*8/10 {
			t.Error("that is too poor")
		}
	}
}
