package waits

import (
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

func TestThreadsThatCallMPIMatchInTheOrderOfTime(t *testing.T) {
	b := otf2test.New(2)
	b.Thread(0, 1).Recv(1, 10, 25)
	b.Rank(0).Recv(1, 12, 50)
	b.Thread(1, 1).Send(0, 20, 21)
	b.Rank(1).Send(0, 45, 46)
	report, found := analyzeBuilt(t, b)
	found.want(t, results{{"mpi_latesender", "MPI_Recv", 0}: 33, {"mpi_latesender", "MPI_Recv", 1}: 10})
	wantRemarks(t, report)
}

func TestOneThreadCompletesTheRequestOfAnother(t *testing.T) {
	b := otf2test.New(2)
	b.Rank(0).Wait(10, 50, b.Thread(0, 1).Isend(1, 0, 1))
	b.Rank(1).Recv(0, 40, 50)
	_, found := analyzeBuilt(t, b)
	found.want(t, results{{"mpi_latereceiver", "MPI_Wait", 0}: 30})
}

func TestNestedTeamsWhoseMasterIsALaterThread(t *testing.T) {
	b := otf2test.New(1)
	b.Thread(0, 1)
	outer, inner := b.Team(0, 0, 2), b.Team(0, 2, 1)
	b.Rank(0).Enter("main", 0).Fork(2, 0).BeginTeam(outer, 0).EndTeam(outer, 5, 100).Join(100).Leave(100)
	b.Thread(0, 2).BeginTeam(outer, 0).Enter("solve", 0).Fork(2, 10).BeginTeam(inner, 10).EndTeam(inner, 20, 90).Join(90).
		Leave(90).EndTeam(outer, 90, 100)
	b.Thread(0, 1).BeginTeam(inner, 12).Call("work", 12, 90).EndTeam(inner, 90, 90)
	report, found := analyzeBuilt(t, b)
	const first, second, barrier = "main/!$omp parallel", "main/!$omp parallel/solve/!$omp parallel", "/!$omp implicit barrier"
	found.want(t, results{
		{"omp_ibarrier_wait", first + barrier, 0}: 85, {"omp_ibarrier_wait", second + barrier, 2}: 70,
		{"omp_fork", second, 1}: 2,
	})
	if onPath := found[cell{"critical_path", second + "/work", 1}]; onPath != 78 || found.total("critical_path") != 100 {
		t.Errorf("the critical path has %v of the work, and %v in all", onPath, found.total("critical_path"))
	}
	if wantRemarks(t, report); report.Calls.End[0] != report.Calls.Len() {
		t.Error("the call tree has several roots")
	}
}

func TestTasksAreNoWaitingAtTheirBarrier(t *testing.T) {
	b := otf2test.New(1)
	team := b.Team(0, 0, 1)
	b.Rank(0).Fork(2, 0).BeginTeam(team, 0).Enter("!$omp implicit barrier", 10).
		Add(20, otf2.ThreadTaskSwitch, otf2.Detail{Comm: team, ID: 1}).Call("!$omp task", 20, 45).
		Add(45, otf2.ThreadTaskSwitch, otf2.Detail{Comm: team}).
		Leave(100).Leave(100).Add(100, otf2.ThreadTeamEnd, otf2.Detail{Comm: team}).Join(100)
	b.Thread(0, 1).BeginTeam(team, 0).EndTeam(team, 100, 100)
	_, found := analyzeBuilt(t, b)
	const barrier = "!$omp parallel/!$omp implicit barrier"
	found.want(t, results{
		{"omp_ibarrier_wait", barrier, 0}: 65, {"time", barrier, 0}: 65, {"time", "!$omp parallel/!$omp task", 0}: 25,
		{"time", "!$omp parallel", 0}: 10, {"time", "!$omp parallel", 1}: 100,
	})
}

func TestContentionForAMutex(t *testing.T) {
	b := otf2test.New(1)
	turn := func(order uint32) otf2.Detail { return otf2.Detail{Paradigm: otf2.Pthread, ID: 3, Order: order} }
	b.Thread(0, 1).Enter("pthread_mutex_lock", 0).Add(1, otf2.ThreadAcquireLock, turn(1)).Leave(1).
		Enter("pthread_mutex_unlock", 40).Add(40, otf2.ThreadReleaseLock, turn(1)).Leave(41)
	b.Rank(0).Enter("pthread_mutex_lock", 10).Add(42, otf2.ThreadAcquireLock, turn(2)).Leave(42)
	_, found := analyzeBuilt(t, b)
	found.want(t, results{{"pthread_lock_contention_mutex_lock", "pthread_mutex_lock", 0}: 30})
}
