package picture

import (
	"math"
	"strconv"

	"cubist/cube/behaviour"
	"cubist/cube/stats"
)

// Iterations draws each line's mean and extremes, above a map of the same lines against members.
func (s *Sheet) Iterations(canvas Canvas, heading string, loop *behaviour.Loop) *Picture {
	const chartTop, between, tallestCell = 52, 34, 28
	m, room := sheetMap{Picture: &Picture{Canvas: canvas}, Sheet: s}, max(200, canvas.Height-chartTop-between-sheetFoot)
	mapHeight := math.Floor(min(0.55*room, tallestCell*float64(s.Members.Len())))
	chartBottom := chartTop + math.Floor(min(320, room-mapHeight))
	m.lines = newRuler(plotLeft, canvas.Width-plotLeft-margin, len(s.Lines), 1, false)
	m.members = newRuler(chartBottom+between, mapHeight, s.Members.Len(), s.PerCell, true)

	caption, noun := "", s.Members.Noun()
	if loop.Pooled {
		caption = ". Later iterations were not kept apart."
	}
	m.draw(m.members.end()+margin, caption)
	m.heading(margin, margin+9, m.Width-2*margin, heading)
	m.label(margin, margin+25, "", m.Theme.Faint, fit("Mean per "+noun+", with the range from the least to the most", m.Width-margin))
	m.drawChart(axis{from: chartBottom, to: chartTop})

	widest := textWidth(strconv.FormatInt(loop.Iterations[len(s.Lines)-1].Number, 10))
	every := int(roundUp(max(1, (widest+16)*float64(m.lines.perCell)/m.lines.size)))
	for line, iteration := range loop.Iterations {
		x := m.lines.offset(line) + m.lines.size/2
		if line%every == 0 && x+widest/2 < m.Width {
			m.label(x, chartBottom+17, "middle", m.Theme.Text, strconv.FormatInt(iteration.Number, 10))
		}
	}
	m.label(plotLeft-10, m.members.start-5, "end", m.Theme.Faint, noun)
	for _, member := range m.members.labelled(16) {
		m.label(plotLeft-10, m.members.offset(member)+m.members.size/2+4, "end", m.Theme.Text, s.Members.Label(int32(member)))
	}
	m.members.mark(m.Picture, plotLeft-6, s.SelectedMembers)
	m.lines.mark(m.Picture, m.members.start-6, m.selectedLines())
	return m.Picture
}

func (m sheetMap) drawChart(y axis) {
	for _, line := range m.Lines {
		if line.Count > 0 {
			y.low, y.high = min(y.low, line.Min), max(y.high, line.Max)
		}
	}
	if !stats.Defined(1 / (y.high - y.low)) {
		y.high = y.low + 1
	}
	m.gridLines(y, m.lines.start, m.lines.end(), m.format)
	selected, gap := m.selectedLines(), min(1, math.Floor(m.lines.size/4))
	for cell := range m.lines.cells() {
		from, to := m.lines.span(cell, cell)
		var means, ends []float64
		for _, line := range m.Lines[from:to] {
			if line.Count > 0 {
				means, ends = append(means, line.Mean), append(ends, line.Min, line.Max)
			}
		}
		if means == nil {
			continue
		}
		x, w, all, mean := m.lines.offset(from), m.lines.size-gap, stats.Summarize(ends), y.at(stats.Summarize(means).Mean)
		fill := m.Theme.Bar
		if selected.Within(int32(from), int32(to)) != nil {
			fill = m.Theme.Accent
		}
		m.rectangle(x, min(mean, y.at(0)), w, math.Abs(mean-y.at(0)), fill)
		if top, bottom := y.at(all.Max), y.at(all.Min); bottom-top >= 2 {
			thickness := max(1, min(2, w/4))
			m.rectangle(x+(w-thickness)/2, top, thickness, bottom-top, m.Theme.Text+"a0")
		}
	}
}
