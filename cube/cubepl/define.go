package cubepl

import (
	"cmp"
	"slices"
	"strings"

	"cubist/cube"
)

// A Definition is a metric that a person wrote.
type Definition struct {
	Name        string
	Title, Unit string          // the title defaults to the name
	Type        cube.MetricType // a derived one; the default is post-derived
	Expression  string
	Init        string
}

// Define returns an experiment with further metrics as its last roots. It shares its trees, values and file with e, in
// which nothing changes. A fault in a definition is an [*Error]; unlike in a file, an unknown name is one.
func Define(e *cube.Experiment, definitions ...Definition) (*cube.Experiment, error) {
	if len(definitions) == 0 {
		return e, nil
	}
	defined := new(*e)
	defined.Metrics.List = slices.Clone(e.Metrics.List)
	for _, d := range definitions {
		m, err := d.metric(defined)
		if err != nil {
			return nil, err
		}
		appendRoot(&defined.Metrics, m)
	}
	s := newScope(defined)
	if slices.ContainsFunc(definitions, Definition.mayShareVariables) {
		s.inherit(e)
	}
	first := len(e.Metrics.List)
	s.strict = true
	s.initialize(first)
	s.index()
	for _, m := range defined.Metrics.List[first:] { // a fault of its own says more than one that it depends on
		if err := s.formulas[m].err; err != nil {
			return nil, err
		}
	}
	for _, m := range defined.Metrics.List[first:] {
		if s.bind(m); s.failure != nil {
			return nil, s.failure
		}
	}
	return defined, nil
}

func (d Definition) mayShareVariables() bool { return strings.Contains(d.Expression+d.Init, "${") }

// inherit fills the global variables of an experiment again, which is cheaper than keeping them.
func (s *Scope) inherit(e *cube.Experiment) {
	scratch := new(*e)
	scratch.Metrics.List = make([]*cube.Metric, len(e.Metrics.List))
	for id, m := range e.Metrics.List {
		scratch.Metrics.List[id] = new(*m)
	}
	parent := Initialize(scratch)
	s.globals, s.elements = parent.globals, parent.elements
}

func (d Definition) metric(e *cube.Experiment) (*cube.Metric, error) {
	m := &cube.Metric{
		Name: d.Name, Title: cmp.Or(d.Title, d.Name), Unit: d.Unit, Type: cmp.Or(d.Type, cube.Postderived), Kind: cube.Float,
		Formula: cube.Formula{Expression: d.Expression, Init: d.Init},
	}
	m.Formula.KeepExpression = m.Type == cube.Postderived
	fault := &Error{Metric: d.Name, Part: PartName}
	switch types := []cube.MetricType{cube.Postderived, cube.PrederivedExclusive, cube.PrederivedInclusive}; {
	case !canName(d.Name):
		fault.Message = "a name is made of letters, digits and underscores"
	case e.Metrics.Find(d.Name) != cube.None:
		fault.Message = "there is a metric of this name already"
	case !slices.Contains(types, m.Type):
		fault.Message = "the type must be POSTDERIVED, PREDERIVED_EXCLUSIVE or PREDERIVED_INCLUSIVE"
	default:
		return m, nil
	}
	return nil, fault
}

// canName reports whether an expression can refer to a metric.
func canName(metric string) bool {
	s := scanner{text: metric}
	return metric != "" && s.peek(isMetricName) == metric
}
