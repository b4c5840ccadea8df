// Package kernel holds the inner loops of the reductions.
//
// Each function hands the longest prefix it can to a vector routine and finishes the rest itself, which is all of it
// on a processor without AVX2. No slice needs to be aligned. Minima and maxima pass over NaN.
package kernel

import "math"

//go:generate go run ./gen -out avx2_amd64.s -stubs avx2_amd64.go -pkg kernel

// step is how many elements a vector routine takes at a time.
const step = 16

// vectorized returns how many of n elements the vector routines take.
func vectorized(n int) int {
	if !hasAVX2 {
		return 0
	}
	return n &^ (step - 1)
}

// Sum adds up src, in the same order on every processor.
func Sum(src []float64) (sum float64) {
	n := len(src) &^ (step - 1)
	if n > 0 && hasAVX2 {
		sum = sumAVX2(src[:n], 0)
	} else if n > 0 {
		sum = sumSteps(src[:n])
	}
	for _, v := range src[n:] {
		sum += v
	}
	return sum
}

// sumSteps rounds exactly as the vector routine does.
func sumSteps(src []float64) float64 {
	var s [step]float64
	for ; len(src) >= step; src = src[step:] {
		for i, v := range src[:step] {
			s[i] += v
		}
	}
	lane := func(i int) float64 { return s[i] + s[i+4] + s[i+8] + s[i+12] }
	return (lane(0) + lane(2)) + (lane(1) + lane(3))
}

// Min returns the least of src and math.MaxFloat64.
func Min(src []float64) float64 {
	least, n := math.MaxFloat64, vectorized(len(src))
	if n > 0 {
		least = minAVX2(src[:n], least)
	}
	for _, v := range src[n:] {
		if v < least {
			least = v
		}
	}
	return least
}

// Max returns the greatest of src and -math.MaxFloat64.
func Max(src []float64) float64 {
	greatest, n := -math.MaxFloat64, vectorized(len(src))
	if n > 0 {
		greatest = maxAVX2(src[:n], greatest)
	}
	for _, v := range src[n:] {
		if v > greatest {
			greatest = v
		}
	}
	return greatest
}

// SumInts adds up src with wrap-around. bits is the OR of all elements, which tells whether the sum can have wrapped.
func SumInts(src []int64) (sum, bits int64) {
	n := vectorized(len(src))
	if n > 0 {
		sum, bits = sumIntsAVX2(src[:n])
	}
	for _, v := range src[n:] {
		sum += v
		bits |= v
	}
	return sum, bits
}

// MinInto lowers each element of dst to the one in src.
func MinInto(dst, src []float64) {
	dst, n := dst[:len(src)], vectorized(len(src))
	if n > 0 {
		minIntoAVX2(dst, src[:n])
	}
	for i := n; i < len(src); i++ {
		if src[i] < dst[i] {
			dst[i] = src[i]
		}
	}
}

// MaxInto raises each element of dst to the one in src.
func MaxInto(dst, src []float64) {
	dst, n := dst[:len(src)], vectorized(len(src))
	if n > 0 {
		maxIntoAVX2(dst, src[:n])
	}
	for i := n; i < len(src); i++ {
		if src[i] > dst[i] {
			dst[i] = src[i]
		}
	}
}

// AddScaled adds weight × src to dst.
func AddScaled(dst, src []float64, weight float64) {
	dst, n := dst[:len(src)], vectorized(len(src))
	if n > 0 {
		addScaledAVX2(dst, src[:n], weight)
	}
	for i := n; i < len(src); i++ {
		dst[i] += float64(weight * src[i]) // the conversion forbids a fused multiply, so processors agree
	}
}

// AddInts adds src to dst, or subtracts it, and returns the OR of its elements as [SumInts] does.
func AddInts(dst, src []int64, subtract bool) (bits int64) {
	dst, n := dst[:len(src)], vectorized(len(src))
	sign := int64(1)
	if subtract {
		sign = -1
	}
	if n > 0 && subtract {
		bits = subtractIntsAVX2(dst, src[:n])
	} else if n > 0 {
		bits = addIntsAVX2(dst, src[:n])
	}
	for i := n; i < len(src); i++ {
		dst[i] += sign * src[i]
		bits |= src[i]
	}
	return bits
}
