package waits

import (
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

// An origin writes the calls on the only window as Score-P does.
type origin struct{ *otf2test.Track }

func withWindow(ranks int) (*otf2test.Builder, []origin) {
	b := otf2test.New(ranks)
	b.Window(otf2test.World)
	all := make([]origin, ranks)
	for rank := range all {
		all[rank] = origin{b.Rank(rank)}
	}
	return b, all
}

func (o origin) does(name string, from, to otf2.Time, kind otf2.Kind, d otf2.Detail) origin {
	o.Enter(name, from).Add(to, kind, d).Leave(to)
	return o
}

func (o origin) meets(name string, op otf2.Op, from, to otf2.Time) origin {
	o.Enter(name, from).Add(from, otf2.RmaCollectiveBegin, otf2.Detail{}).Add(to, otf2.RmaCollectiveEnd, otf2.Detail{Op: op}).Leave(to)
	return o
}

func (o origin) puts(target int32, from, to otf2.Time) origin {
	return o.does("MPI_Put", from, to, otf2.RmaPut, otf2.Detail{Peer: target, Bytes: 8})
}

func TestWaitsAtFences(t *testing.T) {
	b, rank := withWindow(2)
	rank[0].meets("MPI_Win_create", otf2.CreateHandle, 0, 10).meets("MPI_Win_fence", otf2.Barrier, 20, 60).
		meets("MPI_Win_free", otf2.DestroyHandle, 70, 80)
	rank[1].meets("MPI_Win_create", otf2.CreateHandle, 7, 10).puts(0, 30, 35).meets("MPI_Win_fence", otf2.Barrier, 50, 60).
		meets("MPI_Win_free", otf2.DestroyHandle, 61, 80)
	_, found := analyzeBuilt(t, b)
	found.want(t, results{
		{"mpi_rma_wait_at_create", "MPI_Win_create", 0}: 7, {"mpi_rma_wait_at_free", "MPI_Win_free", 1}: 9,
		{"mpi_rma_wait_at_fence", "MPI_Win_fence", 0}: 30, {"mpi_rma_early_fence", "MPI_Win_fence", 0}: 15,
		{"bytes_put", "MPI_Put", 1}:                    8,
		{"mpi_rma_pairsync_count", "MPI_Win_fence", 0}: 2, {"mpi_rma_pairsync_count", "MPI_Win_fence", 1}: 2,
		{"mpi_rma_pairsync_unneeded_count", "MPI_Win_fence", 0}: 1, {"mpi_rma_pairsync_unneeded_count", "MPI_Win_fence", 1}: 2,
	})
}

func TestWaitsInGeneralActiveSynchronization(t *testing.T) {
	b, rank := withWindow(3)
	target, origins := otf2.Detail{Group: b.Group(0)}, otf2.Detail{Group: b.Group(1, 2)}
	rank[0].does("MPI_Win_post", 20, 21, otf2.RmaGroupSync, origins).does("MPI_Win_wait", 25, 70, otf2.RmaGroupSync, origins)
	rank[1].does("MPI_Win_start", 5, 22, otf2.RmaGroupSync, target).puts(0, 30, 40).
		does("MPI_Win_complete", 60, 61, otf2.RmaGroupSync, target)
	rank[2].does("MPI_Win_start", 0, 1, otf2.RmaGroupSync, target).puts(0, 12, 23).
		does("MPI_Win_complete", 24, 25, otf2.RmaGroupSync, target)
	report, found := analyzeBuilt(t, b)
	found.want(t, results{
		{"mpi_rma_sync_late_post", "MPI_Win_start", 1}: 15, {"mpi_rma_comm_late_post", "MPI_Put", 2}: 8,
		{"mpi_rma_early_wait", "MPI_Win_wait", 0}: 35, {"mpi_rma_late_complete", "MPI_Win_wait", 0}: 20,
	})
	wantRemarks(t, report)
}

func TestWaitsInPassiveSynchronization(t *testing.T) {
	const exclusive, shared = 0, 1
	b, rank := withWindow(4)
	locks := func(o origin, mode uint8, from, granted, unlock, to otf2.Time) {
		o.does("MPI_Win_lock", from, granted, otf2.RmaRequestLock, otf2.Detail{Mode: mode}).
			does("MPI_Win_unlock", unlock, to, otf2.RmaReleaseLock, otf2.Detail{})
	}
	rank[0].Call("work", 0, 30).Call("MPI_Iprobe", 30, 90)
	locks(rank[1], exclusive, 0, 1, 10, 40)
	locks(rank[2], shared, 5, 42, 43, 44)
	locks(rank[3], shared, 35, 36, 37, 50)
	_, found := analyzeBuilt(t, b)
	found.want(t, results{
		{"mpi_rma_sync_wait_for_progress", "MPI_Win_unlock", 1}: 20,
		{"mpi_rma_sync_lock_competition", "MPI_Win_lock", 2}:    35, {"mpi_rma_sync_lock_competition", "MPI_Win_unlock", 3}: 3,
	})
}
