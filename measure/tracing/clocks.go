package tracing

import (
	"math"
	"slices"

	"cubist/measure/otf2"
)

// The trace keeps the time of its first process. Another host's ticks are carried over in three steps:
//
//  1. Through the wall clocks of both, which gives the rate and, as well as NTP has done, the offset.
//  2. By what is left between the moments at which ranks on both have left the same meetings. The program's own barriers
//     and reductions serve for that, so measuring sends no message, and a crash loses nothing of it.
//  3. By the least that it takes for no rank to leave a meeting before another, on any host, has entered it.

const (
	// maxSpans bounds the spans of a run that each get an offset of their own.
	maxSpans = 16
	// spanMeetings is how many meetings a span needs, for their median to outvote a rank that was held up.
	spanMeetings = 7
)

// A clock is that of a host.
type clock struct {
	part    *Part // the one that has watched it longest
	offsets []otf2.ClockOffset
}

// rate returns the ticks in a nanosecond.
func (p *Part) rate() float64 {
	return float64(max(1, p.Last.Ticks-p.First.Ticks)) / float64(max(1, p.Last.Nanoseconds-p.First.Nanoseconds))
}

// date returns the Unix nanoseconds of a time.
func (p *Part) date(t otf2.Time) int64 {
	return p.First.Nanoseconds + int64(math.Round(float64(t-p.First.Ticks)/p.rate()))
}

func (p *Part) ticksAt(date int64) otf2.Time {
	return p.First.Ticks + int64(math.Round(float64(date-p.First.Nanoseconds)*p.rate()))
}

// alignClocks gives each member its host's clock, and returns the one that the trace keeps.
func alignClocks(members []*member) (reference *clock) {
	clocks, onHost := map[string]*clock{}, map[*clock][]*member{}
	for _, m := range members {
		if m.isMissing() {
			continue
		}
		if m.clock = clocks[m.part.Host]; m.clock == nil {
			m.clock = &clock{part: m.part}
			clocks[m.part.Host] = m.clock
		}
		if known := m.clock.part; m.part.Last.Ticks-m.part.First.Ticks > known.Last.Ticks-known.First.Ticks {
			m.clock.part = m.part
		}
		if onHost[m.clock] = append(onHost[m.clock], m); reference == nil {
			reference = m.clock
		}
	}
	follow := func(spans int) {
		for c, own := range onHost {
			if c != reference {
				c.follow(reference, own, onHost[reference], spans)
			}
		}
	}
	// Where ranks are often held up, the spans show that and no drift, and one offset for the whole run does better.
	if follow(maxSpans); !settle(members, reference) {
		if follow(1); !settle(members, reference) {
			follow(maxSpans)
		}
	}
	return reference
}

// A residual is what one meeting says should be added to a time that the wall clocks have carried over.
type residual struct {
	time                otf2.Time // on the clock that follows
	likely, least, most otf2.Time
}

func (c *clock) follow(reference *clock, own, theirs []*member, spans int) {
	c.offsets = nil
	first, last := own[0].Started, own[0].Latest
	for _, m := range own {
		first, last = min(first, m.Started), max(last, m.Latest)
	}
	slope := 0.0
	carry := func(t otf2.Time) otf2.Time {
		return reference.part.ticksAt(c.part.date(t)) + otf2.Time(slope*float64(t-first))
	}
	// A steady drift of the wall clocks is taken out first, since it would blur the medians, and goes on past both ends.
	residuals := residualsOf(own, theirs, carry)
	// Meetings that the wall clocks already agree with bound their error as tightly as they could correct it.
	if !slices.ContainsFunc(residuals, func(r residual) bool { return r.least > 0 || r.most < 0 }) {
		residuals = nil
	}
	points := summarize(residuals, spans)
	if a, b := points[0], points[len(points)-1]; b.time > a.time {
		slope = float64(b.likely-a.likely) / float64(b.time-a.time)
		points = summarize(residualsOf(own, theirs, carry), spans)
	}
	points = slices.Concat([]residual{{time: first, likely: points[0].likely}}, points,
		[]residual{{time: last + 1, likely: points[len(points)-1].likely}})
	for _, p := range points {
		if p.time >= first && (c.offsets == nil || p.time > c.offsets[len(c.offsets)-1].Time) {
			c.offsets = append(c.offsets, otf2.ClockOffset{Time: p.time, Offset: carry(p.time) + p.likely - p.time})
		}
	}
}

func residualsOf(own, theirs []*member, carry func(otf2.Time) otf2.Time) (residuals []residual) {
	for _, m := range own {
		at := slices.IndexFunc(theirs, func(other *member) bool { return other.world == m.world && len(other.Meetings) > 0 })
		for i := 0; at >= 0 && i < len(m.Meetings); i++ {
			here, all := m.Meetings[i], theirs[at].Meetings
			if j := slices.IndexFunc(all, func(there Meeting) bool { return there.Number == here.Number }); j >= 0 {
				residuals = append(residuals, residual{
					time: here.Leave, likely: all[j].Leave - carry(here.Leave),
					least: all[j].Enter - carry(here.Leave), most: all[j].Leave - carry(here.Enter),
				})
			}
		}
	}
	return residuals
}

// summarize returns the median residual of each span, kept within what its meetings allow. There is at least one.
func summarize(residuals []residual, most int) (points []residual) {
	if residuals == nil {
		return []residual{{time: math.MinInt64}}
	}
	slices.SortFunc(residuals, func(a, b residual) int { return int(a.time - b.time) })
	n, spans := len(residuals), min(max(1, len(residuals)/spanMeetings), most)
	for i := range spans {
		span := residuals[i*n/spans : (i+1)*n/spans]
		point := span[len(span)/2]
		var likely []otf2.Time
		for _, r := range span {
			likely, point.least, point.most = append(likely, r.likely), max(point.least, r.least), min(point.most, r.most)
		}
		slices.Sort(likely)
		// A drift within the span can make the bounds cross.
		if point.likely = likely[len(likely)/2]; point.least <= point.most {
			point.likely = min(max(point.likely, point.least), point.most)
		}
		points = append(points, point)
	}
	return points
}

// correct returns a time as readers of the trace will see it.
func (c *clock) correct(t otf2.Time) otf2.Time { return otf2.Corrected(t, c.offsets) }
