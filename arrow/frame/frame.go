// Package frame streams a table of named columns to a Parquet or an Arrow IPC file.
package frame

import (
	"errors"
	"io"
	"math"
)

// A Type says what a column holds.
type Type uint8

// The types.
const (
	Int   Type = iota // int32
	Float             // float64; a number that is not finite is written as null
	Text              // a string, given by its position in the field's dictionary
)

// A Field describes a column.
type Field struct {
	Name       string
	Type       Type
	Dictionary []string // of a Text column; all different, and valid UTF-8
}

// A Schema describes a table.
type Schema struct {
	Fields   []Field
	Metadata map[string]string
}

// A Column holds Floats if that is its type, and otherwise Ints.
type Column struct {
	Ints   []int32
	Floats []float64
}

// A Frame is some rows of a table, with a column for each field.
type Frame []Column

// Len returns the number of rows.
func (f Frame) Len() int { return max(len(f[0].Ints), len(f[0].Floats)) }

// A Writer appends frames to a file, and keeps none of their memory. Close ends the file and leaves its writer open.
type Writer interface {
	Write(Frame) error
	io.Closer
}

// A Creator starts a file.
type Creator func(io.Writer, Schema) (Writer, error)

func isNull(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }

// An output keeps its first error to itself, because the Parquet writer panics on some errors and drops others. It also
// tells its position, which is all that the IPC writer wants from seeking.
type output struct {
	to       io.Writer
	position int64
	err      error
}

func (o *output) Write(p []byte) (int, error) {
	if o.err == nil {
		_, o.err = o.to.Write(p)
	}
	o.position += int64(len(p))
	return len(p), nil
}

func (o *output) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return o.position, nil
}
