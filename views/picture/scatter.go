package picture

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"maps"
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube/behaviour"
	"cubist/cube/stats"
	"cubist/cube/text"
)

const (
	plotLeft   = 64 // room for the ticks' labels
	legendLine = 17
	// More dots than these become one image, with cells of a few pixels.
	mostDots, dotCell = 600, 3
	mostRimmed        = 100 // more rims would hide the dots
	mostNamed         = 16
	dotReach          = 8
)

// A Quantity has a value for each member.
type Quantity struct {
	Title, Detail string
	Values        []float64
	Unit          string
}

func (q Quantity) format(v float64) string { return text.Readable(v, q.Unit).String() }

// A Scatter has a dot for each member.
type Scatter struct {
	Heading  string
	X, Y     Quantity
	Members  *behaviour.Members
	Selected arrow.Set
	Grouping *behaviour.Grouping // which colours the dots; may be nil
	Fit      *behaviour.Fit      // may be nil
	// Flattest, for quantities of one sort, is the least range of Y as a share of that of X.
	Flattest float64
}

type plot struct {
	*Picture
	Scatter
	x, y      axis
	groups    []behaviour.Group // in the legend
	legendTop float64
}

// Draw returns the picture, whose items are members, or nil if no member has both values.
func (s Scatter) Draw(canvas Canvas) *Picture {
	across, up := stats.Summarize(s.X.Values), stats.Summarize(s.Y.Values)
	p := &plot{Picture: &Picture{Canvas: canvas}, Scatter: s, x: around(across, 0)}
	p.y = around(up, s.Flattest*(p.x.high-p.x.low))
	if across.Count == 0 || up.Count == 0 || !stats.Defined(p.x.high-p.x.low+p.y.high-p.y.low) {
		return nil
	}
	if s.Grouping != nil && len(s.Grouping.Groups) > 1 {
		p.groups = s.Grouping.Groups
	}
	p.layOut()
	p.drawFit()
	p.drawDots()
	for i, group := range p.groups {
		y := p.legendTop + legendLine*float64(i)
		p.dot(margin+5, y+8, 4, css(p.Theme.group(uint8(i))), "none")
		p.label(margin+16, y+12, "", p.Theme.Text, fit(capital(group.Title), p.Width-2*margin-16))
	}
	p.Tip, p.Pick, p.Step = p.tip, p.pick, p.step
	return p.Picture
}

// layOut places the axes, and draws them with their titles.
func (p *plot) layOut() {
	const leastHeight = 140
	room, top, below := p.Width-2*margin, 52.0, 46.0
	p.heading(margin, margin+9, room, p.Heading)
	p.label(margin, top-11, "", p.Theme.Text, fit("↑ "+p.Y.Title, room))
	if p.Y.Detail != "" {
		p.label(margin+13, top+3, "", p.Theme.Faint, fit(p.Y.Detail, room-13))
		top, below = top+14, below+14
	}
	legend := legendLine*float64(len(p.groups)) + margin/2
	bottom := top + math.Floor(max(leastHeight, min(room, p.Height-top-below-legend)))
	p.x.from, p.x.to, p.y.from, p.y.to = plotLeft, p.Width-margin, bottom, top
	p.legendTop = bottom + below
	p.Height = max(p.Height, p.legendTop+legend)

	p.gridLines(p.y, p.x.from, p.x.to, p.Y.format)
	for _, tick := range p.x.ticks(58) {
		x, label := p.x.at(tick), p.X.format(tick)
		p.rectangle(math.Round(x), top, 1, bottom-top, p.Theme.Line)
		p.label(min(x, p.Width-2-textWidth(label)/2), bottom+15, "middle", p.Theme.Faint, label)
	}
	p.rectangle(p.x.from, top, 1, bottom-top, p.Theme.Faint)
	p.rectangle(p.x.from, bottom, p.x.to-p.x.from, 1, p.Theme.Faint)
	p.label(p.x.to, bottom+33, "end", p.Theme.Text, fit(p.X.Title, room-13)+" →")
	p.label(p.x.to-13, bottom+47, "end", p.Theme.Faint, fit(p.X.Detail, room-13))
}

// drawFit draws the part of the line that lies inside the plot.
func (p *plot) drawFit() {
	if p.Fit == nil || p.Fit.Pairs < behaviour.FewestPairs || !stats.Defined(p.Fit.Slope) || p.Fit.Slope == 0 {
		return
	}
	line := func(x float64) float64 { return p.y.at(p.Fit.Intercept + p.Fit.Slope*x) }
	a, b := (p.y.low-p.Fit.Intercept)/p.Fit.Slope, (p.y.high-p.Fit.Intercept)/p.Fit.Slope
	if from, to := max(p.x.low, min(a, b)), min(p.x.high, max(a, b)); from < to {
		p.Marks = append(p.Marks, Mark{
			Shape: Stroke, X: p.x.at(from), Y: line(from), W: p.x.at(to) - p.x.at(from), H: line(to) - line(from), Stroke: p.Theme.Bar,
		})
	}
}

// place returns NaN or an infinity for a member without both values, which then lies in no box.
func (p *plot) place(member int32) (x, y float64) {
	return p.x.at(p.X.Values[member]), p.y.at(p.Y.Values[member])
}

func (p *plot) count() int32 { return int32(len(p.X.Values)) }

// A speck is the member that a cell of the plot shows. A selected one hides others, and so does a smaller group.
type speck struct {
	member int32
	layer  uint8
}

func (p *plot) drawDots() {
	const groups = behaviour.MostGroups
	columns, rows := int(p.x.to-p.x.from)/dotCell+1, int(p.y.from-p.y.to)/dotCell+1
	cells, specks := image.NewPaletted(image.Rect(0, 0, columns, rows), color.Palette{color.NRGBA{}}), map[int]speck{}
	selected := make([]bool, p.count())
	for member := range p.Selected.All() {
		selected[member] = true
	}
	for member := range p.count() {
		layer := uint8(1)
		if p.groups != nil {
			layer += p.Grouping.GroupOf[member]
		}
		if selected[member] || p.Selected == nil {
			layer += groups
		}
		if x, y := p.place(member); x >= p.x.from && x <= p.x.to && y >= p.y.to && y <= p.y.from {
			if cell := int(y-p.y.to)/dotCell*columns + int(x-p.x.from)/dotCell; layer > cells.Pix[cell] {
				cells.Pix[cell], specks[cell] = layer, speck{member, layer}
			}
		}
	}
	for layer := range uint8(2 * groups) {
		colour := p.Theme.group(layer % groups)
		if layer < groups {
			colour.A = 0x50
		}
		cells.Palette = append(cells.Palette, colour)
	}
	if len(specks) > mostDots {
		p.raster(p.x.from, p.y.to, float64(columns*dotCell), float64(rows*dotCell), cells)
		return
	}
	byLayer := func(a, b speck) int { return cmp.Or(cmp.Compare(a.layer, b.layer), cmp.Compare(a.member, b.member)) }
	for _, s := range slices.SortedFunc(maps.Values(specks), byLayer) {
		x, y := p.place(s.member)
		colour, stroke := cells.Palette[s.layer].(color.NRGBA), p.Theme.Background
		if selected[s.member] {
			stroke = p.Theme.Text
		} else if len(specks) > mostRimmed {
			stroke = "none"
		}
		p.dot(x, y, 4, fmt.Sprintf("%s%02x", css(colour), colour.A), stroke)
	}
	p.nameDots()
}

// nameDots labels a few members, as far as the labels keep clear of each other.
func (p *plot) nameDots() {
	if p.count() > mostNamed {
		return
	}
	var named []Box
	for member := range p.count() {
		x, y := p.place(member)
		label := p.Members.Label(member)
		near := func(b Box) bool { return math.Abs(b.X0-x) < textWidth(label)+8 && math.Abs(b.Y0-y) < 14 }
		if stats.Defined(x+y) && !slices.ContainsFunc(named, near) {
			named = append(named, Box{X0: x, Y0: y})
			p.label(x, y-7, "middle", p.Theme.Text, label)
		}
	}
}

// nearest returns the member within reach of a point, or -1.
func (p *plot) nearest(x, y float64) int32 {
	found, least := int32(-1), float64(dotReach*dotReach)
	for member := range p.count() {
		if px, py := p.place(member); (px-x)*(px-x)+(py-y)*(py-y) < least {
			found, least = member, (px-x)*(px-x)+(py-y)*(py-y)
		}
	}
	return found
}

func (p *plot) tip(x, y float64) string {
	member := p.nearest(x, y)
	if member < 0 {
		return ""
	}
	return fmt.Sprintf("%s\n%s: %s\n%s: %s", p.Members.Name(member),
		p.Y.Title, p.Y.format(p.Y.Values[member]), p.X.Title, p.X.format(p.X.Values[member]))
}

func (p *plot) pick(b Box) (members arrow.Set) {
	if b = b.ordered(); b.Y0 >= p.legendTop {
		for i, last := touched(b.Y0-p.legendTop, b.Y1-p.legendTop, legendLine, len(p.groups)); i <= last; i++ {
			members = members.Union(p.groups[i].Members)
		}
		return members
	}
	if b.X0 == b.X1 && b.Y0 == b.Y1 {
		return arrow.SetOf(p.nearest(b.X0, b.Y0)).Within(0, p.count())
	}
	for member := range p.count() {
		if x, y := p.place(member); x >= b.X0 && x <= b.X1 && y >= b.Y0 && y <= b.Y1 {
			members = members.Append(member, member+1)
		}
	}
	return members
}

// step goes to the next dot in a direction. Without a selection that is the first.
func (p *plot) step(dx, dy int) arrow.Set {
	along := func(member int32) float64 {
		x, y := p.place(member)
		return x*float64(dx) + y*float64(dy)
	}
	before := func(a, b int32) bool { return along(a) < along(b) || along(a) == along(b) && int(b-a)*(dx+dy) > 0 }
	next := int32(-1)
	for member := range p.count() {
		ahead := p.Selected == nil || before(p.Selected[0].From, member)
		if ahead && stats.Defined(along(member)) && (next < 0 || before(member, next)) {
			next = member
		}
	}
	return arrow.SetOf(next).Within(0, p.count())
}
