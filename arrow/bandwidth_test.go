package arrow

import (
	"bytes"
	"testing"
	"time"
)

// BenchmarkReductions reports each reduction's speed, and its share of the speed at which all cores can read the same
// memory. The yardstick is the standard library's vectorized search for a byte that is not there. It runs between the
// reductions, so both meet the same load.
func BenchmarkReductions(b *testing.B) {
	const rows, columns = 2048, 32768 // 512 MiB, far beyond the processor's caches
	cells := NewCells(rows * columns)
	floats := Wrap(Shape{Rows: rows, Columns: columns}, cells)
	ints := Wrap(Shape{Rows: rows, Columns: columns, Integer: true}, cells)
	terms := make([]Term, rows)
	for row := range terms {
		terms[row] = Term{int32(row), 1}
	}
	read := func(row int, _ Cells) error {
		if bytes.IndexByte(cells.Slice(row*columns, (row+1)*columns), 0xff) >= 0 {
			b.Error("the yardstick stopped early")
		}
		return nil
	}
	measure := func(name string, reduce func() (Vector, error)) {
		b.Run(name, func(b *testing.B) {
			var reading time.Duration
			for b.Loop() {
				must(reduce())
				b.StopTimer()
				start := time.Now()
				must(0, Parallel(rows, 0, read))
				reading += time.Since(start)
				b.StartTimer()
			}
			gigabytes := float64(b.N) * float64(len(cells)) / 1e9
			b.ReportMetric(gigabytes/b.Elapsed().Seconds(), "GB/s")
			b.ReportMetric(gigabytes/reading.Seconds(), "memory-GB/s")
			b.ReportMetric(100*reading.Seconds()/b.Elapsed().Seconds(), "%-of-memory")
		})
	}
	for _, c := range []struct {
		name  string
		table *Table
		op    Op
	}{{"sum", floats, Sum}, {"count", ints, Count}, {"max", floats, Max}} {
		for i := range cells.Len() {
			if cells.Floats()[i] = 1; c.table.Integer {
				cells.Ints()[i] = 1
			}
		}
		measure(c.name+"/by-row", func() (Vector, error) { return c.table.PerRow(c.op, Span(0, rows), Span(0, columns)) })
		measure(c.name+"/by-column", func() (Vector, error) { return c.table.PerColumn(c.op, terms) })
	}
}
