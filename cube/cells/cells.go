// Package cells reads the numbers of a metric one call path at a time, and makes a metric of such numbers.
package cells

import (
	"sync"

	"cubist/arrow"
	"cubist/cube"
)

// A Reader returns the numbers of one slot of the call tree from a location on, as many as fit in scratch. It returns
// scratch, or memory that the caller must not change. Call it under [arrow.Guard] or [arrow.Parallel].
type Reader func(slot int32, from int, scratch []float64) ([]float64, error)

// A Source is values that know how to read their own cells.
type Source interface{ Cells() Reader }

// Of returns a reader of any values. It does no work until it is first used.
func Of(values cube.Values, kind *cube.Kind) Reader {
	reader := sync.OnceValue(func() Reader {
		switch values := values.(type) {
		case Source:
			return values.Cells()
		case *cube.Stored:
			return ofStored(values)
		}
		return func(slot int32, from int, scratch []float64) ([]float64, error) {
			row, err := values.ByLocation([]arrow.Term{{Index: slot, Weight: 1}})
			if err != nil {
				return nil, err
			}
			return kind.Numbers(row)[from:][:len(scratch)], nil
		}
	})
	return func(slot int32, from int, scratch []float64) ([]float64, error) { return reader()(slot, from, scratch) }
}

var buffers = sync.Pool{New: func() any { return new([]float64) }}

// Borrow returns n numbers of any value, to be handed to [Return] when they are no longer needed.
func Borrow(n int) *[]float64 {
	buffer := buffers.Get().(*[]float64)
	if cap(*buffer) < n {
		*buffer = make([]float64, n)
	}
	*buffer = (*buffer)[:n]
	return buffer
}

// Return takes back a borrowed buffer.
func Return(buffer *[]float64) { buffers.Put(buffer) }

// Store returns values whose rows are computed whenever they are read. read is asked for the inclusive or for the
// exclusive slots of the given calls; all others are zero. The kind is [cube.Float] or [cube.Int].
func Store(e *cube.Experiment, kind *cube.Kind, inclusive bool, calls []cube.ID, read Reader) *cube.Stored {
	return store(&e.Calls, len(e.System.Locations), kind, inclusive, calls, read, prefersWholeRows(e))
}

func store(
	tree *cube.Calls, locations int, kind *cube.Kind, inclusive bool, calls []cube.ID, read Reader, byRow bool,
) *cube.Stored {
	decode := func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
		numbers, err := read(tree.Slot(calls[row], inclusive), from, scratch.Floats())
		if !kind.Integer {
			return arrow.CellsOf(numbers), err
		}
		whole := scratch.Ints()
		for i, number := range numbers {
			whole[i] = int64(number)
		}
		return scratch, err
	}
	table := arrow.Decoded
	if byRow {
		table = arrow.DecodedByRow
	}
	shape := arrow.Shape{Rows: len(calls), Columns: locations, Integer: kind.Integer}
	return &cube.Stored{
		Calls: tree, Kind: kind, Inclusive: inclusive, RowCall: calls, Fields: []*arrow.Table{table(shape, decode)},
		Costly: true,
	}
}

// Summed completes a reader of exclusive slots, so that it reads the inclusive ones too.
func Summed(tree *cube.Calls, locations int, exclusive Reader) Reader {
	inclusive := sync.OnceValue(func() Reader {
		return ofStored(store(tree, locations, cube.Float, false, Calls(tree, nil), exclusive, false))
	})
	return func(slot int32, from int, scratch []float64) ([]float64, error) {
		if _, isInclusive := tree.CallOf(slot); isInclusive {
			return inclusive()(slot, from, scratch)
		}
		return exclusive(slot, from, scratch)
	}
}

// prefersWholeRows reports whether the experiment is compressed, so that part of a row costs as much as all of it.
func prefersWholeRows(e *cube.Experiment) bool {
	for _, m := range e.Metrics.List {
		if stored, ok := m.Values.(*cube.Stored); ok && stored.Fields[0].TileWidth() == stored.Fields[0].Columns {
			return true
		}
	}
	return false
}

// Calls returns the call paths that satisfy a condition, or all of them for nil.
func Calls(tree *cube.Calls, wanted func(call cube.ID) bool) []cube.ID {
	calls := make([]cube.ID, 0, tree.Len())
	for call := range tree.Len() {
		if wanted == nil || wanted(call) {
			calls = append(calls, call)
		}
	}
	return calls
}
