package cells

import (
	"fmt"
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// A Tabler is values that have tables, though they are not [cube.Stored].
type Tabler interface{ Tables() (*cube.Stored, error) }

// A Supporter is values that know which call paths' exclusive values may be other than zero.
type Supporter interface{ Support() ([]bool, error) }

// Tabulate returns a metric's values as tables. If it has none, their rows are its exclusive numbers, worked out when
// they are read, and there is none that is zero by construction. A number that is undefined becomes 0.
func Tabulate(e *cube.Experiment, m *cube.Metric) (*cube.Stored, error) {
	switch values := m.Values.(type) {
	case *cube.Stored:
		return values, nil
	case Tabler:
		return values.Tables()
	}
	used, err := Support(&e.Calls, m.Values)
	if err != nil {
		return nil, err
	}
	kind, read := cube.Float, Of(m.Values, m.Kind)
	if m.Kind == cube.Int {
		kind = cube.Int
	} else if m.Kind != cube.Float {
		read = Defined(read, func(int32) {})
	}
	s := Store(e, kind, false, Calls(&e.Calls, func(call cube.ID) bool { return used[call] }), read)
	s.Origin = fmt.Sprintf("metric %.80q", m.Name)
	return s, nil
}

// Support marks the call paths whose exclusive values may be other than zero.
func Support(tree *cube.Calls, values cube.Values) (used []bool, err error) {
	rows, _ := values.(*cube.Stored)
	switch values := values.(type) {
	case Supporter:
		return values.Support()
	case Tabler:
		if rows, err = values.Tables(); err != nil {
			return nil, err
		}
	}
	if rows == nil || len(rows.RowCall) == int(tree.Len()) {
		return slices.Repeat([]bool{true}, int(tree.Len())), nil
	}
	used = make([]bool, tree.Len())
	for _, call := range rows.RowCall {
		if used[call] = true; rows.Inclusive && tree.Parent[call] != cube.None {
			used[tree.Parent[call]] = true
		}
	}
	return used, nil
}

// Defined returns a reader that gives 0 for numbers that are not finite, and reports the slots where it does.
func Defined(read Reader, met func(slot int32)) Reader {
	undefined := func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
	return func(slot int32, from int, scratch []float64) ([]float64, error) {
		numbers, err := read(slot, from, scratch)
		if err != nil || !undefined(arrow.Sum.Fold(numbers)) {
			return numbers, err
		}
		met(slot)
		for i, x := range numbers {
			if scratch[i] = x; undefined(x) {
				scratch[i] = 0
			}
		}
		return scratch, nil
	}
}
