package timeline

import (
	"math"
	"slices"
	"sync"

	"cubist/measure/otf2"
)

// A Window is an interval, divided into columns. Its ends are ticks that need not be whole.
type Window struct {
	From, To float64
	Columns  int
	// Blur is over how many columns a summary may be spread evenly. More makes drawing cheaper.
	Blur float64
	// Narrowest is how many columns a span needs to be listed.
	Narrowest float64
	// Sought marks the regions that are searched for. It is nil without a search.
	Sought []bool
}

// X returns the column of a time, with its fraction.
func (w *Window) X(time Time) float64 { return (float64(time) - w.From) * w.scale() }

// Time returns the tick at which a column starts.
func (w *Window) Time(column int) float64 {
	return w.From + float64(column)*(w.To-w.From)/float64(w.Columns)
}

func (w *Window) scale() float64 { return float64(w.Columns) / (w.To - w.From) }

func (w *Window) ticks() (from, to Time) { return Time(math.Floor(w.From)), Time(math.Ceil(w.To)) }

// A Strip is what one lane shows.
type Strip struct {
	Cells []Cell // one for each column
	Spans []Span // in the order of time
}

// spareCells saves a frame of many rows several megabytes of fresh memory.
var spareCells sync.Pool

func newStrip(columns int) Strip {
	spare, _ := spareCells.Get().(*[]Cell)
	if spare == nil || cap(*spare) < columns {
		return Strip{Cells: make([]Cell, columns)}
	}
	cells := (*spare)[:columns]
	clear(cells)
	return Strip{Cells: cells}
}

// Release lets another strip have the cells.
func (s Strip) Release() { spareCells.Put(&s.Cells) }

// A Cell holds the shares of a column's time. Any time at all gives a share above zero.
type Cell struct {
	Shares    [Kinds]float32
	Sought    float32
	computing vote[otf2.RegionID]
}

// Region returns the one that leads the cell's computation, if it has any.
func (c *Cell) Region() otf2.RegionID { return c.computing.leader }

// A Span is a stretch in one region that is wide enough to be drawn by itself. Its ends are columns.
type Span struct {
	From, To float64
	Region   otf2.RegionID
	Sought   bool
}

// A painter adds stays and summaries to strips.
type painter struct {
	*Window
	*track
	perTick float64
	sought  []bool // by call, or nil
}

func (x *Index) painter(id otf2.LocationID, w *Window) (p painter, ready bool) {
	if p = (painter{Window: w, track: x.track(id), perTick: w.scale()}); p.track == nil {
		return p, false
	}
	p.sought = p.inside(w.Sought)
	return p, true
}

func (p *painter) x(time Time) float64 { return (float64(time) - p.From) * p.perTick }

// isNarrow reports whether a node's summary shows all that its columns can.
func (p *painter) isNarrow(level, i int) bool {
	return float64(p.until(level, i)-p.levels[level][i].from)*p.perTick <= p.Blur
}

// fill adds a call that takes a share of the time between two columns.
func (p *painter) fill(s *Strip, left, right float64, id callID, share float32, sought bool) {
	if left < 0 { // the built-in max takes several times as long, for the sake of NaN
		left = 0
	}
	c := &p.calls[id]
	for column, edge := int(left), math.Floor(left)+1; left < right && uint(column) < uint(len(s.Cells)); column++ {
		part := float32(edge-left) * share
		if right < edge {
			part = float32(right-left) * share
		}
		cell := &s.Cells[column]
		if cell.Shares[c.kind] += part; c.kind == Computation {
			cell.computing.cast(c.region, part)
		}
		if sought {
			cell.Sought += part
		}
		left, edge = edge, edge+1
	}
}

// draw adds a stretch that is all in one call.
func (p *painter) draw(s *Strip, from, to Time, id callID, sought bool) {
	left, right := p.x(from), p.x(to)
	if sought {
		right = max(right, left+1e-6) // a visit of no ticks is found too
	}
	p.fill(s, left, right, id, 1, sought)
	if right-left >= p.Narrowest && right > 0 && left < float64(p.Columns) {
		s.Spans = append(s.Spans, Span{max(left, -1), min(right, float64(p.Columns+1)), p.calls[id].region, sought})
	}
}

// spread adds a node's summary, and the time that is sought in it.
func (p *painter) spread(s *Strip, level, i int, sought Time) {
	n, to := &p.levels[level][i], p.until(level, i)
	left, right := max(p.x(n.from), 0), min(p.x(to), float64(p.Columns))
	for column := int(left); left < right; column++ {
		next := min(right, float64(column+1))
		cell, part := &s.Cells[column], float32(next-left)/float32(to-n.from)
		for kind, time := range n.times {
			cell.Shares[kind] += part * time
		}
		cell.computing.cast(p.calls[n.leader].region, part*n.times[Computation])
		cell.Sought += part * float32(sought)
		left = next
	}
}

// soughtIn returns a node's time in what is sought, and at least a tick if it has a visit. Leaves know none.
func (p *painter) soughtIn(level, i int) (time Time) {
	if p.sought != nil && level > 0 {
		for _, u := range p.usages[level][i] {
			if p.sought[u.call] {
				time += max(1, u.Time)
			}
		}
	}
	return time
}

// Row paints the innermost regions of a location. What is sought includes all that it calls.
func (x *Index) Row(id otf2.LocationID, window *Window) Strip {
	s := newStrip(window.Columns)
	p, ready := x.painter(id, window)
	if !ready {
		return s
	}
	w := p.walker()
	defer w.reader.Release()
	from, to := window.ticks()
	p.descend(from, to, func(level, i int) bool {
		if p.isNarrow(level, i) && (level > 0 || p.soughtIn(1, i/fanOut) == 0) {
			p.spread(&s, level, i, p.soughtIn(level, i))
			return true
		}
		if level == 0 {
			for range w.stays(i) {
				if p.calls[w.call].level > 0 {
					p.draw(&s, w.from, w.to, w.call, p.sought != nil && p.sought[w.call])
				}
			}
		}
		return false
	})
	return s
}

// Depth is the most regions that a location has open at once.
func (x *Index) Depth(id otf2.LocationID) int {
	if t := x.track(id); t != nil {
		return int(t.depth)
	}
	return 0
}

// A stacker paints each visit when it ends.
type stacker struct {
	painter
	strips []Strip
	open   []opened // by level, from 0 for the outermost; no more than there are strips
}

type opened struct {
	call  callID
	since Time
}

// Stack paints so many of the outermost levels of a location's call stack.
func (x *Index) Stack(id otf2.LocationID, window *Window, levels int) []Strip {
	s := stacker{strips: make([]Strip, levels)}
	for i := range s.strips {
		s.strips[i] = newStrip(window.Columns)
	}
	var ready bool
	if s.painter, ready = x.painter(id, window); !ready {
		return s.strips
	}
	w := s.walker()
	defer w.reader.Release()
	from, to := window.ticks()
	last := from
	s.descend(from, to, func(level, i int) bool {
		n := &s.levels[level][i]
		if level > 0 && !s.isNarrow(level, i) && int(n.floor) < levels {
			return false
		}
		s.push(s.starts[i<<(fanBits*level)].call, n.from)
		if last = s.until(level, i); level > 0 {
			s.pop(n.floor, n.from)
			s.summarize(level, i)
			return true
		}
		for range w.stays(i) {
			s.pop(w.kept, w.to)
			s.push(w.now, w.to)
		}
		return true
	})
	s.pop(0, last)
	return s.strips
}

// push opens the levels of a call that are not yet open.
func (s *stacker) push(id callID, time Time) {
	had := len(s.open)
	if had == len(s.strips) {
		return
	}
	for id = s.at(id, int32(len(s.strips))); int(s.calls[id].level) > had; id = s.calls[id].parent {
		s.open = append(s.open, opened{id, time})
	}
	slices.Reverse(s.open[had:])
}

func (s *stacker) pop(kept int32, time Time) {
	for level := len(s.open) - 1; level >= int(kept); level-- {
		o := s.open[level]
		s.draw(&s.strips[level], o.since, time, o.call, s.isSought(o.call))
		s.open = s.open[:level]
	}
}

func (s *stacker) isSought(id callID) bool { return s.Sought != nil && s.Sought[s.calls[id].region] }

// summarize spreads a node over the levels that change within it.
func (s *stacker) summarize(level, i int) {
	n, to := &s.levels[level][i], s.until(level, i)
	if int(n.floor) >= len(s.strips) {
		return
	}
	left, right := s.x(n.from), s.x(to)
	for _, u := range s.usages[level][i] {
		share := float32(max(1, u.Time)) / float32(max(1, to-n.from))
		for id := s.at(u.call, int32(len(s.strips))); s.calls[id].level > n.floor; id = s.calls[id].parent {
			s.fill(&s.strips[s.calls[id].level-1], left, right, id, share, s.isSought(id))
		}
	}
}
