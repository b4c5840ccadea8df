package cube

import (
	"math"
	"slices"

	"cubist/arrow"
)

// A Sparse collects the values of a metric cell by cell, in any order.
type Sparse struct {
	kind      *Kind
	rowOf     map[ID]int32
	rowCall   []ID
	positions []arrow.Position
	fields    [][]float64
}

// NewSparse returns an empty collection. [Int] gives way to [Float] if a value turns out not to be a whole number.
func NewSparse(kind *Kind) *Sparse {
	return &Sparse{kind: kind, rowOf: map[ID]int32{}, fields: make([][]float64, len(kind.Fields))}
}

// Add combines a value, given as one number for each field of the kind, into a cell.
func (s *Sparse) Add(call, location ID, fields ...float64) {
	if slices.EqualFunc(fields, s.kind.Fields, func(v float64, op arrow.Op) bool { return v == op.Neutral() }) {
		return
	}
	if v := fields[0]; s.kind == Int && (v != math.Trunc(v) || math.Abs(v) >= 1<<63) {
		s.kind = Float
	}
	row, ok := s.rowOf[call]
	if !ok {
		row = int32(len(s.rowCall))
		s.rowOf[call], s.rowCall = row, append(s.rowCall, call)
	}
	s.positions = append(s.positions, arrow.Position{Row: row, Column: location})
	for i, v := range fields {
		s.fields[i] = append(s.fields[i], v)
	}
}

// Stored returns what was collected as exclusive values. Nothing may be added afterwards.
func (s *Sparse) Stored(calls *Calls, locations int) *Stored {
	stored := &Stored{Calls: calls, Kind: s.kind, RowCall: s.rowCall}
	shape := arrow.Shape{Rows: len(s.rowCall), Columns: locations, Integer: s.kind.Integer}
	for i, op := range s.kind.Fields {
		stored.Fields = append(stored.Fields, arrow.Scattered(shape, op, s.positions, s.fields[i]))
	}
	return stored
}
