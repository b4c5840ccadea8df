package e2e

import (
	"math"
	"slices"
	"testing"
)

// A wait is the milliseconds that a function's comment states for each location.
type wait struct {
	function, metric string
	milliseconds     []float64
	anyOrder         bool // threads race for their places
}

// wantWaits traces and analyses a command. A process that loses its core really waits longer, or makes others wait. So
// the command runs again while any location has a wait that no run has had right to within 5 ms.
func (l *lab) wantWaits(command []string, waits ...wait) {
	l.Helper()
	const runs, tolerance = 20, 5
	closest := map[string][]float64{}
	for run := 0; run < runs && len(waits) > 0; run++ {
		l.must(traced(command...)...)
		l.must(binary, "analyze", "out")
		report := result{T: l.T, dir: l.path("out/trace.cubex")}
		waits = slices.DeleteFunc(waits, func(w wait) bool {
			seconds, got := report.byLocation(w.metric, w.function, "--remap"), make([]float64, len(w.milliseconds))
			for location, s := range seconds {
				got[location] = 1000 * s
			}
			if w.anyOrder {
				slices.Sort(got)
			}
			for i, earlier := range closest[w.function] {
				if math.Abs(earlier-w.milliseconds[i]) < math.Abs(got[i]-w.milliseconds[i]) {
					got[i] = earlier
				}
			}
			closest[w.function] = got
			return slices.EqualFunc(got, w.milliseconds, func(a, b float64) bool { return math.Abs(a-b) <= tolerance })
		})
		l.again()
	}
	for _, w := range waits {
		l.Errorf("%s in %s is at best %v ms, want %v", w.metric, w.function, closest[w.function], w.milliseconds)
	}
}

func inMilliseconds(function, metric string, each ...float64) wait {
	return wait{function: function, metric: metric, milliseconds: each}
}

func TestMeasuredMPIWaitsAreThoseStated(t *testing.T) {
	l := newLab(t)
	l.must(openMPI.cc, sharedProgram(t, "waits.c"), "-o", "app")
	l.wantWaits(openMPI.launch(4, "./app"),
		inMilliseconds("late_sender", "mpi_latesender", 0, 200, 0, 0),
		inMilliseconds("late_receiver", "mpi_latereceiver", 0, 0, 150, 0),
		inMilliseconds("wrong_order", "mpi_latesender_wo", 120, 0, 0, 0),
		inMilliseconds("late_in_waitall", "mpi_latesender", 180, 0, 0, 0),
		inMilliseconds("chain", "mpi_latesender", 0, 100, 100, 100),
		inMilliseconds("wait_at_barrier", "mpi_barrier_wait", 150, 100, 50, 0),
		inMilliseconds("wait_at_allreduce", "mpi_wait_nxn", 0, 40, 80, 120),
		inMilliseconds("late_broadcast", "mpi_latebroadcast", 110, 110, 0, 110),
		inMilliseconds("early_reduce", "mpi_earlyreduce", 0, 90, 0, 0),
		inMilliseconds("early_scan", "mpi_earlyscan", 0, 70, 70, 70),
		inMilliseconds("late_sender_in_subgroup", "mpi_latesender", 80, 80, 0, 0),
	)
}

func TestMeasuredOneSidedWaitsAreThoseStated(t *testing.T) {
	l := newLab(t)
	l.must(openMPI.cc, ownProgram("mpi_epochs.c"), "-o", "app")
	l.wantWaits(openMPI.launch(2, "./app"),
		inMilliseconds("MPI_Win_fence", "mpi_rma_wait_at_fence", 0, 100), inMilliseconds("MPI_Win_wait", "mpi_rma_early_wait", 0, 60))
}

func TestMeasuredOpenMPWaitsAreThoseStated(t *testing.T) {
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(sharedProgram(l.T, "omp_waits.c"), binary, "cc", compiler)
		l.wantWaits([]string{"./app"},
			inMilliseconds("uneven_loop", "omp_ibarrier_wait", 150, 100, 50, 0),
			inMilliseconds("explicit_barrier", "omp_ebarrier_wait", 0, 120, 120, 120),
			wait{"contended_critical", "omp_lock_contention_critical", []float64{0, 40, 80, 120}, true},
			wait{"contended_lock", "omp_lock_contention_api", []float64{0, 30, 60, 90}, true},
			inMilliseconds("serial_part", "omp_idle_threads", 0, 100, 100, 100),
		)
	})
}
