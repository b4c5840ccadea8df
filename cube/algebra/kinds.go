package algebra

import (
	"cmp"
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// unifyKinds converts the parts of a metric to one kind, or returns one whose values do not go with the first's.
func unifyKinds(parts []*part) (odd *part) {
	kind := parts[0].Kind
	for _, p := range parts {
		switch {
		case isPlain(kind) && isPlain(p.Kind):
			if !p.Kind.Integer {
				kind = cube.Float
			}
		case kind.Name != p.Kind.Name:
			return p
		case kind.Exponents != nil:
			kind = cube.ScalingFunction(uniteExponents(kind.Exponents, p.Kind.Exponents))
		}
	}
	for _, p := range parts {
		p.convert(kind)
	}
	return nil
}

func isPlain(kind *cube.Kind) bool { return kind == cube.Float || kind.Integer }

func uniteExponents(a, b []cube.Exponent) []cube.Exponent {
	union := slices.Clone(a)
	for _, e := range b {
		if !slices.Contains(union, e) {
			union = append(union, e)
		}
	}
	slices.SortStableFunc(union, func(a, b cube.Exponent) int {
		return cmp.Or(cmp.Compare(b.Power(), a.Power()), cmp.Compare(b.Log, a.Log))
	})
	return union
}

// convert restates integers as floats, or a scaling function with further terms.
func (p *part) convert(kind *cube.Kind) {
	fields := p.Fields
	if p.Kind.Integer && !kind.Integer {
		fields = []*arrow.Table{asFloats(fields[0])}
	}
	if kind.Exponents != nil {
		fields = slices.Repeat([]*arrow.Table{arrow.Scattered(fields[0].Shape, arrow.Sum, nil, nil)}, len(kind.Fields))
		for i, e := range p.Kind.Exponents {
			fields[slices.Index(kind.Exponents, e)] = p.Fields[i]
		}
	}
	p.Stored = &cube.Stored{
		Calls: p.Calls, Kind: kind, Inclusive: p.Inclusive, RowCall: p.RowCall, Fields: fields, Origin: p.Origin,
	}
}
