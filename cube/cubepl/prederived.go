package cubepl

import (
	"math"
	"sync/atomic"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// cellReader evaluates the program for single call paths and locations. A post-derived metric is read that way when a
// pre-derived one refers to it.
func (c *code) cellReader(post, whole bool) cells.Reader {
	// Most cells of a profile are empty, so for them 0/0 is no fault. A number that is shown has to say so.
	zeroByZero := 0.0
	if post {
		zeroByZero = cube.Undefined
	}
	steps := stepsPerValue(int(c.e.Calls.Len()) * len(c.e.System.Locations))
	return func(slot int32, from int, scratch []float64) ([]float64, error) {
		err := c.withMachine(zeroByZero, func(m *machine) error {
			m.cell = cellLoader{post, slot, from}
			return m.fill(scratch, steps, uint64(slot)<<32+uint64(from), &m.cell)
		})
		if whole {
			truncate(scratch)
		}
		return scratch, err
	}
}

func truncate(numbers []float64) {
	for i, x := range numbers {
		numbers[i] = math.Trunc(x)
	}
}

// A cellLoader reads inputs at a slot of the call tree, for the locations from one on.
type cellLoader struct {
	post bool
	slot int32
	from int
}

func (c *cellLoader) load(m *machine, input int) (column []float64, shared float64, err error) {
	in := &m.inputs[input]
	slot := in.flavour.of(&m.e.Calls, c.slot)
	switch {
	case in.coordinate.isOfCall():
		return nil, m.trees.ofCall(in.coordinate, slot), nil
	case in.coordinate.isOfLocation():
		column = m.filling.buffer()
		for i := range column {
			column[i] = m.trees.ofLocation(in.coordinate, cube.ID(c.from+i))
		}
		return column, 0, nil
	case in.metric == "" || in.reach == everywhere && in.flavour == sameFlavour && !c.post:
		shared = m.grandTotal(input).number
		return nil, shared, m.err
	case m.operands[input].zero:
		return nil, 0, nil
	case in.reach == everywhere:
		byCall, err := m.overAllLocations(input)
		if err != nil {
			return nil, 0, err
		}
		return nil, byCall[slot], nil
	}
	column, err = m.operands[input].cells(slot, c.from, m.filling.buffer())
	return column, 0, err
}

// grandTotal returns an input where nothing is selected.
func (m *machine) grandTotal(input int) value {
	if operand := m.operands[input]; operand != nil && m.err == nil {
		if _, known := m.totals[input]; !known {
			if m.totals[input], m.err = totalOf(operand, m.e.Select(nil)); m.err != nil {
				delete(m.totals, input)
			}
		}
		return m.totals[input]
	}
	if m.inputs[input].coordinate == metricID {
		return number(m.id)
	}
	return value{}
}

// guarded is the kind of a sum that passes over undefined cells. Its lanes are the sum and the count of those. The
// number is undefined if they are all there is to show.
var guarded = &cube.Kind{
	Fields: []arrow.Op{arrow.Sum, arrow.Count}, Additive: true,
	Numbers: func(v arrow.Vector) []float64 {
		sums := cube.Float.Numbers(v)
		if v.Lanes[1].Values == nil {
			return sums
		}
		numbers := make([]float64, v.Len)
		for i, sum := range sums {
			if numbers[i] = sum; sum == 0 && v.Lanes[1].Values[i] != 0 {
				numbers[i] = cube.Undefined
			}
		}
		return numbers
	},
}

// A prederived metric is evaluated for each cell, and then adds up like a stored one.
type prederived struct {
	sums, gaps *cube.Stored
	sawGap     atomic.Bool // until then, gaps need not be counted
}

func (c *code) prederived(inclusive, whole bool) (cube.Values, *cube.Kind) {
	p, read, calls := &prederived{}, c.cellReader(false, whole), cells.Calls(&c.e.Calls, nil)
	kind := cube.Float
	if whole {
		kind = cube.Int
	}
	hasGap := make([]atomic.Bool, c.e.Calls.Len())
	p.sums = cells.Store(c.e, kind, inclusive, calls, cells.Defined(read, func(slot int32) {
		call, _ := c.e.Calls.CallOf(slot)
		hasGap[call].Store(true)
		p.sawGap.Store(true)
	}))
	if whole {
		return p.sums, kind
	}
	p.gaps = cells.Store(c.e, kind, inclusive, calls, func(slot int32, from int, scratch []float64) ([]float64, error) {
		if call, _ := c.e.Calls.CallOf(slot); !hasGap[call].Load() { // the sums have been over these cells
			clear(scratch)
			return scratch, nil
		}
		numbers, err := read(slot, from, scratch)
		for i, x := range numbers {
			scratch[i] = truth(isUndefined(x))
		}
		return scratch, err
	})
	p.gaps.Costly = false // it must read no cell that the sums have not
	return p, guarded
}

func (p *prederived) ask(question func(cube.Values) (arrow.Vector, error)) (arrow.Vector, error) {
	sums, err := question(p.sums)
	if err != nil {
		return arrow.Vector{}, err
	}
	gaps := arrow.Lane{Op: arrow.Count}
	if p.sawGap.Load() {
		counts, err := question(p.gaps)
		if err != nil {
			return arrow.Vector{}, err
		}
		gaps.Values = counts.Lanes[0].Values
	}
	return arrow.Vector{Len: sums.Len, Lanes: []arrow.Lane{sums.Lanes[0], gaps}}, nil
}

func (p *prederived) ByCall(locations arrow.Set) (arrow.Vector, error) {
	return p.ask(func(v cube.Values) (arrow.Vector, error) { return v.ByCall(locations) })
}

func (p *prederived) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	return p.ask(func(v cube.Values) (arrow.Vector, error) { return v.ByLocation(calls) })
}

func (p *prederived) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	return p.ask(func(v cube.Values) (arrow.Vector, error) { return v.Total(calls, locations) })
}

func (p *prederived) Cells() cells.Reader { return cells.Of(p.sums, cube.Float) }
