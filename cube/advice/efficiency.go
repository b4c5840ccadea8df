package advice

import (
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// waitStates is the waiting in MPI that a trace analysis finds. The rest of MPI's time is transfer.
const waitStates = "mpi_latesender mpi_latereceiver mpi_earlyreduce mpi_earlyscan mpi_latebroadcast mpi_wait_nxn " +
	"mpi_probe_wait mpi_nbc_wait mpi_barrier_wait mpi_finalize_wait " + oneSidedWaits + " " + windowLocks + " " + noProgress

const (
	oneSidedWaits = "mpi_rma_wait_at_fence mpi_rma_early_wait mpi_rma_sync_late_post mpi_rma_comm_late_post " +
		"mpi_rma_wait_at_create mpi_rma_wait_at_free"
	windowLocks = "mpi_rma_sync_lock_competition mpi_rma_comm_lock_competition"
	noProgress  = "mpi_rma_sync_wait_for_progress mpi_rma_comm_wait_for_progress"
)

// Acceptable is the efficiency above which the POP method sees no need to act.
const Acceptable = 0.8

// An Efficiency is one factor of the POP model, between 0 and 1.
type Efficiency struct {
	Name, Title, Meaning string
	Depth                int // in the tree of factors
	Value                float64
}

// Efficiencies are in depth-first order. Those that a run does not allow are left out.
type Efficiencies []Efficiency

// Get returns an efficiency by its name, and whether there is one.
func (list Efficiencies) Get(name string) (float64, bool) {
	if at := slices.IndexFunc(list, func(e Efficiency) bool { return e.Name == name }); at >= 0 {
		return list[at].Value, true
	}
	return 0, false
}

// Ratings are the efficiencies of some call paths.
type Ratings struct {
	Efficiencies   Efficiencies
	WithoutStartup Efficiencies // nil if MPI_Init and MPI_Finalize are not among the calls
}

// Rate returns the efficiencies in the subtrees of some calls, none inside another. It is safe for concurrent use.
func (r *Report) Rate(calls []cube.ID) (Ratings, error) { return r.run.rate(r.run.terms(calls, true)) }

func (r *run) rate(calls []arrow.Term) (ratings Ratings, err error) {
	q := &reader{run: r}
	var serial, starting []arrow.Term
	for call, weight := range q.Calls.Weights(calls, false)[:q.calls] {
		if term := (arrow.Term{Index: int32(call), Weight: weight}); weight != 0 && q.kinds[call] == startup {
			starting = append(starting, term)
		} else if weight != 0 && !q.threads.Parallel[call] {
			serial = append(serial, term)
		}
	}
	t := q.timesOf(calls)
	if q.hasTeams() {
		t.serial = q.byLocation(q.useful(), serial)
	}
	if ratings.Efficiencies = t.rate(q.run); starting != nil {
		start := q.timesOf(starting)
		t.execution, t.ideal = difference(t.execution, start.execution), difference(t.ideal, start.ideal)
		t.useful, t.outsideMPI = difference(t.useful, start.useful), difference(t.outsideMPI, start.outsideMPI)
		ratings.WithoutStartup = t.rate(q.run)
	}
	return ratings, q.err
}

// times holds seconds by location.
type times struct {
	execution, useful []float64
	outsideMPI        []float64
	ideal             []float64 // on an instant network; nil without wait states
	serial            []float64 // useful, and outside parallel regions; nil without OpenMP
}

func (r *run) useful() string {
	if r.has("comp") {
		return "comp"
	}
	return "execution -mpi -omp_time -pthread_time"
}

func (r *run) hasTeams() bool {
	return r.threads.All.Len() > len(r.masters) && slices.Contains(r.threads.Parallel[:r.calls], true)
}

func (q *reader) timesOf(calls []arrow.Term) times {
	t := times{execution: q.byLocation("execution", calls), useful: q.byLocation(q.useful(), calls)}
	if q.hasTeams() {
		t.outsideMPI = q.byLocation("execution -mpi", calls)
	}
	if q.traced {
		t.ideal = q.byLocation("execution -mpi mpi_io "+waitStates, calls)
	}
	return t
}

func difference(a, b []float64) []float64 {
	if a == nil {
		return nil
	}
	a = slices.Clone(a)
	arrow.Sum.Into(a, b, -1)
	return a
}

func (t times) rate(r *run) (list Efficiencies) {
	add := func(depth int, name, title, meaning string, part, whole float64) {
		if whole > 0 {
			list = append(list, Efficiency{name, title, meaning, depth, max(0, min(1, part/whole))})
		}
	}
	// over returns the mean and the largest of a value over all threads.
	over := func(value func(thread cube.ID) float64) (mean, most float64) {
		for id := range r.threads.All.All() {
			mean, most = mean+value(id), max(most, value(id))
		}
		return mean / float64(r.threads.All.Len()), most
	}
	_, elapsed := over(func(id cube.ID) float64 { return t.execution[id] })
	useful, busiest := over(func(id cube.ID) float64 { return t.useful[id] })
	add(0, "parallel", "Parallel efficiency", "The share of the time that the average thread computes", useful, elapsed)
	add(1, "load_balance", "Load balance", "The average computation, as a share of the largest", useful, busiest)
	add(1, "communication", "Communication", "The share of the time that the busiest thread computes", busiest, elapsed)
	if t.ideal != nil {
		_, ideal := over(func(id cube.ID) float64 { return t.ideal[id] })
		add(2, "serialisation", "Serialisation", "What remains after waiting for each other in turn", busiest, ideal)
		add(2, "transfer", "Transfer", "The time on an instant network, as a share of the real one", ideal, elapsed)
	}
	if t.serial == nil {
		return list
	}

	// To MPI, a process is busy whenever it is not in MPI, however well it uses its threads then.
	ofProcess := make([]float64, len(t.execution))
	for id := range r.threads.All.All() {
		ofProcess[r.threads.Master[id]] = max(ofProcess[r.threads.Master[id]], t.outsideMPI[id])
	}
	busy, longest := over(func(id cube.ID) float64 { return ofProcess[r.threads.Master[id]] })
	held, _ := over(func(id cube.ID) float64 { return t.useful[id] - t.serial[id] + t.serial[r.threads.Master[id]] })
	if r.has("mpi") && r.sum(communicating|startup) > 0 {
		add(0, "mpi", "MPI alone", "The share of the time that the average process is outside MPI", busy, elapsed)
		add(1, "mpi_load_balance", "Load balance", "The average time outside MPI, as a share of the largest", busy, longest)
		add(1, "mpi_communication", "Communication", "The share of the time that the busiest process is outside MPI",
			longest, elapsed)
	}
	add(0, "openmp", "OpenMP alone", "The share of the time outside MPI that threads compute", useful, busy)
	add(1, "amdahl", "Serial sections", "What remains after idling outside parallel regions", useful, held)
	add(1, "openmp_region", "Parallel regions", "What remains after imbalance and waiting inside them", held, busy)
	return list
}
