package cubex

import (
	"sync"

	"cubist/arrow"
	"cubist/cube"
)

// skipUnvisited keeps min_time from being 0 wherever one location never entered a call path, for which Score-P stores
// a 0. A 0 with visits is a true duration, and stays.
func skipUnvisited(e *cube.Experiment) {
	least, visits := storedNamed(e, "min_time", cube.Minimum), storedNamed(e, "visits", cube.Int)
	if least == nil || visits == nil || visits.Inclusive {
		return
	}
	source, visitRow := least.Fields[0], sync.OnceValue(visits.RowOf)
	spares := sync.Pool{New: func() any { return new(arrow.NewCells(source.TileWidth())) }}
	least.Fields[0] = source.Derive(source.Shape, func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
		cells, err := source.Read(row, from, scratch)
		if err != nil || arrow.Min.Fold(cells.Floats()) > 0 {
			return cells, err
		}
		spare := spares.Get().(*arrow.Cells)
		defer spares.Put(spare)
		if len(*spare) < len(scratch) {
			*spare = arrow.NewCells(scratch.Len())
		}
		counts := spare.Slice(0, scratch.Len())
		if r := visitRow()[least.RowCall[row]]; r == cube.None {
			clear(counts)
		} else if counts, err = visits.Fields[0].Read(int(r), from, counts); err != nil {
			return nil, err
		}
		out, times, neutral := scratch.Ints(), cells.Ints(), arrow.CellsOf([]float64{arrow.Min.Neutral()}).Ints()[0]
		for i, count := range counts.Ints() {
			time := times[i]
			if time|count == 0 {
				time = neutral
			}
			out[i] = time
		}
		return scratch, nil
	})
}

func storedNamed(e *cube.Experiment, name string, kind *cube.Kind) *cube.Stored {
	if id := e.Metrics.Find(name); id != cube.None {
		if stored, ok := e.Metrics.List[id].Values.(*cube.Stored); ok && stored.Kind == kind && len(stored.RowCall) > 0 {
			return stored
		}
	}
	return nil
}
