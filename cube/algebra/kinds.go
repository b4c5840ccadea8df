package algebra

import (
	"cmp"
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// unifyKinds converts the parts of a metric to one kind, or returns two whose values do not go together.
func unifyKinds(parts []*part) (first, odd *part) {
	first = parts[max(0, slices.IndexFunc(parts, func(p *part) bool { return len(p.RowCall) > 0 }))]
	kind := first.Kind
	for _, p := range parts {
		switch {
		case len(p.RowCall) == 0 || p.Kind == kind:
		case hasTotal(kind) && hasTotal(p.Kind):
			kind = cube.Float
		case kind.Name != p.Kind.Name:
			return first, p
		case kind.Exponents != nil:
			kind = cube.ScalingFunction(uniteExponents(kind.Exponents, p.Kind.Exponents))
		}
	}
	for _, p := range parts {
		p.convert(kind)
	}
	return nil, nil
}

// The fields of a [cube.Statistic] that its mean is made of.
const countField, sumField = 0, 3

// hasTotal reports whether a kind is a plain number, or has that as its sum, as in Score-P's tuple format.
func hasTotal(kind *cube.Kind) bool {
	return kind == cube.Float || kind == cube.Int || kind == cube.Statistic
}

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

// convert restates a total as a float, or a scaling function with further terms.
func (p *part) convert(kind *cube.Kind) {
	fields := p.Fields
	switch {
	case len(p.RowCall) == 0:
		fields = cube.Zeros(p.Calls, kind, fields[0].Columns).Fields
	case kind == cube.Float && p.Kind == cube.Int:
		fields = []*arrow.Table{asFloats(fields[0])}
	case kind == cube.Float && p.Kind == cube.Statistic:
		fields = fields[sumField : sumField+1]
	case kind.Exponents != nil:
		fields = slices.Repeat([]*arrow.Table{arrow.Scattered(fields[0].Shape, arrow.Sum, nil, nil)}, len(kind.Fields))
		for i, e := range p.Kind.Exponents {
			fields[slices.Index(kind.Exponents, e)] = p.Fields[i]
		}
	}
	p.Stored = &cube.Stored{
		Calls: p.Calls, Kind: kind, Inclusive: p.Inclusive, RowCall: p.RowCall, Fields: fields, Origin: p.Origin,
	}
}
