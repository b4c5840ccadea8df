package advice

import (
	"cmp"
	"slices"

	"cubist/cube"
)

// A rule is one property that a run may have. Its texts take the placeholders that [phrases] lists.
type rule struct {
	name                 string
	title, brief, advice string
	confidence           Confidence

	// A rule either finds losses, or takes over those of earlier rules that meet a condition.
	find    func(*search) []*loss
	refines func(*search, *loss) bool

	atCause bool // the evidence to look at first is the cause
}

// rules is in the order in which they may claim time: what is measured, then what is inferred, then the rest.
var rules = slices.Concat(waitRules, rankRules, messageRules, threadRules, coreRules)

// A loss is seconds that a rule has claimed.
type loss struct {
	rule    *rule
	seconds float64
	metric  string    // that shows it; "" for the one that holds its first call
	calls   []cube.ID // the largest first
	top     cube.ID   // the call above them all if they are scattered over many places, or else None
	cause   *cause
	alike   bool    // the threads of a team wait about equally long
	figure  string  // what the rule's texts call $figure
	others  []*loss // that were merged into it
}

// A search is the state of one diagnosis.
type search struct {
	reader
	notable float64 // the fewest seconds that make a finding

	// The ledger has the unclaimed seconds of each call path. Threads that idle while their master communicates lose
	// time to that, so idleLeft has only those that idle while it computes.
	left, idleLeft []float64

	overhead  []float64 // the seconds of each call path that are the measurement's
	exchanges map[cube.ID]*exchange
	keys      map[string]int // how many findings have each
}

func newSearch(r *run) *search {
	s := &search{run: r, left: make([]float64, r.calls), idleLeft: make([]float64, r.calls)}
	s.keys, s.overhead = map[string]int{}, make([]float64, r.calls)
	s.notable = max(0.01*(r.total-r.sum(startup)), 0.002*r.total)
	for call, k := range r.kinds {
		if s.left[call] = max(0, r.own[call]); k&(computing|device|otherRuntime) != 0 || r.threads.Parallel[call] {
			s.idleLeft[call] = max(0, r.idle[call])
		} else {
			s.left[call] += max(0, r.idle[call])
		}
	}
	return s
}

func (s *search) apply(rules []*rule) (found []*loss) {
	for _, r := range rules {
		if r.find != nil {
			for _, l := range r.find(s) {
				l.rule, found = r, append(found, l)
			}
			continue
		}
		for _, l := range found {
			if r.refines(s, l) {
				l.rule = r
			}
		}
	}
	return s.merge(found)
}

// claim takes up to some seconds of a call path from the ledger, and returns what it got.
func (s *search) claim(call cube.ID, seconds float64) float64 {
	seconds = max(0, min(seconds, s.left[call]))
	s.left[call] -= seconds
	return seconds
}

// claimBelow takes up to some seconds from the calls of some kinds in a subtree, from each in proportion.
func (s *search) claimBelow(top cube.ID, kinds kind, seconds float64) (got float64) {
	available := 0.0
	for call := top; call < s.Calls.End[top]; call++ {
		if s.kinds[call]&kinds != 0 {
			available += s.left[call]
		}
	}
	for call := top; call < s.Calls.End[top] && available > 0; call++ {
		if s.kinds[call]&kinds != 0 {
			got += s.claim(call, s.left[call]*min(1, seconds/available))
		}
	}
	return got
}

func (s *search) claimIdle(call cube.ID) (seconds float64) {
	seconds, s.idleLeft[call] = s.idleLeft[call], 0
	return seconds
}

// withIdle returns how many seconds are lost for each that a thread spends in a call path outside parallel regions.
func (s *search) withIdle(call cube.ID) float64 {
	if s.own[call] <= 0 || s.threads.Parallel[call] {
		return 1
	}
	return 1 + max(0, s.idle[call])/s.own[call]
}

// isExplained reports whether most of a call is claimed. The remainder would only be a second finding on its lines.
func (s *search) isExplained(call cube.ID) bool {
	return s.left[call] < (1-mostly)*s.own[call]*s.withIdle(call)
}

// inCalls finds what is left in the calls of some kinds that meet a condition.
func inCalls(kinds kind, meets func(*search, cube.ID) bool) func(*search) []*loss {
	return func(s *search) []*loss {
		return s.gather(kinds, func(call cube.ID) float64 {
			if s.isExplained(call) || meets != nil && !meets(s, call) {
				return 0
			}
			return s.claim(call, s.left[call])
		})
	}
}

// merge joins losses that have one reason, under the words of the largest.
func (s *search) merge(found []*loss) (merged []*loss) {
	slices.SortStableFunc(found, func(a, b *loss) int { return cmp.Compare(b.seconds, a.seconds) })
	for _, l := range found {
		if at := slices.IndexFunc(merged, func(m *loss) bool { return s.oneReason(m, l) }); at >= 0 {
			merged[at].seconds, merged[at].others = merged[at].seconds+l.seconds, append(merged[at].others, l)
		} else {
			merged = append(merged, l)
		}
	}
	return merged
}

func (s *search) oneReason(a, b *loss) bool {
	x, y := a.cause, b.cause
	switch {
	case x == nil || x.threads:
		return false
	case y == nil: // what one rank does alone also costs that rank: the I/O itself, or its idle threads
		return x.alone() && !x.spread && s.Calls.Contains(x.call, b.calls[0]) && s.kinds[b.calls[0]]&communicating == 0
	case x.node != cube.None || y.node != cube.None:
		return x.node == y.node
	}
	shared := x.culprits.Len() - x.culprits.Without(y.culprits).Len()
	return !y.threads && x.call == y.call && 2*shared > min(x.culprits.Len(), y.culprits.Len())
}
