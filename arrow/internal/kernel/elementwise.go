package kernel

import (
	"math"

	"cubist/arrow/internal/kernel/series"
)

// These set each element of dst from the same element of their other slices, any of which dst may be.

// Combine gives a + weight × b, and 0 where that is less than tolerance times the size of its terms.
func Combine(dst, a, b []float64, weight, tolerance float64) {
	a, b, n := a[:len(dst)], b[:len(dst)], vectorized(len(dst))
	if n > 0 {
		combineAVX2(dst, a[:n], b, weight, tolerance)
	}
	for i := n; i < len(dst); i++ {
		x, y := a[i], float64(b[i]*weight)
		if dst[i] = x + y; math.Abs(x+y) < float64(tolerance*math.Abs(x))+float64(tolerance*math.Abs(y)) {
			dst[i] = 0
		}
	}
}

// Multiply gives a × b, and 0 wherever a is 0.
func Multiply(dst, a, b []float64) {
	a, b, n := a[:len(dst)], b[:len(dst)], vectorized(len(dst))
	if n > 0 {
		multiplyAVX2(dst, a[:n], b)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = either(a[i] == 0, 0, a[i]*b[i])
	}
}

// Divide gives a / b. Where b is 0 it gives NaN, or zeroByZero if a is 0 too.
func Divide(dst, a, b []float64, zeroByZero float64) {
	a, b, n := a[:len(dst)], b[:len(dst)], vectorized(len(dst))
	if n > 0 {
		divideAVX2(dst, a[:n], b, zeroByZero)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = either(b[i] != 0, a[i]/b[i], either(a[i] == 0, zeroByZero, math.NaN()))
	}
}

// Root gives the square root, and 0 for a negative number.
func Root(dst, src []float64) {
	src, n := src[:len(dst)], vectorized(len(dst))
	if n > 0 {
		rootAVX2(dst, src[:n])
	}
	for i := n; i < len(dst); i++ {
		dst[i] = either(src[i] < 0, 0, math.Sqrt(src[i]))
	}
}

// Log gives the natural logarithm, 0 for a negative number, and NaN where it is not finite.
func Log(dst, src []float64) {
	src, n := src[:len(dst)], vectorized(len(dst))
	if n > 0 {
		logAVX2(dst, src[:n])
	}
	for i := n; i < len(dst); i++ {
		x := src[i]
		dst[i] = either(x > 0 && x <= math.MaxFloat64, series.Log(x), either(x < 0, 0, math.NaN()))
	}
}

// Exp gives e to the power of each number.
func Exp(dst, src []float64) {
	src, n := src[:len(dst)], vectorized(len(dst))
	if n > 0 {
		expAVX2(dst, src[:n])
	}
	for i := n; i < len(dst); i++ {
		dst[i] = series.Exp(src[i])
	}
}

// Finite gives NaN for an infinity, and any other number itself.
func Finite(dst, src []float64) {
	src, n := src[:len(dst)], vectorized(len(dst))
	if n > 0 {
		finiteAVX2(dst, src[:n])
	}
	for i := n; i < len(dst); i++ {
		dst[i] = either(math.IsInf(src[i], 0), math.NaN(), src[i]+0)
	}
}

// Distance gives src - centre, times one factor where that is positive and another where it is negative.
func Distance(dst, src []float64, centre, above, below float64) {
	src, n := src[:len(dst)], vectorized(len(dst))
	if n > 0 {
		distanceAVX2(dst, src[:n], centre, above, below)
	}
	for i := n; i < len(dst); i++ {
		d := src[i] - centre
		dst[i] = float64(d*either(d < 0, below, above)) + 0 // which is never -0
	}
}

// Equal gives 1 where a = b, and 0 elsewhere.
func Equal(dst, a, b []float64) {
	for i := prefix(equalAVX2, dst, a, b); i < len(dst); i++ {
		dst[i] = either(a[i] == b[i], 1, 0)
	}
}

// Unequal gives 0 where a = b, and 1 elsewhere.
func Unequal(dst, a, b []float64) {
	for i := prefix(unequalAVX2, dst, a, b); i < len(dst); i++ {
		dst[i] = either(a[i] != b[i], 1, 0)
	}
}

// Less gives 1 where a < b, and 0 elsewhere.
func Less(dst, a, b []float64) {
	for i := prefix(lessAVX2, dst, a, b); i < len(dst); i++ {
		dst[i] = either(a[i] < b[i], 1, 0)
	}
}

// AtMost gives 1 where a ≤ b, and 0 elsewhere.
func AtMost(dst, a, b []float64) {
	for i := prefix(atMostAVX2, dst, a, b); i < len(dst); i++ {
		dst[i] = either(a[i] <= b[i], 1, 0)
	}
}

// Smaller gives the smaller of a and b, and NaN if either is.
func Smaller(dst, a, b []float64) {
	for i := prefix(smallerAVX2, dst, a, b); i < len(dst); i++ {
		dst[i] = either(a[i] < b[i] || math.IsNaN(a[i]), a[i], b[i])
	}
}

// Larger gives the larger of a and b, and NaN if either is.
func Larger(dst, a, b []float64) {
	for i := prefix(largerAVX2, dst, a, b); i < len(dst); i++ {
		dst[i] = either(a[i] > b[i] || math.IsNaN(a[i]), a[i], b[i])
	}
}

// Choose gives no where the condition is 0, and yes elsewhere.
func Choose(dst, condition, yes, no []float64) {
	condition, yes, no, n := condition[:len(dst)], yes[:len(dst)], no[:len(dst)], vectorized(len(dst))
	if n > 0 {
		chooseAVX2(dst, condition[:n], yes, no)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = either(condition[i] != 0, yes[i], no[i])
	}
}

// Floats gives the nearest float to each integer.
func Floats(dst []float64, src []int64) {
	src, n := src[:len(dst)], vectorized(len(dst))
	if n > 0 {
		floatsAVX2(dst, src[:n])
	}
	for i := n; i < len(dst); i++ {
		dst[i] = float64(src[i])
	}
}

// prefix runs a vector routine on as many elements as it takes, and returns their number.
func prefix(routine func(dst, a, b []float64), dst, a, b []float64) int {
	n := vectorized(len(dst))
	if n > 0 {
		routine(dst, a[:n], b[:n])
	}
	return n
}

func either(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}
