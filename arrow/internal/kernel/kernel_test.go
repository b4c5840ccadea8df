package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

// eachLength runs check for lengths around the vector step, with a function that makes unaligned random input.
func eachLength[T float64 | int64](random func(*rand.Rand) T, check func(input func() []T)) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 5*step + 1 {
		check(func() []T {
			memory := make([]byte, 8*n+16) // the race detector wants room for one value even if n is 0
			values := unsafe.Slice((*T)(unsafe.Pointer(&memory[r.IntN(8)])), n)
			for i := range values {
				values[i] = random(r)
			}
			return values
		})
	}
}

func anyMagnitude(r *rand.Rand) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(60)-30) }

func sometimesNaN(r *rand.Rand) float64 {
	if r.IntN(5) == 0 {
		return math.NaN()
	}
	return r.NormFloat64()
}

func TestSumTakesEveryElement(t *testing.T) {
	eachLength(func(r *rand.Rand) float64 { return float64(r.Int32()) }, func(input func() []float64) {
		src, want := input(), 0.0
		for _, v := range src {
			want += v
		}
		if got := Sum(src); got != want {
			t.Errorf("length %d: got %v, want %v", len(src), got, want)
		}
	})
}

func TestSumRoundsAlikeOnEveryProcessor(t *testing.T) {
	eachLength(anyMagnitude, func(input func() []float64) {
		if src := input(); len(src)%step == 0 && Sum(src) != sumSteps(src) {
			t.Errorf("length %d: got %v, and %v without vectors", len(src), Sum(src), sumSteps(src))
		}
	})
}

func TestExtremesPassOverNaN(t *testing.T) {
	eachLength(sometimesNaN, func(input func() []float64) {
		src := input()
		least, greatest := math.MaxFloat64, -math.MaxFloat64
		low, high := make([]float64, len(src)), make([]float64, len(src))
		MinInto(low, src)
		MaxInto(high, src)
		for i, v := range src {
			if math.IsNaN(v) {
				v = 0
			} else {
				least, greatest = min(least, v), max(greatest, v)
			}
			if low[i] != min(v, 0) || high[i] != max(v, 0) {
				t.Errorf("length %d: %v into 0 gives %v and %v", len(src), src[i], low[i], high[i])
			}
		}
		if Min(src) != least || Max(src) != greatest {
			t.Errorf("length %d: got %v to %v, want %v to %v", len(src), Min(src), Max(src), least, greatest)
		}
	})
}

func TestAddScaled(t *testing.T) {
	eachLength(anyMagnitude, func(input func() []float64) {
		dst, src := input(), input()
		want := slices.Clone(dst)
		for i, v := range src {
			want[i] += float64(-0.3 * v)
		}
		if AddScaled(dst, src, -0.3); !slices.Equal(dst, want) {
			t.Errorf("got %v, want %v", dst, want)
		}
	})
}

func TestIntegers(t *testing.T) {
	eachLength(func(r *rand.Rand) int64 { return 1 << r.IntN(64) }, func(input func() []int64) {
		dst, src := input(), input()
		before, added := slices.Clone(dst), slices.Clone(dst)
		var sum, bits int64
		for i, v := range src {
			sum, bits, added[i] = sum+v, bits|v, added[i]+v
		}
		if gotSum, gotBits := SumInts(src); gotSum != sum || gotBits != bits {
			t.Errorf("length %d: got sum %d and bits %x, want %d and %x", len(src), gotSum, gotBits, sum, bits)
		}
		if AddInts(dst, src, false) != bits || !slices.Equal(dst, added) {
			t.Errorf("adding gives %v, want %v", dst, added)
		}
		if AddInts(dst, src, true) != bits || !slices.Equal(dst, before) {
			t.Errorf("subtracting gives %v, want %v", dst, before)
		}
	})
}
