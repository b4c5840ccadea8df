package behaviour

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"cubist/cube"
	"cubist/cube/stats"
)

// A Component is a mix of functions along which the members differ most.
type Component struct {
	Share    float64   // of all variance
	Scores   []float64 // by member, in the metric's unit, around a mean of zero
	Loadings []Loading // the heaviest first, which is positive
}

// A Loading is the weight of a function in a component. The squares of all add up to 1.
type Loading struct {
	Region cube.ID // None for a pool of small functions
	Weight float64
}

// components returns the first two principal components, and leaves the table centred. Columns are not scaled to
// one variance: they share a unit, and that would let the noise of small functions take over.
func components(table *mat.Dense, columns []column, unit float64) (found [2]Component) {
	rows, _ := table.Dims()
	mean := make([]float64, len(columns))
	for row := range rows {
		floats.Add(mean, table.RawRowView(row))
	}
	floats.Scale(1/float64(rows), mean)
	for row := range rows {
		floats.Sub(table.RawRowView(row), mean)
	}
	// stat.PC would factorize the whole table, which takes several copies of it.
	var scatter mat.SymDense
	scatter.SymOuterK(1, table.T())
	var eigen mat.EigenSym
	var vectors mat.Dense
	var variances []float64
	if eigen.Factorize(&scatter, true) {
		variances = eigen.Values(nil)
		eigen.VectorsTo(&vectors)
	}
	const rounding = 1e-12
	for i := range found {
		c, at := &found[i], len(variances)-1-i
		c.Scores = make([]float64, rows)
		if at < 0 || variances[at] <= rounding*max(scatter.Trace(), rounding*float64(rows)) {
			continue
		}
		weights := mat.Col(nil, at, &vectors)
		order := largestFirst(weights)
		floats.Scale(math.Copysign(1, weights[order[0]]), weights)
		for _, j := range order {
			c.Loadings = append(c.Loadings, Loading{columns[j].region, weights[j]})
		}
		c.Share = variances[at] / scatter.Trace()
		mat.NewVecDense(rows, c.Scores).MulVec(table, mat.NewVecDense(len(weights), weights))
		floats.Scale(unit, c.Scores)
	}
	return found
}

// FewestPairs is how many a fit needs to mean anything, since any two lie on a line.
const FewestPairs = 3

// A Fit is the straight line through pairs of values, and how well they follow it.
type Fit struct {
	Correlation      float64 // Pearson's; undefined if either value is the same throughout
	Intercept, Slope float64
	Pairs            int // that are defined
}

// Correlate fits a line to the pairs in which both values are defined.
func Correlate(x, y []float64) Fit {
	x, y = slices.Clone(x), slices.Clone(y)
	n := 0
	for i := range x {
		if stats.Defined(x[i]) && stats.Defined(y[i]) {
			x[n], y[n] = x[i], y[i]
			n++
		}
	}
	if x, y = x[:n], y[:n]; !varies(x) || !varies(y) {
		return Fit{cube.Undefined, cube.Undefined, cube.Undefined, n}
	}
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	return Fit{max(-1, min(1, stat.Correlation(x, y, nil))), intercept, slope, n}
}

// varies reports whether values differ by more than rounding.
func varies(values []float64) bool {
	s := stats.Summarize(values)
	return s.Count > 1 && s.Max-s.Min > 1e-12*max(s.Max, -s.Min)
}
