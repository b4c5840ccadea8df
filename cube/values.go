package cube

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"cubist/arrow"
)

// Values answers the three questions that can be asked of a metric. Call paths are selected by terms over the slots of
// the call tree, and locations by their IDs. All vectors have the lanes of the metric's kind.
type Values interface {
	// ByCall combines the given locations, and returns a value for each slot of the call tree.
	ByCall(locations arrow.Set) (arrow.Vector, error)
	// ByLocation combines the given calls, and returns a value for each location.
	ByLocation(calls []arrow.Term) (arrow.Vector, error)
	// Total combines both, and returns one value.
	Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error)
}

// Stored is the values of a metric as tables with a row for each of some call paths and a column for each location.
// A call path without a row has the neutral value.
type Stored struct {
	Calls     *Calls
	Kind      *Kind
	Inclusive bool           // a row holds a whole subtree
	RowCall   []ID           // the call path of each row; each occurs at most once
	Fields    []*arrow.Table // one for each field of the kind
	Origin    string         // where errors say that the values come from
	// Costly says that the rows are worked out when they are read, so a pass over all should serve both axes.
	Costly bool

	cache cacheOwner
	index struct {
		sync.Once
		rowOf []int32
	}
}

// Zeros returns values that are neutral everywhere.
func Zeros(calls *Calls, kind *Kind, locations int) *Stored {
	s := &Stored{Calls: calls, Kind: kind}
	for range kind.Fields {
		s.Fields = append(s.Fields, arrow.Wrap(arrow.Shape{Columns: locations, Integer: kind.Integer}, nil))
	}
	return s
}

// RowOf returns the row of each call path, or [None].
func (s *Stored) RowOf() []int32 {
	rows := make([]int32, s.Calls.Len())
	for call := range rows {
		rows[call] = None
	}
	for row, call := range s.RowCall {
		rows[call] = int32(row)
	}
	return rows
}

// reduce joins the reductions of all fields into one vector of length n.
func (s *Stored) reduce(n int, field func(*arrow.Table, arrow.Op) (arrow.Vector, error)) (arrow.Vector, error) {
	joined := arrow.Vector{Len: n}
	for i, table := range s.Fields {
		vector, err := field(table, s.Kind.Fields[i])
		if err != nil {
			return arrow.Vector{}, s.Blame(err)
		}
		joined.Lanes = append(joined.Lanes, vector.Lanes...)
	}
	return joined, nil
}

func (s *Stored) perRow(rows, locations arrow.Set) (arrow.Vector, error) {
	return s.reduce(len(s.RowCall), func(table *arrow.Table, op arrow.Op) (arrow.Vector, error) {
		return table.PerRow(op, rows, locations)
	})
}

// ByCall implements [Values].
func (s *Stored) ByCall(locations arrow.Set) (arrow.Vector, error) {
	return s.cache.get(nil, locations, byCall, func() (arrow.Vector, error) {
		if s.hasMargins() && locations.Len() == s.Fields[0].Columns {
			return s.margins(byCall)
		}
		rows, err := s.perRow(arrow.Span(0, int32(len(s.RowCall))), locations)
		return s.slots(rows), err
	})
}

// slots turns a value for each row into one for each slot of the call tree.
func (s *Stored) slots(rows arrow.Vector) arrow.Vector {
	return rows.Map(s.Calls.Slots(), func(op arrow.Op, slots, rows []float64) {
		given := slots[s.Calls.Slot(0, s.Inclusive):]
		for row, call := range s.RowCall {
			given[call] = rows[row]
		}
		s.Calls.Complete(op, slots, s.Inclusive)
	})
}

func (s *Stored) hasMargins() bool {
	return s.Costly && s.Kind == Float && !s.Inclusive && len(s.RowCall) > 0
}

// margins answers one of the two questions about the whole experiment, and leaves the other answer in the cache.
func (s *Stored) margins(asked question) (arrow.Vector, error) {
	weights, start := make([]arrow.Term, len(s.RowCall)), time.Now()
	for row, call := range s.RowCall {
		if weights[row].Index = int32(row); call < s.Calls.Tasks {
			weights[row].Weight = 1
		}
	}
	rows, columns, err := s.Fields[0].Margins(weights)
	if err != nil {
		return arrow.Vector{}, s.Blame(err)
	}
	slots := s.slots(rows)
	if asked == byCall {
		s.cache.offer(s.Calls.Everything(), nil, byLocation, columns, time.Since(start))
		return slots, nil
	}
	s.cache.offer(nil, arrow.Span(0, int32(columns.Len)), byCall, slots, time.Since(start))
	return columns, nil
}

// rows returns the rows that a selection needs. A minimum or maximum leaves out what the selection subtracts.
func (s *Stored) rows(calls []arrow.Term) (rows []arrow.Term) {
	if len(s.RowCall) == 0 {
		return nil
	}
	if few, ok := s.Calls.restateFew(calls, s.Inclusive); ok {
		s.index.Do(func() { s.index.rowOf = s.RowOf() })
		for _, term := range few {
			if row := s.index.rowOf[term.Index]; row != None {
				rows = append(rows, arrow.Term{Index: row, Weight: term.Weight})
			}
		}
		slices.SortFunc(rows, func(a, b arrow.Term) int { return cmp.Compare(a.Index, b.Index) })
		return rows
	}
	weights := s.Calls.Weights(calls, s.Inclusive)
	for row, call := range s.RowCall {
		if weights[call] != 0 {
			rows = append(slices.Grow(rows, len(s.RowCall)-row), arrow.Term{Index: int32(row), Weight: weights[call]})
		}
	}
	return rows
}

// ByLocation implements [Values].
func (s *Stored) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	return s.cache.get(calls, nil, byLocation, func() (arrow.Vector, error) {
		if s.hasMargins() && slices.Equal(calls, s.Calls.Everything()) {
			return s.margins(byLocation)
		}
		rows := s.rows(calls)
		if s.Kind == Int && len(rows) > len(s.RowCall)/2 && !slices.Equal(calls, s.Calls.Everything()) {
			return s.allBut(calls, rows)
		}
		return s.perColumn(rows)
	})
}

func (s *Stored) perColumn(rows []arrow.Term) (arrow.Vector, error) {
	return s.reduce(s.Fields[0].Columns, func(table *arrow.Table, op arrow.Op) (arrow.Vector, error) {
		return table.PerColumn(op, rows)
	})
}

// allBut takes the rest of the program from the whole, which stays in the cache. Near the top of a call tree the rest
// is few rows, and integers lose no digit this way.
func (s *Stored) allBut(calls, rows []arrow.Term) (arrow.Vector, error) {
	everything := s.Calls.Everything()
	others := slices.Clone(everything)
	for _, term := range calls {
		others = append(others, arrow.Term{Index: term.Index, Weight: -term.Weight})
	}
	rest := s.rows(others)
	if len(rest) >= len(rows) {
		return s.perColumn(rows)
	}
	whole, err := s.ByLocation(everything)
	if err != nil {
		return whole, err
	}
	less, err := s.perColumn(rest)
	if err != nil {
		return less, err
	}
	return whole.Add(less, -1), nil
}

// Total implements [Values].
func (s *Stored) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	return s.cache.get(calls, locations, total, func() (arrow.Vector, error) {
		// A few inclusive rows hold the answer. Otherwise all rows are read, and then kept for the call tree.
		if s.Inclusive && !s.cache.has(nil, locations, byCall) {
			if terms := s.rows(calls); len(terms) <= len(s.RowCall)/4 {
				var rows arrow.Set
				for _, term := range terms {
					rows = rows.Append(term.Index, term.Index+1)
				}
				perRow, err := s.perRow(rows, locations)
				return perRow.Total(terms), err
			}
		}
		slots, err := s.ByCall(locations)
		return slots.Total(calls), err
	})
}

// Blame names the source of the values in an error from reading their tables.
func (s *Stored) Blame(err error) error {
	if err == nil || s.Origin == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.Origin, err)
}
