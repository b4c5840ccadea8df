package explore

import (
	"slices"

	"cubist/views/view"
)

// Widths in aligned rows, in pixels. The style sheet has that of the ratio too.
const (
	leastNameWidth          = 116
	valueWidth, exactWidth  = 64, 200
	spreadWidth, ratioWidth = 40, 50
)

// Columns says which values aligned rows show before their difference and ratio.
type Columns struct {
	Sides             []Column
	Others            int // the sides that there is no room for
	Difference, Ratio string
	ValueWidth        int
	Width             int // of all, without the names
}

// A Column holds the values of one side.
type Column struct {
	Side              int
	Letter, Role, Tip string
	Repeated          bool // its values have a spread
}

// heads chooses the columns that a pane has room for. The other sides take turns, beside the baseline and the subject
// if those leave any room.
func (c *columns) heads(axis view.Axis) *Columns {
	s, titles := c.s, c.titles()
	heads := &Columns{Difference: titles[len(titles)-2], Ratio: titles[len(titles)-1], ValueWidth: valueWidth}
	least := 2
	if s.view.Exact {
		heads.ValueWidth, least = exactWidth, 1
	}
	widthOf := func(sides []int) int {
		width := (len(sides)+1)*heads.ValueWidth + ratioWidth + 8
		for _, side := range sides {
			if len(s.c.Members[side]) > 1 {
				width += spreadWidth
			}
		}
		return width
	}
	fit := func(sides ...[]int) bool {
		return float64(leastNameWidth+widthOf(slices.Concat(sides...))) <= s.screen.Panes[axis].Width
	}

	fixed, waiting := []int(nil), []int{s.c.Baseline, s.c.Subject}
	for side := range s.c.Letters {
		if !slices.Contains(waiting, side) {
			waiting = append(waiting, side)
		}
	}
	if len(waiting) > 2 && fit(waiting[:3]) {
		fixed, waiting, least = waiting[:2], waiting[2:], 1
	}
	var turns [][]int
	if s.view.Exact && !fit(waiting[:1]) {
		turns = [][]int{nil} // the difference alone
	}
	for len(waiting) > 0 {
		n := min(least, len(waiting))
		for n < len(waiting) && fit(fixed, waiting[:n+1]) {
			n++
		}
		turns, waiting = append(turns, waiting[:n]), waiting[n:]
	}
	shown := slices.Concat(fixed, turns[int(max(0, s.view.Turns[axis]))%len(turns)])
	slices.Sort(shown)
	for _, side := range shown {
		letter := s.c.Letters[side]
		heads.Sides = append(heads.Sides,
			Column{side, letter, s.role(letter), s.sideTitle(lensFor(side)), len(s.c.Members[side]) > 1})
	}
	heads.Others, heads.Width = len(s.c.Letters)-len(shown), widthOf(shown)
	return heads
}
