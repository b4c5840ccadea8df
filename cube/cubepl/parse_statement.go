package cubepl

import "cubist/cube"

var keywords = []string{"if", "elseif", "else", "while", "return", "global", "local", "and", "or", "xor", "eq", "seq"}

func (p *parser) block() *node {
	at := p.at
	p.expect("{")
	steps := p.statements("return")
	steps = append(steps, p.expression())
	p.expect(";")
	p.expect("}")
	return p.node(opBlock, at, steps...)
}

func (p *parser) body() *node {
	at := p.at
	p.expect("{")
	return p.node(opBody, at, p.statements("}")...)
}

// statements parses up to a token, and passes it.
func (p *parser) statements(end string) (steps []*node) {
	defer p.descend()()
	for p.err == nil && !p.accept(end) {
		if step := p.statement(end); step != nil {
			steps = append(steps, step)
		}
		p.expect(";")
	}
	return steps
}

// statement returns nil for a declaration, which acts when it is parsed.
func (p *parser) statement(end string) *node {
	at := p.at
	switch {
	case p.sees("${"):
		target := p.variable()
		if target.op != opVariable {
			p.failAt(at, "${%s} is built in and cannot be changed", target.name)
		}
		p.expect("=")
		return p.node(opAssign, at, target, p.expression())
	case p.accept("if"):
		return p.branches(at)
	case p.accept("while"):
		return p.node(opWhile, at, p.parenthesized(p.condition), p.body())
	case p.accept("cube::metric::set::"):
		return p.property(opSet, at, 2)
	case p.accept("global"):
		p.declare(true)
	case p.accept("local"):
		p.declare(false)
	case p.sees("return"):
		p.failAt(at, "return can only come last in the outer block; keep the result in a variable until then")
	case !p.definition():
		p.expected(`a statement or "` + end + `"`)
	}
	return nil
}

func (p *parser) branches(at int) *node {
	defer p.descend()()
	args := []*node{p.parenthesized(p.condition), p.body()}
	if next := p.at; p.accept("elseif") {
		args = append(args, p.branches(next))
	} else if p.accept("else") {
		args = append(args, p.body())
	}
	return p.node(opIf, at, args...)
}

func (p *parser) declare(global bool) {
	p.expect("(")
	p.program.declared[p.name("the name of a variable", isVariableName)] = global
	p.expect(")")
}

func expressionOf(f *cube.Formula) *string { return &f.Expression }

// definitions has the statements that hold a nested program.
var definitions = map[string]nested{
	"cube::metric::postderived::": {typ: cube.Postderived, part: expressionOf},
	"cube::metric::prederived::":  {typ: cube.PrederivedExclusive, part: expressionOf},
	"cube::init::metric::":        {part: func(f *cube.Formula) *string { return &f.Init }},
	"cube::metric::plus::":        {part: func(f *cube.Formula) *string { return &f.Plus }},
	"cube::metric::minus::":       {part: func(f *cube.Formula) *string { return &f.Minus }},
}

// definition parses a statement with a nested program, and reports whether there was one.
func (p *parser) definition() bool {
	for prefix, defined := range definitions {
		if !p.accept(prefix) {
			continue
		}
		defined.metric = p.name("the name of a metric", isMetricName)
		if defined.typ == cube.PrederivedExclusive {
			if p.expect("("); p.flavour() == inclusiveFlavour {
				defined.typ = cube.PrederivedInclusive
			}
			p.expect(")")
		}
		p.expect("<<")
		start := p.at
		if !p.sees(">>") {
			p.whole()
		}
		defined.text = p.text[start:p.at]
		p.expect(">>")
		p.program.nested = append(p.program.nested, defined)
		return true
	}
	return false
}
