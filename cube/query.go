package cube

import (
	"math"
	"slices"
	"sync"

	"cubist/arrow"
)

// A Selection is a part of an experiment. A query spreads it out along one axis, and ignores what it says of that one.
type Selection struct {
	Metrics   []MetricTerm
	Calls     []arrow.Term // over the slots of the call tree
	Locations arrow.Set
}

// Select returns the selection of some metrics over the whole program and all locations.
func (e *Experiment) Select(metrics []MetricTerm) Selection {
	return Selection{Metrics: metrics, Calls: e.Calls.Everything(), Locations: e.System.Everywhere()}
}

// Total returns the one value of the selection.
func (s Selection) Total() (*Series, error) {
	return s.ask(1, func(v Values) (arrow.Vector, error) { return v.Total(s.Calls, s.Locations) })
}

// ByCall returns a value for each slot of the call tree.
func (e *Experiment) ByCall(s Selection) (*Series, error) {
	return s.ask(e.Calls.Slots(), func(v Values) (arrow.Vector, error) { return v.ByCall(s.Locations) })
}

// ByLocation returns a value for each location.
func (e *Experiment) ByLocation(s Selection) (*Series, error) {
	return s.ask(len(e.System.Locations), func(v Values) (arrow.Vector, error) { return v.ByLocation(s.Calls) })
}

func (s Selection) ask(n int, question func(Values) (arrow.Vector, error)) (*Series, error) {
	series := &Series{n: n}
	for _, term := range fuse(net(s.Metrics)) {
		vector, err := question(term.Metric.Values)
		if err != nil {
			return nil, err
		}
		kind := term.Metric.Kind
		like := slices.IndexFunc(series.parts, func(p part) bool { return p.weight == 1 && p.kind.combinesWith(kind) })
		if like < 0 {
			series.parts = append(series.parts, part{kind, term.Weight, vector})
		} else {
			series.parts[like].vector = series.parts[like].vector.Add(vector, term.Weight)
		}
	}
	return series, nil
}

// net cancels terms against each other, so that an expanded metric with all its children costs one metric's work.
func net(terms []MetricTerm) []MetricTerm {
	var merged []MetricTerm
	for _, term := range terms {
		if i := slices.IndexFunc(merged, func(t MetricTerm) bool { return t.Metric == term.Metric }); i >= 0 {
			merged[i].Weight += term.Weight
		} else {
			merged = append(merged, term)
		}
	}
	return slices.DeleteFunc(merged, func(t MetricTerm) bool { return t.Weight == 0 })
}

// A Fuser is [Values] that can answer for several selected metrics at once.
type Fuser interface {
	Fuse(selected []MetricTerm) []MetricTerm
}

func fuse(terms []MetricTerm) []MetricTerm {
	for _, term := range terms {
		if fuser, ok := term.Metric.Values.(Fuser); ok && len(terms) > 1 {
			return fuser.Fuse(terms)
		}
	}
	return terms
}

func (k *Kind) combinesWith(other *Kind) bool {
	return k == other || k.Name != "" && k.Name == other.Name && slices.Equal(k.Fields, other.Fields) &&
		slices.Equal(k.Exponents, other.Exponents)
}

// A Series is the answer to a query: a value for each item along one axis. It keeps the values' components, so it can
// be regrouped before they become numbers.
type Series struct {
	n       int
	parts   []part // one for each kind among the selected metrics
	once    sync.Once
	numbers []float64
}

type part struct {
	kind   *Kind
	weight float64
	vector arrow.Vector
}

// Map regroups the series into one of length n.
func (s *Series) Map(n int, regroup func(arrow.Vector) arrow.Vector) *Series {
	mapped := &Series{n: n, parts: slices.Clone(s.parts)}
	for i := range mapped.parts {
		mapped.parts[i].vector = regroup(s.parts[i].vector)
	}
	return mapped
}

// Scatter regroups the series along links into one of length n.
func (s *Series) Scatter(n int, links []arrow.Link) *Series {
	return s.Map(n, func(v arrow.Vector) arrow.Vector { return v.Scatter(n, links) })
}

// Total combines some values into a series of one.
func (s *Series) Total(terms []arrow.Term) *Series {
	return s.Map(1, func(v arrow.Vector) arrow.Vector { return v.Total(terms) })
}

// Over combines a set of values into a series of one.
func (s *Series) Over(set arrow.Set) *Series {
	return s.Map(1, func(v arrow.Vector) arrow.Vector { return v.Over(set) })
}

// Numbers returns the number of each value. The caller must not change them.
func (s *Series) Numbers() []float64 {
	s.once.Do(func() {
		if only := s.only(); only != nil {
			s.numbers = only.kind.Numbers(only.vector)
			return
		}
		s.numbers = make([]float64, s.n)
		defined := make([]bool, s.n)
		for _, p := range s.parts {
			for i, v := range p.kind.Numbers(p.vector) {
				if !math.IsNaN(v) {
					s.numbers[i], defined[i] = arrow.Sum.Combine(s.numbers[i], v, p.weight), true
				}
			}
		}
		for i := range defined {
			if !defined[i] && len(s.parts) > 0 {
				s.numbers[i] = Undefined
			}
		}
	})
	return s.numbers
}

// At returns the number of one value.
func (s *Series) At(i ID) float64 { return s.Numbers()[i] }

func (s *Series) only() *part {
	if len(s.parts) == 1 && s.parts[0].weight == 1 {
		return &s.parts[0]
	}
	return nil
}

// Integer reports whether the numbers are whole.
func (s *Series) Integer() bool {
	return !slices.ContainsFunc(s.parts, func(p part) bool { return !p.kind.Integer })
}

// Additive reports whether the numbers of parts add up to the number of the whole.
func (s *Series) Additive() bool {
	return !slices.ContainsFunc(s.parts, func(p part) bool { return !p.kind.Additive })
}

// AppendExact appends a value's number with every digit, and nothing if it is undefined.
func (s *Series) AppendExact(text []byte, i ID) []byte {
	if only := s.only(); only != nil && only.kind.Integer && len(only.vector.Lanes) == 2 {
		return arrow.AppendInteger(text, only.vector, int(i))
	}
	return AppendNumber(text, s.At(i))
}

// Describe spells out the components of a value, or returns "" if it is only a number.
func (s *Series) Describe(i ID) string {
	only := s.only()
	if only == nil || only.kind.Describe == nil {
		return ""
	}
	return only.kind.Describe(lanesAt(only.vector, int(i), make([]float64, len(only.vector.Lanes))))
}
