package advice

import (
	"cmp"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
)

// A profile does not say what a rank waited for. But time in MPI beyond the least of any rank is waiting, as far as
// the rank also works less than the busiest. Imbalances in different phases cancel in a total, so the search tries
// each subtree that communicates, and joins its findings again where the whole explains as much.

const (
	// maxPhases bounds the queries by location in a call tree that communicates everywhere.
	maxPhases = 64
	// joinable is the share of its phases' waiting that a subtree must explain to stand for them.
	joinable = 0.85
)

// A phase is a subtree in which some ranks wait for others.
type phase struct {
	call       cube.ID
	work, wait []float64 // by rank
}

type phaseSearch struct {
	*search
	waiting []float64 // by slot: what the ledger has of MPI
	starts  []cube.ID // the calls of MPI_Init
	budget  int
}

func imbalanceOfRanks(s *search) (found []*loss) {
	if len(s.masters) < 2 {
		return nil
	}
	p := &phaseSearch{search: s, budget: maxPhases}
	p.waiting = s.tabulate(func(call cube.ID) float64 {
		if s.kinds[call] == startup && !s.isFinalize(call) {
			p.starts = append(p.starts, call)
		} else if s.kinds[call]&(communicating|startup) != 0 {
			return s.left[call]
		}
		return 0
	})
	phases, _ := p.phasesIn(cube.None)
	for _, ph := range phases {
		if l := p.explain(ph); l != nil {
			found = append(found, l)
		}
	}
	return found
}

// phasesIn returns the phases in a subtree, or in the whole program for None, and how long each rank waits in them.
func (p *phaseSearch) phasesIn(top cube.ID) (phases []phase, explained []float64) {
	explained = make([]float64, len(p.masters))
	for _, child := range p.candidates(top) {
		if p.budget > 0 {
			p.budget--
			inner, waits := p.phasesIn(p.skipWrappers(child))
			phases = append(phases, inner...)
			arrow.Sum.Into(explained, waits, 1)
		}
	}
	calls := p.callsOf(top)
	// Wait states that a trace has explained count as work here, so that they are not explained twice.
	work := p.byRank(rankWork+" "+waitStates, calls)
	mpi := p.byRank("mpi -mpi_io -mpi_mgmt_file"+less(waitStates), calls)
	whole := phase{top, work, overlap(work, mpi)}
	rest := phase{call: top, work: slices.Clone(work)}
	arrow.Sum.Into(rest.work, explained, 1)
	rest.wait = overlap(rest.work, difference(mpi, explained))

	least := p.notable * float64(len(p.masters)) / float64(p.threads.All.Len())
	joins := sum(whole.wait) >= joinable*(sum(explained)+sum(rest.wait)) && joinable*sum(whole.wait) > largestOf(phases)
	switch {
	case joins && sum(whole.wait) >= least:
		return []phase{whole}, whole.wait
	case sum(rest.wait) >= least:
		arrow.Sum.Into(explained, rest.wait, 1)
		return append(phases, rest), explained
	}
	return phases, explained
}

func largestOf(phases []phase) (most float64) {
	for _, ph := range phases {
		most = max(most, sum(ph.wait))
	}
	return most
}

// candidates returns the children that hold enough MPI to be a phase, the largest first.
func (p *phaseSearch) candidates(top cube.ID) (children []cube.ID) {
	for child := range p.Calls.Children(top) {
		if child < p.calls && !p.Calls.IsLeaf(child) && p.below(p.waiting, child) >= p.notable {
			children = append(children, child)
		}
	}
	slices.SortStableFunc(children, func(a, b cube.ID) int {
		return cmp.Compare(p.below(p.waiting, b), p.below(p.waiting, a))
	})
	return children
}

// skipWrappers goes down through calls that do next to nothing but call one other.
func (p *phaseSearch) skipWrappers(call cube.ID) cube.ID {
	least := 0.999 * p.below(p.own, call)
	for {
		inner := p.candidates(call)
		if len(inner) != 1 || p.below(p.own, inner[0]) < least {
			return call
		}
		call = inner[0]
	}
}

// callsOf selects a subtree without MPI_Init, in which ranks differ by when they were started.
func (p *phaseSearch) callsOf(top cube.ID) []arrow.Term {
	calls := p.Calls.Everything()
	if top != cube.None {
		calls = p.terms([]cube.ID{top}, true)
	}
	for _, start := range p.starts {
		if top == cube.None || p.Calls.Contains(top, start) {
			calls = append(calls, arrow.Term{Index: start, Weight: -1})
		}
	}
	return calls
}

// overlap returns for each rank the waiting that its shortfall of work accounts for.
func overlap(work, mpi []float64) []float64 {
	most, least := slices.Max(work), slices.Min(mpi)
	waits := make([]float64, len(work))
	for rank := range waits {
		waits[rank] = max(0, min(most-work[rank], mpi[rank]-max(0, least)))
	}
	return waits
}

// explain claims a phase's waiting from the calls where it happens, and finds the work that causes it.
func (p *phaseSearch) explain(ph phase) *loss {
	spread := stats.Summarize(ph.work)
	limit := (spread.Mean + spread.Max) / 2
	culprits := those(p.masters, ph.work, func(v float64) bool { return v >= limit })
	others := p.threads.Masters.Without(culprits)
	if culprits == nil || others == nil {
		return nil
	}
	// The calls that the others spend longer in than the culprits are where they wait.
	extra := difference(p.means("execution", others), p.means("execution", culprits))
	from, to := max(0, ph.call), p.calls
	if ph.call != cube.None {
		to = p.Calls.End[ph.call]
	}
	l, weights := &loss{top: cube.None}, 0.0
	for call := from; call < to; call++ {
		if extra[call] > 0 && p.waiting[call] > 0 && p.left[call] > 0 {
			l.calls, weights = append(l.calls, call), weights+extra[call]
		}
	}
	claims, onMasters := make([]float64, p.calls), p.byCall("execution", p.threads.Masters)
	for _, call := range l.calls {
		onAllThreads := p.own[call] * p.withIdle(call) / onMasters[call]
		claims[call] = p.claim(call, sum(ph.wait)*extra[call]/weights*onAllThreads)
		l.seconds += claims[call]
	}
	if l.seconds < p.notable {
		return nil
	}
	slices.SortStableFunc(l.calls, func(a, b cube.ID) int { return cmp.Compare(claims[b], claims[a]) })
	minor := claims[l.calls[0]] / 10
	l.calls = slices.DeleteFunc(l.calls, func(call cube.ID) bool { return claims[call] < minor })
	if l.cause = p.causeOf(ph, culprits, others); l.cause == nil {
		return nil
	}
	return l
}

func (p *phaseSearch) causeOf(ph phase, culprits, others arrow.Set) *cause {
	from := ph.call
	if from == cube.None { // a flat profile, whose every function is a root
		excess := difference(p.means(rankWork, culprits), p.means(rankWork, others))
		from = slices.MaxFunc(p.Calls.Roots(cube.Scope{}), func(a, b cube.ID) int {
			return cmp.Compare(p.below(excess, a), p.below(excess, b))
		})
	}
	const anyExcess = 1e-12 // the phase is known, so there is no need to climb
	return p.contrast(rankWork, culprits, others, from, anyExcess)
}
