package cubex

import (
	"cmp"
	"io"
	"slices"

	"cubist/cube"
)

// writeAnchor prints everything but the values, and returns its size. The order of elements and of attributes is the
// only one that CubeLib accepts.
func writeAnchor(w io.Writer, e *cube.Experiment, tree *fileTree, values []*cube.Stored) (int64, error) {
	p := &printer{w: w}
	p.line(`<?xml version="1.0" encoding="UTF-8"?>`)
	p.line(`<cube version="4.4">`)
	p.attrs(slices.DeleteFunc(slices.Clone(e.Attrs), func(a cube.Attr) bool {
		return a.Key == "CubePL Version" && !slices.Contains([]string{"0.0", "1.0", "1.1"}, a.Value)
	}))
	p.line("<doc>\n<mirrors>")
	for _, mirror := range e.Mirrors {
		p.element("murl", mirror)
	}
	p.line("</mirrors>\n</doc>\n<metrics>")
	p.nested(&e.Metrics.Tree, func(id cube.ID) string {
		p.metric(id, e.Metrics.List[id], values[id])
		return "</metric>"
	})
	p.line("</metrics>\n<program>")
	for id := range e.Regions {
		p.region(cube.ID(id), &e.Regions[id])
	}
	p.calls(&e.Calls, tree)
	p.line("</program>\n<system>")
	p.system(&e.System)
	p.line("<topologies>")
	for i := range e.Topologies {
		p.topology(&e.Topologies[i])
	}
	p.line("</topologies>\n</system>\n</cube>")
	p.flush()
	return p.written, p.err
}

func (p *printer) metric(id cube.ID, m *cube.Metric, values *cube.Stored) {
	metricType, kind := m.Type, cmp.Or(m.Kind, cube.Float)
	if values != nil {
		if metricType, kind = cube.Exclusive, values.Kind; values.Inclusive {
			metricType = cube.Inclusive
		}
	}
	p.raw("<metric").numberAttribute("id", id).attribute("type", string(metricType))
	if m.Ghost {
		p.attribute("viztype", "GHOST")
	}
	if m.Formula.KeepExpression {
		p.attribute("convertible", "false")
	}
	p.line(">")
	p.element("disp_name", m.Title)
	p.element("uniq_name", m.Name)
	p.element("dtype", cmp.Or(kind.Name, cube.Float.Name))
	p.element("uom", m.Unit)
	if m.Void {
		p.element("val", "VOID")
	}
	p.element("url", m.URL)
	p.element("descr", m.Description)
	p.formula(&m.Formula)
	p.attrs(m.Attrs)
}

func (p *printer) formula(f *cube.Formula) {
	for _, part := range []struct{ tag, aggregation, code string }{
		{"cubepl", "", f.Expression}, {"cubeplinit", "", f.Init},
		{"cubeplaggr", "plus", f.Plus}, {"cubeplaggr", "minus", f.Minus}, {"cubeplaggr", "aggr", f.Aggr},
	} {
		if part.code == "" {
			continue
		}
		if p.raw("<").raw(part.tag); part.aggregation != "" {
			p.attribute("cubeplaggrtype", part.aggregation)
		}
		p.raw(">\n").text(part.code).raw("\n</").raw(part.tag).line(">")
	}
}

func (p *printer) region(id cube.ID, r *cube.Region) {
	p.raw("<region").numberAttribute("id", id).attribute("mod", r.File)
	p.numberAttribute("begin", int32(r.Begin)).numberAttribute("end", int32(r.End)).line(">")
	p.element("name", r.Name)
	p.element("mangled_name", cmp.Or(r.MangledName, r.Name))
	p.element("paradigm", cmp.Or(r.Paradigm, "unknown"))
	p.element("role", cmp.Or(r.Role, "unknown"))
	p.element("url", r.URL)
	p.element("descr", r.Description)
	p.attrs(r.Attrs)
	p.line("</region>")
}

func (p *printer) calls(calls *cube.Calls, tree *fileTree) {
	// Expressions and cluster mappings refer to the source's ids, but CubeLib crashes on a gap in them.
	keepNumbers := isPermutation(calls.Number, int(calls.Len()))
	p.nested(&tree.Tree, func(number cube.ID) string {
		call := tree.call[number]
		if keepNumbers {
			number = calls.Number[call]
		}
		site := cmp.Or(calls.Sites[call], &cube.CallSite{Line: -1})
		if p.raw("<cnode").numberAttribute("id", number); site.Line >= 0 {
			p.numberAttribute("line", int32(site.Line))
		}
		if site.File != "" {
			p.attribute("mod", site.File)
		}
		p.numberAttribute("calleeId", calls.Region[call]).line(">")
		for _, parameter := range site.Parameters {
			sort := "string"
			if parameter.Numeric {
				sort = "numeric"
			}
			p.raw("<parameter").attribute("partype", sort).attribute("parkey", parameter.Key)
			p.attribute("parvalue", parameter.Value).line("/>")
		}
		p.attrs(site.Attrs)
		return "</cnode>"
	})
}

func isPermutation(numbers []int32, n int) bool {
	seen := make([]bool, n)
	for _, number := range numbers {
		if number < 0 || int(number) >= n || seen[number] {
			return false
		}
		seen[number] = true
	}
	return len(numbers) == n
}
