package lanes

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/timeline"
)

// Tip describes what lies at a pixel, in a title and some lines. It is empty where nothing does.
func (s *Scene) Tip(ctx context.Context, canvas Canvas, x, y int) []string {
	l := s.arrange(canvas)
	i := slices.IndexFunc(l.lanes, func(lane *Lane) bool { return y >= lane.Y && y < lane.Y+lane.Height })
	if i < 0 || l.lanes[i].Type == titleLane {
		return nil
	}
	lane := l.lanes[i]
	r := s.Runs[lane.Run]
	window := l.window(r)
	from, to := window.Time(x), window.Time(x+1)
	if lane.Type == counterLane {
		return r.counterTip(lane, &timeline.Window{From: from, To: to, Columns: 1})
	}
	if v, found := l.rareAt(lane, &window, x); found {
		return append(r.visitTip(v), "One of "+text.Count(int(r.Whole().Visits[v.Region]), "visit", "visits")+" in the whole trace")
	}
	time := timeline.Time(math.Floor((from + to) / 2))
	v, found := r.VisitAt(lane.Location, time, lane.Level)
	if lane.Type == rowLane && to-from > 1 {
		part := timeline.Part{From: timeline.Time(from), To: timeline.Time(to), First: lane.Location, Last: lane.Location + 1}
		if lines := r.crowdTip(ctx, part); lines != nil {
			return lines
		}
	}
	if !found {
		return nil
	}
	return append(r.visitTip(v), r.waitTip(lane.Location, time)...)
}

func (l *layout) rareAt(lane *Lane, window *timeline.Window, x int) (timeline.Visit, bool) {
	const reach = 3
	for _, sec := range l.sections {
		if sec.run == lane.Run && sec.counter == otf2.None {
			visits, boxes := sheet{section: sec, Run: l.Runs[sec.run], Window: window}.rare()
			if i := slices.IndexFunc(boxes, func(b Box) bool { return b.Y == lane.Y && math.Abs(float64(b.Left)-float64(x)) <= reach }); i >= 0 {
				return visits[i], true
			}
		}
	}
	return timeline.Visit{}, false
}

func (r *Run) visitTip(v timeline.Visit) []string {
	const longest = 5
	path := r.callers(v)
	if len(path) > longest {
		path = append([]string{"…"}, path[len(path)-longest:]...)
	}
	lines := []string{r.name(v.Region), r.duration(v.To-v.From) + " on " + r.locationName(v.Location), r.interval(v.From, v.To).Title()}
	if len(path) > 0 {
		lines = append(lines, "in "+strings.Join(path, " › "))
	}
	return lines
}

func (r *Run) callers(v timeline.Visit) (names []string) {
	path := r.Path(v)
	for _, region := range path[:len(path)-1] {
		names = append(names, r.name(region))
	}
	return names
}

// crowdTip lists what shares a pixel, if several visits start in it.
func (r *Run) crowdTip(ctx context.Context, part timeline.Part) []string {
	const several, listed = 3, 5
	functions, _ := r.Functions(ctx, part) // if ctx has ended, nobody reads the tip
	var visits int64
	for _, f := range functions {
		visits += f.Visits
	}
	if visits < several {
		return nil
	}
	lines := []string{text.Count(int(visits), "visit", "visits") + " in " + r.duration(part.To-part.From), "on " + r.locationName(part.First)}
	for _, f := range functions[:min(listed, len(functions))] {
		if f.Time > 0 {
			lines = append(lines, fmt.Sprintf("%s %s", text.Percent(100*float64(f.Time)/float64(part.To-part.From)), r.name(f.Region)))
		}
	}
	return lines
}

func (r *Run) waitTip(id otf2.LocationID, time timeline.Time) []string {
	if r.Evidence == nil {
		return nil
	}
	for n := range r.Evidence.Worst {
		i := &r.Evidence.Worst[n]
		if from, to := r.waited(i); i.Location == id && from <= time && time < to {
			return []string{r.metricTitle(i.Metric) + ": " + r.duration(i.Wait) + ", for " + r.locationName(i.Cause.Location)}
		}
	}
	return nil
}

func (r *Run) counterTip(lane *Lane, pixel *timeline.Window) []string {
	sample := r.Curve(lane.Location, lane.counter, pixel)[0]
	if math.IsNaN(sample.Mean) {
		return nil
	}
	lines := []string{r.Redact(r.Counters[lane.counter].Name), r.counted(lane.counter, sample.Mean) + " on " + r.locationName(lane.Location)}
	if sample.Low < sample.High {
		lines = append(lines, "between "+r.counted(lane.counter, sample.Low)+" and "+r.counted(lane.counter, sample.High))
	}
	return lines
}
