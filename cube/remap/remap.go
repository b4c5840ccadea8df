// Package remap builds the metric hierarchy that analysts read from the few metrics that a profile stores.
package remap

import (
	"fmt"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubex"
)

// Apply returns the experiment under its remapped hierarchy, or e itself if there is nothing to remap.
func Apply(e *cube.Experiment) (*cube.Experiment, error) {
	if e.Spec == "" {
		return e, nil
	}
	metrics, _, err := cubex.ParseSpec(e.Spec)
	if err != nil {
		return nil, fmt.Errorf("remapping specification: %w", err)
	}
	remapped := new(*e)
	for _, m := range metrics.List {
		if id := e.Metrics.Find(m.Name); id != cube.None && !m.Type.Derived() {
			m.Kind, m.Values = e.Metrics.List[id].Kind, e.Metrics.List[id].Values
		} else if !m.Type.Derived() {
			m.Values = cube.Zeros(&e.Calls, m.Kind, len(e.System.Locations))
		}
	}
	remapped.Metrics, remapped.Spec = metrics, ""
	cubepl.Bind(remapped)
	return remapped, nil
}

// IsZero reports whether a metric and its sub-metrics are zero everywhere.
func IsZero(e *cube.Experiment, id cube.ID) bool {
	for below := id; below < e.Metrics.End[id]; below++ {
		if stored, ok := e.Metrics.List[below].Values.(*cube.Stored); !ok || len(stored.RowCall) > 0 {
			return false
		}
	}
	return true
}
