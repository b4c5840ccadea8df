package remap_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/remap"
)

// hybrid returns a program with one parallel region, in which a function can be called.
func hybrid(processes, threads int) *cube.Experiment {
	e := cubetest.New("main(parallel(f barrier) MPI_Barrier)", processes, threads)
	e.Regions[1] = cube.Region{Name: "!$omp parallel @a.c:1", Paradigm: "openmp", Role: "parallel"}
	e.Regions[3] = cube.Region{Name: "!$omp implicit barrier @a.c:9", Paradigm: "openmp", Role: "implicit barrier"}
	return e
}

func TestIdleThreadsAndImbalance(t *testing.T) {
	stored := hybrid(2, 2)
	cubetest.AddMetric(stored, "", "time",
		1.0, 0, 3, 0, // main
		2, 2, 2, 0, // the second process runs the parallel region without its worker
		4, 0, 0, 0, // one thread calls f
		0, 4, 1, 0,
		5, 0, 7, 0)
	cubetest.AddMetric[int64](stored, "", "visits", 1, 0, 1, 0, 1, 1, 1, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1, 0, 1, 0)
	e := apply(t, stored)
	for name, want := range map[string][]float64{
		"execution":                   {12, 6, 13, 0},
		"omp_limited_parallelism":     {0, 0, 0, 3},
		"omp_idle_threads":            {0, 6, 0, 13},
		"time":                        {12, 12, 13, 13},
		"comp":                        {7, 2, 5, 0},
		"imbalance_above":             {3.5, 0.5, 1.5, 0},
		"imbalance_below":             {1, 1, 1, 2.5},
		"imbalance":                   {4.5, 1.5, 2.5, 2.5},
		"imbalance_below_bypass":      {0, 1, 1, 2.5},
		"imbalance_below_singularity": {0, 1, 1, 1},
		"imbalance_above_single":      {3, 0, 0, 0},
	} {
		if got := ask(t, e.ByLocation, selectMetric(t, e, name)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestDeviceStreamsAreNeverIdleThreads(t *testing.T) {
	stored := hybrid(1, 3)
	stored.System.Labels[2].Type = "gpu"
	cubetest.AddMetric(stored, "", "time", 4.0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
	wantTotals(t, apply(t, stored), map[string]float64{"omp_idle_threads": 4, "imbalance": 0})
}

func TestTaskTreesAddNoIdleTime(t *testing.T) {
	e := apply(t, open(t, cubetest.Corpus(t, "measured", "tasks")))
	idle := ask(t, e.ByCall, selectMetric(t, e, "omp_idle_threads"))
	if e.Calls.Tasks == e.Calls.Len() || idle[e.Calls.Slot(e.Calls.Tasks, true)] != 0 || slices.Min(idle) < 0 {
		t.Errorf("got %v, with task trees from %d on", idle, e.Calls.Tasks)
	}
}

// The three questions and the written rows take different routes, which have to meet. Threads are dealt to processes
// at random, so that masters lie far from their workers and teams differ in size.
func TestAllRoutesGiveTheSameValues(t *testing.T) {
	random, stored := rand.New(rand.NewPCG(1, 2)), hybrid(1500, 3)
	system := &stored.System
	dealt := slices.Clone(system.Locations)
	var some arrow.Set
	for id := range system.Everywhere().All() {
		if system.Locations[id] = dealt[random.IntN(len(dealt))]; random.IntN(3) > 0 {
			some = some.Append(id, id+1)
		}
	}
	system.Order = nil
	system.Link(system.Parent)
	time, visits := make([]float64, 5*len(dealt)), make([]int64, 5*len(dealt))
	for i := range time {
		time[i], visits[i] = random.Float64(), random.Int64N(2)
	}
	cubetest.AddMetric(stored, "", "time", time...)
	cubetest.AddMetric(stored, "", "visits", visits...)
	e := apply(t, stored)
	rows, err := remap.Storable(e, true)
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range e.Metrics.Visible() {
		name := e.Metrics.List[id].Name
		selection, written := selectMetric(t, e, name), selectMetric(t, rows, name)
		selection.Locations, written.Locations = some, some
		byCall, writtenByCall := ask(t, e.ByCall, selection), ask(t, rows.ByCall, written)
		for slot := range int32(e.Calls.Slots()) {
			selection.Calls = []arrow.Term{{Index: slot, Weight: 1}}
			byLocation, sum := ask(t, e.ByLocation, selection), 0.0
			for location := range some.All() {
				sum += byLocation[location]
			}
			routes := []float64{byCall[slot], writtenByCall[slot], sum, ask(t, cube.Selection.Total, selection)[0]}
			if !(slices.Max(routes)-slices.Min(routes) <= 1e-12*math.Max(1, sum)) {
				t.Errorf("%s in slot %d: %v", name, slot, routes)
			}
		}
	}
}
