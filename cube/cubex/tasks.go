package cubex

import (
	"slices"

	"cubist/cube"
)

func isTaskRoot(region cube.Region) bool {
	return region.Name == "TASKS" && region.Role == "artificial"
}

// detachTasks makes a tree of its own from each TASKS child of a root, and moves it behind the program's trees.
// Score-P records a task both there and as a leaf where it ran, but the root's value counts it once.
func detachTasks(e *cube.Experiment) {
	old := e.Calls
	if !slices.ContainsFunc(e.Regions, isTaskRoot) {
		return
	}
	var program, tasks []cube.ID
	for call := cube.ID(0); call < old.Len(); {
		if old.Depth[call] == 1 && isTaskRoot(e.Regions[old.Region[call]]) {
			for end := old.End[call]; call < end; call++ {
				tasks = append(tasks, call)
			}
			continue
		}
		program = append(program, call)
		call++
	}
	if tasks == nil {
		return
	}
	position := append(program, tasks...)
	moved := make([]cube.ID, old.Len())
	parent, region, number := make([]cube.ID, old.Len()), make([]cube.ID, old.Len()), make([]int32, old.Len())
	for call, from := range position {
		moved[from], parent[call] = cube.ID(call), cube.None
		region[call], number[call] = old.Region[from], old.Number[from]
		if p := old.Parent[from]; p != cube.None && (call < len(program) || old.Depth[from] > 1) {
			parent[call] = moved[p]
		}
	}
	e.Calls = cube.NewCalls(parent, region)
	e.Calls.Tasks, e.Calls.Number, e.Calls.Position = cube.ID(len(program)), number, position
	for from, site := range old.Sites {
		e.Calls.Sites[moved[from]] = site
	}
	for _, stored := range storedValues(e) {
		for row, from := range stored.RowCall {
			stored.RowCall[row] = moved[from]
		}
	}
}
