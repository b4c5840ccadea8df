package arrow

import "cubist/arrow/internal/kernel"

// Arithmetic on runs of numbers. Each sets the elements of dst from those of its other slices, any of which dst may be.

// Add gives a with weight × b taken in, by the rule of [Op.Combine].
func (op Op) Add(dst, a, b []float64, weight float64) {
	switch op {
	case Sum:
		kernel.Combine(dst, a, b, weight, roundingError)
	case Count:
		kernel.Combine(dst, a, b, weight, 0)
	default:
		for i := range dst {
			dst[i] = op.Combine(a[i], b[i], weight)
		}
	}
}

// Multiply gives a × b, and 0 wherever a is 0.
func Multiply(dst, a, b []float64) { kernel.Multiply(dst, a, b) }

// Divide gives a / b. Where b is 0 it gives NaN, or zeroByZero if a is 0 too.
func Divide(dst, a, b []float64, zeroByZero float64) { kernel.Divide(dst, a, b, zeroByZero) }

// Root gives the square root, and 0 for a negative number.
func Root(dst, src []float64) { kernel.Root(dst, src) }

// Log gives the natural logarithm, 0 for a negative number, and NaN where it is not finite.
func Log(dst, src []float64) { kernel.Log(dst, src) }

// Exp gives e to the power of each number.
func Exp(dst, src []float64) { kernel.Exp(dst, src) }

// Finite gives NaN for an infinity, and any other number itself.
func Finite(dst, src []float64) { kernel.Finite(dst, src) }

// Distance gives src - centre, times one factor where that is positive and another where it is negative.
func Distance(dst, src []float64, centre, above, below float64) {
	kernel.Distance(dst, src, centre, above, below)
}

// Equal gives 1 where a = b, and 0 elsewhere.
func Equal(dst, a, b []float64) { kernel.Equal(dst, a, b) }

// Unequal gives 0 where a = b, and 1 elsewhere.
func Unequal(dst, a, b []float64) { kernel.Unequal(dst, a, b) }

// Less gives 1 where a < b, and 0 elsewhere.
func Less(dst, a, b []float64) { kernel.Less(dst, a, b) }

// AtMost gives 1 where a ≤ b, and 0 elsewhere.
func AtMost(dst, a, b []float64) { kernel.AtMost(dst, a, b) }

// Smaller gives the smaller of a and b, and NaN if either is.
func Smaller(dst, a, b []float64) { kernel.Smaller(dst, a, b) }

// Larger gives the larger of a and b, and NaN if either is.
func Larger(dst, a, b []float64) { kernel.Larger(dst, a, b) }

// Choose gives no where the condition is 0, and yes elsewhere.
func Choose(dst, condition, yes, no []float64) { kernel.Choose(dst, condition, yes, no) }

// Floats gives the nearest float to each integer.
func Floats(dst []float64, src []int64) { kernel.Floats(dst, src) }

// Repeat sets every element to one number.
func Repeat(dst []float64, x float64) {
	const start = 16
	for i := range dst[:min(start, len(dst))] {
		dst[i] = x
	}
	for done := start; done < len(dst); {
		done += copy(dst[done:], dst[:min(done, tileColumns)])
	}
}
