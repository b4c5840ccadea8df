package cube_test

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"cubist/arrow"
	"cubist/cube"
)

func randomCalls(r *rand.Rand, n int) *cube.Calls {
	parent := []cube.ID{cube.None}
	for len(parent) < n {
		parent = append(parent, r.Int32N(int32(len(parent))))
	}
	_, parent = cube.DepthFirst(parent)
	return new(cube.NewCalls(parent, make([]cube.ID, n)))
}

func TestRestateAgreesWithWeights(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	calls := randomCalls(r, 1000)
	for round := range 400 {
		var selected, want []arrow.Term
		for near := r.IntN(calls.Slots() - 4); len(selected) <= round%5; {
			index := (near + r.IntN(4) + r.IntN(2)*int(calls.Len())) % calls.Slots()
			selected = append(selected, arrow.Term{Index: int32(index), Weight: float64(r.IntN(4) - 1)})
		}
		for call, weight := range calls.Weights(selected, round%2 == 0) {
			if weight != 0 {
				want = append(want, arrow.Term{Index: int32(call), Weight: weight})
			}
		}
		if got := calls.Restate(selected, round%2 == 0); !slices.Equal(got, want) {
			t.Fatalf("%v: got %v, want %v", selected, got, want)
		}
	}
}

func TestCostlyRowsAreReadOnceForBothAxes(t *testing.T) {
	const rows, columns = 40, 9000
	calls := randomCalls(rand.New(rand.NewPCG(3, 4)), rows)
	var cellsRead atomic.Int64
	values := func(costly bool) *cube.Stored {
		table := arrow.Decoded(arrow.Shape{Rows: rows, Columns: columns},
			func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
				cellsRead.Add(int64(scratch.Len()))
				for i := range scratch.Len() {
					scratch.Floats()[i] = 1 / float64(1+row+(from+i)%97)
				}
				return scratch, nil
			})
		return &cube.Stored{
			Calls: calls, Kind: cube.Float, RowCall: slices.Collect(arrow.Span(0, rows).All()),
			Fields: []*arrow.Table{table}, Costly: costly,
		}
	}
	ask := func(s *cube.Stored, axis int) []float64 {
		question := func() (arrow.Vector, error) { return s.ByLocation(calls.Everything()) }
		if axis%2 == 0 {
			question = func() (arrow.Vector, error) { return s.ByCall(arrow.Span(0, columns)) }
		}
		vector, err := question()
		if err != nil {
			t.Error(err)
			return nil
		}
		return cube.Float.Numbers(vector)
	}
	plain := values(false)
	want := [][]float64{ask(plain, 0), ask(plain, 1)}
	check := func(s *cube.Stored, axis int) {
		if !slices.Equal(ask(s, axis), want[axis%2]) {
			t.Errorf("axis %d differs from a pass of its own", axis%2)
		}
	}
	for first := range 2 {
		cellsRead.Store(0)
		s := values(true)
		check(s, first)
		if check(s, first+1); cellsRead.Load() != rows*columns {
			t.Errorf("read %d cells of %d", cellsRead.Load(), rows*columns)
		}
	}
	var viewers sync.WaitGroup // each offers its answer to the other, and neither may wait for that
	for axis, s := 0, values(true); axis < 4; axis++ {
		viewers.Go(func() { check(s, axis) })
	}
	viewers.Wait()
}

func TestLargeSubtreesOfIntegersCostOnlyTheRest(t *testing.T) {
	const rows, columns = 30, 5
	calls := randomCalls(rand.New(rand.NewPCG(5, 6)), rows)
	var rowsRead atomic.Int64
	values := func() *cube.Stored {
		table := arrow.Decoded(arrow.Shape{Rows: rows, Columns: columns, Integer: true},
			func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
				rowsRead.Add(1)
				for i := range scratch.Len() {
					scratch.Ints()[i] = int64(row+1)<<(13*(from+i)) | 1
				}
				return scratch, nil
			})
		return &cube.Stored{
			Calls: calls, Kind: cube.Int, RowCall: slices.Collect(arrow.Span(0, rows).All()), Fields: []*arrow.Table{table},
		}
	}
	digits := func(vector arrow.Vector, err error) (text []byte) {
		must(vector, err)
		for location := range columns {
			text = append(arrow.AppendInteger(text, vector, location), ' ')
		}
		return text
	}
	warm := values()
	must(warm.ByLocation(calls.Everything()))
	for call := range calls.Tasks {
		mostly := append(calls.Everything(), arrow.Term{Index: calls.Slot(call, false), Weight: -1})
		var others []arrow.Term
		for other := range calls.Tasks {
			if other != call {
				others = append(others, arrow.Term{Index: other, Weight: 1})
			}
		}
		want := digits(warm.Fields[0].PerColumn(arrow.Count, others))
		rowsRead.Store(0)
		if got := digits(warm.ByLocation(mostly)); !slices.Equal(got, want) || rowsRead.Load() > 1 {
			t.Errorf("all but call %d: %s from %d rows, want %s from one", call, got, rowsRead.Load(), want)
		}
	}
}
