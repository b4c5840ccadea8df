package e2e

import (
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const apples, pears = "sde:::Fruit::apples", "sde:::Fruit::pears"

func newFruitLab(t *testing.T, env ...string) *lab {
	l := newLab(t, env...)
	l.must(binary, "cc", "gcc", "-O1", "-fopenmp", ownProgram("counted.c"), "-o", "app", "-lsde")
	return l
}

func (p result) wantApples() {
	p.Helper()
	p.wantExactly(apples, map[string]float64{
		"app": 3000, "app/outer": 300, "app/outer/inner": 10, "app/hot": 300000, "app/hot/tiny": 0, "app/last_words": 40,
	})
	if got := slices.Collect(maps.Values(p.byLocation(apples, "on_thread"))); slices.Max(append(got, 0)) != 12 {
		p.Errorf("the threads have %v apples in on_thread", got)
	}
}

func (p result) wantPears() {
	p.Helper()
	p.wantExactly(pears, map[string]float64{"app": 0, "app/outer": 0, "app/outer/inner": 2})
	got := p.byLocation(pears, "in_team")
	maps.DeleteFunc(got, func(_ int, n float64) bool { return n == 0 })
	if !slices.Equal(slices.Collect(maps.Values(got)), []float64{60, 60}) {
		p.Errorf("the team has %v pears", got)
	}
}

func TestCountersAreExactAndKeepTheirNames(t *testing.T) {
	l := newFruitLab(t)
	o := l.must(measured("--papi", "NO_SUCH_EVENT,"+apples+", "+pears+","+apples, "./app")...)
	p := l.profile("out")
	p.wantApples()
	p.wantPears()
	if strings.Count(o.stderr, "is not counted") != 1 || !strings.Contains(o.stderr, "NO_SUCH_EVENT is not counted") {
		t.Errorf("it printed %q", o.stderr)
	}
}

func TestAConflictingCounterIsNamedOnce(t *testing.T) {
	l := newFruitLab(t, "LD_LIBRARY_PATH=.")
	l.must("gcc", "-shared", "-fPIC", ownProgram("crowded_papi.c"), "-o", "libpapi.so", "-lpapi")
	events := "sde:::Fruit::none," + apples + "," + pears
	o := l.must(append(measured("--papi", events), mpich.launch(2, "./app")...)...)
	p := l.profile("out")
	p.wantExactly(pears, map[string]float64{"app/outer/inner": 4})
	if strings.Count(o.stderr, apples+" is not counted") != 1 || p.inclusive[apples] != nil {
		t.Errorf("it printed %q, and counted %v", o.stderr, p.inclusive[apples])
	}
}

func TestCountersOfSeveralRunsMerge(t *testing.T) {
	l := newFruitLab(t, "SCOREP_METRIC_PAPI=;"+pears, "SCOREP_METRIC_PAPI_SEP=;")
	l.must(binary, "run", "-o", "a", "--papi", apples, "./app")
	l.must(binary, "run", "-o", "b", "./app")
	l.must(binary, "merge", "a", "b", "-o", "both.cubex")
	p := l.profile("both.cubex")
	p.wantApples()
	p.wantPears()
	if l.profile("a").inclusive[pears] != nil {
		t.Error("the environment outweighed --papi")
	}
}

func TestFilteredFunctionsLeaveTheirCountsToTheirCallers(t *testing.T) {
	l := newFruitLab(t)
	filter := "SCOREP_REGION_NAMES_BEGIN EXCLUDE inner SCOREP_REGION_NAMES_END\n"
	if err := os.WriteFile(l.path("filter"), []byte(filter), 0o600); err != nil {
		t.Fatal(err)
	}
	l.must(measured("--papi", apples, "--filter", "filter", "./app")...)
	l.profile("out").wantExactly(apples, map[string]float64{"app/outer": 310, "app/last_words": 45})
}

func TestAKilledProcessKeepsTheCountsOfOpenCalls(t *testing.T) {
	l := newFruitLab(t)
	l.try(measured("--papi", apples, "./app", "killed")...)
	l.profile("out").wantExactly(apples, map[string]float64{"app": 1000, "app/last_words": 40, "app/last_words/inner": 5})
}

func TestCountersListsWhatPAPIOffers(t *testing.T) {
	l := newLab(t)
	l.must("gcc", "-shared", "-fPIC", ownProgram("orchard.c"), "-o", "orchard.so", "-lsde")
	l.env = append(l.env, "LD_PRELOAD="+l.path("orchard.so"))
	if got := l.must(binary, "counters", "stone FRUIT").stdout; got != "sde:::Orchard::plums  Stone fruit picked\n" {
		t.Errorf("it printed %q", got)
	}
	if o := l.try(binary, "counters", "quinces"); o.ExitCode() != 1 || !strings.Contains(o.stderr, "quinces") {
		t.Errorf("%v: %s", o.ProcessState, o.stderr)
	}
}

func TestPeakMemoryOutlivesTheProcess(t *testing.T) {
	const touched, allowance = 64 << 20, 20 << 20
	l := newLab(t)
	l.must("gcc", ownProgram("memory.c"), "-o", "app")
	isRight := func(dir string) bool {
		stdout, _, _ := run(t, "dump", l.path(dir), "--by", "metric", "--metric", "peak_memory", "--format", "csv")
		if stdout == "" {
			return false
		}
		// The kernel counts pages in batches.
		return slices.ContainsFunc(parseCSV(t, stdout), func(r record) bool {
			return r.number(t, "value") > touched-1<<20 && r.number(t, "value") < touched+allowance
		})
	}
	if l.must(measured("./app")...); !isRight("out") {
		t.Errorf("after a normal end it is %v", l.profile("out").exclusive["peak_memory"])
	}
	job := l.command(binary, "run", "-o", "killed", "./app", "wait")
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	for start := time.Now(); !isRight("killed") && time.Since(start) < time.Minute; {
		time.Sleep(50 * time.Millisecond)
	}
	_ = job.Process.Signal(syscall.SIGTERM)
	if _ = job.Wait(); !isRight("killed") {
		t.Errorf("after a kill it is %v", l.profile("killed").exclusive["peak_memory"])
	}
}
