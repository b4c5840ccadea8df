package scaling

import (
	"slices"

	"cubist/cube"
)

// A summand is a term with its coefficient.
type summand struct {
	Term
	factor float64
}

// A share is a summand whose term is given by its place in a sum.
type share struct {
	place  int
	factor float64
}

// Sum returns the model of a whole that adds up the formulas of its parts. One formula for it would miss a small part
// that grows fast, and promise too narrow a band. So that one only sets the band's least width.
func Sum(whole *Model, parts []Ranked) *Model {
	sum := &Model{Error: cube.Undefined, design: whole.design, fits: whole.fits, positive: whole.positive, parts: len(parts)}
	places := map[Term]int{}
	for _, part := range parts {
		var shares []share
		for _, s := range part.Model.summands() {
			if _, known := places[s.Term]; !known {
				places[s.Term], sum.sum = len(sum.sum), append(sum.sum, summand{Term: s.Term})
			}
			sum.sum[places[s.Term]].factor += s.factor
			shares = append(shares, share{places[s.Term], s.factor})
		}
		if part.Model.positive && slices.ContainsFunc(shares, func(s share) bool { return s.factor < 0 }) {
			sum.floored = append(sum.floored, shares)
		}
	}
	return sum
}

// shortfall returns how far the formulas of a sum's parts are below zero, where the parts themselves stop at zero.
func (m *Model) shortfall(p Point) (missing float64) {
	terms := make([]float64, len(m.sum))
	for place, s := range m.sum {
		terms[place] = s.at(p)
	}
	for _, shares := range m.floored {
		value := 0.0
		for _, s := range shares {
			value += s.factor * terms[s.place]
		}
		missing += max(0, -value)
	}
	return missing
}

// summands returns those of the formula, with the constant first.
func (m *Model) summands() (all []summand) {
	if m.sum != nil {
		return m.sum
	}
	best := &m.fits[0]
	for i, c := range best.columns[:best.n] {
		all = append(all, summand{c.Term, best.coefficients[i] / c.scale})
	}
	return all
}

// DropRivals frees most of a model's memory. Its band is too narrow afterwards.
func (m *Model) DropRivals() { m.fits = slices.Clone(m.fits[:1]) }
