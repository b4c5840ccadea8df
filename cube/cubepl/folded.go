package cubepl

import (
	"math"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// A fold combines two values by an aggregation expression, or without one by an op.
type fold struct {
	code   *code
	op     arrow.Op
	weight float64 // of the second value, under op
}

// fold links an aggregation expression. Those that are an op are recognised, so that views can regroup their results.
func (s *Scope) fold(m *cube.Metric, p *program, weight float64) (f fold, err error) {
	if p == nil {
		return fold{weight: weight}, nil
	}
	argument := func(i int) coordinate {
		if arg := p.root.args[i]; arg.op == opInput {
			return p.inputs[arg.slot].coordinate
		}
		return noCoordinate
	}
	op, isOp := map[op]arrow.Op{opAdd: arrow.Sum, opMin: arrow.Min, opMax: arrow.Max}[p.root.op]
	if isOp && min(argument(0), argument(1)) == firstArgument && max(argument(0), argument(1)) == secondArgument {
		return fold{op: op, weight: 1}, nil
	}
	f.code, err = s.link(m, p)
	return f, err
}

// into sets each element of dst to its combination with that of src.
func (f fold) into(dst, src []float64) error {
	if f.code == nil {
		for i, x := range src {
			dst[i] = f.op.Combine(dst[i], x, f.weight)
		}
		return nil
	}
	steps := stepsPerValue(int(f.code.e.Calls.Len()) * len(f.code.e.System.Locations))
	return f.code.withMachine(0, func(m *machine) error {
		return m.fill(dst, steps, 0, loaderFunc(func(slot int) ([]float64, float64, error) {
			switch m.inputs[slot].coordinate {
			case firstArgument:
				return dst, 0, nil
			case secondArgument:
				return src, 0, nil
			}
			total := m.grandTotal(slot)
			return nil, total.number, m.err
		}))
	})
}

// over combines some of the values into total, which holds one number.
func (f fold) over(total, values []float64, set arrow.Set) error {
	for _, r := range set {
		if f.code == nil {
			total[0] = f.op.Combine(total[0], f.op.Fold(values[r.From:r.To]), 1)
			continue
		}
		for i := r.From; i < r.To; i++ {
			if err := f.into(total, values[i:i+1]); err != nil {
				return err
			}
		}
	}
	return nil
}

// vector returns values that regroup as the fold would combine them.
func (f fold) vector(values []float64, regroups bool) arrow.Vector {
	ones := arrow.Lane{Op: arrow.Count, Values: make([]float64, len(values))}
	arrow.Repeat(ones.Values, 1)
	lanes := []arrow.Lane{{Op: f.op, Values: values}, ones, {Op: arrow.Count}}
	if f.code != nil || !regroups {
		lanes[2] = ones
	}
	return arrow.Vector{Len: len(values), Lanes: lanes}
}

// foldedNumbers reads the lanes of a folded metric: a value, how many were combined into it, and how many of those
// only an expression could have combined. Like CubeLib's, every fold starts from 0.
func foldedNumbers(v arrow.Vector) []float64 {
	numbers := make([]float64, v.Len)
	for i := range numbers {
		switch value := v.Lanes[0]; {
		case v.Lanes[2].At(i) > 1:
			numbers[i] = cube.Undefined
		case v.Lanes[1].At(i) == 1:
			numbers[i] = finite(value.At(i))
		case value.Op.Adds() || math.Abs(value.At(i)) != math.MaxFloat64:
			numbers[i] = value.Op.Combine(0, value.At(i), 1)
		}
	}
	return numbers
}

// A folded metric has aggregation expressions in place of addition and subtraction.
type folded struct {
	e                 *cube.Experiment
	typ               cube.MetricType
	plus, minus, aggr fold
	read              cells.Reader // of the slots that the expression gives
	post              cube.Values
	postKind          *cube.Kind
}

// folded gives a metric its values if an aggregation expression applies to it.
func (s *Scope) folded(m *cube.Metric, f *formula, c *code) (applies bool, err error) {
	post := m.Type == cube.Postderived
	if f.aggr == nil && (post || f.plus == nil && m.Type == cube.PrederivedExclusive) {
		return false, nil
	}
	v := &folded{e: s.Experiment, typ: m.Type, read: cells.Defined(c.cellReader(post, m.Kind.Integer), func(int32) {})}
	if post {
		v.post, v.postKind = c.postderived(m.Kind.Integer)
	} else if v.plus, err = s.fold(m, f.plus, 1); err != nil {
		return false, err
	}
	if v.minus, err = s.fold(m, f.minus, -1); err != nil {
		return false, err
	}
	if v.aggr, err = s.fold(m, f.aggr, 1); err != nil {
		return false, err
	}
	m.Kind = &cube.Kind{Fields: []arrow.Op{arrow.Sum, arrow.Count, arrow.Count}, Numbers: foldedNumbers}
	m.Values = cube.Cached(v)
	return true, nil
}

// given reports whether the expression itself gives the inclusive, or the exclusive, values.
func (f *folded) given(inclusive bool) bool {
	return f.typ == cube.Postderived || inclusive == (f.typ == cube.PrederivedInclusive)
}

// complete turns the value that is given for a call path into its other one. child returns an inclusive value.
func (f *folded) complete(call cube.ID, given []float64, child func(cube.ID) ([]float64, error)) error {
	if f.e.Calls.IsLeaf(call) {
		return nil
	}
	below := make([]float64, len(given))
	if f.typ == cube.PrederivedExclusive {
		below = given
	}
	for c := range f.e.Calls.Children(call) {
		inclusive, err := child(c)
		if err == nil {
			err = f.plus.into(below, inclusive)
		}
		if err != nil {
			return err
		}
	}
	if f.typ == cube.PrederivedExclusive {
		return nil
	}
	return f.minus.into(given, below)
}

// slots folds locations first and call paths second, as CubeLib's call tree does.
func (f *folded) slots(locations arrow.Set) ([]float64, error) {
	calls := &f.e.Calls
	slots := make([]float64, calls.Slots())
	err := arrow.Parallel(len(slots), len(f.e.System.Locations), func(slot int, scratch arrow.Cells) error {
		if _, inclusive := calls.CallOf(int32(slot)); !f.given(inclusive) {
			return nil
		}
		row, err := f.read(int32(slot), 0, scratch.Floats())
		if err != nil {
			return err
		}
		return f.aggr.over(slots[slot:][:1], row, locations)
	})
	for call := calls.Len() - 1; call >= 0 && err == nil && f.typ != cube.Postderived; call-- {
		other := slots[calls.Slot(call, !f.given(true)):][:1]
		other[0] = slots[calls.Slot(call, f.given(true))]
		err = f.complete(call, other, func(child cube.ID) ([]float64, error) {
			return slots[calls.Slot(child, true):][:1], nil
		})
	}
	return slots, err
}

// row folds call paths for each of n locations.
func (f *folded) row(slot int32, from, n int) ([]float64, error) {
	call, inclusive := f.e.Calls.CallOf(slot)
	row, err := f.read(f.e.Calls.Slot(call, f.given(true)), from, make([]float64, n))
	if err != nil || f.given(inclusive) {
		return row, err
	}
	return row, f.complete(call, row, func(child cube.ID) ([]float64, error) {
		return f.row(f.e.Calls.Slot(child, true), from, n)
	})
}

// selected folds the values of the terms of a selection into dst.
func (f *folded) selected(dst []float64, calls []arrow.Term, at func(slot int32) ([]float64, error)) error {
	for i, term := range calls {
		values, err := at(term.Index)
		switch {
		case err != nil:
		case i == 0 && term.Weight == 1:
			copy(dst, values)
		case f.plus.code == nil:
			f.plus.op.Into(dst, values, term.Weight)
		case term.Weight > 0:
			err = f.plus.into(dst, values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *folded) perLocation(calls []arrow.Term) ([]float64, error) {
	const tile = 1024
	values := make([]float64, len(f.e.System.Locations))
	if f.post != nil {
		vector, err := f.post.ByLocation(calls)
		if err != nil {
			return nil, err
		}
		values = f.postKind.Numbers(vector)
		for i, x := range values {
			if isUndefined(x) {
				values[i] = 0
			}
		}
		return values, nil
	}
	return values, arrow.Parallel((len(values)+tile-1)/tile, 0, func(job int, _ arrow.Cells) error {
		part := values[job*tile : min(len(values), (job+1)*tile)]
		return f.selected(part, calls, func(slot int32) ([]float64, error) { return f.row(slot, job*tile, len(part)) })
	})
}

func (f *folded) ByCall(locations arrow.Set) (arrow.Vector, error) {
	slots, err := f.slots(locations)
	return f.plus.vector(slots, f.post == nil), err
}

func (f *folded) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	values, err := f.perLocation(calls)
	return f.aggr.vector(values, true), err
}

func (f *folded) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	total := make([]float64, 1)
	if f.post != nil {
		values, err := f.perLocation(calls)
		if err != nil {
			return arrow.Vector{}, err
		}
		return f.aggr.vector(total, false), f.aggr.over(total, values, locations)
	}
	slots, err := f.slots(locations)
	if err != nil {
		return arrow.Vector{}, err
	}
	at := func(slot int32) ([]float64, error) { return slots[slot:][:1], nil }
	return f.plus.vector(total, false), f.selected(total, calls, at)
}
