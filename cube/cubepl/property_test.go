package cubepl_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubetest"
)

// The model evaluates one number at a time, straight from the definitions. All values are small multiples of a power of
// two, so every route through the package has to give exactly the same.
type model struct {
	*cube.Experiment
	random  *rand.Rand
	metrics map[string]func(slot int32, locations arrow.Set) float64
}

// A point is what an expression is evaluated for.
type point struct {
	slot      int32
	locations arrow.Set
}

// A generated expression is its text, and what that means.
type generated struct {
	text string
	at   func(point) float64
}

// weights gives each call path a number by its region in one array, and by itself in another.
const weights = `{
	global(by_region); global(by_call);
	${i} = 0;
	while (${i} < ${cube::#callpaths}) { ${by_region}[${i}] = ${cube::callpath::calleeid}[${i}] - 1; ${i} = ${i} + 1; };
	${i} = 0;
	while (${i} < ${cube::#callpaths}) { ${by_call}[${i}] = ${i} - 2; ${i} = ${i} + 1; };
	return 0;
}`

func newModel(seed uint64, processes int) *model {
	m := &model{Experiment: cubetest.New("main(a(b a(c)) b(c) c) other(a)", processes, 2)}
	m.random, m.metrics = rand.New(rand.NewPCG(seed, 0)), map[string]func(int32, arrow.Set) float64{}
	columns := len(m.System.Locations)
	floats, ints := make([]float64, int(m.Calls.Len())*columns), make([]int64, int(m.Calls.Len())*columns)
	for i := range floats {
		floats[i], ints[i] = float64(m.random.IntN(7)-1)/2, m.random.Int64N(3)
	}
	cubetest.AddMetric(m.Experiment, "", "p", floats...).Formula.Init = weights
	cubetest.AddMetric(m.Experiment, "", "q", ints...)
	m.metrics["p"] = m.summed(false, func(call, location cube.ID) float64 {
		return floats[int(call)*columns+int(location)]
	})
	m.metrics["q"] = m.summed(false, func(call, location cube.ID) float64 {
		return float64(ints[int(call)*columns+int(location)])
	})
	return m
}

// summed turns the inclusive or exclusive cells of a metric into its value for any point.
func (m *model) summed(inclusive bool, cell func(call, location cube.ID) float64) func(int32, arrow.Set) float64 {
	var at func(slot int32, locations arrow.Set) float64
	at = func(slot int32, locations arrow.Set) (sum float64) {
		call, wantsInclusive := m.Calls.CallOf(slot)
		for location := range locations.All() {
			sum += cell(call, location)
		}
		for child := range m.Calls.Children(call) {
			if wantsInclusive && !inclusive {
				sum += at(m.Calls.Slot(child, true), locations)
			} else if inclusive && !wantsInclusive {
				sum -= at(m.Calls.Slot(child, true), locations)
			}
		}
		return sum
	}
	return at
}

func (m *model) derive(name string, typ cube.MetricType, x generated) {
	addFormula(m.Experiment, name, typ, cube.Formula{Expression: x.text})
	if typ == post {
		m.metrics[name] = func(slot int32, locations arrow.Set) float64 { return x.at(point{slot, locations}) }
		return
	}
	m.metrics[name] = m.summed(typ == inclusive, func(call, location cube.ID) float64 {
		return x.at(point{m.Calls.Slot(call, typ == inclusive), arrow.SetOf(location)})
	})
}

func pick[T any](m *model, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m *model) reference() generated {
	name, flavour := pick(m, "p", "q", "inner"), pick(m, "", "", "", "e", "i")
	if m.metrics[name] == nil {
		name = "p"
	}
	return generated{"metric::" + name + "(" + flavour + ")", func(p point) float64 {
		if call, _ := m.Calls.CallOf(p.slot); flavour != "" {
			p.slot = m.Calls.Slot(call, flavour == "i")
		}
		return m.metrics[name](p.slot, p.locations)
	}}
}

// factor generates what does not depend on a metric.
func (m *model) factor() generated {
	n := float64(m.random.IntN(4))
	call := func(p point) cube.ID { return p.slot % m.Calls.Len() }
	const id = "[${calculation::callpath::id}]"
	return pick(m,
		generated{fmt.Sprint(n), func(point) float64 { return n }},
		generated{"${by_region}" + id, func(p point) float64 { return float64(m.Calls.Region[call(p)] - 1) }},
		generated{"${by_call}" + id, func(p point) float64 { return float64(call(p) - 2) }})
}

// expression generates any expression, or only a weighted sum of metrics.
func (m *model) expression(depth int, linear bool) generated {
	if depth == 0 && (linear || m.random.IntN(3) > 0) {
		return m.reference()
	} else if depth == 0 {
		return m.factor()
	}
	a, b, c := m.expression(depth-1, linear), m.expression(m.random.IntN(depth), linear), m.factor()
	if !linear {
		c = m.expression(0, false)
	}
	form := func(format string, f func(a, b, c float64) float64) generated {
		text := fmt.Sprintf(format+"%.0[1]s%.0[2]s%.0[3]s", a.text, b.text, c.text, fmt.Sprint("v", m.random.Uint32()))
		return generated{text, func(p point) float64 { return f(a.at(p), b.at(p), c.at(p)) }}
	}
	choose := func(a, b, c float64) float64 { return map[bool]float64{true: a, false: b}[c > 0] }
	forms := []generated{
		form("(%s + %s)", func(a, b, _ float64) float64 { return a + b }),
		form("(%s - %s)", func(a, b, _ float64) float64 { return a - b }),
		form("(%[3]s * %[1]s)", func(a, _, c float64) float64 { return c * a }),
		form("(-%s / 4)", func(a, _, _ float64) float64 { return -a / 4 }),
		form("{ if (%[3]s > 0) { ${%[4]s} = %[1]s; } else { ${%[4]s} = %[2]s; }; return ${%[4]s}; }", choose),
		form("{ ${%[4]s}[1] = %[2]s; if (not (%[3]s <= 0)) { ${%[4]s}[1] = %[1]s; }; return ${%[4]s}[1]; }", choose),
	}
	if !linear {
		forms = append(forms,
			form("max(%s, %s)", func(a, b, _ float64) float64 { return max(a, b) }),
			form("floor(abs(%s))", func(a, _, _ float64) float64 { return math.Floor(math.Abs(a)) }),
			form("{ ${%[4]s} = 0; while (${%[4]s} < min(%[1]s, 3)) { ${%[4]s} = ${%[4]s} + 1; }; return ${%[4]s}; }",
				func(a, _, _ float64) float64 { return max(0, math.Ceil(min(a, 3))) }),
			form("{ ${%[4]s} = 7; if (%[1]s > 1 or %[2]s < 1) { if (%[3]s != 0) { ${%[4]s} = 2; }; }; return ${%[4]s}; }",
				func(a, b, c float64) float64 { return map[bool]float64{true: 2, false: 7}[(a > 1 || b < 1) && c != 0] }))
	}
	return pick(m, forms...)
}

func (m *model) check(t *testing.T) {
	x, some := m.metrics["x"], arrow.SetOf(0, 2, 3)
	var wanted []float64
	for slot := range int32(m.Calls.Slots()) {
		wanted = append(wanted, x(slot, some))
	}
	want(t, "by call", byCall(t, m.Experiment, 0, 2, 3), wanted...)

	selection := selectMetric(m.Experiment, "x")
	slot := m.random.Int32N(int32(m.Calls.Slots()))
	selection.Calls, selection.Locations = []arrow.Term{{Index: slot, Weight: 1}}, some
	want(t, "total", numbers(t, selection.Total), wanted[slot])

	wanted = nil
	for location := range m.System.Everywhere().All() {
		wanted = append(wanted, x(slot, arrow.SetOf(location)))
	}
	want(t, "by location", byLocation(t, m.Experiment, selection.Calls...), wanted...)
}

func TestRandomExpressionsAgreeWithTheModel(t *testing.T) {
	for seed := range uint64(1500) {
		processes := 2
		if seed%250 < 2 { // more locations than run together
			processes = 600
		}
		m := newModel(seed, processes)
		for _, name := range []string{"inner", "x"} {
			m.derive(name, pick(m, exclusive, inclusive, post), m.expression(1+m.random.IntN(3), seed%2 == 0))
		}
		cubepl.Bind(m.Experiment)
		if m.check(t); t.Failed() {
			for _, metric := range m.Metrics.List[2:] {
				t.Log(metric.Name, metric.Type, metric.Formula.Expression, metric.Problem)
			}
			t.Fatalf("with the seed %d", seed)
		}
	}
}
