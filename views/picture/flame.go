package picture

import (
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
)

const (
	frameHeight   = 20
	minFrameWidth = 1.5
	// Zooming in shows what lies past these two limits.
	maxFrames     = 3000
	maxFlameDepth = 256
)

// Flame describes a flame graph, which hangs from the top.
type Flame struct {
	Above    []cube.ID // callers of the tops, drawn at full width
	Tops     []cube.ID
	Children func(cube.ID) []cube.ID
	Value    func(cube.ID) float64 // inclusive
	Name     func(cube.ID) string
	Region   func(cube.ID) (id cube.ID, paradigm string)
	Describe func(cube.ID) string
	Selected arrow.Set
	Hits     arrow.Set
	Changes  *Changes // nil colours the frames by paradigm
}

// Changes colours a flame graph by how each call differs between two runs.
type Changes struct {
	Of      func(cube.ID) float64
	Largest float64 // in magnitude
	Format  func(float64) string
	Caption [2]string
}

func (c *Changes) colour(theme *Theme, call cube.ID) string {
	if share := c.Of(call) / c.Largest; stats.Defined(share) {
		return theme.Change(share)
	}
	return theme.Change(0)
}

// legend returns the height that it takes.
func (c *Changes) legend(p *Picture) float64 {
	width := min(160, p.Width/3)
	p.legend(margin, margin, width, c.Format(-c.Largest), c.Format(c.Largest),
		func(at float64) string { return p.Theme.Change(2*at - 1) })
	for i, line := range c.Caption {
		p.label(2*margin+width, float64(margin+8+14*i), "", p.Theme.Faint, fit(line, p.Width-width-3*margin))
	}
	return 32
}

type frame struct {
	call  cube.ID
	depth int
	x, w  float64
}

// layout returns the frames that are wide enough to see, level by level from the left.
func (f *Flame) layout(width float64) (frames []frame) {
	for depth, call := range f.Above {
		frames = append(frames, frame{call, depth, 0, width})
	}
	size := func(call cube.ID) float64 {
		if v := math.Abs(f.Value(call)); v > 0 {
			return v
		}
		return 0
	}
	place := func(calls []cube.ID, whole float64, room frame) {
		sum := 0.0
		for _, call := range calls {
			sum += size(call)
		}
		// In a difference, children of opposite signs can outweigh their parent.
		whole = max(whole, sum)
		for _, call := range calls {
			w := room.w * size(call) / whole
			if w >= minFrameWidth {
				frames = append(frames, frame{call, room.depth, room.x, w})
			}
			room.x += w
		}
	}
	place(f.Tops, 0, frame{depth: len(f.Above), w: width})
	for i := len(f.Above); i < len(frames) && len(frames) < maxFrames && frames[i].depth < maxFlameDepth; i++ {
		room := frames[i]
		room.depth++
		place(f.Children(room.call), size(room.call), room)
	}
	return frames
}

// Draw returns the picture, which is as high as it needs to be. Its items are calls.
func (f *Flame) Draw(canvas Canvas) *Picture {
	p, frames := &Picture{Canvas: canvas}, f.layout(canvas.Width-2*margin)
	top := float64(margin)
	if f.Changes != nil && len(frames) > 0 {
		top += f.Changes.legend(p)
	}
	var chosen []frame
	for i := range frames {
		frames[i].x += margin
		fr, y := frames[i], top+float64(frames[i].depth*frameHeight)
		region, paradigm := f.Region(fr.call)
		fill := p.Theme.frame(paradigm, region)
		if f.Changes != nil {
			fill = f.Changes.colour(p.Theme, fr.call)
		}
		if i < len(f.Above) || f.Hits != nil && !f.Hits.Has(fr.call) {
			fill = p.Theme.Line
		}
		p.rectangle(fr.x, y, max(1, fr.w-1), frameHeight-1, fill)
		if fr.w > 4*charWidth {
			p.label(fr.x+4, y+frameHeight-6.5, "", p.Theme.Text, fit(f.Name(fr.call), fr.w-8))
		}
		if f.Selected.Has(fr.call) {
			chosen = append(chosen, fr)
		}
		p.Height = max(p.Height, y+frameHeight+margin)
	}
	for _, fr := range chosen {
		p.outline(fr.x, top+float64(fr.depth*frameHeight), max(1, fr.w-1), frameHeight-1, p.Theme.Accent)
	}
	p.Pick = func(b Box) arrow.Set {
		depth := int(math.Floor((b.Y1 - top) / frameHeight))
		i := slices.IndexFunc(frames, func(fr frame) bool { return fr.depth == depth && fr.x <= b.X1 && b.X1 < fr.x+fr.w })
		if i < 0 {
			return nil
		}
		return arrow.SetOf(frames[i].call)
	}
	p.Tip = func(x, y float64) string {
		if calls := p.Pick(Box{x, y, x, y}); calls != nil {
			return f.Describe(calls[0].From)
		}
		return ""
	}
	p.Step = func(dx, dy int) arrow.Set { return stepFrames(frames, chosen, dx, dy) }
	return p
}

func stepFrames(frames, chosen []frame, dx, dy int) arrow.Set {
	if len(frames) == 0 {
		return nil
	}
	if len(chosen) == 0 {
		return arrow.SetOf(frames[0].call)
	}
	from := chosen[0]
	to := slices.Index(frames, from) + dx
	if dy != 0 {
		to = slices.IndexFunc(frames, func(fr frame) bool {
			const slack = 1e-6
			return fr.depth == from.depth+dy && fr.x < from.x+from.w-slack && from.x < fr.x+fr.w-slack
		})
	}
	if to < 0 || to >= len(frames) || frames[to].depth != from.depth+dy {
		return nil
	}
	return arrow.SetOf(frames[to].call)
}
