package explore

import (
	"fmt"
	"math"
	"slices"

	"cubist/cube"
	"cubist/views/picture"
	"cubist/views/view"
)

// differentiate makes a flame graph a differential one. Its widths are the means of both sides, so that what is new
// and what is gone both show. Its colours are own changes, so that a gain below a call does not hide a loss.
func (s *Session) differentiate(flame *picture.Flame) {
	t, g, byCall, pair := s.tree(view.Calls), s.absoluteGauge(view.Calls, plain), s.byCall()(), s.pair()
	flame.Value = func(call cube.ID) float64 {
		v := t.value(call, false)
		return (v.size(pair[:1]) + v.size(pair[1:])) / 2
	}
	flame.Describe = func(call cube.ID) string {
		line := func(own bool) string {
			v := t.value(call, own)
			if v.series == nil {
				return ""
			}
			return fmt.Sprintf("\n%s %s: %s",
				g.format(call, v.number()), either(own, "exclusive", "inclusive"), s.describePair(pairOf(v), t.unit(call)))
		}
		return t.detail(call) + line(false) + line(true)
	}
	flame.Changes = &picture.Changes{
		Of:     func(call cube.ID) float64 { return t.value(call, true).number() },
		Format: func(v float64) string { return g.format(0, v) },
		Largest: s.remember("largest own change", func() float64 {
			return largestOf(byCall.Numbers()[:s.e.Calls.Len()])
		}, byCall),
		Caption: [2]string{
			fmt.Sprintf("Colour: own value, %s − %s", s.view.Subject, s.view.Baseline),
			fmt.Sprintf("Width: mean of %s and %s", s.view.Baseline, s.view.Subject),
		},
	}
}

// locationValues leaves a difference undefined where only one side has the location, since that would dwarf all real
// changes. A side that lacks the selected calls counts as zero everywhere.
func (s *Session) locationValues(l lens) []float64 {
	byLocation := s.byLocation()()
	values := l.on(byLocation).Numbers()
	if s.c == nil || l != plain {
		return values
	}
	return s.remember("changes of locations", func() []float64 {
		for _, side := range s.pair() {
			if count := s.locationSummary(side).Count; count > 0 && count < len(values) {
				values = slices.Clone(values)
				for location, v := range side.on(byLocation).Numbers() {
					if math.IsNaN(v) {
						values[location] = cube.Undefined
					}
				}
			}
		}
		return values
	}, byLocation)
}

// comparedPlaces gives linked maps one scale, and a map of differences both values in its tips.
func (s *Session) comparedPlaces(places picture.Places, l lens) picture.Places {
	switch byLocation := s.byLocation()(); {
	case l != plain:
		places.Span = new(s.locationSpan(s.pair()))
	case s.c != nil:
		places.Name = func(location cube.ID) string {
			return s.e.System.LocationName(location) + "\n" + s.describePair(pairOf(value{byLocation, location}), s.unit(0))
		}
	}
	return places
}

// distributions draws those of all sides on one scale, or that of one linked view.
func (s *Session) distributions(canvas picture.Canvas, l lens) *picture.Picture {
	drawn, span := s.sides(), s.locationSpan(s.sides())
	if l != plain {
		drawn, span = []lens{l}, s.locationSpan(s.pair())
	}
	if span.Count == 0 {
		return nil
	}
	var samples []picture.Sample
	for _, side := range drawn {
		title := either(l == plain, s.letter(side)+" · "+s.sideTitle(side), "Locations by value")
		samples = append(samples, picture.Sample{Title: title, Places: s.places(side), Box: s.box(side)})
	}
	return picture.Distributions(canvas, samples, span)
}
