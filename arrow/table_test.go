package arrow

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/array"
)

// The shapes cross the limits of a vector step, a tile and a job.
var shapes = []Shape{
	{Rows: 1, Columns: 1}, {Rows: 7, Columns: 19}, {Rows: 5, Columns: 2*tileColumns + 3}, {Rows: 900, Columns: 150},
}

// eachForm runs check on every kind of table over the same cells, with a random choice of rows and columns.
func eachForm(r *rand.Rand, shape Shape, cells Cells, check func(t *Table, rows, columns Set)) {
	decode := func(row, from int, scratch Cells) (Cells, error) {
		copy(scratch, cells.Slice(row*shape.Columns+from, (row+1)*shape.Columns))
		return scratch, nil
	}
	for _, table := range []*Table{Wrap(shape, cells), Decoded(shape, decode), DecodedByRow(shape, decode)} {
		check(table, randomSet(r, shape.Rows, 20), randomSet(r, shape.Columns, 1+r.IntN(shape.Columns)))
	}
}

func randomTerms(r *rand.Rand, rows Set) (terms []Term) {
	weights := []float64{1, -1, 3}[:1+r.IntN(3)]
	for row := range rows.All() {
		terms = append(terms, Term{row, weights[r.IntN(len(weights))]})
	}
	return terms
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestFloatReductionsAgreeWithLoops(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, shape := range shapes {
		values := make([]float64, shape.Rows*shape.Columns)
		for i := range values {
			values[i] = float64(r.IntN(8000)-4000) / 8 // so that sums are exact in any order
		}
		for op, combine := range map[Op]func(total, v, weight float64) float64{
			Sum: func(total, v, weight float64) float64 { return total + v*weight },
			Min: func(total, v, weight float64) float64 { return min(total, max(v, -weight*math.MaxFloat64)) },
			Max: func(total, v, weight float64) float64 { return max(total, min(v, weight*math.MaxFloat64)) },
		} {
			eachForm(r, shape, CellsOf(values), func(table *Table, rows, columns Set) {
				terms := randomTerms(r, rows)
				wantRows, wantColumns := op.neutrals(shape.Rows), op.neutrals(shape.Columns)
				for _, term := range terms {
					for column, v := range values[int(term.Index)*shape.Columns:][:shape.Columns] {
						if wantColumns[column] = combine(wantColumns[column], v, term.Weight); columns.Has(int32(column)) {
							wantRows[term.Index] = combine(wantRows[term.Index], v, 1)
						}
					}
				}
				wantFloats(t, must(table.PerRow(op, rows, columns)), wantRows)
				wantFloats(t, must(table.PerColumn(op, terms)), wantColumns)
			})
		}
	}
}

func wantFloats(t *testing.T, got Vector, want []float64) {
	t.Helper()
	for i := range max(got.Len, len(want)) {
		if got.Lanes[0].At(i) != want[i] {
			t.Fatalf("op %d, element %d of %d: got %v, want %v", got.Lanes[0].Op, i, len(want), got.Lanes[0].At(i), want[i])
		}
	}
}

func TestIntegerReductionsKeepEveryDigit(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, shape := range shapes {
		for _, random := range []func() int64{
			func() int64 { return r.Int64N(100) },
			func() int64 { return r.Int64N(100) - 7 },
			func() int64 { return r.Int64N(1 << 50) },
			func() int64 { return int64(r.Uint64()) },
		} {
			values := make([]int64, shape.Rows*shape.Columns)
			for i := range values {
				values[i] = random()
			}
			shape.Integer = true
			eachForm(r, shape, CellsOf(values), func(table *Table, rows, columns Set) {
				terms := randomTerms(r, rows)
				wantRows, wantColumns := make([]big.Int, shape.Rows), make([]big.Int, shape.Columns)
				var cell, weight big.Int
				for _, term := range terms {
					weight.SetInt64(int64(term.Weight))
					for column, v := range values[int(term.Index)*shape.Columns:][:shape.Columns] {
						if cell.SetInt64(v); columns.Has(int32(column)) {
							wantRows[term.Index].Add(&wantRows[term.Index], &cell)
						}
						wantColumns[column].Add(&wantColumns[column], cell.Mul(&cell, &weight))
					}
				}
				wantIntegers(t, must(table.PerRow(Count, rows, columns)), wantRows)
				wantIntegers(t, must(table.PerColumn(Count, terms)), wantColumns)
			})
		}
	}
}

func wantIntegers(t *testing.T, got Vector, want []big.Int) {
	t.Helper()
	var total big.Int
	for i := range want {
		if total.Add(&total, &want[i]); i%(1+len(want)/300) != 0 {
			continue
		}
		if text := string(AppendInteger(nil, got, i)); text != want[i].String() {
			t.Fatalf("element %d of %d: got %s, want %s", i, len(want), text, &want[i])
		}
	}
	if text := string(AppendInteger(nil, got.Over(Span(0, int32(got.Len))), 0)); text != total.String() {
		t.Fatalf("total of %d: got %s, want %s", len(want), text, &total)
	}
}

func TestDigitsDoNotDependOnTheNumberOfCores(t *testing.T) {
	r, shape := rand.New(rand.NewPCG(5, 6)), Shape{Rows: 3000, Columns: 100}
	values := make([]float64, shape.Rows*shape.Columns)
	for i := range values {
		values[i] = r.ExpFloat64()
	}
	table, terms := Wrap(shape, CellsOf(values)), randomTerms(r, Span(0, 3000))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := must(table.PerColumn(Sum, terms))
	runtime.GOMAXPROCS(7)
	wantFloats(t, must(table.PerColumn(Sum, terms)), alone.Lanes[0].Values)
}

func TestOnlyRoundingErrorBecomesZero(t *testing.T) {
	tenth := 0.1
	for _, c := range []struct{ a, b, want float64 }{
		{0.3, tenth + 0.2, 0},
		{1 + 0x1p-40, 1, 0x1p-40},
		{0x1.8p1023, 0x1p1023, 0x1p1022},
	} {
		table := Wrap(Shape{Rows: 2, Columns: 1}, CellsOf([]float64{c.a, c.b}))
		wantFloats(t, must(table.PerColumn(Sum, []Term{{0, 1}, {1, -1}})), []float64{c.want})
	}
	if got := Count.Combine(1<<52+1, 1<<52, -1); got != 1 {
		t.Errorf("a difference of counts is %v, want 1", got)
	}
}

func TestReductionsReportADecodersError(t *testing.T) {
	damaged := errors.New("damaged")
	for _, integer := range []bool{false, true} {
		table := Decoded(Shape{400, 400, integer}, func(row, _ int, scratch Cells) (Cells, error) {
			if row == 333 {
				return nil, damaged
			}
			return scratch, nil
		})
		_, perRow := table.PerRow(Count, Span(0, 400), Span(0, 400))
		_, perColumn := table.PerColumn(Count, []Term{{1, 1}, {333, 1}})
		if !errors.Is(perRow, damaged) || !errors.Is(perColumn, damaged) {
			t.Errorf("got %v and %v", perRow, perColumn)
		}
	}
}

func TestGuardPassesOnOtherPanics(t *testing.T) {
	defer func() {
		if cause := recover(); fmt.Sprint(cause) != "a bug" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = Guard(func() error { panic("a bug") })
}

func TestRowsShareTheTablesMemory(t *testing.T) {
	values := []float64{1, 2, 3, 4, 5, 6}
	row := must(Wrap(Shape{Rows: 3, Columns: 2}, CellsOf(values)).Row(1)).(*array.Float64).Float64Values()
	if !slices.Equal(row, values[2:4]) || &row[0] != &values[2] {
		t.Errorf("got %v, or a copy", row)
	}
}

func TestScatteredCombinesValuesAtOnePosition(t *testing.T) {
	positions, values := []Position{{1, 1}, {0, 0}, {1, 1}}, []float64{5, 2, 3}
	for _, columns := range []int{2, 1000} {
		all := Span(0, int32(columns))
		least := Scattered(Shape{Rows: 3, Columns: columns}, Min, positions, values)
		wantFloats(t, must(least.PerRow(Min, Span(0, 3), all)), []float64{2, 3, Min.Neutral()})
		sums := Scattered(Shape{3, columns, true}, Count, positions, values)
		wantFloats(t, must(sums.PerRow(Count, Span(0, 3), all)), []float64{2, 8, 0})
	}
}
