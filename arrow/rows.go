package arrow

import "cubist/arrow/internal/kernel"

// jobCells is the least work worth handing to another core.
const jobCells = 1 << 16

// Neutral returns the vector of length n that a reduction of no cells gives.
func (s Shape) Neutral(op Op, n int) Vector {
	if s.Integer {
		return integers(n, nil, nil)
	}
	return Vector{n, []Lane{{Op: op}}}
}

// PerRow combines the given columns of each of the given rows. The result has an element for every row of the table.
// Integers can only be added.
func (t *Table) PerRow(op Op, rows, columns Set) (Vector, error) {
	if len(rows) == 0 || len(columns) == 0 {
		return t.Neutral(op, t.Rows), nil
	}
	var jobs Set
	rowsPerJob := int32(max(1, jobCells/t.Columns))
	for _, r := range rows {
		for from := r.From; from < r.To; from += rowsPerJob {
			jobs = append(jobs, Range{from, min(from+rowsPerJob, r.To)})
		}
	}
	tiles := tilesOf(columns, int32(t.TileWidth()), int32(t.Columns))
	low, high := op.neutrals(t.Rows), []float64(nil)
	if t.Integer {
		high = make([]float64, t.Rows)
	}
	// With few columns, the steps around the kernel would take longer than it does.
	short := t.Resident() && !t.Integer && len(tiles) == 1 && len(columns) == 1
	err := Parallel(len(jobs), t.TileWidth(), func(job int, scratch Cells) error {
		if short {
			values := t.cells.Floats()
			for row := int(jobs[job].From); row < int(jobs[job].To); row++ {
				low[row] = op.Fold(values[row*t.Columns:][columns[0].From:columns[0].To])
			}
			return nil
		}
		for row := jobs[job].From; row < jobs[job].To; row++ {
			total := wide{low: op.Neutral()}
			for _, tile := range tiles {
				cells, err := t.Read(int(row), tile.from, scratch.Slice(0, tile.width))
				if err != nil {
					return err
				}
				if t.Integer {
					total.addAll(cells.Ints(), tile.wanted)
				} else {
					total.low = op.Combine(total.low, foldRanges(op, cells.Floats(), tile.wanted), 1)
				}
			}
			if low[row] = total.low; t.Integer {
				high[row] = total.high
			}
		}
		return nil
	})
	if t.Integer {
		return integers(t.Rows, low, high), err
	}
	return Vector{t.Rows, []Lane{{op, low}}}, err
}

// A tile is a run of columns that is read at once, and the ranges wanted from it, counted from its start.
type tile struct {
	from, width int
	wanted      Set
}

func tilesOf(columns Set, width, limit int32) []tile {
	var tiles []tile
	for _, r := range columns {
		for r.From < r.To {
			start := r.From / width * width
			if len(tiles) == 0 || tiles[len(tiles)-1].from != int(start) {
				tiles = append(tiles, tile{from: int(start), width: int(min(width, limit-start))})
			}
			last, to := &tiles[len(tiles)-1], min(r.To, start+width)
			last.wanted = append(last.wanted, Range{r.From - start, to - start})
			r.From = to
		}
	}
	return tiles
}

func foldRanges(op Op, values []float64, ranges Set) float64 {
	total := op.Neutral()
	for _, r := range ranges {
		part := values[r.From]
		if r.To-r.From > 1 {
			part = op.Fold(values[r.From:r.To])
		}
		if op.Adds() {
			total += part
		} else {
			total = op.Combine(total, part, 1)
		}
	}
	return total
}

func (w *wide) addAll(values []int64, ranges Set) {
	for _, r := range ranges {
		run := values[r.From:r.To]
		if sum, or := kernel.SumInts(run); cannotWrap(or, len(run)) {
			w.add(sum, 1)
			continue
		}
		var low, high int64
		for _, v := range run {
			low, high = low+v&(highUnit-1), high+v>>lowBits
		}
		w.add(low, 1)
		w.high += float64(high)
	}
	w.carry()
}
