package text

import (
	"math"
	"strconv"
	"strings"
)

// Dash stands for a number that is undefined.
const Dash = "–"

// A Quantity is a number rounded for reading, and the unit that it is then in.
type Quantity struct{ Number, Unit string }

func (q Quantity) String() string {
	if q.Unit == "" || q.Unit == "%" || q.Unit == "×" {
		return q.Number + q.Unit
	}
	return q.Number + " " + q.Unit
}

// A ladder is a unit at each power of 1000, and which step is the plain one.
type ladder struct {
	steps []string
	plain int
}

var (
	// Long times are multiples of seconds: they are sums over threads, where "3 days" would mislead.
	seconds = ladder{[]string{"ns", "µs", "ms", "s", "ks", "Ms", "Gs"}, 3}
	volume  = ladder{[]string{"B", "kB", "MB", "GB", "TB", "PB", "EB"}, 0}
	counts  = ladder{[]string{"", "k", "M", "G", "T", "P", "E"}, 0}
)

// Symbol returns the short form of a metric's unit, which is "" for a count.
func Symbol(unit string) string {
	switch strings.ToLower(strings.TrimSpace(unit)) {
	case "sec", "s", "second", "seconds":
		return "s"
	case "bytes", "byte":
		return "B"
	case "occ", "#", "", "count":
		return ""
	}
	return unit
}

// Readable rounds a value to three digits, in the multiple of its unit that suits it.
func Readable(v float64, unit string) Quantity {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return Quantity{Number: Dash}
	}
	l, symbol, suffix := counts, Symbol(unit), ""
	switch symbol {
	case "s":
		l = seconds
	case "B":
		l = volume
	default:
		suffix = symbol
	}
	step, scaled := l.plain, v
	// Seconds and counts read better as 12,345 than as 12.3 k.
	if magnitude := math.Abs(v); symbol == "B" || magnitude >= 99_999.5 {
		for ; math.Abs(scaled) >= 999.5 && step < len(l.steps)-1; step++ {
			scaled /= 1000
		}
	}
	for ; scaled != 0 && math.Abs(scaled) < 0.9995 && step > 0; step-- {
		scaled *= 1000
	}
	whole := step == 0 && l.plain == 0 && v == math.Trunc(v)
	return Quantity{threeDigits(scaled, whole), strings.TrimSpace(l.steps[step] + " " + suffix)}
}

func threeDigits(v float64, whole bool) string {
	switch magnitude := math.Abs(v); {
	case v == 0:
		return "0"
	case magnitude >= 1e6 || magnitude < 0.001:
		return strconv.FormatFloat(v, 'e', 2, 64)
	case whole || magnitude >= 99.95:
		return Grouped(strconv.FormatFloat(v, 'f', 0, 64))
	case magnitude >= 9.995:
		return strconv.FormatFloat(v, 'f', 1, 64)
	case magnitude >= 0.9995:
		return strconv.FormatFloat(v, 'f', 2, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// Percent rounds a percentage. One that is too small to show does not pass for zero.
func Percent(v float64) Quantity {
	switch magnitude := math.Abs(v); {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return Quantity{Number: Dash}
	case v > 0 && v < 0.005:
		return Quantity{"<0.01", "%"}
	case v < 0 && v > -0.005:
		return Quantity{">-0.01", "%"}
	case v != 0 && magnitude < 0.9995:
		return Quantity{strconv.FormatFloat(v, 'f', 2, 64), "%"}
	}
	return Quantity{threeDigits(v, false), "%"}
}

// Signed marks a quantity as a change: a positive one gets a plus sign.
func (q Quantity) Signed() Quantity {
	switch {
	case strings.HasPrefix(q.Number, "<"):
		q.Number = "<+" + q.Number[1:]
	case q.Number != "0" && q.Number != "" && q.Number[0]-'0' < 10:
		q.Number = "+" + q.Number
	}
	return q
}
