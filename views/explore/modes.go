package explore

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/text"
	"cubist/views/view"
)

// The value modes, apart from those that refer to another pane. Those are its axis and one of the two suffixes.
const (
	absolute         = "absolute"
	ownRoot          = "own-root"
	peerPercent      = "peer"
	peerDistribution = "peer-distribution"
	external         = "external"
	ofBaseline       = "baseline"

	ofRoot      = "-root"
	ofSelection = "-selection"
)

// modes returns the value modes that make sense for a pane where it stands. An external one names its experiment.
func (s *Session) modes(axis view.Axis) []Choice {
	modes := []Choice{{Value: absolute, Title: "Absolute"}, {Value: ownRoot, Title: "% of own root"}}
	if s.c != nil && !s.showsRows(axis) {
		return modes[:1] // each side has its own 100%, which would leave a picture without one scale
	}
	if s.showsBehaviour(axis) {
		return modes[:1]
	}
	for _, left := range s.view.Order[:s.view.Position(axis)] {
		if s.measured(left) {
			modes = append(modes,
				Choice{Value: left.String() + ofRoot, Title: fmt.Sprintf("%% of %s root", left)},
				Choice{Value: left.String() + ofSelection, Title: fmt.Sprintf("%% of %s selection", left)})
		}
	}
	if axis == view.System {
		modes = append(modes,
			Choice{Value: peerPercent, Title: "% of largest peer"}, Choice{Value: peerDistribution, Title: "Peer distribution"})
	}
	if s.view.Order[0] == view.Metrics {
		if s.c != nil {
			modes = append(modes, Choice{Value: ofBaseline, Title: "% of " + s.view.Baseline + " in all"})
		}
		for _, other := range s.around.Others() {
			modes = append(modes, Choice{Value: external + ":" + other.Value, Title: "% of " + other.Title})
		}
	}
	return modes
}

// mode returns the mode that is in force, as [Session.modes] names it.
func (s *Session) mode(axis view.Axis) string {
	mode := s.view.Panes[axis].Mode
	if mode == external {
		mode += ":" + s.view.External
	}
	if mode == absolute || !offers(s.modes(axis), mode) {
		return absolute
	}
	return mode
}

// A gauge turns the values of a pane into what it shows.
type gauge struct {
	*tree
	lens
	exact  bool
	signed bool // its values are differences
	// bounds returns the values that are 0% and 100% for an item. It is nil for absolute values.
	bounds func(cube.ID) (low, high float64)
}

func (s *Session) absoluteGauge(axis view.Axis, l lens) gauge {
	return gauge{tree: s.tree(axis), lens: l, exact: s.view.Exact, signed: s.c != nil && l == plain}
}

// gauge returns that of the pane's mode. Differences stay absolute, since each side has percentages of its own.
func (s *Session) gauge(axis view.Axis, l lens) gauge {
	g, t, mode := s.absoluteGauge(axis, l), s.tree(axis), s.mode(axis)
	rootOf := func(id cube.ID) cube.ID {
		if axis != view.Metrics {
			id = s.metric()
		}
		return s.e.Metrics.Root(id)
	}
	upTo := func(high func(cube.ID) float64) {
		g.bounds = func(id cube.ID) (float64, float64) { return 0, high(id) }
	}
	switch {
	case mode == absolute || g.signed:
	case mode == ownRoot:
		upTo(func(id cube.ID) float64 { return t.value(t.root(id), false).through(l).number() })
	case mode == peerPercent:
		upTo(func(id cube.ID) float64 { return s.peers(id, l).Max })
	case mode == peerDistribution:
		g.bounds = func(id cube.ID) (float64, float64) { return s.peers(id, l).Min, s.peers(id, l).Max }
	case strings.HasPrefix(mode, external):
		upTo(func(id cube.ID) float64 { return s.externalTotal(s.e.Metrics.List[rootOf(id)].Name) })
	case mode == ofBaseline:
		upTo(func(id cube.ID) float64 { return s.baselineTotal(rootOf(id)) })
	default:
		var left view.Axis
		name, _, _ := strings.Cut(mode, "-")
		_ = left.UnmarshalText([]byte(name)) // the mode is one of those offered
		total := sync.OnceValue(func() float64 { return s.total(left, strings.HasSuffix(mode, ofRoot)).through(l).number() })
		upTo(func(cube.ID) float64 { return total() })
	}
	return g
}

// total returns the value of what a pane selects, or of the roots above that.
func (s *Session) total(axis view.Axis, ofRoots bool) value {
	t, selection := s.tree(axis), s.context(axis)
	items, expanded := t.selected(), t.expanded
	if ofRoots {
		var roots []cube.ID
		for id := range items.All() {
			roots = append(roots, t.root(id))
		}
		if items, expanded = arrow.SetOf(roots...), collapsed; axis == view.Metrics && items != nil {
			items = arrow.SetOf(t.root(s.metric()))
		}
	}
	if ofRoots && axis == view.System && s.picked() != nil {
		items = arrow.SetOf(t.roots...)
	}
	if t.narrow(&selection, items, expanded); !s.measured(axis) || len(selection.Metrics) == 0 {
		return value{}
	}
	// The pane's own values hold the answer, where the metric would read its rows again.
	switch axis {
	case view.Calls:
		if byCall := s.byCall()(); byCall != nil {
			return value{s.sum(byCall, selection.Calls), 0}
		}
	case view.System:
		if byLocation := s.byLocation()(); byLocation != nil {
			return value{s.over(byLocation, selection.Locations), 0}
		}
	default:
		return value{s.askTotal(selection), 0}
	}
	return value{}
}

// externalTotal returns the total of a metric in the other experiment, under the same hierarchy and scale.
func (s *Session) externalTotal(name string) float64 {
	return s.remember("external "+name, func() float64 {
		total := cube.Undefined
		s.fail(s.around.WithOther(s.view.External, func(other *Profile) error {
			e, err := other.subject(s.view.Basis)
			if id := e.Metrics.Find(name); id != cube.None {
				var totalErr error
				total, totalErr = s.view.Scale.Total(e.Experiment, e.Metrics.Whole(id))
				err = errors.Join(err, totalErr)
			}
			return err
		}))
		return total
	}, s.view.External)
}

// number returns what an item's value is in the gauge's mode.
func (g gauge) number(id cube.ID, v float64) float64 {
	if g.bounds == nil {
		return v
	}
	switch low, high := g.bounds(id); {
	case low != high:
		return 100 * ((v - low) / (high - low))
	case v == low:
		return 0
	}
	return cube.Undefined
}

// A Reading is a value as a pane shows it.
type Reading struct {
	text.Quantity
	Exact string  // every digit, or "" for no value
	Share float64 // of the bar, from -1 to 1
}

func (g gauge) read(id cube.ID, v value) (r Reading) {
	if v.series == nil {
		return r
	}
	v = v.through(g.lens)
	number, symbol := g.number(id, v.number()), "%"
	if g.bounds == nil {
		r.Quantity, r.Exact = text.Readable(number, g.unit(id)), string(v.series.AppendExact(nil, v.at))
		r.Share, symbol = number/g.largest(id), text.Symbol(g.unit(id))
	} else {
		r.Quantity, r.Exact, r.Share = text.Percent(number), string(cube.AppendNumber(nil, number)), number/100
	}
	if g.exact && r.Exact != "" {
		r.Quantity = text.Quantity{Number: text.Grouped(r.Exact), Unit: symbol}
	}
	if g.signed {
		r.Quantity = r.Signed()
	}
	if r.Share = max(-1, min(1, r.Share)); magnitude(r.Share) == 0 {
		r.Share = 0
	}
	return r
}

// format rounds a value of the same sort as an item's.
func (g gauge) format(id cube.ID, v float64) string {
	if g.signed {
		return text.Readable(v, g.unit(id)).Signed().String()
	}
	if g.bounds == nil {
		return text.Readable(v, g.unit(id)).String()
	}
	return text.Percent(g.number(id, v)).String()
}

func sameUnit(a, b *cube.Metric) bool { return text.Symbol(a.Unit) == text.Symbol(b.Unit) }
