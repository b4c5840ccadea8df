package cubex

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
)

// maxElements bounds the components of one value, each of which costs a lane in every result.
const maxElements = 256

// A layout says how the values of a data type are stored.
type layout struct {
	kind   *cube.Kind
	bytes  int
	signed bool // of an integer narrower than 64 bits
}

func layoutOf(dtype string) (layout, error) {
	switch dtype {
	case "DOUBLE", "FLOAT", "":
		return layout{kind: cube.Float, bytes: 8}, nil
	case "MINDOUBLE":
		return layout{kind: cube.Minimum, bytes: 8}, nil
	case "MAXDOUBLE":
		return layout{kind: cube.Maximum, bytes: 8}, nil
	// Unsigned values are read as signed, since 2^64 - 7 in a real file is a counter that went 7 below zero.
	case "INT64", "INTEGER", "SIGNED INTEGER", "UINT64", "UNSIGNED INTEGER":
		return layout{kind: cube.Int, bytes: 8}, nil
	case "INT32", "INT", "SIGNED INT":
		return layout{cube.Int, 4, true}, nil
	case "UINT32", "UNSIGNED INT":
		return layout{cube.Int, 4, false}, nil
	case "INT16", "SHORT INT", "SIGNED SHORT INT":
		return layout{cube.Int, 2, true}, nil
	case "UINT16", "UNSIGNED SHORT INT":
		return layout{cube.Int, 2, false}, nil
	case "INT8":
		return layout{cube.Int, 1, true}, nil
	case "UINT8", "CHAR":
		return layout{cube.Int, 1, false}, nil
	case "TAU_ATOMIC":
		return layout{kind: cube.Statistic, bytes: 36}, nil
	case "RATE":
		return layout{kind: cube.Rate, bytes: 16}, nil
	case "COMPLEX":
		return layout{kind: cube.Complex, bytes: 16}, nil
	case "SCALE_FUNC":
		return layout{kind: cube.ScalingFunction([]cube.Exponent{{Denominator: 1}}), bytes: 848}, nil
	}
	name, count, _ := strings.Cut(strings.TrimSuffix(dtype, ")"), "(")
	n, err := strconv.Atoi(strings.TrimSpace(count))
	switch {
	case name != "NDOUBLES" && name != "HISTOGRAM":
		return layout{kind: cube.Float, bytes: 8}, nil // as CubeLib does; the size of the data then has to agree
	case err != nil || n < 1 || n > maxElements:
		return layout{}, fmt.Errorf("its type is %.40q, and the count must be from 1 to %d", dtype, maxElements)
	case name == "NDOUBLES":
		return layout{kind: cube.Tuple(n), bytes: 8 * n}, nil
	}
	return layout{kind: cube.Histogram(n), bytes: 16 + 8*n}, nil
}

// tables returns a table for each field of the kind. Rows of plain 64-bit values are used where they lie.
func (l *layout) tables(r *rows, locations int) ([]*arrow.Table, error) {
	shape := arrow.Shape{Rows: len(r.numbers), Columns: locations, Integer: l.kind.Integer}
	native := r.order.Uint16([]byte{1, 0}) == binary.NativeEndian.Uint16([]byte{1, 0})
	if l.bytes == arrow.CellBytes && r.streams == nil && native {
		return []*arrow.Table{arrow.Wrap(shape, r.plain)}, nil
	}
	if l.kind.Exponents != nil {
		if err := l.findExponents(r); err != nil {
			return nil, err
		}
	}
	var tables []*arrow.Table
	for field := range l.kind.Fields {
		convert := l.converter(field, r.order)
		decode := func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
			return scratch, r.with(row, func(stored []byte) { convert(scratch, stored[from*l.bytes:]) })
		}
		if r.streams == nil {
			tables = append(tables, arrow.Decoded(shape, decode))
		} else {
			tables = append(tables, arrow.DecodedByRow(shape, decode))
		}
	}
	return tables, nil
}

// converter returns the function that fills cells with one field of stored values.
func (l *layout) converter(field int, order binary.ByteOrder) func(cells arrow.Cells, stored []byte) {
	size := l.bytes
	floats := func(read func(value []byte) float64) func(arrow.Cells, []byte) {
		return func(cells arrow.Cells, stored []byte) {
			for i, out := 0, cells.Floats(); i < len(out); i++ {
				out[i] = read(stored[i*size:][:size])
			}
		}
	}
	switch {
	case l.kind == cube.Statistic:
		return floats(func(value []byte) float64 {
			switch samples := order.Uint32(value); {
			case field == 0:
				return float64(samples)
			case samples == 0: // writers leave zeros in the minimum and maximum of nothing
				return l.kind.Fields[field].Neutral()
			}
			return math.Float64frombits(order.Uint64(value[4+8*(field-1):]))
		})
	case l.kind.Exponents != nil:
		return floats(func(value []byte) (sum float64) {
			eachTerm(value, order, func(exponent cube.Exponent, coefficient float64) {
				if exponent == l.kind.Exponents[field] {
					sum += coefficient
				}
			})
			return sum
		})
	case size < 8:
		return narrowIntegers(size, l.signed, order)
	}
	return words(size, 8*field, order)
}

func words(size, offset int, order binary.ByteOrder) func(arrow.Cells, []byte) {
	return func(cells arrow.Cells, stored []byte) {
		out, stored := cells.Ints(), stored[offset:]
		if order == binary.BigEndian { // named, so that the compiler inlines it
			for i := range out {
				out[i] = int64(binary.BigEndian.Uint64(stored[i*size:]))
			}
			return
		}
		for i := range out {
			out[i] = int64(binary.LittleEndian.Uint64(stored[i*size:]))
		}
	}
}

func narrowIntegers(size int, signed bool, order binary.ByteOrder) func(arrow.Cells, []byte) {
	return func(cells arrow.Cells, stored []byte) {
		for i, out := 0, cells.Ints(); i < len(out); i++ {
			switch size {
			case 1:
				out[i] = int64(stored[i])
			case 2:
				out[i] = int64(order.Uint16(stored[2*i:]))
			default:
				out[i] = int64(order.Uint32(stored[4*i:]))
			}
			if unused := 64 - 8*size; signed {
				out[i] = out[i] << unused >> unused
			}
		}
	}
}

// eachTerm calls visit for each term of a stored scaling function.
func eachTerm(value []byte, order binary.ByteOrder, visit func(cube.Exponent, float64)) {
	const maxTerms, termBytes = 30, 20
	for i := range min(order.Uint32(value), maxTerms) {
		term := value[8+i*termBytes:]
		visit(cube.Exponent{
			Numerator:   int32(order.Uint32(term[8:])),
			Denominator: order.Uint32(term[12:]),
			Log:         int32(order.Uint32(term[16:])),
		}, math.Float64frombits(order.Uint64(term)))
	}
}

// findExponents gives the kind of a scaling function a field for each form of term that occurs.
func (l *layout) findExponents(r *rows) error {
	exponents := slices.Clone(l.kind.Exponents)
	for row := range r.numbers {
		err := r.with(row, func(stored []byte) {
			for value := range slices.Chunk(stored, l.bytes) {
				eachTerm(value, r.order, func(exponent cube.Exponent, _ float64) {
					if len(exponents) <= maxElements && !slices.Contains(exponents, exponent) {
						exponents = append(exponents, exponent)
					}
				})
			}
		})
		if err != nil {
			return err
		}
	}
	if len(exponents) > maxElements {
		return fmt.Errorf("its scaling functions have more than %d forms of term", maxElements)
	}
	slices.SortStableFunc(exponents, func(a, b cube.Exponent) int {
		return cmp.Or(cmp.Compare(b.Power(), a.Power()), cmp.Compare(b.Log, a.Log))
	})
	l.kind = cube.ScalingFunction(exponents)
	return nil
}
