package e2e

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cubist/measure/otf2"
)

// traced is measured with a trace.
func traced(words ...string) []string { return measured(append([]string{"--trace"}, words...)...) }

// again makes room for another run in "out".
func (l *lab) again() *lab {
	l.must("rm", "-r", "out")
	return l
}

func TestTraceOfEveryFamilyOfMPICalls(t *testing.T) {
	onEachMPI(t, func(l *lab, m mpi) {
		l.must(m.cc, ownProgram("mpi_bytes.c"), "-o", "app")
		l.must(traced(m.launch(3, "./app")...)...)
		var received uint64
		l.replay(func(_ otf2.LocationID, e *otf2.Event) {
			switch e.Kind {
			case otf2.MpiRecv, otf2.MpiIrecv:
				received += e.Bytes
			case otf2.MpiCollectiveEnd, otf2.NonBlockingCollectiveComplete:
				received += e.Received
			}
		}).wantWhole()
		want := 0.0
		for path, bytes := range l.profile("out").exclusive["bytes_received"] {
			// OTF2 has no events for neighbours, and a request that began with recording off has no start.
			if !strings.Contains(path, "/neighbours/") && !strings.Contains(path, "/paused/") {
				want += bytes
			}
		}
		if float64(received) != want {
			l.Errorf("the trace has %d bytes received, and the profile %v", received, want)
		}
	})
}

func TestTraceOfCommunicatorsAndThreadsThatCallMPI(t *testing.T) {
	onEachMPI(t, func(l *lab, m mpi) {
		l.must(m.cc, "-pthread", ownProgram("mpi_awkward.c"), "-o", "app")
		l.must(m.launch(3, traced("./app", "communicators")...)...)
		l.replay().wantWhole().wantEvents(map[otf2.Kind]int{otf2.MpiSend: 4})
		l.again().must(traced(m.launch(1, "./app", "threads")...)...)
		l.replay().wantWhole().wantEvents(map[otf2.Kind]int{
			otf2.MpiIsend: 8000, otf2.MpiIrecv: 8000, otf2.ThreadCreate: 4, otf2.ThreadEnd: 4, otf2.ThreadWait: 4,
		})
	})
}

func TestTraceOfOneSidedEpochs(t *testing.T) {
	onEachMPI(t, func(l *lab, m mpi) {
		l.must(m.cc, ownProgram("mpi_epochs.c"), "-o", "app")
		l.must(traced(m.launch(2, "./app")...)...)
		var synced []otf2.Event
		r := l.replay(func(_ otf2.LocationID, e *otf2.Event) {
			if e.Kind == otf2.RmaGroupSync {
				synced = append(synced, *e)
			}
		}).wantWhole()
		r.wantEvents(map[otf2.Kind]int{
			otf2.RmaWinCreate: 2, otf2.RmaWinDestroy: 2, otf2.RmaCollectiveEnd: 8, otf2.RmaPut: 2, otf2.RmaGet: 1,
			otf2.RmaAtomic: 2, otf2.RmaGroupSync: 4, otf2.RmaRequestLock: 2, otf2.RmaReleaseLock: 2,
		})
		if len(r.Windows) != 1 || !slices.Equal(r.Members(r.Windows[0].Comm, 0), []otf2.LocationID{1, 0}) {
			l.Errorf("the windows are %v", r.Windows)
		}
		for i, e := range synced {
			if partners := r.Groups[e.Group].Members; !slices.Equal(partners, []otf2.LocationID{otf2.LocationID(1 - i/2)}) {
				l.Errorf("rank %d synchronizes with %v", i/2, partners)
			}
		}
	})
}

func TestTraceOfOpenMP(t *testing.T) {
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(ownProgram("openmp_teams.c"), binary, "cc", compiler)
		l.must(traced("./app")...)
		l.replay().wantWhole().wantEvents(map[otf2.Kind]int{otf2.ThreadAcquireLock: 100, otf2.ThreadTaskComplete: 21890})
		for _, source := range []string{"openmp_constructs.c", "openmp_masters.c"} {
			l.buildOpenMP(ownProgram(source), compiler)
			l.again().must(traced("./app")...)
			l.replay().wantWhole()
		}
	})
}

func TestTraceOfAScriptKeepsItsJobsApart(t *testing.T) {
	l := newLab(t)
	l.must(mpich.cc, "-O2", "-fopenmp", sharedProgram(t, "heat.c"), "-o", "app", "-lm")
	job := strings.Join(mpich.launch(2, "./app", "64", "5"), " ")
	l.must(traced("sh", "-c", job+"; "+job)...)
	var names []string
	for _, location := range l.replay().wantWhole().Locations {
		names = append(names, location.Name)
	}
	if want := slices.Repeat([]string{"Master thread", "OMP thread 1"}, 4); !slices.Equal(names, want) {
		t.Errorf("the locations are %v", names)
	}
}

func TestTraceHasCounters(t *testing.T) {
	l := newFruitLab(t)
	l.must(traced("--papi", "NO_SUCH_EVENT,"+apples, "./app")...)
	var total uint64
	totals := map[otf2.RegionID]uint64{}
	r := l.replay(func(_ otf2.LocationID, e *otf2.Event) {
		switch e.Kind {
		case otf2.MetricValues:
			total = e.Values[0].Bits
		case otf2.Enter:
			totals[e.Region] -= total
		case otf2.Leave:
			totals[e.Region] += total
		}
	}).wantWhole()
	outer := slices.IndexFunc(r.Regions, func(r otf2.Region) bool { return r.Name == "outer" })
	if len(r.Counters) != 1 || r.Counters[0].Name != apples || totals[otf2.RegionID(outer)] != 310 {
		t.Errorf("the counters are %v, and outer has %d", r.Counters, totals[otf2.RegionID(outer)])
	}
}

func TestTraceHasParameters(t *testing.T) {
	l := marked(t, "regions.c", "gcc")
	l.must(traced("./app")...)
	var found []otf2.Event
	r := l.replay(func(_ otf2.LocationID, e *otf2.Event) {
		if e.Kind == otf2.ParameterString {
			found = append(found, *e)
		}
	}).wantWhole()
	if len(found) == 0 || r.Parameters[found[0].Param].Name != "method" || r.Text(found[0].Text) != "cg" {
		t.Errorf("the parameters are %v, with %v", r.Parameters, r.Strings)
	}
}

func TestTraceIsKeptSmall(t *testing.T) {
	l := newLab(t)
	l.must(binary, "cc", mpich.cc, "-O2", "-fopenmp", sharedProgram(t, "overhead.c"), "-o", "app")
	const visits = 5 * 40_000 // of each of four functions, which goes round the ring three times
	calls := []string{"./app", "calls", "160000"}
	count := func(flags ...string) (n int, summary string) {
		summary = l.must(traced(append(flags, calls...)...)...).stderr
		trace, err := otf2.Open(l.path("out"))
		if err != nil {
			t.Fatal(err)
		}
		for e := range trace.Read(0).All() {
			if e.Kind == otf2.Leave && trace.Regions[e.Region].Name == "leaf_b" {
				n++
			}
		}
		return n, summary
	}
	if n, _ := count("--exact"); n != visits {
		t.Errorf("--exact has traced %d visits", n)
	}
	l.again()
	if n, _ := count(); n == 0 || n > visits/10 {
		t.Errorf("throttling has left %d visits", n)
	}
	l.again().writeText("filter", "SCOREP_REGION_NAMES_BEGIN EXCLUDE leaf_b SCOREP_REGION_NAMES_END")
	if n, _ := count("--filter", "filter"); n > 0 {
		t.Errorf("the filter has left %d visits", n)
	}
	l.again()
	_, summary := count("--exact", "--trace-limit", "500kB")
	r := l.replay()
	if r.wantPartial("size limit"); r.open > 0 || r.Size(0) < 400e3 || r.Size(0) > 800e3 || !strings.Contains(summary, r.Description) {
		t.Errorf("%d bytes leave %d regions open; the summary is %s", r.Size(0), r.open, summary)
	}
	l.profile("out").wantExactly("visits", map[string]float64{"app/main/calls/inner/leaf_b": visits})
}

func TestTraceOfAWindow(t *testing.T) {
	l := marked(t, "window.c", "gcc -O2")
	l.must(traced("--window", "700ms-900ms", "sh", "-c", "./app & sleep 1.5; touch stop; wait")...)
	var times []otf2.Time
	r := l.replay(func(_ otf2.LocationID, e *otf2.Event) { times = append(times, e.Time) })
	from, to := r.wantPartial("window")
	r.wantVisits(map[string]float64{"app": 1, "main": 1, "early": 0, "late": 0})
	if first := r.Clock.Seconds(times[0] - r.Clock.Start); r.open > 0 || r.visits["tick"] == 0 || first < 0.69 || from < 0.69 || to > 0.91 {
		t.Errorf("from %v to %v, it starts at %v and has %v", from, to, first, r.visits)
	}
}

func TestABadEndStillLeavesATrace(t *testing.T) {
	l := newLab(t)
	l.buildEndings(mpich)
	l.try(traced(mpich.launch(2, "./app", "kill")...)...)
	want := map[string]float64{"step": 200, "doom": 1, "MPI_Recv": 1}
	r := l.replay()
	r.wantPartial("did not reach its end")
	if r.wantVisits(want); r.open > 0 {
		t.Errorf("%d regions stay open", r.open)
	}

	job := l.again().command(mpich.launch(2, traced("./app", "hang")...)...)
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(100 * time.Millisecond) {
		if shown := l.try("otf2-print", "out/traces.otf2").stdout; strings.Contains(shown, "doom") && strings.Contains(shown, "MPI_Recv") {
			break
		}
	}
	l.killJob()
	_ = job.Wait()
	if _, err := os.Stat(l.path("out/profile.cubex")); err == nil {
		t.Error("the collector was not killed")
	}
	r = l.replay()
	r.wantPartial("had not ended")
	r.wantVisits(want)
}

func TestADiskThatFillsUpLeavesATrace(t *testing.T) {
	l := marked(t, "window.c", "gcc -O2")
	// The small file system exists only in this namespace.
	const onSmallDisk = `mkdir disk && mount -t tmpfs -o size=8m none disk && "$@" && cp -r disk/out out`
	const fill = `./app & until grep -qs tick disk/out/traces.def; do sleep 0.05; done
		cat /dev/zero > disk/ballast; sleep 2; touch stop; wait; echo ran`
	o := l.must("unshare", "--map-root-user", "--mount", "sh", "-c", onSmallDisk, "sh",
		binary, "run", "--trace", "-o", "disk/out", "sh", "-c", fill)
	if o.stdout != "ran\n" || !strings.Contains(o.stderr, "no space left on device") {
		t.Errorf("it printed %q and %q", o.stdout, o.stderr)
	}
	r := l.replay()
	r.wantPartial("covers the run")
	r.wantVisits(map[string]float64{"early": 1, "late": 0})
}

// killJob does what a batch system does at the time limit: it kills the collector first, so that it can save nothing more.
func (l *lab) killJob() {
	for _, name := range []string{"collect", "hang"} {
		for _, pid := range processesIn(l.dir, name) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func TestTraceOptionsAreChecked(t *testing.T) {
	l := newLab(t)
	for _, command := range [][]string{measured("--trace-limit", "1GB", "true"), traced("--trace-limit", "much", "true")} {
		if o := l.try(command...); o.Success() || !strings.Contains(o.stderr, "limit") {
			t.Errorf("%v: %s", command, o.stderr)
		}
	}
	l.must(traced("true")...)
	l.replay().wantWhole().wantVisits(map[string]float64{"true": 1})
}
