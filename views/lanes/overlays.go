package lanes

import (
	"math"
	"slices"
	"sort"

	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/timeline"
	"cubist/measure/waits/evidence"
)

const (
	maxArrows = 1200
	// Waits that are narrower than a pixel would seem longer than they are, so only the worst of them are drawn.
	narrowWaits = 40
)

// Overlays are drawn over the lanes.
type Overlays struct {
	Arrows      []Arrow      `json:"arrows"`
	Collectives []Collective `json:"collectives"`
	Waits       []Box        `json:"waits"`
	// Critical has the corners of the critical path of each run.
	Critical [][]Point `json:"critical"`
	// Rare has the visits that would be too short to see, of regions that have few.
	Rare   []Box `json:"rare"`
	Picked *Box  `json:"picked,omitzero"`
	// Cause leads from the call that ended the chosen wait to the end of that wait.
	Cause *Arrow `json:"cause,omitzero"`
}

// A Point is x and y.
type Point [2]float32

// An Arrow is a message.
type Arrow struct {
	From  Point    `json:"from"`
	To    Point    `json:"to"`
	About []string `json:"about,omitempty"` // a title and some lines
}

// A Collective joins the points at which its members leave it.
type Collective struct {
	Points []Point `json:"points"`
	Root   *Point  `json:"root,omitzero"`
}

// A Box is a stretch of a lane.
type Box struct {
	Left   float32 `json:"left"`
	Right  float32 `json:"right"`
	Y      int     `json:"y"`
	Height int     `json:"height"`
	// Visit picks what the box shows, and Times are its ends.
	Visit string      `json:"visit,omitzero"`
	Times *[2]float64 `json:"times,omitzero"`
}

// A sheet is what the overlays of one run are drawn on.
type sheet struct {
	*section
	*Run
	*timeline.Window
	overlays *Overlays
}

func (d *drawing) addOverlays() {
	for _, sec := range d.sections {
		if sec.counter != otf2.None {
			continue
		}
		s := sheet{sec, d.Runs[sec.run], &d.windows[sec.run], &d.frame.Overlays}
		// Lines between rows that are thinner than a line would only hide them.
		roomy := len(sec.lanes) == len(sec.locations) && sec.lanes[0].Height >= 3
		if d.Shows("messages") && roomy && s.addArrows() {
			d.remarks = append(d.remarks, "Zoom in for more of the messages.")
		}
		if d.Shows("collectives") && roomy {
			s.addCollectives()
		}
		if d.Shows("waits") && s.Evidence != nil {
			s.addWaits()
		}
		if d.Shows("critical") && s.Evidence != nil {
			s.addCriticalPath()
		}
		if chosen := d.chosenWait(); chosen != nil && sec.run == 0 {
			_, end := s.waited(chosen)
			cause := chosen.Cause
			s.overlays.Cause = &Arrow{From: s.point(cause.Location, cause.Enter-s.Clock.Start), To: s.point(chosen.Location, end)}
		}
		d.addRare(s)
		d.addPicked(s)
	}
}

func tenths(pixels float64) float32 { return float32(math.Round(10*pixels) / 10) }

func (s sheet) point(id otf2.LocationID, time timeline.Time) Point {
	return Point{tenths(s.X(time)), s.middle(id)}
}

// box reports whether any of it is in view.
func (s sheet) box(lane *Lane, from, to timeline.Time) (Box, bool) {
	left, right := s.X(from), s.X(to)
	if lane == nil {
		return Box{}, false
	}
	const margin = 4 // which keeps an outline's ends out of view
	b := Box{Left: tenths(max(left, -margin)), Right: tenths(min(right, float64(s.Columns+margin))), Y: lane.Y, Height: lane.Height}
	return b, right >= 0 && left <= float64(s.Columns)
}

func (s sheet) addArrows() (omits bool) {
	messages, omits := s.Messages(s.locations, s.Window, maxArrows)
	for _, m := range messages {
		if s.laneOf(m.From) == nil && s.laneOf(m.To) == nil { // it is between other threads of these processes
			continue
		}
		size := text.Readable(float64(m.Bytes), "B").String()
		about := []string{[...]string{"Message", "Put", "Get"}[m.Transfer] + " of " + size, s.locationName(m.From) + " → " + s.locationName(m.To)}
		if m.Transfer == timeline.Send {
			about = append(about, "Tag "+text.Whole(int(m.Tag))+" · "+s.duration(m.Received-m.Sent)+" until it was received")
		}
		if name := s.Comms[m.Comm].Name; name != "" {
			about = append(about, s.Redact(name))
		}
		s.overlays.Arrows = append(s.overlays.Arrows, Arrow{s.point(m.From, m.Sent), s.point(m.To, m.Received), about})
	}
	return omits
}

func (s sheet) addCollectives() {
	for _, operation := range s.Collectives(s.locations, s.Window) {
		var c Collective
		for _, part := range operation.Parts {
			point := s.point(part.Location, part.To)
			if c.Points = append(c.Points, point); part.Location == operation.Root {
				c.Root = &point
			}
		}
		s.overlays.Collectives = append(s.overlays.Collectives, c)
	}
}

func (s sheet) addWaits() {
	drawn := 0
	for i := range s.Evidence.Worst {
		instance := &s.Evidence.Worst[i]
		from, to := s.waited(instance)
		if b, visible := s.box(s.laneOf(instance.Location), from, to); visible && (b.Right-b.Left >= 1 || drawn < narrowWaits) {
			s.overlays.Waits, drawn = append(s.overlays.Waits, b), drawn+1
		}
	}
}

// addCriticalPath passes over the spans that end in the pixel in which the one before them does.
func (s sheet) addCriticalPath() {
	var corners []Point
	for path, x := s.Evidence.CriticalPath, 0.0; x < float64(s.Columns); {
		path = path[sort.Search(len(path), func(i int) bool { return s.X(path[i].To-s.Clock.Start) > x }):]
		if len(path) == 0 {
			break
		}
		span := path[0]
		from, to := s.point(span.Location, span.From-s.Clock.Start), s.point(span.Location, span.To-s.Clock.Start)
		if from[0] > float32(s.Columns) {
			break
		}
		from[0], to[0] = max(from[0], -1), min(to[0], float32(s.Columns+1))
		corners, x = append(corners, from, to), max(x+1, s.X(span.To-s.Clock.Start))
	}
	s.overlays.Critical = append(s.overlays.Critical, corners)
}

// rare returns the visits that are marked because they would not show, with their lanes.
func (s sheet) rare() (visits []timeline.Visit, boxes []Box) {
	whole := s.Whole()
	if whole == nil {
		return nil, nil
	}
	taken := map[[2]int]bool{}
	for _, v := range whole.Rare {
		lane := s.laneOf(v.Location)
		b, visible := s.box(lane, v.From, v.To)
		place := [2]int{int(b.Left) / 3, b.Y}
		if visible && (b.Right-b.Left < 1 || lane.Location != v.Location && b.Right-b.Left < 5) && !taken[place] {
			taken[place], visits, boxes = true, append(visits, v), append(boxes, b)
		}
	}
	return visits, boxes
}

func (d *drawing) addRare(s sheet) {
	visits, boxes := s.rare()
	for i, v := range visits {
		boxes[i].Visit = d.pickOf(s.run, v).String()
	}
	s.overlays.Rare = append(s.overlays.Rare, boxes...)
}

func (d *drawing) addPicked(s sheet) {
	r, v, found := d.picked()
	if !found || r != s.Run {
		return
	}
	lane := s.laneOf(v.Location)
	if i := slices.Index(d.lanes, lane); i >= 0 && d.Pick.Level > 0 && i+v.Level < len(d.lanes) && d.lanes[i+v.Level].Level == v.Level {
		lane = d.lanes[i+v.Level]
	}
	b, visible := s.box(lane, v.From, v.To)
	if !visible {
		b = Box{}
	}
	b.Times = &[2]float64{r.seconds(v.From), r.seconds(v.To)}
	s.overlays.Picked = &b
}

func (s *Scene) chosenWait() *evidence.Instance {
	if e := s.Runs[0].Evidence; e != nil && s.Wait > 0 && s.Wait <= len(e.Worst) {
		return &e.Worst[s.Wait-1]
	}
	return nil
}
