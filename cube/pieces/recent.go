package pieces

import (
	"slices"

	"cubist/cube"
)

// GlimpseSince returns what has been added to a run. Earlier holds what each of its pieces was, or nil for a new one.
// Trees and their numbering are those of [Run.Glimpse], and so are minima and maxima, which have no difference.
func (r Run) GlimpseSince(earlier Run) *cube.Experiment {
	was := map[*Piece]*Piece{}
	for i, piece := range r {
		was[piece] = earlier[i]
	}
	e := r.assemble(false, func(p *Piece, metric int32) grid { return p.growth(was[p], metric) })
	e.Traffic = earlier.takeTrafficFrom(e.Traffic)
	return e
}

// growth returns what has been added to a metric since an earlier state.
func (p *Piece) growth(earlier *Piece, metric int32) (added grid) {
	if earlier == nil || !within(metric, min(len(p.Metrics), len(earlier.Metrics))) || !p.Metrics[metric].Kind.Adds() {
		return p.grid(metric)
	}
	// Times that stand still drift by less than this, as the collector learns the speed of the clock.
	const drift = 1e-4
	kind, before := p.Metrics[metric].Kind, earlier.valuesIn(p.columns)
	for number := range p.values[metric] {
		now, then := p.values[metric].page(number), before[metric].page(number)
		if now == then {
			continue
		}
		cells, visits, visitsThen := new(page), p.values[Visits].page(number), before[Visits].page(number)
		for i := range cells {
			if v := kind.Growth(then[i], now[i]); kind != Duration || v >= drift || visits[i] != visitsThen[i] {
				cells[i] = v
			}
		}
		added = added.with(number, cells)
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
