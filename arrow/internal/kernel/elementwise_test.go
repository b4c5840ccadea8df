package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func awkward(r *rand.Rand) float64 {
	special := []float64{0, math.Copysign(0, -1), 1, -1, 1 + 0x1p-52, math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, 1e308}
	if r.IntN(3) > 0 {
		return special[r.IntN(len(special))]
	}
	return anyMagnitude(r)
}

// One element alone never reaches a vector routine, so it shows what other processors compute.
func TestVectorsAgreeWithSingleElementsToTheBit(t *testing.T) {
	for name, kernel := range map[string]func(dst, a, b []float64){
		"add":      func(dst, a, b []float64) { Combine(dst, a, b, 0.3, 0) },
		"subtract": func(dst, a, b []float64) { Combine(dst, a, b, -1, 0x1p-50) },
		"ratio":    func(dst, a, b []float64) { Divide(dst, a, b, 0) },
		"divide":   func(dst, a, b []float64) { Divide(dst, a, b, math.NaN()) },
		"root":     func(dst, a, _ []float64) { Root(dst, a) },
		"log":      func(dst, a, _ []float64) { Log(dst, a) },
		"exp":      func(dst, a, _ []float64) { Exp(dst, a) },
		"finite":   func(dst, a, _ []float64) { Finite(dst, a) },
		"above":    func(dst, a, _ []float64) { Distance(dst, a, 1, 1, 0) },
		"distance": func(dst, a, _ []float64) { Distance(dst, a, 0, 1, -1) },
		"choose":   func(dst, a, b []float64) { Choose(dst, a, b, a) },
		"multiply": Multiply, "equal": Equal, "unequal": Unequal, "less": Less, "at most": AtMost,
		"smaller": Smaller, "larger": Larger,
	} {
		eachLength(awkward, func(input func() []float64) {
			a, b := input(), input()
			got, want := slices.Clone(a), []float64{0}
			kernel(got, got, b)
			for i, v := range got {
				kernel(want, a[i:], b[i:])
				if math.Float64bits(v) != math.Float64bits(want[0]) && (!math.IsNaN(v) || !math.IsNaN(want[0])) {
					t.Fatalf("%s of %v and %v: got %v, want %v", name, a[i], b[i], v, want[0])
				}
			}
		})
	}
}

func TestFloatsRoundToNearest(t *testing.T) {
	eachLength(func(r *rand.Rand) int64 { return int64(r.Uint64()) >> r.IntN(64) }, func(input func() []int64) {
		src := append([]int64{math.MinInt64, math.MaxInt64, 1<<53 + 1, 0}, input()...)
		dst := make([]float64, len(src))
		Floats(dst, src)
		for i, v := range src {
			if math.Float64bits(dst[i]) != math.Float64bits(float64(v)) {
				t.Errorf("%d became %v", v, dst[i])
			}
		}
	})
}
