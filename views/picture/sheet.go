package picture

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/behaviour"
	"cubist/cube/stats"
	"cubist/cube/text"
)

// sheetFoot is the room for the legend and the caption below a sheet.
const sheetFoot = 62

// A Sheet is a heat map of calls against members. Its pictures have calls as their items, and members as those of
// [Picture.Locations].
type Sheet struct {
	*behaviour.Sheet
	Calls           []cube.ID // of each line, or None
	Selected        arrow.Set // calls
	SelectedMembers arrow.Set
	Detail          func(line int) string
	Unit            string
	Absolute        bool // colours show values, not their differences from the line's mean
}

func (s *Sheet) format(v float64) string { return text.Readable(v, s.Unit).String() }

// A ruler divides a stretch of pixels into cells, each for a run of things.
type ruler struct {
	start, size     float64
	things, perCell int
	vertical        bool
}

// newRuler makes cells of at least a pixel, for whole multiples of some things.
func newRuler(start, length float64, things, unit int, vertical bool) ruler {
	r := ruler{start: start, things: things, perCell: unit, vertical: vertical}
	for float64(r.cells()) > max(1, length) {
		r.perCell *= 2
	}
	r.size = length / float64(r.cells())
	return r
}

func (r ruler) cells() int   { return (r.things + r.perCell - 1) / r.perCell }
func (r ruler) end() float64 { return r.start + r.size*float64(r.cells()) }

// offset returns where the cell of a thing starts.
func (r ruler) offset(thing int) float64 { return r.start + r.size*float64(thing/r.perCell) }

// span returns the things in some cells.
func (r ruler) span(first, last int) (from, to int) {
	return first * r.perCell, min(r.things, (last+1)*r.perCell)
}

// touched returns the things whose cells a box touches. There are none if from is not below to.
func (r ruler) touched(b Box) (from, to int) {
	if b = b.ordered(); r.vertical {
		b.X0, b.X1 = b.Y0, b.Y1
	}
	return r.span(touched(b.X0-r.start, b.X1-r.start, r.size, r.cells()))
}

// move returns how many cells an arrow key means along the ruler.
func (r ruler) move(dx, dy int) int {
	if r.vertical {
		return dy
	}
	return dx
}

// labelled returns the things that get a label of some size, at round distances.
func (r ruler) labelled(size float64) (things []int) {
	every := 1
	for float64(every)*r.size < size {
		every *= 2
	}
	for cell := 0; cell < r.cells(); cell += every {
		things = append(things, cell*r.perCell)
	}
	return things
}

// mark draws a bar along the cells that hold any of some things.
func (r ruler) mark(p *Picture, at float64, things arrow.Set) {
	const thickness = 3
	var cells arrow.Set
	for _, run := range things {
		from := run.From / int32(r.perCell)
		if last := len(cells) - 1; last >= 0 {
			from = max(from, cells[last].To)
		}
		if to := (run.To-1)/int32(r.perCell) + 1; from < to {
			cells = cells.Append(from, to)
		}
	}
	for _, run := range cells {
		if from, length := r.start+r.size*float64(run.From), max(2, r.size*float64(run.To-run.From)); r.vertical {
			p.rectangle(at, from, thickness, length, p.Theme.Accent)
		} else {
			p.rectangle(from, at, length, thickness, p.Theme.Accent)
		}
	}
}

// A sheetMap is a sheet in its place, either way round.
type sheetMap struct {
	*Picture
	*Sheet
	lines, members ruler
}

// peak returns what a cell shows, which is the farthest from zero, and the line that has it.
func (m sheetMap) peak(lineCell, memberCell int) (peak float64, line int) {
	from, to := m.members.span(memberCell, memberCell)
	first, end := m.lines.span(lineCell, lineCell)
	peak, line = cube.Undefined, first
	for i := first; i < end; i++ {
		extremes := m.Over(i, from, to)
		for _, v := range [2]float64{extremes.Max, extremes.Min} {
			if !m.Absolute {
				v -= m.Lines[i].Mean
			}
			if stats.Defined(v) && !(math.Abs(v) <= math.Abs(peak)) {
				peak, line = v, i
			}
		}
	}
	return peak, line
}

// scale returns the range of the colours. As elsewhere, it is too wide for noise to look like imbalance.
func (m sheetMap) scale() (scale colourScale, colour func(position float64) color.NRGBA) {
	var ends []float64
	reach := 0.0
	for _, line := range m.Lines {
		if line.Count > 0 {
			ends = append(ends, line.Min, line.Max)
			reach = max(reach, line.Max-line.Mean, line.Mean-line.Min, math.Abs(line.Mean)/20)
		}
	}
	if !m.Absolute {
		return colourScale{-reach, reach}, func(at float64) color.NRGBA { return blend(m.Theme.deviation, at) }
	}
	scale = newScale(stats.Summarize(ends))
	return scale, func(at float64) color.NRGBA { return m.Theme.heat(scale.share(at)) }
}

// draw paints the cells, and puts the legend at a height.
func (m sheetMap) draw(legendTop float64) {
	across, down := m.lines, m.members
	if m.lines.vertical {
		across, down = down, across
	}
	const steps = 2*shades + 1 // an odd number, so that there is a middle
	scale, colour := m.scale()
	cells := image.NewPaletted(image.Rect(0, 0, across.cells(), down.cells()), color.Palette{color.NRGBA{}})
	for step := range steps {
		cells.Palette = append(cells.Palette, colour(float64(step)/(steps-1)))
	}
	for y := range down.cells() {
		for x := range across.cells() {
			lineCell, memberCell := x, y
			if m.lines.vertical {
				lineCell, memberCell = y, x
			}
			if v, _ := m.peak(lineCell, memberCell); stats.Defined(v) {
				cells.SetColorIndex(x, y, 1+uint8(math.Round(scale.position(v)*(steps-1))))
			}
		}
	}
	width, height := across.end()-across.start, down.end()-down.start
	m.raster(across.start, down.start, width, height, cells)
	for x := 1; x < across.cells() && across.size >= ruledCell; x++ {
		m.rectangle(math.Round(across.start+float64(x)*across.size)-0.5, down.start, 1, height, m.Theme.Background)
	}
	for y := 1; y < down.cells() && down.size >= ruledCell; y++ {
		m.rectangle(across.start, math.Round(down.start+float64(y)*down.size)-0.5, width, 1, m.Theme.Background)
	}

	high, meaning := text.Readable(scale.high, m.Unit), "Colour: the value"
	if !m.Absolute {
		high, meaning = high.Signed(), "Colour: less or more than the mean of all "+m.Members.Noun()+"s"
	}
	if per := m.members.perCell * m.lines.perCell; per > 1 {
		meaning += ", the extreme of " + text.Whole(per)
	}
	m.legend(across.start, legendTop, min(240, width), m.format(scale.low), high.String(),
		func(at float64) string { return css(colour(at)) })
	m.label(margin, legendTop+40, "", m.Theme.Faint, fit(meaning, m.Width-margin))
	m.Height = max(m.Height, legendTop+sheetFoot-margin)
	m.Tip, m.Pick, m.Step = m.tip, m.pickCalls, m.stepCalls
	m.Locations = &Picture{Pick: m.pickMembers, Step: m.stepMembers}
}

func (m sheetMap) tip(x, y float64) string {
	line, end := m.lines.touched(Box{x, y, x, y})
	from, to := m.members.touched(Box{x, y, x, y})
	if line >= end {
		return ""
	}
	var here string
	if from < to {
		_, line = m.peak(line/m.lines.perCell, from/m.members.perCell)
		extremes := m.Over(line, from, to)
		if here = fmt.Sprintf("\n%s on %s", m.format(extremes.Max), m.Members.Name(int32(from))); to-from > 1 {
			here = fmt.Sprintf("\n%s to %s on %ss %s–%s", m.format(extremes.Min), m.format(extremes.Max),
				m.Members.Noun(), m.Members.Label(int32(from)), m.Members.Label(int32(to-1)))
		}
	}
	all := m.Lines[line]
	if all.Count == 0 {
		return m.Detail(line) + "\nno value"
	}
	return fmt.Sprintf("%s%s\nmin %s · mean %s · max %s",
		m.Detail(line), here, m.format(all.Min), m.format(all.Mean), m.format(all.Max))
}

func (m sheetMap) pickCalls(b Box) arrow.Set {
	if from, to := m.lines.touched(b); from < to {
		return arrow.SetOf(m.Calls[from:to]...).Within(0, math.MaxInt32)
	}
	return nil
}

func (m sheetMap) pickMembers(b Box) arrow.Set {
	if from, to := m.members.touched(b); from < to {
		return arrow.Span(int32(from), int32(to))
	}
	return nil
}

func (m sheetMap) selectedLines() (lines arrow.Set) {
	for line, call := range m.Calls {
		if m.Selected.Has(call) {
			lines = lines.Append(int32(line), int32(line)+1)
		}
	}
	return lines
}

func (m sheetMap) stepCalls(dx, dy int) arrow.Set {
	line, move := slices.IndexFunc(m.Calls, m.Selected.Has), m.lines.move(dx, dy)
	if line < 0 && move < 0 {
		line = len(m.Calls)
	}
	for line += move; move != 0 && line >= 0 && line < len(m.Calls); line += move {
		if m.Calls[line] != cube.None {
			return arrow.SetOf(m.Calls[line])
		}
	}
	return nil
}

func (m sheetMap) stepMembers(dx, dy int) arrow.Set {
	cell, move := 0, m.members.move(dx, dy)
	if move == 0 {
		return nil
	}
	if m.SelectedMembers != nil {
		cell = max(0, min(m.members.cells()-1, int(m.SelectedMembers[0].From)/m.members.perCell+move))
	}
	from, to := m.members.span(cell, cell)
	return arrow.Span(int32(from), int32(to))
}

func (m sheetMap) memberLabelWidth() float64 {
	return textWidth(m.Members.Label(int32(m.Members.Len() - 1)))
}
