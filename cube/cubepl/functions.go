package cubepl

import (
	"math"

	"cubist/arrow"
	"cubist/cube"
)

type function struct {
	op     op
	of     func(dst, src []float64)
	detail string
}

func numeric(of func(float64) float64, detail string) function {
	return vectorized(func(dst, src []float64) {
		for i, x := range src {
			dst[i] = of(x)
		}
	}, detail)
}

func vectorized(of func(dst, src []float64), detail string) function {
	return function{op: opFunction, of: of, detail: detail}
}

// bySign scales positive numbers by one factor, and negative ones by another.
func bySign(positive, negative float64) func(dst, src []float64) {
	return func(dst, src []float64) { arrow.Distance(dst, src, 0, positive, negative) }
}

// raise takes numbers to a positive whole exponent. It overwrites squares.
func raise(dst, src, squares []float64, exponent int) {
	arrow.Repeat(dst, 1)
	for ; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			arrow.Multiply(dst, dst, src)
		}
		if exponent > 1 {
			arrow.Multiply(squares, src, src)
			src = squares
		}
	}
}

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

var functions = map[string]function{
	"abs":   vectorized(bySign(1, -1), "absolute value"),
	"sgn":   numeric(sign, "sign: -1, 0 or 1"),
	"pos":   vectorized(bySign(1, 0), "the number if it is positive, or else 0"),
	"neg":   vectorized(bySign(0, 1), "the number if it is negative, or else 0"),
	"floor": numeric(math.Floor, "round down"),
	"ceil":  numeric(math.Ceil, "round up"),
	"sqrt":  vectorized(arrow.Root, "square root"),
	"log":   vectorized(arrow.Log, "natural logarithm"),
	"exp":   vectorized(arrow.Exp, "e to the power of a number"),
	"sin":   numeric(math.Sin, "sine"),
	"cos":   numeric(math.Cos, "cosine"),
	"tan":   numeric(math.Tan, "tangent"),
	"asin":  numeric(math.Asin, "inverse sine"),
	"acos":  numeric(math.Acos, "inverse cosine"),
	"atan":  numeric(math.Atan, "inverse tangent"),

	"min":       {op: opMin, detail: "the smaller of two numbers"},
	"max":       {op: opMax, detail: "the larger of two numbers"},
	"random":    {op: opRandom, detail: "a number between 0 and the argument"},
	"sizeof":    {op: opSizeof, detail: "the number of elements of a variable"},
	"defined":   {op: opDefined, detail: "1 if a variable is known"},
	"lowercase": {op: opText, detail: "text in lower case"},
	"uppercase": {op: opText, detail: "text in upper case"},
	"env":       {op: opText}, // always empty
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func isUndefined(x float64) bool { return math.IsNaN(finite(x)) }

// finite makes an infinity undefined.
func finite(x float64) float64 {
	if math.IsInf(x, 0) {
		return cube.Undefined
	}
	return x
}

// arithmetic applies a binary operator. zeroByZero is the value of 0/0.
func arithmetic(op op, a, b, zeroByZero float64) float64 {
	switch op {
	case opAdd:
		return a + b
	case opSubtract:
		return arrow.Sum.Combine(a, b, -1)
	case opMultiply:
		if a == 0 {
			return 0
		}
		return a * b
	case opDivide:
		if b != 0 {
			return a / b
		} else if a == 0 {
			return zeroByZero
		}
		return cube.Undefined
	case opPower:
		return finite(math.Pow(a, b))
	case opMin:
		return min(a, b)
	case opMax:
		return max(a, b)
	case opEqual:
		return truth(a == b)
	case opUnequal, opXor:
		return truth(a != b)
	case opLess:
		return truth(a < b)
	case opGreater:
		return truth(a > b)
	case opAtMost:
		return truth(a <= b)
	case opAtLeast:
		return truth(a >= b)
	case opAnd:
		return a * b
	}
	return max(a, b) // opOr
}

// arithmeticOver is arithmetic on whole columns.
func arithmeticOver(op op, dst, a, b []float64, zeroByZero float64) {
	switch op {
	case opAdd:
		arrow.Count.Add(dst, a, b, 1)
	case opSubtract:
		arrow.Sum.Add(dst, a, b, -1)
	case opMultiply, opAnd:
		arrow.Multiply(dst, a, b)
	case opDivide:
		arrow.Divide(dst, a, b, zeroByZero)
	case opMin:
		arrow.Smaller(dst, a, b)
	case opMax, opOr:
		arrow.Larger(dst, a, b)
	case opEqual:
		arrow.Equal(dst, a, b)
	case opUnequal, opXor:
		arrow.Unequal(dst, a, b)
	case opLess:
		arrow.Less(dst, a, b)
	case opGreater:
		arrow.Less(dst, b, a)
	case opAtMost:
		arrow.AtMost(dst, a, b)
	case opAtLeast:
		arrow.AtMost(dst, b, a)
	default:
		for i := range dst {
			dst[i] = arithmetic(op, a[i], b[i], zeroByZero)
		}
	}
}
