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
)
