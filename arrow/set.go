package arrow

import (
	"cmp"
	"iter"
	"slices"
)

// A Range is the indexes from From up to, but without, To.
type Range struct{ From, To int32 }

// A Set of indexes is a list of ascending, non-empty ranges that do not touch. Its methods never change it, apart
// from Append.
type Set []Range

// Span returns the indexes from one up to another.
func Span(from, to int32) Set {
	if from >= to {
		return nil
	}
	return Set{{from, to}}
}

// SetOf returns the given indexes, which may come in any order.
func SetOf(indexes ...int32) Set {
	if !slices.IsSorted(indexes) {
		indexes = slices.Sorted(slices.Values(indexes))
	}
	var s Set
	for _, i := range indexes {
		s = s.Append(i, i+1)
	}
	return s
}

// Append adds a range that starts no earlier than the last one. Like the built-in, it may reuse the set's memory.
func (s Set) Append(from, to int32) Set {
	if last := len(s) - 1; last >= 0 && from <= s[last].To {
		s[last].To = max(s[last].To, to)
		return s
	}
	if from >= to {
		return s
	}
	return append(s, Range{from, to})
}

// Has reports whether i is in the set.
func (s Set) Has(i int32) bool {
	low, high := 0, len(s)
	for low < high {
		if middle := (low + high) / 2; s[middle].To <= i {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low < len(s) && s[low].From <= i
}

// Len returns the number of indexes.
func (s Set) Len() (n int) {
	for _, r := range s {
		n += int(r.To - r.From)
	}
	return n
}

// All yields the indexes in ascending order.
func (s Set) All() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, r := range s {
			for i := r.From; i < r.To; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// Union returns the indexes in either set. Their ranges may be in any order.
func (s Set) Union(other Set) Set {
	ranges := slices.Concat(s, other)
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	var union Set
	for _, r := range ranges {
		union = union.Append(r.From, r.To)
	}
	return union
}

// Without returns the indexes that are not in other.
func (s Set) Without(other Set) Set {
	var rest Set
	for _, r := range s {
		for len(other) > 0 && other[0].To <= r.From {
			other = other[1:]
		}
		for _, hole := range other {
			if hole.From >= r.To {
				break
			}
			rest = append(rest, Span(r.From, hole.From)...)
			r.From = hole.To
		}
		rest = append(rest, Span(r.From, r.To)...)
	}
	return rest
}

// Within returns the indexes from one up to another.
func (s Set) Within(from, to int32) Set {
	var inside Set
	for _, r := range s {
		inside = append(inside, Span(max(r.From, from), min(r.To, to))...)
	}
	return inside
}
