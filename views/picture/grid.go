package picture

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
	"cubist/cube/text"
)

const (
	maxCells     = 1 << 16 // beyond these, a cell stands for several locations
	maxCellSize  = 56
	ruledCell    = 7 // cells of this size have a gap around them
	legendHeight = 50
	shades       = 120 // of the ramp; the palette holds them in full and dimmed
)

// Places holds a value for each location, and how to speak of them.
type Places struct {
	Values   []float64
	Selected arrow.Set
	Name     func(location cube.ID) string
	Format   func(float64) string
	// Span, if it is not nil, has the ends of a scale that other pictures share.
	Span *stats.Summary
}

// A Grid puts locations into cells.
type Grid struct {
	Columns, Rows int
	Locations     []cube.ID
	Cell          []int32              // of each entry of Locations
	RowLabel      func(row int) string // may be nil
	Detail        func(entry int) string
	Caption       string

	run int // if it is not 0, each cell holds that many consecutive entries
}

// gutter returns the room that row labels need.
func (g *Grid) gutter(canvas Canvas) float64 {
	if g.RowLabel == nil {
		return 0
	}
	return min(canvas.Width/4, max(textWidth(g.RowLabel(0)), textWidth(g.RowLabel(g.Rows-1)))+10)
}

// Draw returns the picture, in which each cell shows the largest of its values. Its items are locations.
func (g *Grid) Draw(canvas Canvas, places Places) *Picture {
	p := &Picture{Canvas: canvas}
	left, top := margin+g.gutter(canvas), float64(margin)
	w := min(maxCellSize, (p.Width-left-margin)/float64(g.Columns))
	h := min(maxCellSize, (p.Height-top-legendHeight-margin)/float64(g.Rows))
	w, h = min(w, 3*h), min(h, 3*w)
	if min(w, h) >= ruledCell {
		w, h, left = math.Floor(w), math.Floor(h), math.Floor(left)
	}
	width, height := w*float64(g.Columns), h*float64(g.Rows)

	largest, chosen := g.reduce(places)
	peaks := make([]float64, len(largest))
	for cell, entry := range largest {
		if peaks[cell] = cube.Undefined; entry >= 0 {
			peaks[cell] = places.Values[g.Locations[entry]]
		}
	}
	scale := newScale(stats.Summarize(peaks))
	if places.Span != nil {
		scale = newScale(*places.Span)
	}
	p.raster(left, top, width, height, g.image(p.Theme, peaks, chosen, scale))
	g.annotate(p, left, top, w, h, chosen)
	scale.legend(p, left, top+height+12, min(240, p.Width-left-margin), places.Format)
	p.label(left, top+height+legendHeight+2, "", p.Theme.Faint, fit(g.Caption, p.Width-left))

	entries := func(b Box) (found []int) {
		b = b.ordered()
		x0, x1 := touched(b.X0-left, b.X1-left, w, g.Columns)
		y0, y1 := touched(b.Y0-top, b.Y1-top, h, g.Rows)
		from, to := 0, len(g.Cell)
		if g.run > 0 {
			from, to = y0*g.Columns*g.run, min(to, (y1+1)*g.Columns*g.run)
		}
		for entry := from; entry < to; entry++ {
			if c := int(g.Cell[entry]); c >= y0*g.Columns && c < (y1+1)*g.Columns && c%g.Columns >= x0 && c%g.Columns <= x1 {
				found = append(found, entry)
			}
		}
		return found
	}
	p.Pick = func(b Box) arrow.Set {
		var locations []cube.ID
		for _, entry := range entries(b) {
			locations = append(locations, g.Locations[entry])
		}
		return arrow.SetOf(locations...)
	}
	p.Tip = func(x, y float64) string {
		found := entries(Box{x, y, x, y})
		if found == nil {
			return ""
		}
		entry := int(largest[g.Cell[found[0]]])
		location := g.Locations[entry]
		tip := fmt.Sprintf("%s\n%s\n%s", places.Name(location), places.Format(places.Values[location]), g.Detail(entry))
		if len(found) > 1 {
			tip += "\nthe largest of " + text.Count(len(found), "location", "locations") + " in this cell"
		}
		return tip
	}
	p.Step = func(dx, dy int) arrow.Set {
		from := slices.Index(chosen, true)
		x, y := from%g.Columns+dx, from/g.Columns+dy
		if from < 0 {
			x, y, dx, dy = 0, 0, 1, 0
		}
		for ; x >= 0 && x < g.Columns && y >= 0 && y < g.Rows; x, y = x+dx, y+dy {
			if cx, cy := left+(float64(x)+0.5)*w, top+(float64(y)+0.5)*h; largest[y*g.Columns+x] >= 0 {
				return p.Pick(Box{cx, cy, cx, cy})
			}
		}
		return nil
	}
	return p
}

// reduce returns each cell's entry with the largest value, or -1, and whether it holds a selected location. The latter
// is nil when nothing is selected.
func (g *Grid) reduce(places Places) (largest []int32, chosen []bool) {
	largest = slices.Repeat([]int32{-1}, g.Columns*g.Rows)
	// Cores must not share a cell, so only a grid with a regular run of entries in each is split.
	run, stretch := max(1, g.run), max(1, len(g.Cell))
	if g.run > 0 {
		stretch = g.run << 12
	}
	arrow.Each(len(g.Cell), stretch, func(from, to int) {
		values := places.Values
		for ; from < to; from += run {
			at, peak := farthestFromZero(values, g.Locations[from:min(to, from+run)])
			if cell := &largest[g.Cell[from]]; *cell < 0 || !(math.Abs(values[g.Locations[*cell]]) >= peak) {
				*cell = int32(from + at)
			}
		}
	})
	if places.Selected == nil {
		return largest, nil
	}
	selected := make([]bool, len(places.Values))
	for location := range places.Selected.All() {
		selected[location] = true
	}
	chosen = make([]bool, len(largest))
	for entry, location := range g.Locations {
		if selected[location] {
			chosen[g.Cell[entry]] = true
		}
	}
	return largest, chosen
}

// farthestFromZero returns which of some locations has the largest magnitude, and that. It is -1 if all are undefined.
func farthestFromZero(values []float64, locations []cube.ID) (at int, peak float64) {
	peak = -1
	for i, location := range locations {
		if v := math.Abs(values[location]); v > peak {
			at, peak = i, v
		}
	}
	return at, peak
}

// image returns the cells with one pixel for each.
func (g *Grid) image(theme *Theme, peaks []float64, chosen []bool, scale colourScale) image.Image {
	palette := make(color.Palette, 2*shades+1)
	for shade := range shades {
		c := theme.heat(scale.share(float64(shade) / (shades - 1)))
		palette[shade], palette[shades+shade] = c, color.NRGBA{c.R, c.G, c.B, 0x70}
	}
	palette[2*shades] = color.NRGBA{}
	cells := image.NewPaletted(image.Rect(0, 0, g.Columns, g.Rows), palette)
	// A few selected cells get an outline instead, which keeps the others comparable.
	dim := chosen != nil && !outlined(chosen)
	for cell, v := range peaks {
		if cells.Pix[cell] = 2 * shades; stats.Defined(v) {
			if cells.Pix[cell] = uint8(math.Round(scale.position(v) * (shades - 1))); dim && !chosen[cell] {
				cells.Pix[cell] += shades
			}
		}
	}
	return cells
}

func outlined(chosen []bool) bool {
	const most = 16
	count := 0
	for _, is := range chosen {
		if is {
			count++
		}
	}
	return count <= most
}

// annotate draws the gaps between cells, the outlines of selected ones and the row labels.
func (g *Grid) annotate(p *Picture, left, top, w, h float64, chosen []bool) {
	if min(w, h) >= ruledCell {
		for x := 1; x < g.Columns; x++ {
			p.rectangle(left+float64(x)*w-1, top, 1, h*float64(g.Rows), p.Theme.Background)
		}
		for y := 1; y < g.Rows; y++ {
			p.rectangle(left, top+float64(y)*h-1, w*float64(g.Columns), 1, p.Theme.Background)
		}
	}
	if outlined(chosen) {
		for cell, is := range chosen {
			if is {
				p.outline(left+float64(cell%g.Columns)*w-1, top+float64(cell/g.Columns)*h-1, w+1, h+1, p.Theme.Accent)
			}
		}
	}
	if g.RowLabel == nil {
		return
	}
	const lineHeight = 14
	every := 1
	for float64(every)*h < lineHeight || every > 1 && float64(every)*h < 2*lineHeight {
		every *= 2
	}
	for y := 0; y < g.Rows; y += every {
		p.label(left-6, top+(float64(y)+0.5)*h+4, "end", p.Theme.Faint, fit(g.RowLabel(y), left-margin))
	}
}
