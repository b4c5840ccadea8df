// Package paged has a list that grows without copying, so that its peak memory is its size.
package paged

import (
	"iter"
	"unsafe"
)

const (
	pageBits = 14
	pageSize = 1 << pageBits
)

// A List is a sequence of values. Its zero value is empty.
type List[T any] struct {
	pages    [][]T
	spare    []T // the rest of the last page
	length   int32
	released int32 // pages
}

// Len returns the number of values, released ones included.
func (l *List[T]) Len() int32 { return l.length }

// At returns a value's place, which is valid until the next Append.
func (l *List[T]) At(i int32) *T { return &l.pages[i>>pageBits][i&(pageSize-1)] }

// Append adds a value and returns its index.
func (l *List[T]) Append(value T) int32 {
	*l.Next() = value
	return l.length - 1
}

// Next adds a place, which may hold anything, for the caller to fill.
func (l *List[T]) Next() *T {
	if len(l.spare) == 0 {
		l.grow()
	}
	next := &l.spare[0]
	l.spare, l.length = l.spare[1:], l.length+1
	return next
}

// grow doubles the first page, since most lists are short, or adds a whole one.
func (l *List[T]) grow() {
	if l.length >= pageSize {
		l.spare = Large[T](pageSize)
		l.pages = append(l.pages, l.spare)
		return
	}
	first := make([]T, max(4, 2*l.length))
	if l.length > 0 {
		copy(first, l.pages[0])
	}
	l.pages, l.spare = append(l.pages[:0], first), first[l.length:]
}

// Large makes a slice that is to be used all over.
func Large[T any](n int) []T {
	values := make([]T, n)
	if n >= pageSize {
		preferHugePages(unsafe.Pointer(&values[0]), uintptr(n)*unsafe.Sizeof(values[0]))
	}
	return values
}

// Run returns as many of the values from one index up to another as lie together, which is at least one.
func (l *List[T]) Run(from, to int32) []T {
	run := l.pages[from>>pageBits][from&(pageSize-1):]
	return run[:min(len(run), int(to-from))]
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
	l.pages, l.length, l.spare = l.pages[:used], n, nil
	if rest := n & (pageSize - 1); rest > 0 {
		l.spare = l.pages[used-1][rest:]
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
