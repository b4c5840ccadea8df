package cubepl

import (
	"cmp"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// A postderived metric is evaluated once for each number that is shown. Its vectors hold the lanes of all its inputs,
// which add up as they always do, and its kind evaluates the expression last. So a ratio is right for any grouping.
type postderived struct {
	*code
	kind  *cube.Kind
	first []int // the first lane of each input, and then the number of lanes
	whole bool
}

func (c *code) postderived(whole bool) (cube.Values, *cube.Kind) {
	p := &postderived{code: c, kind: &cube.Kind{}, first: []int{0}, whole: whole}
	for slot, in := range c.inputs {
		switch {
		case in.reach == elsewhere || in.coordinate == metricID:
		case in.metric != "":
			if p.kind.Fields = append(p.kind.Fields, c.operands[slot].Kind.Fields...); c.operands[slot].Kind.Integer {
				p.kind.Fields = append(p.kind.Fields, arrow.Count)
			}
		default:
			p.kind.Fields = append(p.kind.Fields, in.coordinate.op())
		}
		p.first = append(p.first, len(p.kind.Fields))
	}
	p.kind.Numbers = func(v arrow.Vector) []float64 {
		numbers, err := p.evaluate(v)
		if err != nil { // the query has already met it, unless only a regrouped value causes it
			arrow.Repeat(numbers, cube.Undefined)
		}
		return numbers
	}
	return p, p.kind
}

// op says how a coordinate combines. A selection of several items goes by its first.
func (c coordinate) op() arrow.Op {
	if c == callCount || c == regionCount || c == locationCount || c == locationKind {
		return arrow.Count
	}
	return arrow.Min
}

func (p *postderived) evaluate(v arrow.Vector) ([]float64, error) {
	const stretch = 1 << 15
	result := make([]float64, v.Len)
	return result, cmp.Or(arrow.Split(v.Len, stretch, func(from, to int) error {
		numbers := result[from:to]
		err := p.withMachine(cube.Undefined, func(m *machine) error {
			return m.fill(numbers, stepsPerValue(v.Len), uint64(from), p.loader(v.Slice(from, to)))
		})
		if p.whole {
			truncate(numbers)
		}
		arrow.Finite(numbers, numbers)
		return err
	})...)
}

// loader reads the inputs from their lanes of a vector.
func (p *postderived) loader(v arrow.Vector) loaderFunc {
	return func(slot int) ([]float64, float64, error) {
		part := arrow.Vector{Len: v.Len, Lanes: v.Lanes[p.first[slot]:p.first[slot+1]]}
		switch coordinate := p.inputs[slot].coordinate; coordinate {
		case noCoordinate:
			return p.operands[slot].Kind.Numbers(part), 0, nil
		case metricID:
			return nil, float64(p.id), nil
		case locationKind:
			return kindsOf(part), 0, nil
		}
		return cube.Minimum.Numbers(part), 0, nil
	}
}

var kindsOf = cube.PerValue(func(count []float64) float64 {
	if count[0] == 1 {
		return kindLocation
	}
	return kindNode
})

// ask joins the answers of all inputs.
func (p *postderived) ask(n int, question func(cube.Values, input) (arrow.Vector, error)) (arrow.Vector, error) {
	joined := arrow.Vector{Len: n}
	for slot, in := range p.inputs {
		if p.first[slot] == p.first[slot+1] {
			continue
		}
		var source cube.Values = position{p.trees, in.coordinate}
		if in.metric != "" {
			source = p.operands[slot].Values
		}
		vector, err := question(source, in)
		if err != nil {
			return arrow.Vector{}, err
		}
		joined.Lanes = append(joined.Lanes, vector.Lanes...)
	}
	if p.canFail { // a kind has no way to report that
		if _, err := p.evaluate(joined); err != nil {
			return arrow.Vector{}, err
		}
	}
	return joined, nil
}

func (p *postderived) locations(in input, selected arrow.Set) arrow.Set {
	if in.reach == everywhere {
		return p.e.System.Everywhere()
	}
	return selected
}

func (p *postderived) calls(in input, selected []arrow.Term) []arrow.Term {
	if in.flavour == sameFlavour {
		return selected
	}
	flavoured := slices.Clone(selected)
	for i := range flavoured {
		flavoured[i].Index = in.flavour.of(&p.e.Calls, flavoured[i].Index)
	}
	return flavoured
}

func (p *postderived) ByCall(locations arrow.Set) (arrow.Vector, error) {
	return p.ask(p.e.Calls.Slots(), func(source cube.Values, in input) (arrow.Vector, error) {
		slots, err := source.ByCall(p.locations(in, locations))
		if in.flavour == sameFlavour {
			return slots, err
		}
		return slots.Map(slots.Len, func(_ arrow.Op, dst, src []float64) {
			half := src[in.flavour.of(&p.e.Calls, 0):][:p.e.Calls.Len()]
			copy(dst[copy(dst, half):], half)
		}), err
	})
}

func (p *postderived) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	n := len(p.e.System.Locations)
	return p.ask(n, func(source cube.Values, in input) (arrow.Vector, error) {
		if in.reach == here {
			return source.ByLocation(p.calls(in, calls))
		}
		total, err := source.Total(p.calls(in, calls), p.e.System.Everywhere())
		return constant(total, n), err
	})
}

func (p *postderived) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	return p.ask(1, func(source cube.Values, in input) (arrow.Vector, error) {
		return source.Total(p.calls(in, calls), p.locations(in, locations))
	})
}

func (p *postderived) Cells() cells.Reader { return p.cellReader(true, p.whole) }

// constant repeats one value n times, in lanes that keep it however they are regrouped.
func constant(one arrow.Vector, n int) arrow.Vector {
	repeated := one.Map(n, func(_ arrow.Op, dst, src []float64) { arrow.Repeat(dst, src[0]) })
	for i, lane := range repeated.Lanes {
		if lane.Values != nil {
			repeated.Lanes[i].Op = arrow.Max
		}
	}
	return repeated
}

// A position is a coordinate, as values that can be asked like a metric.
type position struct {
	*trees
	coordinate coordinate
}

// along returns the coordinate of each item on its own axis.
func (p position) along() arrow.Vector {
	n, at := p.Calls.Slots(), p.ofCall
	if p.coordinate.isOfLocation() {
		n, at = len(p.System.Locations), p.ofLocation
	}
	values, coordinate := make([]float64, n), p.coordinate
	if coordinate == locationKind {
		coordinate = locationCount
	}
	for i := range values {
		values[i] = at(coordinate, int32(i))
	}
	return arrow.Vector{Len: n, Lanes: []arrow.Lane{{Op: coordinate.op(), Values: values}}}
}

func (p position) ByCall(locations arrow.Set) (arrow.Vector, error) {
	if p.coordinate.isOfCall() {
		return p.along(), nil
	}
	return constant(p.along().Over(locations), p.Calls.Slots()), nil
}

func (p position) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	if p.coordinate.isOfLocation() {
		return p.along(), nil
	}
	return constant(p.along().Total(calls), len(p.System.Locations)), nil
}

func (p position) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	if p.coordinate.isOfCall() {
		return p.along().Total(calls), nil
	}
	return p.along().Over(locations), nil
}
