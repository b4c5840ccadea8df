package picture

import (
	"fmt"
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
	d := &distribution{Picture: &Picture{Canvas: canvas}, Places: places, box: box}
	d.left = margin + textWidth(text.Whole(box.Count)) + 6
	d.width = d.Width - d.left - margin
	binCount := max(1, min(int(d.width/10), 8+box.Count/8))
	if box.Min == box.Max {
		binCount = 1
	}
	d.bins = stats.NewBins(box.Summary, binCount)
	d.counts, d.chosen = d.bins.Count(d.Values), make([]int, binCount)
	for location := range d.Selected.All() {
		if v := d.Values[location]; stats.Defined(v) {
			d.chosen[d.bins.Of(v)]++
		}
	}
	d.axis = max(110, min(280, d.Height-140-NamedOutliers*listLine))
	d.boxTop, d.listTop = d.axis+30, d.axis+112
	d.Height = max(d.Height, d.listTop+float64(len(box.Farthest))*listLine+margin)
	d.drawHistogram()
	d.drawBox()
	d.drawOutliers()
	d.Tip, d.Pick, d.Step = d.tip, d.pick, d.step
	return d.Picture
}

func (d *distribution) x(v float64) float64 {
	if d.box.Min == d.box.Max {
		return d.left + d.width/2
	}
	return d.left + d.width*(v-d.box.Min)/(d.box.Max-d.box.Min)
}

func (d *distribution) drawHistogram() {
	const top = margin + 22
	most, w := slices.Max(d.counts), d.width/float64(d.bins.N)
	d.label(d.left, margin+8, "", d.Theme.Faint, "Locations by value")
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
	d.label(d.left, d.axis+16, "", d.Theme.Text, d.Format(d.box.Min))
	d.label(d.left+d.width/2, d.axis+16, "middle", d.Theme.Faint, d.Format(d.box.Min/2+d.box.Max/2))
	d.label(d.left+d.width, d.axis+16, "end", d.Theme.Text, d.Format(d.box.Max))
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
