package advice_test

import (
	"slices"
	"strings"
	"testing"

	"cubist/cube/advice"
)

// An example is a run with one finding.
type example struct {
	rule    string
	seconds float64
	title   string
	*sketch
}

// late has rank 1 of 2 compute for 3 s longer, while rank 0 waits for it.
func late(metric, call string) *sketch {
	return draw("main(update solve "+call+")", 2, 1).time("update", 5).time("solve", 1, 4).waits(metric, call, 3, 0)
}

// even has 2 ranks compute for 9 s and spend 1 s in a call.
func even(call string) *sketch {
	return draw("main(solve step("+call+"))", 2, 1).time("solve", 9).time(call, 1)
}

// counted has a loop of 10 s with some events.
func counted(counter string, events float64) *sketch {
	return draw("main(solve)", 1, 1).time("solve", 10).set(counter, "solve", events)
}

func waitExamples() []example {
	const because = ", because solve takes 4.0 times as long on rank 1."
	return []example{
		{"late-sender", 3, "MPI_Recv in main waits on rank 0 for a message that is sent late" + because, late("mpi_latesender", "MPI_Recv")},
		{"wrong-order", 3, because, late("mpi_latesender", "MPI_Recv").set("mpi_latesender_wo", "MPI_Recv", 3, 0)},
		{"early-probe", 3, because, late("mpi_probe_wait", "MPI_Probe")},
		{"late-receiver", 3, because, late("mpi_latereceiver", "MPI_Send")},
		{"wait-at-barrier", 3, because, late("mpi_barrier_wait", "MPI_Barrier")},
		{"wait-at-collective", 3, because, late("mpi_wait_nxn", "MPI_Allreduce")},
		{"short-overlap", 3, because, late("mpi_nbc_wait", "MPI_Wait")},
		{"late-root", 3, because, late("mpi_latebroadcast", "MPI_Bcast")},
		{"early-root", 3, because, late("mpi_earlyreduce", "MPI_Reduce")},
		{"early-scan", 3, because, late("mpi_earlyscan", "MPI_Scan")},
		{"wait-at-window", 3, because, late("mpi_rma_wait_at_fence", "MPI_Win_fence")},
		{"window-contention", 3, "for a lock on a window", late("mpi_rma_sync_lock_competition", "MPI_Win_lock")},
		{"no-progress", 3, because, late("mpi_rma_sync_wait_for_progress", "MPI_Win_unlock")},
		{"wait-at-finalize", 3, because, late("mpi_finalize_wait", "MPI_Finalize")},
		// The totals are even, so only the delay costs know the cause.
		{
			"wait-at-barrier", 6, "because solve delays each rank in turn.",
			draw("main(update solve MPI_Barrier)", 2, 1).time("update", 6).time("solve", 5).
				waits("mpi_barrier_wait", "MPI_Barrier", 3).set("delay_barrier", "solve", 3),
		},
	}
}

func rankExamples() []example {
	// 3 ranks wait 4 s each.
	held := func(work string, seconds ...float64) *sketch {
		waits := make([]float64, len(seconds))
		for rank, v := range seconds {
			waits[rank] = slices.Max(seconds) - v
		}
		return draw("main(update "+work+" MPI_Barrier)", 4, 1).time("update", 9).time(work, seconds...).time("MPI_Barrier", waits...)
	}
	return []example{
		{"load-imbalance", 12, "solve takes 3.0 times as long on rank 2, so other ranks wait in MPI_Barrier in main.", held("solve", 2, 2, 6, 2)},
		{"overloaded-master", 12, "solve runs only on rank 0,", held("solve", 4, 0, 0, 0)},
		{"serial-io", 12 + 4, "MPI_File_write in main runs only on rank 0,", held("MPI_File_write", 4, 0, 0, 0)},
		{
			"slow-node", 2 * 6, "The same code takes 50% longer on node 1,",
			draw("main(a b c MPI_Barrier)", 4, 1).time("a", 2, 2, 3, 3).time("b", 4, 4, 6, 6).time("c", 6, 6, 9, 9).
				time("MPI_Barrier", 6, 6, 0, 0),
		},
		{
			"load-imbalance", 2 * 6, "c takes 2.0 times as long on ranks 2", // one function is slow on the node, not all
			draw("main(a b c MPI_Barrier)", 4, 1).time("a", 2).time("b", 4).time("c", 6, 6, 12, 12).time("MPI_Barrier", 6, 6, 0, 0),
		},
		{
			"message-hub", 3 * 2, "Every message goes through rank 0",
			draw("main(solve ask(MPI_Recv) serve(MPI_Send))", 4, 1).time("solve", 8).
				time("MPI_Recv", 0, 2, 2, 2).visits("MPI_Recv", 0, 100, 100, 100).time("MPI_Send", 0.01, 0, 0, 0).visits("MPI_Send", 300, 0, 0, 0),
		},
	}
}

func messageExamples() []example {
	return []example{
		{"polling", 2, "MPI_Test in step is called 2", even("MPI_Test").visits("MPI_Test", 1e6)},
		{"unexplained-wait", 2, "takes 100 ms a call", even("MPI_Allreduce").moves("MPI_Allreduce", 10, 16)},
		{"small-messages", 2, "of only 8 B", even("MPI_Sendrecv").moves("MPI_Sendrecv", 1e6, 8)},
		{"frequent-collectives", 2, "with next to no data", even("MPI_Allreduce").moves("MPI_Allreduce", 1e6, 16)},
		{"large-messages", 2, "moves 10", even("MPI_Sendrecv").moves("MPI_Sendrecv", 100, 10e6)},
		{"mpi-management", 2, "MPI_Comm_dup in step", even("MPI_Comm_dup").visits("MPI_Comm_dup", 1e4)},
		{"communication", 2, "takes 100 µs a call for messages of 50", even("MPI_Sendrecv").moves("MPI_Sendrecv", 1e4, 50e3)},
	}
}

func threadExamples() []example {
	// Thread 1 of 2 waits 3 s for the work in a construct.
	uneven := func(inside string, other float64) *sketch {
		return draw("main(parallel("+inside+" join))", 1, 2).time("parallel", 5).time("solve", other+3, other).
			time("join", 0, 3).visits("join", 1)
	}
	// Threads take turns for 3 s each: the second waits to enter, and the first for it to leave.
	queued := func(construct string) *sketch {
		return draw("main(parallel("+construct+"(solve) join))", 1, 2).time("parallel", 1).time("solve", 3).
			time(construct, 0, 3).time("join", 3, 0)
	}
	return []example{
		{"thread-imbalance", 3, "because solve takes 4.0 times as long on thread 0.", uneven("solve", 1)},
		{"single-thread", 3, "because solve runs only on thread 0.", uneven("single(solve)", 0)},
		{"even-barrier", 2, "All threads wait about alike", draw("main(parallel(join))", 1, 2).time("parallel", 9).time("join", 1)},
		{"uneven-sections", 3, "because solve", uneven("section(solve)", 1)},
		{"uneven-tasks", 3, "because solve", uneven("task(solve)", 1)},
		{"lock-contention", 6, "Threads queue for !$omp critical @a.c:1 in main", queued("critical")},
		{"ordered-loop", 6, "Threads take turns at !$omp ordered", queued("ordered")},
		{
			"frequent-locks", 2, "is entered 20",
			draw("main(parallel(critical))", 1, 2).time("parallel", 9).time("critical", 1).visits("critical", 1e7),
		},
		{
			"tiny-regions", 2*3 + 2, "for only 2", // its barriers, and a microsecond for each start
			draw("main(parallel(join))", 1, 2).time("parallel", 2).visits("parallel", 1e6).time("join", 3),
		},
		{
			"tiny-tasks", 2*3 + 0.2, "for only 1",
			draw("main(parallel(join(task)))", 1, 2).time("parallel", 1).time("task", 1).visits("task", 1e6).time("join", 3),
		},
		{
			"thread-management", 2, "Starting and joining threads takes long at !$omp parallel",
			draw("main(parallel)", 1, 2).time("parallel", 9).set("omp_management", "parallel", 1),
		},
		{"few-threads", 2 * 5, "Some threads take no part in !$omp parallel", draw("main(parallel)", 1, 4).time("parallel", 5, 5, 0, 0)},
		{
			"serial-section", 3 * 2, "setup runs outside any parallel region",
			draw("main(setup parallel)", 1, 4).time("setup", 2, 0, 0, 0).time("parallel", 8),
		},
	}
}

func coreExamples() []example {
	flushed := draw("main(solve flush)", 1, 1).time("solve", 9).time("flush", 1)
	flushed.Regions[2].Name = "TRACE BUFFER FLUSH"
	return []example{
		{"small-io", 2, "for only 80 B", even("MPI_File_write").visits("MPI_File_write", 1e5).set("io_bytes_written", "MPI_File_write", 8e6)},
		{"file-io", 2, "fwrite in step spends 1", even("fwrite")},
		{
			"wait-at-file", 3, "waits on rank 0 for the last rank, because solve takes 4.0 times as long on rank 1.",
			draw("main(solve MPI_File_open)", 2, 1).time("solve", 1, 4).time("MPI_File_open", 3.01, 0.01),
		},
		{"device-calls", 2, "hipMemcpy in step", even("hipMemcpy")},
		{"runtime-waits", 2, "pthread_cond_wait in step", even("pthread_cond_wait")},
		{"trace-flush", 1, "to write its trace", flushed},
		{"measurement-overhead", 1e8 * advice.TimedVisit, "above all cell,", draw("main(cell)", 1, 1).time("main", 5).time("cell", 5).visits("cell", 1e8).with("Creator", "cubist")},
		{"memory-bound", 2.5e8 * 20e-9, "every 40", counted("PAPI_L3_TCM", 2.5e8)},
		{"cache-misses", 1e9 * 4e-9, "every 10", counted("PAPI_L2_DCM", 1e9)},
		{"tlb-misses", 5e8 * 10e-9, "every 20", counted("PAPI_TLB_DM", 5e8)},
		{"branch-misses", 1e9 * 5e-9, "every 10", counted("PAPI_BR_MSP", 1e9)},
		{"stalls", 5, "0.75", counted("PAPI_RES_STL", 15e9).set("PAPI_TOT_CYC", "solve", 20e9)},
		{"low-ipc", 6, "only 0.40 instructions", counted("PAPI_TOT_INS", 8e9).set("PAPI_TOT_CYC", "solve", 20e9)},
	}
}

func TestEachRuleFindsItsLossAndNothingElse(t *testing.T) {
	untried := advice.RuleNames()
	for _, e := range slices.Concat(waitExamples(), rankExamples(), messageExamples(), threadExamples(), coreExamples()) {
		untried = slices.DeleteFunc(untried, func(name string) bool { return name == e.rule })
		t.Run(e.rule, func(t *testing.T) {
			r := e.report(t)
			if len(r.Findings) != 1 {
				t.Fatalf("want one finding:\n%s", printed(r))
			}
			f := r.Findings[0]
			if f.Rule != e.rule || !near(f.Seconds, e.seconds) || !near(f.Severity*r.Total, e.seconds) || !strings.Contains(f.Title, e.title) {
				t.Errorf("got %s with %v s, want %v s and %q:\n%s", f.Rule, f.Seconds, e.seconds, e.title, printed(r))
			}
		})
	}
	if len(untried) > 0 {
		t.Errorf("these rules have no example: %v", untried)
	}
}
