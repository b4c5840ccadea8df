package advice

import (
	"slices"

	"cubist/cube"
)

// waitState finds the waiting that a trace analysis has measured as a sum of metrics. Its cause comes from the delay
// costs of that name, where there are any.
func waitState(metrics, delay string) func(*search) []*loss {
	return func(s *search) []*loss {
		if s.metrics(metrics) == nil {
			return nil
		}
		waits := s.overThreads(metrics)
		found := s.gather(communicating|startup, func(call cube.ID) float64 {
			return s.claim(call, waits[call]*s.withIdle(call))
		})
		for _, l := range found {
			first := l.calls[0]
			l.metric = s.largest(metrics, first)
			if s.has(delay) {
				l.cause = s.byDelay(delay, first, waits[first])
			} else {
				l.cause = s.lastToArrive(rankWork, s.masters, s.byRank(metrics, s.terms(l.calls[:1], false)), first)
			}
		}
		return found
	}
}

// largest returns the one of some metrics that has the most in a call.
func (s *search) largest(metrics string, call cube.ID) (name string) {
	most := 0.0
	for _, term := range slices.DeleteFunc(s.metrics(metrics), func(t cube.MetricTerm) bool { return t.Weight < 0 }) {
		if v := s.overThreads(term.Metric.Name)[call]; v > most {
			name, most = term.Metric.Name, v
		}
	}
	return name
}

const evenOut = "Even out the work that comes before it, so that all ranks arrive together."

var waitRules = []*rule{
	{
		name: "wrong-order", confidence: High, find: waitState("mpi_latesender_wo", "delay_latesender"),
		title: "$where waits$on for one message while an earlier one is already there$because.",
		brief: "waits in $call for messages in the wrong order",
		advice: "Receive messages in the order that they are sent, or post all receives and handle each as it arrives " +
			"with MPI_Waitany.",
	},
	{
		name: "late-sender", confidence: High, find: waitState("mpi_latesender -mpi_latesender_wo", "delay_latesender"),
		title: "$where waits$on for a message that is sent late$because.", brief: "waits in $call$caused",
		advice: "${rebalance}Send as soon as the data is ready. Post " +
			"MPI_Irecv early, and do work that does not need the message before waiting for it.",
	},
	{
		name: "early-probe", confidence: High, find: waitState("mpi_probe_wait", "delay_probe"),
		title: "$where waits$on for a message that is sent late$because.", brief: "waits in $call$caused",
		advice: "${rebalance}Send as soon as the data is ready. Use " +
			"MPI_Iprobe, and do other work until the message is there.",
	},
	{
		name: "late-receiver", confidence: High, find: waitState("mpi_latereceiver", "delay_latereceiver"),
		title: "$where waits$on for a receive that is posted late$because.", brief: "waits in $call$caused",
		advice: "${rebalance}Post the receive with MPI_Irecv before the receiver's work, or send with MPI_Isend and " +
			"wait for it later.",
	},
	{
		name: "wait-at-barrier", confidence: High, find: waitState("mpi_barrier_wait", "delay_barrier"),
		title: "$where waits$on for the last rank$because.", brief: "waits in $call$caused",
		advice: evenOut + " Then see whether the barrier is needed: a program that only passes messages rarely needs one.",
	},
	{
		name: "wait-at-collective", confidence: High, find: waitState("mpi_wait_nxn", "delay_n2n"),
		title: "$where waits$on for the last rank$because.", brief: "waits in $call$caused",
		advice: evenOut + " If the slowest rank changes from step to step, use the non-blocking form, or call it less often.",
	},
	{
		name: "short-overlap", confidence: High, find: waitState("mpi_nbc_wait", "delay_nbc"),
		title: "$where waits$on for the last rank to start a non-blocking collective$because.", brief: "waits in $call$caused",
		advice: evenOut + " Or put more work between the start of the collective and the wait for it.",
	},
	{
		name: "late-root", confidence: High, find: waitState("mpi_latebroadcast", "delay_12n"),
		title: "$where waits$on for its root$because.", brief: "waits in $call$caused",
		advice: "Take work off the root, or let every rank work the data out for itself. With MPI_Ibcast or MPI_Iscatter " +
			"the others can go on meanwhile.",
	},
	{
		name: "early-root", confidence: High, find: waitState("mpi_earlyreduce", "delay_n21"),
		title: "$where waits$on for the last contribution$because.", brief: "waits in $call$caused",
		advice: "Give the root as much work as the others, or use MPI_Ireduce or MPI_Igather and take the result later.",
	},
	{
		name: "early-scan", confidence: High, find: waitState("mpi_earlyscan", ""),
		title: "$where waits$on for a lower rank$because.", brief: "waits in $call$caused",
		advice: "Move work from the lower ranks to the higher ones, or use MPI_Iscan and take the result later.",
	},
	{
		name: "wait-at-window", confidence: High, find: waitState(oneSidedWaits, "delay_rma"),
		title: "$where waits$on for another rank to reach the window$because.", brief: "waits in $call$caused",
		advice: evenOut + " Passive-target locks spare the ranks that exchange nothing from waiting.",
	},
	{
		name: "window-contention", confidence: High, find: waitState(windowLocks, ""),
		title: "$where waits$on for a lock on a window that another rank holds.", brief: "waits for a lock in $call",
		advice: "Hold the lock for less time, spread the data over more targets, or use shared locks with atomic operations.",
	},
	{
		name: "no-progress", confidence: High, find: waitState(noProgress, "delay_rma"),
		title: "$where waits$on until its target calls MPI$because.", brief: "waits in $call$caused",
		advice: "Turn on the MPI library's asynchronous progress (MPICH_ASYNC_PROGRESS=1), make the window with " +
			"MPI_Win_allocate, or have the target call MPI_Iprobe now and then.",
	},
	{
		name: "wait-at-finalize", confidence: High, find: waitState("mpi_finalize_wait", ""),
		title: "$where waits$on for the last rank to finish$because.", brief: "waits in $call$caused",
		advice: "Share out the work at the end of the run, or move it to a separate, smaller job.",
	},
}
