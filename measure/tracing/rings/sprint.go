//go:build linux && amd64 && cgo

package rings

import (
	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// sprint translates the most frequent events for as long as they come: visits of plain nodes, each a child of the one
// before, and messages. It returns where it has stopped. Only the nodes that are then still open get frames.
func (t *track) sprint(at, end uint64) uint64 {
	last := len(t.stack) - 1
	d, ready := t.writer.Draft()
	if !ready || last < 0 || t.stack[last].waiting || t.stack[last].implied || t.early {
		return at
	}
	words, nodes, era, limit := t.ring.words, t.nodes, t.era, t.cut.time
	base := t.stack[last].node
	top := base
	for at < end && d.HasRoom() {
		word := words[at%ringWords]
		tag, index, time := word%(1<<tagBits), word%(1<<timeShift)>>tagBits, era|otf2.Time(word>>timeShift)
		if time > limit {
			break
		}
		if tag == tagLeave && int32(index) == top && top != base {
			n := &nodes[index]
			d, top, at = d.At(time).Visit(otf2.Leave, n.code), n.parent, at+1
		} else if tag == tagEnter && index < uint64(len(nodes)) && nodes[index].plain && nodes[index].parent == top {
			n := &nodes[index]
			d, at = d.At(time).Visit(otf2.Enter, n.code), at+1
			// Half of all visits or more have nothing inside them.
			next := words[at%ringWords]
			if left := era | otf2.Time(next>>timeShift); (next^word)%(1<<timeShift) == tagEnter^tagLeave && at < end && left <= limit {
				d, at = d.At(left).Visit(otf2.Leave, n.code), at+1
			} else {
				top, n.entered = int32(index), time
			}
		} else if kind := kindOf(word); tag == tagRecord && (kind == recordSend || kind == recordReceive) {
			// These are the fields of a record, two in each word.
			first, second, bytes := words[(at+1)%ringWords], words[(at+2)%ringWords], uint64(0)
			if lengthOf(word) > 2 {
				bytes = words[(at+3)%ringWords]
			}
			comm, request := tracing.CommID(uint32(second)%tracing.MaxScope), uint32(second>>32)
			d = d.At(time).Message(messageKinds[kind][min(request, 1)], int32(first), comm, uint32(first>>32), bytes, request)
			at += 1 + lengthOf(word)
		} else {
			break
		}
	}
	t.writer.Adopt(d)
	t.time = max(t.time, d.Time())
	t.addFrames(base, top)
	return at
}

// addFrames opens the nodes from below base down to top.
func (t *track) addFrames(base, top int32) {
	if top != base {
		t.addFrames(base, t.nodes[top].parent)
		t.addFrame(top, t.nodes[top].entered)
	}
}
