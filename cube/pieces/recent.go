package pieces

import (
	"slices"

	"cubist/cube"
)

// Clone returns the piece as it is now, which later updates leave alone.
func (p *Piece) Clone() *Piece {
	clone := *p
	clone.values = make(map[row][]float64, len(p.values))
	for key, values := range p.values {
		clone.values[key] = slices.Clone(values)
	}
	return &clone
}

// Sum returns the total of a metric over all threads and calls.
func (p *Piece) Sum(metric int32) (sum float64) {
	for key, values := range p.values {
		if key.metric == metric {
			for _, v := range values {
				sum += v
			}
		}
	}
	return sum
}

// AssembleSince returns what has been added to a run. Earlier holds what each of its pieces was, or nil for a new one.
// Trees and their numbering are those of [Run.Assemble], and so are minima and maxima, which have no difference.
func (r Run) AssembleSince(earlier Run) *cube.Experiment {
	e := r.Assemble()
	a := &assembly{Experiment: &cube.Experiment{}, members: r.Members()}
	a.buildSystem()
	a.buildCalls()
	added := map[*Piece]*Piece{}
	for i, piece := range r {
		added[piece] = piece.without(earlier[i])
		a.callOf[added[piece]] = a.callOf[piece]
	}
	for i := range a.members {
		a.members[i].Piece = added[a.members[i].Piece]
	}
	for _, piece := range r {
		for _, metric := range piece.Metrics {
			id := e.Metrics.Find(metric.Name)
			if id != cube.None && metric.Kind.Adds() && a.Metrics.Find(metric.Name) == cube.None {
				a.addMetric(metric, func(values []float64) { a.gather(metric, values) })
				e.Metrics.List[id] = a.Metrics.List[a.Metrics.Len()-1]
			}
		}
	}
	e.Traffic = earlier.takeTrafficFrom(e.Traffic)
	return e
}

func (p *Piece) without(earlier *Piece) *Piece {
	if earlier == nil {
		return p
	}
	// Times that stand still drift by less than this, as the collector learns the speed of the clock.
	const drift = 1e-4
	added := p.Clone()
	for key, values := range added.values {
		before, kind := earlier.values[key], p.Metrics[key.metric].Kind
		for call := range min(len(values), len(before)) {
			values[call] = kind.Growth(before[call], values[call])
			visits := Cell{key.process, key.thread, Visits, int32(call)}
			if kind == Duration && values[call] < drift && p.Value(visits) == earlier.Value(visits) {
				values[call] = 0
			}
		}
	}
	return added
}

// takeTrafficFrom lessens later flows by those of the run.
func (r Run) takeTrafficFrom(later []cube.Flow) []cube.Flow {
	type pair struct{ from, to int32 }
	sent := map[pair]cube.Flow{}
	for _, m := range slices.DeleteFunc(slices.Clone(r), func(p *Piece) bool { return p == nil }).Members() {
		for _, f := range m.Traffic {
			sum := sent[pair{f.From, f.To}]
			sent[pair{f.From, f.To}] = cube.Flow{Messages: sum.Messages + f.Messages, Bytes: sum.Bytes + f.Bytes}
		}
	}
	for i := range later {
		// Programs that ran one after the other have a flow each for the same pair.
		f := &later[i]
		before := sent[pair{f.From, f.To}]
		messages, bytes := min(f.Messages, before.Messages), min(f.Bytes, before.Bytes)
		f.Messages, f.Bytes = f.Messages-messages, f.Bytes-bytes
		sent[pair{f.From, f.To}] = cube.Flow{Messages: before.Messages - messages, Bytes: before.Bytes - bytes}
	}
	return later
}
