package compare

import (
	"errors"
	"math"
	"slices"
	"sync"

	"cubist/arrow"
	"cubist/cube"
)

// A Series is the answer of all sides to a query. Its own numbers are the differences.
type Series struct {
	c           *Comparison
	n           int
	answers     []answer // by run
	sides       []*Side
	additive    bool
	differences func() []float64
}

func (c *Comparison) newSeries(n int, answers []answer) *Series {
	s := &Series{c: c, n: n, answers: answers, additive: true}
	for _, members := range c.Members {
		side := &Side{Series: s, Index: len(s.sides)}
		for _, i := range members {
			if a := &answers[i]; a.measured() {
				side.runs, s.additive = append(side.runs, a), s.additive && isAdditive(a.own)
			}
		}
		side.numbers = sync.OnceValue(side.means)
		s.sides = append(s.sides, side)
	}
	s.differences = sync.OnceValue(func() []float64 {
		before, after := s.sides[c.Baseline].summands(), s.sides[c.Subject].summands()
		differences := make([]float64, n)
		arrow.Each(n, 1<<16, func(from, to int) { arrow.Sum.Add(differences[from:to], after[from:to], before[from:to], -1) })
		return differences
	})
	return s
}

// Numbers returns the subject's values less the baseline's. The caller must not change them.
func (s *Series) Numbers() []float64 { return s.differences() }

// At returns one difference.
func (s *Series) At(item cube.ID) float64 { return s.Numbers()[item] }

// Additive reports whether the values of parts add up to that of the whole, before they are scaled.
func (s *Series) Additive() bool { return s.additive }

// AppendExact appends a difference with every digit, and nothing if it is undefined.
func (s *Series) AppendExact(text []byte, item cube.ID) []byte {
	return cube.AppendNumber(text, s.At(item))
}

// Describe returns "", since a difference is only a number.
func (s *Series) Describe(cube.ID) string { return "" }

// Side returns the values of one side.
func (s *Series) Side(side int) *Side { return s.sides[side] }

// regroup makes a series of n items from the answers that have any values.
func (s *Series) regroup(n int, regroup func(*run, answer) (answer, error)) (*Series, error) {
	answers, faults := slices.Clone(s.answers), make([]error, len(s.answers))
	for i, a := range s.answers {
		if a.whole != nil {
			answers[i], faults[i] = regroup(s.c.runs[i], a)
		}
	}
	return s.c.newSeries(n, answers), errors.Join(faults...)
}

// Total combines some slots of a series by call into a series of one.
func (s *Series) Total(calls []arrow.Term) (*Series, error) {
	return s.regroup(1, func(r *run, a answer) (answer, error) {
		a.own.Calls = r.ownCalls(calls)
		return r.total(s.c.Setup.Scale, a.own, func() (*cube.Series, error) { return a.whole.Total(calls), nil })
	})
}

// Over combines some values of a series by location into a series of one.
func (s *Series) Over(locations arrow.Set) (*Series, error) {
	return s.regroup(1, func(r *run, a answer) (answer, error) {
		a.own.Locations = r.ownLocations(locations)
		return r.total(s.c.Setup.Scale, a.own, func() (*cube.Series, error) { return a.whole.Over(locations), nil })
	})
}

// Grouped regroups a series by call into items, such as regions.
func (s *Series) Grouped(grouping *cube.Grouping) (*Series, error) {
	return s.regroup(grouping.Items, func(r *run, a answer) (answer, error) { return r.grouped(s.c.Setup.Scale, a, grouping) })
}

// ByNode regroups a series by location into the nodes of the system tree.
func (s *Series) ByNode() (*Series, error) {
	return s.regroup(len(s.c.System.Nodes), func(r *run, a answer) (answer, error) { return r.byNode(s.c.Setup.Scale, a), nil })
}

// A Side is the values of one run, or the means of some repetitions. What it lacks is undefined.
type Side struct {
	Series  *Series
	Index   int
	runs    []*answer // those that have the metrics
	numbers func() []float64
}

// Numbers returns all values. The caller must not change them.
func (s *Side) Numbers() []float64 { return s.numbers() }

// At returns one value.
func (s *Side) At(item cube.ID) float64 { return s.Numbers()[item] }

// Additive is that of the series.
func (s *Side) Additive() bool { return s.Series.additive }

// plain returns the run's own series if the side's value is one of that, and otherwise nil.
func (s *Side) plain(item cube.ID) *cube.Series {
	if len(s.runs) == 1 && !s.runs[0].scaled && s.runs[0].has(item) {
		return s.runs[0].whole
	}
	return nil
}

// AppendExact appends a value with every digit, and nothing if it is undefined.
func (s *Side) AppendExact(text []byte, item cube.ID) []byte {
	if plain := s.plain(item); plain != nil {
		return plain.AppendExact(text, item)
	}
	return cube.AppendNumber(text, s.At(item))
}

// Describe spells out the components of a value, or returns "" if it is only a number.
func (s *Side) Describe(item cube.ID) string {
	if plain := s.plain(item); plain != nil {
		return plain.Describe(item)
	}
	return ""
}

// Value returns one value with its spread. A repetition that lacks the item counts as zero, where values add up.
func (s *Side) Value(item cube.ID) Value {
	v := Value{Mean: cube.Undefined, Min: math.Inf(1), Max: math.Inf(-1), Absent: s.runs != nil}
	var room [MaxRuns]float64
	samples, sum := room[:0], 0.0
	for _, a := range s.runs {
		if a.has(item) {
			if v.Absent = false; !math.IsNaN(a.numbers[item]) {
				samples = append(samples, a.numbers[item])
			}
		} else if s.Series.additive {
			samples = append(samples, 0)
		}
	}
	if len(samples) == 0 {
		return v
	}
	for _, sample := range samples {
		sum, v.Min, v.Max = sum+sample, min(v.Min, sample), max(v.Max, sample)
	}
	if v.Runs, v.Mean = len(samples), sum/float64(len(samples)); v.Min == v.Max {
		v.Mean = v.Min
		return v
	}
	for _, sample := range samples {
		v.Deviation += (sample - v.Mean) * (sample - v.Mean)
	}
	v.Deviation = math.Sqrt(v.Deviation / float64(v.Runs-1))
	return v
}

func (s *Side) means() []float64 {
	if len(s.runs) == 1 && s.runs[0].numbers != nil {
		return s.runs[0].numbers
	}
	means := make([]float64, s.Series.n)
	arrow.Each(len(means), 1<<14, func(from, to int) {
		for item := from; item < to; item++ {
			v := s.Value(cube.ID(item))
			if means[item] = v.Mean; v.Absent {
				means[item] = cube.Undefined
			}
		}
	})
	return means
}

// summands returns the values as they enter a difference, with zero for what is absent if they add up.
func (s *Side) summands() []float64 {
	numbers := s.Numbers()
	if !s.Series.additive || !math.IsNaN(arrow.Sum.Fold(numbers)) {
		return numbers
	}
	numbers = slices.Clone(numbers)
	for item, number := range numbers {
		if math.IsNaN(number) {
			numbers[item] = s.Value(cube.ID(item)).Mean
		}
	}
	return numbers
}
