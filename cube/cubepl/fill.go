package cubepl

import (
	"errors"
	"slices"

	"cubist/arrow"
)

// batch is how many lanes run together: enough to hide the cost of a step, and few enough to stay in the cache.
const batch = 1024

// A loader returns an input for all the numbers of a fill: a column, or nil and the one number that they share.
type loader interface {
	load(m *machine, slot int) (column []float64, shared float64, err error)
}

// loaderFunc makes a loader of a function.
type loaderFunc func(slot int) ([]float64, float64, error)

func (f loaderFunc) load(_ *machine, slot int) ([]float64, float64, error) { return f(slot) }

// A filling is the state of a fill. It is part of the machine, because a profile with few locations takes a fill for
// every few numbers, and allocating would cost more than computing.
type filling struct {
	loader  loader
	loaded  []loadedInput
	from    int // the first number of this run
	length  int
	buffers [][]float64
	taken   int // of the buffers
}

type loadedInput struct {
	column []float64
	shared float64
	known  bool
}

// fill computes a number for each element of dst. It loads each input once, if it is needed. steps is what loops may
// take for each number.
func (m *machine) fill(dst []float64, steps int, seed uint64, inputs loader) error {
	f := &m.filling
	f.loader, f.length = inputs, len(dst)
	defer f.release()
	width := batch
	if m.oneByOne {
		width = 1
	}
	for f.from = 0; f.from < len(dst); {
		part := dst[f.from:min(f.from+width, len(dst))]
		m.random.Seed(seed+uint64(f.from), 0)
		m.steps = steps
		result, err := m.run(len(part), m.window)
		switch {
		case errors.Is(err, errDiverges) && len(part) > 1:
			width = 1
			continue
		case err != nil:
			return err
		case result.column == nil:
			arrow.Repeat(part, result.number)
		default:
			copy(part, result.numbers)
		}
		f.from += len(part)
	}
	return nil
}

// loadWindow returns the part of an input that belongs to this run.
func (m *machine) loadWindow(slot int) value {
	f := &m.filling
	in := &f.loaded[slot]
	if !in.known && m.err == nil {
		in.column, in.shared, m.err = f.loader.load(m, slot)
		in.known = m.err == nil
	}
	switch {
	case m.err != nil:
		return value{}
	case in.column == nil:
		return number(in.shared)
	case m.lanes == 1:
		return number(in.column[f.from])
	}
	return m.numbers(in.column[f.from:][:m.lanes])
}

// buffer returns memory for an input, which lasts for this fill.
func (f *filling) buffer() []float64 {
	if f.taken == len(f.buffers) {
		f.buffers = append(f.buffers, nil)
	}
	buffer := &f.buffers[f.taken]
	*buffer, f.taken = slices.Grow((*buffer)[:0], f.length)[:f.length], f.taken+1
	return *buffer
}

func (f *filling) release() {
	clear(f.loaded)
	f.loader, f.taken = nil, 0
}
