package advice

import (
	"cmp"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
)

// What holds up a rank's partners, and a thread's team.
const (
	rankComputation = "execution -mpi"
	rankWork        = rankComputation + " mpi_io mpi_mgmt_file"
	threadWork      = "execution -omp_time"
)

// A cause is the code, and the locations, that others wait for.
type cause struct {
	call   cube.ID
	lead   cube.ID // the largest part of it
	spread bool    // no part of the call's subtree holds most of it
	metric string  // that shows it; "" for the one that holds lead

	culprits, others arrow.Set
	threads          bool    // they are threads of one process, and not ranks
	own, usual       float64 // the mean seconds in the call of each of those two groups
	node             cube.ID // in the system tree, if its slowness is the reason
}

func (c *cause) alone() bool { return c.own > 0 && c.usual < c.own/20 }

// trace climbs from a call to the nearest one whose subtree has half of some seconds, and narrows down from there.
// So a cause is sought close to its effect first.
func (s *search) trace(amounts []float64, from cube.ID, seconds float64) *cause {
	for from != cube.None && s.below(amounts, from) < seconds/2 {
		from = s.Calls.Parent[from]
	}
	if from == cube.None || seconds <= 0 {
		return nil
	}
	c := &cause{node: cube.None}
	c.call, c.lead = s.narrow(amounts, from)
	c.spread = !s.Calls.IsLeaf(c.call) && amounts[c.call] < mostly*s.below(amounts, from)
	return c
}

// means returns the mean work of some locations in each slot of the call tree.
func (s *search) means(work string, locations arrow.Set) []float64 {
	means := make([]float64, s.Calls.Slots())
	arrow.Sum.Into(means, s.byCall(work, locations), 1/float64(max(1, locations.Len())))
	return means
}

// contrast finds the code in which culprits work longer than others by some seconds.
func (s *search) contrast(work string, culprits, others arrow.Set, from cube.ID, seconds float64) *cause {
	if culprits == nil || others == nil {
		return nil
	}
	own, usual := s.means(work, culprits), s.means(work, others)
	c := s.trace(difference(own, usual), from, seconds)
	if c != nil {
		c.culprits, c.others, c.threads = culprits, others, work == threadWork
		c.own, c.usual = s.below(own, c.call), s.below(usual, c.call)
		if !c.spread {
			c.own, c.usual = own[c.call], usual[c.call]
		}
	}
	return c
}

// lastToArrive explains waiting by the work of the members that wait least. It returns nil if all wait about alike.
func (s *search) lastToArrive(work string, members []cube.ID, waits []float64, from cube.ID) *cause {
	spread := stats.Summarize(waits)
	if spread.Min > mostly*spread.Mean || len(members) < 2 {
		return nil
	}
	limit := (spread.Min + spread.Mean) / 2
	culprits := those(members, waits, func(v float64) bool { return v <= limit })
	others := those(members, waits, func(v float64) bool { return v > limit })
	if s.isFinalize(from) { // all of the run's work comes before it
		culprits = busier(culprits, others, s.byLocation(work, s.Calls.Everything()))
	}
	return s.contrast(work, culprits, others, from, spread.Mean-spread.Min)
}

// busier leaves out the suspects that work no more than others do, and so are late only because they were held up
// themselves. If that is all of them, it keeps them.
func busier(suspects, others arrow.Set, work []float64) arrow.Set {
	members, usual := slices.Collect(suspects.All()), mean(work, others)
	const noticeably = 1.05
	if kept := those(members, pick(work, members), func(v float64) bool { return v > noticeably*usual }); kept != nil {
		return kept
	}
	return suspects
}

// byDelay explains waiting by the delay costs of a trace analysis.
func (s *search) byDelay(delay string, from cube.ID, seconds float64) *cause {
	costs := delay + " " + delay + "_longterm"
	c := s.trace(s.overThreads(costs), from, seconds)
	if c == nil {
		return nil
	}
	calls := s.terms([]cube.ID{c.call}, c.spread)
	byRank := s.byRank(costs, calls)
	limit := slices.Max(byRank) / 2
	c.culprits = those(s.masters, byRank, func(v float64) bool { return v >= limit })
	c.metric, c.others = s.firstOf(delay+"_aggregate "+delay), s.threads.Masters.Without(c.culprits)
	work := s.byLocation("execution", calls)
	if c.spread {
		work = s.byLocation(rankWork, calls)
	}
	if c.others == nil {
		c.own, c.usual = mean(work, c.culprits), mean(work, c.culprits)
		return c
	}
	c.culprits = busier(c.culprits, c.others, work)
	c.own, c.usual = mean(work, c.culprits), mean(work, c.others)
	if c.spread && c.own > c.usual {
		// Delay costs also go to the MPI calls on the way, so the work names the code better.
		return cmp.Or(s.contrast(rankWork, c.culprits, c.others, c.call, c.own-c.usual), c)
	}
	return c
}

func mean(values []float64, over arrow.Set) (total float64) {
	for _, r := range over {
		total += sum(values[r.From:r.To])
	}
	return total / float64(max(1, over.Len()))
}
