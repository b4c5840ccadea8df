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

// Sum returns the model of a whole that adds up the formulas of its parts. One formula for it would miss a small part
// that grows fast, and promise too narrow a band. So that one only sets the band's least width.
func Sum(whole *Model, parts []Ranked) *Model {
	sum := &Model{Error: cube.Undefined, design: whole.design, fits: whole.fits, positive: whole.positive, parts: len(parts)}
	places := map[Term]int{}
	for _, part := range parts {
		for _, s := range part.Model.summands() {
			if _, known := places[s.Term]; !known {
				places[s.Term], sum.sum = len(sum.sum), append(sum.sum, summand{Term: s.Term})
			}
			sum.sum[places[s.Term]].factor += s.factor
		}
	}
	return sum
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
