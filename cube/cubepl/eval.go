package cubepl

import (
	"math/rand/v2"
	"strings"

	"cubist/arrow"
	"cubist/cube"
)

// eval returns the value of an expression or a condition.
func (m *machine) eval(n *node) value {
	if m.err != nil {
		return value{}
	}
	switch n.op {
	case opLiteral, opTruth:
		return n.value
	case opVariable:
		return m.variable(n)
	case opBuiltin:
		return m.element(m.index(n), n.builtin.byRegion, func(i int) value { return n.builtin.get(m.trees, i) })
	case opInput:
		if index := m.index(n); !index.isZero() { // only the first item of a selection is known
			return m.choose(m.each(index, func(i float64) float64 { return truth(indexOf(i) == 0) }), m.input(n.slot), value{})
		}
		return m.input(n.slot)
	case opCall:
		return m.call(n)
	case opSizeof, opDefined:
		return m.inspect(n.op, n.args[0])
	case opProperty:
		return value{text: m.property(n.name, n.args[0].value.text), isText: true}
	case opFunction:
		return m.apply(n.function, m.eval(n.args[0]))
	case opRandom:
		return m.each(m.eval(n.args[0]), func(x float64) float64 { return x * rand.New(&m.random).Float64() })
	case opNot:
		return m.not(m.eval(n.args[0]))
	case opText, opMatch, opSameText, opSameLetters:
		return m.ofText(n)
	case opBlock:
		last := len(n.args) - 1
		for _, statement := range n.args[:last] {
			m.execute(statement)
		}
		return m.eval(n.args[last])
	}
	return m.binary(n)
}

// apply returns a function of a value. An infinite result is undefined.
func (m *machine) apply(function func(dst, src []float64), v value) value {
	if v.column == nil {
		m.single[0] = v.number
		function(m.single[:], m.single[:])
		return number(finite(m.single[0]))
	}
	result := m.newColumn()
	function(result, m.spread(v))
	arrow.Finite(result, result)
	return m.numbers(result)
}

func (m *machine) not(v value) value {
	return m.apply(func(dst, src []float64) { arrow.Distance(dst, src, 1, -1, -1) }, v)
}

func (m *machine) binary(n *node) value {
	left := m.eval(n.args[0])
	if n.op == opMultiply || n.op == opAnd || n.op == opOr { // the left side may decide
		if left.column == nil && left.number == truth(n.op == opOr) {
			return number(left.number)
		} else if left.column != nil && n.args[1].assigns {
			return m.diverge()
		}
	}
	return m.combine(n.op, left, m.eval(n.args[1]))
}

func (m *machine) combine(op op, a, b value) value {
	switch {
	case a.column == nil && b.column == nil:
		return number(arithmetic(op, a.number, b.number, m.zeroByZero))
	case a.isSum() || b.isSum():
		return m.combineSums(op, a, b)
	case b.isZero() && (op == opAdd || op == opSubtract):
		return m.numbers(m.spread(a))
	case op == opPower && b.column == nil && b.number > 0 && b.number == float64(indexOf(b.number)):
		return m.apply(func(dst, src []float64) { raise(dst, src, m.newColumn(), int(b.number)) }, a)
	}
	result := m.newColumn()
	arithmeticOver(op, result, m.spread(a), m.spread(b), m.zeroByZero)
	return m.numbers(result)
}

// choose returns one value in the lanes where a condition holds, and another in the rest.
func (m *machine) choose(condition, yes, no value) value {
	switch {
	case condition.column == nil && condition.number != 0:
		return yes
	case condition.column == nil:
		return no
	case yes.isSum() || no.isSum():
		return m.zipSums(yes, no, func(a, b value) value { return m.choose(condition, a, b) })
	}
	result := m.newColumn()
	arrow.Choose(result, condition.numbers, m.spread(yes), m.spread(no))
	return m.numbers(result)
}

// indexOf truncates a number. One that can be no index gives -1.
func indexOf(x float64) int {
	if x > -1 && x < 1<<31 {
		return int(x)
	}
	return -1
}

func (m *machine) index(n *node) value {
	if len(n.args) == 0 {
		return value{}
	}
	return m.eval(n.args[0])
}

// element looks up an index. byRegion says that all calls of a region have the same element.
func (m *machine) element(index value, byRegion bool, at func(int) value) value {
	if index.column == nil {
		return at(indexOf(index.number))
	}
	indexes := index.numbers
	if !index.standIns || !byRegion {
		indexes = m.spread(index)
	}
	return m.gather(func(lane int) value { return at(indexOf(indexes[lane])) })
}

func (m *machine) variable(n *node) value {
	index, f := m.index(n), &m.frames[n.slot]
	switch {
	case f.first.column != nil && index.isZero():
		return f.first
	case f.first.column != nil:
		return m.diverge()
	case f.size == 0:
		return unset
	case index.column == nil:
		return f.get(indexOf(index.number))
	}
	return m.element(index, f.class != nil, f.get)
}

// inspect answers sizeof and defined.
func (m *machine) inspect(op op, variable *node) value {
	size, known := 1, true
	switch variable.op {
	case opBuiltin:
		size = variable.builtin.size(m.trees)
	case opVariable:
		f := &m.frames[variable.slot]
		if f.first.column != nil {
			return m.diverge()
		}
		_, declared := m.declared[variable.name]
		size, known = f.size, f.size > 0 || declared || m.globals[variable.slot] != nil
	}
	if op == opDefined {
		return number(truth(known))
	}
	return number(size)
}

// ofText evaluates a node whose operands are texts.
func (m *machine) ofText(n *node) value {
	var args [2]value
	varies, readable := false, true
	for i, arg := range n.args {
		args[i] = m.eval(arg)
		if args[i].column != nil && args[i].texts == nil {
			return m.diverge()
		}
		// Only a variable turns its number into text.
		varies = varies || args[i].column != nil
		readable = readable && (args[i].isText || args[i].column != nil || arg.op >= opVariable && arg.op <= opInput)
	}
	textAt := func(v value, lane int) string {
		if v.column != nil {
			return v.texts[lane]
		}
		return v.asText()
	}
	at := func(lane int) value {
		switch first := textAt(args[0], lane); {
		case n.op == opText && (!readable || n.name == "env"):
			return unset
		case !readable || m.active != nil && varies && m.active[lane] == 0 && n.op != opText:
			return value{}
		case n.op == opSameText:
			return number(truth(first == textAt(args[1], lane)))
		case n.op == opSameLetters:
			return number(truth(strings.EqualFold(first, textAt(args[1], lane))))
		case n.op == opMatch:
			return number(truth(m.matches(n, first)))
		case n.name == "lowercase":
			return text(strings.ToLower(first))
		default:
			return text(strings.ToUpper(first))
		}
	}
	if varies {
		return m.gather(at)
	}
	return at(0)
}

func (m *machine) property(metric, property string) string {
	if id := m.e.Metrics.Find(metric); id != cube.None && properties[property] != nil {
		return properties[property](m.e.Metrics.List[id])
	}
	return ""
}

// call evaluates metric::call, which reads a call path and a system item of its own choice.
func (m *machine) call(n *node) value {
	id := m.eval(n.args[0])
	if len(n.args) == 1 {
		return m.each(id, func(id float64) float64 { return m.lookUp(n, id, nil) })
	}
	item := m.eval(n.args[1])
	if id.column == nil && item.column == nil {
		return number(m.lookUp(n, id.number, &item.number))
	}
	ids, items := m.spread(id), m.spread(item)
	return m.gather(func(lane int) value { return number(m.lookUp(n, ids[lane], &items[lane])) })
}

// lookUp returns a metric's number at a call path and a system item, or over all locations. What does not exist is 0.
func (m *machine) lookUp(n *node, id float64, sysid *float64) float64 {
	call, operand := m.trees.callOf(indexOf(id)), m.operands[n.slot]
	if call == cube.None || m.err != nil {
		return 0
	}
	slot := m.e.Calls.Slot(call, m.inputs[n.slot].flavour != exclusiveFlavour)
	if sysid == nil {
		byCall, err := m.overAllLocations(n.slot)
		if m.err = err; err != nil {
			return 0
		}
		return byCall[slot]
	}
	var result value
	switch locations := m.trees.locationsOf(indexOf(*sysid)); len(locations) {
	case 0:
	case 1:
		m.err = arrow.Guard(func() error {
			cell, err := operand.cells(slot, int(locations[0]), make([]float64, 1))
			if err == nil {
				result.number = cell[0]
			}
			return err
		})
	default:
		calls := []arrow.Term{{Index: slot, Weight: 1}}
		result, m.err = totalOf(operand, cube.Selection{Calls: calls, Locations: arrow.SetOf(locations...)})
	}
	return result.number
}
