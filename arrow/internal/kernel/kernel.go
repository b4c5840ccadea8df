// Package kernel holds the inner loops of the reductions.
//
// Each function hands the longest prefix it can to a vector routine and finishes the rest itself, which is all of it
// on a processor without AVX2. No slice needs to be aligned. Minima and maxima pass over NaN.
package kernel

import "math"

//go:generate go run ./gen -out avx2_amd64.s -stubs avx2_amd64.go -pkg kernel

// vectorized returns how many of n elements the vector routines take.
func vectorized(n int) int {
	if !hasAVX2 {
		return 0
	}
	return n &^ 15
}

// Sum adds up src.
func Sum(src []float64) float64 {
	var a, b, c, d float64
	if n := vectorized(len(src)); n > 0 {
		a, src = sumAVX2(src[:n], 0), src[n:]
	}
	for ; len(src) >= 4; src = src[4:] {
		a, b, c, d = a+src[0], b+src[1], c+src[2], d+src[3]
	}
	for _, v := range src {
		b += v
	}
	return (a + b) + (c + d)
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
