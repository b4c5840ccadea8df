package remap

import (
	"slices"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// An imbalance compares the computation of each thread on a call path with the mean of its peers. Those are all
// threads, but only the masters where an OpenMP program is outside its parallel regions.
type imbalance struct {
	*team
	comp, visits *cube.Metric
	// masters and threads are the two sets of peers.
	masters, threads func() (*peers, error)
	calls            func() ([]cube.ID, error) // where there is something to compare
	missed           func() ([]miss, error)
}

// A miss is a call path that some of its peers never visit.
type miss struct {
	call     cube.ID
	visitors float64
}

// peers is the locations that are compared on a call path.
type peers struct {
	count float64
	has   []float64 // 1 for each location that is among them, and 0 for the others
	comp  []float64 // their sum, by slot
}

func (p *peers) mean(call cube.ID) float64 { return p.comp[call] / p.count }

// addImbalance fills in the metrics of computational imbalance, and reports whether there is computation to compare.
func (t *team) addImbalance() bool {
	b := &imbalance{team: t, comp: visible(t.e, "comp"), visits: visible(t.e, "visits")}
	if b.comp == nil || b.comp.Problem != "" {
		return false
	}
	b.comp = new(*b.comp) // its values as they are now, in case its formula reads the imbalance
	b.masters = sync.OnceValues(func() (*peers, error) { return b.newPeers(t.roles().masters) })
	b.threads = sync.OnceValues(func() (*peers, error) { return b.newPeers(t.roles().threads) })
	b.calls, b.missed = sync.OnceValues(b.findCalls), sync.OnceValues(b.findMissed)
	set := func(name string, values *computed) {
		if m := vacant(t.e, name); m != nil {
			m.Type, m.Values = cube.Exclusive, values
		}
	}
	set("imbalance", b.deviation(1, -1))
	set("imbalance_above", b.deviation(1, 0))
	set("imbalance_below", b.deviation(0, -1))
	if b.visits == nil {
		return true
	}
	b.visits = new(*b.visits)
	set("imbalance_below_bypass", b.byVisit(false, false))
	set("imbalance_below_singularity", b.byVisit(true, false))
	set("imbalance_above_single", b.byVisit(true, true))
	return true
}

func (b *imbalance) newPeers(locations arrow.Set) (*peers, error) {
	p := &peers{count: float64(locations.Len()), has: make([]float64, len(b.e.System.Locations))}
	for _, r := range locations {
		arrow.Repeat(p.has[r.From:r.To], 1)
	}
	sums, err := b.comp.Values.ByCall(locations)
	if err != nil {
		return nil, err
	}
	p.comp = b.comp.Kind.Numbers(sums)
	return p, nil
}

func (b *imbalance) peersOf(call cube.ID) (*peers, error) {
	if b.parallel[call] || !b.openMP {
		return b.threads()
	}
	return b.masters()
}

func (b *imbalance) findCalls() ([]cube.ID, error) {
	used, err := cells.Support(&b.e.Calls, b.comp.Values)
	if err != nil {
		return nil, err
	}
	parallel := b.roles().threads.Len() > 1
	serial := parallel && (!b.openMP || b.roles().masters.Len() > 1)
	return cells.Calls(&b.e.Calls, func(call cube.ID) bool {
		return used[call] && (serial || parallel && b.parallel[call])
	}), nil
}

// rows returns values that are computed from the exclusive numbers of a metric, for the peers of some call paths.
func (b *imbalance) rows(
	m *cube.Metric, calls []cube.ID, compute func(call cube.ID, p *peers, dst, src, has []float64),
) *cube.Stored {
	read := cells.Of(m.Values, m.Kind)
	return cells.Store(b.e, cube.Float, false, calls, func(call int32, from int, dst []float64) ([]float64, error) {
		p, err := b.peersOf(call)
		if err != nil {
			return nil, err
		}
		src, err := read(call, from, dst)
		if err != nil {
			return nil, err
		}
		compute(call, p, dst, src[:len(dst)], p.has[from:][:len(dst)])
		return dst, nil
	})
}

// deviation returns how far each thread's computation lies from the mean, with one factor above it and one below.
func (b *imbalance) deviation(above, below float64) *computed {
	return onDemand(func() (*cube.Stored, error) {
		calls, err := b.calls()
		return b.rows(b.comp, calls, func(call cube.ID, p *peers, dst, comp, has []float64) {
			if arrow.Distance(dst, comp, p.mean(call), above, below); int(p.count) < len(p.has) {
				arrow.Multiply(dst, has, dst)
			}
		}), err
	})
}

func (b *imbalance) findMissed() (missed []miss, err error) {
	calls, err := b.calls()
	if err != nil {
		return nil, err
	}
	if b.openMP {
		calls = slices.DeleteFunc(slices.Clone(calls), func(call cube.ID) bool { return !b.parallel[call] })
	}
	visited := b.rows(b.visits, calls, func(_ cube.ID, _ *peers, dst, visits, has []float64) {
		arrow.Choose(dst, visits, has, visits)
	})
	visited.Costly = false // nobody asks for its sums by location
	counts, err := visited.ByCall(b.e.System.Everywhere())
	if err != nil {
		return nil, err
	}
	visitors, threads := cube.Float.Numbers(counts), float64(b.roles().threads.Len())
	for _, call := range calls {
		if visitors[call] < threads {
			missed = append(missed, miss{call, visitors[call]})
		}
	}
	return missed, nil
}

// byVisit covers the call paths that some peers miss, or only those with a single visitor. It gives the mean to each
// peer that misses one, or gives all of that to the visitor.
func (b *imbalance) byVisit(single, toVisitor bool) *computed {
	return onDemand(func() (*cube.Stored, error) {
		missed, err := b.missed()
		var calls []cube.ID
		for _, miss := range missed {
			if !single || miss.visitors == 1 {
				calls = append(calls, miss.call)
			}
		}
		return b.rows(b.visits, calls, func(call cube.ID, p *peers, dst, visits, has []float64) {
			share := p.mean(call)
			if toVisitor {
				share *= p.count - 1
			}
			arrow.Choose(dst, visits, has, visits)
			if !toVisitor {
				arrow.Count.Add(dst, has, dst, -1)
			}
			arrow.Distance(dst, dst, 0, share, 0)
		}), err
	})
}
