package algebra

import (
	"slices"
	"sync"

	"cubist/arrow"
	"cubist/cube"
)

// A result holds no values. Its tables work out a piece of a row from the inputs' tables whenever it is read.

var spares = sync.Pool{New: func() any { return new(arrow.Cells) }}

// borrow returns n cells, which the caller gives back to spares.
func borrow(n int) *arrow.Cells {
	spare := spares.Get().(*arrow.Cells)
	if cap(*spare) < n*arrow.CellBytes {
		*spare = arrow.NewCells(n)
	}
	*spare = (*spare)[:n*arrow.CellBytes]
	return spare
}

// derive makes a table that is read by whole rows if any of its sources is.
func derive(shape arrow.Shape, sources []*arrow.Table, decode arrow.Decoder) *arrow.Table {
	widest := slices.MaxFunc(sources, func(a, b *arrow.Table) int { return a.TileWidth() - b.TileWidth() })
	return widest.Derive(shape, decode)
}

// accumulate combines cells into dst with a weight of 1 or -1.
func accumulate(dst, src arrow.Cells, integer bool, op arrow.Op, weight float64) {
	if !integer {
		op.Into(dst.Floats(), src.Floats(), weight)
		return
	}
	terms, sign := src.Ints(), int64(weight)
	sums := dst.Ints()[:len(terms)]
	for i, v := range terms {
		sums[i] += sign * v
	}
}

// A recipe says which rows of a source make up the row of each call path.
type recipe struct {
	start []int32 // by call path, and one more
	terms []rowTerm
}

type rowTerm struct {
	row      int32
	subtract bool
}

// newRecipe sorts the terms that each yields, twice, by their call paths.
func newRecipe(calls cube.ID, each func(add func(call cube.ID, term rowTerm))) *recipe {
	start := make([]int32, calls+2)
	each(func(call cube.ID, _ rowTerm) { start[call+2]++ })
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	r := &recipe{start: start[:calls+1], terms: make([]rowTerm, start[calls+1])}
	each(func(call cube.ID, term rowTerm) {
		r.terms[start[call+1]] = term
		start[call+1]++
	})
	return r
}

func (r *recipe) of(call cube.ID) []rowTerm { return r.terms[r.start[call]:r.start[call+1]] }

// table returns a row for each of the call paths. Terms that subtract have to come first.
func (r *recipe) table(s *cube.Stored, field int, calls []cube.ID) *arrow.Table {
	source, op := s.Fields[field], s.Kind.Fields[field]
	shape := source.Shape
	shape.Rows = len(calls)
	return source.Derive(shape, func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
		terms := r.of(calls[row])
		if len(terms) == 1 && !terms[0].subtract {
			cells, err := source.Read(int(terms[0].row), from, scratch)
			return cells, s.Blame(err)
		}
		op.Fill(scratch.Floats())
		spare := borrow(scratch.Len())
		defer spares.Put(spare)
		for _, term := range terms {
			cells, err := source.Read(int(term.row), from, *spare)
			switch {
			case err != nil:
				return nil, s.Blame(err)
			case term.subtract:
				accumulate(scratch, cells, shape.Integer, op, -1)
			case terms[0].subtract && !shape.Integer: // so that what is only rounding error becomes zero
				for i, sums, values := 0, scratch.Floats(), cells.Floats(); i < len(sums); i++ {
					sums[i] = op.Combine(sums[i], values[i], 1)
				}
			default:
				accumulate(scratch, cells, shape.Integer, op, 1)
			}
		}
		return scratch, nil
	})
}

// A columnMap says which column of a source each column of a result is.
type columnMap struct {
	source   []cube.ID // or None
	from, to int       // the columns of the source that are needed lie between these
	same     bool
}

func newColumnMap(locationTo []cube.ID, locations int) *columnMap {
	m := &columnMap{source: invert(locationTo, locations), from: len(locationTo), same: len(locationTo) == locations}
	for id, to := range locationTo {
		if m.same = m.same && int(to) == id; to != cube.None {
			m.from, m.to = min(m.from, id), id+1
		}
	}
	return m
}

func (m *columnMap) table(source *arrow.Table, op arrow.Op) *arrow.Table {
	if m.same {
		return source
	}
	shape := source.Shape
	shape.Columns = len(m.source)
	neutral := arrow.CellsOf([]float64{op.Neutral()}).Ints()[0]
	return arrow.DecodedByRow(shape, func(row, _ int, scratch arrow.Cells) (arrow.Cells, error) {
		spare := borrow(m.to - m.from)
		defer spares.Put(spare)
		cells, err := source.Read(row, m.from, *spare)
		if err != nil {
			return nil, err
		}
		out, in := scratch.Ints(), cells.Ints()
		for i, column := range m.source {
			if out[i] = neutral; column != cube.None {
				out[i] = in[int(column)-m.from]
			}
		}
		return scratch, nil
	})
}

// asFloats returns a table of integers as one of floats.
func asFloats(source *arrow.Table) *arrow.Table {
	shape := source.Shape
	shape.Integer = false
	return source.Derive(shape, func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
		cells, err := source.Read(row, from, scratch)
		out := scratch.Floats()
		for i, v := range cells.Ints() {
			out[i] = float64(v)
		}
		return scratch, err
	})
}

// A step takes a piece of a row of the nth table into dst.
type step func(dst, src arrow.Cells, nth, row, from int)

// fold combines tables of one shape. It starts from the first, and takes in one after the other.
func fold(tables []*arrow.Table, take step) *arrow.Table {
	if len(tables) == 1 {
		return tables[0]
	}
	return derive(tables[0].Shape, tables, func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
		if err := tables[0].ReadInto(row, from, scratch); err != nil {
			return nil, err
		}
		spare := borrow(scratch.Len())
		defer spares.Put(spare)
		for nth := 1; nth < len(tables); nth++ {
			cells, err := tables[nth].Read(row, from, *spare)
			if err != nil {
				return nil, err
			}
			take(scratch, cells, nth, row, from)
		}
		return scratch, nil
	})
}

// perCell makes n tables of floats from others. For each cell, compute gets theirs and sets its own.
func perCell(n int, sources []*arrow.Table, compute func(out, in []float64)) (tables []*arrow.Table) {
	for field := range n {
		decode := func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
			width := scratch.Len()
			spare := borrow(len(sources) * width)
			defer spares.Put(spare)
			for s, source := range sources {
				if err := source.ReadInto(row, from, spare.Slice(s*width, (s+1)*width)); err != nil {
					return nil, err
				}
			}
			out, in := make([]float64, n), make([]float64, len(sources))
			for i := range width {
				for s := range in {
					in[s] = spare.Floats()[s*width+i]
				}
				compute(out, in)
				scratch.Floats()[i] = out[field]
			}
			return scratch, nil
		}
		tables = append(tables, derive(sources[0].Shape, sources, decode))
	}
	return tables
}
