package explore

import (
	"slices"
	"strconv"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/compare"
)

// A series is the answer of an experiment or of a comparison to a query. The numbers of the latter are differences.
// The functions that make one return nil where that fails, and keep the error for the next render.
type series interface {
	Numbers() []float64
	At(cube.ID) float64
	Additive() bool
	AppendExact(text []byte, item cube.ID) []byte
	Describe(cube.ID) string
}

func (s *Session) answer[S series](found S, err error) series {
	if s.fail(err); err != nil {
		return nil
	}
	return found
}

func (s *Session) askTotal(selection cube.Selection) series {
	if s.c != nil {
		return s.answer(s.c.Total(selection))
	}
	return s.answer(selection.Total())
}

func (s *Session) askByCall(selection cube.Selection) series {
	if s.c != nil {
		return s.answer(s.c.ByCall(selection))
	}
	return s.answer(s.e.ByCall(selection))
}

func (s *Session) askByLocation(selection cube.Selection) series {
	if s.c != nil {
		return s.answer(s.c.ByLocation(selection))
	}
	return s.answer(s.e.ByLocation(selection))
}

func (s *Session) sum(byCall series, calls []arrow.Term) series {
	if s.c != nil {
		return s.answer(byCall.(*compare.Series).Total(calls))
	}
	return byCall.(*cube.Series).Total(calls)
}

func (s *Session) over(byLocation series, locations arrow.Set) series {
	if s.c != nil {
		return s.answer(byLocation.(*compare.Series).Over(locations))
	}
	return byLocation.(*cube.Series).Over(locations)
}

func (s *Session) grouped(byCall series, grouping *cube.Grouping) series {
	if s.c != nil {
		return s.answer(byCall.(*compare.Series).Grouped(grouping))
	}
	return grouping.Of(byCall.(*cube.Series))
}

func (s *Session) perNode(byLocation series) series {
	if s.c != nil {
		return s.answer(byLocation.(*compare.Series).ByNode())
	}
	return byLocation.(*cube.Series).Map(len(s.e.System.Nodes), s.e.System.PerNode)
}

// A lens shows one side of a comparison's series.
type lens int

// plain shows a series as it is: the values of an experiment, or the differences of a comparison.
const plain lens = 0

var plainOnly = []lens{plain}

func lensFor(side int) lens { return lens(side + 1) }
func (l lens) side() int    { return int(l) - 1 }

func (l lens) on(whole series) series {
	if l == plain || whole == nil {
		return whole
	}
	return whole.(*compare.Series).Side(l.side())
}

// name keeps apart what is remembered for each lens.
func (l lens) name(memo string) string {
	if l == plain {
		return memo
	}
	return memo + " of side " + strconv.Itoa(l.side())
}

func (v value) through(l lens) value { return value{l.on(v.series), v.at} }

// size returns the largest magnitude that a value has through some lenses.
func (v value) size(lenses []lens) (size float64) {
	for _, l := range lenses {
		size = max(size, magnitude(v.through(l).number()))
	}
	return size
}

// size is what rows are sorted and hidden by: a value, a change, or the larger value of two linked views.
func (s *Session) size(v value) float64 { return v.size(s.lenses) }

func pairOf(v value) compare.Pair { return v.series.(*compare.Series).Pair(v.at) }

// pair returns the lenses of the baseline and the subject, or the plain one for an experiment.
func (s *Session) pair() []lens {
	if s.c == nil {
		return plainOnly
	}
	return []lens{lensFor(s.c.Baseline), lensFor(s.c.Subject)}
}

// sides is pair for all sides.
func (s *Session) sides() (lenses []lens) {
	if s.c == nil {
		return plainOnly
	}
	for side := range s.c.Letters {
		lenses = append(lenses, lensFor(side))
	}
	return lenses
}

// lensOf returns that of the view that an action was aimed at.
func (s *Session) lensOf(a Action) lens {
	if a.Twin {
		return s.lenses[len(s.lenses)-1]
	}
	return s.lenses[0]
}

func (s *Session) letter(l lens) string {
	if l == plain {
		return ""
	}
	return s.c.Letters[l.side()]
}

// lensNamed returns the plain lens for a letter that no side has.
func (s *Session) lensNamed(letter string) lens {
	if s.c == nil {
		return plain
	}
	return lensFor(slices.Index(s.c.Letters, letter))
}
