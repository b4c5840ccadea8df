package clock

import (
	"math"
	"slices"

	"cubist/measure/waits/mesh"
)

// limitSends tells each send the latest time at which it still precedes its receives.
func (g *Graph) limitSends() {
	receive := func(m *limit) { g.events.At(m.event).bound = m.bound }
	mesh.Stream(g.peer, func(post func(int, limit)) {
		for n := range g.order.Len() {
			if e := g.nth(n); e.role() == received {
				post(int(e.partner.Partition), limit{e.bound - float64(e.latency), e.partner.Event})
			}
		}
	}, receive)
	mesh.Stream(g.peer, func(post func(int, limit)) {
		for id := g.processes; id < g.lines.Len(); id++ {
			hub, latest := g.lines.At(id), math.Inf(1)
			for n := hub.to - 1; n >= hub.from; n-- {
				if e := g.events.At(n); e.role() == sending {
					latest = min(latest, e.bound)
				} else {
					post(int(e.partner.Partition), limit{latest - float64(e.latency), e.partner.Event})
				}
			}
		}
	}, receive)
}

// jumps returns the receives at which the forward pass raised the shift.
func (g *Graph) jumps(l *line) (jumps []Knot) {
	const rounding = 1.0 / 16
	var last Knot
	for n := l.from; n < l.to; n++ {
		e := g.nth(n)
		shift := e.bound - float64(e.time-g.origin)
		if e.role() != received || shift <= faded(last.Shift, e.time-last.Time)+rounding {
			continue
		}
		if len(jumps) > 0 && last.Time == e.time {
			jumps = jumps[:len(jumps)-1]
		}
		last = Knot{e.time, shift}
		jumps = append(jumps, last)
	}
	return jumps
}

// smooth makes the clock of a process, from its end to its start. Before each jump the shift is a ramp up to it, where
// that lies above what is left of the jump before. A send that the ramp would push too far starts a new ramp.
func (g *Graph) smooth(l *line) (c Clock) {
	jumps := g.jumps(l)
	if len(jumps) == 0 {
		return nil
	}
	const longest = 1 << 61
	head := jumps[len(jumps)-1]
	c = Clock{{head.Time + 1 + int64(min(head.Shift/fade, longest)), 0}, head}
	ramp := func(time int64) float64 { return head.Shift - stretch*float64(head.Time-time) }
	add := func(k Knot) { head, c = k, append(c, k) }

	n := l.to - 1
	for j := len(jumps) - 2; j >= -1; j-- {
		before := Knot{Time: g.nth(l.from).time - 1}
		if j >= 0 {
			before = jumps[j]
		}
		floor := func(time int64) float64 { return faded(before.Shift, time-before.Time) }
		for ; n >= l.from && g.nth(n).time > before.Time; n-- {
			if e := g.nth(n); e.role() == sending && e.time < head.Time {
				if ramp(e.time) > max(e.bound-float64(e.time-g.origin), floor(e.time)) {
					add(Knot{e.time, max(g.allowedAt(l, n, e.time), floor(e.time))})
				}
			}
		}
		if top := ramp(before.Time); top >= before.Shift {
			add(Knot{before.Time, max(min(top, g.allowedAt(l, n, before.Time)), before.Shift)})
			continue
		}
		// The ramp meets the fading shift, or that has reached zero before.
		gone := before.Shift / fade
		foot := min((before.Shift-ramp(before.Time))/(stretch+fade), gone)
		if foot == gone {
			foot = -ramp(before.Time) / stretch
		}
		for _, after := range []float64{foot, min(foot, gone)} {
			if time := before.Time + int64(math.Ceil(after)); time < head.Time && time > before.Time {
				add(Knot{time, floor(time)})
			}
		}
		add(before)
	}
	slices.Reverse(c)
	return c
}

// allowedAt returns the largest shift that suits the sends at a time, the last of which may be the n-th in order.
func (g *Graph) allowedAt(l *line, n int32, time int64) float64 {
	allowed := math.Inf(1)
	for ; n >= l.from && g.nth(n).time == time; n-- {
		if e := g.nth(n); e.role() == sending {
			allowed = min(allowed, e.bound-float64(time-g.origin))
		}
	}
	return allowed
}
