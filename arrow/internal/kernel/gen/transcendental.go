package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"cubist/arrow/internal/kernel/series"
)

// These routines take the steps of package series one for one, so they round alike.

var literals = map[uint64]operand.Mem{}

// pattern loads bits where they are used, for routines that have more constants than registers.
func pattern(bits uint64) vector {
	if _, ok := literals[bits]; !ok {
		literals[bits] = build.ConstData(fmt.Sprintf("x%016x", bits), operand.U64(bits))
	}
	all := build.YMM()
	build.VBROADCASTSD(literals[bits], all)
	return all
}

func literal(x float64) vector { return pattern(math.Float64bits(x)) }

func plus(a, b vector) vector  { return apply(build.VADDPD, a, b) }
func minus(a, b vector) vector { return apply(build.VSUBPD, a, b) }
func times(a, b vector) vector { return apply(build.VMULPD, a, b) }
func over(a, b vector) vector  { return apply(build.VDIVPD, a, b) }

func shifted(shift instruction, v vector) vector {
	result := build.YMM()
	shift(operand.U8(series.MantissaBits), v, result)
	return result
}

func polynomial(x vector, coefficients []float64) vector {
	sum := times(x, literal(coefficients[0]))
	for _, c := range coefficients[1:] {
		sum = times(x, plus(sum, literal(c)))
	}
	return sum
}

func logarithm() {
	declare("logAVX2", unarySignature)
	unary(func(x vector) vector {
		tiny := compare(x, less, literal(series.LeastNormal))
		bits := apply(build.VPADDQ, choose(tiny, times(x, literal(1<<series.Lift)), x), pattern(series.One-series.RootOfHalf))
		exponent := apply(build.VORPD, shifted(build.VPSRLQ, bits), literal(0x1p52))
		k := minus(minus(exponent, literal(0x1p52+series.Bias)), and(tiny, literal(series.Lift)))
		f := minus(apply(build.VPADDQ, and(bits, pattern(series.Mantissa)), pattern(series.RootOfHalf)), literal(1))
		s, half := over(f, plus(f, literal(2))), times(times(f, f), literal(0.5))
		z := times(s, s)
		w := times(z, z)
		rest := plus(times(z, plus(polynomial(w, series.LogOdd), literal(series.LogFirst))), polynomial(w, series.LogEven))
		small := plus(times(s, plus(half, rest)), times(k, literal(series.Ln2Low)))
		result := plus(plus(minus(small, half), f), times(k, literal(series.Ln2High)))
		result = undefinedIf(compare(x, equal, literal(0)), plus(result, minus(x, x)))
		return unless(compare(x, less, literal(0)), result)
	})
}

func exponential() {
	declare("expAVX2", unarySignature)
	round := func(x vector) vector { return minus(plus(x, literal(series.Rounder)), literal(series.Rounder)) }
	power := func(k vector) vector { return shifted(build.VPSLLQ, plus(k, literal(series.Rounder+series.Bias))) }
	unary(func(x vector) vector {
		x = apply(build.VMAXPD, literal(-series.ExpLimit), apply(build.VMINPD, literal(series.ExpLimit), x))
		k := round(times(x, literal(math.Log2E)))
		high, low := minus(x, times(k, literal(series.Ln2High))), times(k, literal(series.Ln2Low))
		r := minus(high, low)
		c := minus(r, polynomial(times(r, r), series.ExpTerms))
		y := minus(literal(1), minus(minus(low, over(times(r, c), minus(literal(2), c))), high))
		half := round(times(k, literal(0.5)))
		return times(times(y, power(half)), power(minus(k, half)))
	})
}
