package tau

import (
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/stats"
)

// TAU reports a user event once as a whole, and may repeat it as "name : path" for each path that it occurred on. Here
// each such part goes to its call, and what they leave over to the thread's main timer.

// An occurrence is what the name of an event's row means.
type occurrence struct {
	metric int
	inPath bool
	call   cube.ID // of the path, or [cube.None] if the call tree cannot tell
}

type eventTable struct {
	paths       *paths
	locate      func(frames []cube.ID) cube.ID
	names       []string
	byName      map[string]int
	occurrences map[string]occurrence
}

func (t *eventTable) occurrence(spelling string) occurrence {
	o, ok := t.occurrences[spelling]
	if ok {
		return o
	}
	name := tidy(spelling)
	// A name can hold the separator too, so it only counts before timers.
	for at := range name {
		if rest, ok := strings.CutPrefix(name[at:], " : "); ok {
			if frames := t.frames(rest); frames != nil {
				name, o.inPath, o.call = name[:at], true, t.locate(frames)
				break
			}
		}
	}
	if o.metric, ok = t.byName[name]; !ok {
		o.metric, t.byName[name], t.names = len(t.names), len(t.names), append(t.names, name)
	}
	t.occurrences[spelling] = o
	return o
}

// frames returns the regions of a path, or nil if it names anything but timers.
func (t *eventTable) frames(text string) (frames []cube.ID) {
	for _, name := range split(text) {
		region, ok := t.paths.byName[name]
		if !ok {
			return nil
		}
		frames = append(frames, region)
	}
	return frames
}

// A statistic has the fields of [cube.Statistic].
type statistic struct{ count, min, max, sum, squares float64 }

func (s *statistic) add(other statistic) {
	if s.count == 0 {
		*s = other
		return
	}
	s.count, s.sum, s.squares = s.count+other.count, s.sum+other.sum, s.squares+other.squares
	s.min, s.max = min(s.min, other.min), max(s.max, other.max)
}

// addEvents adds a metric for each user event that occurred.
func (t *metricTable) addEvents(threads []thread, p *paths, rows []*path) {
	events := eventTable{
		paths: p, locate: p.locator(rows), byName: map[string]int{}, occurrences: map[string]occurrence{},
	}
	var values []*cube.Sparse
	for location, thread := range threads {
		put := func(metric int, call cube.ID, s statistic) {
			values[metric].Add(call, cube.ID(location), s.count, s.min, s.max, s.sum, s.squares)
		}
		main := mainCall(thread.shares[0])
		type sums struct{ whole, parts statistic }
		byMetric := map[int]sums{}
		for _, row := range thread.sheets[0].events {
			s := statistic{row.count, row.min, row.max, row.count * row.mean, row.squares}
			if s.count <= 0 || !stats.Defined(s.sum+s.squares) || !stats.Defined(s.min) || !stats.Defined(s.max) {
				continue
			}
			o := events.occurrence(row.name)
			if o.metric == len(values) {
				values = append(values, cube.NewSparse(cube.Statistic))
			}
			sum := byMetric[o.metric]
			if o.inPath {
				if sum.parts.add(s); o.call == cube.None {
					o.call = main
				}
				put(o.metric, o.call, s)
			} else {
				sum.whole.add(s)
			}
			byMetric[o.metric] = sum
		}
		for metric, sum := range byMetric {
			// The extremes of the rest are unknown. Those of the whole keep the total right.
			if rest := sum.whole; rest.count > sum.parts.count {
				rest.count -= sum.parts.count
				rest.sum -= sum.parts.sum
				rest.squares -= sum.parts.squares
				put(metric, main, rest)
			}
		}
	}
	for i, name := range events.names {
		m := cube.Metric{Name: name, Title: name, Description: "The mean of a TAU user event"}
		if strings.HasPrefix(name, "Message size") || slices.Contains(strings.Fields(name), "Bytes") {
			m.Unit = "bytes"
		}
		t.add(m, values[i])
	}
}

// mainCall returns the root in which a thread spent the most.
func mainCall(shares []share) (call cube.ID) {
	most := 0.0
	for _, s := range shares {
		if s.alone() && s.inclusive > most {
			call, most = s.call, s.inclusive
		}
	}
	return call
}
