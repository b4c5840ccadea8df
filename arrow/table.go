// Package arrow holds matrices of measured values as Apache Arrow arrays, and reduces them along either axis.
package arrow

import (
	apache "github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// CellBytes is the size of one cell.
const CellBytes = 8

// Cells is a run of float64 or int64 values in the machine's byte order. It need not be aligned.
type Cells []byte

// NewCells returns n cells of zero.
func NewCells(n int) Cells { return apache.GetBytes(make([]int64, n)) }

// CellsOf views values as cells, without copying.
func CellsOf[T float64 | int64](values []T) Cells { return apache.GetBytes(values) }

// Len returns the number of cells.
func (c Cells) Len() int { return len(c) / CellBytes }

// Slice returns the cells from one position up to another.
func (c Cells) Slice(from, to int) Cells { return c[from*CellBytes : to*CellBytes : to*CellBytes] }

// Floats views the cells as float64.
func (c Cells) Floats() []float64 { return apache.GetData[float64](c) }

// Ints views the cells as int64.
func (c Cells) Ints() []int64 { return apache.GetData[int64](c) }

// Shape describes a table.
type Shape struct {
	Rows, Columns int
	Integer       bool // cells are int64, not float64
}

// DataType returns the Arrow type of a cell.
func (s Shape) DataType() apache.DataType {
	if s.Integer {
		return apache.PrimitiveTypes.Int64
	}
	return apache.PrimitiveTypes.Float64
}

// A Decoder produces the cells of a row from a column on, as many as fit in scratch. It returns scratch, or as many
// cells that nobody will change. It is called from several goroutines at once.
type Decoder func(row, from int, scratch Cells) (Cells, error)

// A Table is an immutable matrix. Its rows are either one Arrow array, typically over a mapped file, or are decoded
// when they are read.
type Table struct {
	Shape
	rows      *array.FixedSizeList
	cells     Cells // the buffer of rows
	decode    Decoder
	wholeRows bool
}

// Wrap makes a table of cells, row after row, without copying them.
func Wrap(shape Shape, cells Cells) *Table {
	cells = cells.Slice(0, shape.Rows*shape.Columns)
	values := cellData(shape, cells)
	rowType := apache.FixedSizeListOfNonNullable(int32(shape.Columns), shape.DataType())
	rows := array.NewData(rowType, shape.Rows, []*memory.Buffer{nil}, []apache.ArrayData{values}, 0, 0)
	return &Table{Shape: shape, rows: array.NewFixedSizeListData(rows), cells: cells}
}

func cellData(shape Shape, cells Cells) *array.Data {
	return array.NewData(shape.DataType(), cells.Len(), []*memory.Buffer{nil, memory.NewBufferBytes(cells)}, nil, 0, 0)
}

// Decoded makes a table whose cells are produced on demand.
func Decoded(shape Shape, decode Decoder) *Table { return &Table{Shape: shape, decode: decode} }

// DecodedByRow is [Decoded] for a source, such as a compressed stream, where part of a row costs as much as all of it.
// The decoder is only asked for whole rows.
func DecodedByRow(shape Shape, decode Decoder) *Table {
	return &Table{Shape: shape, decode: decode, wholeRows: true}
}

// Derive makes a table of another shape whose decoder reads from t, and is asked for whole rows if t prefers them.
func (t *Table) Derive(shape Shape, decode Decoder) *Table {
	return &Table{Shape: shape, decode: decode, wholeRows: t.wholeRows}
}

// Read returns the cells of a row from a column on, as many as fit in scratch. The caller must not change them, since
// they may be the table's own. A mapped file can fault, so call it under [Guard] or [Parallel].
func (t *Table) Read(row, from int, scratch Cells) (Cells, error) {
	switch {
	case t.rows != nil:
		start := row*t.Columns + from
		return t.cells.Slice(start, start+scratch.Len()), nil
	case t.wholeRows && scratch.Len() < t.Columns:
		whole, err := t.decode(row, 0, NewCells(t.Columns))
		if err != nil {
			return nil, err
		}
		return whole.Slice(from, from+scratch.Len()), nil
	}
	return t.decode(row, from, scratch)
}

// Resident reports whether [Table.Read] returns the table's own cells, and so never writes to its scratch.
func (t *Table) Resident() bool { return t.rows != nil }

// Row returns a row as an Arrow array, which shares the table's memory where it can.
func (t *Table) Row(row int) (apache.Array, error) {
	if t.rows != nil {
		from, to := t.rows.ValueOffsets(row)
		return array.NewSlice(t.rows.ListValues(), from, to), nil
	}
	cells, err := t.decode(row, 0, NewCells(t.Columns))
	if err != nil {
		return nil, err
	}
	return array.MakeFromData(cellData(t.Shape, cells)), nil
}

// tileColumns keeps a piece of a row and its accumulator in the processor's cache.
const tileColumns = 4096

// TileWidth returns how many columns are best read at a time.
func (t *Table) TileWidth() int {
	if t.wholeRows {
		return t.Columns
	}
	return min(t.Columns, tileColumns)
}
