// Package sample makes small random experiments for property tests, and spells out their values.
package sample

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
)

// A Source gives out random experiments and numbers.
type Source struct {
	*rand.Rand
	wide bool // rows are longer than a tile, and so the call trees have to be small
}

// Check runs a property with each of some fixed seeds, which names the subtest.
func Check(t *testing.T, property func(t *testing.T, random Source)) {
	for seed := range uint64(50) {
		random := Source{rand.New(rand.NewPCG(seed, 1)), seed == 0}
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { property(t, random) })
	}
}

// Experiment returns a run of a random program on a random number of threads. All have main and the metric "time", so
// any two have something in common. Values are small multiples of 1/8, which add up without rounding.
func (random Source) Experiment() *cube.Experiment {
	calls := "main" + callees(random, 3)
	hasTasks := random.IntN(4) == 0
	if hasTasks {
		calls += " TASKS(task" + callees(random, 2) + ")"
	}
	processes, threads := 1+random.IntN(4), 1+random.IntN(3)
	if random.wide {
		calls, processes, threads, hasTasks = "main(a)", 2, 2049+random.IntN(2), false
	}
	e := cubetest.New(calls, processes, threads)
	if hasTasks {
		e.Calls.Tasks = e.Calls.End[0]
		e.Regions[e.Calls.Region[e.Calls.Tasks]].Role = "artificial"
	}
	if random.IntN(3) == 0 {
		shuffleLocations(&e.System, random)
	}
	scaling := []cube.Exponent{{Numerator: 1 + random.Int32N(2), Denominator: 1}, {Denominator: 1}}
	var parent []cube.ID
	for i, kind := range []*cube.Kind{
		cube.Float, cube.Float, cube.Int, cube.Minimum, cube.Maximum, cube.Statistic, cube.Rate, cube.Complex,
		cube.Tuple(2), cube.Histogram(2), cube.ScalingFunction(scaling),
	} {
		m := &cube.Metric{Name: strings.ToLower(kind.Name), Title: kind.Name, Unit: "sec", Kind: kind}
		switch {
		case i == 0:
			m.Name, parent = "time", append(parent, cube.None)
		case random.IntN(4) == 0, random.wide && i > 5:
			continue
		case i == 1:
			parent = append(parent, 0)
		default:
			parent = append(parent, cube.None)
		}
		fill(e, m, random)
		e.Metrics.List = append(e.Metrics.List, m)
	}
	e.Metrics.Tree = cube.NewTree(parent)
	return e
}

func callees(random Source, depth int) string {
	var calls []string
	for _, f := range random.Perm(4) {
		if depth > 0 && random.IntN(2) == 0 {
			calls = append(calls, string(rune('a'+f))+callees(random, depth-1))
		}
	}
	if calls == nil {
		return ""
	}
	return "(" + strings.Join(calls, " ") + ")"
}

// shuffleLocations makes the order of the columns differ from that of the tree.
func shuffleLocations(s *cube.System, random Source) {
	locations := slices.Clone(s.Locations)
	for at, id := range random.Perm(len(locations)) {
		s.Locations[id], s.Order[at] = locations[at], cube.ID(id)
	}
}

// fill gives a metric rows for most call paths, in any order.
func fill(e *cube.Experiment, m *cube.Metric, random Source) {
	s := &cube.Stored{Calls: &e.Calls, Kind: m.Kind}
	m.Type, m.Values = cube.Exclusive, s
	subtracts := !slices.Contains(m.Kind.Fields, arrow.Min) && m.Kind != cube.Maximum && m.Kind != cube.Rate
	if subtracts && random.IntN(2) == 0 {
		m.Type, s.Inclusive = cube.Inclusive, true
	}
	for _, call := range random.Perm(int(e.Calls.Len())) {
		if call == 0 || random.IntN(5) > 0 {
			s.RowCall = append(s.RowCall, cube.ID(call))
		}
	}
	shape := arrow.Shape{Rows: len(s.RowCall), Columns: len(e.System.Locations), Integer: m.Kind.Integer}
	for _, op := range m.Kind.Fields {
		cells := arrow.NewCells(shape.Rows * shape.Columns)
		for i := range cells.Len() {
			switch v := 1 + random.Int64N(800); {
			case shape.Integer:
				cells.Ints()[i] = v - 100
			case op == arrow.Count:
				cells.Floats()[i] = float64(v)
			case op == arrow.Max:
				cells.Floats()[i] = 100 + float64(v)/8
			default:
				cells.Floats()[i] = float64(v) / 8
			}
		}
		s.Fields = append(s.Fields, arrow.Wrap(shape, cells))
	}
}
