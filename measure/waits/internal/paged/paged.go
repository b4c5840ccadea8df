// Package paged has a list that grows without copying, so that its peak memory is its size.
package paged

import "iter"

const (
	pageBits = 8
	pageSize = 1 << pageBits
)

// A List is a sequence of values. Its zero value is empty.
type List[T any] struct {
	pages    [][]T
	length   int32
	released int32 // pages
}

// Len returns the number of values, released ones included.
func (l *List[T]) Len() int32 { return l.length }

// At returns a value's place, which is valid until the next Append.
func (l *List[T]) At(i int32) *T { return &l.pages[i>>pageBits][i&(pageSize-1)] }

// Append adds a value and returns its index.
func (l *List[T]) Append(value T) int32 {
	page := int(l.length >> pageBits)
	if page == len(l.pages) {
		// The first page grows by itself, since most lists of a wide trace are short.
		l.pages = append(l.pages, make([]T, 0, min(page, 1)*pageSize))
	}
	l.pages[page] = append(l.pages[page], value)
	l.length++
	return l.length - 1
}

// Release frees the values before an index, which must not be asked for again.
func (l *List[T]) Release(before int32) {
	for ; l.released < before>>pageBits; l.released++ {
		l.pages[l.released] = nil
	}
}

// Truncate keeps the first n values.
func (l *List[T]) Truncate(n int32) {
	used := (n + pageSize - 1) >> pageBits
	clear(l.pages[used:])
	l.pages, l.length = l.pages[:used], n
	if rest := n & (pageSize - 1); rest > 0 {
		l.pages[used-1] = l.pages[used-1][:rest]
	}
}

// All yields the values that the list had when the iteration began.
func (l *List[T]) All() iter.Seq2[int32, *T] {
	return func(yield func(int32, *T) bool) {
		for i := range l.length {
			if !yield(i, l.At(i)) {
				return
			}
		}
	}
}
