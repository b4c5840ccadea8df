// Package remap builds the metric hierarchy that analysts read from the few metrics that a profile stores.
//
// A specification is a tree of metrics, most of them CubePL formulas. Idle threads and imbalance compare locations with
// each other, so a specification only names them and this package computes them. Nothing is read until it is asked for.
package remap

import (
	"fmt"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubex"
)

// Apply returns the experiment under its remapped hierarchy, or e itself if there is nothing to remap. The result
// shares its trees, values and file with e, in which nothing changes.
func Apply(e *cube.Experiment) (*cube.Experiment, error) {
	switch {
	case e.Spec != "":
		return ApplySpec(e, e.Spec)
	case isRemapped(e) || !hasPlainTime(e):
		return e, nil
	}
	remapped := apply(e, standard(&e.Metrics))
	hideEmptyBranches(remapped, &e.Metrics)
	return remapped, nil
}

// ApplySpec is [Apply] with the text of a specification in place of the experiment's own.
func ApplySpec(e *cube.Experiment, text string) (*cube.Experiment, error) {
	spec, mirrors, err := cubex.ParseSpec(text)
	if err != nil {
		return nil, fmt.Errorf("remapping specification: %w", err)
	}
	if isRemapped(e) { // its time holds the idle threads already
		return e, nil
	}
	remapped := apply(e, spec)
	known := func(mirror string) bool { return slices.Contains(e.Mirrors, mirror) }
	remapped.Mirrors = slices.Concat(e.Mirrors, slices.DeleteFunc(mirrors, known))
	return remapped, nil
}

func isRemapped(e *cube.Experiment) bool { return e.Metrics.Find("execution") != cube.None }

// hasPlainTime reports whether an experiment has a time that nobody has broken down yet.
func hasPlainTime(e *cube.Experiment) bool {
	id := e.Metrics.Find("time")
	if id == cube.None || !e.Metrics.IsLeaf(id) || e.Metrics.Parent[id] != cube.None || e.Metrics.Hidden(id) {
		return false
	}
	time := e.Metrics.List[id]
	return !time.Type.Derived() && (time.Kind == cube.Float || time.Kind == cube.Statistic)
}

// apply takes over the metrics of spec.
func apply(e *cube.Experiment, spec cube.Metrics) *cube.Experiment {
	remapped := new(*e)
	remapped.Spec, remapped.Metrics = "", graft(e, spec)
	scope := cubepl.Initialize(remapped)
	team := newTeam(remapped)
	team.addIdleThreads()
	scope.Derive()
	// Imbalance is made of a derived metric, so a formula that reads it gets its values in a second round.
	readsImbalance := func(m *cube.Metric) bool { return strings.Contains(m.Formula.Expression, "::imbalance") }
	if team.addImbalance() && slices.ContainsFunc(remapped.Metrics.List, readsImbalance) {
		scope.Derive()
	}
	return remapped
}

// visible returns the metric with a name if it is switched on, and otherwise nil.
func visible(e *cube.Experiment, name string) *cube.Metric {
	if id := e.Metrics.Find(name); id != cube.None && !e.Metrics.List[id].Void {
		return e.Metrics.List[id]
	}
	return nil
}

// vacant returns a metric that the specification declares and that has no values yet, and otherwise nil.
func vacant(e *cube.Experiment, name string) *cube.Metric {
	if m := visible(e, name); m != nil && !m.Type.Derived() && m.Kind == cube.Float && isEmpty(m.Values) {
		return m
	}
	return nil
}
