package cubex

import (
	"cubist/cube"
	"cubist/cube/internal/markup"
)

// severity reads the values of a CUBE3 file: a matrix for each metric, with a row of text for each call path.
func (a *anchor) severity() {
	if a.Calls.Len() == 0 || a.System.First == nil {
		a.Fail("<severity> comes before <program> or <system>")
		return
	}
	callByID, metricByID := definitionWalk(&a.Calls), map[string]int{}
	for i, s := range a.stores {
		metricByID[s.id] = i
	}
	a.Children("severity", func() {
		id := a.Attribute("metricId")
		i, ok := metricByID[id]
		if !ok || a.stores[i].matrix != nil {
			a.Fail("<%.20s> has the metricId %.20q, which is a repeat or not defined", a.Name, id)
			return
		}
		if m := a.Metrics.List[i]; m.Void || m.Type.Derived() {
			a.Skip()
			return
		}
		l, err := layoutOf(a.stores[i].dtype)
		if err != nil || len(l.kind.Fields) > 1 || l.kind.Exponents != nil {
			a.Fail("a matrix cannot hold values of the type %.40q", a.stores[i].dtype)
			return
		}
		a.stores[i].matrix = cube.NewSparse(l.kind)
		a.matrix(a.stores[i].matrix, callByID)
	})
}

func (a *anchor) matrix(values *cube.Sparse, callByID []cube.ID) {
	seen := map[int32]bool{}
	a.Children("matrix", func() {
		text := a.Attribute("cnodeId")
		id := a.Integer([]byte(text))
		if text == "" || id < 0 || int(id) >= len(callByID) || seen[id] {
			a.Fail("<%.20s> has the cnodeId %.20q, which is a repeat or not defined", a.Name, text)
			return
		}
		seen[id] = true
		location := cube.ID(0)
		for field, rest := markup.Field(a.Raw()); len(field) > 0; field, rest = markup.Field(rest) {
			v, ok := markup.Number(field)
			if !ok {
				a.Fail("%.40q in the row of call path %d is not a number", field, id)
				return
			}
			if int(location) == len(a.System.Locations) {
				a.Fail("the row of call path %d has more values than the %d threads", id, location)
				return
			}
			values.Add(callByID[id], location, v)
			location++
		}
	})
}
