package pieces

import (
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// A share is what one piece gives to an experiment.
type share struct {
	piece   *Piece
	number  int
	columns []int     // of its members
	at      []cube.ID // the calls that their threads are in
	callOf  []cube.ID // the experiment's call for each of the piece's, or None
	// ownCall is the reverse. Where several of the piece's calls are one of the experiment's, twin leads to the next.
	ownCall, twin []cube.ID
}

// A layout says where each location has its values.
type layout struct {
	share, column []int32
	end           []int32 // of the stretch of locations with the same share
}

func (a *assembly) findShares() {
	n := len(a.System.Locations)
	l := layout{make([]int32, n), make([]int32, n), make([]int32, n)}
	a.shareOf = map[*Piece]*share{}
	for i, m := range a.members {
		s := a.shareOf[m.Piece]
		if s == nil {
			s = &share{piece: m.Piece, number: len(a.shares)}
			a.shareOf[m.Piece], a.shares = s, append(a.shares, s)
		}
		for thread, location := range a.location[i] {
			column := m.Piece.columns[m.Index] + thread
			l.share[location], l.column[location] = int32(s.number), int32(column)
			s.columns, s.at = append(s.columns, column), append(s.at, m.Threads[thread].At)
		}
	}
	for location := n - 1; location >= 0; location-- {
		if l.end[location] = int32(location + 1); location+1 < n && l.share[location] == l.share[location+1] {
			l.end[location] = l.end[location+1]
		}
	}
	a.layout = l
}

// hasValue reports whether any member has a value for one of the piece's calls.
func (s *share) hasValue(g grid, call cube.ID) bool {
	width := s.piece.columns.count()
	first := int(call) * width
	for number := first / pageCells; number*pageCells < first+width; number++ {
		if g.page(number) != &zeros {
			return slices.ContainsFunc(s.columns, func(column int) bool { return g.at(first+column) != 0 })
		}
	}
	return false
}

// usedCalls leaves out what only the launchers and shells of a piece have.
func (s *share) usedCalls() []bool {
	used := make([]bool, len(s.piece.Calls))
	for _, call := range s.at {
		if call != cube.None {
			used[call] = true
		}
	}
	for id, call := range slices.Backward(s.piece.Calls) {
		used[id] = used[id] || slices.ContainsFunc(s.piece.values, func(g grid) bool { return s.hasValue(g, cube.ID(id)) })
		if used[id] && call.Parent != cube.None {
			used[call.Parent] = true
		}
	}
	return used
}

// renumber moves the experiment's calls to their final positions.
func (s *share) renumber(position []cube.ID) {
	s.ownCall, s.twin = slices.Repeat([]cube.ID{cube.None}, len(position)), make([]cube.ID, len(s.callOf))
	for own, id := range s.callOf {
		if id != cube.None {
			id = position[id]
			s.callOf[own], s.twin[own], s.ownCall[id] = id, s.ownCall[id], cube.ID(own)
		}
	}
}

// tabulate returns a metric's table, whose rows are gathered from the pieces when they are read. So an experiment takes
// hardly more memory than its pieces, and a metric that nobody looks at takes no time.
func (a *assembly) tabulate(metric Metric, inclusive bool, values func(*Piece, int32) grid) *cube.Stored {
	shares, layout, grids := a.shares, a.layout, make([]grid, len(a.shares))
	arrow.Each(len(shares), 1, func(i, _ int) {
		piece := shares[i].piece
		grids[i] = values(piece, int32(slices.IndexFunc(piece.Metrics, func(own Metric) bool { return own.Name == metric.Name })))
	})
	used := make([]bool, a.Calls.Len())
	for i, s := range shares {
		for own, call := range s.callOf {
			if call != cube.None && !used[call] {
				used[call] = s.hasValue(grids[i], cube.ID(own))
			}
		}
	}
	stored := &cube.Stored{Calls: &a.Calls, Kind: metric.Kind.inCube(), Inclusive: inclusive}
	for call := range a.Calls.Len() {
		if used[call] {
			stored.RowCall = append(stored.RowCall, call)
		}
	}
	shape := arrow.Shape{Rows: len(stored.RowCall), Columns: len(layout.share), Integer: stored.Kind.Integer}
	stored.Fields = []*arrow.Table{arrow.Decoded(shape, func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
		var own [2 * pageCells]float64
		for rest := scratch.Floats(); len(rest) > 0; {
			n, i := min(len(rest), int(layout.end[from])-from), layout.share[from]
			shares[i].gather(rest[:n], own[:], grids[i], metric.Kind, stored.RowCall[row], layout.column[from:][:n])
			rest, from = rest[n:], from+n
		}
		metric.Kind.toCells(scratch)
		return scratch, nil
	})}
	return stored
}

// gather reads some columns of one of the experiment's calls.
func (s *share) gather(into, scratch []float64, g grid, kind Kind, call cube.ID, columns []int32) {
	own, width := s.ownCall[call], s.piece.columns.count()
	if own == cube.None {
		clear(into)
		return
	}
	if first := int(own) * width; width <= len(scratch) && width <= 4*len(columns) {
		pick(into, g.run(first, scratch[:width]), columns)
	} else {
		for i, column := range columns {
			into[i] = g.at(first + int(column))
		}
	}
	for own = s.twin[own]; own != cube.None; own = s.twin[own] {
		for i, column := range columns {
			into[i] = kind.Combine(into[i], g.at(int(own)*width+int(column)))
		}
	}
}

func pick(into, row []float64, columns []int32) {
	into = into[:len(columns)]
	for i, column := range columns {
		into[i] = row[column]
	}
}

// toCells turns values, in place, into what a table of the kind holds.
func (k Kind) toCells(cells arrow.Cells) {
	switch values := cells.Floats(); k {
	case Count:
		whole := cells.Ints()[:len(values)]
		for i, v := range values {
			whole[i] = int64(v)
		}
	case Least:
		none := arrow.Min.Neutral()
		for i, v := range values {
			if v == 0 {
				values[i] = none
			}
		}
	default:
	}
}
