package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

// The predicates of VCMPPD.
const (
	equal operand.U8 = iota
	less
	atMost
	unordered
	unequal
)

// apply emits an instruction into a new register. The operands are in the order of the arithmetic.
func apply(op instruction, a, b vector) vector {
	result := build.YMM()
	op(b, a, result)
	return result
}

func and(a, b vector) vector { return apply(build.VANDPD, a, b) }

// unless returns zero where a mask is set.
func unless(mask, v vector) vector { return apply(build.VANDNPD, mask, v) }

// undefinedIf returns NaN where a mask is set.
func undefinedIf(mask, v vector) vector { return apply(build.VORPD, mask, v) }

func compare(a vector, predicate operand.U8, b vector) vector {
	mask := build.YMM()
	build.VCMPPD(predicate, b, a, mask)
	return mask
}

func choose(mask, yes, no vector) vector {
	result := build.YMM()
	build.VBLENDVPD(mask, yes, no, result)
	return result
}

func constant(bits uint64) vector {
	scalar, all := build.GP64(), build.YMM()
	build.MOVQ(operand.U64(bits), scalar)
	build.VMOVQ(scalar, all.AsX())
	build.VPBROADCASTQ(all.AsX(), all)
	return all
}

// elementwise finishes a routine that stores a function of src and other slices in dst.
func elementwise(others []string, of func(in ...vector) vector) {
	dst, sources := base("dst"), []reg.Register{base("src")}
	for _, name := range others {
		sources = append(sources, base(name))
	}
	loop(sources, func(_ int, in func(reg.Register) operand.Mem) {
		var values []vector
		for _, source := range sources {
			value := build.YMM()
			build.VMOVUPD(in(source), value)
			values = append(values, value)
		}
		build.VMOVUPD(of(values...), in(dst))
	})
	finish()
}

func unary(of func(x vector) vector) {
	elementwise(nil, func(in ...vector) vector { return of(in[0]) })
}

func binary(of func(a, b vector) vector) {
	elementwise([]string{"other"}, func(in ...vector) vector { return of(in[0], in[1]) })
}

const (
	unarySignature  = "func(dst, src []float64)"
	binarySignature = "func(dst, src, other []float64)"
)

func arithmetic() {
	declare("combineAVX2", "func(dst, src, other []float64, weight, tolerance float64)")
	weight, tolerance, magnitude := broadcast("weight"), broadcast("tolerance"), constant(math.MaxInt64)
	binary(func(a, b vector) vector {
		b = apply(build.VMULPD, b, weight)
		sum := apply(build.VADDPD, a, b)
		share := func(v vector) vector { return apply(build.VMULPD, and(v, magnitude), tolerance) }
		return unless(compare(and(sum, magnitude), less, apply(build.VADDPD, share(a), share(b))), sum)
	})

	declare("multiplyAVX2", binarySignature)
	zeros := zero()
	binary(func(a, b vector) vector { return unless(compare(a, equal, zeros), apply(build.VMULPD, a, b)) })

	declare("divideAVX2", "func(dst, src, other []float64, zeroByZero float64)")
	zeros, zeroByZero := zero(), broadcast("zeroByZero")
	binary(func(a, b vector) vector {
		byZero := undefinedIf(compare(a, unequal, zeros), zeroByZero)
		return choose(compare(b, equal, zeros), byZero, apply(build.VDIVPD, a, b))
	})

	declare("rootAVX2", unarySignature)
	zeros = zero()
	unary(func(x vector) vector {
		root := build.YMM()
		build.VSQRTPD(x, root)
		return unless(compare(x, less, zeros), root)
	})

	declare("finiteAVX2", unarySignature)
	unary(func(x vector) vector { return apply(build.VADDPD, x, apply(build.VSUBPD, x, x)) })

	declare("distanceAVX2", "func(dst, src []float64, centre, above, below float64)")
	zeros, centre, above, below := zero(), broadcast("centre"), broadcast("above"), broadcast("below")
	unary(func(x vector) vector {
		d := apply(build.VSUBPD, x, centre)
		return apply(build.VADDPD, apply(build.VMULPD, d, choose(d, below, above)), zeros)
	})
}

func decisions() {
	for i, name := range []string{"equalAVX2", "lessAVX2", "atMostAVX2", "unequalAVX2"} {
		declare(name, binarySignature)
		one, predicate := constant(math.Float64bits(1)), []operand.U8{equal, less, atMost, unequal}[i]
		binary(func(a, b vector) vector { return and(compare(a, predicate, b), one) })
	}
	for i, name := range []string{"smallerAVX2", "largerAVX2"} {
		declare(name, binarySignature)
		pick := []instruction{build.VMINPD, build.VMAXPD}[i]
		binary(func(a, b vector) vector { return undefinedIf(compare(a, unordered, b), apply(pick, a, b)) })
	}
	declare("chooseAVX2", "func(dst, src, yes, no []float64)")
	zeros := zero()
	elementwise([]string{"yes", "no"}, func(in ...vector) vector {
		return choose(compare(in[0], unequal, zeros), in[1], in[2])
	})
}

// floats converts integers, for which AVX2 has no instruction. Each half of one becomes the mantissa of a float with a
// fixed exponent. Taking the offsets out is exact, so only the last addition rounds.
func floats() {
	declare("floatsAVX2", "func(dst []float64, src []int64)")
	lowBits, highBits := constant(math.Float64bits(0x1p52)), constant(math.Float64bits(0x1p84+0x1p63))
	offset := constant(math.Float64bits(0x1p84 + 0x1p63 + 0x1p52))
	unary(func(x vector) vector {
		low, high := build.YMM(), build.YMM()
		build.VPBLENDD(operand.U8(0b01010101), x, lowBits, low)
		build.VPSRLQ(operand.U8(32), x, high)
		return apply(build.VADDPD, apply(build.VSUBPD, apply(build.VXORPD, high, highBits), offset), low)
	})
}
