package scaling

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"cubist/cube/text"
)

const (
	// A rival is a formula that is at least a twentieth as likely as the best. The band covers some of them.
	rivalCost  = 6
	mostRivals = 4
	// paired is how many growths of each parameter are tried together.
	paired = 3
)

// A Model is a formula for one quantity.
type Model struct {
	// Error is the mean relative error of each point when it is predicted from the others. A [Sum] has none.
	Error float64

	design   *Design
	fits     []fit // the best, and then its rivals
	positive bool  // no value was below zero, so no prediction is

	sum     []summand // takes the place of the best fit, in a [Sum] of so many parts
	parts   int
	floored [][]share // the parts whose formulas can fall below zero
}

// A Prediction is a value with its band, which has the 95% intervals of the formula and of its rivals.
type Prediction struct{ Value, Low, High float64 }

// Fit finds the formula for a value of each run.
func (d *Design) Fit(values []float64) *Model {
	m := &Model{design: d, positive: slices.Min(values) >= 0}
	samples, trial := d.samples(values), new(fit)
	trial.solve(samples, d.one)
	constant, baseline := *trial, trial.crossValidate(samples)
	try := func(columns ...*column) {
		if trial.solve(samples, columns...); trial.cost < constant.cost+rivalCost {
			m.consider(trial)
		}
	}
	m.consider(&constant)
	if len(d.Parameters) == 1 {
		for _, c := range d.single[0] {
			try(d.one, c)
		}
		d.tryTurns(samples, try)
	} else {
		d.tryPairs(samples, try)
	}
	// Growth that predicts left-out points no better than a constant does is an outlier's doing.
	if m.Error = m.fits[0].crossValidate(samples); m.Error > baseline {
		m.fits, m.Error = slices.Insert(m.fits, 0, constant), baseline
	}
	return m
}

func (m *Model) consider(f *fit) {
	at, _ := slices.BinarySearchFunc(m.fits, f.cost, func(kept fit, cost float64) int { return cmp.Compare(kept.cost, cost) })
	if at <= mostRivals && (at == 0 || f.cost < m.fits[0].cost+rivalCost) {
		m.fits = slices.Insert(m.fits, at, *f)[:min(len(m.fits)+1, mostRivals+1)]
		for m.fits[len(m.fits)-1].cost > m.fits[0].cost+rivalCost {
			m.fits = m.fits[:len(m.fits)-1]
		}
	}
}

// tryTurns is for values that fall at first, as in strong scaling: work that is shared out, and a cost that grows.
func (d *Design) tryTurns(samples []sample, try func(...*column)) {
	if len(samples) < advisedValues || samples[1].mean >= samples[0].mean {
		return
	}
	shared := d.single[0][slices.Index(growths, Growth{Above: -1, Below: 1})]
	for _, c := range d.single[0] {
		if c.grows() && c.Term[0].rarity == 0 {
			try(d.one, shared, c)
		}
	}
}

// tryPairs combines the growths that each parameter shows by itself: as a product, as a sum, and as both.
func (d *Design) tryPairs(samples []sample, try func(...*column)) {
	first, second := d.likeliest(0, samples), d.likeliest(1, samples)
	for _, alone := range slices.Concat(first, second) {
		try(d.one, alone)
	}
	for _, a := range first {
		for _, b := range second {
			both := d.times(a, b)
			try(d.one, both)
			try(d.one, a, b)
			try(d.one, a, both)
			try(d.one, b, both)
		}
	}
}

// likeliest returns the growths that best fit all the lines of a parameter, each line with its own coefficients.
func (d *Design) likeliest(k int, samples []sample) (best []*column) {
	var costs []float64
	for _, c := range d.single[k] {
		squares, freedom := 1e-18, 0
		for _, line := range d.lines[k] {
			var w, x, y, xx, xy, yy float64
			for _, at := range line {
				s, v := &samples[at], c.values[at]
				w, x, y = w+s.weight, x+s.weight*v, y+s.weight*s.mean
				xx, xy, yy = xx+s.weight*v*v, xy+s.weight*v*s.mean, yy+s.weight*s.mean*s.mean
				squares, freedom = squares+s.scatter, freedom+s.runs
			}
			xx, xy, yy = xx-x*x/w, xy-x*y/w, yy-y*y/w
			squares, freedom = squares+max(0, yy-xy*xy/xx), freedom-2
		}
		cost := float64(freedom)*math.Log(squares) + c.Term[k].rarity
		if at, _ := slices.BinarySearch(costs, cost); at < paired {
			best, costs = slices.Insert(best, at, c), slices.Insert(costs, at, cost)
		}
	}
	return best[:paired]
}

// Terms returns those of the formula, without the constant.
func (m *Model) Terms() (terms []Term) {
	for _, c := range m.fits[0].columns[1:m.fits[0].n] {
		terms = append(terms, c.Term)
	}
	return terms
}

// Formula writes the model as in "0.5 + 0.012 * p * log2(p)".
func (m *Model) Formula() string {
	summands := m.summands()
	if len(summands) > maxTerms {
		return "the sum of " + text.Count(m.parts, "formula", "formulas")
	}
	var written []string
	for i, s := range summands {
		// The constant of an exact law is left with rounding error.
		if i > 0 || len(summands) == 1 || math.Abs(s.factor) >= 1e-9*m.design.largest(summands[1]) {
			written = append(written, strings.TrimSuffix(fmt.Sprintf("%.4g * %s", s.factor, s.Text(m.design.Parameters)), " * "))
		}
	}
	return strings.ReplaceAll(strings.Join(written, " + "), "+ -", "- ")
}

func (d *Design) largest(s summand) (largest float64) {
	for _, p := range d.Points {
		largest = max(largest, math.Abs(s.factor*s.at(p)))
	}
	return largest
}

// Value is [Model.At] without the band.
func (m *Model) Value(p Point) (value float64) {
	for _, s := range m.summands() {
		value += s.factor * s.at(p)
	}
	if value += m.shortfall(p); m.positive {
		return max(0, value)
	}
	return value
}

// At predicts the value at a point.
func (m *Model) At(p Point) Prediction {
	at := Prediction{Value: m.Value(p), Low: math.Inf(1), High: math.Inf(-1)}
	for i := range m.fits {
		f := &m.fits[i]
		value, spread := f.at(p)
		reach := studentsT(f.freedom) * math.Sqrt(f.variance*spread)
		if i == 0 && m.sum != nil { // it may be off either way by as much as one formula disagrees with it
			value, reach = at.Value, reach+math.Abs(at.Value-value)
		}
		at.Low, at.High = min(at.Low, value-reach), max(at.High, value+reach)
	}
	if m.positive {
		at.Low, at.High = max(0, at.Low), max(0, at.High)
	}
	return at
}

var quantiles sync.Map

// studentsT returns how many standard errors a 95% interval reaches to each side.
func studentsT(freedom int) float64 {
	known, ok := quantiles.Load(freedom)
	if !ok {
		known, _ = quantiles.LoadOrStore(freedom, distuv.StudentsT{Sigma: 1, Nu: float64(freedom)}.Quantile(0.975))
	}
	return known.(float64)
}
