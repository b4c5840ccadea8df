package waits

import (
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
	"cubist/measure/waits/evidence"
)

func TestTheEvidenceNamesTheWorstWaitsAndTheirCauses(t *testing.T) {
	b := otf2test.New(2)
	for i := range otf2.Time(15) {
		b.Rank(0).Recv(1, 100*i, 100*i+50)
		b.Rank(1).Send(0, 100*i+i+1, 100*i+20)
	}
	report, _ := analyze(t, b.Open(t), Options{Partitions: 2})
	worst := report.Evidence.Worst
	if len(worst) != 15 || worst[0].Wait != 15 || worst[9].Wait != 6 {
		t.Fatalf("the worst are %+v", worst)
	}
	if w := worst[0]; w.Enter != 1400 || w.Cause.Location != 1 || w.Cause.Enter != 1415 ||
		report.Regions[report.Calls.Region[w.Cause.Call]].Name != "MPI_Send" {
		t.Errorf("the worst is %+v", w)
	}
}

func TestTheEvidenceKeepsTheLongestWaitsAndSomeOfEachCallPath(t *testing.T) {
	const waits, apart = 2*evidence.Longest + 100, 100_000
	b := otf2test.New(2)
	for i := range otf2.Time(waits) {
		caller := map[bool]string{true: "short", false: "long"}[i < 2*evidence.Kept]
		b.Rank(0).Enter(caller, apart*i).Recv(1, apart*i, apart*i+apart/2).Leave(apart*i + apart/2)
		b.Rank(1).Send(0, apart*i+i+1, apart*i+i+2)
	}
	report, _ := analyze(t, b.Open(t), Options{Partitions: 2})
	worst := report.Evidence.Worst
	if len(worst) != evidence.Longest+evidence.Kept || worst[evidence.Longest-1].Wait != waits-evidence.Longest+1 ||
		worst[evidence.Longest].Wait != 2*evidence.Kept {
		t.Errorf("of %d waits, the last are %+v", len(worst), worst[max(0, len(worst)-evidence.Kept-1):])
	}
}

func TestWaitingInAProbe(t *testing.T) {
	b := otf2test.New(2)
	b.Rank(0).Call("MPI_Probe", 10, 50).Call("allocate", 50, 55).Recv(1, 55, 60)
	b.Rank(1).Call("work", 0, 40).Send(0, 40, 45)
	_, found := analyzeBuilt(t, b)
	found.want(t, results{
		{"mpi_probe_wait", "MPI_Probe", 0}: 30, {"delay_probe", "work", 1}: 30, {metric: "mpi_latesender"}: 0,
	})
}

func TestWaitingForANonBlockingCollective(t *testing.T) {
	b := otf2test.New(3)
	b.Rank(0).Wait(10, 50, b.Rank(0).Start("MPI_Iallreduce", otf2.Allreduce, 0, 1))
	b.Rank(1).Complete("MPI_Test", 30, 50, b.Rank(1).Start("MPI_Iallreduce", otf2.Allreduce, 0, 1))
	b.Rank(2).Call("work", 0, 40).Wait(45, 50, b.Rank(2).Start("MPI_Iallreduce", otf2.Allreduce, 40, 41))
	_, found := analyzeBuilt(t, b)
	found.want(t, results{{"mpi_nbc_wait", "MPI_Wait", 0}: 30, {"delay_nbc", "work", 2}: 30, {metric: "mpi_wait_nxn"}: 0})
}

func TestNonBlockingCollectivesMatchInTheOrderOfTheirStarts(t *testing.T) {
	b := otf2test.New(2)
	first, second := b.Rank(0).Start("MPI_Ibarrier", otf2.Barrier, 0, 1), b.Rank(0).Start("MPI_Iallreduce", otf2.Allreduce, 2, 3)
	b.Rank(0).Wait(10, 50, second).Wait(50, 51, first)
	first, second = b.Rank(1).Start("MPI_Ibarrier", otf2.Barrier, 20, 21), b.Rank(1).Start("MPI_Iallreduce", otf2.Allreduce, 40, 41)
	b.Rank(1).Wait(45, 46, first).Wait(46, 47, second)
	report, found := analyzeBuilt(t, b)
	found.want(t, results{{"mpi_nbc_wait", "MPI_Wait", 0}: 30})
	wantRemarks(t, report)
}

func TestAnInterCommunicatorWaitsOnlyForTheOtherSide(t *testing.T) {
	b := otf2test.New(3)
	inter := b.Comm(0, 1)
	b.Comms[inter].Inter, b.Comms[inter].Remote = true, b.Group(2)
	for rank, begin := range []otf2.Time{10, 40, 20} {
		b.Rank(rank).Enter("MPI_Barrier", begin).Add(begin, otf2.MpiCollectiveBegin, otf2.Detail{}).
			Add(50, otf2.MpiCollectiveEnd, otf2.Detail{Op: otf2.Barrier, Comm: inter, Peer: otf2.None}).Leave(50)
	}
	_, found := analyzeBuilt(t, b)
	found.want(t, results{{"mpi_barrier_wait", "MPI_Barrier", 0}: 10, {"mpi_barrier_wait", "MPI_Barrier", 2}: 20})
}

func TestACancelledSendMatchesNothing(t *testing.T) {
	b := otf2test.New(2)
	b.Rank(0).Recv(1, 10, 50)
	b.Rank(1).Enter("MPI_Isend", 0).Add(0, otf2.MpiIsend, otf2.Detail{ID: 7, Bytes: 8}).Leave(1).
		Enter("MPI_Wait", 2).Add(3, otf2.MpiRequestCancelled, otf2.Detail{ID: 7}).Leave(3).Send(0, 40, 45)
	report, found := analyzeBuilt(t, b)
	found.want(t, results{{"mpi_latesender", "MPI_Recv", 0}: 30})
	wantRemarks(t, report)
}

func TestAFlushDoesNotMakeAMessageRunBackward(t *testing.T) {
	b := otf2test.New(2)
	b.Rank(0).Recv(1, 10, 20)
	b.Rank(1).Enter("MPI_Send", 15).Add(15, otf2.BufferFlush, otf2.Detail{Stop: 90}).
		Add(15, otf2.MpiSend, otf2.Detail{Bytes: 8}).Leave(91)
	report, _ := analyzeBuilt(t, b)
	wantRemarks(t, report)
}

func TestABufferFlushIsOverheadOfItsOwn(t *testing.T) {
	b := otf2test.New(1)
	b.Rank(0).Enter("main", 0).Add(10, otf2.BufferFlush, otf2.Detail{Stop: 30}).Call("work", 10, 35).Leave(40)
	_, found := analyzeBuilt(t, b)
	found.want(t, results{{"time", "main", 0}: 15, {"time", "main/TRACE BUFFER FLUSH", 0}: 20, {"time", "main/work", 0}: 5})
}
