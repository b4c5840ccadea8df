package chart

import (
	"math"
	"regexp"
	"time"

	"cubist/cube/text"
	"cubist/views/picture"
)

// An Axis maps values to a side of the plot.
type Axis struct {
	Title     string
	Low, High float64
	Log       bool
	Ticks     []Tick // where they crowd, the earlier ones stay
}

// A Tick is a value that an axis names.
type Tick struct {
	At    float64
	Label string
}

// share returns where a value lies, from 0 at Low to 1 at High.
func (a *Axis) share(v float64) float64 {
	switch {
	case a.Low == a.High:
		return 0.5
	case a.Log:
		return math.Log(max(v, math.SmallestNonzeroFloat64)/a.Low) / math.Log(a.High/a.Low)
	}
	return (v - a.Low) / (a.High - a.Low)
}

// At returns the value at a share of the axis.
func (a *Axis) At(share float64) float64 {
	if a.Log {
		return a.Low * math.Pow(a.High/a.Low, share)
	}
	return a.Low + share*(a.High-a.Low)
}

const roundTicks = 5 // about

var spareZeros = regexp.MustCompile(`\.0*$|(\.\d*[1-9])0+$`)

func roundLabel(v float64, unit string) string {
	q := text.Readable(v, unit)
	if q.Number = spareZeros.ReplaceAllString(q.Number, "$1"); v == 0 {
		return "0"
	}
	return q.String()
}

// Linear returns an axis that ends at round values beyond some others.
func Linear(low, high float64, unit string) Axis {
	if low == high {
		high = low + max(1, math.Abs(low))
	}
	step := picture.RoundUp((high - low) / roundTicks)
	first, last := math.Floor(low/step), math.Ceil(high/step)
	a := Axis{Low: first * step, High: last * step}
	for i := range int(min(last-first, 2*roundTicks)) + 1 {
		at := (first + float64(i)) * step
		a.Ticks = append(a.Ticks, Tick{at, roundLabel(at, unit)})
	}
	return a
}

// Logarithmic returns an axis that ends at powers of a base, beyond some positive values.
func Logarithmic(low, high, base float64, unit string) Axis {
	const rounding = 1e-9
	first, last := math.Floor(math.Log(low)/math.Log(base)+rounding), math.Ceil(math.Log(high)/math.Log(base)-rounding)
	a := Axis{Low: math.Pow(base, first), High: math.Pow(base, last), Log: true}
	for power := first; power <= last; power += math.Ceil((last - first + 1) / (roundTicks + 3)) {
		a.Ticks = append(a.Ticks, Tick{math.Pow(base, power), roundLabel(math.Pow(base, power), unit)})
	}
	return a
}

// Dates returns an axis of Unix seconds, with ticks at whole minutes, hours, days or months of local time.
func Dates(from, to time.Time) Axis {
	const day, most = 24 * time.Hour, 9
	from, to = from.Local(), to.Local()
	a, span := Axis{Low: float64(from.Unix()), High: float64(to.Unix())}, to.Sub(from)
	at, layout := time.Date(from.Year(), from.Month(), 1, 0, 0, 0, 0, time.Local), "Jan 2006"
	next := func() time.Time { return at.AddDate(0, 1+int(span/(31*day*most)), 0) }
	if span <= 120*day {
		at, layout = at.AddDate(0, 0, from.Day()-1), "Jan 2"
		next = func() time.Time { return at.AddDate(0, 0, 1+int(span/(day*most))) }
	}
	for _, minutes := range []time.Duration{1, 5, 15, 60, 180, 360} {
		if step := minutes * time.Minute; span <= most*step {
			layout, next = "Jan 2 15:04", func() time.Time { return at.Add(step) }
			break
		}
	}
	for ; !at.After(to); at = next() {
		if !at.Before(from) {
			a.Ticks = append(a.Ticks, Tick{float64(at.Unix()), at.Format(layout)})
		}
	}
	if a.Ticks == nil {
		a.Ticks = []Tick{{a.Low, from.Format(layout)}}
	}
	return a
}
