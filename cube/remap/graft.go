package remap

import (
	"slices"

	"cubist/cube"
)

// graft puts the metrics of an experiment into a specification's tree. Those that it does not name stay below their
// parents, or become its last roots. All are copies, so that init expressions can switch them off.
func graft(e *cube.Experiment, spec cube.Metrics) cube.Metrics {
	list, parent := slices.Clone(spec.List), slices.Clone(spec.Parent)
	named := make(map[string]cube.ID, len(list))
	for id, m := range list {
		named[m.Name] = cube.ID(id)
	}
	placed, fractions := make([]cube.ID, e.Metrics.Len()), false
	for id, input := range e.Metrics.List {
		at, known := named[input.Name]
		if !known {
			above := e.Metrics.Parent[id]
			if above != cube.None {
				above = placed[above]
			}
			at, list, parent = cube.ID(len(list)), append(list, unbound(input)), append(parent, above)
		} else if !input.Type.Derived() {
			declared := list[at].Kind
			fill(list[at], input)
			fractions = fractions || declared.Integer && !list[at].Kind.Integer
		}
		placed[id] = at
	}

	position, parent := cube.DepthFirst(parent)
	metrics := cube.Metrics{Tree: cube.NewTree(parent), List: make([]*cube.Metric, len(list))}
	for id, m := range list {
		metrics.List[position[id]] = m
		if m.Values == nil && !m.Type.Derived() {
			m.Values = cube.Zeros(&e.Calls, m.Kind, len(e.System.Locations))
		} else if m.Values == nil && fractions { // the mean of some counts must not be cut to whole numbers
			m.Kind = cube.Float
		}
	}
	return metrics
}

// unbound copies a metric. A derived one is left to be bound again, because what it refers to may change.
func unbound(input *cube.Metric) *cube.Metric {
	m := new(*input)
	if m.Type.Derived() {
		if m.Values, m.Problem = nil, ""; m.Kind != cube.Int {
			m.Kind = cube.Float
		}
	}
	return m
}

// fill gives a metric of the specification what was measured under its name, which outranks a formula.
func fill(m, input *cube.Metric) {
	wantsNumber := m.Kind == cube.Float || m.Kind == cube.Int
	m.Type, m.Kind, m.Values, m.Void = input.Type, input.Kind, input.Values, input.Void
	m.Formula, m.Attrs = cube.Formula{Init: m.Formula.Init}, slices.Concat(m.Attrs, input.Attrs)
	// A statistic over the threads of a process has their mean as its number, but only their sum can be broken down.
	const sumField = 3
	if s, ok := m.Values.(*cube.Stored); ok && s.Kind == cube.Statistic && wantsNumber {
		m.Kind = cube.Float
		m.Values = &cube.Stored{
			Calls: s.Calls, Kind: m.Kind, Inclusive: s.Inclusive, RowCall: s.RowCall,
			Fields: s.Fields[sumField:][:1], Origin: s.Origin,
		}
	}
}
