package algebra

import (
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// A part is the values that one input has of a metric.
type part struct {
	*cube.Stored
	in *operand
}

func allInclusive(parts []*part) bool {
	return !slices.ContainsFunc(parts, func(p *part) bool { return !p.Inclusive && len(p.RowCall) > 0 }) &&
		slices.ContainsFunc(parts, func(p *part) bool { return p.Inclusive })
}

// recipe moves each row to its call path in the result. Inclusive rows can stay so, because a call path that the
// input lacks has nothing below it that the input has.
func (p *part) recipe(calls cube.ID, inclusive bool) *recipe {
	return newRecipe(calls, func(add func(cube.ID, rowTerm)) {
		if p.Inclusive && !inclusive {
			for row, call := range p.RowCall {
				if parent := p.Calls.Parent[call]; parent != cube.None {
					add(p.in.callTo[parent], rowTerm{int32(row), true})
				}
			}
		}
		for row, call := range p.RowCall {
			if to := p.in.callTo[call]; to != cube.None {
				add(to, rowTerm{row: int32(row)})
			}
		}
	})
}

// align returns values that still lack their tables, and for each field the tables of all parts, in the shape that
// those values need. What a part lacks is neutral.
func align(result *cube.Experiment, parts []*part, inclusive bool) (values *cube.Stored, fields [][]*arrow.Table) {
	recipes := make([]*recipe, len(parts))
	for i, p := range parts {
		recipes[i] = p.recipe(result.Calls.Len(), inclusive)
	}
	calls := cells.Calls(&result.Calls, func(call cube.ID) bool {
		return slices.ContainsFunc(recipes, func(r *recipe) bool { return len(r.of(call)) > 0 })
	})
	kind := parts[0].Kind
	fields = make([][]*arrow.Table, len(kind.Fields))
	for field, op := range kind.Fields {
		for i, p := range parts {
			fields[field] = append(fields[field], p.in.columns.table(recipes[i].table(p.Stored, field, calls), op))
		}
	}
	return &cube.Stored{Calls: &result.Calls, Kind: kind, Inclusive: inclusive, RowCall: calls}, fields
}
