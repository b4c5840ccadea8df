package sample

import (
	"fmt"
	"math"
	"testing"

	"cubist/arrow"
	"cubist/cube"
)

// A Cell names a value by what stays the same from run to run.
type Cell struct {
	Metric       string
	Path         string // such as "main/solve"
	Rank, Thread int32
}

// A Value is a number, and its components if it has any.
type Value struct {
	Number     float64
	Components string
}

// Paths returns the name of each call path. One that repeats a sibling's gets a mark.
func Paths(e *cube.Experiment) []string {
	paths, taken := make([]string, e.Calls.Len()), map[string]bool{}
	for call, parent := range e.Calls.Parent {
		path := e.Regions[e.Calls.Region[call]].Name
		if parent != cube.None {
			path = paths[parent] + "/" + path
		}
		for taken[path] {
			path += "'"
		}
		paths[call], taken[path] = path, true
	}
	return paths
}

// Cells returns every exclusive value, as views would get it. An undefined number is 0 with the components "undefined".
func Cells(t testing.TB, e *cube.Experiment) map[Cell]Value {
	t.Helper()
	values, paths := map[Cell]Value{}, Paths(e)
	for id, m := range e.Metrics.List {
		selection := e.Select(e.Metrics.Whole(cube.ID(id)))
		for call, path := range paths {
			selection.Calls = []arrow.Term{e.Calls.Term(cube.ID(call), false)}
			series, err := e.ByLocation(selection)
			if err != nil {
				t.Fatal(err)
			}
			for id, location := range e.System.Locations {
				v := Value{series.At(cube.ID(id)), series.Describe(cube.ID(id))}
				if math.IsNaN(v.Number) {
					v = Value{Components: "undefined"}
				}
				values[Cell{m.Name, path, e.System.Nodes[location.Group].Rank, location.Rank}] = v
			}
		}
	}
	return values
}

// Equal fails the test at the first difference between two maps.
func Equal[K, V comparable](t testing.TB, got, want map[K]V) {
	t.Helper()
	show := func(values map[K]V, key K) string {
		if v, ok := values[key]; ok {
			return fmt.Sprint(v)
		}
		return "nothing"
	}
	for _, keys := range []map[K]V{want, got} {
		for key := range keys {
			a, hasA := got[key]
			if b, hasB := want[key]; a != b || hasA != hasB {
				t.Fatalf("%v: got %s, want %s", key, show(got, key), show(want, key))
			}
		}
	}
}
