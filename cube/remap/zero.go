package remap

import (
	"errors"
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
	"cubist/cube/linear"
)

// IsZero reports whether a metric and its sub-metrics are zero everywhere. Values that cancel in a total are not. It
// reads only rows that may hold something, and stops at the first that does. What cannot be read is not zero.
func IsZero(e *cube.Experiment, id cube.ID) bool {
	for _, m := range e.Metrics.List[id:e.Metrics.End[id]] {
		if m.Problem != "" || !m.Void && findValue(e, m) != nil {
			return false
		}
	}
	return true
}

// errFound ends a search on all cores.
var errFound = errors.New("remap: found a value")

// findValue returns nil if all of a metric's values are zero.
func findValue(e *cube.Experiment, m *cube.Metric) error {
	if isEmpty(m.Values) {
		return nil
	}
	if _, stored := m.Values.(*cube.Stored); !stored && !m.Kind.Additive {
		return findResult(e, m)
	}
	rows, err := cells.Tabulate(e, m)
	if err != nil {
		return err
	}
	for f, table := range rows.Fields {
		if err := findCell(table, rows.Kind.Fields[f].Neutral()); err != nil {
			return err
		}
	}
	return nil
}

// findCell searches a table for a cell that is neither zero nor neutral.
func findCell(table *arrow.Table, neutral float64) error {
	width := table.TileWidth()
	return arrow.Parallel(table.Rows, width, func(row int, scratch arrow.Cells) error {
		for from := 0; from < table.Columns; from += width {
			found, err := table.Read(row, from, scratch.Slice(0, min(width, table.Columns-from)))
			if err != nil {
				return err
			}
			for i, bits := range found.Ints() {
				if bits != 0 && (table.Integer || found.Floats()[i] != 0 && found.Floats()[i] != neutral) {
					return errFound
				}
			}
		}
		return nil
	})
}

// findResult searches a metric that does not add up, such as a ratio. It has a number for every selection, so this goes
// by the two axes.
func findResult(e *cube.Experiment, m *cube.Metric) error {
	selection := e.Select([]cube.MetricTerm{{Metric: m, Weight: 1}})
	for _, query := range []func(cube.Selection) (*cube.Series, error){e.ByCall, e.ByLocation} {
		series, err := query(selection)
		if err != nil {
			return err
		}
		// A ratio is undefined wherever nothing ran. If that is everywhere, it is still no zero.
		numbers := series.Numbers()
		if !slices.Contains(numbers, 0) || slices.ContainsFunc(numbers, func(x float64) bool { return math.Abs(x) > 0 }) {
			return errFound
		}
	}
	return nil
}

// isEmpty reports whether values are zero by construction.
func isEmpty(values cube.Values) bool {
	switch values := values.(type) {
	case *cube.Stored:
		return len(values.RowCall) == 0
	case *linear.Form:
		return len(values.Terms) == 0
	}
	return false
}
