package waits

import "cubist/cube"

// A metric indexes the table of what the analysis computes. Children follow their parent.
type metric uint8

const (
	noMetric metric = iota
	time
	visits

	initCompletion
	finalizeWait
	barrierWait
	barrierCompletion
	lateSender
	wrongOrder
	wrongOrderDifferent
	wrongOrderSame
	lateReceiver
	probeWait
	nonBlockingWait
	earlyReduce
	earlyScan
	lateBroadcast
	waitNxN
	completionNxN

	// The counts of empty messages, and at the same distances those of the others.
	syncsSend
	syncsLateReceiver
	syncsReceive
	syncsLateSender
	syncsWrongOrder
	commsSend
	commsLateReceiver
	commsReceive
	commsLateSender
	commsWrongOrder

	syncsCollective
	commsExchange
	commsSource
	commsDestination
	bytesSent
	bytesReceived
	bytesOut
	bytesIn

	bytesPut
	bytesGet
	waitAtCreate
	waitAtFree
	syncLatePost
	earlyWait
	lateComplete
	waitAtFence
	earlyFence
	syncLockWait
	syncProgressWait
	commLatePost
	commLockWait
	commProgressWait
	pairSyncs
	unneededPairSyncs

	management
	fork
	explicitBarrierWait
	implicitBarrierWait
	criticalWait
	lockWait
	mutexWait
	conditionWait

	criticalPath
	activityImpact
	imbalanceImpact
	interPartitionImpact
	nonCriticalActivity

	// Each short-term cost is followed by its long-term cost.
	delayLateSender
	_
	delayLateReceiver
	_
	delayProbe
	_
	delayBarrier
	_
	delayNxN
	_
	delayOneToAll
	_
	delayAllToOne
	_
	delayNonBlocking
	_
	delayOneSided
	_
	delayTeamBarrier
	_
	delayIdle
	_

	indirectLateSender
	indirectLateReceiver
	propagatingLateSender
	propagatingLateReceiver

	inactive // time that is no activity beside the critical path, which no report shows
	metricCount
)

// counting returns the count that stands for a metric of empty messages, for a message that may not be empty.
func (m metric) counting(empty bool) metric {
	if empty {
		return m
	}
	return m + commsSend - syncsSend
}

func (m metric) longTerm() metric { return m + 1 }

// A family is the metrics that a report has only if the program gives them a meaning.
type family uint8

const (
	always family = iota
	ofMPI
	ofThreads
)

type definition struct {
	name, title string
	unit        string
	family      family
	parent      metric
	delay       metric // the cost that causes this wait
}

const seconds, occurrences, bytes = "sec", "occ", "bytes"

func mpiTime(name, title string) definition {
	return definition{name: name, title: title, unit: seconds, family: ofMPI}
}

func mpiCount(name, title string) definition {
	return definition{name: name, title: title, unit: occurrences, family: ofMPI}
}

func mpiBytes(name, title string) definition {
	return definition{name: name, title: title, unit: bytes, family: ofMPI}
}

func threadTime(name, title string) definition {
	return definition{name: name, title: title, unit: seconds, family: ofThreads}
}

func anyTime(name, title string) definition {
	return definition{name: name, title: title, unit: seconds}
}

func (d definition) below(parent metric) definition   { d.parent = parent; return d }
func (d definition) causedBy(delay metric) definition { d.delay = delay; return d }

// definitions has Scalasca's names, wherever it has the metric.
var definitions = withLongTermCosts([metricCount]definition{
	time:   anyTime("time", "Time"),
	visits: {name: "visits", title: "Visits", unit: occurrences},

	initCompletion:      mpiTime("mpi_init_completion", "Initialization completion"),
	finalizeWait:        mpiTime("mpi_finalize_wait", "Wait at finalize"),
	barrierWait:         mpiTime("mpi_barrier_wait", "Wait at barrier").causedBy(delayBarrier),
	barrierCompletion:   mpiTime("mpi_barrier_completion", "Barrier completion"),
	lateSender:          mpiTime("mpi_latesender", "Late sender").causedBy(delayLateSender),
	wrongOrder:          mpiTime("mpi_latesender_wo", "Messages in wrong order").below(lateSender),
	wrongOrderDifferent: mpiTime("mpi_lswo_different", "From different sources").below(wrongOrder),
	wrongOrderSame:      mpiTime("mpi_lswo_same", "From the same source").below(wrongOrder),
	lateReceiver:        mpiTime("mpi_latereceiver", "Late receiver").causedBy(delayLateReceiver),
	probeWait:           mpiTime("mpi_probe_wait", "Wait in probe").causedBy(delayProbe),
	nonBlockingWait:     mpiTime("mpi_nbc_wait", "Wait for non-blocking collective").causedBy(delayNonBlocking),
	earlyReduce:         mpiTime("mpi_earlyreduce", "Early reduce").causedBy(delayAllToOne),
	earlyScan:           mpiTime("mpi_earlyscan", "Early scan"),
	lateBroadcast:       mpiTime("mpi_latebroadcast", "Late broadcast").causedBy(delayOneToAll),
	waitNxN:             mpiTime("mpi_wait_nxn", "Wait at N × N").causedBy(delayNxN),
	completionNxN:       mpiTime("mpi_nxn_completion", "N × N completion"),

	syncsSend:         mpiCount("syncs_send", "Empty sends"),
	syncsLateReceiver: mpiCount("mpi_slr_count", "Late receivers").below(syncsSend),
	syncsReceive:      mpiCount("syncs_recv", "Empty receives"),
	syncsLateSender:   mpiCount("mpi_sls_count", "Late senders").below(syncsReceive),
	syncsWrongOrder:   mpiCount("mpi_slswo_count", "In wrong order").below(syncsLateSender),
	commsSend:         mpiCount("comms_send", "Sends"),
	commsLateReceiver: mpiCount("mpi_clr_count", "Late receivers").below(commsSend),
	commsReceive:      mpiCount("comms_recv", "Receives"),
	commsLateSender:   mpiCount("mpi_cls_count", "Late senders").below(commsReceive),
	commsWrongOrder:   mpiCount("mpi_clswo_count", "In wrong order").below(commsLateSender),

	syncsCollective:  mpiCount("syncs_coll", "Collectives without data"),
	commsExchange:    mpiCount("comms_cxch", "Exchanges"),
	commsSource:      mpiCount("comms_csrc", "As source"),
	commsDestination: mpiCount("comms_cdst", "As destination"),
	bytesSent:        mpiBytes("bytes_sent", "Sent"),
	bytesReceived:    mpiBytes("bytes_rcvd", "Received"),
	bytesOut:         mpiBytes("bytes_cout", "Outgoing"),
	bytesIn:          mpiBytes("bytes_cin", "Incoming"),

	bytesPut:          mpiBytes("bytes_put", "Put"),
	bytesGet:          mpiBytes("bytes_get", "Fetched"),
	waitAtCreate:      mpiTime("mpi_rma_wait_at_create", "Wait at create").causedBy(delayOneSided),
	waitAtFree:        mpiTime("mpi_rma_wait_at_free", "Wait at free").causedBy(delayOneSided),
	syncLatePost:      mpiTime("mpi_rma_sync_late_post", "Late post").causedBy(delayOneSided),
	earlyWait:         mpiTime("mpi_rma_early_wait", "Early wait").causedBy(delayOneSided),
	lateComplete:      mpiTime("mpi_rma_late_complete", "Late complete").below(earlyWait),
	waitAtFence:       mpiTime("mpi_rma_wait_at_fence", "Wait at fence").causedBy(delayOneSided),
	earlyFence:        mpiTime("mpi_rma_early_fence", "Early fence").below(waitAtFence),
	syncLockWait:      mpiTime("mpi_rma_sync_lock_competition", "Lock contention").causedBy(delayOneSided),
	syncProgressWait:  mpiTime("mpi_rma_sync_wait_for_progress", "Wait for progress").causedBy(delayOneSided),
	commLatePost:      mpiTime("mpi_rma_comm_late_post", "Late post").causedBy(delayOneSided),
	commLockWait:      mpiTime("mpi_rma_comm_lock_competition", "Lock contention").causedBy(delayOneSided),
	commProgressWait:  mpiTime("mpi_rma_comm_wait_for_progress", "Wait for progress").causedBy(delayOneSided),
	pairSyncs:         mpiCount("mpi_rma_pairsync_count", "Pairwise one-sided synchronizations"),
	unneededPairSyncs: mpiCount("mpi_rma_pairsync_unneeded_count", "Unneeded").below(pairSyncs),

	management:          threadTime("omp_management", "Management"),
	fork:                threadTime("omp_fork", "Fork").below(management),
	explicitBarrierWait: threadTime("omp_ebarrier_wait", "Wait at explicit barrier").causedBy(delayTeamBarrier),
	implicitBarrierWait: threadTime("omp_ibarrier_wait", "Wait at implicit barrier").causedBy(delayTeamBarrier),
	criticalWait:        threadTime("omp_lock_contention_critical", "Critical contention"),
	lockWait:            threadTime("omp_lock_contention_api", "Lock contention"),
	mutexWait:           threadTime("pthread_lock_contention_mutex_lock", "Mutex contention"),
	conditionWait:       threadTime("pthread_lock_contention_conditional", "Condition contention"),

	criticalPath:         anyTime("critical_path", "Critical path"),
	activityImpact:       anyTime("critical_path_activities", "Activity impact"),
	imbalanceImpact:      anyTime("critical_imbalance_impact", "Imbalance impact"),
	interPartitionImpact: anyTime("inter_partition_imbalance", "Between partitions").below(imbalanceImpact),
	nonCriticalActivity:  anyTime("non_critical_path_activities", "Off the critical path"),

	delayLateSender:   mpiTime("delay_latesender", "late senders"),
	delayLateReceiver: mpiTime("delay_latereceiver", "late receivers"),
	delayProbe:        mpiTime("delay_probe", "probes"),
	delayBarrier:      mpiTime("delay_barrier", "MPI barriers"),
	delayNxN:          mpiTime("delay_n2n", "N × N"),
	delayOneToAll:     mpiTime("delay_12n", "late broadcasts"),
	delayAllToOne:     mpiTime("delay_n21", "early reductions"),
	delayNonBlocking:  mpiTime("delay_nbc", "non-blocking collectives"),
	delayOneSided:     mpiTime("delay_rma", "one-sided waits"),
	delayTeamBarrier:  threadTime("delay_ompbarrier", "OpenMP barriers"),
	delayIdle:         threadTime("delay_ompidle", "idle threads"),

	indirectLateSender:      mpiTime("mpi_wait_indirect_latesender", "Indirect late sender"),
	indirectLateReceiver:    mpiTime("mpi_wait_indirect_latereceiver", "Indirect late receiver"),
	propagatingLateSender:   mpiTime("mpi_wait_propagating_ls", "Propagating late sender"),
	propagatingLateReceiver: mpiTime("mpi_wait_propagating_lr", "Propagating late receiver"),
})

func withLongTermCosts(all [metricCount]definition) [metricCount]definition {
	for m := delayLateSender; m <= delayIdle; m += 2 {
		short, long := &all[m], &all[m.longTerm()]
		*long = *short
		long.name += "_longterm"
		short.title, long.title = "Short-term cost of "+short.title, "Long-term cost of "+long.title
	}
	return all
}

func (d definition) kind() *cube.Kind {
	if d.unit == seconds {
		return cube.Float
	}
	return cube.Int
}
