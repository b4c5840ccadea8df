package remap

import (
	"fmt"
	"strings"

	"cubist/cube"
)

// The standard hierarchy is a specification like any other, so a profile that is written with it opens in CubeLib. Its
// init expression puts each call path into one class: the position of the most specific metric that holds its time.
// The metrics below one are a range of positions, so no child can count what its parent does not.

// An entry is a metric of the standard hierarchy.
type entry struct {
	name, title string
	children    []entry

	when       string // the CubePL condition for a region of its parent to be one of its own
	source, of string // it counts the source in the classes of the entry that of names
	expression string
	perCell    string // an expression for each call path and location
	optional   bool   // only a profile that stores it has it
	ghost      bool
}

// timeIn is the time in the regions that meet a condition.
func timeIn(name, title, when string, children ...entry) entry {
	return entry{name: name, title: title, when: when, source: "time", of: name, children: children}
}

// part is a metric in the regions whose time another entry holds.
func part(name, title, source, of string, children ...entry) entry {
	return entry{name: name, title: title, source: source, of: of, children: children}
}

func formula(name, title, expression string, children ...entry) entry {
	return entry{name: name, title: title, expression: expression, children: children}
}

func sum(name, title string, children ...entry) entry {
	return formula(name, title, strings.Join(references(children), " + "), children...)
}

func references(entries []entry) (terms []string) {
	for _, n := range entries {
		terms = append(terms, "metric::"+n.name+"()")
	}
	return terms
}

// stored is a metric that the profile or this package has values for.
func stored(name, title string, children ...entry) entry {
	return entry{name: name, title: title, children: children}
}

// optional places metrics of a wait-state analysis, which bring their own titles and children.
func optional(names string) (entries []entry) {
	for name := range strings.FieldsSeq(names) {
		entries = append(entries, entry{name: name, optional: true})
	}
	return entries
}

// A specWriter turns entries into metrics.
type specWriter struct {
	input   *cube.Metrics
	metrics cube.Metrics
	entries []entry // of each metric
}

// standard returns the hierarchy for a profile that has a time among its metrics, and no specification.
func standard(input *cube.Metrics) cube.Metrics {
	w := &specWriter{input: input}
	roots := hierarchy
	if isAnalysed(input) {
		roots = analysedHierarchy
	}
	for _, root := range roots(input.List[input.Find("time")].Unit) {
		w.add(root.entry, cube.None, root.unit, root.kind)
	}
	w.metrics.Tree = cube.NewTree(w.metrics.Parent)
	for id, n := range w.entries {
		if m := w.metrics.List[id]; n.source != "" {
			m.Type, m.Formula.Expression = cube.PrederivedExclusive, w.masked(n)
		} else if n.expression != "" {
			m.Type, m.Formula.Expression = cube.Postderived, n.expression
		} else if n.perCell != "" {
			m.Type, m.Formula.Expression = cube.PrederivedExclusive, w.perCell(n)
		}
	}
	var rules strings.Builder
	w.classify(&rules, cube.None, "    ")
	w.metrics.List[w.metrics.Find("execution")].Formula.Init = fmt.Sprintf(classification, w.metrics.Find("comp"), &rules)
	return w.metrics
}

func (w *specWriter) add(n entry, parent cube.ID, unit string, kind *cube.Kind) {
	m := &cube.Metric{Name: n.name, Title: n.title, Unit: unit, Type: cube.Exclusive, Kind: kind, Ghost: n.ghost}
	if id := w.input.Find(n.name); id != cube.None {
		measured := w.input.List[id]
		if m.Description, m.URL = measured.Description, measured.URL; n.optional {
			m.Title = measured.Title
		}
	} else if n.optional {
		return
	}
	id := cube.ID(len(w.entries))
	w.entries, w.metrics.List = append(w.entries, n), append(w.metrics.List, m)
	w.metrics.Parent = append(w.metrics.Parent, parent)
	for _, child := range n.children {
		w.add(child, id, unit, kind)
	}
}

func (w *specWriter) masked(n entry) string {
	source, first := "metric::"+n.source+"(e)", w.metrics.Find(n.of)
	if n.source == "time" {
		source += " - metric::omp_idle_threads(e)"
	}
	return fmt.Sprintf(mask, first, w.metrics.End[first], source)
}

// classify writes the rules of the metrics below one. A later rule overrides an earlier one.
func (w *specWriter) classify(rules *strings.Builder, parent cube.ID, indent string) {
	for id := range w.metrics.Children(parent) {
		if w.entries[id].when == "" {
			w.classify(rules, id, indent)
			continue
		}
		fmt.Fprintf(rules, "%sif (%s) {\n%[1]s  ${class} = %[3]d;\n", indent, w.entries[id].when, id)
		w.classify(rules, id, indent+"  ")
		fmt.Fprintf(rules, "%s};\n", indent)
	}
}

const mask = `{
  ${class} = ${time_class}[${calculation::callpath::id}];
  if (${class} >= %d and ${class} < %d) { ${result} = %s; };
  return ${result};
}`

const classification = `{
  global(time_class);
  ${call} = 0;
  while (${call} < ${cube::#callpaths}) {
    ${region} = ${cube::callpath::calleeid}[${call}];
    ${name} = ${cube::region::name}[${region}];
    ${paradigm} = ${cube::region::paradigm}[${region}];
    ${role} = ${cube::region::role}[${region}];
    ${file} = ${cube::region::mod}[${region}];
    ${class} = %d;
%s    ${time_class}[${call}] = ${class};
    ${call} = ${call} + 1;
  };
  return 0;
}`

// hideEmptyBranches switches off what the standard hierarchy has for paradigms and calls that a program never uses.
func hideEmptyBranches(e *cube.Experiment, input *cube.Metrics) {
	needed := make([]bool, e.Metrics.Len())
	for id := e.Metrics.Len() - 1; id >= 0; id-- {
		m := e.Metrics.List[id]
		needed[id] = needed[id] || !isEmpty(m.Values) || input.Find(m.Name) != cube.None || m.Formula.Init != ""
		if parent := e.Metrics.Parent[id]; !needed[id] {
			m.Void = true
		} else if parent != cube.None {
			needed[parent] = true
		}
	}
}
