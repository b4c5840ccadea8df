package cube

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"cubist/arrow"
)

// Undefined is the number of a value that has none, such as the minimum of nothing. Views show it as a dash.
var Undefined = math.NaN()

// A Kind says how the lanes of a vector become one number. Values of one kind combine lane by lane, and the number is
// taken last.
type Kind struct {
	Name string // CUBE's data type
	// Fields has the op of each table that stores the kind. An integer is one field, which reduces to two lanes.
	Fields  []arrow.Op
	Integer bool
	// Additive holds when the number of a combination is the sum of the numbers, so that shares of it make sense.
	Additive bool
	// Numbers returns the number of each value. The result may be one of the vector's lanes.
	Numbers func(arrow.Vector) []float64
	// Describe spells out the components of a value, if there is more to it than its number.
	Describe func(lanes []float64) string
	// Exponents has the form of each coefficient of a scaling function.
	Exponents []Exponent
}

// The kinds that take no parameter.
var (
	Float = &Kind{Name: "DOUBLE", Fields: sums(1), Additive: true, Numbers: floats}
	Int   = &Kind{Name: "INT64", Fields: []arrow.Op{arrow.Count}, Integer: true, Additive: true, Numbers: integers}

	Minimum = &Kind{Name: "MINDOUBLE", Fields: []arrow.Op{arrow.Min}, Numbers: extremes}
	Maximum = &Kind{Name: "MAXDOUBLE", Fields: []arrow.Op{arrow.Max}, Numbers: extremes}

	// Statistic is a count, minimum, maximum, sum and sum of squares. Its number is the mean.
	Statistic = &Kind{
		Name:   "TAU_ATOMIC",
		Fields: []arrow.Op{arrow.Count, arrow.Min, arrow.Max, arrow.Sum, arrow.Sum},
		Numbers: PerValue(func(v []float64) float64 {
			if v[0] == 0 {
				return 0
			}
			return v[3] / v[0]
		}),
		Describe: describeStatistic,
	}
	// Rate is an amount and the duration it took.
	Rate = &Kind{
		Name: "RATE", Fields: sums(2),
		Numbers: PerValue(func(v []float64) float64 {
			if v[1] == 0 {
				return Undefined
			}
			return v[0] / v[1]
		}),
		Describe: func(v []float64) string { return fmt.Sprintf("%g in %g", v[0], v[1]) },
	}
	// Complex has the modulus as its number.
	Complex = &Kind{
		Name: "COMPLEX", Fields: sums(2),
		Numbers:  PerValue(func(v []float64) float64 { return math.Hypot(v[0], v[1]) }),
		Describe: func(v []float64) string { return fmt.Sprintf("%g%+gi", v[0], v[1]) },
	}
)

func sums(n int) []arrow.Op { return make([]arrow.Op, n) }

func floats(v arrow.Vector) []float64 {
	if v.Lanes[0].Values == nil {
		return make([]float64, v.Len)
	}
	return v.Lanes[0].Values
}

func integers(v arrow.Vector) []float64 {
	if v.Lanes[1].Values == nil {
		return floats(v)
	}
	numbers := make([]float64, v.Len)
	arrow.Each(v.Len, valuesPerJob, func(from, to int) {
		for i := from; i < to; i++ {
			numbers[i] = arrow.IntegerAt(v, i)
		}
	})
	return numbers
}

func extremes(v arrow.Vector) []float64 {
	values := v.Lanes[0].Values
	if values != nil && arrow.Min.Fold(values) > -math.MaxFloat64 && arrow.Max.Fold(values) < math.MaxFloat64 {
		return values
	}
	numbers := make([]float64, v.Len)
	arrow.Each(v.Len, valuesPerJob, func(from, to int) {
		for i := from; i < to; i++ {
			if numbers[i] = v.Lanes[0].At(i); math.Abs(numbers[i]) == math.MaxFloat64 {
				numbers[i] = Undefined
			}
		}
	})
	return numbers
}

const valuesPerJob = 1 << 16

// PerValue makes a kind's Numbers from a function of the lanes of one value.
func PerValue(number func(lanes []float64) float64) func(arrow.Vector) []float64 {
	return func(v arrow.Vector) []float64 {
		numbers, lanes := make([]float64, v.Len), make([]float64, len(v.Lanes))
		for i := range numbers {
			numbers[i] = number(lanesAt(v, i, lanes))
		}
		return numbers
	}
}

func lanesAt(v arrow.Vector, i int, lanes []float64) []float64 {
	for l, lane := range v.Lanes {
		lanes[l] = lane.At(i)
	}
	return lanes
}

func describeStatistic(v []float64) string {
	n, least, greatest, sum, squares := v[0], v[1], v[2], v[3], v[4]
	if n <= 0 {
		return "no samples"
	}
	deviation := math.Sqrt(max(0, squares-sum*sum/n) / n)
	return fmt.Sprintf("mean of %.0f samples: min %g, max %g, sum %g, deviation %g", n, least, greatest, sum, deviation)
}

// Tuple returns the kind of n numbers, whose number is their sum.
func Tuple(n int) *Kind {
	return &Kind{
		Name: fmt.Sprintf("NDOUBLES(%d)", n), Fields: sums(n), Additive: true,
		Numbers:  PerValue(arrow.Sum.Fold),
		Describe: func(v []float64) string { return fmt.Sprint(v) },
	}
}

// Histogram returns the kind of a minimum, a maximum and n bins, whose number is the count in all bins. Bins over
// different ranges do not line up, but moving counts between bins would change neither the count nor the range.
func Histogram(n int) *Kind {
	return &Kind{
		Name: fmt.Sprintf("HISTOGRAM(%d)", n), Additive: true,
		Fields:  append([]arrow.Op{arrow.Min, arrow.Max}, sums(n)...),
		Numbers: PerValue(func(v []float64) float64 { return arrow.Sum.Fold(v[2:]) }),
		Describe: func(v []float64) string {
			if v[0] > v[1] {
				return "no samples"
			}
			return fmt.Sprintf("samples from %g to %g", v[0], v[1])
		},
	}
}

// An Exponent is the form x^(Numerator/Denominator) · log2(x)^Log of a term of a scaling function.
type Exponent struct {
	Numerator   int32
	Denominator uint32
	Log         int32
}

// Power returns the exponent of x.
func (e Exponent) Power() float64 { return float64(e.Numerator) / float64(max(e.Denominator, 1)) }

// ScalingFunction returns the kind with one coefficient for each exponent, the fastest growing first. Its number ranks
// functions by their dominant term.
func ScalingFunction(exponents []Exponent) *Kind {
	return &Kind{
		Name: "SCALE_FUNC", Fields: sums(len(exponents)), Exponents: exponents,
		Numbers: PerValue(func(v []float64) float64 {
			for i, coefficient := range v {
				if coefficient != 0 {
					return 1000*exponents[i].Power() + float64(exponents[i].Log) + coefficient/1000
				}
			}
			return 0
		}),
		Describe: func(v []float64) string {
			var terms []string
			for i, e := range exponents {
				if v[i] != 0 {
					terms = append(terms, fmt.Sprintf("%g·x^(%d/%d)·log2(x)^%d", v[i], e.Numerator, e.Denominator, e.Log))
				}
			}
			return strings.Join(terms, " + ")
		},
	}
}

// AppendNumber appends the shortest text that reads back as v, and nothing for a number that is not finite.
func AppendNumber(text []byte, v float64) []byte {
	switch magnitude := math.Abs(v); {
	case v == 0:
		return append(text, '0')
	case magnitude >= 1e-5 && magnitude < 1e21:
		return strconv.AppendFloat(text, v, 'f', -1, 64)
	case magnitude <= math.MaxFloat64:
		return strconv.AppendFloat(text, v, 'e', -1, 64)
	}
	return text
}
