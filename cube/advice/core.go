package advice

import (
	"fmt"
	"regexp"
	"slices"

	"cubist/cube"
	"cubist/cube/text"
)

// What measuring adds to a visit, in seconds. These are round figures for a current x86-64 core.
const (
	CountedVisit = 7e-9 // of a function that cubist no longer times
	TimedVisit   = 25e-9
	foreignVisit = 100e-9 // under Score-P or TAU
)

const smallAccess = 64e3 // bytes

var coreRules = []*rule{
	{
		name: "wait-at-file", confidence: Medium, find: waitsAtFiles,
		title: "$where is collective, and waits$on for the last rank$because.", brief: "waits in $call$caused",
		advice: evenOut + " The time is not the file system's, since the last rank gets through quickly.",
	},
	{
		name: "small-io", confidence: High, find: inCalls(files, isSmallAccess),
		title: "$where is called $count times for only $access each.", brief: "in small reads or writes, in $caller",
		advice: "Collect the data in memory and read or write megabytes at a time, with collective calls such as " +
			"MPI_File_write_at_all where all ranks take part.",
	},
	{
		name: "file-io", confidence: High, find: inCalls(files, nil),
		title: "$where spends $each a call on files$on.", brief: "in file I/O, in $caller",
		advice: "Write less or less often, keep files open, and avoid flushing. Use binary formats, and a parallel file " +
			"system with the file striped over several servers.",
	},
	{
		name: "device-calls", confidence: Medium, find: inCalls(device, nil),
		title: "$where takes $each a call to drive the GPU or to wait for it.", brief: "in $call",
		advice: "This is a loss only while the GPU is idle too, and set-up is paid only once. Keep data on the device, " +
			"launch fewer and larger kernels, and synchronise only where a result is needed.",
	},
	{
		name: "runtime-waits", confidence: Medium, find: inCalls(otherRuntime, isNoJoin),
		title: "$where takes $each a call, in which its thread computes nothing.", brief: "in $call",
		advice: "See which threads wait least here, and move work from them to the others, or synchronise less often.",
	},
	{
		name: "trace-flush", confidence: High, find: inCalls(flushing, nil),
		title:  "The measurement stopped the program to write its trace, which distorts the waits that follow.",
		brief:  "writing the trace",
		advice: "Record less with a filter from cubist score -o FILE, or give the trace more memory.",
	},
	{
		name: "measurement-overhead", confidence: Low, find: measuring,
		title: "Measuring $figure calls of short functions, above all $call, slows the run and inflates their times.",
		brief: "measurement overhead, above all in $call",
		advice: "The program does not have this cost when it is not measured. Write a filter with cubist score -o FILE " +
			"and measure again with it, or use --sample without instrumentation.",
	},
	{
		name: "memory-bound", confidence: Low, find: events("PAPI_L3_TCM PAPI_L3_DCM PAPI_L3_LDM", 20e-9),
		title: "$where misses the last cache every $figure, so it waits for memory.", brief: "cache misses in $call",
		advice: walkInOrder + " Work on blocks that fit the cache, and let each thread touch its own data first.",
	},
	{
		name: "cache-misses", confidence: Low, find: events("PAPI_L2_DCM PAPI_L2_TCM", 4e-9),
		title: "$where misses the level 2 cache every $figure.", brief: "cache misses in $call",
		advice: walkInOrder + " Work on blocks that fit the cache.",
	},
	{
		name: "tlb-misses", confidence: Low, find: events("PAPI_TLB_DM PAPI_TLB_TL", 10e-9),
		title: "$where misses the address cache (TLB) every $figure.", brief: "TLB misses in $call",
		advice: walkInOrder + " Try huge pages.",
	},
	{
		name: "branch-misses", confidence: Low, find: events("PAPI_BR_MSP", 5e-9),
		title: "$where mispredicts a branch every $figure.", brief: "mispredicted branches in $call",
		advice: "Move conditions out of inner loops, sort the data by case, or select values by arithmetic.",
	},
	{
		name: "stalls", confidence: Low, find: perCycle("PAPI_RES_STL", func(stalled float64) float64 { return stalled - 0.25 }),
		title: "$where stalls in $figure of every cycle.", brief: "stalled cycles in $call", advice: findTheStall,
	},
	{
		name: "low-ipc", confidence: Low, find: perCycle("PAPI_TOT_INS", func(ipc float64) float64 { return 1 - ipc }),
		title: "$where completes only $figure instructions a cycle, where good code does 1 to 3.",
		brief: "few instructions a cycle in $call", advice: findTheStall,
	},
}

const (
	walkInOrder  = "Walk through arrays in the order that they lie in memory, and avoid indirect access."
	findTheStall = "Count cache misses (--papi PAPI_L3_TCM) to see whether it waits for memory. If not, look for " +
		"divisions and for chains of dependent operations that keep loops from being vectorised."
)

// isNoJoin leaves out the thread that has only started the others, and holds no core while it waits for their end.
func isNoJoin(s *search, call cube.ID) bool { return s.region(call).Name != "pthread_join" }

var collectiveFileCall = regexp.MustCompile(`^MPI_File_(open|close|sync|set_view|set_size|\w+_(all|ordered))\b`)

// waitsAtFiles finds collective file operations that are quick on some rank. No trace analysis measures their waits.
func waitsAtFiles(s *search) []*loss {
	found := s.gather(files, func(call cube.ID) float64 {
		if s.left[call] < s.notable/2 || !collectiveFileCall.MatchString(s.region(call).Name) {
			return 0
		}
		least := slices.Min(s.byRank("execution", s.terms([]cube.ID{call}, false))) * float64(len(s.masters))
		if least <= 0 || least > s.own[call]/2 {
			return 0
		}
		return s.claim(call, (s.own[call]-least)*s.withIdle(call))
	})
	for _, l := range found {
		l.cause = s.lastToArrive(rankComputation, s.masters, s.byRank("execution", s.terms(l.calls, false)), l.calls[0])
	}
	return found
}

func (s *search) bytesPerAccess(call cube.ID) float64 {
	return s.overThreads("io_bytes_read io_bytes_written")[call] / s.visits[call]
}

func isSmallAccess(s *search, call cube.ID) bool {
	if s.visits[call] < manyCalls*float64(len(s.masters)) || s.left[call] < s.notable/20 {
		return false
	}
	size := s.bytesPerAccess(call)
	return size > 0 && size < smallAccess
}

// measuring finds the cost of instrumented calls as one loss. A part of it lands in the caller's own time.
func measuring(s *search) []*loss {
	estimated, isOurs := s.overThreads("estimated_time"), s.Attrs.Get("Creator") == "cubist"
	l, visits := &loss{metric: "visits", top: cube.None}, 0.0
	byRegion, lead := make([]float64, len(s.Regions)), cube.ID(0)
	charge := func(call cube.ID, seconds float64) float64 {
		seconds = s.claim(call, seconds)
		s.overhead[call] += seconds
		return seconds
	}
	for call, parent := range s.Calls.Parent[:s.calls] {
		// Such functions are what a filter can remove.
		const short = 2e-6
		call, n := cube.ID(call), s.visits[call]
		if s.kinds[call] != computing || parent == cube.None || s.region(call).Paradigm == "openmp" || s.own[call] >= n*short {
			continue
		}
		cost := min(n*foreignVisit, 2*s.own[call])
		if isOurs && estimated[call] > 0 {
			cost = n * CountedVisit
		} else if isOurs {
			cost = n * TimedVisit
		}
		got := charge(call, cost/2)
		if s.kinds[parent] == computing {
			got += charge(parent, cost-got)
		}
		got += charge(call, cost-got)
		region := s.Calls.Region[call]
		if byRegion[region] += got; byRegion[region] > byRegion[lead] {
			lead = region
		}
		l.seconds, visits = l.seconds+got, visits+n
	}
	if l.seconds < s.notable || visits < 10*manyCalls {
		return nil
	}
	l.calls, l.figure = s.callsByVisits(lead), text.Readable(visits, "").String()
	return []*loss{l}
}

// inComputation finds the calls in which counters explain at least a quarter of the time. Counters overlap in what
// they explain, so the first rule that holds closes the call to the others.
func (s *search) inComputation(metric string, share func(call cube.ID) float64) []*loss {
	const least, most = 0.25, 0.8
	return shownBy(metric, s.gather(computing, func(call cube.ID) float64 {
		if !(share(call) >= least) || s.isExplained(call) || s.own[call] < s.notable/20 {
			return 0
		}
		return min(most, share(call)) * s.claim(call, s.left[call])
	}))
}

// events finds computation that is slowed by the first of some counters, each event of which costs some seconds.
func events(counters string, penalty float64) func(*search) []*loss {
	return func(s *search) []*loss {
		name := s.firstOf(counters)
		if name == "" {
			return nil
		}
		counts := s.overThreads(name)
		found := s.inComputation(name, func(call cube.ID) float64 { return counts[call] * penalty / s.own[call] })
		for _, l := range found {
			l.figure = seconds(s.own[l.calls[0]] / counts[l.calls[0]])
		}
		return found
	}
}

// perCycle finds computation by the ratio of a counter to cycles, which gives the share of the time that is lost.
func perCycle(counter string, lost func(ratio float64) float64) func(*search) []*loss {
	return func(s *search) []*loss {
		const clock = "PAPI_TOT_CYC"
		if !s.has(counter) || !s.has(clock) {
			return nil
		}
		counts, cycles := s.overThreads(counter), s.overThreads(clock)
		found := s.inComputation(counter, func(call cube.ID) float64 {
			if counts[call] <= 0 || cycles[call] <= 0 {
				return 0
			}
			return lost(counts[call] / cycles[call])
		})
		for _, l := range found {
			l.figure = fmt.Sprintf("%.2f", counts[l.calls[0]]/cycles[l.calls[0]])
		}
		return found
	}
}
