package scaling

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// maxTerms counts the constant too.
const maxTerms = 4

// A sample is the runs at one point.
type sample struct {
	point   int     // its place among those of the design
	mean    float64 // of the runs
	weight  float64 // of the mean's squared error, which makes that relative
	runs    int
	scatter float64 // the runs' squared relative distances from the mean
}

// A column is a term with its value at each point of the design, scaled to a largest of 1.
type column struct {
	Term
	scale  float64
	values []float64
}

// A fit is the best coefficients for some columns.
type fit struct {
	columns      [maxTerms]*column
	n            int // how many there are
	coefficients [maxTerms]float64
	factor       [maxTerms * maxTerms]float64 // Cholesky's, of the normal equations
	variance     float64                      // of one run's relative error
	freedom      int
	cost         float64 // −2 log of how likely it is, but for a constant; infinite if it makes no sense
}

func (f *fit) triangle() blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: f.n, Stride: maxTerms, Data: f.factor[:]}
}

// solve replaces the fit by that of some columns, of which the first is the constant.
func (f *fit) solve(samples []sample, columns ...*column) {
	*f = fit{n: len(columns), cost: math.Inf(1)}
	copy(f.columns[:], columns)
	for _, s := range samples {
		for i, a := range columns {
			weighted := s.weight * a.values[s.point]
			f.coefficients[i] += weighted * s.mean
			for j := i; j < f.n; j++ {
				f.factor[i*maxTerms+j] += weighted * columns[j].values[s.point]
			}
		}
	}
	normal := blas64.Symmetric{Uplo: blas.Upper, N: f.n, Stride: maxTerms, Data: f.factor[:]}
	if _, ok := lapack64.Potrf(normal); !ok || f.n > 1 && f.n >= len(samples) {
		return
	}
	vector := blas64.Vector{N: f.n, Inc: 1, Data: f.coefficients[:]}
	blas64.Trsv(blas.Trans, f.triangle(), vector)
	blas64.Trsv(blas.NoTrans, f.triangle(), vector)
	f.rate(samples)
}

func (f *fit) rate(samples []sample) {
	// Errors below exact are rounding. Without this floor, it would decide between formulas that all fit.
	const exact, perTerm, saturating = 1e-18, 6, 3
	squares, runs := 0.0, 0
	for _, s := range samples {
		miss := s.mean - f.atSample(s)
		squares, runs = squares+s.weight*miss*miss+s.scatter, runs+s.runs
	}
	f.freedom = max(1, runs-f.n)
	f.variance = squares / float64(f.freedom)
	cost := float64(f.freedom) * math.Log(squares+exact)
	for i := 1; i < f.n; i++ {
		term := f.columns[i]
		if cost += perTerm + term.Term[0].rarity + term.Term[1].rarity; f.coefficients[i] < 0 && term.grows() {
			return // it would fall below zero
		} else if f.coefficients[i] < 0 {
			cost += saturating
		}
	}
	if !math.IsNaN(cost) {
		f.cost = cost
	}
}

func (f *fit) atSample(s sample) (value float64) {
	for i := range f.n {
		value += f.coefficients[i] * f.columns[i].values[s.point]
	}
	return value
}

// at returns the value at any point, and its variance in units of the fit's.
func (f *fit) at(p Point) (value, spread float64) {
	var row [maxTerms]float64
	for i := range f.n {
		row[i] = f.columns[i].at(p) / f.columns[i].scale
		value += f.coefficients[i] * row[i]
	}
	return value, f.spreadOf(row[:f.n])
}

func (f *fit) spreadOf(row []float64) float64 {
	vector := blas64.Vector{N: f.n, Inc: 1, Data: row}
	blas64.Trsv(blas.Trans, f.triangle(), vector)
	return blas64.Dot(vector, vector)
}

// crossValidate returns the mean relative error of each point when it is predicted from the others alone.
func (f *fit) crossValidate(samples []sample) (mean float64) {
	row := make([]float64, f.n)
	for _, s := range samples {
		for i := range row {
			row[i] = f.columns[i].values[s.point]
		}
		const least = 1e-9
		miss := math.Abs(s.mean-f.atSample(s)) / max(least, 1-s.weight*f.spreadOf(row))
		// Measured against both values, a point that is missed entirely counts as 200% and not as infinity.
		mean += min(2, miss*math.Sqrt(s.weight/float64(s.runs))) / float64(len(samples))
	}
	return mean
}
