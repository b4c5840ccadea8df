package arrow

import (
	"math"
	"sync"

	"cubist/arrow/internal/kernel"
)

const (
	// wantedJobs does not depend on the number of cores, so every machine adds in one order and gets the same digits.
	wantedJobs = 64
	// partialCells bounds the memory of the partial results of one reduction.
	partialCells = 2 << 20
)

// PerColumn combines the given rows, and returns one value for each column. Integers can only be added.
func (t *Table) PerColumn(op Op, rows []Term) (Vector, error) { return t.perColumn(op, rows, nil) }

// Margins adds up a table of floats along both axes in one pass. The weights apply only to the columns' sums.
func (t *Table) Margins(rows []Term) (perRow, perColumn Vector, err error) {
	sums := make([]float64, t.tiles()*t.Rows)
	perColumn, err = t.perColumn(Sum, rows, sums)
	first := sums[:t.Rows]
	for from := t.Rows; from < len(sums); from += t.Rows {
		Sum.Add(first, first, sums[from:], 1)
	}
	return Vector{t.Rows, []Lane{{Sum, first}}}, perColumn, err
}

func (t *Table) tiles() int { return (t.Columns + t.TileWidth() - 1) / t.TileWidth() }

// perColumn also sets rowSums, unless that is nil, to the sum of each row in each tile.
func (t *Table) perColumn(op Op, rows []Term, rowSums []float64) (Vector, error) {
	if len(rows) == 0 {
		return t.Neutral(op, t.Columns), nil
	}
	// A job is a tile of columns. Where those are too few, the rows are dealt into parts as well.
	width, tiles := t.TileWidth(), t.tiles()
	parts := max(1, min(wantedJobs/tiles, len(rows)*width/jobCells, len(rows)/4, partialCells/t.Columns))
	partials := make([]partial, parts)
	for i := range partials {
		partials[i].low = make([]float64, t.Columns)
	}
	err := Parallel(tiles*parts, 2*width, func(job int, scratch Cells) error {
		part, from := job/tiles, job%tiles*width
		n := min(width, t.Columns-from)
		work := columnJob{
			table: t, rows: rows[part*len(rows)/parts : (part+1)*len(rows)/parts], from: from,
			scratch: scratch.Slice(0, n), spare: scratch.Slice(n, 2*n),
		}
		if rowSums != nil {
			work.rowSums = rowSums[job%tiles*t.Rows:]
		}
		if t.Integer {
			return work.addInts(&partials[part])
		}
		return work.combineFloats(op, partials[part].low[from:from+n])
	})
	if err != nil {
		return Vector{}, err
	}
	total := &partials[0]
	for i := 1; i < parts; i++ {
		total.merge(op, &partials[i])
	}
	if t.Integer {
		return integers(t.Columns, total.low, total.high), nil
	}
	return Vector{t.Columns, []Lane{{op, total.low}}}, nil
}

// partial is the result of some of the rows.
type partial struct {
	low, high []float64
	widen     sync.Once
}

func (p *partial) highLane() []float64 {
	p.widen.Do(func() { p.high = make([]float64, len(p.low)) })
	return p.high
}

func (p *partial) merge(op Op, other *partial) {
	op.Add(p.low, p.low, other.low, 1)
	if other.high != nil {
		Count.Into(p.highLane(), other.high, 1)
	}
}

type columnJob struct {
	table          *Table
	rows           []Term
	from           int
	scratch, spare Cells
	rowSums        []float64
}

func (j *columnJob) each(visit func(cells Cells, weight float64)) error {
	for _, row := range j.rows {
		cells, err := j.table.Read(int(row.Index), j.from, j.scratch)
		if err != nil {
			return err
		}
		if j.rowSums != nil {
			j.rowSums[row.Index] = kernel.Sum(cells.Floats())
		}
		if row.Weight != 0 {
			visit(cells, row.Weight)
		}
	}
	return nil
}

// combineFloats keeps what it subtracts apart until the end, when it can tell rounding error from a real difference.
func (j *columnJob) combineFloats(op Op, dst []float64) error {
	op.Fill(dst) // also with zeros: a fresh page that is read before it is written faults twice
	subtracted, subtracts := j.spare.Floats(), false
	err := j.each(func(cells Cells, weight float64) {
		if weight < 0 && op.Adds() {
			if !subtracts {
				subtracts = true
				clear(subtracted)
			}
			op.Into(subtracted, cells.Floats(), -weight)
		} else {
			op.Into(dst, cells.Floats(), weight)
		}
	})
	if subtracts {
		op.Add(dst, dst, subtracted, -1)
	}
	return err
}

// addInts adds in int64, and starts over in two lanes in the rare case that this could have wrapped.
func (j *columnJob) addInts(result *partial) error {
	sums, or := j.spare.Ints(), int64(0)
	clear(sums)
	err := j.each(func(cells Cells, weight float64) {
		if math.Abs(weight) != 1 {
			or = -1
		} else if or >= 0 {
			or |= kernel.AddInts(sums, cells.Ints(), weight < 0)
		}
	})
	low := result.low[j.from:]
	switch {
	case err != nil:
		return err
	case or >= 0 && float64(or)*float64(len(j.rows))*float64(j.table.Columns) < 1<<44:
		Floats(low[:len(sums)], sums)
		return nil
	}
	high := result.highLane()[j.from:]
	add := func(cells Cells, weight float64) {
		for i, v := range cells.Ints() {
			total := wide{low[i], high[i]}
			total.add(v, weight)
			low[i], high[i] = total.low, total.high
		}
	}
	if cannotWrap(or, len(j.rows)) {
		add(j.spare, 1)
	} else if err := j.each(add); err != nil {
		return err
	}
	for i := range sums {
		total := wide{low[i], high[i]}
		total.carry()
		low[i], high[i] = total.low, total.high
	}
	return nil
}
