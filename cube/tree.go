package cube

import (
	"iter"

	"cubist/arrow"
)

// An ID is a node's position in the depth-first order of its tree, or an index into a list.
type ID = int32

// None is the parent of a root.
const None ID = -1

// A Tree is a forest in depth-first order. A parent precedes its children, and the subtree of n is the nodes from n up
// to End[n], so no walk needs recursion.
type Tree struct {
	Parent []ID
	End    []ID
	Depth  []int32
}

// NewTree completes a forest from the parents of its nodes, which must be in depth-first order.
func NewTree(parent []ID) Tree {
	t := Tree{Parent: parent, End: make([]ID, len(parent)), Depth: make([]int32, len(parent))}
	for n, p := range parent {
		if p != None {
			t.Depth[n] = t.Depth[p] + 1
		}
	}
	for n := t.Len() - 1; n >= 0; n-- {
		t.End[n] = max(t.End[n], n+1)
		if p := parent[n]; p != None {
			t.End[p] = max(t.End[p], t.End[n])
		}
	}
	return t
}

// Len returns the number of nodes.
func (t *Tree) Len() ID { return ID(len(t.Parent)) }

// IsLeaf reports whether n has no children.
func (t *Tree) IsLeaf(n ID) bool { return t.End[n] == n+1 }

// Contains reports whether n is top or lies below it.
func (t *Tree) Contains(top, n ID) bool { return top <= n && n < t.End[top] }

// Subtree returns n and everything below it.
func (t *Tree) Subtree(n ID) arrow.Set { return arrow.Span(n, t.End[n]) }

// Children yields the children of n, or the roots for [None].
func (t *Tree) Children(n ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		end := t.Len()
		if n != None {
			end = t.End[n]
		}
		for child := n + 1; child < end; child = t.End[child] {
			if !yield(child) {
				return
			}
		}
	}
}

// Root returns the root above n.
func (t *Tree) Root(n ID) ID {
	for t.Parent[n] != None {
		n = t.Parent[n]
	}
	return n
}
