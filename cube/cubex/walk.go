package cubex

import "cubist/cube"

// A row's number is a position in a walk of the call tree, and each type of metric has its own walk. That of exclusive
// metrics is the depth-first order itself.

// inclusiveWalk lists each root, and then the children of each of its call paths in turn. It is not breadth-first.
func inclusiveWalk(tree *cube.Tree) []cube.ID {
	walk := make([]cube.ID, 0, tree.Len())
	for call, parent := range tree.Parent {
		if parent == cube.None {
			walk = append(walk, cube.ID(call))
		}
		for child := range tree.Children(cube.ID(call)) {
			walk = append(walk, child)
		}
	}
	return walk
}

// definitionWalk lists the call paths by their ids, the order of definition, which SIMPLE metrics use.
func definitionWalk(calls *cube.Calls) []cube.ID {
	walk := make([]cube.ID, calls.Len())
	for call, id := range calls.Number {
		walk[id] = cube.ID(call)
	}
	return walk
}

// ascending returns the numbers from 0 up to n.
func ascending(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
