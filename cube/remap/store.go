package remap

import (
	"slices"

	"cubist/cube"
	"cubist/cube/cells"
)

// Storable returns a remapped experiment as a file should hold it: with tables for what no formula can express, and
// without the branches that are switched off. Formulas stay formulas, unless evaluate is set. Then each whose values
// add up is replaced by them, for readers that know no CubePL.
func Storable(e *cube.Experiment, evaluate bool) (*cube.Experiment, error) {
	var list []*cube.Metric
	var parent []cube.ID
	placed := make([]cube.ID, e.Metrics.Len())
	for id := cube.ID(0); id < e.Metrics.Len(); id++ {
		if end := e.Metrics.End[id]; !slices.ContainsFunc(e.Metrics.List[id:end], isNeeded) {
			id = end - 1
			continue
		}
		m, err := storable(e, e.Metrics.List[id], evaluate)
		if err != nil {
			return nil, err
		}
		above := e.Metrics.Parent[id]
		if above != cube.None {
			above = placed[above]
		}
		placed[id], list, parent = cube.ID(len(list)), append(list, m), append(parent, above)
	}
	stored := new(*e)
	stored.Metrics = cube.Metrics{Tree: cube.NewTree(parent), List: list}
	return stored, nil
}

func isNeeded(m *cube.Metric) bool { return !m.Void || m.Formula.Init != "" }

// isComputed reports whether this package gave all the named metrics their values.
func isComputed(e *cube.Experiment, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		m := visible(e, name)
		if m == nil {
			return true
		}
		_, ok := m.Values.(*computed)
		return !ok
	})
}

func storable(e *cube.Experiment, m *cube.Metric, evaluate bool) (*cube.Metric, error) {
	if m.Void || m.Type.Derived() && (!evaluate || m.Formula.KeepExpression || !m.Kind.Additive) {
		return m, nil
	}
	if _, stored := m.Values.(*cube.Stored); !stored && !m.Kind.Additive {
		return m, nil
	}
	if !evaluate && m.Name == "imbalance" && isComputed(e, "imbalance", "imbalance_above", "imbalance_below") {
		m = new(*m) // a third table would be as large as that of time
		m.Type, m.Formula.Expression = cube.Postderived, "metric::imbalance_above() + metric::imbalance_below()"
		return m, nil
	}
	rows, err := cells.Tabulate(e, m)
	if err != nil {
		return nil, err
	}
	m = new(*m)
	m.Type, m.Kind, m.Values, m.Formula = cube.Exclusive, rows.Kind, rows, cube.Formula{Init: m.Formula.Init}
	if rows.Inclusive {
		m.Type = cube.Inclusive
	}
	return m, nil
}
