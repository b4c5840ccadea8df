package lanes

import (
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"sync"

	"cubist/cube"
	"cubist/cube/names"
	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/timeline"
	"cubist/measure/waits/evidence"
	"cubist/views/view"
)

// shades is how many colours the regions of one kind share. The script has as many.
const shades = 6

// A Trace is an index with what all its viewers share.
type Trace struct {
	*timeline.Index
	names  func() []string // by region
	shades func() []uint8
}

// NewTrace prepares an index for viewing.
func NewTrace(index *timeline.Index) *Trace {
	t := &Trace{Index: index}
	t.names = sync.OnceValue(func() (short []string) {
		for _, r := range index.Regions {
			short = append(short, names.Short(r.Name))
		}
		return short
	})
	t.shades = sync.OnceValue(func() (list []uint8) { // by name, so that a function looks alike in all traces
		for _, name := range t.names() {
			hash := fnv.New32a()
			_, _ = hash.Write([]byte(name)) // it never fails
			list = append(list, uint8(hash.Sum32()>>8%shades))
		}
		return list
	})
	return t
}

// A Run is a trace as one visitor sees it.
type Run struct {
	*Trace
	Title  string
	Panes  string              // the address of its three panes
	Redact func(string) string // takes out of a text what the visitor may not see

	// Evidence and Report come from the analysis of its waits. Without them, Pending says why.
	Evidence *evidence.Evidence
	Report   *cube.Experiment
	Pending  string
	// Analysing says that they will come by themselves.
	Analysing bool
	Analysis  string // the address of the page that can start it, if they will not

	shift float64
}

// A Scene is a view of one trace, or of two.
type Scene struct {
	View
	Runs []*Run
	Dark bool // the colours of pictures
}

// NewScene takes the runs for its own.
func NewScene(v View, runs ...*Run) *Scene {
	for _, r := range runs[1:] {
		r.shift = v.Shift
	}
	return &Scene{View: v, Runs: runs}
}

func (r *Run) seconds(time timeline.Time) float64 { return r.Clock.Seconds(time) + r.shift }

func (r *Run) ticks(seconds float64) float64 {
	const most = 1 << 61
	return min(max((seconds-r.shift)*float64(r.Clock.TicksPerSecond), -most), most)
}

func (r *Run) interval(from, to timeline.Time) view.Interval {
	return view.Interval{From: r.seconds(from), To: r.seconds(to)}
}

func (r *Run) duration(ticks timeline.Time) string { return duration(r.Clock.Seconds(ticks)) }

func duration(seconds float64) string { return text.Readable(seconds, "s").String() }

func (r *Run) name(region otf2.RegionID) string { return r.Redact(r.names()[region]) }

// Size says how many processes and threads the run has.
func (r *Run) Size() string {
	size := text.Count(len(r.Processes), "process", "processes")
	if len(r.Locations) != len(r.Processes) {
		size += ", " + text.Count(len(r.Locations), "location", "locations")
	}
	return size
}

// CounterNames lists the counters of all runs, each once.
func (s *Scene) CounterNames() (list []string) {
	for _, r := range s.Runs {
		for _, counter := range r.Counters {
			list = append(list, r.Redact(counter.Name))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// locationName leaves out the thread of a process that has only one.
func (r *Run) locationName(id otf2.LocationID) string {
	process := &r.Processes[r.Locations[id].Process]
	if len(process.Locations) == 1 {
		return r.Redact(process.Name)
	}
	return r.Redact(process.Name + ", " + r.Locations[id].Name)
}

// sought marks the regions whose names hold a text. If one has just that name, it is the only one.
func (r *Run) sought(find string) []bool {
	if find == "" {
		return nil
	}
	exact, partial, anyExact := make([]bool, len(r.Regions)), make([]bool, len(r.Regions)), false
	lower := strings.ToLower(find)
	for region, name := range r.names() {
		if strings.Contains(strings.ToLower(name), lower) { // then it is worth redacting
			name = r.Redact(name)
			exact[region], partial[region] = name == find, strings.Contains(strings.ToLower(name), lower)
			anyExact = anyExact || exact[region]
		}
	}
	if anyExact {
		return exact
	}
	return partial
}

// Extent is the time that the traces cover.
func (s *Scene) Extent() view.Interval {
	extent := view.Interval{From: math.Inf(1), To: math.Inf(-1)}
	for _, r := range s.Runs {
		own := r.interval(r.Extent())
		extent = view.Interval{From: min(extent.From, own.From), To: max(extent.To, own.To)}
	}
	return extent
}

func (s *Scene) shown() view.Interval {
	if s.Zoom != nil {
		return *s.Zoom
	}
	return s.opening()
}

// opening is what is shown without a zoom: all of the time, unless most of it goes to starting MPI.
func (s *Scene) opening() view.Interval {
	extent := s.Extent()
	started := extent.To
	for _, r := range s.Runs {
		whole := r.Whole()
		if whole == nil {
			return extent
		}
		started = min(started, r.seconds(whole.Started))
	}
	if rest := extent.To - started; rest > 0 && 2*rest < extent.To-extent.From {
		extent.From = started - rest/20
	}
	return extent
}

// summed is the interval that the details are about.
func (s *Scene) summed() view.Interval {
	if s.Selected != nil {
		return *s.Selected
	}
	return s.shown()
}

// rows returns the locations that are shown of a run. It has at least one, if the run has.
func (s *Scene) rows(r *Run) (first, last otf2.LocationID) {
	all := otf2.LocationID(len(r.Locations))
	if s.Rows[1] == 0 {
		return 0, all
	}
	return max(0, min(s.Rows[0], all-1)), min(s.Rows[1], all)
}

// Part returns the ticks of an interval in seconds, on all locations. An interval that reaches the end of the trace
// takes in the events there.
func (r *Run) Part(i view.Interval) timeline.Part {
	p := timeline.Part{
		From: timeline.Time(math.Round(r.ticks(i.From))), To: timeline.Time(math.Round(r.ticks(i.To))),
		Last: otf2.LocationID(len(r.Locations)),
	}
	if _, end := r.Extent(); p.To == end {
		p.To++
	}
	return p
}

// picked returns the visit that the view picks.
func (s *Scene) picked() (r *Run, v timeline.Visit, found bool) {
	if s.Pick == nil || s.Pick.Run >= len(s.Runs) || int(s.Pick.Location) >= len(s.Runs[s.Pick.Run].Locations) {
		return nil, v, false
	}
	r = s.Runs[s.Pick.Run]
	v, found = r.VisitAt(s.Pick.Location, timeline.Time(math.Floor(r.ticks(s.Pick.Time))), s.Pick.Level)
	return r, v, found
}

func (s *Scene) pickOf(run int, v timeline.Visit) Pick {
	r := s.Runs[run]
	return Pick{run, v.Location, v.Level, r.seconds(v.From) + r.Clock.Seconds(max(1, v.To-v.From))/2}
}
