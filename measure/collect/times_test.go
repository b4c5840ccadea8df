//go:build linux && amd64 && cgo

package collect

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEstimatesShrinkToWhatTheirHostHasLeft(t *testing.T) {
	exclusive, estimated := apportion([]span{
		{host: -1, measured: 100}, {host: 0, measured: 40}, {host: 0, measured: 5, guessed: 75}, {host: 0, measured: 5, guessed: 25},
	})
	if !slices.Equal(exclusive, []float64{0, 40, 42.5, 17.5}) || !slices.Equal(estimated, []float64{0, 0, 37.5, 12.5}) {
		t.Errorf("exclusive %v, estimated %v", exclusive, estimated)
	}
}

func TestEstimatesNeverChangeAMeasuredTotal(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 500 {
		spans, left := []span{{host: -1, measured: 1000}}, []float64{1000}
		for i := range r.Int32N(30) {
			s := span{host: r.Int32N(i + 1)}
			if s.measured = left[s.host] * r.Float64(); r.IntN(2) == 0 {
				s.guessed = 900 * r.Float64()
			}
			left[s.host] -= s.measured
			spans, left = append(spans, s), append(left, s.measured)
		}
		inclusive, _ := apportion(spans)
		if slices.Min(inclusive) < 0 {
			t.Fatalf("%v gives the exclusive times %v", spans, inclusive)
		}
		for i, s := range slices.Backward(spans) {
			if inclusive[i] < s.measured-1e-9 || s.guessed == 0 && math.Abs(inclusive[i]-s.measured) > 1e-9 {
				t.Fatalf("node %d of %v has %v", i, spans, inclusive[i])
			}
			if s.host >= 0 {
				inclusive[s.host] += inclusive[i]
			}
		}
	}
}
