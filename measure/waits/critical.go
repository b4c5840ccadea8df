package waits

import (
	"cmp"
	"math/bits"
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/evidence"
	"cubist/measure/waits/internal/paged"
	"cubist/measure/waits/mesh"
)

// The critical path leads backward from a visit to the last wait before it, and on from the cause of that wait.
// Followed from its end, it would take a round each time that it crosses partitions, with only one of them working.
// So a random few of the waits are milestones. Walkers first find the way from each milestone to the next, all at once.
// That shows which milestones lie on the path, and from those they walk again and record it.
//
// The value is the logarithm of the number of waits for each milestone.
type milestones int

// newMilestones bounds their number, since every partition hears of each.
func (p *partition) newMilestones() milestones {
	const densest, most = 7, 20 // both logarithms
	waits := mesh.Sum(p.peer, []int64{int64(p.waits.Len())})[0]
	return milestones(max(densest, bits.Len64(uint64(waits))-most))
}

// longestWalk is a number of steps in which only a cycle has no milestone.
func (m milestones) longestWalk() int32 { return 100 << m }

type walker struct {
	origin ref // the milestone that it left
	at     ref
	steps  int32
}

type leg struct{ from, to ref }

var pathEnd = ref{location: otf2.None}

func (m milestones) has(at ref) bool {
	hash := uint64(pack(at.location, at.visit)) * 0x9E3779B97F4A7C15
	return (hash^hash>>32)*0xBF58476D1CE4E5B9>>(64-m) == 0
}

// findCriticalPath books the path, and returns the partition's parts of it.
func (p *partition) findCriticalPath() (spans []evidence.Span) {
	end, found := p.criticalEnd()
	if !found {
		return nil
	}
	stones := p.newMilestones()
	var walkers []walker
	if p.ownerOf(end.location) == p.peer.Self {
		walkers = append(walkers, walker{origin: pathEnd, at: end})
	}
	for _, w := range p.waits.All() {
		if stones.has(w.at) {
			walkers = append(walkers, walker{origin: w.at, at: w.cause})
		}
	}
	next := map[ref]ref{}
	for _, l := range mesh.Share(p.peer, p.walk(stones, slices.Clone(walkers), nil)) {
		next[l.from] = l.to
	}
	onPath := map[ref]bool{}
	for at, goesOn := pathEnd, true; goesOn && !onPath[at]; at, goesOn = next[at] {
		onPath[at] = true
	}
	walkers = slices.DeleteFunc(walkers, func(w walker) bool { return !onPath[w.origin] })

	f := p.newProfile()
	var recorded paged.List[evidence.Span]
	var taken paged.List[bool]
	taken.Extend(p.stretches.Len())
	var work []portion
	p.walk(stones, walkers, func(since start, until ref) bool {
		if *taken.At(since.visit) {
			return false
		}
		*taken.At(since.visit) = true
		work, _ = p.interval(f, since, until.visit, work[:0])
		for _, part := range work {
			p.table.add(criticalPath, part.call, until.location, part.ticks)
		}
		if from, to := p.enterOf(since.visit)+since.before, p.enterOf(until.visit); from < to {
			recorded.Append(evidence.Span{Location: until.location, From: from, To: to})
		}
		return true
	})
	spans = make([]evidence.Span, recorded.Len())
	for i, s := range recorded.All() {
		spans[i] = *s
	}
	return spans
}

// criticalEnd returns the last Enter of MPI_Finalize. If no process gets there, it is the end of the last master thread.
func (p *partition) criticalEnd() (end ref, found bool) {
	type candidate struct {
		time      otf2.Time
		at        ref
		finalizes int32
	}
	later := func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.finalizes, b.finalizes), cmp.Compare(a.time, b.time), cmp.Compare(b.at.location, a.at.location))
	}
	var all []candidate
	for _, l := range p.locations {
		if l.finalize != otf2.None {
			all = append(all, candidate{p.enterOf(l.finalize), ref{l.id, l.finalize}, 1})
		} else if p.master(l.id) == l.id && p.trace.Locations[l.id].Type == otf2.Thread {
			all = append(all, candidate{p.enterOf(l.visits.to - 1), ref{l.id, l.visits.to - 1}, 0})
		}
	}
	if len(all) > 0 {
		all = []candidate{slices.MaxFunc(all, later)}
	}
	if all = mesh.Share(p.peer, all); len(all) == 0 {
		return ref{}, false
	}
	return slices.MaxFunc(all, later).at, true
}

// walk takes each walker to the next milestone. If there is a record, it gets every step and may end the walk.
func (p *partition) walk(stones milestones, walkers []walker, record func(since start, until ref) bool) (legs []leg) {
	mail := mesh.NewMailbox[walker](p.peer)
	advance := func(w *walker) {
		for w := *w; w.steps < stones.longestWalk(); w.steps++ {
			if to := p.ownerOf(w.at.location); to != p.peer.Self {
				mail.Post(to, w)
				return
			}
			l := &p.locations[w.at.location-p.table.first]
			since, last := start{visit: min(l.init, w.at.visit)}, (*wait)(nil)
			if n := *p.waitsBefore.At(w.at.visit); n > *p.waitsBefore.At(since.visit) {
				last = p.waits.At(n - 1)
				since = start{last.at.visit, p.ticks(last.ticks)}
			}
			if record != nil && !record(since, w.at) || last == nil {
				return
			}
			if stones.has(last.at) {
				legs = append(legs, leg{w.origin, last.at})
				return
			}
			w.at = last.cause
		}
	}
	for i := range walkers {
		advance(&walkers[i])
	}
	for vote := mesh.Busy; vote != mesh.Idle; {
		if vote = mesh.Idle; mail.Posted() > 0 {
			vote = mesh.Busy
		}
		vote = mail.Deliver(vote, advance)
	}
	return legs
}
