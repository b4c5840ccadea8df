package arrow

import "slices"

// A Lane is one component of a vector's values.
type Lane struct {
	Op     Op
	Values []float64 // nil when all are neutral
}

// At returns the value at an index.
func (l Lane) At(i int) float64 {
	if l.Values == nil {
		return l.Op.Neutral()
	}
	return l.Values[i]
}

// A Vector is the result of a reduction. A value has one component in each lane: one for a plain number, two for an
// integer (see [IntegerAt]), more for a tuple. Lanes combine independently, so a ratio or a mean can be taken last.
// Vectors are shared, and their methods return new ones.
type Vector struct {
	Len   int
	Lanes []Lane
}

// A Term is an element of a vector, or a row of a table, and the weight it enters a result with.
type Term struct {
	Index  int32
	Weight float64
}

// A Link carries element From of one vector into element To of another.
type Link struct {
	From, To int32
	Weight   float32
}

// Bytes returns the memory that the vector holds.
func (v Vector) Bytes() (n int) {
	for _, lane := range v.Lanes {
		n += len(lane.Values) * CellBytes
	}
	return n
}

// Slice returns the elements from one up to another.
func (v Vector) Slice(from, to int) Vector {
	lanes := slices.Clone(v.Lanes)
	for i, lane := range lanes {
		if lane.Values != nil {
			lanes[i].Values = lane.Values[from:to]
		}
	}
	return Vector{to - from, lanes}
}

// Map returns a vector of length n. Each of its lanes starts out neutral, and is filled from the same lane of v.
func (v Vector) Map(n int, fill func(op Op, dst, src []float64)) Vector {
	lanes := slices.Clone(v.Lanes)
	for i, lane := range lanes {
		if lane.Values != nil {
			lanes[i].Values = lane.Op.neutrals(n)
			fill(lane.Op, lanes[i].Values, lane.Values)
		}
	}
	return Vector{n, lanes}
}

// Total combines the terms into a vector of one value.
func (v Vector) Total(terms []Term) Vector {
	return v.Map(1, func(op Op, dst, src []float64) {
		for _, term := range terms {
			dst[0] = op.Combine(dst[0], src[term.Index], term.Weight)
		}
	})
}

// Over combines a set of elements into a vector of one value.
func (v Vector) Over(set Set) Vector {
	return v.Map(1, func(op Op, dst, src []float64) {
		for _, r := range set {
			dst[0] = op.Combine(dst[0], op.Fold(src[r.From:r.To]), 1)
		}
	})
}

// Scatter returns a vector of length n, in which each element combines the links that lead to it.
func (v Vector) Scatter(n int, links []Link) Vector {
	return v.Map(n, func(op Op, dst, src []float64) {
		for _, link := range links {
			if op == Sum {
				dst[link.To] = add(dst[link.To], float64(src[link.From]*float64(link.Weight)))
			} else {
				dst[link.To] = op.Combine(dst[link.To], src[link.From], float64(link.Weight))
			}
		}
	})
}

// Add returns v combined with weight × other, which has the same lanes and length.
func (v Vector) Add(other Vector, weight float64) Vector {
	lanes := slices.Clone(v.Lanes)
	for i, lane := range lanes {
		src := other.Lanes[i].Values
		if src == nil {
			continue
		}
		lanes[i].Values = make([]float64, v.Len)
		Each(len(src), jobCells, func(from, to int) {
			dst := lanes[i].Values[from:to]
			if lane.Values == nil {
				lane.Op.Fill(dst)
				lane.Op.Add(dst, dst, src[from:], weight)
			} else {
				lane.Op.Add(dst, lane.Values[from:], src[from:], weight)
			}
		})
	}
	return Vector{v.Len, lanes}
}
