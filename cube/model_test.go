package cube_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
)

// A model is a random experiment, with its exclusive values kept plainly. They are small whole numbers, so every
// answer has to be exact.
type model struct {
	*cube.Experiment
	*rand.Rand
	tree  string
	cells [][]float64 // by call path and location
}

// eachModel runs check on many experiments. Their metrics hold the same values, each stored in another way.
func eachModel(t *testing.T, check func(m *model, metric []cube.MetricTerm)) {
	for seed := range uint64(150) {
		m := &model{Rand: rand.New(rand.NewPCG(seed, 0))}
		for range 1 + m.IntN(2) {
			m.tree += m.randomCalls(m.IntN(5))
		}
		m.Experiment = cubetest.New(m.tree, 1+m.IntN(5), 1+m.IntN(3))
		for range m.Calls.Len() {
			row := make([]float64, len(m.System.Locations))
			for i := range row[:m.IntN(2)*len(row)] {
				row[i] = float64(m.IntN(100) - 10)
			}
			m.cells = append(m.cells, row)
		}
		for _, kind := range []*cube.Kind{cube.Float, cube.Int} {
			for _, inclusive := range []bool{false, true} {
				if check(m, []cube.MetricTerm{{Metric: m.store(kind, inclusive), Weight: 1}}); t.Failed() {
					t.Fatalf("seed %d, %s, inclusive %v: %s", seed, kind.Name, inclusive, m.tree)
				}
			}
		}
	}
}

// randomCalls uses few regions, so that there is much recursion.
func (m *model) randomCalls(depth int) string {
	var children []string
	for range min(depth, 1) * m.IntN(4) {
		children = append(children, m.randomCalls(depth-1))
	}
	return string(rune('a'+m.IntN(4))) + "(" + strings.Join(children, "") + ")"
}

func (m *model) store(kind *cube.Kind, inclusive bool) *cube.Metric {
	sparse := cube.NewSparse(kind)
	for _, call := range m.Perm(len(m.cells)) {
		for location := range m.System.Everywhere().All() {
			sparse.Add(cube.ID(call), location, m.value(cube.ID(call), inclusive, arrow.SetOf(location)))
		}
	}
	stored := sparse.Stored(&m.Calls, len(m.System.Locations))
	stored.Inclusive = inclusive
	return &cube.Metric{Kind: kind, Values: stored}
}

// stack returns a call path and those above it, the innermost first.
func (m *model) stack(call cube.ID) (calls []cube.ID) {
	for ; call != cube.None; call = m.Calls.Parent[call] {
		calls = append(calls, call)
	}
	return calls
}

func (m *model) value(top cube.ID, inclusive bool, locations arrow.Set) (sum float64) {
	for call, row := range m.cells {
		if cube.ID(call) == top || inclusive && slices.Contains(m.stack(cube.ID(call)), top) {
			for location := range locations.All() {
				sum += row[location]
			}
		}
	}
	return sum
}

func (m *model) some(n, oneIn int) (s arrow.Set) {
	for i := range int32(n) {
		if m.IntN(oneIn) == 0 {
			s = s.Append(i, i+1)
		}
	}
	return s
}

func (m *model) randomScope() (scope cube.Scope) {
	if m.IntN(2) == 0 {
		region := m.Int32N(int32(len(m.Regions)))
		scope.Roots = m.Calls.Outermost(func(r cube.ID) bool { return r == region })
	}
	if m.IntN(2) == 0 {
		scope.Pruned = m.some(len(m.cells), 6)
	}
	return scope
}

// samples yields what a sampling profiler would see in a scope: a stack of regions, the outermost first, and its cost.
func (m *model) samples(scope cube.Scope, visit func(regions []cube.ID, cost float64)) {
	for call := range m.Calls.Len() {
		var regions []cube.ID
		for _, frame := range slices.Backward(m.stack(call)) {
			if regions == nil && !slices.Contains(m.Calls.Roots(scope), frame) {
				continue
			}
			if regions != nil && scope.Pruned.Has(frame) {
				break
			}
			regions = append(regions, m.Calls.Region[frame])
		}
		if regions != nil {
			visit(regions, m.value(call, false, m.System.Everywhere()))
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantNumbers(t *testing.T, what string, got *cube.Series, want ...float64) {
	t.Helper()
	if !slices.Equal(got.Numbers(), want) {
		t.Errorf("%s: got %v, want %v", what, got.Numbers(), want)
	}
}
