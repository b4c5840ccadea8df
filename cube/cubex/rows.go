package cubex

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/zlib"
)

const (
	indexMark      = "CUBEX.INDEX"
	plainMark      = "CUBEX.DATA"
	compressedMark = "ZCUBEX.DATA"

	sparseIndex, denseIndex = 1, 3

	// maxDeflateRatio is the most that deflate can shrink anything.
	maxDeflateRatio = 1032
)

// rows is the content of a metric's two members.
type rows struct {
	order    binary.ByteOrder
	numbers  []int32 // the position of each row in its metric's walk of the call tree
	rowBytes int
	plain    []byte
	streams  [][]byte // of each row, if they are compressed
}

// readRows checks an index and its data against each other and against the size of the experiment.
func readRows(index, data []byte, calls, rowBytes int) (*rows, error) {
	r := &rows{rowBytes: rowBytes}
	dense, err := r.readIndex(index, calls)
	if err != nil {
		return nil, fmt.Errorf("its index %w", err)
	}
	if !dense && len(r.numbers) == 0 {
		return r, nil
	}
	if bytes.HasPrefix(data, []byte(compressedMark)) {
		return r, r.findStreams(data, dense, calls)
	}
	plain, ok := bytes.CutPrefix(data, []byte(plainMark))
	if !ok {
		return nil, fmt.Errorf("its data does not start with %s", plainMark)
	}
	held := len(plain) / rowBytes
	if dense {
		r.numbers = ascending(min(calls, held))
	}
	// The oldest writers leave room for every call path, however few rows they store.
	if r.plain = plain; len(plain)%rowBytes != 0 || held != len(r.numbers) && held != calls {
		return nil, fmt.Errorf("its data has %d bytes, not %d rows of %d bytes", len(plain), len(r.numbers), rowBytes)
	}
	return r, nil
}

func (r *rows) readIndex(index []byte, calls int) (dense bool, err error) {
	header, ok := bytes.CutPrefix(index, []byte(indexMark))
	if !ok || len(header) < 7 {
		return false, fmt.Errorf("does not start with %s", indexMark)
	}
	if r.order = binary.LittleEndian; r.order.Uint32(header) != 1 {
		r.order = binary.BigEndian
	}
	format, list := header[6], header[7:]
	switch {
	case r.order.Uint32(header) != 1:
		return false, errors.New("has an unknown byte order")
	case format == denseIndex:
		return true, nil
	case format != sparseIndex:
		return false, fmt.Errorf("has the unknown format %d", format)
	case len(list) == 0: // CubeLib leaves out a count of 0
		return false, nil
	case len(list) < 4 || uint64(len(list)-4) < 4*uint64(r.order.Uint32(list)):
		return false, errors.New("lists fewer rows than it counts")
	}
	r.numbers = make([]int32, r.order.Uint32(list))
	listed := make([]bool, calls)
	for i := range r.numbers {
		number := r.order.Uint32(list[4+4*i:])
		if uint64(number) >= uint64(calls) || listed[number] {
			return false, fmt.Errorf("lists row %d, which is a repeat or past the %d call paths", number, calls)
		}
		r.numbers[i], listed[number] = int32(number), true
	}
	return false, nil
}

// A table locates the zlib stream of each compressed row.
type table struct {
	order   binary.ByteOrder
	entries []byte
}

const tableEntryBytes = 24

func (t table) len() int { return len(t.entries) / tableEntryBytes }

func (t table) entry(i int) (unpackedOffset, offset, length uint64) {
	entry := t.entries[i*tableEntryBytes:]
	return t.order.Uint64(entry), t.order.Uint64(entry[8:]), t.order.Uint64(entry[16:])
}

// streamTable splits compressed data into its table and its streams. The count of entries gives the byte order away.
func streamTable(data []byte) (t table, streams []byte, err error) {
	body, ok := bytes.CutPrefix(data, []byte(compressedMark))
	if !ok || len(body) < 8 {
		return t, nil, errors.New("its data has no table of compressed rows")
	}
	if t.order = binary.LittleEndian; t.order.Uint64(body) > math.MaxUint32 {
		t.order = binary.BigEndian
	}
	count, body := t.order.Uint64(body), body[8:]
	if count > uint64(len(body)/tableEntryBytes) {
		return t, nil, fmt.Errorf("its data is too short for a table of %d compressed rows", count)
	}
	t.entries = body[:count*tableEntryBytes]
	return t, body[len(t.entries):], nil
}

// findStreams keeps the rows that have a stream, since a writer leaves an empty entry for a row it never got.
func (r *rows) findStreams(data []byte, dense bool, calls int) error {
	t, streams, err := streamTable(data)
	if err != nil {
		return err
	}
	if dense {
		r.numbers = ascending(min(calls, t.len()))
	}
	if t.len() < len(r.numbers) {
		return fmt.Errorf("its index lists %d rows, and its data %d", len(r.numbers), t.len())
	}
	byRow := make([][]byte, len(r.numbers))
	for i := range t.len() {
		unpacked, offset, length := t.entry(i)
		row := unpacked / uint64(r.rowBytes)
		switch {
		case length == 0:
		case unpacked%uint64(r.rowBytes) != 0 || row >= uint64(len(byRow)) || length*maxDeflateRatio < uint64(r.rowBytes):
			return fmt.Errorf("compressed row %d does not fit %d rows of %d bytes", i, len(byRow), r.rowBytes)
		case offset > uint64(len(streams)) || length > uint64(len(streams))-offset:
			return fmt.Errorf("compressed row %d lies outside its data", i)
		default:
			byRow[row] = streams[offset : offset+length]
		}
	}
	listed := r.numbers
	r.numbers, r.streams = listed[:0], byRow[:0]
	for row, stream := range byRow {
		if stream != nil {
			r.numbers, r.streams = append(r.numbers, listed[row]), append(r.streams, stream)
		}
	}
	return nil
}

type inflater struct {
	source bytes.Reader
	reader io.ReadCloser
	row    []byte
}

var inflaters = sync.Pool{New: func() any { return &inflater{} }}

// with calls use with the stored bytes of a row, which are only valid during the call.
func (r *rows) with(row int, use func(stored []byte)) error {
	if r.streams == nil {
		use(r.plain[row*r.rowBytes:][:r.rowBytes])
		return nil
	}
	z := inflaters.Get().(*inflater)
	defer inflaters.Put(z)
	if err := z.inflate(r.streams[row], r.rowBytes); err != nil {
		return fmt.Errorf("compressed row %d is damaged: %w", row, err)
	}
	use(z.row)
	return nil
}

func (z *inflater) inflate(stream []byte, size int) (err error) {
	z.source.Reset(stream)
	if z.reader == nil {
		z.reader, err = zlib.NewReader(&z.source)
	} else {
		err = z.reader.(zlib.Resetter).Reset(&z.source, nil)
	}
	if err != nil {
		z.reader = nil
		return err
	}
	if cap(z.row) <= size {
		z.row = make([]byte, size+1)
	}
	z.row = z.row[:size]
	if _, err := io.ReadFull(z.reader, z.row); err != nil {
		return err
	}
	// Asking for one byte too many makes the reader reach the end, where it compares the checksum.
	if n, err := z.reader.Read(z.row[size : size+1]); n > 0 {
		return fmt.Errorf("it has more than %d bytes", size)
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
