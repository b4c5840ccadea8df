package cube

import (
	"fmt"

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

	cache cacheOwner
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
			return arrow.Vector{}, fmt.Errorf("%s: %w", s.Origin, err)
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
		rows, err := s.perRow(arrow.Span(0, int32(len(s.RowCall))), locations)
		return rows.Map(s.Calls.Slots(), func(op arrow.Op, slots, rows []float64) {
			for row, call := range s.RowCall {
				slots[s.Calls.Slot(call, s.Inclusive)] = rows[row]
			}
			s.Calls.Complete(op, slots, s.Inclusive)
		}), err
	})
}

// Complete takes the slots of the call tree with only their inclusive or only their exclusive half set, and works out
// the other half.
func (c *Calls) Complete(op arrow.Op, slots []float64, haveInclusive bool) {
	exclusive, inclusive := slots[:c.Len()], slots[c.Len():]
	below := inclusive
	if haveInclusive {
		below = exclusive
	}
	op.Fill(below)
	for call := c.Len() - 1; call >= 0; call-- {
		if haveInclusive {
			exclusive[call] = op.Combine(inclusive[call], below[call], -1)
		} else {
			inclusive[call] = op.Combine(exclusive[call], below[call], 1)
		}
		if p := c.Parent[call]; p != None {
			below[p] = op.Combine(below[p], inclusive[call], 1)
		}
	}
}

// Weights restates a selection in terms of only inclusive or only exclusive values, with a weight for each call path.
func (c *Calls) Weights(calls []arrow.Term, asInclusive bool) []float64 {
	weights := make([]float64, c.Len())
	add := func(inclusive bool) (found bool) {
		for _, term := range calls {
			if call, is := c.CallOf(term.Index); is == inclusive {
				weights[call], found = weights[call]+term.Weight, true
			}
		}
		return found
	}
	if add(!asInclusive) {
		for i := range c.Len() {
			if asInclusive { // an own value is the subtree less the children's subtrees
				if call := c.Len() - 1 - i; c.Parent[call] != None {
					weights[call] -= weights[c.Parent[call]]
				}
			} else if c.Parent[i] != None { // a subtree is all the own values in it
				weights[i] += weights[c.Parent[i]]
			}
		}
	}
	add(asInclusive)
	return weights
}

// rows returns the rows that a selection needs. A minimum or maximum leaves out what the selection subtracts.
func (s *Stored) rows(calls []arrow.Term) (rows []arrow.Term) {
	if len(s.RowCall) == 0 {
		return nil
	}
	weights := s.Calls.Weights(calls, s.Inclusive)
	for row, call := range s.RowCall {
		if weights[call] != 0 {
			rows = append(rows, arrow.Term{Index: int32(row), Weight: weights[call]})
		}
	}
	return rows
}

// ByLocation implements [Values].
func (s *Stored) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	return s.cache.get(calls, nil, byLocation, func() (arrow.Vector, error) {
		rows := s.rows(calls)
		return s.reduce(s.Fields[0].Columns, func(table *arrow.Table, op arrow.Op) (arrow.Vector, error) {
			return table.PerColumn(op, rows)
		})
	})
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
