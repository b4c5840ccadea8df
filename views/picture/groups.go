package picture

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/behaviour"
	"cubist/cube/text"
)

const (
	groupsTop  = 50 // below the heading
	cardHead   = 42 // a group's title and its strip
	traitLine  = 17
	cardBottom = 9
)

// A GroupList has a card for each group: who is in it, where those lie among all, and what sets them apart.
type GroupList struct {
	*behaviour.Grouping
	Caption  string
	Selected arrow.Set // members
	Region   func(cube.ID) string
	Unit     string
}

// Draw returns the picture, whose items are members.
func (l GroupList) Draw(canvas Canvas) *Picture {
	p, width := &Picture{Canvas: canvas}, canvas.Width-2*margin
	p.heading(margin, margin+9, width, l.Summary())
	p.label(margin, margin+25, "", p.Theme.Faint, fit(l.Caption, width))

	traits := max(2, int(((p.Height-groupsTop)/float64(len(l.Groups))-cardHead-cardBottom)/traitLine))
	tops, largest := []float64{groupsTop}, 0.0
	for i, group := range l.Groups {
		tops = append(tops, tops[i]+cardHead+cardBottom+traitLine*float64(min(traits, len(group.Traits))))
		for _, trait := range group.Traits {
			largest = max(largest, math.Abs(trait.Difference()))
		}
	}
	p.Height = max(p.Height, tops[len(l.Groups)])
	for i, group := range l.Groups {
		l.drawCard(p, uint8(i), tops[i], tops[i+1])
		for j, trait := range group.Leading(traits) {
			l.drawTrait(p, trait, tops[i]+cardHead+traitLine*float64(j), largest)
		}
	}

	p.Pick = func(b Box) (members arrow.Set) {
		b = b.ordered()
		for i, group := range l.Groups {
			if b.Y1 >= tops[i] && b.Y0 < tops[i+1] {
				members = members.Union(group.Members)
			}
		}
		return members
	}
	p.Tip = func(_, y float64) string {
		if i := slices.IndexFunc(tops, func(top float64) bool { return top > y }) - 1; i >= 0 {
			return l.describe(l.Groups[i])
		}
		return ""
	}
	p.Step = func(dx, dy int) arrow.Set {
		next := 0
		if l.Selected != nil {
			next = max(0, min(len(l.Groups)-1, int(l.GroupOf[l.Selected[0].From])+dx+dy))
		}
		return l.Groups[next].Members
	}
	return p
}

func (l GroupList) drawCard(p *Picture, number uint8, top, bottom float64) {
	group, right := l.Groups[number], p.Width-margin
	p.rectangle(0, top, p.Width, 1, p.Theme.Line)
	if l.Selected != nil && group.Members.Without(l.Selected) == nil {
		p.outline(3, top+3, p.Width-6, bottom-top-5, p.Theme.Accent)
	}
	size := l.Members.Count(group.Members.Len())
	if group.Hosts != "" {
		size = fit(group.Hosts, p.Width/3) + " · " + size
	}
	p.dot(margin+5, top+16, 5, css(p.Theme.group(number)), "none")
	p.heading(margin+16, top+20, right-margin-24-textWidth(size), capital(group.Title))
	p.label(right, top+20, "end", p.Theme.Faint, size)
	p.rectangle(margin, top+28, right-margin, 8, p.Theme.Line)
	p.raster(margin, top+28, right-margin, 8, l.strip(p.Theme.group(number), group.Members, int(right-margin)/2))
}

// strip shows where some members lie among all. One alone still gets a whole cell.
func (l GroupList) strip(colour color.NRGBA, members arrow.Set, most int) image.Image {
	n := min(most, l.Members.Len())
	cells, counts := image.NewNRGBA(image.Rect(0, 0, n, 1)), make([]int, n)
	for member := range members.All() {
		counts[int(member)*n/l.Members.Len()]++
	}
	fullest := slices.Max(counts)
	for cell, count := range counts {
		if colour.A = uint8(80 + 175*count/fullest); count > 0 {
			cells.SetNRGBA(cell, 0, colour)
		}
	}
	return cells
}

func (l GroupList) drawTrait(p *Picture, trait behaviour.Trait, top, largest float64) {
	const figures, bars = 66, 72
	figure, share := text.Readable(trait.Difference(), l.Unit), trait.Difference()/largest
	zero, length, colour := p.Width-margin-bars, bars*math.Abs(share), p.Theme.Bar
	if len(l.Groups) > 1 {
		figure, zero, length = figure.Signed(), zero+bars/2, max(1, length/2)
		colour = css(blend(p.Theme.deviation, 0.5+math.Copysign(0.25, share)))
		p.rectangle(zero-0.5, top, 1, traitLine, p.Theme.Line)
	}
	p.label(margin+figures-8, top+12, "end", p.Theme.Text, figure.String())
	p.label(margin+figures, top+12, "", p.Theme.Text, fitEnds(l.Region(trait.Region), p.Width-2*margin-figures-bars-20))
	p.rectangle(zero+min(0, math.Copysign(length, share)), top+4, length, 8, colour)
}

func (l GroupList) describe(group behaviour.Group) string {
	lines := []string{capital(group.Title), fmt.Sprintf("%s per %s", text.Readable(group.Mean, l.Unit), l.Members.Noun())}
	for _, trait := range group.Leading(len(group.Traits)) {
		line := fmt.Sprintf("%s in %s", text.Readable(trait.Mean, l.Unit), l.Region(trait.Region))
		if len(l.Groups) > 1 {
			line += fmt.Sprintf("; the others %s", text.Readable(trait.Others, l.Unit))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// capital is for words of our own, which are ASCII.
func capital(words string) string { return strings.ToUpper(words[:1]) + words[1:] }
