package cubex

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/internal/markup"
)

// maxMetricDepth bounds the only recursion of the parser. Real hierarchies are under 10 deep.
const maxMetricDepth = 100

// An anchor is the metadata of a profile while it is read.
type anchor struct {
	markup.Scanner
	*cube.Experiment

	metricParent []cube.ID
	stores       []store // for each metric

	regionByID     map[int32]cube.ID
	regionsInOrder int32 // the first so many have their position as their id, which saves a look-up for each call path
	shared         map[string]string

	system systemBuilder
	// coordinatesLeft bounds topologies by the size of the text, since one element can place a whole machine.
	coordinatesLeft int
}

// A store says where and how a metric's rows are kept.
type store struct {
	id     string
	dtype  string
	simple bool         // rows are in the order of the call paths' ids
	matrix *cube.Sparse // the values, if the anchor itself holds them
}

// parseAnchor reads everything but the values.
func parseAnchor(text []byte) (*anchor, error) {
	a := &anchor{
		Scanner: markup.NewScanner(text), Experiment: &cube.Experiment{},
		regionByID: map[int32]cube.ID{}, shared: map[string]string{}, coordinatesLeft: len(text),
	}
	if !a.Next() || a.Closing || string(a.Name) != "cube" {
		return nil, errors.New("it does not start with <cube>")
	}
	version := a.Attribute("version")
	if !strings.HasPrefix(version, "3.") && !strings.HasPrefix(version, "4.") {
		return nil, fmt.Errorf("its syntax version is %.20q, and only 3.x and 4.x are known", version)
	}
	a.Format = "CUBE " + version
	a.Children("cube", a.section)
	switch {
	case a.Err != nil:
		return nil, a.Err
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
	switch string(a.Name) {
	case "attr":
		a.attr(&a.Attrs)
	case "doc":
		a.Children("doc", func() {
			a.Children("mirrors", func() { a.Mirrors = append(a.Mirrors, a.Text()) })
		})
	case "metrics":
		a.Children("metrics", func() { a.metric(cube.None, 0) })
		a.Metrics.Tree = cube.NewTree(a.metricParent)
	case "program":
		a.program()
	case "system":
		a.systemSection()
	case "severity":
		a.severity()
	default:
		a.Skip()
	}
}

func (a *anchor) attr(attrs *cube.Attrs) {
	*attrs = append(*attrs, cube.Attr{Key: a.Attribute("key"), Value: a.Attribute("value")})
	a.Skip()
}

// id returns the number in the id attribute of the current tag, which may be spelled Id.
func (a *anchor) id() int32 {
	id := int32(-1)
	a.EachAttribute(func(name, value []byte) {
		if string(name) == "Id" || string(name) == "id" {
			id = a.Integer(value)
		}
	})
	if id < 0 {
		a.Fail("<%.40s> has no id", a.Name)
	}
	return id
}

// checkIDs demands that ids number their elements, in any order.
func (a *anchor) checkIDs(ids []int32, elements string) {
	taken := make([]bool, len(ids))
	for _, id := range ids {
		if id < 0 || int(id) >= len(ids) || taken[id] {
			a.Fail("the ids of the %d %s must count from 0 with no gap or repeat, which %d breaks", len(ids), elements, id)
			return
		}
		taken[id] = true
	}
}

// fitted gives back the room that was set aside for a list, if most of it was not needed.
func fitted[T any](list []T) []T {
	if cap(list) > 2*len(list) {
		return slices.Clone(list)
	}
	return slices.Clip(list)
}

// intern decodes text that occurs many times into one string.
func (a *anchor) intern(raw []byte) string {
	text, ok := a.shared[string(raw)]
	if !ok {
		text = markup.Decode(raw, false)
		a.shared[string(raw)] = text
	}
	return text
}

func (a *anchor) metric(parent cube.ID, depth int) {
	if string(a.Name) != "metric" {
		a.Skip()
		return
	}
	if depth > maxMetricDepth {
		a.Fail("metrics nest more than %d deep", maxMetricDepth)
		return
	}
	declared := a.Attribute("type")
	m := &cube.Metric{Type: metricType(declared), Ghost: strings.EqualFold(a.Attribute("viztype"), "GHOST")}
	m.Formula.KeepExpression = a.Attribute("convertible") == "false"
	id := cube.ID(len(a.Metrics.List))
	a.Metrics.List, a.metricParent = append(a.Metrics.List, m), append(a.metricParent, parent)
	a.stores = append(a.stores, store{id: a.Attribute("id") + a.Attribute("Id"), simple: declared == "SIMPLE"})
	a.Children("metric", func() {
		switch string(a.Name) {
		case "disp_name":
			m.Title = a.Text()
		case "uniq_name":
			m.Name = a.Text()
		case "dtype":
			a.stores[id].dtype = strings.TrimSpace(a.Text())
		case "uom":
			m.Unit = a.Text()
		case "val":
			m.Void = a.Text() == "VOID"
		case "url":
			m.URL = a.Text()
		case "descr":
			m.Description = a.Text()
		case "cubepl":
			m.Formula.Expression = a.Code()
		case "cubeplinit":
			m.Formula.Init = a.Code()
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
	switch a.Attribute("cubeplaggrtype") {
	case "plus":
		formula.Plus = a.Code()
	case "minus":
		formula.Minus = a.Code()
	default:
		formula.Aggr = a.Code()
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
