package tau

import (
	"slices"

	"cubist/cube"
)

// TAU keeps only the innermost frames of a path, two by default. The row "f => g" then says what g took when f called
// it, but not who had called f. If f has one caller, the row goes there. If it has several, dividing g's time among
// them would invent numbers. So the row goes below a further call of f, marked as shared, under the deepest call that
// all ways to f pass through: its dominator. That call and all above it get their exact inclusive values.

// sharedSite marks a call that stands for several others.
var sharedSite = cube.CallSite{Line: -1, Parameters: []cube.Parameter{{Key: "callers", Value: "several"}}}

// A treeBuilder makes a call tree in which every parent precedes its children.
type treeBuilder struct {
	parent, region []cube.ID
	shared         []cube.ID
	byKey          map[callKey]cube.ID
}

type callKey struct {
	parent, region cube.ID
	shared         bool
}

// descend returns the call that some frames lead to from a parent, and adds those that are new.
func (b *treeBuilder) descend(parent cube.ID, frames []cube.ID, shared bool) cube.ID {
	for i, region := range frames {
		k := callKey{parent, region, shared && i == 0}
		call, ok := b.byKey[k]
		if !ok {
			call = cube.ID(len(b.parent))
			b.byKey[k], b.parent, b.region = call, append(b.parent, parent), append(b.region, region)
			if k.shared {
				b.shared = append(b.shared, call)
			}
		}
		parent = call
	}
	return parent
}

// callTree places each of the rows, and sets its call.
func (p *paths) callTree(rows []*path) cube.Calls {
	b := &treeBuilder{byKey: map[callKey]cube.ID{}}
	timed := slices.DeleteFunc(slices.Clone(rows), func(row *path) bool { return row.sampled != nil })
	if slices.ContainsFunc(timed, func(row *path) bool { return !p.startsAtRoot(row) }) {
		b.placeCutPaths(timed)
	} else {
		for _, row := range timed {
			row.call = b.descend(cube.None, row.frames, false)
		}
	}
	timers := p.locator(timed)
	for _, row := range rows {
		if row.sampled != nil {
			inside := timers(row.frames)
			if inside == cube.None {
				inside = b.descend(cube.None, row.frames, false)
			}
			row.call = b.descend(inside, row.sampled, false)
		}
	}

	position, parent := cube.DepthFirst(b.parent)
	region := make([]cube.ID, len(parent))
	for call, at := range position {
		region[at] = b.region[call]
	}
	calls := cube.NewCalls(parent, region)
	for _, call := range b.shared {
		calls.Sites[position[call]] = new(sharedSite)
	}
	for _, row := range rows {
		row.call = position[row.call]
	}
	return calls
}

// startsAtRoot reports whether the frames above a row's last are a row as well, and so on up to a root.
func (p *paths) startsAtRoot(row *path) bool {
	if row.alone() {
		return true
	}
	above := p.timed(row.frames[:len(row.frames)-1])
	return above != nil && above.placed
}

// locator returns a function that finds the call of some frames: that of their row, or else the only call of their
// innermost timer. It returns [cube.None] if there is neither.
func (p *paths) locator(rows []*path) func(frames []cube.ID) cube.ID {
	only := map[cube.ID]*path{}
	for _, row := range rows {
		if _, several := only[row.region()]; several {
			only[row.region()] = nil
		} else {
			only[row.region()] = row
		}
	}
	return func(frames []cube.ID) cube.ID {
		row := p.timed(frames)
		if (row == nil || !row.placed) && len(frames) > 0 {
			row = only[frames[len(frames)-1]]
		}
		if row == nil {
			return cube.None
		}
		return row.call
	}
}

// placeCutPaths places rows that may have lost their outermost frames. It works on a graph in which a row leads to the
// context that its callees name, and a context to the rows of those callees.
func (b *treeBuilder) placeCutPaths(rows []*path) {
	depth := 0
	for _, row := range rows {
		depth = max(depth, len(row.frames))
	}
	// Node 0 is the empty context of the roots. The rows follow, and then the other contexts.
	next, frames := make([][]int32, 1+len(rows)), make([][]cube.ID, 1+len(rows))
	contexts := map[string]int32{"": 0}
	for i, row := range rows {
		above := row.frames[:len(row.frames)-1]
		context, ok := contexts[key(above)]
		if !ok {
			context = int32(len(next))
			contexts[key(above)], next, frames = context, append(next, nil), append(frames, above)
		}
		next[context] = append(next[context], int32(1+i))
	}
	for i, row := range rows {
		if context, ok := contexts[key(row.frames[max(0, len(row.frames)-depth+1):])]; ok {
			next[1+i] = []int32{context}
		}
	}
	isRow := func(node int32) bool { return node > 0 && int(node) <= len(rows) }
	order, dominator, entered := dominators(next, func(node int32) bool { return !isRow(node) })
	call := make([]cube.ID, len(next))
	call[0] = cube.None
	for _, node := range order[1:] {
		switch above := dominator[node]; {
		case isRow(node):
			row := rows[node-1]
			call[node] = b.descend(call[above], row.frames[len(row.frames)-1:], false)
			row.call = call[node]
		case isRow(above):
			call[node] = call[above]
		default:
			call[node] = b.descend(call[above], frames[node], !entered[node])
		}
	}
}
