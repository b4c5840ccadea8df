package lanes

import (
	"context"
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"math"
	"math/bits"
	"net"
	"slices"
	"strings"
	"sync"

	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/timeline"
	"cubist/views/view"
)

// FrameType is the media type of a frame: the length of its JSON in four bytes, the JSON, and then the planes.
const FrameType = "application/x-cubist-frame"

// A plane holds a byte for each column of a lane. Shares are in percent, and a counter's values run from 1 to 255.
const (
	shadePlane = timeline.Kinds + iota // the planes before it hold the shares of the kinds
	soughtPlane
	lowPlane
	meanPlane
	highPlane
	planes
)

// A Frame is one picture of a scene. Positions are pixels of its canvas, and times are seconds.
type Frame struct {
	Shown    [2]float64 `json:"shown"`
	Extent   [2]float64 `json:"extent"`
	Opening  [2]float64 `json:"opening"`  // what is shown without a zoom
	Tick     float64    `json:"tick"`     // the length of one
	Progress float64    `json:"progress"` // of reading the traces
	// Changing says that the same request will soon get another answer.
	Changing  bool               `json:"changing"`
	Rough     bool               `json:"rough"`    // a sharp one would show more
	Complete  bool               `json:"complete"` // all of its lanes have been read
	Locations int                `json:"locations"`
	Rows      [2]otf2.LocationID `json:"rows"` // the first and the last
	Unfolded  []otf2.LocationID  `json:"unfolded"`
	Remark    string             `json:"remark"`
	Matches   string             `json:"matches"`

	Lanes    []*Lane `json:"lanes"`
	Overview *Lane   `json:"overview,omitzero"`
	Names    []Name  `json:"names"`
	Overlays

	planes [][]byte // of each lane, and then of the overview
	size   int      // of those
}

// A Name is that of a region, with its colour.
type Name struct {
	Text  string        `json:"text"`
	Kind  timeline.Kind `json:"kind"`
	Shade uint8         `json:"shade"`
}

// WriteTo writes the frame as FrameType says.
func (f *Frame) WriteTo(w io.Writer) (int64, error) {
	header, err := json.Marshal(f, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return 0, err
	}
	parts := append(net.Buffers{binary.LittleEndian.AppendUint32(nil, uint32(len(header))), header}, f.planes...)
	return parts.WriteTo(w)
}

func (f *Frame) addPlanes(lane *Lane, planes []byte) {
	lane.Offset, f.planes, f.size = f.size, append(f.planes, planes), f.size+len(planes)
}

// A drawing is a frame in the making.
type drawing struct {
	*layout
	frame   *Frame
	windows []timeline.Window // by run, with a column for each pixel
	remarks []string

	mutex sync.Mutex
	named map[[2]int32]int // positions in the frame's names, by run and region
}

// Draw works out a frame.
func (s *Scene) Draw(ctx context.Context, canvas Canvas) (*Frame, error) {
	waiting, stop := context.WithTimeout(ctx, canvas.Patience)
	defer stop()
	f := &Frame{Progress: 1, Tick: s.Runs[0].Clock.Seconds(1), Unfolded: s.Unfolded()}
	d := &drawing{layout: s.layOut(waiting, canvas), frame: f, named: map[[2]int32]int{}}
	for _, r := range s.Runs { // before anything is drawn, so that a frame that claims to be whole is
		f.Progress, f.Changing = min(f.Progress, r.Progress()), f.Changing || r.Analysing
		if first, last := s.rows(r); len(r.Locations) > f.Locations {
			f.Locations, f.Rows = len(r.Locations), [2]otf2.LocationID{first, last - 1}
		}
	}
	if f.Complete = waiting.Err() == nil; f.Progress == 1 {
		d.layout = s.arrange(canvas)
	}
	ends := func(i view.Interval) [2]float64 { return [2]float64{i.From, i.To} }
	f.Extent, f.Opening = ends(s.Extent()), ends(s.opening())
	if f.Shown = f.Opening; s.Zoom != nil {
		f.Shown = ends(*s.Zoom)
	}
	d.Scene = &Scene{View: s.View, Runs: s.Runs} // whose zoom stays put when the last location has been read
	d.Zoom = &view.Interval{From: f.Shown[0], To: f.Shown[1]}
	f.Lanes, f.Changing = d.lanes, f.Changing || f.Progress < 1
	for _, r := range s.Runs {
		d.windows = append(d.windows, d.window(r))
	}
	f.Rough = timeline.BlurFor(len(d.lanes), canvas.Width, canvas.Sharp) > timeline.BlurFor(len(d.lanes), canvas.Width, true)
	if err := d.paintLanes(ctx); err != nil {
		return nil, err
	}
	if r := s.Runs[0]; r.Analysing && r.Pending != "" {
		d.remarks = append(d.remarks, r.Pending)
	}
	if d.sampled {
		d.remarks = append(d.remarks, "Each row shows one of several locations; zoom the rows for all.")
	}
	d.paintOverview()
	d.addOverlays()
	f.Remark, f.Matches = strings.Join(slices.Compact(d.remarks), " "), d.matches()
	return f, nil
}

func (l *layout) window(r *Run) timeline.Window {
	shown := l.shown()
	w := timeline.Window{From: r.ticks(shown.From), To: r.ticks(shown.To), Columns: l.Width, Sought: r.sought(l.Find)}
	w.To = max(w.To, math.Nextafter(w.From+1e-6, math.Inf(1)))
	return w
}

// windowOf gives a thin lane half of the columns, or a quarter until the sharp frame comes, and no spans.
func (d *drawing) windowOf(lane *Lane) *timeline.Window {
	const thin, labelled = 4, 9
	w := d.windows[lane.Run]
	if w.Narrowest = 5; lane.Height < labelled {
		w.Narrowest = math.Inf(1)
	}
	if lane.Height < thin && d.frame.Rough {
		w.Columns = (w.Columns + 3) / 4
	} else if lane.Height < thin {
		w.Columns = (w.Columns + 1) / 2
	}
	w.Blur = timeline.BlurFor(len(d.lanes), w.Columns, d.Sharp)
	return &w
}

func (d *drawing) paintLanes(ctx context.Context) error {
	painted, curves := make([][]byte, len(d.lanes)), make([][]timeline.Sample, len(d.lanes))
	err := timeline.Each(ctx, len(d.lanes), func(i int) {
		lane := d.lanes[i]
		switch r, window := d.Runs[lane.Run], d.windowOf(lane); {
		case lane.Type == rowLane:
			painted[i] = d.encode(lane, r.Row(lane.Location, window))
		case lane.Type == counterLane:
			curves[i] = r.Curve(lane.Location, lane.counter, window)
		case lane.Level == 1:
			levels := 1
			for i+levels < len(d.lanes) && d.lanes[i+levels].Level > 1 {
				levels++
			}
			for level, strip := range r.Stack(lane.Location, window, levels) {
				painted[i+level] = d.encode(d.lanes[i+level], strip)
			}
		}
	})
	for i, lane := range d.lanes {
		if lane.Type == titleLane && lane.counter != otf2.None {
			d.encodeCurves(i, curves, painted)
		}
		d.frame.addPlanes(lane, painted[i])
	}
	return err
}

// encode returns the planes of a strip that are not all zero, and releases it.
func (d *drawing) encode(lane *Lane, strip timeline.Strip) []byte {
	defer strip.Release()
	n, shadeOf := len(strip.Cells), d.Runs[lane.Run].shades()
	grain, present := 1, 0
	if lane.Height < 12 { // the eye tells no more, and the frame compresses better
		grain = 5
	}
	var onStack [(soughtPlane + 1) * 2048]byte
	all, steps := slices.Grow(onStack[:0], (soughtPlane+1)*n)[:(soughtPlane+1)*n], float32(100/grain)
	put := func(plane, column int, share float32) {
		if share > 0 {
			all[plane*n+column] = byte(min(max(1, int(share*steps+0.5)*grain), 100))
			present |= 1 << plane
		}
	}
	for column := range strip.Cells {
		cell := &strip.Cells[column]
		for kind, share := range &cell.Shares {
			put(kind, column, share)
		}
		if put(soughtPlane, column, cell.Sought); cell.Shares[timeline.Computation] > 0 && lane != d.frame.Overview {
			all[shadePlane*n+column], present = shadeOf[cell.Region()], present|1<<shadePlane
		}
	}
	kept := make([]byte, 0, n*bits.OnesCount(uint(present)))
	for plane := range soughtPlane + 1 {
		if present&(1<<plane) != 0 {
			kept = append(kept, all[plane*n:][:n]...)
		}
	}
	lane.Columns, lane.Planes = n, present
	d.addSpans(lane, strip.Spans, float64(d.Width)/float64(n))
	return kept
}

func (d *drawing) addSpans(lane *Lane, spans []timeline.Span, pixels float64) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	r := d.Runs[lane.Run]
	for _, span := range spans {
		key := [2]int32{int32(lane.Run), int32(span.Region)}
		name, known := d.named[key]
		if !known {
			name, d.named[key] = len(d.frame.Names), len(d.frame.Names)
			d.frame.Names = append(d.frame.Names, Name{r.name(span.Region), r.KindOf(span.Region), r.shades()[span.Region]})
		}
		sought := float32(0)
		if span.Sought {
			sought = 1
		}
		lane.Spans = append(lane.Spans, float32(math.Round(span.From*pixels)), float32(math.Round(span.To*pixels)), float32(name), sought)
	}
}

// encodeCurves puts the lanes that follow a counter's title on one scale, which the title then states. Peaks that are
// far above all means are cut off, since a rate over a few ticks can be anything.
func (d *drawing) encodeCurves(title int, curves [][]timeline.Sample, painted [][]byte) {
	end := title + 1
	var low, high, peak float64
	for ; end < len(d.lanes) && d.lanes[end].Type == counterLane; end++ {
		for _, s := range curves[end] {
			if !math.IsNaN(s.Mean) {
				low, high, peak = min(low, s.Mean), max(high, s.Mean), max(peak, s.High)
			}
		}
	}
	high = max(high, min(peak, 1.5*high))
	for i := title + 1; i < end; i++ {
		n := len(curves[i])
		d.lanes[i].Columns, d.lanes[i].Planes, painted[i] = n, 1<<lowPlane|1<<meanPlane|1<<highPlane, make([]byte, 3*n)
		for column, s := range curves[i] {
			for plane, value := range []float64{s.Low, s.Mean, s.High} {
				if !math.IsNaN(s.Mean) {
					painted[i][plane*n+column] = 1 + byte(math.Round(254*min(max((value-low)/max(high-low, math.SmallestNonzeroFloat64), 0), 1)))
				}
			}
		}
	}
	lane := d.lanes[title]
	r := d.Runs[lane.Run]
	lane.Label += fmt.Sprintf(" · %s to %s", r.counted(lane.counter, low), r.counted(lane.counter, high))
}

// counted writes a value of a counter's curve.
func (r *Run) counted(id otf2.CounterID, value float64) string {
	counter := &r.Counters[id]
	written := text.Readable(value, r.Redact(counter.Unit)).String()
	if counter.Mode.Accumulated() {
		written += "/s"
	}
	return written
}

// paintOverview paints the first run, which another may outlast.
func (d *drawing) paintOverview() {
	r := d.Runs[0]
	whole := r.Whole()
	if whole == nil {
		return
	}
	own, extent := r.interval(whole.From, whole.To), d.Extent()
	cells := make([]timeline.Cell, len(whole.Overview))
	for i := range cells {
		time := extent.From + (float64(i)+0.5)/float64(len(cells))*(extent.To-extent.From)
		if at := (time - own.From) / (own.To - own.From); at >= 0 && at < 1 {
			cells[i] = whole.Overview[int(at*float64(len(cells)))]
		}
	}
	d.frame.Overview = &Lane{Type: rowLane, Height: tallestRow}
	d.frame.addPlanes(d.frame.Overview, d.encode(d.frame.Overview, timeline.Strip{Cells: cells}))
}

func (d *drawing) matches() string {
	var visits int64
	for run, r := range d.Runs {
		whole := r.Whole()
		if whole == nil || d.Find == "" {
			return ""
		}
		for region, sought := range d.windows[run].Sought {
			if sought {
				visits += whole.Visits[region]
			}
		}
	}
	return text.Count(int(visits), "visit", "visits")
}
