package picture

import (
	"fmt"
	"math"
	"strconv"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
	"cubist/cube/text"
)

const (
	leastMatrixCell = 2  // pixels
	matrixTop       = 44 // room for the receivers' labels
	matrixLeft      = 64 // and for the senders'
)

// A Matrix has a row for each rank that sends and a column for each that receives. Where there are more ranks than
// fit, a row or column stands for several.
type Matrix struct {
	ranks, perCell, side int
	bytes, messages      []float64 // by cell
	used                 []bool
	// Differences says that some flows were taken away from others.
	Differences bool
}

func matrixRoom(canvas Canvas) float64 {
	return max(leastMatrixCell, min(canvas.Width-matrixLeft-margin, canvas.Height-matrixTop-legendHeight-margin))
}

// NewMatrix starts without any traffic.
func NewMatrix(ranks int, canvas Canvas) *Matrix {
	m := &Matrix{ranks: max(1, ranks), perCell: 1}
	for float64(m.perCell)*math.Floor(matrixRoom(canvas)/leastMatrixCell) < float64(m.ranks) {
		m.perCell *= 2
	}
	m.side = (m.ranks + m.perCell - 1) / m.perCell
	m.bytes, m.messages = make([]float64, m.side*m.side), make([]float64, m.side*m.side)
	m.used = make([]bool, m.side*m.side)
	return m
}

// Add takes in a multiple of some flows. It leaves out those of other ranks.
func (m *Matrix) Add(flows []cube.Flow, weight float64) {
	for _, f := range flows {
		if min(f.From, f.To) >= 0 && int(max(f.From, f.To)) < m.ranks {
			cell := int(f.From)/m.perCell*m.side + int(f.To)/m.perCell
			m.bytes[cell] = arrow.Sum.Combine(m.bytes[cell], float64(f.Bytes), weight)
			m.messages[cell] = arrow.Sum.Combine(m.messages[cell], float64(f.Messages), weight)
			m.used[cell] = m.used[cell] || f.Messages != 0 || f.Bytes != 0
		}
	}
}

func (m *Matrix) amounts(byMessages bool) (amounts []float64, unit string) {
	if byMessages {
		return m.messages, "occ"
	}
	return m.bytes, "bytes"
}

// matrixScale starts at zero, so that the least traffic does not look like none.
func matrixScale(byMessages bool, matrices []*Matrix) colourScale {
	scale := colourScale{0, 1}
	for _, m := range matrices {
		amounts, _ := m.amounts(byMessages)
		extremes := stats.Summarize(amounts)
		if scale.high = max(scale.high, extremes.Max, -extremes.Min); extremes.Min < 0 || scale.low < 0 {
			scale.low = -scale.high
		}
	}
	return scale
}

// Draw colours the cells by their bytes, or by their messages, on a scale that also fits its peers. Its items are those
// of the ranks that are picked.
func (m *Matrix) Draw(
	canvas Canvas, byMessages bool, selected arrow.Set, itemsOf func(arrow.Set) arrow.Set, peers ...*Matrix,
) *Picture {
	p := &Picture{Canvas: canvas}
	size := min(2*maxCellSize, matrixRoom(canvas)/float64(m.side))
	if size >= ruledCell {
		size = math.Floor(size)
	}
	extent := size * float64(m.side)
	amounts, unit := m.amounts(byMessages)
	shown := make([]float64, len(amounts))
	for cell, v := range amounts {
		if shown[cell] = v; !m.used[cell] {
			shown[cell] = cube.Undefined
		}
	}
	grid, scale := &Grid{Columns: m.side, Rows: m.side}, matrixScale(byMessages, append([]*Matrix{m}, peers...))
	p.raster(matrixLeft, matrixTop, extent, extent, grid.image(p.Theme, shown, nil, scale))
	grid.annotate(p, matrixLeft, matrixTop, size, size, nil)
	p.outline(matrixLeft-1, matrixTop-1, extent+1, extent+1, p.Theme.Faint)
	m.label(p, size)
	m.markSelected(p, size, selected)
	scale.legend(p, matrixLeft, matrixTop+extent+12, min(240, p.Width-matrixLeft-margin),
		func(v float64) string { return text.Readable(v, unit).String() })
	caption := "Point-to-point messages of all call paths"
	if m.Differences {
		caption = "Change in point-to-point messages"
	}
	if m.perCell > 1 {
		caption += fmt.Sprintf("; a cell adds up %d × %d ranks", m.perCell, m.perCell)
	}
	p.label(margin, matrixTop+extent+legendHeight+2, "", p.Theme.Faint, fit(caption, p.Width-margin))

	p.Tip = func(x, y float64) string {
		column, lastColumn := touched(x-matrixLeft, x-matrixLeft, size, m.side)
		row, lastRow := touched(y-matrixTop, y-matrixTop, size, m.side)
		if column > lastColumn || row > lastRow {
			return ""
		}
		return m.describe(row, column)
	}
	p.Pick = func(b Box) arrow.Set {
		b = b.ordered()
		receivers := m.span(touched(b.X0-matrixLeft, b.X1-matrixLeft, size, m.side))
		senders := m.span(touched(b.Y0-matrixTop, b.Y1-matrixTop, size, m.side))
		if receivers == nil || senders == nil {
			return nil
		}
		return itemsOf(senders.Union(receivers))
	}
	p.Step = func(dx, dy int) arrow.Set {
		next := 0
		if selected != nil {
			next = max(0, min(m.side-1, int(selected[0].From)/m.perCell+dx+dy))
		}
		return itemsOf(m.span(next, next))
	}
	return p
}

// span returns the ranks of some rows or columns.
func (m *Matrix) span(first, last int) arrow.Set {
	if first > last {
		return nil
	}
	return arrow.Span(int32(first*m.perCell), int32(min(math.MaxInt32, m.ranks, (last+1)*m.perCell)))
}

func (m *Matrix) describe(row, column int) string {
	name := func(line int) string {
		if first, last := line*m.perCell, min(m.ranks, (line+1)*m.perCell)-1; first < last {
			return fmt.Sprintf("ranks %d–%d", first, last)
		}
		return fmt.Sprint("rank ", line*m.perCell)
	}
	cell, route := row*m.side+column, "From "+name(row)+" to "+name(column)
	if !m.used[cell] {
		return route + "\nno messages"
	}
	if m.Differences || m.messages[cell] <= 0 {
		return fmt.Sprintf("%s\n%s\n%s messages", route,
			text.Readable(m.bytes[cell], "bytes").Signed(), text.Readable(m.messages[cell], "").Signed())
	}
	return fmt.Sprintf("%s\n%s in %s\n%s each on average", route, text.Readable(m.bytes[cell], "bytes"),
		text.Count(int(m.messages[cell]), "message", "messages"), text.Readable(m.bytes[cell]/m.messages[cell], "bytes"))
}

func (m *Matrix) label(p *Picture, size float64) {
	p.label(matrixLeft, margin+6, "", p.Theme.Faint, "to rank")
	p.label(margin, matrixTop-10, "", p.Theme.Faint, "from")
	every := 1
	for float64(every)*size < textWidth(strconv.Itoa(m.ranks))+12 {
		every *= 2
	}
	for line := 0; line < m.side; line += every {
		middle, rank := (float64(line)+0.5)*size, strconv.Itoa(line*m.perCell)
		p.label(matrixLeft+middle, matrixTop-10, "middle", p.Theme.Text, rank)
		p.label(matrixLeft-10, matrixTop+middle+4, "end", p.Theme.Text, rank)
	}
}

// markSelected draws a bar beside the rows and above the columns of some ranks.
func (m *Matrix) markSelected(p *Picture, size float64, selected arrow.Set) {
	const thickness, gap = 3, 6
	var lines arrow.Set
	for line := range m.side {
		if ranks := m.span(line, line); ranks != nil && selected.Within(ranks[0].From, ranks[0].To) != nil {
			lines = lines.Append(int32(line), int32(line)+1)
		}
	}
	for _, r := range lines {
		from, length := float64(r.From)*size, float64(r.To-r.From)*size
		p.rectangle(matrixLeft-gap, matrixTop+from, thickness, length, p.Theme.Accent)
		p.rectangle(matrixLeft+from, matrixTop-gap, length, thickness, p.Theme.Accent)
	}
}
