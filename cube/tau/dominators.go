package tau

import "slices"

// dominators returns the nodes of a graph with each after its immediate dominator, and that dominator. The graph starts
// at node 0. Where that leads to only a part of it, node 0 is given edges to nodes that may start another part, and
// those are marked as entered.
//
// It is the iteration of Cooper, Harvey and Kennedy.
func dominators(next [][]int32, mayStart func(node int32) bool) (order, dominator []int32, entered []bool) {
	previous := make([][]int32, len(next))
	for from, targets := range next {
		for _, to := range targets {
			previous[to] = append(previous[to], int32(from))
		}
	}
	w := walk{next: next, seen: make([]bool, len(next))}
	w.from(0)
	w.finished, entered = w.finished[:len(w.finished)-1], make([]bool, len(next))
	for _, inCycles := range []bool{false, true} {
		for node := range int32(len(next)) {
			if !w.seen[node] && mayStart(node) && (inCycles || previous[node] == nil) {
				previous[node], entered[node] = append(previous[node], 0), true
				w.from(node)
			}
		}
	}
	order = append(w.finished, 0)
	slices.Reverse(order)
	rank := make([]int, len(next))
	for i, node := range order {
		rank[node] = i
	}

	const unknown = -1
	dominator = slices.Repeat([]int32{unknown}, len(next))
	dominator[0] = 0
	for changed := true; changed; {
		changed = false
		for _, node := range order[1:] {
			common := int32(unknown)
			for _, other := range previous[node] {
				if dominator[other] == unknown {
					continue
				}
				for common != unknown && common != other {
					if rank[common] > rank[other] {
						common = dominator[common]
					} else {
						other = dominator[other]
					}
				}
				common = other
			}
			changed, dominator[node] = changed || dominator[node] != common, common
		}
	}
	return order, dominator, entered
}

// A walk lists nodes in depth-first postorder. It takes the last edge first, so that the reverse has them in order.
type walk struct {
	next     [][]int32
	seen     []bool
	finished []int32
}

func (w *walk) from(start int32) {
	type visit struct {
		node int32
		left []int32
	}
	w.seen[start] = true
	for stack := []visit{{start, w.next[start]}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if len(top.left) == 0 {
			w.finished, stack = append(w.finished, top.node), stack[:len(stack)-1]
			continue
		}
		node := top.left[len(top.left)-1]
		if top.left = top.left[:len(top.left)-1]; !w.seen[node] {
			w.seen[node], stack = true, append(stack, visit{node, w.next[node]})
		}
	}
}
