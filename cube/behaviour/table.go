package behaviour

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
)

// A table has as many columns as these bounds allow.
const (
	leastColumns, mostColumns = 12, 48
	mostCells                 = 8 << 20
)

// functions holds, by region, the calls that make up its own value. Unlike call paths, functions are not split up
// by iterations or by recursion.
type functions [][]arrow.Term

func functionsOf(e *cube.Experiment, scope cube.Scope) functions {
	flat, all := e.Flat(scope), make(functions, len(e.Regions))
	for region := range cube.ID(len(all)) {
		for _, term := range flat.Terms(arrow.SetOf(cube.FlatItem(region, cube.FlatExclusive))) {
			call, _ := e.Calls.CallOf(term.Index)
			owner := region
			if e.Calls.Region[call] != region { // it is pruned
				call = e.Calls.Parent[call]
			}
			for ; call != cube.None && e.IsParameter(call); call = e.Calls.Parent[call] {
				owner = e.Calls.Region[e.Calls.Parent[call]]
			}
			all[owner] = append(all[owner], term)
		}
	}
	return all
}

// sums returns each function's value, from those of the call tree.
func (f functions) sums(byCall *cube.Series) []float64 {
	numbers, sums := byCall.Numbers(), make([]float64, len(f))
	for region, terms := range f {
		for _, term := range terms {
			if v := numbers[term.Index]; stats.Defined(v) {
				sums[region] += term.Weight * v
			}
		}
	}
	return sums
}

// A column is one function, or a pool of small ones.
type column struct {
	region cube.ID // None for a pool
	calls  []arrow.Term
}

// columns gives the largest functions a column each, and deals the others out to pools. So every function counts,
// and the table stays narrow. MPI has pools of its own, since its waits would cancel the differences in work.
func (f functions) columns(e *cube.Experiment, sums []float64, most int) (columns []column) {
	regions := largestFirst(sums)
	regions = slices.DeleteFunc(regions, func(region cube.ID) bool { return f[region] == nil })
	pairs := 0
	if len(regions) > most {
		pairs = most / 6
	}
	for _, region := range regions[:min(len(regions), most-2*pairs)] {
		columns = append(columns, column{region, f[region]})
	}
	pools := slices.Repeat([]column{{region: cube.None}}, 2*pairs)
	for i, region := range regions[len(columns):] {
		pool := i % pairs
		if e.Regions[region].Paradigm == "mpi" {
			pool += pairs
		}
		pools[pool].calls = append(pools[pool].calls, f[region]...)
	}
	return append(columns, slices.DeleteFunc(pools, func(c column) bool { return c.calls == nil })...)
}

// largestFirst returns the indexes of some values by falling magnitude.
func largestFirst(values []float64) []cube.ID {
	order := slices.Collect(arrow.Span(0, int32(len(values))).All())
	slices.SortStableFunc(order, func(a, b cube.ID) int { return cmp.Compare(math.Abs(values[b]), math.Abs(values[a])) })
	return order
}

// tabulate returns a row for each member. Its numbers are in multiples of the largest, so that squares stay finite.
func (q Question) tabulate(e *cube.Experiment, columns []column) (table *mat.Dense, largest float64, err error) {
	table = mat.NewDense(q.Members.Len(), len(columns), nil)
	cells := table.RawMatrix().Data
	for at, c := range columns {
		values, err := q.Members.Values(e, q.Metrics, c.calls)
		if err != nil {
			return nil, 0, err
		}
		for member, v := range values {
			if stats.Defined(v) {
				cells[member*len(columns)+at], largest = v, max(largest, math.Abs(v))
			}
		}
	}
	if !stats.Defined(1 / largest) {
		return nil, 0, ErrNothing
	}
	floats.Scale(1/largest, cells)
	return table, largest, nil
}
