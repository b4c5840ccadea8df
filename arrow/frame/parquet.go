package frame

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
	"golang.org/x/sync/errgroup"
)

// groupRows is the size at which a row group, which stays in memory until it is complete, is written.
const groupRows = 1 << 18

type parquetWriter struct {
	out     *output
	file    *file.Writer
	group   file.BufferedRowGroupWriter
	rows    int // in the group
	columns []parquetColumn
}

// NewParquet starts a Parquet file. It does not go through pqarrow, which would link gRPC into the program.
func NewParquet(to io.Writer, table Schema) (Writer, error) {
	w := &parquetWriter{out: &output{to: to}}
	properties := []parquet.WriterProperty{
		parquet.WithCreatedBy("cubist"), parquet.WithCompression(compress.Codecs.Snappy),
		parquet.WithDictionaryDefault(false), parquet.WithBatchSize(1 << 13), parquet.WithDataPageSize(1 << 18),
	}
	var nodes schema.FieldList
	for _, f := range table.Fields {
		var node schema.Node
		column := parquetColumn{}
		switch f.Type {
		case Int:
			node = schema.NewInt32Node(f.Name, parquet.Repetitions.Required, -1)
			properties = append(properties, parquet.WithEncodingFor(f.Name, parquet.Encodings.DeltaBinaryPacked))
		case Float:
			node = schema.NewFloat64Node(f.Name, parquet.Repetitions.Optional, -1)
		case Text:
			node = schema.MustPrimitive(schema.NewPrimitiveNodeLogical(
				f.Name, parquet.Repetitions.Required, schema.StringLogicalType{}, parquet.Types.ByteArray, -1, -1))
			// The library keeps no statistics of values that it is given as positions.
			properties = append(properties,
				parquet.WithDictionaryFor(f.Name, true), parquet.WithStatsFor(f.Name, false))
			column.dictionary = stringArray(f.Dictionary)
		}
		nodes, w.columns = append(nodes, node), append(w.columns, column)
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1)
	if err != nil {
		return nil, err
	}
	w.file = file.NewParquetWriter(w.out, root, file.WithWriterProps(parquet.NewWriterProperties(properties...)))
	for _, key := range slices.Sorted(maps.Keys(table.Metadata)) {
		if err := w.file.AppendKeyValueMetadata(key, table.Metadata[key]); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (w *parquetWriter) Write(f Frame) error {
	if f.Len() == 0 {
		return nil
	}
	if w.group == nil {
		w.group, w.rows = w.file.AppendBufferedRowGroup(), 0
	}
	var encoders errgroup.Group // each column has its own buffer
	for i, values := range f {
		chunk, err := w.group.Column(i)
		if err != nil {
			return cmp.Or(encoders.Wait(), err)
		}
		encoders.Go(func() error { return w.columns[i].write(chunk, values, w.rows == 0) })
	}
	err := encoders.Wait()
	if w.rows += f.Len(); err == nil && w.rows >= groupRows {
		err, w.group = w.group.Close(), nil
	}
	return cmp.Or(w.out.err, err)
}

func (w *parquetWriter) Close() error {
	if w.group != nil {
		if err := w.group.Close(); err != nil {
			return err
		}
	}
	err := w.file.Close()
	return cmp.Or(w.out.err, err)
}

// A parquetColumn holds what it takes to bring a column into the form that the library wants.
type parquetColumn struct {
	dictionary arrow.Array
	defined    []int16
	numbers    []float64
}

func (c *parquetColumn) write(chunk file.ColumnChunkWriter, values Column, startsGroup bool) (err error) {
	switch chunk := chunk.(type) {
	case *file.Int32ColumnChunkWriter:
		_, err = chunk.WriteBatch(values.Ints, nil, nil)
	case *file.Float64ColumnChunkWriter:
		c.defined, c.numbers = c.defined[:0], slices.Grow(c.numbers[:0], len(values.Floats))
		for _, v := range values.Floats {
			if isNull(v) {
				c.defined = append(c.defined, 0)
			} else {
				c.defined, c.numbers = append(c.defined, 1), append(c.numbers, v)
			}
		}
		_, err = chunk.WriteBatch(c.numbers, c.defined, nil)
	case *file.ByteArrayColumnChunkWriter:
		if startsGroup {
			err = chunk.CurrentEncoder().(interface{ PutDictionary(arrow.Array) error }).PutDictionary(c.dictionary)
		}
		if err == nil {
			err = chunk.WriteDictIndices(intArray(values.Ints), nil, nil)
		}
	}
	return err
}
