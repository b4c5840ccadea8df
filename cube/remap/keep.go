package remap

import (
	"slices"

	"cubist/cube"
	"cubist/cube/cells"
)

// keptIdle names the hidden metric that holds idle time where the call tree no longer tells it.
const keptIdle = "idle_threads_before_pruning"

// KeepIdleThreads returns the experiment with its idle time stored, so that remapping gives the same totals after its
// parallel regions have been pruned.
func KeepIdleThreads(e *cube.Experiment) (*cube.Experiment, error) {
	remapped, err := Apply(e)
	if err != nil || IsResolved(e) || !isComputedIdle(e, remapped) {
		return e, err
	}
	rows, err := cells.Tabulate(remapped, visible(remapped, "omp_idle_threads"))
	kept := new(*e)
	kept.Metrics = cube.Metrics{
		Tree: cube.NewTree(append(slices.Clone(e.Metrics.Parent), cube.None)),
		List: append(slices.Clone(e.Metrics.List), &cube.Metric{
			Name: keptIdle, Title: "Idle threads before pruning", Unit: "sec", Type: cube.Exclusive, Kind: cube.Float,
			Ghost: true, Values: rows,
		}),
	}
	return kept, err
}

func isComputedIdle(e, remapped *cube.Experiment) bool {
	idle := visible(remapped, "omp_idle_threads")
	return idle != nil && visible(e, idle.Name) == nil && !idle.Type.Derived() && !isEmpty(idle.Values)
}

// IsResolved reports whether an experiment stores what remapping would work out. Its values then go together only with
// those of remapped experiments.
func IsResolved(e *cube.Experiment) bool {
	return isRemapped(e) || e.Metrics.Find(keptIdle) != cube.None
}
