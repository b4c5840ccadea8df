package pieces

import (
	"bytes"
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// A frame leads from one state of a piece to another: its length and checksum, and then an Arrow IPC stream. That has
// the pages that differ as its rows, and the rest as JSON in the schema's metadata. The checksum tells a frame that has
// not fully reached a network file system.
const (
	headerBytes = 8
	updateKey   = "cubist.update.2"
)

// ErrPartial is the error for bytes that are not yet a whole frame.
var ErrPartial = errors.New("it is cut short")

var (
	lenient = jsontext.AllowInvalidUTF8(true)
	fields  = []arrow.Field{
		{Name: "metric", Type: arrow.PrimitiveTypes.Int32}, {Name: "page", Type: arrow.PrimitiveTypes.Int32},
		{Name: "values", Type: arrow.FixedSizeListOf(pageCells, arrow.PrimitiveTypes.Float64)},
	}
)

// A step is what a frame has apart from values.
type step struct {
	Whole bool `json:"whole,omitzero"` // it starts from nothing
	Update
}

// buffers spares the collection of what a large run sends, which is hundreds of megabytes a second.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func borrow() *bytes.Buffer {
	b := buffers.Get().(*bytes.Buffer)
	b.Reset()
	return b
}

// Frame encodes what has changed since an earlier state, or all for nil, and lends that to a function.
func (p *Piece) Frame(earlier *Piece, use func(frame []byte) error) error {
	s := step{Time: p.Time, Processes: p.Processes}
	if s.Whole = earlier == nil || !slices.Equal(earlier.columns, p.columns); s.Whole {
		earlier = new(Piece)
	}
	s.Metrics, s.Regions = p.Metrics[len(earlier.Metrics):], p.Regions[len(earlier.Regions):]
	s.Calls = p.Calls[len(earlier.Calls):]
	rest, err := json.Marshal(s, lenient)
	if err != nil {
		return err
	}
	values, out := borrow(), borrow()
	defer buffers.Put(values)
	defer buffers.Put(out)
	var metrics, numbers []int32
	for metric, g := range p.values {
		for number := range g {
			if cells := g.page(number); cells != earlier.grid(int32(metric)).page(number) {
				metrics, numbers = append(metrics, int32(metric)), append(numbers, int32(number))
				values.Write(arrow.GetBytes(cells[:]))
			}
		}
	}
	schema := arrow.NewSchema(fields, new(arrow.NewMetadata([]string{updateKey}, []string{string(rest)})))
	out.Write(make([]byte, headerBytes))
	writer := ipc.NewWriter(out, ipc.WithSchema(schema))
	if err := errors.Join(writer.Write(recordOf(schema, metrics, numbers, values.Bytes())), writer.Close()); err != nil {
		return err
	}
	frame := out.Bytes()
	if uint64(len(frame)) > math.MaxUint32 {
		return errors.New("a node has more than 4 GB of values")
	}
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-headerBytes))
	binary.LittleEndian.PutUint32(frame[4:], crc32.ChecksumIEEE(frame[headerBytes:]))
	return use(frame)
}

func recordOf(schema *arrow.Schema, metrics, numbers []int32, values []byte) arrow.Record {
	column := func(kind arrow.DataType, n int, content []byte) *array.Data {
		return array.NewData(kind, n, []*memory.Buffer{nil, memory.NewBufferBytes(content)}, nil, 0, 0)
	}
	n := len(metrics)
	cells := []arrow.ArrayData{column(arrow.PrimitiveTypes.Float64, n*pageCells, values)}
	return array.NewRecord(schema, []arrow.Array{
		array.MakeFromData(column(fields[0].Type, n, arrow.GetBytes(metrics))),
		array.MakeFromData(column(fields[1].Type, n, arrow.GetBytes(numbers))),
		array.MakeFromData(array.NewData(fields[2].Type, n, []*memory.Buffer{nil}, cells, 0, 0)),
	}, int64(n))
}

// Consume applies the whole frames at the start of a stream, and returns their length.
func (p *Piece) Consume(r io.Reader) (used int, err error) {
	for {
		length, err := p.ReadFrame(r)
		if errors.Is(err, ErrPartial) {
			return used, nil
		} else if err != nil {
			return used, err
		}
		used += length
	}
}

// ReadFrame applies the next frame of a stream, and returns its length. After an error the piece is as it was.
func (p *Piece) ReadFrame(r io.Reader) (length int, err error) {
	var header [headerBytes]byte
	if _, err := io.ReadFull(r, header[:]); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, ErrPartial
	} else if err != nil {
		return 0, err
	}
	const trusted = 16 << 20 // a longer frame has to arrive before it gets memory
	size, body := int64(binary.LittleEndian.Uint32(header[:])), borrow()
	defer buffers.Put(body)
	body.Grow(int(min(size, trusted)) + bytes.MinRead)
	if n, err := body.ReadFrom(io.LimitReader(r, size)); err != nil {
		return 0, err
	} else if n == 0 || n < size || crc32.ChecksumIEEE(body.Bytes()) != binary.LittleEndian.Uint32(header[4:]) {
		return 0, ErrPartial
	}
	if err := p.take(body.Bytes()); err != nil {
		return 0, fmt.Errorf("it is damaged: %w", err)
	}
	return headerBytes + body.Len(), nil
}

// An arena deals out a buffer, and refuses the memory that a false length asks for. Arrow's reader turns the panic into
// an error.
type arena struct{ rest []byte }

const alignment = 64

func (a *arena) Allocate(size int) []byte { return a.Reallocate(size, nil) }
func (a *arena) Free([]byte)              {}

func (a *arena) Reallocate(size int, old []byte) []byte {
	if size > len(a.rest) {
		panic("a length exceeds the frame")
	}
	part := a.rest[:size:size]
	a.rest = a.rest[min(len(a.rest), (size+alignment-1)/alignment*alignment):]
	copy(part, old)
	return part
}

var errFormat = errors.New("it is not in a format that this version of cubist knows")

func (p *Piece) take(stream []byte) error {
	room := borrow()
	defer buffers.Put(room)
	need := 2*len(stream) + 16*alignment // Arrow copies a record, and then each of its buffers
	room.Grow(need)
	reader, err := ipc.NewReader(bytes.NewReader(stream), ipc.WithAllocator(&arena{room.Bytes()[:need]}))
	if err != nil {
		return err
	}
	defer reader.Release()
	rest, known := reader.Schema().Metadata().GetValue(updateKey)
	if !known || !reader.Schema().Equal(arrow.NewSchema(fields, nil)) {
		return errFormat
	}
	var s step
	if err := json.Unmarshal([]byte(rest), &s, lenient); err != nil {
		return err
	}
	earlier := p
	if s.Whole {
		earlier = new(Piece)
	} else if !slices.Equal(p.columns, columnsOf(s.Processes)) {
		return errors.New("it does not start with the whole piece")
	}
	next, err := earlier.extended(&s.Update)
	if err != nil {
		return err
	}
	if next.defined, next.described = earlier.defined, len(rest); len(s.Calls)+len(s.Regions)+len(s.Metrics) > 0 {
		next.defined, next.described = earlier.defined+max(0, len(rest)-earlier.described), min(len(rest), earlier.described)
	}
	if !reader.Next() {
		return errors.Join(errFormat, reader.Err())
	}
	if err := next.takePages(reader.Record()); err != nil {
		return err
	}
	*p = next
	return nil
}

func (p *Piece) takePages(record arrow.Record) error {
	metrics, numbers := record.Column(0).(*array.Int32).Int32Values(), record.Column(1).(*array.Int32).Int32Values()
	values := record.Column(2).(*array.FixedSizeList).ListValues().(*array.Float64).Float64Values()
	if len(numbers) != len(metrics) || len(values) != len(metrics)*pageCells {
		return errFormat
	}
	pages, own := (len(p.Calls)*p.columns.count()+pageCells-1)/pageCells, make([]bool, len(p.values))
	for i, metric := range metrics {
		if !within(metric, len(p.values)) || !within(numbers[i], pages) {
			return errInconsistent
		}
		if !own[metric] {
			p.values[metric], own[metric] = slices.Clone(p.values[metric]), true
		}
		p.values[metric] = p.values[metric].with(int(numbers[i]), (*page)(slices.Clone(values[i*pageCells:][:pageCells])))
	}
	return nil
}
