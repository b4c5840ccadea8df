package cube

import (
	"fmt"
	"math"

	"cubist/arrow"
)

// Tabulate returns a metric's values as tables: its own if it is stored, and otherwise ones that ask it for the
// exclusive number of each call path and location when a row is read. A number that is undefined becomes 0.
func (e *Experiment) Tabulate(m *Metric) *Stored {
	if stored, ok := m.Values.(*Stored); ok {
		return stored
	}
	s := &Stored{Calls: &e.Calls, Kind: Float, RowCall: make([]ID, e.Calls.Len())}
	s.Origin = fmt.Sprintf("metric %.80q", m.Name)
	for call := range s.RowCall {
		s.RowCall[call] = ID(call)
	}
	shape := arrow.Shape{Rows: len(s.RowCall), Columns: len(e.System.Locations)}
	s.Fields = []*arrow.Table{arrow.DecodedByRow(shape, func(row, _ int, scratch arrow.Cells) (arrow.Cells, error) {
		vector, err := m.Values.ByLocation([]arrow.Term{e.Calls.Term(ID(row), false)})
		if err != nil {
			return nil, err
		}
		cells := scratch.Floats()
		for i, v := range m.Kind.Numbers(vector) {
			if cells[i] = v; math.IsNaN(v) {
				cells[i] = 0
			}
		}
		return scratch, nil
	})}
	return s
}

// Blame names the source of the values in an error from reading their tables.
func (s *Stored) Blame(err error) error {
	if err == nil || s.Origin == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.Origin, err)
}
