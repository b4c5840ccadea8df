package advice

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/remap"
	"cubist/cube/stats"
)

// The reasons for which an experiment gets no advice.
var (
	ErrNoTime     = errors.New("advice needs a metric named time, with some time in it")
	ErrDifference = errors.New("the profile has negative times, as a difference has; ask for advice on one of its runs")
)

// A kind is what a call path does in its own time. Kinds combine into sets.
type kind uint16

const (
	computing kind = 1 << iota
	startup
	pointToPoint
	collective
	oneSided
	managing
	otherMPI
	files
	barrier
	locking
	ordering
	flushing
	device
	otherRuntime

	communicating = pointToPoint | collective | oneSided | managing | otherMPI
)

// activities gives the kind of the time in each metric of the hierarchy. The first that holds a call path counts.
var activities = []struct {
	metrics string
	kind    kind
}{
	{"mpi_init_exit", startup},
	{"mpi_io mpi_mgmt_file io_time", files},
	{"mpi_point2point mpi_request_completion", pointToPoint},
	{"mpi_collective mpi_sync_collective", collective},
	{"mpi_rma_communication mpi_rma_synchronization", oneSided},
	{"mpi_management", managing},
	{"mpi", otherMPI},
	{"omp_ibarrier omp_ebarrier omp_taskwait", barrier},
	{"omp_critical omp_lock_api pthread_lock_api", locking},
	{"omp_ordered", ordering},
	{"overhead", flushing},
	{"cuda_time hip_time opencl_time openacc_time", device},
	{"pthread_time shmem_time", otherRuntime},
}

// fileFunction matches what samples and wrapped libraries show of reading and writing.
var fileFunction = regexp.MustCompile(`^(_*(libc_|GI_+)?(p?(read|write)(v|64)?|f(read|write|printf|scanf|flush|sync))$|` +
	`_IO_|_gfortran_(st|transfer)_|H5[DF](read|write|open|create|close|flush)|nc(mpi)?_(put|get)_var|adios2?_)`)

// A run is an experiment with what every part of the diagnosis needs. It does not change once it is made.
type run struct {
	*cube.Experiment
	threads remap.Threads
	masters []cube.ID
	calls   cube.ID // leaves out task trees, which repeat time
	total   float64

	// These are by slot of the call tree, and summed over threads.
	own, idle, visits []float64

	kinds    []kind
	metricAt []string // the metric that holds each call path's own time
	traced   bool     // wait states were measured
}

func newRun(e *cube.Experiment) (*run, error) {
	r := &run{Experiment: e, threads: remap.ThreadsOf(e), calls: e.Calls.Tasks}
	if !r.has("time") || !r.has("execution") || r.threads.Masters == nil || r.calls == 0 {
		return nil, ErrNoTime
	}
	r.masters = slices.Collect(r.threads.Masters.All())
	r.traced = r.metrics(waitStates) != nil
	q := &reader{run: r}
	time := q.byCall("time", e.System.Everywhere())
	r.own, r.idle = q.overThreads("execution overhead"), q.overThreads("omp_idle_threads")
	r.visits = q.overThreads("visits")
	r.total = r.whole(time)
	r.classify(q)
	switch {
	case q.err != nil:
		return nil, q.err
	case slices.Min(time[:r.calls]) < -0.05*max(0, r.total):
		return nil, ErrDifference
	case !(r.total > 0) || !stats.Defined(r.total):
		return nil, ErrNoTime
	}
	return r, nil
}

func (r *run) classify(q *reader) {
	r.kinds, r.metricAt = make([]kind, r.calls), make([]string, r.calls)
	for _, activity := range activities {
		for name := range strings.FieldsSeq(activity.metrics) {
			if !r.has(name) {
				continue
			}
			for call, seconds := range q.overThreads(name)[:r.calls] {
				if r.kinds[call] == 0 && seconds > 0 && seconds > r.own[call]/2 {
					r.kinds[call], r.metricAt[call] = activity.kind, name
				}
			}
		}
	}
	plain, byRegion := r.firstOf("comp execution"), make([]kind, len(r.Regions))
	for call, region := range r.Calls.Region[:r.calls] {
		parent := r.Calls.Parent[call]
		if parent != cube.None && r.kinds[parent] == startup { // such as TAU writing its profile in MPI_Finalize
			r.kinds[call], r.metricAt[call] = startup, cmp.Or(r.metricAt[call], plain)
		}
		if r.kinds[call] != 0 {
			continue
		}
		if byRegion[region] == 0 {
			if byRegion[region] = computing; fileFunction.MatchString(r.Regions[region].Name) {
				byRegion[region] = files
			}
		}
		r.kinds[call], r.metricAt[call] = byRegion[region], plain
		if parent != cube.None && r.kinds[parent] == files {
			r.kinds[call] = files
		}
	}
}

// has reports whether a metric exists and is a number that adds up.
func (r *run) has(name string) bool {
	id := r.Metrics.Find(name)
	return id != cube.None && !r.Metrics.List[id].Void && r.Metrics.List[id].Problem == "" &&
		r.Metrics.List[id].Kind.Additive
}

// firstOf returns the first of some metrics that exists, or "".
func (r *run) firstOf(names string) string {
	for name := range strings.FieldsSeq(names) {
		if r.has(name) {
			return name
		}
	}
	return ""
}

// metrics selects a sum such as "execution -mpi". What the experiment lacks counts as zero.
func (r *run) metrics(sum string) (terms []cube.MetricTerm) {
	for word := range strings.FieldsSeq(sum) {
		name, subtracted := strings.CutPrefix(word, "-")
		if r.has(name) {
			terms = append(terms, cube.MetricTerm{Metric: r.Metrics.List[r.Metrics.Find(name)], Weight: 1})
			if subtracted {
				terms[len(terms)-1].Weight = -1
			}
		}
	}
	return terms
}

// less turns a sum of metrics into what subtracts them.
func less(sum string) string { return " -" + strings.Join(strings.Fields(sum), " -") }

func (r *run) terms(calls []cube.ID, inclusive bool) []arrow.Term {
	terms := make([]arrow.Term, len(calls))
	for i, call := range calls {
		terms[i] = r.Calls.Term(call, inclusive)
	}
	return terms
}

func (r *run) region(call cube.ID) *cube.Region { return &r.Regions[r.Calls.Region[call]] }

// below returns a call path's inclusive value in a vector over slots.
func (r *run) below(slots []float64, call cube.ID) float64 { return slots[r.Calls.Slot(call, true)] }

// whole returns the total of a vector over slots.
func (r *run) whole(slots []float64) float64 { return sum(slots[:r.calls]) }

// tabulate returns the vector over slots that has the given exclusive values.
func (r *run) tabulate(own func(call cube.ID) float64) []float64 {
	slots := make([]float64, r.Calls.Slots())
	for call := range r.calls {
		slots[call] = own(call)
	}
	r.Calls.Complete(arrow.Sum, slots, false)
	return slots
}

// sum returns the seconds in some kinds of call, with those of the threads that idle meanwhile.
func (r *run) sum(kinds kind) (seconds float64) {
	for call, k := range r.kinds {
		if k&kinds != 0 {
			seconds += r.own[call] + r.idle[call]
		}
	}
	return seconds
}

func sum(values []float64) float64 { return arrow.Sum.Fold(values) }
