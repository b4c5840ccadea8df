package cubex

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"cubist/arrow"
	"cubist/cube"
)

// chunkBytes makes a write's fixed cost small, and still lets a chunk reach the kernel from the processor's cache.
const chunkBytes = 512 << 10

// An encoder turns a metric's tables into its stored rows. It counts in tiles: the pieces of rows that are best read
// at once.
type encoder struct {
	*cube.Stored
	rows        []int32
	valueBytes  int
	columns     int
	width       int
	tilesPerRow int
}

func dataOf(name string, s *cube.Stored, rows []int32) (member, error) {
	l, err := layoutOf(s.Kind.Name)
	if err != nil {
		return member{}, err
	}
	if l.kind.Name != s.Kind.Name {
		return member{}, fmt.Errorf("a profile cannot hold values of the type %q", s.Kind.Name)
	}
	c := &encoder{Stored: s, rows: rows, valueBytes: l.bytes, columns: s.Fields[0].Columns}
	for _, table := range s.Fields {
		c.width = max(c.width, table.TileWidth())
	}
	c.tilesPerRow = (c.columns + c.width - 1) / c.width
	return member{name, int64(len(plainMark)) + int64(len(rows))*int64(c.columns)*int64(l.bytes), c.write}, nil
}

func (c *encoder) write(w io.Writer) error {
	if _, err := io.WriteString(w, plainMark); err != nil {
		return err
	}
	tiles := len(c.rows) * c.tilesPerRow
	perChunk := min(tiles, max(1, chunkBytes/(c.width*c.valueBytes)))
	chunks := (tiles + perChunk - 1) / perChunk
	return arrow.Stream(w, chunks, perChunk*c.width*c.valueBytes, func(chunk int, buffer []byte) ([]byte, error) {
		filled, fields := 0, c.fieldScratch()
		for tile := chunk * perChunk; tile < min(tiles, (chunk+1)*perChunk); tile++ {
			row, from := int(c.rows[tile/c.tilesPerRow]), tile%c.tilesPerRow*c.width
			size := min(c.width, c.columns-from) * c.valueBytes
			if err := c.encode(buffer[filled:][:size], row, from, fields); err != nil {
				return nil, c.Blame(err)
			}
			filled += size
		}
		return buffer[:filled], nil
	})
}

// fieldScratch returns room for a tile of each field, or nil where cells are stored as they are.
func (c *encoder) fieldScratch() (fields []arrow.Cells) {
	if c.valueBytes > arrow.CellBytes {
		for range c.Fields {
			fields = append(fields, arrow.NewCells(c.width))
		}
	}
	return fields
}

func (c *encoder) encode(out []byte, row, from int, fields []arrow.Cells) error {
	if fields == nil {
		return c.Fields[0].ReadInto(row, from, out)
	}
	n := len(out) / c.valueBytes
	for f, table := range c.Fields {
		if err := table.ReadInto(row, from, fields[f].Slice(0, n)); err != nil {
			return err
		}
	}
	lanes := make([]float64, len(fields))
	for i := range n {
		for f, cells := range fields {
			lanes[f] = cells.Floats()[i]
		}
		if err := packValue(out[i*c.valueBytes:][:c.valueBytes], c.Kind, lanes); err != nil {
			return err
		}
	}
	return nil
}

// packValue stores one value that has several fields.
func packValue(out []byte, kind *cube.Kind, lanes []float64) error {
	order := binary.NativeEndian
	switch {
	case kind.Exponents != nil:
		return packScalingFunction(out, kind.Exponents, lanes)
	case kind == cube.Statistic:
		if lanes[0] < 0 || lanes[0] > math.MaxUint32 {
			return fmt.Errorf("a profile cannot hold a count of %.0f samples", lanes[0])
		}
		order.PutUint32(out, uint32(lanes[0]))
		out, lanes = out[4:], lanes[1:]
	}
	for i, v := range lanes {
		order.PutUint64(out[8*i:], math.Float64bits(v))
	}
	return nil
}

func packScalingFunction(out []byte, exponents []cube.Exponent, coefficients []float64) error {
	const maxTerms, headerBytes = 30, 8
	clear(out)
	order, terms, count := binary.NativeEndian, out[headerBytes:headerBytes], uint32(0)
	for i, e := range exponents {
		if coefficients[i] == 0 {
			continue
		}
		if count++; count > maxTerms {
			return fmt.Errorf("a profile cannot hold a scaling function of more than %d terms", maxTerms)
		}
		terms = order.AppendUint64(terms, math.Float64bits(coefficients[i]))
		for _, word := range []uint32{uint32(e.Numerator), e.Denominator, uint32(e.Log)} {
			terms = order.AppendUint32(terms, word)
		}
	}
	order.PutUint32(out, count)
	return nil
}
