package compare

import (
	"math"

	"cubist/arrow"
	"cubist/cube"
)

// A Value is what one side has of an item.
type Value struct {
	// Mean is over the repetitions. It is undefined if none has measured the metric, and zero for an absent item of a
	// metric that adds up.
	Mean      float64
	Deviation float64 // the sample standard deviation, or 0 for one run
	Min, Max  float64
	Runs      int
	Absent    bool // no run of the side has the call path or location
}

// A State says whether both sides have an item.
type State string

// The states.
const (
	Kept State = ""
	New  State = "new"
	Gone State = "gone"
)

// A Pair is an item's value on the baseline and on another side.
type Pair struct{ Before, After Value }

// Pair returns an item's values on the baseline and on the subject.
func (s *Series) Pair(item cube.ID) Pair {
	return Pair{s.sides[s.c.Baseline].Value(item), s.sides[s.c.Subject].Value(item)}
}

// Difference is zero where the values differ only by rounding error.
func (p Pair) Difference() float64 { return arrow.Sum.Combine(p.After.Mean, p.Before.Mean, -1) }

// Ratio is 1 for zero against zero, and infinite for anything else against zero.
func (p Pair) Ratio() float64 {
	if p.Difference() == 0 {
		return 1
	}
	return p.After.Mean / p.Before.Mean
}

// State tells whether the item is on one side only.
func (p Pair) State() State {
	switch {
	case p.Before.Absent && !p.After.Absent:
		return New
	case p.After.Absent && !p.Before.Absent:
		return Gone
	}
	return Kept
}

// WithinSpread reports whether repetitions vary by enough to explain a difference: the means lie no farther apart than
// their two standard deviations together.
func (p Pair) WithinSpread() bool {
	return p.Difference() != 0 && math.Abs(p.Difference()) <= p.Before.Deviation+p.After.Deviation
}
