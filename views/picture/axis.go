package picture

import (
	"math"

	"cubist/cube/stats"
)

// An axis maps a range of values to a stretch of pixels, which may run backwards.
type axis struct{ low, high, from, to float64 }

// around returns the range of some values with a little room, and at least of a given width.
func around(s stats.Summary, least float64) axis {
	// Three digits tell the ticks apart, and noise does not look like a spread.
	width := max(least, 1.1*(s.Max-s.Min), 0.05*max(s.Max, -s.Min))
	if width == 0 {
		width = 1
	}
	middle := s.Min/2 + s.Max/2
	return axis{low: middle - width/2, high: middle + width/2}
}

func (a axis) at(v float64) float64 { return a.from + (a.to-a.from)*(v-a.low)/(a.high-a.low) }

// ticks returns round values that are at least some pixels apart.
func (a axis) ticks(apart float64) (ticks []float64) {
	step := RoundUp((a.high - a.low) * apart / max(apart, math.Abs(a.to-a.from)))
	for i := math.Ceil(a.low / step); i*step <= a.high && stats.Defined(i*step) && len(ticks) < 100; i++ {
		ticks = append(ticks, i*step)
	}
	return ticks
}

// RoundUp returns the next of 1, 2, 5, 10, 20 and so on.
func RoundUp(v float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(v)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= v {
			return factor * power
		}
	}
	return 10 * power
}

// gridLines rules a vertical axis between two offsets, and names its ticks on the left.
func (p *Picture) gridLines(y axis, left, right float64, format func(float64) string) {
	for _, tick := range y.ticks(32) {
		p.rectangle(left, math.Round(y.at(tick)), right-left, 1, p.Theme.Line)
		p.label(left-6, y.at(tick)+4, "end", p.Theme.Faint, format(tick))
	}
}
