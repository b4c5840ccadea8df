package waits

import "cubist/measure/otf2"

// judgeThreads finds the waits among the threads of a process.
func (p *partition) judgeThreads(pr *process, t *threadScan) {
	pr.workers = t.workers
	p.tally[orphanedThreads] += int64(t.orphans)
	p.tally[teams] += int64(t.starts.Len() + t.acquired.Len())
	if p.graph == nil && t.starts.Len()+t.acquired.Len() > 0 {
		p.best.Extend(p.stretches.Len())
		for _, tail := range t.tails.All() {
			p.tails.Append(*tail)
		}
		p.judgeForks(t)
		p.judgeBarriers(t)
		p.judgeLocks(t)
	}
}

// A roll has a value for each parallel region, or each barrier, of each team.
type roll[T any] map[otf2.CommID][]T

// at returns the value of an attendance's occasion, and whether nobody has been there before.
func (r roll[T]) at(a *attendance) (value *T, isFirst bool) {
	values := r[a.team]
	if isFirst = int(a.number) >= len(values); isFirst {
		values = append(values, make([]T, int(a.number)+1-len(values))...)
		r[a.team] = values
	}
	return &values[a.number], isFirst
}

// judgeForks makes a point of each thread's start in a team. From a worker's, the critical path leads to the master.
func (p *partition) judgeForks(t *threadScan) {
	earliest := roll[otf2.Time]{}
	for _, a := range t.starts.All() {
		if first, isFirst := earliest.at(a); isFirst || p.leaveOf(a.visit) < *first {
			*first = p.leaveOf(a.visit)
		}
	}
	for _, a := range t.starts.All() {
		first, _ := earliest.at(a)
		p.addGroupPoint(a.visit, a.team, p.leaveOf(a.visit)-*first)
		if f := t.forks[a.team].At(a.number); f.known && f.master.location != a.location {
			p.keep(&offer{metric: fork, visit: a.visit, cause: f.master})
		}
	}
}

func (p *partition) judgeBarriers(t *threadScan) {
	type latest struct {
		ref
		enter otf2.Time
	}
	last := roll[latest]{}
	for _, a := range t.barriers.All() {
		enter := p.enterOf(a.visit)
		if l, isFirst := last.at(a); isFirst || enter > l.enter {
			*l = latest{a.ref, enter}
		}
	}
	for _, a := range t.barriers.All() {
		l, _ := last.at(a)
		v, m := p.visit(a.visit), explicitBarrierWait
		if p.classOf(a.visit) == implicitBarrier {
			m = implicitBarrierWait
		}
		p.addGroupPoint(a.visit, a.team, 0)
		if ticks := min(l.enter, v.leave) - v.enter - a.away; ticks > 0 {
			p.keep(&offer{metric: m, ticks: ticks, visit: a.visit, cause: l.ref})
		}
	}
}

// judgeLocks books the time from asking for a lock until its last holder released it.
func (p *partition) judgeLocks(t *threadScan) {
	for _, acquired := range t.acquired.All() {
		turn := acquired.lockTurn
		turn.order--
		released, found := t.released[turn]
		if !found || released.location == acquired.location {
			continue
		}
		v, m := p.visit(acquired.visit), noMetric
		switch n := &p.calls.nodes[v.call]; {
		case n.class == critical:
			m = criticalWait
		case n.class == mutex:
			m = mutexWait
		case n.class == condition:
			m = conditionWait
		case v.call != nowhere && p.calls.regions[n.region].Paradigm == otf2.OpenMP:
			m = lockWait
		}
		if ticks := min(released.time, acquired.time) - v.enter; ticks > 0 && m != noMetric {
			p.book(m, ticks, acquired.ref, released.ref)
		}
	}
}
