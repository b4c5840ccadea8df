package explore

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cubist/cube"
	"cubist/cube/compare"
	"cubist/cube/stats"
	"cubist/cube/text"
	"cubist/views/view"
)

// Compared is what a row has in a comparison. Where rows are aligned, its own reading is the difference.
type Compared struct {
	Cells   []Cell // by side
	Ratio   string
	State   compare.State
	Verdict Verdict
}

// A Cell is the value of one side.
type Cell struct {
	Text, Exact string
	Spread      string // of repetitions
}

// A Verdict says which way a value has changed. It is "" if it has not, or if that cannot be told.
type Verdict string

// The verdicts.
const (
	More  Verdict = "more"
	Less  Verdict = "less"
	Noise Verdict = "noise" // within the spread of repetitions
)

func verdictOn(p compare.Pair) Verdict {
	switch difference := p.Difference(); {
	case p.WithinSpread():
		return Noise
	case difference > 0:
		return More
	case difference < 0:
		return Less
	}
	return ""
}

// ratioOf rounds a ratio, or says why there is none.
func ratioOf(p compare.Pair) string {
	switch ratio := p.Ratio(); {
	case p.State() != compare.Kept:
		return string(p.State())
	case math.IsInf(ratio, 0):
		return "from 0"
	case math.IsNaN(ratio) || p.Before.Absent:
		return text.Dash
	case p.Difference() == 0:
		return "same"
	case ratio != 0 && math.Abs(ratio) < 0.01 || math.Abs(ratio) >= 9999.5:
		return shortExponent.Replace(strconv.FormatFloat(ratio, 'e', 0, 64)) + "×"
	case math.Abs(ratio) < 9.995:
		return strconv.FormatFloat(ratio, 'f', 2, 64) + "×"
	default:
		return text.Readable(ratio, "").Number + "×"
	}
}

// shortExponent keeps a ratio within its column.
var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// spreadOf returns the standard deviation of repetitions as a share of their mean.
func spreadOf(v compare.Value) string {
	share := 100 * v.Deviation / math.Abs(v.Mean)
	switch {
	case v.Runs < 2 || !stats.Defined(share):
		return ""
	case share > 0 && share < 0.95:
		return fmt.Sprintf("±%.1f%%", share)
	}
	return fmt.Sprintf("±%.0f%%", share)
}

func describeValue(v compare.Value, unit string) string {
	if v.Absent {
		return text.Dash
	}
	return strings.TrimSpace(text.Readable(v.Mean, unit).String() + " " + spreadOf(v))
}

// describePair returns a line such as "A 2.00 s → B 3.00 s · 1.50×".
func (s *Session) describePair(p compare.Pair, unit string) string {
	line := fmt.Sprintf("%s %s → %s %s · %s",
		s.view.Baseline, describeValue(p.Before, unit), s.view.Subject, describeValue(p.After, unit), ratioOf(p))
	if p.WithinSpread() {
		line += ", within the spread"
	}
	return line
}

// columns reads the values of all sides in a pane's mode.
type columns struct {
	s      *Session
	gauges []gauge // by side
}

func (s *Session) columns(axis view.Axis) *columns {
	c := &columns{s: s}
	for _, l := range s.sides() {
		c.gauges = append(c.gauges, s.gauge(axis, l))
	}
	return c
}

// titles heads all columns, of which the last two are the difference and the ratio.
func (c *columns) titles() []string {
	before, after := c.s.view.Baseline, c.s.view.Subject
	return slices.Concat(c.s.c.Letters, []string{after + " − " + before, after + " / " + before})
}

// valueOf returns a side's value in the mode.
func (c *columns) valueOf(side int, id cube.ID, v value) compare.Value {
	g, found := c.gauges[side], v.series.(*compare.Series).Side(side).Value(v.at)
	if g.bounds != nil && !found.Absent {
		mean := g.number(id, found.Mean)
		found.Deviation = magnitude(g.number(id, found.Mean+found.Deviation) - mean)
		found.Mean, found.Min, found.Max = mean, g.number(id, found.Min), g.number(id, found.Max)
	}
	return found
}

func (c *columns) pair(id cube.ID, v value) compare.Pair {
	return compare.Pair{Before: c.valueOf(c.s.c.Baseline, id, v), After: c.valueOf(c.s.c.Subject, id, v)}
}

// fill completes a row that has been read through a lens.
func (c *columns) fill(row *Row, v value, l lens) {
	pair, percent := c.pair(row.ID, v), c.gauges[0].bounds != nil
	row.State = pair.State()
	for side, g := range c.gauges {
		if l != plain && l != g.lens {
			continue
		}
		reading, found := g.read(row.ID, v), c.valueOf(side, row.ID, v)
		if l == plain {
			row.Cells = append(row.Cells, Cell{g.fitted(row.ID, reading).String(), reading.Exact, spreadOf(found)})
		} else {
			row.Note = strings.TrimSpace(row.Note + " " + spreadOf(found))
		}
		switch row.Detail += "\n" + c.s.letter(g.lens); {
		case found.Absent:
			row.Detail += " does not have it"
		case found.Runs > 1:
			unit := either(percent, "%", g.unit(row.ID))
			row.Detail += fmt.Sprintf(": mean of %d runs from %s to %s, standard deviation %s", found.Runs,
				text.Readable(found.Min, unit), text.Readable(found.Max, unit), text.Readable(found.Deviation, unit))
		default:
			row.Detail += ": " + either(reading.Exact == "", "no value", reading.Exact)
		}
	}
	if l != plain {
		return
	}
	if row.Ratio, row.Verdict = ratioOf(pair), verdictOn(pair); row.Verdict == Noise {
		row.Detail += "\nThe difference is within the spread of the runs"
	}
	if row.Quantity = c.s.absoluteGauge(c.gauges[0].axis, plain).fitted(row.ID, row.Reading); percent {
		row.Exact, row.Quantity = string(cube.AppendNumber(nil, pair.Difference())), text.Percent(pair.Difference())
		if c.gauges[0].exact && row.Exact != "" {
			row.Number = row.Exact
		}
		row.Quantity, row.Share = row.Signed(), 0
		if row.Exact != "" {
			row.Unit, row.Share = "pp", max(-1, min(1, pair.Difference()/100))
		}
	}
	if pair.Before.Absent && pair.After.Absent {
		row.Quantity = text.Quantity{Number: text.Dash}
	}
}

// fitted keeps one digit of a value that is too small for any multiple of its unit, so that it fits a column.
func (g gauge) fitted(id cube.ID, r Reading) text.Quantity {
	if g.exact || g.bounds != nil || !strings.Contains(r.Number, "e-") {
		return r.Quantity
	}
	v, _ := strconv.ParseFloat(r.Exact, 64) // it was written from one
	q := text.Quantity{Number: strconv.FormatFloat(v, 'e', 0, 64), Unit: text.Symbol(g.unit(id))}
	if g.signed {
		return q.Signed()
	}
	return q
}

// copy returns the exact numbers of all columns between tabs, and their unit.
func (c *columns) copy(id cube.ID, v value) (numbers, unit string) {
	cells := make([]string, len(c.gauges)+2)
	if v.series == nil {
		return strings.Join(cells, "\t"), ""
	}
	for side, g := range c.gauges {
		cells[side] = g.read(id, v).Exact
	}
	pair := c.pair(id, v)
	for i, number := range []float64{pair.Difference(), pair.Ratio()} {
		if stats.Defined(number) {
			cells[len(c.gauges)+i] = string(cube.AppendNumber(nil, number))
		}
	}
	return strings.Join(cells, "\t"), either(c.gauges[0].bounds != nil, "%", text.Symbol(c.gauges[0].unit(id)))
}
