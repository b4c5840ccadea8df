// Package clock repairs timestamps by the controlled logical clock, so that no message arrives before it was sent.
//
// A receive that is too early moves forward, and what follows it on its process moves along, by a shift that fades
// slowly. What precedes it is stretched to smooth the jump, as far as the process's own sends allow.
package clock

import (
	"math"
	"sort"
)

const (
	fade    = 1e-5 // ticks of shift that are given back per tick
	stretch = 0.01 // ticks of shift that are taken on per tick before a jump
)

// A Clock maps the recorded times of a process to corrected ones, and keeps their order. Nil changes nothing.
type Clock []Knot

// A Knot is the shift at a time. Between knots the shift is linear, and outside them it is that of the nearest.
type Knot struct {
	Time  int64
	Shift float64
}

// At corrects a time.
func (c Clock) At(time int64) int64 {
	return c.between(sort.Search(len(c), func(i int) bool { return c[i].Time > time }), time)
}

// between corrects a time that lies before knot next, and not before the one in front of it.
func (c Clock) between(next int, time int64) int64 {
	switch {
	case len(c) == 0:
		return time
	case next == 0:
		return time + int64(c[0].Shift)
	case next == len(c):
		return time + int64(c[next-1].Shift)
	}
	a, b := c[next-1], c[next]
	return time + int64(math.Floor(a.Shift+(b.Shift-a.Shift)*(float64(time-a.Time)/float64(b.Time-a.Time))))
}

// Largest returns the largest shift.
func (c Clock) Largest() (shift float64) {
	for _, k := range c {
		shift = max(shift, k.Shift)
	}
	return shift
}

// A Cursor corrects times that never decrease, without searching.
type Cursor struct {
	Clock
	next int
}

// Advance corrects the next time.
func (c *Cursor) Advance(time int64) int64 {
	for c.next < len(c.Clock) && c.Clock[c.next].Time <= time {
		c.next++
	}
	return c.between(c.next, time)
}
