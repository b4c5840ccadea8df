package advice

import (
	"math"
	"slices"

	"cubist/cube"
	"cubist/cube/text"
)

const (
	tinyWork     = 10e-6 // seconds; handing work to another thread takes about a tenth of this
	handOverCost = 1e-6
	quickLock    = 1e-6 // seconds; a lock that takes longer was held by another thread
)

var threadRules = []*rule{
	{
		name: "tiny-tasks", confidence: Medium, find: tinyTasks,
		title: "$where runs $count times for only $figure each, so handing tasks out costs more than they gain.",
		brief: "in tiny tasks, in $caller",
		advice: "Give each task at least 100 µs of work: group iterations with taskloop and grainsize, or stop a " +
			"recursion early with the if or final clause.",
	},
	{
		name: "lock-contention", confidence: High, find: locks(locking, true),
		title: "Threads queue for $where, where only one can work at a time.", brief: "waits for a lock in $caller",
		advice: "Move work out of the locked part. Let each thread collect its own result and combine them once, as a " +
			"reduction does, or use separate locks for separate data.",
	},
	{
		name: "frequent-locks", confidence: Medium, find: locks(locking, false),
		title: "$where is entered $count times, and each time threads synchronise.", brief: "in frequent locks, in $caller",
		advice: "Let each thread collect its own result and combine them once, as a reduction does.",
	},
	{
		name: "ordered-loop", confidence: High, find: locks(ordering, true),
		title: "Threads take turns at $where.", brief: "waits in an ordered loop, in $caller",
		advice: "Keep only what must be in order inside the ordered block, and use schedule(static, 1). Or store the " +
			"results and put them in order after the loop.",
	},
	{
		name: "tiny-regions", confidence: Medium, find: tinyRegions,
		title: "$where starts $count times for only $figure of work a thread, which does not pay for starting and joining.",
		brief: "in tiny parallel regions, in $caller",
		advice: "Move the parallel region outward, around the enclosing loop, and join neighbouring regions. Add an if " +
			"clause so that small cases run serially.",
	},
	{
		name: threadImbalance, confidence: High, find: imbalanceOfThreads,
		title: "Threads wait at $where$because.", brief: "waits of threads in $caller",
		advice: "Deal the iterations out more evenly, as with schedule(dynamic) or schedule(guided), or collapse nested " +
			"loops to have more of them. Add nowait where the next part does not need the result.",
	},
	{
		name: "single-thread", confidence: High, refines: byOneThread,
		title: "Threads wait at $where$because.", brief: "waits for one thread in $caller",
		advice: "Share this work among the threads. If it has to stay in a single or master block, let the others go on " +
			"with nowait.",
	},
	{
		name: "even-barrier", confidence: Medium, refines: byEveryThread,
		title: "All threads wait about alike at $where, for $each a time.", brief: "waits of all threads in $caller",
		advice: "No thread is always last. See that each has a core of its own (OMP_PROC_BIND=true) and stays awake " +
			"(OMP_WAIT_POLICY=active). If they do, the load moves between them: try schedule(dynamic), or nowait.",
	},
	{
		name: "uneven-sections", confidence: High, refines: byConstruct("section", "sections"),
		title: "Threads wait at $where$because.", brief: "waits for uneven sections in $caller",
		advice: "There are too few sections, or their lengths differ. Split the longest, or use tasks.",
	},
	{
		name: "uneven-tasks", confidence: High, refines: byConstruct("task"),
		title: "Threads run out of tasks at $where$because.", brief: "waits for too few tasks in $caller",
		advice: "Make several tasks for each thread, split the longest, and start long ones first.",
	},
	{
		name: "thread-management", confidence: High, find: inMetric("omp_management"),
		title: "Starting and joining threads takes long at $where.", brief: "starting threads, in $caller",
		advice: "Use fewer and larger parallel regions. Give each thread a core of its own (OMP_PROC_BIND=true), and " +
			"keep it awake (OMP_WAIT_POLICY=active).",
	},
	{
		name: "few-threads", confidence: High, find: idleThreads(true),
		title: "Some threads take no part in $where, or join it late.", brief: "idle threads in $caller",
		advice: "Look for a num_threads or if clause that makes the team smaller. If there is none, threads are slow to " +
			"wake: give each a core of its own, and set OMP_WAIT_POLICY=active.",
	},
	{
		name: "serial-section", confidence: High, find: idleThreads(false),
		title:  "$code runs outside any parallel region, so all threads but one are idle.",
		brief:  "idle threads during $call",
		advice: "Parallelise this code, or run with fewer threads and more ranks.",
	},
}

const threadImbalance = "thread-imbalance"

// inMetric finds the time of a metric that is a part of any call's own.
func inMetric(name string) func(*search) []*loss {
	return func(s *search) []*loss {
		if !s.has(name) {
			return nil
		}
		seconds := s.overThreads(name)
		return shownBy(name, s.gather(^kind(0), func(call cube.ID) float64 { return s.claim(call, seconds[call]) }))
	}
}

func shownBy(metric string, found []*loss) []*loss {
	for _, l := range found {
		l.metric = metric
	}
	return found
}

func idleThreads(inParallel bool) func(*search) []*loss {
	return func(s *search) []*loss {
		return shownBy("omp_idle_threads", s.gather(^kind(0), func(call cube.ID) float64 {
			if s.threads.Parallel[call] != inParallel {
				return 0
			}
			return s.claimIdle(call)
		}))
	}
}

// locks finds the time in getting locks. Threads that queue also leave one by one, and the first then wait for the
// last, so as much again of their region's barriers belongs to the lock.
func locks(kinds kind, contended bool) func(*search) []*loss {
	return func(s *search) []*loss {
		return s.gather(kinds, func(call cube.ID) float64 {
			if isQuick := s.own[call] < quickLock*s.visits[call]; isQuick == contended {
				return 0
			}
			seconds := s.claim(call, s.left[call])
			if fork := s.fork(call); fork != cube.None && seconds >= s.notable/10 {
				seconds += s.claimBelow(fork, barrier, 1.1*seconds)
			}
			return seconds
		})
	}
}

// computation returns the time of some threads in computing calls, by slot.
func (s *search) computation(own []float64) []float64 {
	return s.tabulate(func(call cube.ID) float64 {
		if s.kinds[call]&(computing|files) == 0 {
			return 0
		}
		return own[call]
	})
}

// claimTeam takes all that the threads of a parallel region spend on anything but its work.
func (s *search) claimTeam(fork cube.ID) float64 {
	seconds := s.claimBelow(fork, barrier, math.Inf(1))
	for call := fork; call < s.Calls.End[fork]; call++ {
		if seconds += s.claimIdle(call); s.region(call).Role == "task create" {
			seconds += s.claim(call, s.left[call])
		}
	}
	return seconds
}

func tinyTasks(s *search) []*loss {
	work := s.computation(s.own)
	found := s.gather(computing, func(call cube.ID) float64 {
		if s.region(call).Role != "task" || s.visits[call] < 10*manyCalls || s.below(work, call) > tinyWork*s.visits[call] {
			return 0
		}
		// They must be most of the region's work, or else its barriers wait for something else.
		fork := s.fork(call)
		if fork == cube.None || s.below(work, fork) > 2*tinyWork*s.below(s.visits, fork) {
			return 0
		}
		return s.claimTeam(fork) + s.claim(call, handOverCost/10*s.visits[call])
	})
	for _, l := range found {
		l.metric, l.figure = "visits", seconds(s.below(work, l.calls[0])/s.visits[l.calls[0]])
	}
	return found
}

// tinyRegions goes by the workers' share, since the master's includes waking them.
func tinyRegions(s *search) []*loss {
	if !s.hasTeams() {
		return nil
	}
	masters, starts := s.byCall("execution", s.threads.Masters), s.byCall("visits", s.threads.Masters)
	management := s.overThreads("omp_management")
	all, work := s.computation(s.own), s.computation(difference(difference(s.own, masters), management))
	each := func(call cube.ID) float64 { return max(0, s.below(work, call)) / (s.visits[call] - starts[call]) }
	found := s.gather(computing, func(call cube.ID) float64 {
		if !s.isFork(call) || starts[call] < manyCalls*float64(len(s.masters)) || !(each(call) < tinyWork) ||
			s.below(all, call)-management[call] > 20*tinyWork*s.visits[call] {
			return 0
		}
		return s.claimTeam(call) + s.claim(call, max(management[call], handOverCost*s.visits[call]))
	})
	for _, l := range found {
		l.metric, l.figure = "visits", seconds(each(l.calls[0]))
	}
	return found
}

func imbalanceOfThreads(s *search) []*loss {
	found := inCalls(barrier, nil)(s)
	for _, l := range found {
		calls := s.terms(l.calls[:1], false)
		waits, visits := s.byLocation("execution", calls), s.byLocation("visits", calls)
		// The process that waits most shows it best.
		worst := s.System.Locations[slices.Index(waits, slices.Max(waits))].Group
		team := slices.DeleteFunc(slices.Sorted(slices.Values(s.System.Below(worst))), func(id cube.ID) bool {
			return !s.threads.All.Has(id) || visits[id] == 0 && waits[id] == 0
		})
		waits = pick(waits, team)
		l.alike = len(team) > 1 && slices.Min(waits) > sum(waits)/float64(2*len(team))
		l.cause = s.lastToArrive(threadWork, team, waits, l.calls[0])
		if fork := s.fork(l.calls[0]); l.cause != nil && (fork == cube.None || !s.threads.Parallel[l.cause.call]) {
			l.cause = nil // the master's serial work holds up no barrier
		}
		l.metric = s.firstOf(s.metricAt[l.calls[0]] + "_wait")
	}
	return found
}

func byOneThread(s *search, l *loss) bool {
	if l.rule.name != threadImbalance {
		return false
	}
	c := l.cause
	return s.inside(l.calls[0], "single") ||
		c != nil && (c.alone() && c.culprits.Len() == 1 || s.inside(c.lead, "master", "single", "single sblock"))
}

func byEveryThread(_ *search, l *loss) bool {
	return l.rule.name == threadImbalance && l.cause == nil && l.alike
}

// byConstruct holds for threads that wait for the work in a construct with one of some roles.
func byConstruct(roles ...string) func(*search, *loss) bool {
	return func(s *search, l *loss) bool {
		if s.kinds[l.calls[0]] != barrier {
			return false
		}
		for child := range s.Calls.Children(l.calls[0]) {
			if s.inside(child, roles...) && l.cause == nil {
				return true
			}
		}
		return s.inside(l.calls[0], roles...) || l.cause != nil && s.inside(l.cause.lead, roles...)
	}
}

func seconds(v float64) string { return text.Readable(v, "sec").String() }
