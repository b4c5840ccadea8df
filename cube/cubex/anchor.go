package cubex

import (
	"errors"
	"fmt"
	"strings"

	"cubist/cube"
)

// maxMetricDepth bounds the only recursion of the parser. Real hierarchies are under 10 deep.
const maxMetricDepth = 100

// An anchor is the metadata of a profile while it is read.
type anchor struct {
	scanner
	*cube.Experiment

	metricParent []cube.ID
	stores       []store // for each metric

	regionByID map[int32]cube.ID
	shared     map[string]string

	system systemBuilder
}

// A store says where and how a metric's rows are kept.
type store struct {
	id     string
	dtype  string
	simple bool // rows are in the order of the call paths' ids
}

// parseAnchor reads everything but the values.
func parseAnchor(text []byte) (*anchor, error) {
	a := &anchor{Experiment: &cube.Experiment{}, regionByID: map[int32]cube.ID{}, shared: map[string]string{}}
	a.input = text
	if !a.next() || a.closing || string(a.name) != "cube" {
		return nil, errors.New("it does not start with <cube>")
	}
	version := a.attribute("version")
	if !strings.HasPrefix(version, "3.") && !strings.HasPrefix(version, "4.") {
		return nil, fmt.Errorf("its syntax version is %.20q, and only 3.x and 4.x are known", version)
	}
	a.Format = "CUBE " + version
	a.children("cube", a.section)
	switch {
	case a.err != nil:
		return nil, a.err
	case len(a.Metrics.List) == 0:
		return nil, errors.New("it defines no metric")
	case a.Calls.Len() == 0:
		return nil, errors.New("it defines no call path")
	case len(a.System.Locations) == 0:
		return nil, errors.New("it defines no location")
	}
	return a, nil
}

func (a *anchor) section() {
	switch string(a.name) {
	case "attr":
		a.attr(&a.Attrs)
	case "doc":
		a.children("doc", func() {
			a.children("mirrors", func() { a.Mirrors = append(a.Mirrors, a.text()) })
		})
	case "metrics":
		a.children("metrics", func() { a.metric(cube.None, 0) })
		a.Metrics.Tree = cube.NewTree(a.metricParent)
	case "program":
		a.program()
	case "system":
		a.systemSection()
	default:
		a.skip()
	}
}

func (a *anchor) attr(attrs *cube.Attrs) {
	*attrs = append(*attrs, cube.Attr{Key: a.attribute("key"), Value: a.attribute("value")})
	a.skip()
}

// intern decodes text that occurs many times into one string.
func (a *anchor) intern(raw []byte) string {
	text, ok := a.shared[string(raw)]
	if !ok {
		text = decode(raw, false)
		a.shared[string(raw)] = text
	}
	return text
}

func (a *anchor) metric(parent cube.ID, depth int) {
	if string(a.name) != "metric" {
		a.skip()
		return
	}
	if depth > maxMetricDepth {
		a.fail("metrics nest more than %d deep", maxMetricDepth)
		return
	}
	declared := a.attribute("type")
	m := &cube.Metric{Type: metricType(declared), Ghost: strings.EqualFold(a.attribute("viztype"), "GHOST")}
	m.Formula.KeepExpression = a.attribute("convertible") == "false"
	id := cube.ID(len(a.Metrics.List))
	a.Metrics.List, a.metricParent = append(a.Metrics.List, m), append(a.metricParent, parent)
	a.stores = append(a.stores, store{id: a.attribute("id") + a.attribute("Id"), simple: declared == "SIMPLE"})
	a.children("metric", func() {
		switch string(a.name) {
		case "disp_name":
			m.Title = a.text()
		case "uniq_name":
			m.Name = a.text()
		case "dtype":
			a.stores[id].dtype = strings.TrimSpace(a.text())
		case "uom":
			m.Unit = a.text()
		case "val":
			m.Void = a.text() == "VOID"
		case "url":
			m.URL = a.text()
		case "descr":
			m.Description = a.text()
		case "cubepl":
			m.Formula.Expression = a.code()
		case "cubeplinit":
			m.Formula.Init = a.code()
		case "cubeplaggr":
			a.aggregation(&m.Formula)
		case "attr":
			a.attr(&m.Attrs)
		default:
			a.metric(id, depth+1)
		}
	})
	if m.Title == "" {
		m.Title = m.Name
	}
}

func (a *anchor) aggregation(formula *cube.Formula) {
	switch a.attribute("cubeplaggrtype") {
	case "plus":
		formula.Plus = a.code()
	case "minus":
		formula.Minus = a.code()
	default:
		formula.Aggr = a.code()
	}
}

func metricType(declared string) cube.MetricType {
	switch t := cube.MetricType(declared); t {
	case cube.Inclusive, cube.PrederivedExclusive, cube.PrederivedInclusive, cube.Postderived:
		return t
	case "DERIVED":
		return cube.Postderived
	}
	return cube.Exclusive
}
