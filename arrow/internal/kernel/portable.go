//go:build !amd64 || purego

package kernel

// The constant removes every call to the routines below, which only let the callers compile.
const hasAVX2 = false

var (
	sumAVX2, minAVX2, maxAVX2     func(src []float64, neutral float64) float64
	sumIntsAVX2                   func(src []int64) (sum, bits int64)
	minIntoAVX2, maxIntoAVX2      func(dst, src []float64)
	addScaledAVX2                 func(dst, src []float64, weight float64)
	addIntsAVX2, subtractIntsAVX2 func(dst, src []int64) (bits int64)

	combineAVX2          func(dst, a, b []float64, weight, tolerance float64)
	divideAVX2           func(dst, a, b []float64, zeroByZero float64)
	distanceAVX2         func(dst, src []float64, centre, above, below float64)
	chooseAVX2           func(dst, condition, yes, no []float64)
	floatsAVX2           func(dst []float64, src []int64)
	rootAVX2, finiteAVX2 func(dst, src []float64)
	logAVX2, expAVX2     func(dst, src []float64)

	multiplyAVX2, smallerAVX2, largerAVX2, equalAVX2, unequalAVX2, lessAVX2, atMostAVX2 func(dst, a, b []float64)
)
