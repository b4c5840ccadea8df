package cube

// DepthFirst sorts a forest in which every parent precedes its children. It returns the new position of each node, and
// the parent of the node at each position. Siblings keep their order.
func DepthFirst(parent []ID) (position, sortedParent []ID) {
	size := make([]int32, len(parent))
	for n := len(parent) - 1; n >= 0; n-- {
		if size[n]++; parent[n] != None {
			size[parent[n]] += size[n]
		}
	}
	position, sortedParent = make([]ID, len(parent)), make([]ID, len(parent))
	nextChild, nextRoot := make([]ID, len(parent)), ID(0)
	for n, p := range parent {
		next, above := &nextRoot, None
		if p != None {
			next, above = &nextChild[p], position[p]
		}
		position[n], sortedParent[*next], nextChild[n] = *next, above, *next+1
		*next += size[n]
	}
	return position, sortedParent
}
