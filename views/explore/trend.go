package explore

import (
	"fmt"
	"slices"
	"strings"

	"cubist/cube/text"
	"cubist/views/view"
)

const (
	trendSeconds = 60
	// Nodes report at their own moments, so growth from one state to the next would be mostly noise.
	growthSeconds = 1
	// Times that stand still drift by less than this share, as the collector learns the speed of the clock.
	drift = 1e-6
)

// A Trend is the recent course of the selected value.
type Trend struct {
	Points  string // of a polyline in the unit square
	Reading string
	Tip     string
}

// A trend is the values that one selection has had since it was made.
type trend struct {
	selection string
	samples   []sample
	growing   bool // the value is a running total, of which the growth tells more
}

type sample struct{ seconds, value float64 }

// selectionKey changes with what the panes select, and not with the numbering.
func (s *Session) selectionKey() string {
	var key strings.Builder
	fmt.Fprint(&key, s.view.Basis)
	for _, axis := range view.Axes {
		t, marks := s.tree(axis), s.rowMarks(axis)
		for id := range t.selected().All() {
			fmt.Fprint(&key, marks.Of(id), t.expanded(id))
		}
	}
	for id := range s.picked().All() {
		key.WriteString(s.marks(view.LocationList).Of(id).String())
	}
	for id := range s.view.Roots.Union(s.view.Pruned).All() {
		key.WriteString(s.marks(view.CallList).Of(id).String())
	}
	return key.String()
}

// noteTrend takes the value of all that the panes select, unless it has been taken for this state.
func (s *Session) noteTrend() {
	if !s.whole.isRunning() || s.c != nil {
		return
	}
	t, now := &s.trend, s.whole.progress.Elapsed
	if key := s.selectionKey(); key != t.selection {
		*t = trend{selection: key}
	}
	selection := s.upTo(len(view.Axes))
	if len(selection.Metrics) == 0 || len(t.samples) > 0 && t.samples[len(t.samples)-1].seconds >= now {
		return
	}
	if total := s.askTotal(selection); total != nil {
		t.samples = slices.DeleteFunc(t.samples, func(old sample) bool { return old.seconds < now-trendSeconds })
		t.samples, t.growing = append(t.samples, sample{now, total.At(0)}), total.Additive() && !s.view.Recent
	}
}

// course returns what to draw.
func (t *trend) course() (course []sample) {
	if !t.growing {
		return t.samples
	}
	from := 0
	for i := 1; i < len(t.samples); i++ {
		now := t.samples[i]
		for t.samples[from+1].seconds <= now.seconds-growthSeconds {
			from++
		}
		before := t.samples[from]
		growth := now.value - before.value
		if magnitude(growth) < drift*magnitude(now.value) {
			growth = 0
		}
		course = append(course, sample{now.seconds, growth / (now.seconds - before.seconds)})
	}
	return course
}

func (s *Session) renderTrend() *Trend {
	const narrowest = 10 // seconds
	s.noteTrend()
	course := s.trend.course()
	drawn := &Trend{Tip: "The selected value, since it was selected and for up to a minute"}
	if len(course) == 0 {
		return drawn
	}
	first, last, highest := course[0], course[len(course)-1], 0.0
	for _, at := range course {
		highest = max(highest, magnitude(at.value))
	}
	var points []string
	for _, at := range course {
		x, y := 1-(last.seconds-at.seconds)/max(narrowest, last.seconds-first.seconds), 1.0
		if highest > 0 {
			y -= magnitude(at.value) / highest
		}
		points = append(points, fmt.Sprintf("%.3f,%.3f", x, y))
	}
	drawn.Points, drawn.Reading = strings.Join(points, " "), text.Readable(last.value, s.unit(0)).String()
	if s.trend.growing {
		drawn.Reading += " a second"
		drawn.Tip = "How fast the selected value grows, since it was selected and for up to a minute"
	}
	return drawn
}
