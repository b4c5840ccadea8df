package timeline

import (
	"math"
	"slices"
	"sort"
	"sync"

	"cubist/measure/otf2"
)

// A curve is a counter of one location as a step function. That of a running total is its rate per second.
type curve struct {
	steps  []step     // the last one only ends the one before it
	levels [][]Sample // each for 16 of the level below; their Mean is a sum over ticks

	mode   otf2.CounterMode
	second float64 // in ticks
	last   float64 // as recorded
	excess float64 // what a total has gained in no time
}

type step struct {
	from  Time
	value float64
}

// A Sample describes a counter within a column. Its Mean is NaN where the counter has no value.
type Sample struct{ Low, Mean, High float64 }

func (s *Sample) add(o Sample) {
	s.Low, s.Mean, s.High = min(s.Low, o.Low), s.Mean+o.Mean, max(s.High, o.High)
}

func noSample() Sample { return Sample{Low: math.Inf(1), High: math.Inf(-1)} }

func (b *builder) noteCounters(metric otf2.MetricID) {
	if b.values == nil {
		b.values = make([]int, len(b.index.Metrics))
	}
	b.values[metric]++
}

// listCurves leaves each curve to be read when it is first shown. Most never are, and they can outweigh all the rest.
func (b *builder) listCurves() {
	counts, t := map[otf2.CounterID]int{}, b.track
	for metric, count := range b.values {
		for _, id := range t.index.Metrics[metric].Counters {
			counts[id] += count
		}
	}
	for id, count := range counts {
		if count == 0 {
			continue
		}
		if t.curves == nil {
			t.curves = map[otf2.CounterID]func() *curve{}
		}
		t.curves[id] = sync.OnceValue(func() *curve { return t.readCurve(id, count) })
	}
}

func (t *track) readCurve(id otf2.CounterID, count int) *curve {
	x, w := t.index, t.wholeWalker()
	defer w.reader.Release()
	c := &curve{steps: make([]step, 0, count+1), mode: x.Counters[id].Mode, second: float64(x.Clock.TicksPerSecond)}
	scale := x.Counters[id].Scale()
	for e := range w.reader.All() {
		if e.Kind != otf2.MetricValues {
			continue
		}
		for i, counter := range x.Metrics[e.Metric].Counters {
			if counter != id {
				continue
			}
			if value := e.Values[i].Float() * scale; math.Abs(value) <= math.MaxFloat64 {
				c.record(w.time(e.Time), value)
			}
		}
	}
	c.finish(max(t.end, x.Clock.End-x.Clock.Start))
	return c
}

func (c *curve) record(time Time, value float64) {
	mode := c.mode
	if mode&otf2.Relative != 0 {
		value += c.last
	}
	past, now := c.last, value // what is said of the time before and after
	switch timing := mode.Timing(); {
	case timing == otf2.SinceLast:
		past = value
	case timing != otf2.UntilNext && mode.Accumulated():
		past = value - c.last
	}
	c.last = value
	if mode.Accumulated() || mode.Timing() == otf2.SinceLast {
		now = math.NaN()
	}
	if len(c.steps) == 0 {
		c.steps = append(c.steps, step{time, now})
		return
	}
	before := &c.steps[len(c.steps)-1]
	if time <= before.from {
		before.value, c.excess = now, c.excess+past
		return
	}
	if before.value = past; mode.Accumulated() {
		before.value, c.excess = (past+c.excess)*c.second/float64(time-before.from), 0
	}
	c.steps = append(c.steps, step{time, now})
}

// finish lets a value that holds until the next do so until the end.
func (c *curve) finish(end Time) {
	if n := len(c.steps); n > 0 && !math.IsNaN(c.steps[n-1].value) && end > c.steps[n-1].from {
		c.steps = append(c.steps, step{from: end})
	}
	for level, n := 0, len(c.steps)-1; n >= fanOut; level, n = level+1, n/fanOut {
		above := slices.Repeat([]Sample{noSample()}, n/fanOut)
		for i := range len(above) * fanOut {
			above[i/fanOut].add(c.node(level, i))
		}
		c.levels = append(c.levels, above)
	}
}

func (c *curve) node(level, i int) Sample {
	if level > 0 {
		return c.levels[level-1][i]
	}
	return c.part(i, math.Inf(-1), math.Inf(1))
}

// part returns what a step has of an interval.
func (c *curve) part(i int, from, to float64) Sample {
	value := c.steps[i].value
	return Sample{value, value * (min(to, float64(c.steps[i+1].from)) - max(from, float64(c.steps[i].from))), value}
}

func (c *curve) sample(from, to float64) Sample {
	if len(c.steps) > 0 {
		from, to = max(from, float64(c.steps[0].from)), min(to, float64(c.steps[len(c.steps)-1].from))
	}
	if len(c.steps) == 0 || from >= to {
		return Sample{Mean: math.NaN()}
	}
	first := sort.Search(len(c.steps), func(i int) bool { return float64(c.steps[i].from) > from }) - 1
	last := sort.Search(len(c.steps), func(i int) bool { return float64(c.steps[i].from) >= to }) - 1
	s := c.part(first, from, to)
	if last > first {
		s.add(c.part(last, from, to))
	}
	for level, i, n := 0, first+1, last; i < n; level, i, n = level+1, i/fanOut, n/fanOut {
		for ; i < n && i%fanOut != 0; i++ {
			s.add(c.node(level, i))
		}
		for ; i < n && n%fanOut != 0; n-- {
			s.add(c.node(level, n-1))
		}
	}
	s.Mean = min(max(s.Mean/(to-from), s.Low), s.High)
	return s
}

// Records reports whether a location has values of a counter.
func (x *Index) Records(id otf2.LocationID, counter otf2.CounterID) bool {
	t := x.track(id)
	return t != nil && t.curves[counter] != nil
}

// Curve returns a sample for each column, of a counter that a location records. A running total gives its rate per second.
func (x *Index) Curve(id otf2.LocationID, counter otf2.CounterID, window *Window) []Sample {
	c, samples := x.track(id).curves[counter](), make([]Sample, window.Columns)
	for i := range samples {
		samples[i] = c.sample(window.Time(i), window.Time(i+1))
	}
	return samples
}
