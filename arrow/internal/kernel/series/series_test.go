package series

import (
	"math"
	"math/rand/v2"
	"testing"
)

func near(got, want float64) bool {
	unit := math.Nextafter(math.Abs(want), math.Inf(1)) - math.Abs(want)
	return got == want || math.Abs(got-want) <= 2*unit // each side may be off by one
}

func TestSeriesAgreeWithPackageMath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		for _, x := range []float64{math.Ldexp(1+r.Float64(), r.IntN(2045)-1022), 1 + r.NormFloat64()*1e-3} {
			if !near(Log(x), math.Log(x)) {
				t.Fatalf("log(%v) is %v, not %v", x, Log(x), math.Log(x))
			}
		}
		for _, x := range []float64{1400*r.Float64() - 700, r.NormFloat64()} {
			if !near(Exp(x), math.Exp(x)) {
				t.Fatalf("exp(%v) is %v, not %v", x, Exp(x), math.Exp(x))
			}
		}
	}
}

func TestEndsOfTheRange(t *testing.T) {
	for i, c := range [][2]float64{
		{Log(1), 0}, {Log(math.E), 1}, {Log(0x1p-1074), -1074 * math.Ln2}, {Log(math.MaxFloat64), 1024 * math.Ln2},
		{Exp(0), 1}, {Exp(-745), 0x1p-1074}, {Exp(math.Inf(-1)), 0}, {Exp(710), math.Inf(1)},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
}
