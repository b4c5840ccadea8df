package algebra

import "cubist/cube"

// count returns the mapping that leaves n IDs as they are.
func count(n cube.ID) []cube.ID {
	ids := make([]cube.ID, n)
	for i := range ids {
		ids[i] = cube.ID(i)
	}
	return ids
}

// mapped looks up an ID that may be [cube.None].
func mapped(to []cube.ID, id cube.ID) cube.ID {
	if id == cube.None {
		return cube.None
	}
	return to[id]
}

func renumber(ids, to []cube.ID) {
	for i, id := range ids {
		ids[i] = mapped(to, id)
	}
}

// invert returns, for each of n IDs, the last one that is mapped to it, or [cube.None].
func invert(to []cube.ID, n int) []cube.ID {
	from := make([]cube.ID, n)
	for i := range from {
		from[i] = cube.None
	}
	for i, id := range to {
		if id != cube.None {
			from[id] = cube.ID(i)
		}
	}
	return from
}
