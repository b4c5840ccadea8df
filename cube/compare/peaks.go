package compare

import (
	"fmt"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
)

// largestProcess is the values that some metrics have on whichever process has the most.
type largestProcess struct {
	e       *cube.Experiment
	metrics []cube.MetricTerm
}

// peakOf returns the selection whose values are those of its largest process. They are cached as a metric's are.
func (r *run) peakOf(own cube.Selection) cube.Selection {
	var key strings.Builder
	for _, term := range own.Metrics {
		fmt.Fprintf(&key, "%p %g ", term.Metric, term.Weight)
	}
	values, _ := r.peaks.LoadOrStore(key.String(), cube.Cached(largestProcess{r.Experiment, own.Metrics}))
	own.Metrics = []cube.MetricTerm{{Metric: &cube.Metric{Kind: cube.Float, Values: values.(cube.Values)}, Weight: 1}}
	return own
}

func vectorOf(numbers []float64) arrow.Vector {
	return arrow.Vector{Len: len(numbers), Lanes: []arrow.Lane{{Op: arrow.Sum, Values: numbers}}}
}

// ByCall implements [cube.Values].
func (l largestProcess) ByCall(locations arrow.Set) (arrow.Vector, error) {
	peaks, err := l.of(locations, l.e.Calls.Slots(), func(byCall *cube.Series) *cube.Series { return byCall })
	return vectorOf(peaks), err
}

// ByLocation implements [cube.Values].
func (l largestProcess) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	numbers, err := numbersOf(l.e.ByLocation(cube.Selection{Metrics: l.metrics, Calls: calls}))
	return vectorOf(numbers), err
}

// Total implements [cube.Values].
func (l largestProcess) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	byLocation, err := l.ByLocation(calls)
	if err != nil {
		return arrow.Vector{}, err
	}
	system, values := &l.e.System, byLocation.Lanes[0].Values
	sums, selected := make([]float64, system.Len()), make([]bool, system.Len())
	for id := range locations.All() {
		group := system.Locations[id].Group
		sums[group], selected[group] = sums[group]+values[id], true
	}
	peak := arrow.Max.Neutral()
	for group, sum := range sums {
		if selected[group] {
			peak = max(peak, sum)
		}
	}
	return vectorOf([]float64{peak}), nil
}

// of returns the peak of each of n items that the call tree's values are regrouped into.
func (l largestProcess) of(locations arrow.Set, n int, regroup func(*cube.Series) *cube.Series) ([]float64, error) {
	const mostJobs = 16
	var processes []arrow.Set
	system := &l.e.System
	for node := range system.Len() {
		if !system.Nodes[node].Group {
			continue
		}
		var own arrow.Set
		for _, r := range arrow.SetOf(system.Below(node)...) {
			own = append(own, locations.Within(r.From, r.To)...)
		}
		if own != nil {
			processes = append(processes, own)
		}
	}
	type result struct {
		peaks []float64
		err   error
	}
	peaks := slices.Repeat([]float64{arrow.Max.Neutral()}, n)
	for _, part := range arrow.Split(len(processes), 1+len(processes)/mostJobs, func(from, to int) result {
		peaks := slices.Clone(peaks)
		for _, process := range processes[from:to] {
			byCall, err := l.e.ByCall(cube.Selection{Metrics: l.metrics, Locations: process})
			if err != nil {
				return result{err: err}
			}
			arrow.Max.Into(peaks, regroup(byCall).Numbers(), 1)
		}
		return result{peaks: peaks}
	}) {
		if part.err != nil {
			return nil, part.err
		}
		arrow.Max.Into(peaks, part.peaks, 1)
	}
	return peaks, nil
}
