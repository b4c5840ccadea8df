package waits

import (
	"cmp"
	"runtime"
	"slices"
	"sort"

	"cubist/cube"
	"cubist/cube/load"
	"cubist/measure/otf2"
	"cubist/measure/waits/clock"
	"cubist/measure/waits/evidence"
	"cubist/measure/waits/mesh"
)

// manyEvents take much longer than a garbage collection.
const manyEvents = 1 << 20

// gather sends all results to the first partition, which makes the report of them.
func (p *partition) gather(total *tally, path []evidence.Span, remarks []string) *Report {
	worst, own := p.gatherWorst(), Load{Processes: int64(len(p.processes)), Events: p.tally[events], Waits: int64(p.waits.Len())}
	*p = partition{trace: p.trace, peer: p.peer, plan: p.plan, calls: p.calls, table: p.table, clocks: p.clocks, damage: p.damage}
	if own.Events > manyEvents {
		runtime.GC() // The report is to reuse the memory of the lists.
	}
	found := evidence.Evidence{Worst: worst, CriticalPath: p.gatherPath(path), Clocks: p.gatherClocks()}
	all, damage := p.gatherTable(), p.firstDamage()
	own.Rounds, own.Sent = p.peer.Rounds, p.peer.Sent
	loads := mesh.Gather(p.peer, []Load{own})
	if p.peer.Self != 0 || p.peer.Err != nil {
		return nil
	}
	found.Remarks = slices.Concat(remarks, p.trace.Caveats(), total.omissions(damage))
	report := newReport(p.trace, p.calls, all, total, found)
	report.Loads = loads
	return report
}

func (p *partition) firstDamage() string {
	vote := mesh.Idle
	if p.damage != nil {
		vote = int64(p.peer.Self)
	}
	var own []byte
	if p.peer.Least(vote) == int64(p.peer.Self) && p.damage != nil {
		own = []byte(p.trace.Explain(load.Plain(p.damage)))
	}
	return string(mesh.Gather(p.peer, own))
}

// gatherWorst takes the worst instances by way of their causes' partitions, which know those calls.
func (p *partition) gatherWorst() (worst []evidence.Instance) {
	var complete []instance
	longest := p.longestOfAll()
	mesh.Stream(p.peer, func(post func(int, instance)) {
		for _, found := range longest {
			found.waiter.Call = p.callOf(found.ownVisit).inReport()
			post(p.ownerOf(found.late.Location), found)
		}
		for _, rows := range p.table.rows {
			for call, r := range rows {
				if r == nil {
					continue
				}
				for _, found := range r.worst {
					found.waiter.Call = callID(call).inReport()
					post(p.ownerOf(found.late.Location), found)
				}
			}
		}
	}, func(found *instance) {
		v, own := p.visit(found.lateVisit), *found
		own.late.Call, own.late.Enter, own.late.Leave = max(0, v.call.inReport()), v.enter, v.leave
		complete = append(complete, own)
	})
	all := mesh.Gather(p.peer, complete)
	slices.SortFunc(all, worstFirst)
	kept := map[[2]int32]int{}
	for place, found := range slices.Compact(all) {
		if key := [2]int32{int32(found.metric), found.waiter.Call}; kept[key] < evidence.Kept || place < evidence.Longest {
			kept[key]++
			worst = append(worst, evidence.Instance{
				Metric: definitions[found.metric].name, Wait: found.ticks, Visit: found.waiter, Cause: found.late,
			})
		}
	}
	return worst
}

// longestOfAll returns the partition's share of the longest waits, so that the first need not receive those of each.
func (p *partition) longestOfAll() []instance {
	own, top := p.table.longest, otf2.Time(0)
	if slices.SortFunc(own, worstFirst); len(own) > 0 {
		top = own[0].ticks
	}
	longerThan := func(ticks otf2.Time) int {
		return sort.Search(len(own), func(i int) bool { return own[i].ticks <= ticks })
	}
	least := otf2.Time(0)
	for top = -p.peer.Least(-top); least < top && p.peer.Err == nil; {
		if middle := least + (top-least)/2; mesh.Sum(p.peer, []int64{int64(longerThan(middle))})[0] < evidence.Longest {
			top = middle
		} else {
			least = middle + 1
		}
	}
	return own[:longerThan(least-1)]
}

func (c callID) inReport() cube.ID { return cube.ID(c) - 1 }

func (p *partition) gatherPath(own []evidence.Span) []evidence.Span {
	path := mesh.Gather(p.peer, own)
	slices.SortFunc(path, func(a, b evidence.Span) int {
		if a.From != b.From {
			return cmp.Compare(a.From, b.From)
		}
		return cmp.Compare(a.Location, b.Location)
	})
	return path
}

func (p *partition) gatherClocks() (clocks []clock.Clock) {
	type knot struct {
		clock.Knot
		process otf2.ProcessID
	}
	var own []knot
	for i, c := range p.clocks {
		for _, k := range c {
			own = append(own, knot{k, p.firstProcess[p.peer.Self] + otf2.ProcessID(i)})
		}
	}
	for _, k := range mesh.Gather(p.peer, own) {
		if clocks == nil {
			clocks = make([]clock.Clock, len(p.trace.Processes))
		}
		clocks[k.process] = append(clocks[k.process], k.Knot)
	}
	return clocks
}

// gatherTable returns a table of all locations. Rows travel as their metric, call path, first column, width and values.
func (p *partition) gatherTable() *table {
	valuesPerRound := 1 << 17 / p.peer.Size
	all, mail := &table{width: len(p.owner)}, mesh.NewMailbox[float64](p.peer)
	swap := func(vote int64) int64 {
		in, vote := mail.Swap(vote)
		for _, values := range in {
			for len(values) > 0 {
				to := all.row(metric(values[0]), callID(values[1])).values[int(values[2]):][:int(values[3])]
				values = values[4+copy(to, values[4:]):]
			}
		}
		return vote
	}
	for m, rows := range p.table.rows[:inactive] {
		for call, r := range rows {
			if r == nil || callID(call) == nowhere {
				continue
			}
			mail.Post(0, float64(m), float64(call), float64(p.table.first), float64(len(r.values)))
			mail.Post(0, r.values...)
			if rows[call] = nil; mail.Posted() >= valuesPerRound {
				swap(mesh.Busy)
			}
		}
	}
	for swap(mesh.Idle) != mesh.Idle {
	}
	return all
}
