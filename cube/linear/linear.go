// Package linear computes metrics that are a weighted sum of others, with a weight for each call path.
//
// Nearly all remapped metrics have this form. Weights commute with sums over locations, so every question reduces to
// one that the source has cached, or that reads only the rows it needs.
package linear

import (
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// A Term is a source whose exclusive values are scaled.
type Term struct {
	Values  cube.Values
	Kind    *cube.Kind // [cube.Float] or [cube.Int]
	Weights Weights
}

// A Form is the values of a sum of terms. No two terms have the same source, and none is zero.
type Form struct {
	Terms     []Term
	calls     *cube.Calls
	locations int
	kind      *cube.Kind
}

// TermsOf restates a metric as terms. It fails for a metric whose values are not plain numbers that add up.
func TermsOf(m *cube.Metric) (terms []Term, ok bool) {
	switch values := m.Values.(type) {
	case *Form:
		return values.Terms, true
	case *cube.Stored:
		if len(values.RowCall) == 0 && m.Kind.Additive {
			return nil, true
		}
	}
	return []Term{{m.Values, m.Kind, Uniform(1)}}, m.Kind == cube.Float || m.Kind == cube.Int
}

// New returns the sum of terms. Its kind is [cube.Float], or [cube.Int] if [Whole] holds.
func New(e *cube.Experiment, kind *cube.Kind, terms ...Term) *Form {
	return (&Form{calls: &e.Calls, locations: len(e.System.Locations), kind: kind}).with(terms)
}

func (f *Form) with(terms []Term) *Form {
	sum := &Form{calls: f.calls, locations: f.locations, kind: f.kind}
	for _, term := range terms {
		if i := slices.IndexFunc(sum.Terms, func(t Term) bool { return t.Values == term.Values }); i >= 0 {
			sum.Terms[i].Weights = sum.Terms[i].Weights.plus(term.Weights, f.calls)
		} else {
			sum.Terms = append(sum.Terms, term)
		}
	}
	for i := range sum.Terms {
		sum.Terms[i].Weights = sum.Terms[i].Weights.simplified()
	}
	sum.Terms = slices.DeleteFunc(sum.Terms, func(t Term) bool { return t.Weights.Uniform() && t.Weights.Of[0] == 0 })
	return sum
}

// Whole reports whether terms give only whole numbers.
func Whole(terms []Term) bool {
	fraction := func(weight float64) bool { return weight != math.Trunc(weight) }
	return !slices.ContainsFunc(terms, func(t Term) bool {
		return !t.Kind.Integer || slices.ContainsFunc(t.Weights.Of, fraction)
	})
}

// sum adds up the answers of all terms. Those with uniform weights ask their source the same question.
func (f *Form) sum(
	n int, plain func(cube.Values) (arrow.Vector, error), weighted func(Term) (arrow.Vector, error),
) (arrow.Vector, error) {
	sum := arrow.Shape{Integer: f.kind.Integer}.Neutral(arrow.Sum, n)
	for i, term := range f.Terms {
		var part arrow.Vector
		var err error
		scale := 1.0
		if term.Weights.Uniform() {
			part, err = plain(term.Values)
			scale = term.Weights.Of[0]
		} else {
			part, err = weighted(term)
		}
		if err != nil {
			return arrow.Vector{}, err
		}
		if term.Kind != f.kind {
			part = arrow.Vector{Len: n, Lanes: []arrow.Lane{{Values: term.Kind.Numbers(part)}}}
		}
		if i == 0 && scale == 1 {
			sum = part
		} else {
			sum = sum.Add(part, scale)
		}
	}
	return sum, nil
}

// ByCall implements [cube.Values].
func (f *Form) ByCall(locations arrow.Set) (arrow.Vector, error) {
	plain := func(source cube.Values) (arrow.Vector, error) { return source.ByCall(locations) }
	return f.sum(f.calls.Slots(), plain, func(term Term) (arrow.Vector, error) {
		source, err := plain(term.Values)
		return source.Map(f.calls.Slots(), func(op arrow.Op, dst, src []float64) {
			for call := range f.calls.Len() {
				if weight := term.Weights.At(call); weight != 0 {
					dst[call] = weight * src[call]
				}
			}
			f.calls.Complete(op, dst, false)
		}), err
	})
}

// ByLocation implements [cube.Values].
func (f *Form) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	plain := func(source cube.Values) (arrow.Vector, error) { return source.ByLocation(calls) }
	return f.sum(f.locations, plain, func(term Term) (arrow.Vector, error) {
		selected := f.calls.Restate(calls, false)
		weighted := selected[:0]
		for _, call := range selected {
			if call.Weight *= term.Weights.At(call.Index); call.Weight != 0 {
				weighted = append(weighted, call)
			}
		}
		return term.Values.ByLocation(weighted)
	})
}

// Total implements [cube.Values].
func (f *Form) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	plain := func(source cube.Values) (arrow.Vector, error) { return source.Total(calls, locations) }
	return f.sum(1, plain, func(term Term) (arrow.Vector, error) {
		source, err := term.Values.ByCall(locations)
		return source.Map(1, func(op arrow.Op, dst, src []float64) {
			for _, selected := range calls {
				call, inclusive := f.calls.CallOf(selected.Index)
				end := call + 1
				if inclusive {
					end = f.calls.End[call]
				}
				dst[0] = op.Combine(dst[0], term.Weights.dot(src, call, end), selected.Weight)
			}
		}), err
	})
}

// Support implements [cells.Supporter].
func (f *Form) Support() ([]bool, error) {
	used := make([]bool, f.calls.Len())
	for _, term := range f.Terms {
		source, err := cells.Support(f.calls, term.Values)
		if err != nil {
			return nil, err
		}
		for call, has := range source {
			if has && term.Weights.At(cube.ID(call)) != 0 {
				used[call] = true
			}
		}
	}
	return used, nil
}

// Cells implements [cells.Source].
func (f *Form) Cells() cells.Reader {
	readers, used := make([]cells.Reader, len(f.Terms)), make([][]bool, len(f.Terms))
	for i, term := range f.Terms {
		if readers[i] = cells.Of(term.Values, term.Kind); len(f.Terms) > 1 {
			used[i], _ = cells.Support(f.calls, term.Values) // reading the source then meets the same error
		}
	}
	direct := func(slot int32, from int, scratch []float64) (sum []float64, err error) {
		call, inclusive := f.calls.CallOf(slot)
		for i, term := range f.Terms {
			switch weight := term.Weights.At(call); {
			case weight == 0 || !inclusive && used[i] != nil && !used[i][call]:
			case sum == nil && weight == 1:
				sum, err = readers[i](slot, from, scratch)
			default:
				if sum == nil {
					clear(scratch)
					sum = scratch
				}
				spare := cells.Borrow(len(scratch))
				var numbers []float64
				if numbers, err = readers[i](slot, from, *spare); err == nil {
					arrow.Count.Add(scratch, sum, numbers, weight)
				}
				cells.Return(spare)
				sum = scratch
			}
			if err != nil {
				return nil, err
			}
		}
		if sum == nil {
			clear(scratch)
			return scratch, nil
		}
		return sum, nil
	}
	if !slices.ContainsFunc(f.Terms, func(t Term) bool { return !t.Weights.Uniform() }) {
		return direct
	}
	return cells.Summed(f.calls, f.locations, direct)
}

// Fuse joins the linear metrics of a selection into one. What cancels then cancels exactly, so a parent that its
// children use up is 0 and not rounding error, and each source is read once.
func (f *Form) Fuse(selected []cube.MetricTerm) []cube.MetricTerm {
	var terms []Term
	fused := []cube.MetricTerm{{Weight: 1}}
	for _, term := range selected {
		parts, ok := TermsOf(term.Metric)
		if !ok || term.Metric.Kind != f.kind {
			fused = append(fused, term)
			continue
		}
		if fused[0].Metric == nil {
			fused[0].Metric = new(*term.Metric)
		}
		for _, part := range parts {
			terms = append(terms, Term{part.Values, part.Kind, part.Weights.times(term.Weight)})
		}
	}
	fused[0].Metric.Values = f.with(terms)
	return fused
}
