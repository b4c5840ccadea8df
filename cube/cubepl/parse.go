package cubepl

import (
	"slices"
)

// A parser turns text into a program, by recursive descent. Conditions and numbers share one grammar and are told
// apart afterwards, since both can start with a parenthesis.
type parser struct {
	scanner
	program *program
	depth   int
	slots   map[string]int
	inputs  map[input]int
}

func parse(s source) (*program, *Error) {
	p := &parser{source: s}
	if len(s.text) > maxSourceBytes {
		return nil, s.errorAt(0, "the text is longer than %d bytes", maxSourceBytes)
	}
	p.advance(0)
	parsed := p.whole()
	if p.rest() != "" {
		p.expected("an operator or the end")
	}
	if p.err != nil {
		return nil, p.err
	}
	return parsed, nil
}

// whole parses an expression as a program of its own.
func (p *parser) whole() *program {
	outer, slots, inputs := p.program, p.slots, p.inputs
	defer func() { p.program, p.slots, p.inputs = outer, slots, inputs }()
	parsed := &program{source: p.source, declared: map[string]bool{}}
	p.program, p.slots, p.inputs = parsed, map[string]int{}, map[input]int{}
	parsed.root = p.expression()
	return parsed
}

func (p *parser) node(op op, at int, args ...*node) *node {
	n := &node{op: op, at: at, args: args, size: 1, height: 1, assigns: op == opAssign}
	for _, arg := range args {
		n.size, n.height, n.assigns = n.size+arg.size, max(n.height, arg.height+1), n.assigns || arg.assigns
	}
	if n.height > maxNesting {
		p.tooDeep(at)
	}
	return n
}

func (p *parser) tooDeep(at int) { p.failAt(at, "the expression nests more than %d deep", maxNesting) }

// descend counts a level of recursion, and returns the function that ends it.
func (p *parser) descend() func() {
	if p.depth++; p.depth > maxNesting {
		p.tooDeep(p.at)
	}
	return func() { p.depth-- }
}

func (p *parser) literal(op op, at int, v value) *node {
	n := p.node(op, at)
	n.value = v
	return n
}

// The ranks of the operators, loosest first.
const (
	logical = iota
	comparison
	sum
	product
	power
)

// operators has the longer of two like tokens first.
var operators = []struct {
	token string
	op    op
	rank  int
}{
	{"and", opAnd, logical}, {"or", opOr, logical}, {"xor", opXor, logical},
	{"==", opEqual, comparison}, {"!=", opUnequal, comparison}, {"=~", opMatch, comparison},
	{"<=", opAtMost, comparison}, {">=", opAtLeast, comparison}, {"<", opLess, comparison}, {">", opGreater, comparison},
	{"eq", opSameText, comparison}, {"seq", opSameLetters, comparison},
	{"+", opAdd, sum}, {"-", opSubtract, sum}, {"*", opMultiply, product}, {"/", opDivide, product}, {"^", opPower, power},
}

func (p *parser) expression() *node { return p.require(p.binary(logical), false) }
func (p *parser) condition() *node  { return p.require(p.binary(logical), true) }

func (p *parser) require(n *node, condition bool) *node {
	switch {
	case condition && !n.isCondition():
		p.failAt(n.at, "expected a condition, such as a comparison with > 0")
	case !condition && n.isCondition():
		p.failAt(n.at, "a condition is not a number; use it in an if statement")
	}
	return n
}

// binary parses operands joined by operators of at least a rank. All associate to the left.
func (p *parser) binary(rank int) *node {
	defer p.descend()()
	left := p.operand()
next:
	for !p.sees(">>") {
		for _, operator := range operators {
			at := p.at
			if operator.rank < rank || !p.accept(operator.token) {
				continue
			}
			p.require(left, operator.rank == logical)
			if operator.op == opMatch {
				left = p.match(at, left)
			} else {
				left = p.node(operator.op, at, left, p.require(p.binary(operator.rank+1), operator.rank == logical))
			}
			continue next
		}
		break
	}
	return left
}

func (p *parser) match(at int, text *node) *node {
	n := p.node(opMatch, at, text)
	if n.at = p.at; !p.sees("/") {
		p.expected("a pattern between slashes")
		return n
	}
	n.pattern = newPattern(p.delimited("the pattern has no closing slash"))
	return n
}

func (p *parser) operand() *node {
	at := p.at
	switch {
	case p.sees("${"):
		return p.variable()
	case p.accept("("):
		defer p.expect(")")
		return p.binary(logical)
	case p.accept("-"): // it takes the whole following product
		return p.node(opSubtract, at, p.literal(opLiteral, at, value{}), p.require(p.binary(product), false))
	case p.accept("|"):
		defer p.expect("|")
		return p.apply("abs", at, p.expression())
	case p.sees("{"):
		return p.block()
	case p.sees(`"`):
		return p.literal(opLiteral, at, value{text: p.quoted(), isText: true})
	case p.peek(isDigit) != "":
		return p.literal(opLiteral, at, value{number: p.number()})
	case p.accept("metric::"):
		return p.reference(at)
	case p.accept("cube::metric::get::"):
		return p.property(opProperty, at, 1)
	case p.accept("true"):
		return p.literal(opTruth, at, value{number: 1})
	case p.accept("false"):
		return p.literal(opTruth, at, value{})
	case p.accept("not"):
		return p.node(opNot, at, p.parenthesized(p.condition))
	case p.accept("arg1"):
		return p.input(opInput, at, input{coordinate: firstArgument})
	case p.accept("arg2"):
		return p.input(opInput, at, input{coordinate: secondArgument})
	}
	return p.function()
}

func (p *parser) parenthesized(inner func() *node) *node {
	p.expect("(")
	defer p.expect(")")
	return inner()
}

func (p *parser) apply(name string, at int, arg *node) *node {
	n := p.node(opFunction, at, arg)
	n.name, n.function = name, functions[name].of
	return n
}

func (p *parser) function() *node {
	at, name := p.at, p.peek(isWord)
	f, known := functions[name]
	if !known {
		if name == "" || slices.Contains(keywords, name) {
			p.expected("a number, a metric or a variable")
		} else {
			p.failAt(at, "%.40q is not a function; a metric is written metric::%.40[1]s() and a variable ${%.40[1]s}", name)
		}
		return p.node(opLiteral, at)
	}
	p.advance(len(name))
	return p.parenthesized(func() *node {
		switch f.op {
		case opFunction:
			return p.apply(name, at, p.expression())
		case opSizeof, opDefined:
			return p.node(f.op, at, p.named(p.at, p.name("the name of a variable", isVariableName)))
		case opMin, opMax:
			first := p.expression()
			p.expect(",")
			return p.node(f.op, at, first, p.expression())
		}
		n := p.node(f.op, at, p.expression())
		n.name = name
		return n
	})
}

func (p *parser) variable() *node {
	at := p.at
	p.expect("${")
	name := p.name("the name of a variable", isVariableName)
	p.expect("}")
	if !p.accept("[") {
		return p.named(at, name)
	}
	defer p.expect("]")
	return p.named(at, name, p.expression())
}

func (p *parser) named(at int, name string, index ...*node) (n *node) {
	if c := slices.IndexFunc(coordinates, func(c coordinateName) bool { return c.name == name }); c > 0 {
		n = p.input(opInput, at, input{coordinate: coordinate(c)}, index...)
	} else if builtins[name] != nil {
		n = p.node(opBuiltin, at, index...)
		n.builtin = builtins[name]
	} else {
		n = p.node(opVariable, at, index...)
		n.slot = intern(p.slots, &p.program.variables, name)
	}
	n.name = name
	return n
}

func intern[T comparable](slots map[T]int, list *[]T, item T) int {
	if _, known := slots[item]; !known {
		slots[item], *list = len(*list), append(*list, item)
	}
	return slots[item]
}

func (p *parser) input(op op, at int, in input, args ...*node) *node {
	n := p.node(op, at, args...)
	if n.slot = intern(p.inputs, &p.program.inputs, in); n.slot == len(p.program.inputAt) {
		p.program.inputAt = append(p.program.inputAt, at)
	}
	return n
}

// reference parses what follows "metric::".
func (p *parser) reference(at int) *node {
	var in input
	if p.accept("call::") {
		in.reach = elsewhere
	} else if p.accept("fixed::") {
		in.reach = everywhere
	} else {
		p.accept("context::")
	}
	in.metric = p.name("the name of a metric", isMetricName)
	p.expect("(")
	defer p.expect(")")
	if in.reach == elsewhere {
		args := []*node{p.expression()}
		p.expect(",")
		if in.flavour = p.flavour(); p.accept(",") {
			args = append(args, p.expression())
			p.expect(",")
			p.flavour()
		}
		return p.input(opCall, at, in, args...)
	}
	if !p.sees(")") {
		if in.flavour = p.flavour(); p.accept(",") {
			p.flavour() // only locations have values, so the flavour of a system item changes nothing
			in.reach = here
		}
	}
	return p.input(opInput, at, in)
}

func (p *parser) flavour() flavour {
	for f, token := range []string{sameFlavour: "*", inclusiveFlavour: "i", exclusiveFlavour: "e"} {
		if p.accept(token) {
			return flavour(f)
		}
	}
	p.expected(`i, e, * or ")"`)
	return sameFlavour
}

// property parses the name of a metric and some texts in parentheses.
func (p *parser) property(op op, at, texts int) *node {
	name := p.name("the name of a metric", isMetricName)
	var args []*node
	for _, before := range []string{"(", ","}[:texts] {
		p.expect(before)
		args = append(args, p.literal(opLiteral, p.at, value{text: p.quoted(), isText: true}))
	}
	p.expect(")")
	n := p.node(op, at, args...)
	n.name = name
	return n
}
