package lanes

import (
	"context"
	"math"
	"slices"
	"sort"
	"time"

	"cubist/measure/otf2"
)

// Heights are in pixels.
const (
	titleHeight               = 24
	thinnestRow, tallestRow   = 2, 52
	thinnestCall, tallestCall = 3, 19
	maxLevels                 = 64
	stackShare                = 0.6 // of the height, at most, if other rows need the rest
)

// A Canvas is the area that lanes are drawn in.
type Canvas struct {
	Width, Height int
	// Sharp asks for the detail that takes too long while the viewer zooms.
	Sharp bool
	// Patience is how long a frame waits for its locations to be read, before it goes without them.
	Patience time.Duration
}

// The types of lanes.
const (
	titleLane   = "title"
	rowLane     = "row"
	stackLane   = "stack"
	counterLane = "counter"
)

// A Lane is a horizontal band of the canvas.
type Lane struct {
	Type     string          `json:"type"`
	Run      int             `json:"run"`
	Location otf2.LocationID `json:"location"`
	Level    int             `json:"level,omitzero"` // of a stack, from 1
	Y        int             `json:"y"`
	Height   int             `json:"height"`
	Label    string          `json:"label,omitzero"`
	Worker   bool            `json:"worker,omitzero"` // it is not the first location of its process
	Unfolded bool            `json:"unfolded,omitzero"`

	// Columns is the length of each of its planes. Planes has a bit for each that it has, and they start at Offset.
	Columns int `json:"columns,omitzero"`
	Planes  int `json:"planes,omitzero"`
	Offset  int `json:"offset,omitzero"`
	// Spans holds four numbers for each: left, right, the position of its name, and 1 if it is sought.
	Spans []float32 `json:"spans,omitempty"`

	first, last otf2.LocationID // it stands for these, if there are more locations than fit
	counter     otf2.CounterID
}

// A section is one lane for each of some locations: their regions, or one of their counters.
type section struct {
	run       int
	title     string
	counter   otf2.CounterID // or None
	locations []otf2.LocationID
	unfolded  map[otf2.LocationID]int // how many levels
	lanes     []*Lane                 // without those of the title and the stacks
	top, end  int
}

// A layout always fits its canvas. Rows get thinner, and in the end one location stands for its neighbours.
type layout struct {
	*Scene
	Canvas
	sections []*section
	lanes    []*Lane
	sampled  bool
}

// layOut waits, until ctx ends, for the locations that it shows to be read.
func (s *Scene) layOut(ctx context.Context, canvas Canvas) *layout {
	for run, r := range s.Runs {
		if r.Whole() != nil {
			continue
		}
		var wanted []otf2.LocationID
		for _, lane := range s.arrange(canvas).lanes {
			if lane.Run == run && lane.Type == rowLane {
				wanted = append(wanted, lane.Location)
			}
		}
		if r.Await(ctx, wanted...); len(wanted) == len(r.Locations) {
			_, _ = r.Finish(ctx) // little is left to do, and the frame goes without it
		}
	}
	return s.arrange(canvas)
}

func (s *Scene) arrange(canvas Canvas) *layout {
	l := &layout{Scene: s, Canvas: canvas}
	for run := range s.Runs {
		l.addSections(run)
	}
	room, rows, levels := canvas.Height, 0, 0
	for _, sec := range l.sections {
		if rows += len(sec.locations); sec.title != "" {
			room -= titleHeight
		}
		for _, depth := range sec.unfolded {
			levels += depth + 1 // for the gap below it
		}
	}
	const readableRow = 24
	forStacks := max(0, int(stackShare*float64(room)), room-rows*readableRow)
	callHeight := min(max(forStacks/max(1, levels), thinnestCall), tallestCall)
	levels = min(levels, forStacks/callHeight)
	rowHeight := min(tallestRow, float64(max(0, room-levels*callHeight))/float64(max(1, rows)))
	if rowHeight >= 12 {
		rowHeight = math.Floor(rowHeight)
	}
	y := 0
	for _, sec := range l.sections {
		y = l.place(sec, y, rowHeight, callHeight, &levels)
	}
	return l
}

func (l *layout) addSections(run int) {
	r := l.Runs[run]
	first, last := l.rows(r)
	add := func(sec *section, has func(otf2.LocationID) bool) {
		sec.locations = make([]otf2.LocationID, 0, last-first)
		for id := first; id < last; id++ {
			if has(id) {
				sec.locations = append(sec.locations, id)
			}
		}
		if len(sec.locations) > 0 {
			l.sections = append(l.sections, sec)
		}
	}
	main := &section{run: run, counter: otf2.None, unfolded: map[otf2.LocationID]int{}}
	if len(l.Runs) > 1 {
		main.title = r.Title
	}
	add(main, func(id otf2.LocationID) bool { return r.Locations[id].Type != otf2.CountersOnly })
	for _, id := range l.Unfolded() {
		if _, shown := slices.BinarySearch(main.locations, id); shown {
			main.unfolded[id] = min(r.Depth(id), maxLevels)
		}
	}
	for id := range r.Counters {
		if counter, name := otf2.CounterID(id), r.Redact(r.Counters[id].Name); slices.Contains(l.Counters, name) {
			add(&section{run: run, title: name, counter: counter}, func(id otf2.LocationID) bool { return r.Records(id, counter) })
		}
	}
}

// Unfolded lists the locations whose stacks are shown. A small trace starts with as many as it has room for.
func (s *Scene) Unfolded() []otf2.LocationID {
	switch n := len(s.Runs[0].Locations) * len(s.Runs); {
	case s.Stacks != nil:
		return s.Stacks
	case n <= 4:
		return []otf2.LocationID{0, 1, 2, 3}[:len(s.Runs[0].Locations)]
	case n <= 16:
		return []otf2.LocationID{0}
	}
	return nil
}

// place adds the lanes of a section from y on, and returns where they end. Its stacks use up some of the levels.
func (l *layout) place(sec *section, y int, rowHeight float64, callHeight int, levels *int) int {
	if sec.title != "" {
		l.lanes = append(l.lanes, &Lane{Type: titleLane, Run: sec.run, Y: y, Height: titleHeight, Label: sec.title, counter: sec.counter})
		y += titleHeight
	}
	r, n := l.Runs[sec.run], len(sec.locations)
	height := max(thinnestRow, int(rowHeight*float64(n)))
	bands := min(n, height/thinnestRow)
	sec.top, l.sampled = y, l.sampled || bands < n
	for i := range bands {
		band := sec.locations[i*n/bands : (i+1)*n/bands]
		lane := &Lane{
			Type: rowLane, Run: sec.run, Location: l.representative(sec, band), Y: y, Height: (i+1)*height/bands - i*height/bands,
			first: band[0], last: band[len(band)-1], counter: sec.counter,
		}
		lane.Label, lane.Worker = r.laneLabel(lane.Location)
		if sec.counter != otf2.None {
			lane.Type = counterLane
		}
		y, sec.lanes, l.lanes = y+lane.Height, append(sec.lanes, lane), append(l.lanes, lane)
		depth, unfolded := sec.unfolded[lane.Location]
		lane.Unfolded, depth = unfolded, max(0, min(depth, *levels-1))
		for level := range depth {
			l.lanes = append(l.lanes, &Lane{Type: stackLane, Run: sec.run, Location: lane.Location, Level: level + 1, Y: y, Height: callHeight})
			y += callHeight
		}
		if depth > 0 {
			y, *levels = y+callHeight, *levels-depth-1
		}
	}
	sec.end = y
	return y
}

// representative prefers what the viewer has chosen, and then a master thread, so that all bands are alike.
func (l *layout) representative(sec *section, band []otf2.LocationID) otf2.LocationID {
	r := l.Runs[sec.run]
	for _, prefers := range []func(otf2.LocationID) bool{
		func(id otf2.LocationID) bool { return sec.unfolded[id] > 0 || l.Pick != nil && l.Pick.Location == id },
		func(id otf2.LocationID) bool { return r.Processes[r.Locations[id].Process].Locations[0] == id },
	} {
		if i := slices.IndexFunc(band, prefers); i >= 0 {
			return band[i]
		}
	}
	return band[0]
}

func (r *Run) laneLabel(id otf2.LocationID) (label string, worker bool) {
	process := &r.Processes[r.Locations[id].Process]
	if process.Locations[0] == id {
		return r.Redact(process.Name), false
	}
	return r.Redact(r.Locations[id].Name), true
}

// laneOf returns the lane that shows a location, or stands for it, or nil.
func (sec *section) laneOf(id otf2.LocationID) *Lane {
	i := sort.Search(len(sec.lanes), func(i int) bool { return sec.lanes[i].last >= id })
	if i == len(sec.lanes) || sec.lanes[i].first > id {
		return nil
	}
	return sec.lanes[i]
}

// middle returns where a line meets a location. That of one out of view is the edge of the section.
func (sec *section) middle(id otf2.LocationID) float32 {
	if lane := sec.laneOf(id); lane != nil {
		return float32(lane.Y) + float32(lane.Height)/2
	}
	if id < sec.locations[0] {
		return float32(sec.top)
	}
	return float32(sec.end)
}
