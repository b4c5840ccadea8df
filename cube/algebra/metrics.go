package algebra

import (
	"fmt"
	"slices"

	"cubist/cube"
	"cubist/cube/cells"
	"cubist/cube/linear"
	"cubist/cube/text"
)

// A source is a metric as one of the inputs has it.
type source struct {
	*cube.Metric
	in *operand
}

// uniteMetrics gives a result a metric for each unique name, below the parent that it first appears under.
func (op operation) uniteMetrics(result *cube.Experiment, inputs []*operand) error {
	var parent []cube.ID
	var sources [][]source
	idOf := map[string]cube.ID{}
	for _, in := range inputs {
		to := make([]cube.ID, len(in.Metrics.List))
		for id, m := range in.Metrics.List {
			if _, ok := idOf[m.Name]; !ok {
				idOf[m.Name] = cube.ID(len(parent))
				parent, sources = append(parent, mapped(to, in.Metrics.Parent[id])), append(sources, nil)
			}
			to[id] = idOf[m.Name]
			sources[to[id]] = append(sources[to[id]], source{m, in})
		}
	}
	position, parent := cube.DepthFirst(parent)
	result.Metrics = cube.Metrics{Tree: cube.NewTree(parent), List: make([]*cube.Metric, len(parent))}
	for id, at := range position {
		var err error
		if result.Metrics.List[at], err = op.metric(result, sources[id]); err != nil {
			return err
		}
	}
	return nil
}

func (op operation) metric(result *cube.Experiment, sources []source) (*cube.Metric, error) {
	if live := slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return s.Void }); len(live) > 0 {
		sources = live
	}
	first := sources[0]
	m := definitionOf(first.Metric)
	m.Ghost = !slices.ContainsFunc(sources, func(s source) bool { return !s.Ghost })
	differs := func(s source) bool {
		return s.Type != first.Type || s.Formula.Expression != first.Formula.Expression || isEvaluatedFirst(s.Metric)
	}
	if m.Type.Derived() && (!first.Kind.Additive || !slices.ContainsFunc(sources, differs)) {
		return m, nil
	}
	parts := make([]*part, len(sources))
	for i, s := range sources {
		if a, b := text.Symbol(first.Unit), text.Symbol(s.Unit); a != b && a != "" && b != "" {
			return nil, fmt.Errorf("metric %.80q is in %.20s in %s, and in %.20s in %s",
				m.Name, first.Unit, first.in.Name, s.Unit, s.in.Name)
		}
		rows, err := cells.Tabulate(s.in.Experiment, s.Metric)
		if err != nil {
			return nil, err
		}
		parts[i] = &part{rows, s.in}
	}
	if a, b := unifyKinds(parts); a != nil {
		return nil, fmt.Errorf("metric %.80q holds %s values in %s, and %s values in %s",
			m.Name, a.Kind.Name, a.in.Name, b.Kind.Name, b.in.Name)
	}
	setValues(m, op.values(result, parts))
	return m, nil
}

// definitionOf copies a metric without what was worked out for its experiment.
func definitionOf(m *cube.Metric) *cube.Metric {
	copied := *m
	if copied.Values, copied.Problem = nil, ""; m.Type.Derived() && !m.Kind.Integer {
		copied.Kind = cube.Float
	}
	return &copied
}

// setValues makes a metric a stored one. Its init expression stays, since other metrics may need the variables.
func setValues(m *cube.Metric, values *cube.Stored) {
	m.Type, m.Kind, m.Values, m.Formula = cube.Exclusive, values.Kind, values, cube.Formula{Init: m.Formula.Init}
	if values.Origin = fmt.Sprintf("the result's %.80q", m.Name); values.Inclusive {
		m.Type = cube.Inclusive
	}
}

// hasCellValues reports whether a derived metric is evaluated in each cell and then added up, as a ratio is not.
func hasCellValues(m *cube.Metric) bool {
	return m.Type.Derived() && m.Type != cube.Postderived && m.Kind.Additive && !m.Void
}

// isEvaluatedFirst reports whether a metric's expression would give something else for a sum than for its terms.
func isEvaluatedFirst(m *cube.Metric) bool {
	_, isLinear := m.Values.(*linear.Form)
	return hasCellValues(m) && !isLinear
}
