// Command gen writes the AVX2 kernels. Each takes a length that is a multiple of 16.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectors     = 4 // independent accumulators, which hide the latency of an addition
	vectorBytes = 32
	step        = vectors * vectorBytes / 8

	lineBytes = 64
	// aheadBytes is how far ahead sources are fetched. The processor does that by itself only within a page.
	aheadBytes = 2048
)

type instruction func(...operand.Op)

func main() {
	build.ConstraintExpr("!purego")
	fold("sumAVX2", build.VADDPD)
	fold("minAVX2", build.VMINPD)
	fold("maxAVX2", build.VMAXPD)
	sumInts()
	into("minIntoAVX2", build.VMINPD)
	into("maxIntoAVX2", build.VMAXPD)
	addScaled()
	intsInto("addIntsAVX2", build.VPADDQ)
	intsInto("subtractIntsAVX2", build.VPSUBQ)
	arithmetic()
	decisions()
	floats()
	logarithm()
	exponential()
	build.Generate()
}

func declare(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func base(parameter string) reg.Register {
	return build.Load(build.Param(parameter).Base(), build.GP64())
}

// loop emits body once for each vector of src, with a function that addresses that vector in any slice.
func loop(sources []reg.Register, body func(vector int, in func(reg.Register) operand.Mem)) {
	length := build.Load(build.Param("src").Len(), build.GP64())
	index := build.GP64()
	build.XORQ(index, index)
	build.Label("loop")
	build.CMPQ(index, length)
	build.JGE(operand.LabelRef("done"))
	for vector := range vectors {
		at := func(slice reg.Register) operand.Mem {
			return operand.Mem{Base: slice, Index: index, Scale: 8, Disp: vector * vectorBytes}
		}
		for _, slice := range sources {
			if vector*vectorBytes%lineBytes == 0 {
				build.PREFETCHT0(at(slice).Offset(aheadBytes))
			}
		}
		body(vector, at)
	}
	build.ADDQ(operand.Imm(step), index)
	build.JMP(operand.LabelRef("loop"))
	build.Label("done")
}

// broadcast reads straight from memory. build.Load would use an SSE instruction, and one of those among AVX ones stalls
// some processors for longer than a short row takes.
func broadcast(parameter string) reg.VecVirtual {
	argument, err := build.Param(parameter).Resolve()
	if err != nil {
		panic(err)
	}
	vector := build.YMM()
	build.VBROADCASTSD(argument.Addr, vector)
	return vector
}

func zero() reg.VecVirtual {
	vector := build.YMM()
	build.VPXOR(vector, vector, vector)
	return vector
}

// collapse combines every lane of the accumulators into the lowest lane of the result.
func collapse(combine instruction, accumulators ...reg.VecVirtual) reg.Register {
	all, half := accumulators[0], build.XMM()
	for _, other := range accumulators[1:] {
		combine(other, all, all)
	}
	build.VEXTRACTF128(operand.Imm(1), all, half)
	combine(half, all.AsX(), all.AsX())
	build.VUNPCKHPD(all.AsX(), all.AsX(), half)
	combine(half, all.AsX(), all.AsX())
	return all.AsX()
}

func storeInt(vector reg.Register, result string) {
	scalar := build.GP64()
	build.VMOVQ(vector, scalar)
	build.Store(scalar, build.Return(result))
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func fold(name string, combine instruction) {
	declare(name, "func(src []float64, neutral float64) float64")
	src := base("src")
	var accumulators []reg.VecVirtual
	for range vectors {
		accumulators = append(accumulators, broadcast("neutral"))
	}
	loop([]reg.Register{src}, func(vector int, in func(reg.Register) operand.Mem) {
		value := build.YMM()
		build.VMOVUPD(in(src), value)
		// In this order a minimum or maximum keeps the accumulator when the value is NaN.
		combine(accumulators[vector], value, accumulators[vector])
	})
	result := collapse(combine, accumulators...)
	build.VZEROUPPER()
	build.Store(result, build.ReturnIndex(0))
	build.RET()
}

func sumInts() {
	declare("sumIntsAVX2", "func(src []int64) (sum, bits int64)")
	src := base("src")
	sums, bits := []reg.VecVirtual{zero(), zero()}, []reg.VecVirtual{zero(), zero()}
	loop([]reg.Register{src}, func(vector int, in func(reg.Register) operand.Mem) {
		value := build.YMM()
		build.VMOVDQU(in(src), value)
		build.VPADDQ(value, sums[vector%2], sums[vector%2])
		build.VPOR(value, bits[vector%2], bits[vector%2])
	})
	storeInt(collapse(build.VPADDQ, sums...), "sum")
	storeInt(collapse(or, bits...), "bits")
	finish()
}

func or(ops ...operand.Op) { build.VPOR(ops[0], ops[1], ops[2]) }

func into(name string, combine instruction) {
	declare(name, "func(dst, src []float64)")
	dst, src := base("dst"), base("src")
	loop([]reg.Register{src}, func(_ int, in func(reg.Register) operand.Mem) {
		value := build.YMM()
		build.VMOVUPD(in(src), value)
		combine(in(dst), value, value)
		build.VMOVUPD(value, in(dst))
	})
	finish()
}

func addScaled() {
	declare("addScaledAVX2", "func(dst, src []float64, weight float64)")
	dst, src, weight := base("dst"), base("src"), broadcast("weight")
	loop([]reg.Register{src}, func(_ int, in func(reg.Register) operand.Mem) {
		value := build.YMM()
		build.VMULPD(in(src), weight, value)
		build.VADDPD(in(dst), value, value)
		build.VMOVUPD(value, in(dst))
	})
	finish()
}

func intsInto(name string, combine instruction) {
	declare(name, "func(dst, src []int64) (bits int64)")
	dst, src, bits := base("dst"), base("src"), zero()
	loop([]reg.Register{src}, func(_ int, in func(reg.Register) operand.Mem) {
		value, total := build.YMM(), build.YMM()
		build.VMOVDQU(in(src), value)
		build.VMOVDQU(in(dst), total)
		build.VPOR(value, bits, bits)
		combine(value, total, total)
		build.VMOVDQU(total, in(dst))
	})
	storeInt(collapse(or, bits), "bits")
	finish()
}
