package cubepl

import (
	"slices"
	"strings"
	"sync"

	"cubist/cube"
	"cubist/cube/cells"
	"cubist/cube/linear"
)

// An operand is a metric as it was when a program was linked to it.
type operand struct {
	cube.Metric
	cells      cells.Reader
	references int  // that evaluating it follows
	zero       bool // by construction
}

func newOperand(m *cube.Metric, references int) *operand {
	return &operand{*m, cells.Of(m.Values, m.Kind), references, isZero(m)}
}

// code is a program whose names are resolved. It may run on several machines at once.
type code struct {
	*program
	e        *cube.Experiment
	trees    *trees
	id       cube.ID    // of its metric
	operands []*operand // for each input that is a metric
	globals  []*array   // for each variable that is global

	references int
	oneByOne   bool // its values cannot be computed together
	canFail    bool // a run can meet a limit, or read values of its own choice
	machines   sync.Pool
}

func (s *Scope) link(m *cube.Metric, p *program) (*code, error) {
	c := &code{
		program: p, e: s.Experiment, trees: s.trees, id: s.ids[m.Name],
		oneByOne: p.has(opRandom), canFail: p.has(opAssign, opWhile, opMatch, opCall),
		operands: make([]*operand, len(p.inputs)), globals: make([]*array, len(p.variables)),
	}
	for slot, in := range p.inputs {
		if in.coordinate >= firstArgument && p.part != PartAggregate {
			return nil, p.errorAt(p.inputAt[slot], "arg1 and arg2 belong in aggregation expressions")
		} else if in.metric == "" {
			continue
		}
		operand, err := s.operand(p, in.metric, p.inputAt[slot])
		if err != nil {
			return nil, err
		}
		c.operands[slot] = operand
		if c.references += 1 + operand.references; c.references > maxReferences {
			return nil, p.errorAt(p.inputAt[slot], "the metric is made of more than %d others", maxReferences)
		}
	}
	for slot, name := range p.variables {
		c.globals[slot] = s.global(p, name)
	}
	return c, s.check(c)
}

// nonlinearReferences is what is left of the references once a linear form has merged those that it can.
func (c *code) nonlinearReferences() (n int) {
	for _, operand := range c.operands {
		if operand != nil {
			n += operand.references
		}
	}
	return n
}

func (s *Scope) global(p *program, name string) *array {
	if global, declared := p.declared[name]; declared && !global {
		return nil
	}
	return s.globals[name]
}

func (s *Scope) operand(p *program, name string, at int) (*operand, error) {
	id, known := s.ids[name]
	if !known && s.strict {
		return nil, p.errorAt(at, "no metric is named %.80q%s", name, suggestion(name, s.metricNames()))
	} else if !known { // written files keep references to metrics that were left out
		return newOperand(&cube.Metric{Kind: cube.Float, Values: s.zeros(cube.Float)}, 0), nil
	}
	m := s.Metrics.List[id]
	switch start := slices.Index(s.open, m); {
	case p.part == PartInit && m.Values == nil:
		return nil, p.errorAt(at, "an init expression cannot read %.80q, which is derived after it has run", name)
	case p.part == PartInit:
		return newOperand(m, 0), nil
	case start >= 0:
		var cycle []string
		for _, m := range s.open[start:] {
			cycle = append(cycle, m.Name)
		}
		return nil, p.errorAt(at, "the metric is defined by itself: %.200s → %.80s", strings.Join(cycle, " → "), name)
	case len(s.open) > maxNesting:
		return nil, p.errorAt(at, "metrics refer to each other more than %d deep", maxNesting)
	}
	operand := s.bind(m)
	if operand.Problem != "" {
		cause := operand.Problem
		if _, root, indirect := strings.Cut(cause, needs); indirect {
			return nil, p.errorAt(at, "%s%s", needs, root)
		}
		return nil, p.errorAt(at, "%s%.80q, which fails: %s", needs, name, cause)
	}
	return operand, nil
}

const needs = "this needs the metric "

func (s *Scope) metricNames() (names []string) {
	for _, m := range s.Metrics.List {
		names = append(names, m.Name)
	}
	return names
}

// assignments visits the target of each assignment.
func (p *program) assignments(visit func(target *node)) {
	p.root.walk(func(n *node) {
		if n.op == opAssign {
			visit(n.args[0])
		}
	})
}

// unassigned marks the variables that a program neither sets nor declares local.
func (p *program) unassigned() []bool {
	free := make([]bool, len(p.variables))
	for slot, name := range p.variables {
		global, declared := p.declared[name]
		free[slot] = global || !declared
	}
	p.assignments(func(target *node) { free[target.slot] = false })
	return free
}

// check finds the first node that cannot mean what its author wanted.
func (s *Scope) check(c *code) (err error) {
	free := c.unassigned()
	inspected := map[*node]bool{} // it is no fault to ask whether a variable exists
	c.root.walk(func(n *node) {
		if n.op == opDefined {
			inspected[n.args[0]] = true
		}
		switch {
		case err != nil:
		case n.op == opVariable && c.globals[n.slot] != nil && c.globals[n.slot].broken != "":
			err = c.errorAt(n.at, "${%s} is set by the init expression of %.80q, which fails", n.name, c.globals[n.slot].broken)
		case !s.strict:
		case n.op == opVariable && c.globals[n.slot] == nil && free[n.slot] && !inspected[n]:
			err = c.errorAt(n.at, "${%s} is never set%s", n.name, suggestion(n.name, s.variableNames()))
		case n.op == opMatch && n.pattern.compile() != nil:
			cause := strings.TrimPrefix(n.pattern.err.Error(), "error parsing regexp: ")
			err = c.errorAt(n.at, "the pattern is wrong: %s", cause)
		case n.op == opText && n.name == "env":
			err = c.errorAt(n.at, "expressions cannot read the environment")
		case n.op == opSet:
			err = c.errorAt(n.at, "only a remapping specification can change metrics")
		}
	})
	return err
}

// withMachine lends out a machine, which keeps its memory between uses.
func (c *code) withMachine(zeroByZero float64, use func(*machine) error) error {
	m, _ := c.machines.Get().(*machine)
	if m == nil {
		m = c.machine(0)
	}
	m.zeroByZero = zeroByZero
	defer c.machines.Put(m)
	return use(m)
}

func isZero(m *cube.Metric) bool {
	terms, ok := linear.TermsOf(m)
	return ok && len(terms) == 0
}
