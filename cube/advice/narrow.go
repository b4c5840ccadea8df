package advice

import (
	"cmp"
	"slices"

	"cubist/cube"
)

// mostly is the share of an amount that one call path must hold to stand for it.
const mostly = 2.0 / 3

// A site is a place in the code, which several call paths may lead to.
type site struct{ caller, region cube.ID }

func (s *search) siteOf(call cube.ID) site {
	at := site{cube.None, s.Calls.Region[call]}
	if parent := s.Calls.Parent[call]; parent != cube.None {
		for s.IsParameter(parent) {
			parent = s.Calls.Parent[parent]
		}
		if at.caller = s.Calls.Region[parent]; s.kinds[call] == pointToPoint {
			at.region = cube.None // a function's sends, receives and waits are one exchange
		}
	}
	return at
}

// gather asks for the stake in each call of some kinds, and returns a loss for each site that stands out, and one
// for what is scattered over all the others.
func (s *search) gather(kinds kind, stakeIn func(call cube.ID) float64) (found []*loss) {
	stakes, total := make([]float64, s.calls), 0.0
	var sites []*loss
	bySite := map[site]*loss{}
	for call := range s.calls {
		if s.kinds[call]&kinds == 0 {
			continue
		}
		if stakes[call] = stakeIn(call); stakes[call] <= 0 {
			continue
		}
		l := bySite[s.siteOf(call)]
		if l == nil {
			l = &loss{top: cube.None}
			bySite[s.siteOf(call)], sites = l, append(sites, l)
		}
		l.calls, l.seconds, total = append(l.calls, call), l.seconds+stakes[call], total+stakes[call]
	}
	scattered := &loss{}
	for _, l := range sites {
		if l.seconds >= max(s.notable, total/20) {
			found = append(found, l)
		} else {
			scattered.calls, scattered.seconds = append(scattered.calls, l.calls...), scattered.seconds+l.seconds
		}
	}
	// Crumbs beside a rule's real findings say nothing new.
	if scattered.seconds >= max(2*s.notable, total/10) {
		scattered.top, found = s.above(scattered.calls), append(found, scattered)
	}
	for _, l := range found {
		slices.SortStableFunc(l.calls, func(a, b cube.ID) int { return cmp.Compare(stakes[b], stakes[a]) })
	}
	return found
}

// above returns the deepest call that has all of some calls in its subtree, or the root of the first.
func (r *run) above(calls []cube.ID) cube.ID {
	top, last := slices.Min(calls), slices.Max(calls)
	for !r.Calls.Contains(top, last) && r.Calls.Parent[top] != cube.None {
		top = r.Calls.Parent[top]
	}
	return top
}

// narrow goes down from a call for as long as one child holds most of its amount. It returns where that ends, and the
// call further down whose own amount is reached by always taking the largest part.
func (r *run) narrow(slots []float64, from cube.ID) (call, lead cube.ID) {
	amount := r.below(slots, from)
	for call, lead = from, from; ; {
		next, most := cube.None, slots[lead]
		for child := range r.Calls.Children(lead) {
			if r.below(slots, child) > most {
				next, most = child, r.below(slots, child)
			}
		}
		if next == cube.None {
			return call, lead
		}
		if lead == call && most >= mostly*amount {
			call = next
		}
		lead = next
	}
}

// fork returns the innermost parallel region that a call lies in or is, or None.
func (r *run) fork(call cube.ID) cube.ID {
	for ; call != cube.None && r.threads.Parallel[call]; call = r.Calls.Parent[call] {
		if r.isFork(call) {
			return call
		}
	}
	return cube.None
}

func (r *run) isFork(call cube.ID) bool {
	parent := r.Calls.Parent[call]
	return r.threads.Parallel[call] && r.region(call).File != "OMP" &&
		(r.region(call).Role == "parallel" || parent == cube.None || !r.threads.Parallel[parent])
}

// inside reports whether a call is, or lies in, a construct with one of some roles.
func (r *run) inside(call cube.ID, roles ...string) bool {
	for ; call != cube.None && r.threads.Parallel[call]; call = r.Calls.Parent[call] {
		if slices.Contains(roles, r.region(call).Role) {
			return true
		}
	}
	return false
}
