// Package cubepl evaluates CubePL, the language of CUBE's derived metrics.
//
// A metric takes the cheapest of three routes that its expression allows:
//
//  1. A weighted sum of other metrics becomes a [linear.Form], and is never evaluated cell by cell.
//  2. Otherwise a machine runs the expression over columns of values, with a mask for each if statement.
//  3. Where the values of a column cannot share their steps, the same machine runs them one by one.
package cubepl

import (
	"cmp"
	"errors"
	"slices"

	"cubist/cube"
)

// Bind gives values to the derived metrics of an experiment that is still being built. A metric whose formula fails
// gets a Problem, and so does each that depends on it.
func Bind(e *cube.Experiment) { Initialize(e).Derive() }

// A Scope holds the formulas of an experiment and the global variables that they share.
type Scope struct {
	*trees
	formulas map[*cube.Metric]*formula
	globals  map[string]*array
	// strict rejects what CubeLib reads as zero: unknown names, and patterns that do not compile.
	strict bool

	steps, elements int // left for init expressions, and taken by them
	ids             map[string]cube.ID
	operands        map[*cube.Metric]*operand
	failure         error          // the first, which later ones may only repeat
	open            []*cube.Metric // those that are being bound, each for the one before
}

// A formula is the programs of a metric. Those that it lacks are nil.
type formula struct {
	expression, init, plus, minus, aggr *program

	kind *cube.Kind // as declared
	own  bool       // the scope gives the metric its values
	err  error
}

// Initialize runs the init expressions of an experiment that is still being built. These may switch metrics off, and
// append ghost metrics. Stored values can still be replaced until [Scope.Derive].
func Initialize(e *cube.Experiment) *Scope {
	s := newScope(e)
	s.initialize(0)
	return s
}

func newScope(e *cube.Experiment) *Scope {
	return &Scope{
		trees: newTrees(e), formulas: map[*cube.Metric]*formula{}, globals: map[string]*array{}, steps: initSteps(e),
	}
}

// initialize takes in the metrics from one on.
func (s *Scope) initialize(first int) {
	nested := 0
	for id := first; id < len(s.Metrics.List); id++ {
		for _, p := range s.parseFormula(s.Metrics.List[id]).programs() {
			for _, n := range p.nested {
				if nested++; nested <= maxNested {
					s.define(n)
				}
			}
		}
	}
	s.index()
	for _, ghosts := range []bool{false, true} {
		for _, m := range s.Metrics.List[first:] {
			if f := s.formulas[m]; m.Ghost == ghosts && f.init != nil {
				f.err = cmp.Or(f.err, s.runInit(m, f.init))
			}
		}
	}
}

func (s *Scope) index() {
	s.ids, s.operands = map[string]cube.ID{}, map[*cube.Metric]*operand{}
	for id, m := range s.Metrics.List {
		s.ids[m.Name] = cube.ID(id)
	}
}

func (s *Scope) parseFormula(m *cube.Metric) *formula {
	f := &formula{kind: m.Kind, own: m.Type.Derived() && m.Values == nil}
	s.formulas[m] = f
	part := func(part Part, text string) *program {
		if text == "" {
			return nil
		}
		p, err := parseOnce(source{m.Name, part, text})
		if err != nil {
			f.err = cmp.Or(f.err, error(err))
			return nil
		}
		for name, global := range p.declared {
			if global && s.globals[name] == nil {
				s.globals[name] = &array{}
			}
		}
		return p
	}
	if f.own {
		f.expression = part(PartExpression, m.Formula.Expression)
		f.plus, f.minus = part(PartAggregate, m.Formula.Plus), part(PartAggregate, m.Formula.Minus)
		f.aggr = part(PartAggregate, m.Formula.Aggr)
		if m.Formula.Expression == "" {
			f.err = source{m.Name, PartExpression, ""}.errorAt(0, "the expression is empty")
		}
	}
	f.init = part(PartInit, m.Formula.Init)
	return f
}

func (f *formula) programs() []*program {
	all := []*program{f.expression, f.init, f.plus, f.minus, f.aggr}
	return slices.DeleteFunc(all, func(p *program) bool { return p == nil })
}

// define carries out a statement that holds a nested program.
func (s *Scope) define(n nested) {
	id := s.Metrics.Find(n.metric)
	switch {
	case id == cube.None && n.typ != "":
		ghost := &cube.Metric{Name: n.metric, Title: n.metric, Type: n.typ, Kind: cube.Float, Ghost: true}
		*n.part(&ghost.Formula) = n.text
		appendRoot(&s.Metrics, ghost)
	case id != cube.None && n.typ == "" && s.Metrics.List[id].Values == nil:
		m := s.Metrics.List[id]
		if *n.part(&m.Formula) = n.text; s.formulas[m] != nil {
			s.parseFormula(m)
		}
	}
}

func appendRoot(metrics *cube.Metrics, m *cube.Metric) {
	metrics.Tree = cube.NewTree(append(slices.Clip(metrics.Parent), cube.None))
	metrics.List = append(slices.Clip(metrics.List), m)
}

func (s *Scope) runInit(metric *cube.Metric, init *program) error {
	c, err := s.link(metric, init)
	if err == nil {
		m := c.machine(0)
		m.initializing, m.elements = true, s.elements
		err = s.spend(func(steps *int) error {
			m.steps = *steps
			_, err := m.run(1, m.grandTotal)
			*steps = m.steps
			return err
		})
		s.elements = m.elements
	}
	if err != nil {
		init.assignments(func(target *node) {
			if global := s.global(init, target.name); global != nil {
				global.broken = metric.Name
			}
		})
	}
	return err
}

// spend lets some work take half of the steps that are left, so that one endless loop fails no other metric.
func (s *Scope) spend(work func(steps *int) error) error {
	allowed := max(s.steps/2, minSteps)
	left := allowed
	err := work(&left)
	s.steps -= allowed - left
	return err
}

// Derive gives the derived metrics their values. Call it again after replacing values that they refer to.
func (s *Scope) Derive() {
	s.index()
	for _, m := range s.Metrics.List {
		s.bind(m)
	}
}

// undefined is the kind of a metric with a problem.
var undefined = &cube.Kind{
	Fields: cube.Float.Fields, Numbers: cube.PerValue(func([]float64) float64 { return cube.Undefined }),
}

// bind returns a metric as an operand, after giving it values if it is the scope's to derive.
func (s *Scope) bind(m *cube.Metric) *operand {
	if s.operands[m] != nil {
		return s.operands[m]
	}
	f, references := s.formulas[m], 0
	switch {
	case f == nil: // it belongs to another experiment
	case m.Void:
		m.Values = s.zeros(m.Kind)
	case f.own:
		s.open = append(s.open, m)
		m.Kind = s.numberKind(m)
		if f.err == nil {
			references, f.err = s.derive(m, f)
		}
		s.open = s.open[:len(s.open)-1]
		if f.err != nil {
			s.failure = cmp.Or(s.failure, f.err)
			m.Kind, m.Values, m.Problem = undefined, s.zeros(undefined), f.err.Error()
		}
		if fault, ok := errors.AsType[*Error](f.err); ok {
			m.Problem = fault.problem()
		}
	}
	s.operands[m] = newOperand(m, references)
	return s.operands[m]
}

func (s *Scope) zeros(kind *cube.Kind) cube.Values {
	return cube.Zeros(&s.Calls, kind, len(s.System.Locations))
}

// numberKind says whether a derived metric is whole numbers. Its root decides that, whatever it declares itself.
func (s *Scope) numberKind(m *cube.Metric) *cube.Kind {
	root := s.Metrics.List[s.Metrics.Root(s.ids[m.Name])]
	kind := root.Kind
	if f := s.formulas[root]; f != nil && f.own {
		kind = f.kind
	}
	if kind != nil && kind.Integer {
		return cube.Int
	}
	return cube.Float
}

// derive sets the values and the kind of a metric, and returns how many references evaluating it follows.
func (s *Scope) derive(m *cube.Metric, f *formula) (references int, err error) {
	c, err := s.link(m, f.expression)
	if err != nil {
		return 0, err
	}
	if f.plus != nil || f.minus != nil || f.aggr != nil {
		if folded, err := s.folded(m, f, c); err != nil || folded {
			return c.references, err
		}
	}
	var linear bool
	if err = s.spend(func(steps *int) error {
		form, err := c.asForm(m, steps)
		if linear = form != nil; linear {
			m.Values, references = form, c.nonlinearReferences()
		}
		return err
	}); err != nil || linear {
		return references, err
	}
	if m.Type == cube.Postderived {
		m.Values, m.Kind = c.postderived(m.Kind.Integer)
	} else {
		m.Values, m.Kind = c.prederived(m.Type == cube.PrederivedInclusive, m.Kind.Integer)
	}
	return c.references, nil
}
