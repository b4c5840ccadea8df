package cube

import (
	"fmt"
	"slices"
	"strings"
)

// A MetricType says how a metric's values come about and relate to the call tree.
type MetricType string

// The metric types, as CUBE spells them.
const (
	Exclusive           MetricType = "EXCLUSIVE"
	Inclusive           MetricType = "INCLUSIVE"
	PrederivedExclusive MetricType = "PREDERIVED_EXCLUSIVE"
	PrederivedInclusive MetricType = "PREDERIVED_INCLUSIVE"
	Postderived         MetricType = "POSTDERIVED"
)

// Derived reports whether values are computed from an expression.
func (t MetricType) Derived() bool { return t != Exclusive && t != Inclusive }

// A Metric is something that was measured, or is derived from what was. Its values include those of its children.
type Metric struct {
	Name        string // unique
	Title       string
	Unit        string
	URL         string
	Description string
	Attrs       Attrs

	Type  MetricType
	Kind  *Kind
	Ghost bool // hidden, but available to expressions
	Void  bool // switched off: it reads as zero, and its subtree is hidden

	Formula Formula
	Values  Values
	// Problem says why the formula cannot be evaluated, in which case every value is [Undefined].
	Problem string
}

// A Formula is the CubePL source of a derived metric.
type Formula struct {
	Expression, Init  string
	Plus, Minus, Aggr string
	// KeepExpression asks that the metric never be converted to stored values.
	KeepExpression bool
}

// Metrics is the metric tree.
type Metrics struct {
	Tree
	List []*Metric
}

// Find returns the metric with a unique name, or [None].
func (m *Metrics) Find(name string) ID {
	return ID(slices.IndexFunc(m.List, func(metric *Metric) bool { return metric.Name == name }))
}

// Lookup is Find for a name that a person typed. Its error lists the names that exist.
func (m *Metrics) Lookup(name string) (ID, error) {
	if id := m.Find(name); id != None {
		return id, nil
	}
	var names []string
	for _, id := range m.Visible() {
		names = append(names, m.List[id].Name)
	}
	return None, fmt.Errorf("no metric is named %q; there are: %s", name, strings.Join(names, ", "))
}

// Choose looks up the metrics that a person named, each once. No name means every visible metric.
func (m *Metrics) Choose(names []string) (ids []ID, err error) {
	if len(names) == 0 {
		return m.Visible(), nil
	}
	for _, name := range names {
		id, err := m.Lookup(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Hidden reports whether a metric, and with it its subtree, stays out of views.
func (m *Metrics) Hidden(id ID) bool { return m.List[id].Ghost || m.List[id].Void }

// Visible lists the metrics that views show.
func (m *Metrics) Visible() (ids []ID) {
	for id := ID(0); id < m.Len(); {
		if m.Hidden(id) {
			id = m.End[id]
			continue
		}
		ids = append(ids, id)
		id++
	}
	return ids
}

// Main returns the metric that people look at first: time, or else the first visible one, or else [None].
func (m *Metrics) Main() ID {
	visible := m.Visible()
	if len(visible) == 0 {
		return None
	}
	return visible[max(0, slices.Index(visible, m.Find("time")))]
}

// A MetricTerm is a metric and the weight it enters a selection with.
type MetricTerm struct {
	Metric *Metric
	Weight float64
}

// Whole selects a metric with its children included.
func (m *Metrics) Whole(id ID) []MetricTerm { return []MetricTerm{{m.List[id], 1}} }

// Own selects what is left of a metric without its children.
func (m *Metrics) Own(id ID) []MetricTerm {
	terms := m.Whole(id)
	for child := range m.Children(id) {
		if !m.Hidden(child) {
			terms = append(terms, MetricTerm{m.List[child], -1})
		}
	}
	return terms
}
