package cube_test

import (
	"slices"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
)

func TestFlatProfileAgreesWithTheModel(t *testing.T) {
	eachModel(t, func(m *model, metric []cube.MetricTerm) {
		scope, s := m.randomScope(), m.Select(metric)
		flat := m.Flat(scope)
		want, whole := make([]float64, flat.Items), 0.0
		m.samples(scope, func(regions []cube.ID, cost float64) {
			whole += cost
			for _, region := range slices.Compact(slices.Sorted(slices.Values(regions))) {
				part := cube.FlatSubroutines
				if region == regions[len(regions)-1] {
					part = cube.FlatExclusive
				}
				want[cube.FlatItem(region, cube.FlatInclusive)] += cost
				want[cube.FlatItem(region, part)] += cost
			}
		})
		wantNumbers(t, "flat", flat.Of(must(m.ByCall(s))), want...)

		s.Calls = m.Calls.Whole(scope)
		wantNumbers(t, "whole scope", must(s.Total()), whole)
		item := m.Int32N(int32(flat.Items))
		s.Calls = flat.Terms(arrow.SetOf(item))
		wantNumbers(t, "selected item", must(m.ByLocation(s)).Over(s.Locations), want[item])
	})
}

func TestNeighboursAgreeWithTheModel(t *testing.T) {
	eachModel(t, func(m *model, metric []cube.MetricTerm) {
		scope, region := m.randomScope(), m.Int32N(int32(len(m.Regions)))
		n := m.Neighbours(scope, region)
		want := make([]float64, n.Items)
		callers, self, callees := want[:n.Self()], want[n.Self():][:2], want[n.Self()+2:]
		m.samples(scope, func(regions []cube.ID, cost float64) {
			first := slices.Index(regions, region)
			if first < 0 {
				return
			}
			if self[0] += cost; regions[len(regions)-1] == region {
				self[1] += cost
			}
			if first > 0 {
				callers[slices.Index(n.Callers, regions[first-1])] += cost
			}
			counted := []cube.ID{region}
			for i, callee := range regions[1:] {
				if regions[i] == region && !slices.Contains(counted, callee) {
					callees[slices.Index(n.Callees, callee)] += cost
					counted = append(counted, callee)
				}
			}
		})
		wantNumbers(t, "neighbours", n.Of(must(m.ByCall(m.Select(metric)))), want...)
	})
}

func regionNamed(e *cube.Experiment, name string) cube.ID {
	return cube.ID(slices.IndexFunc(e.Regions, func(r cube.Region) bool { return r.Name == name }))
}

// wantFlat checks the inclusive, exclusive and subroutines value of regions.
func wantFlat(t *testing.T, e *cube.Experiment, scope cube.Scope, want map[string][3]float64) {
	t.Helper()
	numbers := e.Flat(scope).Of(must(e.ByCall(e.Select(e.Metrics.Whole(0))))).Numbers()
	for name, parts := range want {
		if got := [3]float64(numbers[cube.FlatItem(regionNamed(e, name), cube.FlatInclusive):]); got != parts {
			t.Errorf("%s: got %v, want %v", name, got, parts)
		}
	}
}

// CubeGUI shows 26, 6 and 20.
func TestRecursionCountsOnce(t *testing.T) {
	e := cubetest.New("main(f(f(g)))", 1, 1)
	cubetest.AddMetric(e, "", "time", 1.0, 2, 4, 8)
	wantFlat(t, e, cube.Scope{}, map[string][3]float64{"f": {14, 6, 8}})
}

// withTasks has a task that ran for 10 in wait and for 30 in barrier, and spent 36 of those 40 in the given region.
func withTasks(inner string) *cube.Experiment {
	e := cubetest.New("main(wait(task) barrier(task)) TASKS(task("+inner+"))", 1, 1)
	e.Calls.Tasks = 5
	cubetest.AddMetric(e, "", "time", 1.0, 2, 10, 3, 30, 0, 4, 36)
	return e
}

func TestTasksCountOnce(t *testing.T) {
	e := withTasks("work")
	wantNumbers(t, "total", must(e.Select(e.Metrics.Whole(0)).Total()), 46)
	wantFlat(t, e, cube.Scope{}, map[string][3]float64{
		"main": {46, 1, 45}, "wait": {12, 2, 10}, "task": {40, 4, 36}, "work": {36, 36, 0}, "TASKS": {},
	})
	wantFlat(t, e, cube.Scope{Pruned: arrow.SetOf(1)}, map[string][3]float64{
		"main": {46, 13, 33}, "task": {30, 30, 0}, "work": {},
	})
	wantFlat(t, e, cube.Scope{Pruned: arrow.SetOf(6)}, map[string][3]float64{"task": {40, 40, 0}, "TASKS": {}})
	wantFlat(t, e, cube.Scope{Pruned: arrow.SetOf(7)}, map[string][3]float64{"task": {40, 40, 0}, "work": {}})
	wantFlat(t, e, cube.Scope{Roots: []cube.ID{5}}, map[string][3]float64{"TASKS": {40, 0, 40}, "task": {40, 4, 36}})
	for name, want := range map[string][]cube.ID{"main": {0}, "task": {2, 4}, "work": {7}} {
		if got := e.Calls.Outermost(func(r cube.ID) bool { return r == regionNamed(e, name) }); !slices.Equal(got, want) {
			t.Errorf("outermost %s: got %v, want %v", name, got, want)
		}
	}
}

func TestRecursionThroughATaskCountsOnce(t *testing.T) {
	e := withTasks("wait")
	wantFlat(t, e, cube.Scope{}, map[string][3]float64{"wait": {38, 38, 0}})
	n := e.Neighbours(cube.Scope{}, regionNamed(e, "wait"))
	byCall := must(e.ByCall(e.Select(e.Metrics.Whole(0))))
	wantNumbers(t, "from main, from task, itself, to task", n.Of(byCall), 2, 36, 38, 38, 10)
	n = e.Neighbours(cube.Scope{}, regionNamed(e, "task"))
	wantNumbers(t, "from wait, from barrier, itself, to wait", n.Of(byCall), 10, 30, 40, 4, 36)
}
