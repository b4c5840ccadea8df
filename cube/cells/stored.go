package cells

import (
	"sync"

	"cubist/arrow"
	"cubist/cube"
)

func ofStored(s *cube.Stored) Reader {
	rowOf := s.RowOf()
	fields := make([]*field, len(s.Fields))
	for i, table := range s.Fields {
		fields[i] = &field{calls: s.Calls, inclusive: s.Inclusive, rowOf: rowOf, table: table, op: s.Kind.Fields[i]}
		fields[i].inPlace = table.Resident() && !table.Integer && table.Rows == len(rowOf)
		fields[i].kept = sync.OnceValue(fields[i].plan)
	}
	if s.Kind == cube.Float || s.Kind.Integer {
		return fields[0].read
	}
	return func(slot int32, from int, scratch []float64) ([]float64, error) {
		vector := arrow.Vector{Len: len(scratch), Lanes: make([]arrow.Lane, len(fields))}
		for i, f := range fields {
			lane, err := f.read(slot, from, make([]float64, len(scratch)))
			if err != nil {
				return nil, err
			}
			vector.Lanes[i] = arrow.Lane{Op: f.op, Values: lane}
		}
		return s.Kind.Numbers(vector), nil
	}
}

// A field reads one table of stored values, as inclusive or as exclusive ones.
type field struct {
	calls     *cube.Calls
	inclusive bool
	rowOf     []int32
	table     *arrow.Table
	op        arrow.Op
	inPlace   bool // reading a row writes nothing
	kept      func() map[cube.ID]func() ([]float64, error)
}

func (f *field) read(slot int32, from int, scratch []float64) ([]float64, error) {
	call, inclusive := f.calls.CallOf(slot)
	switch {
	case inclusive == f.inclusive || f.calls.IsLeaf(call) || f.table.Rows == 0:
		return f.row(call, from, scratch)
	case inclusive:
		return scratch, f.subtree(call, from, scratch)
	}
	return scratch, f.own(call, from, scratch)
}

func (f *field) row(call cube.ID, from int, scratch []float64) ([]float64, error) {
	if f.rowOf[call] == cube.None {
		f.op.Fill(scratch)
		return scratch, nil
	}
	cells, err := f.table.Read(int(f.rowOf[call]), from, arrow.CellsOf(scratch))
	if !f.table.Integer {
		return cells.Floats(), err
	}
	if err == nil {
		arrow.Floats(scratch, cells.Ints())
	}
	return scratch, err
}

// own subtracts the rows of a call's children from its own row.
func (f *field) own(call cube.ID, from int, dst []float64) error {
	spare := dst
	if !f.inPlace {
		borrowed := Borrow(len(dst))
		defer Return(borrowed)
		spare = *borrowed
	}
	below, err := f.row(call+1, from, dst)
	for child := f.calls.End[call+1]; child < f.calls.End[call] && err == nil; child = f.calls.End[child] {
		var row []float64
		if row, err = f.row(child, from, spare); err == nil {
			f.op.Add(dst, below, row, 1)
			below = dst
		}
	}
	if err != nil {
		return err
	}
	row, err := f.row(call, from, spare)
	if err == nil {
		f.op.Add(dst, row, below, -1)
	}
	return err
}

// subtree combines the rows of a call and of all below it.
func (f *field) subtree(top cube.ID, from int, dst []float64) error {
	spare := Borrow(len(dst))
	defer Return(spare)
	f.op.Fill(dst)
	kept := f.kept()
	for call := top; call < f.calls.End[top]; call++ {
		if sum := kept[call]; sum != nil && call != top {
			row, err := sum()
			if err != nil {
				return err
			}
			f.op.Into(dst, row[from:][:len(dst)], 1)
			call = f.calls.End[call] - 1
		} else if f.rowOf[call] != cube.None {
			row, err := f.row(call, from, *spare)
			if err != nil {
				return err
			}
			f.op.Into(dst, row, 1)
		}
	}
	return nil
}

// keptEvery is how many calls one kept sum stands for at least, so those take a small share of the metric's size.
const keptEvery = 64

// plan picks the subtrees whose sum is kept. Without them, reading all inclusive values of a deep recursion would take
// quadratic time.
func (f *field) plan() map[cube.ID]func() ([]float64, error) {
	kept, cost := map[cube.ID]func() ([]float64, error){}, make([]int32, f.calls.Len())
	for call := f.calls.Len() - 1; call >= 0; call-- {
		if cost[call]++; cost[call] >= keptEvery {
			cost[call] = 1
			kept[call] = sync.OnceValues(func() ([]float64, error) {
				sum := make([]float64, f.table.Columns)
				return sum, arrow.Guard(func() error { return f.subtree(call, 0, sum) })
			})
		}
		if parent := f.calls.Parent[call]; parent != cube.None {
			cost[parent] += cost[call]
		}
	}
	return kept
}
