package remap

import (
	"math"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// An imbalance compares the computation of each thread on a call path with the mean of its peers. Those are all
// threads inside parallel regions, and the master threads elsewhere.
type imbalance struct {
	*team
	comp, visits *cube.Metric
	// masters and threads are the two sets of peers.
	masters, threads func() (*peers, error)
	calls            func() ([]cube.ID, error) // where there is something to compare
	visitors         func() ([]float64, error) // how many peers visit each call path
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
	b.calls, b.visitors = sync.OnceValues(b.findCalls), sync.OnceValues(b.countVisitors)
	set := func(name string, values *computed) {
		if m := vacant(t.e, name); m != nil {
			m.Type, m.Values = cube.Exclusive, values
		}
	}
	set("imbalance", b.deviation(1, 0))
	set("imbalance_above", b.deviation(0.5, 0.5))
	set("imbalance_below", b.deviation(0.5, -0.5))
	if b.visits == nil {
		return true
	}
	b.visits = new(*b.visits)
	set("imbalance_below_bypass", b.byVisit(math.Inf(1), false))
	set("imbalance_below_singularity", b.byVisit(1, false))
	set("imbalance_above_single", b.byVisit(1, true))
	return true
}

func (b *imbalance) newPeers(locations arrow.Set) (*peers, error) {
	p := &peers{count: float64(locations.Len()), has: make([]float64, len(b.e.System.Locations))}
	for id := range locations.All() {
		p.has[id] = 1
	}
	sums, err := b.comp.Values.ByCall(locations)
	if err != nil {
		return nil, err
	}
	p.comp = b.comp.Kind.Numbers(sums)
	return p, nil
}

func (b *imbalance) peersOf(call cube.ID) (*peers, error) {
	if b.parallel[call] {
		return b.threads()
	}
	return b.masters()
}

func (b *imbalance) findCalls() (calls []cube.ID, err error) {
	used, err := support(b.e, b.comp.Values)
	for _, call := range used {
		p, err := b.peersOf(call)
		if err != nil {
			return nil, err
		}
		if p.count > 1 {
			calls = append(calls, call)
		}
	}
	return calls, err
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

// deviation returns absolute × |d| + signed × d, where d is a thread's computation less the mean. With halves, that
// picks out one sign of d exactly and without a branch.
func (b *imbalance) deviation(absolute, signed float64) *computed {
	return onDemand(func() (*cube.Stored, error) {
		calls, err := b.calls()
		return b.rows(b.comp, calls, func(call cube.ID, p *peers, dst, comp, has []float64) {
			mean := p.mean(call)
			for i := range dst {
				d := comp[i] - mean
				dst[i] = has[i] * (absolute*math.Abs(d) + signed*d)
			}
		}), err
	})
}

func (b *imbalance) countVisitors() ([]float64, error) {
	calls, err := b.calls()
	if err != nil {
		return nil, err
	}
	visited := b.rows(b.visits, calls, func(_ cube.ID, _ *peers, dst, visits, has []float64) {
		for i, n := range visits {
			if dst[i] = has[i]; n == 0 {
				dst[i] = 0
			}
		}
	})
	counts, err := visited.ByCall(b.e.System.Everywhere())
	if err != nil {
		return nil, err
	}
	return cube.Float.Numbers(counts), nil
}

// byVisit covers the call paths that some peers miss, and that have at most so many visitors. It gives the mean to each
// that misses one, or gives all of that to the visitor.
func (b *imbalance) byVisit(mostVisitors float64, toVisitor bool) *computed {
	return onDemand(func() (*cube.Stored, error) {
		visitors, err := b.visitors()
		if err != nil {
			return nil, err
		}
		calls := cells.Calls(&b.e.Calls, func(call cube.ID) bool {
			if n := visitors[call]; n == 0 || n > mostVisitors || b.openMP && !b.parallel[call] {
				return false
			}
			p, _ := b.peersOf(call) // counting its visitors took them
			return visitors[call] < p.count
		})
		return b.rows(b.visits, calls, func(call cube.ID, p *peers, dst, visits, has []float64) {
			share := p.mean(call)
			if toVisitor {
				share *= p.count - 1
			}
			for i, n := range visits {
				if dst[i] = 0; (n != 0) == toVisitor {
					dst[i] = has[i] * share
				}
			}
		}), nil
	})
}
