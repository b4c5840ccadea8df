package pieces

import (
	"bytes"
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// A frame is one update: its length and checksum, and then an Arrow IPC stream. That has the changes as its rows, and
// the rest as JSON in the schema's metadata. The checksum tells a frame that has not fully reached a network file system.
const (
	headerBytes = 8
	updateKey   = "cubist.update.1"
)

// ErrPartial is the error for bytes that are not yet a whole frame.
var ErrPartial = errors.New("it is cut short")

var (
	lenient = jsontext.AllowInvalidUTF8(true)
	columns = []arrow.Field{
		{Name: "process", Type: arrow.PrimitiveTypes.Int32}, {Name: "thread", Type: arrow.PrimitiveTypes.Int32},
		{Name: "metric", Type: arrow.PrimitiveTypes.Int32}, {Name: "call", Type: arrow.PrimitiveTypes.Int32},
		{Name: "value", Type: arrow.PrimitiveTypes.Float64},
	}
)

// Frame encodes the update.
func (u *Update) Frame() ([]byte, error) {
	rest, err := json.Marshal(u, lenient)
	if err != nil {
		return nil, err
	}
	schema := arrow.NewSchema(columns, new(arrow.NewMetadata([]string{updateKey}, []string{string(rest)})))
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	builder.Reserve(len(u.Changes))
	for _, c := range u.Changes {
		for i, index := range [...]int32{c.Process, c.Thread, c.Metric, c.Call} {
			builder.Field(i).(*array.Int32Builder).UnsafeAppend(index)
		}
		builder.Field(4).(*array.Float64Builder).UnsafeAppend(c.Value)
	}
	out := bytes.NewBuffer(make([]byte, headerBytes))
	writer := ipc.NewWriter(out, ipc.WithSchema(schema))
	err = errors.Join(writer.Write(builder.NewRecord()), writer.Close())
	frame := out.Bytes()
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-headerBytes))
	binary.LittleEndian.PutUint32(frame[4:], crc32.ChecksumIEEE(frame[headerBytes:]))
	return frame, err
}

// ParseFrame decodes the first frame of some bytes, and returns its length.
func ParseFrame(data []byte) (u *Update, length int, err error) {
	if len(data) < headerBytes {
		return nil, 0, ErrPartial
	}
	length = headerBytes + int(binary.LittleEndian.Uint32(data))
	if length == headerBytes || length > len(data) ||
		crc32.ChecksumIEEE(data[headerBytes:length]) != binary.LittleEndian.Uint32(data[4:]) {
		return nil, 0, ErrPartial
	}
	if u, err = parseUpdate(data[headerBytes:length]); err != nil {
		return nil, 0, fmt.Errorf("it is damaged: %w", err)
	}
	return u, length, nil
}

// modest refuses the memory that a false length asks for. Arrow's reader turns the panic into an error.
type modest struct {
	memory.Allocator
	most int
}

func (m modest) Allocate(size int) []byte { return m.Reallocate(size, nil) }

func (m modest) Reallocate(size int, old []byte) []byte {
	if size > m.most {
		panic("a length exceeds the frame")
	}
	return m.Allocator.Reallocate(size, old)
}

func parseUpdate(stream []byte) (*Update, error) {
	reader, err := ipc.NewReader(bytes.NewReader(stream), ipc.WithAllocator(modest{memory.DefaultAllocator, len(stream)}))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	rest, known := reader.Schema().Metadata().GetValue(updateKey)
	if !known || !reader.Schema().Equal(arrow.NewSchema(columns, nil)) {
		return nil, errors.New("it is not in a format that this version of cubist knows")
	}
	u := new(Update)
	if err := json.Unmarshal([]byte(rest), u, lenient); err != nil {
		return nil, err
	}
	for reader.Next() {
		record := reader.Record()
		index := func(column, i int) int32 { return record.Column(column).(*array.Int32).Value(i) }
		for i, v := range record.Column(4).(*array.Float64).Float64Values() {
			u.Changes = append(u.Changes, Change{Cell{index(0, i), index(1, i), index(2, i), index(3, i)}, v})
		}
	}
	return u, reader.Err()
}
