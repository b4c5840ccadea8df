package waits

import (
	"slices"

	"cubist/measure/waits/internal/paged"
)

// heirs passes costs on to ranges of waits, and says when a wait has inherited all that it will.
//
// It is a segment tree over the waits. A range takes a few of its nodes, however long it is. A node that expects
// nothing more hands what it has to its two children, and a leaf that expects nothing more is ready.
type heirs struct {
	nodes    paged.List[heirNode] // the root is 1, and the leaves are the second half
	legacies paged.List[legacy]
	free     int32 // the first unused legacy
	// Waits are taken in sorted batches, since neighbours need the same memory.
	batch, ready []int32
}

type heirNode struct {
	expected int32 // ranges, and the parent
	legacy   int32 // the first of a list
}

// A legacy is a cost for each tick of an heir's own wait. They are numbered from 1.
type legacy struct {
	factor float64
	next   int32
	metric metric
}

// propagating is the legacy of which the largest counts, not the sum.
const propagating = propagatingLateSender

func (h *heirs) reset(waits int32) {
	*h = heirs{}
	h.nodes.Extend(2 * waits)
	h.legacies.Append(legacy{})
}

// cover calls visit with the nodes that make up a range.
func (h *heirs) cover(waits span, visit func(node int32)) {
	n := h.nodes.Len() / 2
	for from, to := waits.from+n, waits.to+n; from < to; from, to = (from+1)/2, to/2 {
		if from&1 != 0 {
			visit(from)
		}
		if to&1 != 0 {
			visit(to - 1)
		}
	}
}

// expect announces a bequest.
func (h *heirs) expect(waits span) { h.cover(waits, func(node int32) { h.nodes.At(node).expected++ }) }

// open follows the last announcement.
func (h *heirs) open() {
	if h.nodes.Len() > 0 {
		h.ready = make([]int32, 0, h.nodes.Len()/2)
		h.release(1)
	}
}

// bequeath fulfils an announcement.
func (h *heirs) bequeath(waits span, legacies []legacy) {
	h.cover(waits, func(node int32) {
		for _, l := range legacies {
			h.give(node, l)
		}
		h.release(node)
	})
}

func (h *heirs) give(node int32, l legacy) {
	first := &h.nodes.At(node).legacy
	for i := *first; i != 0; i = h.legacies.At(i).next {
		if had := h.legacies.At(i); had.metric == l.metric {
			if l.metric == propagating {
				had.factor = max(had.factor, l.factor)
			} else {
				had.factor += l.factor
			}
			return
		}
	}
	if l.next = *first; h.free == 0 {
		*first = h.legacies.Append(l)
		return
	}
	*first, h.free = h.free, h.legacies.At(h.free).next
	*h.legacies.At(*first) = l
}

// release counts down. The parent's release is not announced, so a node is done at -1.
func (h *heirs) release(node int32) {
	if h.nodes.At(node).expected--; h.nodes.At(node).expected != -1 {
		return
	}
	if wait := node - h.nodes.Len()/2; wait >= 0 {
		h.ready = append(h.ready, wait)
		return
	}
	h.collect(node, func(l legacy) {
		h.give(2*node, l)
		h.give(2*node+1, l)
	})
	h.release(2 * node)
	h.release(2*node + 1)
}

func (h *heirs) collect(node int32, take func(legacy)) {
	for first := &h.nodes.At(node).legacy; *first != 0; {
		l := *h.legacies.At(*first)
		h.legacies.At(*first).next, h.free, *first = h.free, *first, l.next
		take(l)
	}
}

func (h *heirs) anyReady() bool { return len(h.batch)+len(h.ready) > 0 }

// takeReady returns up to so many waits, which are valid until the next call.
func (h *heirs) takeReady(most int) (waits []int32) {
	if len(h.batch) == 0 {
		h.batch, h.ready = h.ready, h.batch
		slices.Sort(h.batch)
	}
	rest := max(0, len(h.batch)-most)
	h.batch, waits = h.batch[:rest], h.batch[rest:]
	return waits
}

// inherit hands over what a ready wait has been left.
func (h *heirs) inherit(wait int32, take func(legacy)) { h.collect(wait+h.nodes.Len()/2, take) }

// force makes all waits ready that are not yet. Only a trace in which waits cause each other has any at the end.
func (h *heirs) force() {
	for node := int32(1); node < h.nodes.Len(); node++ {
		if h.nodes.At(node).expected >= 0 {
			h.nodes.At(node).expected = 0
			h.release(node)
		}
	}
}
