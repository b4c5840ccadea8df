package pieces

import (
	"slices"

	"cubist/cube"
)

// A page is the unit in which values change and travel. Once a piece has it, it stays as it is, so the states of a
// piece share the pages that they agree on, and what differs between two is found without reading a value.
type page [pageCells]float64

const pageCells = 256

// A grid holds a metric's exclusive values, call after call, with a column for each thread of the piece. Pages of zeros
// may be nil or missing.
type grid []*page

var zeros page

func (g grid) page(number int) *page {
	if number < len(g) && g[number] != nil {
		return g[number]
	}
	return &zeros
}

func (g grid) at(cell int) float64 {
	if number := uint(cell) / pageCells; number < uint(len(g)) && g[number] != nil {
		return g[number][uint(cell)%pageCells]
	}
	return 0
}

// run copies some consecutive cells. Memory is much quicker to read in order, even if they are then needed in another.
func (g grid) run(first int, scratch []float64) []float64 {
	for n := 0; n < len(scratch); {
		n += copy(scratch[n:], g.page((first + n) / pageCells)[(first+n)%pageCells:])
	}
	return scratch
}

// with returns the grid with a page in its place. It changes g, which no piece may have yet.
func (g grid) with(number int, values *page) grid {
	if missing := number + 1 - len(g); missing > 0 {
		g = append(g, make(grid, missing)...)
	}
	g[number] = values
	return g
}

// A draft is a grid in the making, which copies a page of the original before it first writes to it.
type draft struct{ grid, original grid }

func (g grid) draft() *draft { return &draft{slices.Clone(g), g} }

func (d *draft) set(cell int, v float64) {
	number := cell / pageCells
	if original := d.original.page(number); d.grid.page(number) == original {
		d.grid = d.grid.with(number, new(*original))
	}
	d.grid[number][cell%pageCells] = v
}

// columns holds the column of each process's first thread, and then the number of all.
type columns []int

func columnsOf(processes []Process) columns {
	first := make(columns, len(processes)+1)
	for i := range processes {
		first[i+1] = first[i] + len(processes[i].Threads)
	}
	return first
}

func (c columns) count() int {
	if c == nil {
		return 0
	}
	return c[len(c)-1]
}

// has reports whether there is such a thread.
func (c columns) has(process, thread int32) bool {
	return process >= 0 && int(process) < len(c)-1 && thread >= 0 && int(thread) < c[process+1]-c[process]
}

func (p *Piece) grid(metric int32) grid {
	if metric >= 0 && int(metric) < len(p.values) {
		return p.values[metric]
	}
	return nil
}

func (p *Piece) position(c Cell) int {
	return int(c.Call)*p.columns.count() + p.columns[c.Process] + int(c.Thread)
}

// Value returns a cell's exclusive value.
func (p *Piece) Value(c Cell) float64 {
	if !p.columns.has(c.Process, c.Thread) {
		return 0
	}
	return p.grid(c.Metric).at(p.position(c))
}

// Sum returns the total of a metric over all threads and calls.
func (p *Piece) Sum(metric int32) (sum float64) {
	for number := range p.grid(metric) {
		for _, v := range p.grid(metric).page(number) {
			sum += v
		}
	}
	return sum
}

// Differs reports whether any value of a metric is not what it was in an earlier state, which may be nil.
func (p *Piece) Differs(earlier *Piece, metric int32) bool {
	if earlier == nil {
		return true
	}
	now, before := p.grid(metric), earlier.grid(metric)
	for number := range max(len(now), len(before)) {
		if a, b := now.page(number), before.page(number); a != b && *a != *b {
			return true
		}
	}
	return false
}

// valuesIn returns a grid for each metric, as they are with other columns: those of a state with more threads.
func (p *Piece) valuesIn(wider columns) []grid {
	if slices.Equal(p.columns, wider) {
		return slices.Clone(p.values)
	}
	moved := make([]int, 0, p.columns.count())
	for process := range p.Processes {
		for thread := range p.Processes[process].Threads {
			if moved = append(moved, -1); wider.has(int32(process), int32(thread)) {
				moved[len(moved)-1] = wider[process] + thread
			}
		}
	}
	values := make([]grid, len(p.values))
	for metric, g := range p.values {
		d := new(draft)
		for number, cells := range g {
			for i := 0; cells != nil && len(moved) > 0 && i < pageCells; i++ {
				if cell := number*pageCells + i; cells[i] != 0 && moved[cell%len(moved)] >= 0 {
					d.set(cell/len(moved)*wider.count()+moved[cell%len(moved)], cells[i])
				}
			}
		}
		values[metric] = d.grid
	}
	return values
}

// inclusive returns a metric's values with those of each call's subtree added.
func (p *Piece) inclusive(metric int32) (sums grid) {
	width := p.columns.count()
	cells := make([]float64, (len(p.Calls)*width+pageCells-1)/pageCells*pageCells)
	for part := range slices.Chunk(cells, pageCells) {
		copy(part, p.grid(metric).page(len(sums))[:])
		sums = append(sums, (*page)(part))
	}
	for id, call := range slices.Backward(p.Calls) {
		if call.Parent != cube.None {
			above := cells[int(call.Parent)*width:][:width]
			for column, v := range cells[id*width:][:width] {
				above[column] += v
			}
		}
	}
	return sums
}
