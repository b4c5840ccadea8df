package linear

import (
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// Weights holds a number for each call path. Call paths of one class, typically those of one region, share theirs.
type Weights struct {
	Of    []float64 // by class; one number stands for all
	Class *Classes
}

// Classes divides the call paths into groups, none of them empty.
type Classes struct {
	Of   []int32   // the class of each call path
	Last []cube.ID // the call path that stands for each class
}

// ByCall returns a class for each call path.
func ByCall(calls *cube.Calls) *Classes {
	ids := slices.Collect(arrow.Span(0, calls.Len()).All())
	return &Classes{Of: ids, Last: ids}
}

// ByRegion returns a class for each region that is called.
func ByRegion(e *cube.Experiment) *Classes {
	classes := &Classes{Of: make([]int32, e.Calls.Len())}
	known := make([]int32, len(e.Regions)) // the class of a region, plus one
	for call, region := range slices.Backward(e.Calls.Region) {
		if known[region] == 0 {
			classes.Last = append(classes.Last, cube.ID(call))
			known[region] = int32(len(classes.Last))
		}
		classes.Of[call] = known[region] - 1
	}
	return classes
}

// Uniform returns the same weight for all call paths.
func Uniform(weight float64) Weights { return Weights{Of: []float64{weight}} }

// Uniform reports whether all call paths have the same weight.
func (w Weights) Uniform() bool { return len(w.Of) == 1 }

// At returns the weight of a call path.
func (w Weights) At(call cube.ID) float64 {
	if w.Uniform() {
		return w.Of[0]
	}
	return w.Of[w.Class.Of[call]]
}

func (w Weights) simplified() Weights {
	if slices.ContainsFunc(w.Of, func(weight float64) bool { return weight != w.Of[0] }) {
		return w
	}
	return Uniform(w.Of[0])
}

func (w Weights) times(factor float64) Weights {
	product := Weights{make([]float64, len(w.Of)), w.Class}
	arrow.Sum.Into(product.Of, w.Of, factor)
	return product
}

func (w Weights) plus(other Weights, calls *cube.Calls) Weights {
	class := w.Class
	switch {
	case w.Uniform() && other.Uniform():
		return Uniform(w.Of[0] + other.Of[0])
	case w.Uniform():
		class = other.Class
	case !other.Uniform() && other.Class != class:
		class = ByCall(calls)
	}
	sum := Weights{make([]float64, len(class.Last)), class}
	for i, call := range class.Last {
		sum.Of[i] = w.At(call) + other.At(call)
	}
	return sum
}

// dot adds up the weighted values of a range of call paths. It halves the range, so rounding error barely grows with
// its length.
func (w Weights) dot(values []float64, from, to cube.ID) (sum float64) {
	if to-from > 64 {
		middle := from + (to-from)/2
		return w.dot(values, from, middle) + w.dot(values, middle, to)
	}
	for i, class := range w.Class.Of[from:to] {
		if weight := w.Of[class]; weight != 0 {
			sum += float64(weight * values[int(from)+i])
		}
	}
	return sum
}
