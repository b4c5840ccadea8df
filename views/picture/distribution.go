package picture

import (
	"fmt"
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
	"cubist/cube/text"
)

// NamedOutliers is how many outliers a distribution lists.
const NamedOutliers = 8

const listLine = 20

// A distribution is a histogram above a box plot on the same axis, and then the outliers by name.
type distribution struct {
	*Picture
	Places
	box          stats.Box
	bins         stats.Bins
	counts       []int
	chosen       []int // how many selected locations each bin has
	left, width  float64
	axis, boxTop float64
	listTop      float64
}

// Distribution returns the picture of a box plot's values. Its items are locations.
func Distribution(canvas Canvas, places Places, box stats.Box) *Picture {
	d := newDistribution(&Picture{Canvas: canvas}, places, box, box.Summary)
	d.draw("Locations by value", 0, max(110, min(280, d.Height-140-NamedOutliers*listLine)))
	d.Height = max(d.Height, d.listTop+float64(len(box.Farthest))*listLine+margin)
	d.drawOutliers()
	d.Tip, d.Pick, d.Step = d.tip, d.pick, d.step
	return d.Picture
}

// A Sample is one of several distributions.
type Sample struct {
	Title string
	Places
	Box stats.Box
}

// Distributions draws samples below each other, on one axis and with the same bins. The span has the ends of that axis,
// and the largest count of any sample.
func Distributions(canvas Canvas, samples []Sample, span stats.Summary) *Picture {
	const belowAxis = 84
	p, height := &Picture{Canvas: canvas}, math.Floor(max(156, min(300, canvas.Height/float64(len(samples)))))
	p.Height = max(p.Height, height*float64(len(samples)))
	var all []*distribution
	for i, sample := range samples {
		sample.Box.Farthest = nil
		d, top := newDistribution(p, sample.Places, sample.Box, span), float64(i)*height
		if all = append(all, d); sample.Box.Count > 0 {
			d.draw(sample.Title, top, top+height-belowAxis)
		} else {
			p.label(d.left, top+margin+8, "", p.Theme.Faint, fit(sample.Title+": no values", d.width))
		}
	}
	at := func(y float64) *distribution { return all[max(0, min(len(all)-1, int(y/height)))] }
	p.Tip = func(x, y float64) string { return at(y).tip(x, y) }
	p.Pick = func(b Box) arrow.Set {
		d := at(b.Y0)
		return d.inBins(d.binsAt(min(b.X0, b.X1), max(b.X0, b.X1)))
	}
	p.Step = all[len(all)-1].step
	return p
}

func newDistribution(p *Picture, places Places, box stats.Box, span stats.Summary) *distribution {
	d := &distribution{Picture: p, Places: places, box: box}
	d.left = margin + textWidth(text.Whole(span.Count)) + 6
	d.width = d.Width - d.left - margin
	binCount := max(1, min(int(d.width/10), 8+span.Count/8))
	if span.Min == span.Max {
		binCount = 1
	}
	d.bins = stats.NewBins(span, binCount)
	d.counts, d.chosen = d.bins.Count(d.Values), make([]int, binCount)
	for location := range d.Selected.All() {
		if v := d.Values[location]; stats.Defined(v) {
			d.chosen[d.bins.Of(v)]++
		}
	}
	return d
}

func (d *distribution) draw(title string, top, axis float64) {
	d.axis, d.boxTop, d.listTop = axis, axis+30, axis+112
	d.label(d.left, top+margin+8, "", d.Theme.Faint, fit(title, d.width))
	d.drawHistogram(top + margin + 22)
	d.drawBox()
}

func (d *distribution) x(v float64) float64 {
	if d.bins.Low == d.bins.High {
		return d.left + d.width/2
	}
	return d.left + d.width*(v-d.bins.Low)/(d.bins.High-d.bins.Low)
}

func (d *distribution) drawHistogram(top float64) {
	most, w := slices.Max(d.counts), d.width/float64(d.bins.N)
	d.label(d.left-6, top+4, "end", d.Theme.Faint, text.Whole(most))
	d.label(d.left-6, d.axis+3, "end", d.Theme.Faint, "0")
	d.rectangle(d.left, top, d.width, 1, d.Theme.Line)
	bars := func(counts []int, fill string) {
		for bin, count := range counts {
			if count > 0 { // one slow rank among a million must still show
				h := max(3, (d.axis-top)*float64(count)/float64(most))
				d.rectangle(d.left+float64(bin)*w, d.axis-h, w-1, h, fill)
			}
		}
	}
	bars(d.counts, d.Theme.Bar)
	bars(d.chosen, d.Theme.Accent)
	d.rectangle(d.left, d.axis, d.width, 1, d.Theme.Faint)
	d.label(d.left, d.axis+16, "", d.Theme.Text, d.Format(d.bins.Low))
	d.label(d.left+d.width/2, d.axis+16, "middle", d.Theme.Faint, d.Format(d.bins.Low/2+d.bins.High/2))
	d.label(d.left+d.width, d.axis+16, "end", d.Theme.Text, d.Format(d.bins.High))
}

func (d *distribution) drawBox() {
	b, y := d.box, d.boxTop
	d.rectangle(d.x(b.LowWhisker), y+10, d.x(b.HighWhisker)-d.x(b.LowWhisker), 1, d.Theme.Faint)
	d.rectangle(d.x(b.LowWhisker), y+5, 1, 11, d.Theme.Faint)
	d.rectangle(d.x(b.HighWhisker), y+5, 1, 11, d.Theme.Faint)
	d.rectangle(d.x(b.Q1), y, d.x(b.Q3)-d.x(b.Q1), 21, d.Theme.Bar)
	d.rectangle(d.x(b.Median)-1, y-2, 2, 25, d.Theme.Text)
	if b.Outliers > 0 {
		marked := make([]bool, int(d.width)/2+1)
		for _, v := range d.Values {
			if (v < b.LowWhisker || v > b.HighWhisker) && stats.Defined(v) {
				marked[max(0, min(len(marked)-1, int(d.x(v)-d.left)/2))] = true
			}
		}
		for at, is := range marked {
			if is {
				d.rectangle(d.left+float64(2*at)-1, y+7, 3, 7, d.Theme.Heat(0.65))
			}
		}
	}
	d.label(d.left, y+42, "", d.Theme.Faint,
		fmt.Sprintf("median %s · middle half %s to %s", d.Format(b.Median), d.Format(b.Q1), d.Format(b.Q3)))
}

func (d *distribution) drawOutliers() {
	heading := text.Count(d.box.Outliers, "outlier", "outliers")
	if d.box.Outliers == 0 {
		heading = "No outliers"
	} else if d.box.Outliers > len(d.box.Farthest) {
		heading += ", the farthest first"
	}
	d.label(d.left, d.listTop-8, "", d.Theme.Faint, heading)
	for i, location := range d.box.Farthest {
		y, colour := d.listTop+float64(i)*listLine, d.Theme.Text
		if d.Selected.Has(cube.ID(location)) {
			colour = d.Theme.Accent
		}
		d.rectangle(d.left, y, d.width, 1, d.Theme.Line)
		d.label(d.left, y+14, "", colour, fit(d.Name(cube.ID(location)), d.width-70))
		d.label(d.left+d.width, y+14, "end", colour, d.Format(d.Values[location]))
	}
}

func (d *distribution) inBins(first, last int) (locations arrow.Set) {
	for location, v := range d.Values {
		if bin := d.bins.Of(v); bin >= first && bin <= last && stats.Defined(v) {
			locations = locations.Append(int32(location), int32(location)+1)
		}
	}
	return locations
}

func (d *distribution) binsAt(x0, x1 float64) (first, last int) {
	const reach = 4 // the marks of the extremes stick out
	if x1 < d.left-reach || x0 > d.left+d.width+reach {
		return 0, -1
	}
	inside := func(x float64) float64 { return max(0, min(d.width-0.01, x-d.left)) }
	return touched(inside(x0), inside(x1), d.width/float64(d.bins.N), d.bins.N)
}

func (d *distribution) pick(b Box) arrow.Set {
	if b = b.ordered(); b.Y0 < d.listTop {
		return d.inBins(d.binsAt(b.X0, b.X1))
	}
	var locations []cube.ID
	for i, last := touched(b.Y0-d.listTop, b.Y1-d.listTop, listLine, len(d.box.Farthest)); i <= last; i++ {
		locations = append(locations, cube.ID(d.box.Farthest[i]))
	}
	return arrow.SetOf(locations...)
}

func (d *distribution) tip(x, y float64) string {
	bin, last := d.binsAt(x, x)
	if y > d.boxTop+24 || bin > last {
		return ""
	}
	count := text.Count(d.counts[bin], "location", "locations")
	return fmt.Sprintf("%s\nfrom %s to %s", count, d.Format(d.bins.Edge(bin)), d.Format(d.bins.Edge(bin+1)))
}

// step moves between bins sideways, and between the named outliers up and down.
func (d *distribution) step(dx, dy int) arrow.Set {
	if dy != 0 {
		i := dy + slices.IndexFunc(d.box.Farthest, func(location int) bool { return d.Selected.Has(cube.ID(location)) })
		if i < 0 || i >= len(d.box.Farthest) {
			return nil
		}
		return arrow.SetOf(cube.ID(d.box.Farthest[i]))
	}
	bin := slices.IndexFunc(d.chosen, func(count int) bool { return count > 0 })
	if bin < 0 && dx < 0 {
		bin = d.bins.N
	}
	for bin += dx; bin >= 0 && bin < d.bins.N; bin += dx {
		if d.counts[bin] > 0 {
			return d.inBins(bin, bin)
		}
	}
	return nil
}
