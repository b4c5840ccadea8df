package arrow

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// An integer takes two lanes, low + high × 2^26, because hardware counters of large runs pass both 2^53 and 2^63.
// Sums of up to 2^27 such values are exact. The high lane is nil when all sums are exact without it.
const (
	lowBits  = 26
	highUnit = 1 << lowBits
)

// wide is an integer in its two lanes.
type wide struct{ low, high float64 }

func (w *wide) add(v int64, weight float64) {
	w.low += float64(v&(highUnit-1)) * weight
	w.high += float64(v>>lowBits) * weight
}

// carry brings the low lane back into its range.
func (w *wide) carry() {
	carried := math.Floor(w.low / highUnit)
	w.low, w.high = w.low-carried*highUnit, w.high+carried
}

// cannotWrap reports whether n values, whose OR is given, add up within int64.
func cannotWrap(or int64, n int) bool { return bits.Len64(uint64(or))+bits.Len(uint(n)) < 64 }

// integers joins two lanes into a vector, and drops the high one if it can.
func integers(n int, low, high []float64) Vector {
	var magnitude float64
	for i, h := range high {
		magnitude += math.Abs(low[i] + h*highUnit)
	}
	if magnitude < 1<<50 {
		Count.Into(low, high, highUnit)
		high = nil
	}
	return Vector{n, []Lane{{Count, low}, {Count, high}}}
}

// IntegerAt returns the nearest float64 to element i of a vector that an integer table was reduced to.
func IntegerAt(v Vector, i int) float64 { return v.Lanes[0].At(i) + v.Lanes[1].At(i)*highUnit }

// AppendInteger appends every digit of the element that [IntegerAt] rounds.
func AppendInteger(text []byte, v Vector, i int) []byte {
	value, low, high := IntegerAt(v, i), v.Lanes[0].At(i), v.Lanes[1].At(i)
	switch {
	case low != math.Trunc(low) || high != math.Trunc(high) || math.IsInf(value, 0): // scaled by a fractional weight
		return strconv.AppendFloat(text, value, 'g', -1, 64)
	case math.Abs(value) < 1<<53:
		return strconv.AppendInt(text, int64(value), 10)
	}
	exact := new(big.Float).SetPrec(128).SetFloat64(high * highUnit)
	return exact.Add(exact, big.NewFloat(low)).Append(text, 'f', 0)
}
