package cubepl

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"cubist/arrow"
	"cubist/cube"
)

// errDiverges reports that the lanes of a run cannot share their steps. Each then needs a run of its own.
var errDiverges = errors.New("cubepl: the lanes diverge")

// A machine runs a program for many lanes at once. A step whose operands are the same in all lanes is done once, so
// with one lane the machine is a plain interpreter.
//
// The first error sticks and makes all further steps do nothing.
type machine struct {
	*code
	input      func(slot int) value
	zeroByZero float64
	// initializing lets changes to global variables and to metrics last.
	initializing bool
	byRegion     map[int]bool // the arrays that a loop is filling with one element for each region

	lanes  int
	active []float64 // 1 in the lanes that the enclosing if statements leave running; nil for all
	frames []frame
	err    error

	steps       int // left for loops
	elements    int // in the arrays of this run
	backtracked time.Duration
	random      rand.PCG

	filling filling
	window  func(slot int) value // loadWindow, bound once
	cell    cellLoader

	single  [1]float64 // for a function of one number
	scratch [][]float64
	used    int
	headers [16]column // for the first columns of a run
	wrapped int
	byCall  map[int][]float64 // of the inputs that are read over all locations
	totals  map[int]value
}

// A frame is the state of a variable during one run.
type frame struct {
	*array
	shared bool  // the array is a global that must not change
	first  value // replaces element 0, if it is a column
	own    array
}

func (c *code) machine(zeroByZero float64) *machine {
	m := &machine{
		code: c, zeroByZero: zeroByZero, frames: make([]frame, len(c.variables)),
		byCall: map[int][]float64{}, totals: map[int]value{},
	}
	m.filling.loaded, m.window = make([]loadedInput, len(c.inputs)), m.loadWindow
	return m
}

// run evaluates the program. The result is valid until the next run.
func (m *machine) run(lanes int, input func(slot int) value) (value, error) {
	m.lanes, m.input, m.active, m.err, m.used, m.wrapped = lanes, input, nil, nil, 0, 0
	if !m.initializing {
		m.elements = 0
	}
	for slot := range m.frames {
		f := &m.frames[slot]
		f.own, f.first = array{numbers: f.own.numbers[:0]}, value{}
		if f.array, f.shared = m.globals[slot], !m.initializing; f.array == nil {
			f.array, f.shared = &f.own, false
		}
	}
	result := m.eval(m.root)
	return result, m.err
}

func (m *machine) fail(n *node, format string, args ...any) {
	if m.err == nil {
		m.err = m.errorAt(n.at, format, args...)
	}
}

func (m *machine) diverge() value {
	if m.err == nil {
		m.err = errDiverges
	}
	return value{}
}

func (m *machine) charge(n *node, steps int) {
	if m.steps -= steps; m.steps < 0 {
		m.fail(n, "this takes too many steps; does a loop never end?")
	}
}

// newColumn returns memory for a number in each lane, which lasts for this run.
func (m *machine) newColumn() []float64 {
	if m.used == len(m.scratch) {
		m.scratch = append(m.scratch, nil)
	}
	if m.used*max(m.lanes, batch) > maxScratch {
		m.diverge()
		m.used--
	}
	buffer := &m.scratch[m.used]
	*buffer = slices.Grow((*buffer)[:0], m.lanes)[:m.lanes]
	m.used++
	return *buffer
}

// numbers makes a value of lanes, which lasts for this run.
func (m *machine) numbers(lanes []float64) value {
	if m.wrapped == len(m.headers) {
		return value{column: &column{numbers: lanes}}
	}
	header := &m.headers[m.wrapped]
	*header, m.wrapped = column{numbers: lanes}, m.wrapped+1
	return value{column: header}
}

// spread returns the number of a value in each lane.
func (m *machine) spread(v value) []float64 {
	if v.column != nil && v.terms == nil && !v.standIns {
		return v.numbers
	} else if v.column != nil {
		m.diverge()
	}
	lanes := m.newColumn()
	arrow.Repeat(lanes, v.number)
	return lanes
}

// each applies a function to a value, in each lane if they differ.
func (m *machine) each(v value, f func(float64) float64) value {
	if v.column == nil {
		return number(f(v.number))
	}
	result := m.newColumn()
	for i, x := range m.spread(v) {
		result[i] = f(x)
	}
	return m.numbers(result)
}

// gather builds a column from the value of each lane.
func (m *machine) gather(at func(lane int) value) value {
	result := m.numbers(m.newColumn())
	allTexts := true
	for lane := range m.lanes {
		v := at(lane)
		if result.numbers[lane], allTexts = v.number, allTexts && v.isText; allTexts {
			result.texts = append(result.texts, v.text)
		}
	}
	if !allTexts {
		result.texts = nil
	}
	return result
}

// overAllLocations returns an input's number for each slot of the call tree.
func (m *machine) overAllLocations(slot int) ([]float64, error) {
	if m.byCall[slot] == nil {
		operand := m.operands[slot]
		vector, err := operand.Values.ByCall(m.e.System.Everywhere())
		if err != nil {
			return nil, err
		}
		m.byCall[slot] = operand.Kind.Numbers(vector)
	}
	return m.byCall[slot], nil
}

// totalOf returns the number of a metric over a selection.
func totalOf(operand *operand, selection cube.Selection) (value, error) {
	vector, err := operand.Values.Total(selection.Calls, selection.Locations)
	if err != nil {
		return value{}, err
	}
	return number(operand.Kind.Numbers(vector)[0]), nil
}
