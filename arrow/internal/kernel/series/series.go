// Package series has a logarithm and an exponential without branches, which the vector kernels follow step by step.
// Unlike those of package math, they give the same bits on every processor.
//
// The method and the coefficients are those of Sun's fdlibm, whose error is below one unit in the last place. Each
// product is converted, so that the compiler does not fuse it with a sum.
//
// The notice of fdlibm: Copyright (C) 1993, 2004 by Sun Microsystems, Inc. All rights reserved. Developed at SunPro, a Sun
// Microsystems, Inc. business. Permission to use, copy, modify, and distribute this software is freely granted,
// provided that this notice is preserved.
package series

import "math"

// The layout of a float64.
const (
	MantissaBits = 52
	Mantissa     = 1<<MantissaBits - 1
	Bias         = 1023
	One          = Bias << MantissaBits
	RootOfHalf   = 0x3fe6a09e << 32
	LeastNormal  = 0x1p-1022
	Lift         = 54       // so many doublings make any number normal
	Rounder      = 0x1.8p52 // adding it leaves a whole number in the lowest bits
)

// The constants of the series. Ln2High is short enough for its multiples to be exact.
const (
	Ln2High  = 6.93147180369123816490e-01
	Ln2Low   = 1.90821492927058770002e-10
	LogFirst = 6.666666666666735130e-01
	ExpLimit = 750 // past it, every result overflows or vanishes
)

// Coefficients, from the highest power down to the first.
var (
	LogOdd   = []float64{1.479819860511658591e-01, 1.818357216161805012e-01, 2.857142874366239149e-01}
	LogEven  = []float64{1.531383769920937332e-01, 2.222219843214978396e-01, 3.999999999940941908e-01}
	ExpTerms = []float64{
		4.13813679705723846039e-08, -1.65339022054652515390e-06, 6.61375632143793436117e-05,
		-2.77777777770155933842e-03, 1.66666666666666657415e-01,
	}
)

func polynomial(x float64, coefficients []float64) float64 {
	sum := float64(x * coefficients[0])
	for _, c := range coefficients[1:] {
		sum = float64(x * (sum + c))
	}
	return sum
}

// Log returns the natural logarithm of a positive, finite number.
func Log(x float64) float64 {
	lifted := 0
	if x < LeastNormal {
		x, lifted = x*(1<<Lift), Lift
	}
	// x is 2^k × (1 + f), with 1 + f between √½ and √2.
	bits := math.Float64bits(x) + One - RootOfHalf
	k, f := float64(int(bits>>MantissaBits)-Bias-lifted), math.Float64frombits(bits&Mantissa+RootOfHalf)-1
	s, half := f/(f+2), float64(f*f*0.5)
	z := float64(s * s)
	w := float64(z * z)
	rest := float64(z*(polynomial(w, LogOdd)+LogFirst)) + polynomial(w, LogEven)
	return float64(s*(half+rest)) + float64(k*Ln2Low) - half + f + float64(k*Ln2High)
}

// Exp returns e to the power of x.
func Exp(x float64) float64 {
	x = max(-ExpLimit, min(ExpLimit, x))
	k := math.RoundToEven(x * math.Log2E)
	high, low := x-float64(k*Ln2High), float64(k*Ln2Low)
	r := high - low
	c := r - polynomial(r*r, ExpTerms)
	y := 1 - (low - r*c/(2-c) - high)
	half := math.RoundToEven(k * 0.5) // 2^k itself may be out of range
	return y * powerOfTwo(half) * powerOfTwo(k-half)
}

func powerOfTwo(k float64) float64 {
	return math.Float64frombits(math.Float64bits(k+(Rounder+Bias)) << MantissaBits)
}
