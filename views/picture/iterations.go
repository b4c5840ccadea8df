package picture

import (
	"math"
	"strconv"

	"cubist/cube/behaviour"
	"cubist/cube/stats"
	"cubist/cube/text"
)

// Iterations draws each line's mean and extremes, above a map of the same lines against members.
func (s *Sheet) Iterations(canvas Canvas, heading string, loop *behaviour.Loop) *Picture {
	const chartTop, between, tallestCell = 52, 34, 28
	m, room := sheetMap{Picture: &Picture{Canvas: canvas}, Sheet: s}, max(200, canvas.Height-chartTop-between-sheetFoot)
	mapHeight := math.Floor(min(0.55*room, tallestCell*float64(s.Members.Len())))
	chartBottom := chartTop + math.Floor(min(320, room-mapHeight))
	m.lines = newRuler(plotLeft, canvas.Width-plotLeft-margin, len(s.Lines), 1, false)
	m.members = newRuler(chartBottom+between, mapHeight, s.Members.Len(), s.PerCell, true)

	noun := s.Members.Noun()
	if loop.Pooled {
		heading += ", the first " + text.Whole(len(s.Lines))
	}
	m.draw(m.members.end() + margin)
	m.heading(margin, margin+9, m.Width-2*margin, heading)
	m.label(margin, margin+25, "", m.Theme.Faint, fit("Mean per "+noun+", with the range from the least to the most", m.Width-margin))
	m.drawChart(axis{from: chartBottom, to: chartTop})

	widest := textWidth(strconv.FormatInt(loop.Iterations[len(s.Lines)-1].Number, 10))
	every := int(RoundUp(max(1, (widest+16)*float64(m.lines.perCell)/m.lines.size)))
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

// drawChart draws bars with whiskers. Where those would run together, it draws a line in a band.
func (m sheetMap) drawChart(y axis) {
	const leastBar = 4
	for _, line := range m.Lines {
		if line.Count > 0 {
			y.low, y.high = min(y.low, line.Min), max(y.high, line.Max)
		}
	}
	if !stats.Defined(1 / (y.high - y.low)) {
		y.high = y.low + 1
	}
	m.gridLines(y, m.lines.start, m.lines.end(), m.format)
	selected := m.selectedLines()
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
		x, all, fill := math.Round(m.lines.offset(from)), stats.Summarize(ends), m.Theme.Bar
		w, mean := math.Round(m.lines.offset(from)+m.lines.size)-x, y.at(stats.Summarize(means).Mean)
		top, bottom := y.at(all.Max), y.at(all.Min)
		if selected.Within(int32(from), int32(to)) != nil {
			fill = m.Theme.Accent
		}
		if m.lines.size < leastBar {
			m.rectangle(x, top, w, max(1, bottom-top), fill)
			m.rectangle(x, mean-1, w, 2, m.Theme.Text)
			continue
		}
		if m.rectangle(x, min(mean, y.at(0)), w-1, math.Abs(mean-y.at(0)), fill); bottom-top >= 2 {
			m.rectangle(x+math.Floor(w/2-1), top, 1, bottom-top, m.Theme.Text)
		}
	}
}
