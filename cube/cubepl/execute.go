package cubepl

import (
	"slices"

	"cubist/cube"
)

// execute runs a statement.
func (m *machine) execute(n *node) {
	if m.err != nil {
		return
	}
	switch n.op {
	case opBody:
		for _, statement := range n.args {
			m.execute(statement)
		}
	case opAssign:
		m.assign(n.args[0], m.index(n.args[0]), m.eval(n.args[1]))
	case opIf:
		condition := m.eval(n.args[0])
		if m.where(condition, n.args[1]); len(n.args) > 2 {
			m.where(m.not(condition), n.args[2])
		}
	case opWhile:
		if !m.initializing || !m.loopByRegion(n) {
			m.loop(n)
		}
	case opSet:
		if id := m.e.Metrics.Find(n.name); m.initializing && id != cube.None && n.args[0].value.text == "value" {
			m.e.Metrics.List[id].Void = n.args[1].value.text == "VOID"
		}
	}
}

// where runs a statement in the lanes in which a condition holds.
func (m *machine) where(condition value, statement *node) {
	if condition.column == nil {
		if condition.number != 0 {
			m.execute(statement)
		}
		return
	}
	outer := m.active
	if outer != nil {
		condition = m.combine(opAnd, m.numbers(outer), condition)
	}
	if slices.Contains(condition.numbers, 0) {
		m.active = condition.numbers
	}
	if slices.Contains(condition.numbers, 1) {
		m.execute(statement)
	}
	m.active = outer
}

func (m *machine) loop(n *node) {
	for m.err == nil {
		condition := m.eval(n.args[0])
		if condition.column != nil {
			m.diverge()
		} else if condition.number == 0 {
			return
		}
		m.charge(n, n.size)
		m.execute(n.args[1])
	}
}

func (m *machine) assign(target *node, index, v value) {
	f := &m.frames[target.slot]
	switch {
	case m.err != nil:
	case m.active == nil && v.column == nil && index.column == nil:
		if v.isText && v.number == 0 {
			v = text(v.text)
		}
		m.store(target, indexOf(index.number), v)
	case !index.isZero() || m.active != nil && (v.isText || v.column != nil && v.texts != nil):
		m.diverge()
	case m.active == nil:
		f.first = v
	case f.first.column != nil:
		f.first = m.choose(m.numbers(m.active), v, f.first)
	default:
		f.first = m.choose(m.numbers(m.active), v, f.get(0))
	}
}

// store sets an element in all lanes.
func (m *machine) store(target *node, index int, v value) {
	f := &m.frames[target.slot]
	if index < 0 {
		m.fail(target, "the index of ${%s} is negative, undefined or far too large", target.name)
		return
	}
	if m.byRegion[target.slot] {
		if class, last := m.trees.regionClasses(); f.class == nil && m.allocate(target, len(last)) {
			f.class, f.numbers = class, make([]float64, len(last))
		}
	} else if f.shared || f.class != nil {
		if !m.allocate(target, f.size) {
			return
		}
		if own := f.copy(); f.shared {
			f.array, f.shared = own, false
		} else {
			*f.array = *own
		}
	}
	if f.class == nil && index >= len(f.numbers) {
		if !m.allocate(target, index+1-len(f.numbers)) {
			return
		}
		f.grow(index + 1)
	}
	if f.set(index, v); index == 0 {
		f.first = value{}
	}
}

// allocate reports whether the variables may grow by some elements.
func (m *machine) allocate(target *node, elements int) bool {
	if m.elements+elements > maxElements(m.e) {
		m.fail(target, "the variables would hold more than %d elements", maxElements(m.e))
		return false
	}
	m.elements += elements
	m.charge(target, elements/8)
	return m.err == nil
}
