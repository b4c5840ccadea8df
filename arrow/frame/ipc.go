package frame

import (
	"cmp"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

type ipcWriter struct {
	out          *output
	file         *ipc.FileWriter
	schema       *arrow.Schema
	dictionaries []arrow.Array // nil for a column of numbers
}

// NewIPC starts an Arrow IPC file. It is not compressed, so that readers can map it.
func NewIPC(to io.Writer, schema Schema) (Writer, error) {
	w := &ipcWriter{out: &output{to: to}, dictionaries: make([]arrow.Array, len(schema.Fields))}
	fields := make([]arrow.Field, len(schema.Fields))
	for i, f := range schema.Fields {
		fields[i] = arrow.Field{Name: f.Name, Type: arrow.PrimitiveTypes.Int32}
		switch f.Type {
		case Float:
			fields[i].Type, fields[i].Nullable = arrow.PrimitiveTypes.Float64, true
		case Text:
			fields[i].Type = &arrow.DictionaryType{IndexType: fields[i].Type, ValueType: arrow.BinaryTypes.String}
			w.dictionaries[i] = stringArray(f.Dictionary)
		}
	}
	w.schema = arrow.NewSchema(fields, new(arrow.MetadataFrom(schema.Metadata)))
	var err error
	w.file, err = ipc.NewFileWriter(w.out, ipc.WithSchema(w.schema))
	return w, err
}

func (w *ipcWriter) Write(f Frame) error {
	columns := make([]arrow.Array, len(f))
	for i, c := range f {
		switch t := w.schema.Field(i).Type; t.ID() {
		case arrow.FLOAT64:
			columns[i] = floatArray(c.Floats)
		case arrow.DICTIONARY:
			columns[i] = array.NewDictionaryArray(t, intArray(c.Ints), w.dictionaries[i])
		default:
			columns[i] = intArray(c.Ints)
		}
	}
	err := w.file.Write(array.NewRecord(w.schema, columns, int64(f.Len())))
	return cmp.Or(w.out.err, err)
}

func (w *ipcWriter) Close() error {
	err := w.file.Close()
	return cmp.Or(w.out.err, err)
}

func stringArray(values []string) arrow.Array {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return builder.NewArray()
}

func intArray(values []int32) arrow.Array {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}
	return array.MakeFromData(array.NewData(arrow.PrimitiveTypes.Int32, len(values), buffers, nil, 0, 0))
}

func floatArray(values []float64) arrow.Array {
	buffers, nulls := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}, 0
	if slices.ContainsFunc(values, isNull) {
		valid := make([]byte, bitutil.BytesForBits(int64(len(values))))
		for i, v := range values {
			if isNull(v) {
				nulls++
			} else {
				bitutil.SetBit(valid, i)
			}
		}
		buffers[0] = memory.NewBufferBytes(valid)
	}
	return array.MakeFromData(array.NewData(arrow.PrimitiveTypes.Float64, len(values), buffers, nil, nulls, 0))
}
