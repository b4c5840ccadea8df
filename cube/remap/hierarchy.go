package remap

import (
	"fmt"
	"strings"

	"cubist/cube"
)

// A root gives its unit and kind to the entries below it.
type root struct {
	entry
	unit string
	kind *cube.Kind
}

// hierarchy lists the standard metrics, under the names that Score-P and Scalasca use. Regions are told apart by name
// wherever that is possible, since TAU and older profiles give them no role.
func hierarchy(timeUnit string) []root {
	activities := []entry{mpi(), openMP(), pthreads(), shmem(), openACC(), openCL(), cuda(), hip()}
	rest := "metric::execution() - " + strings.Join(references(activities), " - ")
	execution := part("execution", "Execution", "time", "execution",
		append([]entry{formula("comp", "Computation", rest, computation()...)}, activities...)...)
	time := stored("time", "Time",
		execution,
		timeIn("overhead", "Overhead", `${name} eq "TRACE BUFFER FLUSH" or ${name} eq "BUFFER FLUSH"`),
		stored("omp_idle_threads", "Idle threads", stored("omp_limited_parallelism", "Limited parallelism")),
		timeIn("idle_gpus", "Idle GPUs", `${name} eq "COMPUTE IDLE"`))
	imbalance := stored("imbalance", "Computational imbalance",
		stored("imbalance_above", "Overload", stored("imbalance_above_single", "Single participant")),
		stored("imbalance_below", "Underload",
			stored("imbalance_below_bypass", "Non-participation", stored("imbalance_below_singularity", "Singularity"))))
	fileOperations := sum("mpi_file_ops", "MPI file reads and writes",
		part("mpi_file_iops", "Individual", "visits", "mpi_io_individual"),
		part("mpi_file_cops", "Collective", "visits", "mpi_io_collective"))
	return []root{
		{time, timeUnit, cube.Float},
		{stored("visits", "Visits"), "occ", cube.Int},
		{transferred(), "bytes", cube.Int},
		{fileOperations, "occ", cube.Int},
		{imbalance, timeUnit, cube.Float},
		{entry{name: "bytes_sent", optional: true, ghost: true}, "bytes", cube.Int},
		{entry{name: "bytes_received", optional: true, ghost: true}, "bytes", cube.Int},
	}
}

func paradigm(name string) string { return `${paradigm} eq "` + name + `"` }
func role(pattern string) string  { return `${role} =~ /^(` + pattern + `)$/` }

// named matches the first word of a name, since TAU appends parentheses and OPARI2 a place.
func named(patterns ...string) string { return `${name} =~ /^` + strings.Join(patterns, "") + `\b/` }

// kernel matches the pseudo file that Score-P gives the kernels of a paradigm.
func kernel(of string) string { return `${file} eq "` + strings.ToUpper(of) + `_KERNEL"` }

// host matches a paradigm's calls. Its kernels count as computation.
func host(of string) string { return paradigm(of) + " and not (" + kernel(of) + ")" }

func computation() []entry {
	return []entry{
		timeIn("io_time", "File I/O", paradigm("io"),
			timeIn("io_meta_time", "Metadata", role("file io metadata")),
			timeIn("io_reading_time", "Reading", `${name} =~ /^(aio_)?(p?read|fread|f?get[cs]|v?f?scanf)/`),
			timeIn("io_writing_time", "Writing", `${name} =~ /^(aio_)?(p?write|fwrite|f?put[cs]|v?f?printf|fflush)/`)),
		timeIn("opencl_kernel_executions", "OpenCL kernels", kernel("opencl")),
		timeIn("cuda_kernel_executions", "CUDA kernels", kernel("cuda")),
		timeIn("hip_kernel_executions", "HIP kernels", kernel("hip")),
	}
}

func mpi() entry {
	// Old Score-P wraps the whole program in an MPI region named PARALLEL.
	const when = `(${paradigm} eq "mpi" and not (${name} eq "PARALLEL")) or ` +
		`(not (${paradigm} eq "sampling") and ${name} =~ /^MPI_[A-Z][a-z]/)`
	return timeIn("mpi", "MPI", when,
		mpiManagement(),
		sum("mpi_synchronization", "Synchronization",
			timeIn("mpi_sync_collective", "Collective", named(`MPI_(B|Ib)arrier(_init)?`),
				optional("mpi_barrier_wait mpi_barrier_completion")...),
			sum("mpi_rma_synchronization", "One-sided",
				timeIn("mpi_rma_sync_active", "Active target", named(`MPI_Win_(fence|post|start|complete|wait|test)`),
					optional("mpi_rma_sync_late_post mpi_rma_early_wait mpi_rma_wait_at_fence")...),
				timeIn("mpi_rma_sync_passive", "Passive target", named(`MPI_Win_((un)?lock|flush|sync)\w*`),
					optional("mpi_rma_sync_lock_competition mpi_rma_sync_wait_for_progress")...))),
		mpiCommunication(),
		sum("mpi_io", "File I/O",
			timeIn("mpi_io_individual", "Individual", named(`MPI_File_i?(read|write)\w*`)),
			timeIn("mpi_io_collective", "Collective", named(`MPI_File_i?(read|write)\w*_(all|ordered)\w*`))))
}

func mpiManagement() entry {
	return sum("mpi_management", "Management",
		timeIn("mpi_init_exit", "Start and finish", named(`MPI_(Init|Finalize|Session_)\w*`),
			optional("mpi_init_completion mpi_finalize_wait")...),
		timeIn("mpi_mgmt_comm", "Communicators",
			named(`MPI_(Comm_|Intercomm_|Cart|Graph|Dist_graph_|Dims_|Topo_|\w+_port)\w*`)),
		timeIn("mpi_mgmt_file", "Files", named(`MPI_File_\w+`)),
		timeIn("mpi_mgmt_win", "Windows", named(`MPI_Win_\w+`), optional("mpi_rma_wait_at_create mpi_rma_wait_at_free")...))
}

func mpiCommunication() entry {
	messages := named(`MPI_(I?[BRSbrs]?[Ss]end\w*|I?[Mm]?[Rr]ecv\w*|I?[Mm]?[Pp]robe|(Wait|Test)(all|any|some)?)`)
	collectives := named(`MPI_I?([Nn]eighbor_\w+|[Bb]cast|([Aa]ll)?[Gg]atherv?|[Ss]catterv?|[Aa]lltoall[vw]?|`,
		`[Aa]llreduce|[Rr]educe(_scatter(_block)?)?|([Ee]x)?[Ss]can)(_init)?(_c)?`)
	oneSided := named(`MPI_(R?([Pp]ut|[Gg]et|([Gg]et_)?[Aa]ccumulate)|Fetch_and_op|Compare_and_swap)(_c)?`)
	return sum("mpi_communication", "Communication",
		timeIn("mpi_point2point", "Point-to-point", role("point2point")+" or "+messages,
			optional("mpi_latesender mpi_latereceiver mpi_probe_wait mpi_nbc_wait")...),
		timeIn("mpi_collective", "Collective", collectives,
			optional("mpi_earlyreduce mpi_earlyscan mpi_latebroadcast mpi_wait_nxn mpi_nxn_completion")...),
		timeIn("mpi_rma_communication", "One-sided", oneSided,
			optional("mpi_rma_comm_late_post mpi_rma_comm_lock_competition mpi_rma_comm_wait_for_progress")...))
}

func openMP() entry {
	construct := func(roles string) string { return paradigm("openmp") + " and " + role(roles) }
	locks := paradigm("openmp") + " and " + named(`omp_\w+_lock\w*`)
	return sum("omp_time", "OpenMP", append(optional("omp_management"),
		sum("omp_synchronization", "Synchronization",
			sum("omp_barrier", "Barriers",
				timeIn("omp_ebarrier", "Explicit", construct("barrier"), optional("omp_ebarrier_wait")...),
				timeIn("omp_ibarrier", "Implicit", construct("implicit barrier"), optional("omp_ibarrier_wait")...)),
			timeIn("omp_critical", "Critical", construct("critical|atomic"), optional("omp_lock_contention_critical")...),
			timeIn("omp_lock_api", "Locks", locks, optional("omp_lock_contention_api")...),
			timeIn("omp_ordered", "Ordered", construct("ordered")),
			timeIn("omp_taskwait", "Task wait", construct("taskwait"))),
		timeIn("omp_flush", "Flush", construct("flush")))...)
}

func pthreads() entry {
	return timeIn("pthread_time", "POSIX threads", paradigm("pthread"),
		timeIn("pthread_management", "Management", named(`pthread_(create|join|exit|cancel|detach)`)),
		sum("pthread_synchronization", "Synchronization",
			timeIn("pthread_lock_api", "Mutexes", named(`pthread_mutex_\w+`),
				optional("pthread_lock_contention_mutex_lock")...),
			timeIn("pthread_conditional", "Conditions", named(`pthread_cond_\w+`),
				optional("pthread_lock_contention_conditional")...)))
}

func shmem() entry { return timeIn("shmem_time", "SHMEM", paradigm("shmem")) }

// accelerator breaks down the host's calls by words in their names.
func accelerator(prefix, title, transfers, memory, waiting, launching string) entry {
	has := func(words string) string { return `${name} =~ /` + words + `/` }
	return timeIn(prefix+"_time", title, host(prefix),
		timeIn(transfers, "Memory and transfers", has(memory)),
		timeIn(prefix+"_sync", "Synchronization", has(waiting)),
		timeIn(prefix+"_kernel_launches", "Kernel launches", has(launching)))
}

func openACC() entry {
	return accelerator("openacc", "OpenACC", "openacc_comm", `^acc_(up|down)load`, `^acc_wait`, `^acc_launch`)
}

func openCL() entry {
	return accelerator("opencl", "OpenCL", "opencl_comm",
		`Buffer|Image|MemObject|SVM`, `Finish|Wait|Barrier|^WAIT`, `Enqueue\w*Kernel`)
}

func cuda() entry {
	return accelerator("cuda", "CUDA", "cuda_comm", `Mem|[Aa]lloc|Free`, `Synchronize|WaitEvent|SYNCHRONIZE`, `Launch`)
}

func hip() entry {
	return accelerator("hip", "HIP", "hip_memcpy", `Memcpy`, `Synchronize|WaitEvent`, `Launch`)
}

func transferred() entry {
	directions := func(suffix, of string) []entry {
		return []entry{
			part("bytes_sent_"+suffix, "Sent", "bytes_sent", of),
			part("bytes_received_"+suffix, "Received", "bytes_received", of),
		}
	}
	rest := func(name, title string) entry {
		expression := fmt.Sprintf("metric::%s() - metric::%[1]s_p2p() - metric::%[1]s_coll()", name)
		return formula(name+"_other", title, expression)
	}
	return sum("bytes", "Bytes transferred",
		sum("bytes_p2p", "Point-to-point", directions("p2p", "mpi_point2point")...),
		sum("bytes_coll", "Collective", directions("coll", "mpi_collective")...),
		sum("bytes_rma", "One-sided", stored("bytes_put", "Put"), stored("bytes_get", "Fetched")),
		sum("bytes_other", "Other", rest("bytes_sent", "Sent"), rest("bytes_received", "Received")))
}
