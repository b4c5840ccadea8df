//go:build linux && amd64 && cgo

package collect

import "slices"

// A span is what is known of a node's inclusive time, in ticks.
type span struct {
	host     int32   // as in path
	measured float64 // what is certain
	guessed  float64 // what untimed visits are thought to add
}

// apportion returns each node's exclusive time, and how much of its inclusive time is an estimate. Measured times stay
// as they are. Estimates shrink together until they fit into what their host has left.
func apportion(spans []span) (exclusive, estimated []float64) {
	n := len(spans)
	least, wanted := make([]float64, n), make([]float64, n) // of each node
	taken, asked := make([]float64, n), make([]float64, n)  // by its children: for certain, and beyond that
	for i, s := range slices.Backward(spans) {
		least[i] = max(s.measured, taken[i])
		if s.guessed > 0 {
			wanted[i] = max(0, s.measured+s.guessed-least[i])
		}
		if s.host >= 0 {
			taken[s.host], asked[s.host] = taken[s.host]+least[i], asked[s.host]+wanted[i]
		}
	}
	exclusive, estimated = make([]float64, n), wanted
	granted := make([]float64, n) // the share of its children's estimates that a node has room for
	for i, s := range spans {
		if s.host >= 0 {
			estimated[i] *= granted[s.host]
		}
		room := least[i] + estimated[i] - taken[i]
		if exclusive[i] = max(0, room-asked[i]); asked[i] > 0 {
			granted[i] = min(1, room/asked[i])
		}
	}
	return exclusive, estimated
}

// spans reads the times of all nodes as of some moment.
func (p *process) spans(now int64) []span {
	spans := make([]span, len(p.paths))
	for i, path := range p.paths {
		if spans[i].host = -1; !path.timed {
			continue
		}
		n := &p.nodes[i]
		total, open := int64(n.ticks), 0.0
		if total < 0 {
			end := now
			if stopped := int64(p.threads[path.thread].stopped); stopped > 0 {
				end = min(end, stopped)
			}
			total, open = max(0, total+end), 1
		}
		spans[i] = span{host: path.host, measured: float64(total)}
		if untimed := float64(n.visits) - float64(n.timed) - open; untimed > 0 && n.mode != modeExcluded {
			each := float64(total) / max(1, float64(n.timed))
			if n.sampled > 0 {
				each = float64(n.sampled_ticks) / float64(n.sampled)
			}
			// Reading the clock makes a timed visit longer than an untimed one.
			spans[i].guessed = untimed * max(each-float64(p.timing_cost), each/8)
			spans[i].measured += float64(n.slow_ticks)
		}
	}
	return spans
}
