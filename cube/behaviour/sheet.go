package behaviour

import (
	"math"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
)

// A Sheet holds the values of several selections of calls over all members. Neighbouring members share a cell where
// they are many, and it keeps their extremes, so that one that stands out either way is not lost.
type Sheet struct {
	Members *Members
	PerCell int
	Lines   []Line
}

// A Line is one selection of calls.
type Line struct {
	stats.Summary // over members
	cells         []Extremes
}

// Extremes are the least and the largest of some values. If there are none, Min is above Max.
type Extremes struct{ Min, Max float64 }

var noExtremes = Extremes{math.Inf(1), math.Inf(-1)}

// NewSheet has a line for each selection of calls. An empty one has no values.
func NewSheet(e *cube.Experiment, members *Members, metrics []cube.MetricTerm, lines [][]arrow.Term) (*Sheet, error) {
	const mostPerLine, mostInAll = 2048, 1 << 20
	s := &Sheet{Members: members, PerCell: 1, Lines: make([]Line, len(lines))}
	for members.Len() > s.PerCell*max(1, min(mostPerLine, mostInAll/max(1, len(lines)))) {
		s.PerCell *= 2
	}
	return s, arrow.Parallel(len(lines), 0, func(i int, _ arrow.Cells) error {
		if lines[i] == nil {
			return nil
		}
		values, err := members.Values(e, metrics, lines[i])
		line := Line{Summary: stats.Summarize(values)}
		for from := 0; from < len(values); from += s.PerCell {
			cell := noExtremes
			for _, v := range values[from:min(len(values), from+s.PerCell)] {
				if stats.Defined(v) {
					cell = Extremes{min(cell.Min, v), max(cell.Max, v)}
				}
			}
			line.cells = append(line.cells, cell)
		}
		s.Lines[i] = line
		return err
	})
}

// Over returns the extremes of a line over the members from one up to another, which start and end with cells.
func (s *Sheet) Over(line, from, to int) Extremes {
	found, cells := noExtremes, s.Lines[line].cells
	for cell := from / s.PerCell; cell < len(cells) && cell*s.PerCell < to; cell++ {
		found = Extremes{min(found.Min, cells[cell].Min), max(found.Max, cells[cell].Max)}
	}
	return found
}
