package waits

import (
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/mesh"
)

// activity is a location's time in a call path without its waits.
func (p *partition) activity(call callID, l otf2.LocationID) float64 {
	spent := p.table.values(time, call)
	if spent == nil {
		return 0
	}
	if waits := p.table.values(inactive, call); waits != nil {
		return max(0, spent[l-p.table.first]-waits[l-p.table.first])
	}
	return spent[l-p.table.first]
}

// findImpact compares each location's work with the critical path, and charges the time that it has to spare to the
// call paths of which the path has more.
func (p *partition) findImpact() {
	p.discountTails()
	path, length := make([]float64, len(p.calls.nodes)), 0.0
	for call := range path {
		for _, ticks := range p.table.values(criticalPath, callID(call)) {
			path[call] += ticks
		}
	}
	path = mesh.Sum(p.peer, path)
	for _, ticks := range path {
		length += ticks
	}

	// A location has some time to spare, and lacks so much of the path. Then the same for what it never executes.
	type balance struct{ spare, lacking, foreignSpare, foreign float64 }
	balances := make([]balance, len(p.locations))
	p.eachActivity(path, func(call callID, i int, onPath, own float64) {
		b, l := &balances[i], p.locations[i].id
		p.table.add(activityImpact, call, l, min(onPath, own))
		p.table.add(nonCriticalActivity, call, l, max(0, own-onPath))
		if b.spare, b.lacking = b.spare-own, b.lacking+max(0, onPath-own); p.executes(call, i) {
			b.foreignSpare -= max(onPath, own)
		} else {
			b.foreign += onPath
		}
	})
	impact, foreignImpact := make([]float64, len(path)), make([]float64, len(path))
	p.eachActivity(path, func(call callID, i int, onPath, own float64) {
		b := &balances[i]
		if onPath > own {
			impact[call] += (length + b.spare) * (onPath - own) / b.lacking
		}
		if onPath > 0 && !p.executes(call, i) {
			foreignImpact[call] += (length + b.foreignSpare) * onPath / b.foreign
		}
	})
	p.shareAlongPath(imbalanceImpact, mesh.Sum(p.peer, impact), path)
	p.shareAlongPath(interPartitionImpact, mesh.Sum(p.peer, foreignImpact), path)
}

// discountTails leaves out what workers do from their last barrier on, as Scalasca does. Nothing waits for it.
func (p *partition) discountTails() {
	f := p.newProfile()
	var work []portion
	for _, t := range p.tails.All() {
		p.addWork(f, t.span)
		work = f.drain(work[:0])
		for _, part := range work {
			p.table.add(inactive, part.call, t.location, part.ticks)
		}
	}
}

// executes reports whether any thread of a location's process spends time in a call path.
func (p *partition) executes(call callID, column int) bool {
	spent := p.table.values(time, call)
	if spent == nil || spent[column] > 0 {
		return spent != nil
	}
	return slices.ContainsFunc(p.processOf(p.locations[column].id).locations, func(l location) bool {
		return spent[l.id-p.table.first] > 0
	})
}

func (p *partition) eachActivity(path []float64, visit func(call callID, column int, onPath, own float64)) {
	for call := nowhere + 1; int(call) < len(path); call++ {
		if path[call] > 0 || p.table.values(time, call) != nil {
			for i := range p.locations {
				visit(call, i, path[call], p.activity(call, p.locations[i].id))
			}
		}
	}
}

// shareAlongPath divides each call path's total among the locations on which the critical path runs through it.
func (p *partition) shareAlongPath(m metric, totals, path []float64) {
	for call, total := range totals {
		for i, ticks := range p.table.values(criticalPath, callID(call)) {
			if total > 0 && ticks > 0 {
				p.table.add(m, callID(call), p.locations[i].id, total*ticks/path[call])
			}
		}
	}
}
