package arrow

import (
	"math"
	"slices"

	"cubist/arrow/internal/kernel"
)

// An Op says how values combine.
type Op uint8

// The ways to combine.
const (
	Sum   Op = iota // addition, where a difference that is only rounding error becomes zero
	Count           // addition of whole numbers, which is exact
	Min
	Max
)

// Adds reports whether the op is an addition, and so has an inverse.
func (op Op) Adds() bool { return op <= Count }

// Neutral returns the value that changes no result.
func (op Op) Neutral() float64 {
	switch op {
	case Min:
		return math.MaxFloat64
	case Max:
		return -math.MaxFloat64
	}
	return 0
}

// roundingError is the relative size below which a difference of two sums says nothing.
const roundingError = 4 * 0x1p-52

// Combine returns total with weight × v taken in. A minimum or maximum cannot give a value back, so it takes v for any
// positive weight and passes over it otherwise.
func (op Op) Combine(total, v, weight float64) float64 {
	switch {
	case op.Adds():
		if op == Sum {
			return add(total, float64(v*weight))
		}
		return total + float64(v*weight)
	case weight > 0 && (op == Min && v < total || op == Max && v > total):
		return v
	}
	return total
}

// add is [Sum]'s way to combine, small enough to be inlined.
func add(a, b float64) float64 {
	if (a < 0) != (b < 0) && math.Abs(a+b) < roundingError*math.Abs(a-b) {
		return 0
	}
	return a + b
}

// Fold combines all values into one.
func (op Op) Fold(values []float64) float64 {
	switch op {
	case Min:
		return kernel.Min(values)
	case Max:
		return kernel.Max(values)
	}
	return kernel.Sum(values)
}

// Into combines weight × src into dst, element by element. Unlike Combine, it leaves rounding error in place.
func (op Op) Into(dst, src []float64, weight float64) {
	switch {
	case op.Adds():
		kernel.AddScaled(dst, src, weight)
	case weight > 0 && op == Min:
		kernel.MinInto(dst, src)
	case weight > 0:
		kernel.MaxInto(dst, src)
	}
}

// Gather combines each element of src into the element of dst that to names, if that is not negative. It starts from
// the last, so with one slice for both and the parents of a tree it gives each node the value of its subtree.
func (op Op) Gather(dst, src []float64, to []int32) {
	for i, p := range slices.Backward(to) {
		switch v := src[i]; {
		case p < 0:
		case op == Sum:
			dst[p] = add(dst[p], v)
		case op == Count:
			dst[p] += v
		case op == Min && v < dst[p] || op == Max && v > dst[p]:
			dst[p] = v
		}
	}
}

// Fill sets every value to the neutral one.
func (op Op) Fill(values []float64) {
	if op.Adds() {
		clear(values)
	} else {
		Repeat(values, op.Neutral())
	}
}

func (op Op) neutrals(n int) []float64 {
	values := make([]float64, n)
	if !op.Adds() {
		op.Fill(values)
	}
	return values
}
