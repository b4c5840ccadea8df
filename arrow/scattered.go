package arrow

// A Position is a cell of a table.
type Position struct{ Row, Column int32 }

// denseWaste is how many cells a table may spend on each value that it was given.
const denseWaste = 4

// Scattered makes a table from values at positions, which may come in any order. Values at one position are combined,
// and all other cells are neutral. Its memory is in proportion to the values, however large the shape.
func Scattered(shape Shape, op Op, positions []Position, values []float64) *Table {
	put := func(cells Cells, at int, v float64) {
		if shape.Integer {
			cells.Ints()[at] += int64(v)
		} else {
			cells.Floats()[at] = op.Combine(cells.Floats()[at], v, 1)
		}
	}
	if size := shape.Rows * shape.Columns; size <= denseWaste*len(values) {
		cells := CellsOf(op.neutrals(size))
		for i, p := range positions {
			put(cells, int(p.Row)*shape.Columns+int(p.Column), values[i])
		}
		return Wrap(shape, cells)
	}
	byRow := make([][]int, shape.Rows)
	for i, p := range positions {
		byRow[p.Row] = append(byRow[p.Row], i)
	}
	return DecodedByRow(shape, func(row, _ int, scratch Cells) (Cells, error) {
		op.Fill(scratch.Floats())
		for _, i := range byRow[row] {
			put(scratch, int(positions[i].Column), values[i])
		}
		return scratch, nil
	})
}
