// Package paged has a list that grows without copying, so that its peak memory is its size.
//
// All lists have pages of the same size, and one takes those that another has given up. Fresh memory is dear: on a
// virtual machine, touching it first can take longer than all the work that is done in it.
package paged

import (
	"iter"
	"sync"
	"unsafe"
)

const pageBytes = 256 << 10

type page [pageBytes / 8]uint64

var unused = sync.Pool{New: func() any {
	fresh := new(page)
	preferHugePages(unsafe.Pointer(fresh), pageBytes)
	return fresh
}}

// A List is a sequence of values, which must hold no pointers. Its zero value is empty.
type List[T any] struct {
	pages    [][]T
	last     []T // the values in the last page
	length   int32
	released int // pages
}

func perPage[T any]() int32 { return int32(pageBytes / unsafe.Sizeof(*new(T))) }

// Len returns the number of values, released ones included.
func (l *List[T]) Len() int32 { return l.length }

// At returns a value's place, which is valid until the list grows.
func (l *List[T]) At(i int32) (value *T) {
	n := uint32(pageBytes / unsafe.Sizeof(*value)) // perPage would keep this from being inlined
	return &l.pages[uint32(i)/n][uint32(i)%n]
}

// Append adds a value and returns its index.
func (l *List[T]) Append(value T) int32 {
	*l.Next() = value
	return l.length - 1
}

// Next adds a place, which may hold anything, for the caller to fill.
func (l *List[T]) Next() *T {
	if len(l.last) == cap(l.last) {
		l.grow()
	}
	l.last = l.last[:len(l.last)+1]
	l.length++
	return &l.last[len(l.last)-1]
}

// Extend adds zeros until there are n values.
func (l *List[T]) Extend(n int32) {
	for l.length < n {
		if len(l.last) == cap(l.last) {
			l.grow()
		}
		added := l.last[len(l.last):min(cap(l.last), len(l.last)+int(n-l.length))]
		clear(added)
		l.last, l.length = l.last[:len(l.last)+len(added)], l.length+int32(len(added))
	}
}

// grow adds a page. The first starts small and is replaced, since most lists are short.
func (l *List[T]) grow() {
	var values []T
	if l.length < perPage[T]()/16 {
		values = make([]T, max(4, 4*l.length))
	} else {
		values = unsafe.Slice((*T)(unsafe.Pointer(unused.Get().(*page))), perPage[T]())
	}
	if l.length < perPage[T]() {
		l.pages, l.last = append(l.pages[:0], values), values[:copy(values, l.last)]
	} else {
		l.pages, l.last = append(l.pages, values), values[:0]
	}
}

// Run returns as many of the values from one index up to another as lie together, which is at least one.
func (l *List[T]) Run(from, to int32) []T {
	var value T
	n := uint32(pageBytes / unsafe.Sizeof(value))
	run := l.pages[uint32(from)/n][uint32(from)%n:]
	return run[:min(len(run), int(to-from))]
}

// Release gives up the values before an index, which must not be asked for again.
func (l *List[T]) Release(before int32) {
	if full := int(before / perPage[T]()); full > l.released {
		giveUp(l.pages[l.released:full])
		l.released = full
	}
}

// Truncate keeps the first n values.
func (l *List[T]) Truncate(n int32) {
	used := (n + perPage[T]() - 1) / perPage[T]()
	giveUp(l.pages[used:])
	if l.pages, l.length, l.last = l.pages[:used], n, nil; used > 0 {
		l.last = l.pages[used-1][:n-(used-1)*perPage[T]()]
	}
}

// Free gives up all values. A list that is merely dropped is left to the garbage collector.
func (l *List[T]) Free() {
	giveUp(l.pages)
	*l = List[T]{}
}

func giveUp[T any](pages [][]T) {
	for _, values := range pages {
		if len(values) == int(perPage[T]()) {
			unused.Put((*page)(unsafe.Pointer(&values[0])))
		}
	}
	clear(pages)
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
