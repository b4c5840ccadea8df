package remap

import (
	"strings"

	"cubist/cube"
)

// isAnalysed reports whether the metrics are those of a wait-state analysis.
func isAnalysed(input *cube.Metrics) bool { return input.Find("critical_path") != cube.None }

// analysedHierarchy is the standard hierarchy with the counts, the causes and the critical path of an analysis.
func analysedHierarchy(timeUnit string) []root {
	own := map[string]root{}
	for _, r := range hierarchy(timeUnit) {
		own[r.name] = r
	}
	inTime := func(n entry) root { return root{n, timeUnit, cube.Float} }
	count := func(n entry) root { return root{n, "occ", cube.Int} }
	return []root{
		own["time"], own["visits"],
		count(synchronizations()), count(optional("mpi_rma_pairsync_count")[0]), count(communications()),
		own["mpi_file_ops"], {analysedBytes(), "bytes", cube.Int},
		inTime(delays()), inTime(propagation()), inTime(directness()),
		inTime(stored("critical_path", "Critical path", criticalImbalance())), inTime(impact()),
		own["imbalance"],
	}
}

func synchronizations() entry {
	return sum("syncs", "MPI synchronizations",
		sum("syncs_p2p", "Point-to-point", stored("syncs_send", "Sends"), stored("syncs_recv", "Receives")),
		stored("syncs_coll", "Collective"),
		sum("syncs_rma", "One-sided",
			part("syncs_rma_active", "Active target", "visits", "mpi_rma_sync_active"),
			part("syncs_rma_passive", "Passive target", "visits", "mpi_rma_sync_passive")))
}

func communications() entry {
	return sum("comms", "MPI communications",
		sum("comms_p2p", "Point-to-point", stored("comms_send", "Sends"), stored("comms_recv", "Receives")),
		sum("comms_coll", "Collective",
			stored("comms_cxch", "Exchange"), stored("comms_csrc", "As source"), stored("comms_cdst", "As destination")),
		part("comms_rma", "One-sided", "visits", "mpi_rma_communication",
			visitsOf("comms_rma_puts", "Puts", `MPI_(Put|Rput)`),
			visitsOf("comms_rma_gets", "Gets", `MPI_(Get|Rget)`),
			visitsOf("comms_rma_atomics", "Atomics", `MPI_(\w*[Aa]ccumulate|Fetch_and_op|Compare_and_swap)`)))
}

// visitsOf counts the calls of some one-sided operations.
func visitsOf(name, title, pattern string) entry {
	const region = "${cube::region::name}[${cube::callpath::calleeid}[${calculation::callpath::id}]]"
	return entry{
		name: name, title: title,
		perCell: "{ if (" + region + " =~ /^" + pattern + `(_c)?$/) { ${result} = metric::visits(e); }; return ${result}; }`,
	}
}

func analysedBytes() entry {
	return sum("bytes", "Bytes transferred",
		sum("bytes_p2p", "Point-to-point", stored("bytes_sent", "Sent"), stored("bytes_rcvd", "Received")),
		sum("bytes_coll", "Collective", stored("bytes_cout", "Outgoing"), stored("bytes_cin", "Incoming")),
		sum("bytes_rma", "One-sided", stored("bytes_put", "Put"), stored("bytes_get", "Fetched")))
}

func delays() entry {
	cost := func(kind, title string) entry {
		name := "delay_" + kind
		return sum(name+"_aggregate", title, stored(name, "Short-term"), stored(name+"_longterm", "Long-term"))
	}
	return sum("delay", "Delay costs",
		sum("delay_mpi", "MPI",
			sum("delay_p2p", "Point-to-point",
				cost("latesender", "Late sender"), cost("latereceiver", "Late receiver"), cost("probe", "Wait in probe")),
			sum("delay_collective", "Collective",
				cost("barrier", "Wait at barrier"), cost("n21", "Early reduce"), cost("12n", "Late broadcast"),
				cost("n2n", "Wait at N × N"), cost("nbc", "Non-blocking")),
			cost("rma", "One-sided")),
		sum("delay_omp", "OpenMP", cost("ompbarrier", "Wait at barrier"), cost("ompidle", "Idle threads")))
}

// halves splits the waits of messages into a part that the analysis stores and the rest.
func halves(part, partTitle, rest, restTitle, sender, receiver string) (entry, entry) {
	remainder := func(suffix, title, whole string) entry {
		return formula(rest+suffix, title, "metric::"+whole+"() - metric::"+part+suffix+"()")
	}
	return sum(part, partTitle, stored(part+sender, "Late sender"), stored(part+receiver, "Late receiver")),
		sum(rest, restTitle,
			remainder(sender, "Late sender", "mpi_latesender"), remainder(receiver, "Late receiver", "mpi_latereceiver"))
}

func propagation() entry {
	propagating, terminal := halves("mpi_wait_propagating", "Propagating", "mpi_wait_terminal", "Terminal", "_ls", "_lr")
	return sum("waitstates_propagating_vs_terminal", "Message waits by effect", propagating, terminal)
}

func directness() entry {
	indirect, direct := halves("mpi_wait_indirect", "Indirect", "mpi_wait_direct", "Direct", "_latesender", "_latereceiver")
	return sum("waitstates_direct_vs_indirect", "Message waits by cause", direct, indirect)
}

// idling names the metrics whose time is no work.
const idling = `mpi_finalize_wait mpi_barrier_wait mpi_latesender mpi_latereceiver mpi_probe_wait mpi_nbc_wait
	mpi_earlyreduce mpi_earlyscan mpi_latebroadcast mpi_wait_nxn mpi_rma_wait_at_create mpi_rma_wait_at_free
	mpi_rma_sync_late_post mpi_rma_early_wait mpi_rma_wait_at_fence mpi_rma_sync_lock_competition
	mpi_rma_sync_wait_for_progress mpi_rma_comm_late_post mpi_rma_comm_lock_competition mpi_rma_comm_wait_for_progress
	omp_management omp_ebarrier_wait omp_ibarrier_wait omp_lock_contention_critical omp_lock_contention_api omp_ordered
	omp_idle_threads`

// criticalImbalance is the part of the critical path by which it exceeds the average work in the same call path.
func criticalImbalance() entry {
	return entry{name: "critical_path_imbalance", title: "Imbalance", perCell: `{
  ${path} = metric::fixed::critical_path(i);
  if (${path} > 0) {
    ${work} = metric::fixed::time(i)` + idlingMark + `;
    ${result} = metric::critical_path(e) * max(0, ${path} - ${work} / ${cube::#locations}) / ${path};
  };
  return ${result};
}`}
}

// idlingMark stands for the subtraction of those idling metrics that an experiment has.
const idlingMark = " - IDLING"

func (w *specWriter) perCell(n entry) string {
	var terms strings.Builder
	for name := range strings.FieldsSeq(idling) {
		if w.metrics.Find(name) != cube.None {
			terms.WriteString("\n      - metric::fixed::" + name + "(i)")
		}
	}
	return strings.Replace(n.perCell, idlingMark, terms.String(), 1)
}

func impact() entry {
	imbalance := stored("critical_imbalance_impact", "Imbalance impact",
		formula("intra_partition_imbalance", "Within partitions",
			"metric::critical_imbalance_impact() - metric::inter_partition_imbalance()"),
		stored("inter_partition_imbalance", "Between partitions"))
	return sum("performance_impact", "Performance impact",
		sum("performance_impact_criticalpath", "On the critical path",
			stored("critical_path_activities", "Activity impact"), imbalance),
		stored("non_critical_path_activities", "Off the critical path"))
}
