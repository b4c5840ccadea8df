package e2e

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

func TestFilteredFunctionLeavesItsCallees(t *testing.T) {
	l := marked(t, "hot.c", "gcc -O2")
	const rules = "SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE main t?ny SCOREP_REGION_NAMES_END"
	l.writeText("my.filter", rules)
	l.env = append(l.env, "SCOREP_FILTERING_FILE=my.filter")
	calls, _ := strconv.ParseFloat(l.must(measured("./app")...).stdout, 64)
	p := l.profile("out")
	p.wantExactly("visits", map[string]float64{"app/main/tiny": calls, "app/main/middle": 0, "app/main/once": 0})
	// No processor does twenty dependent divisions in less.
	if each := p.inclusive["time"]["app/main/tiny"] / calls; each < 50e-9 {
		t.Errorf("a visit takes %v s", each)
	}
	if kept, _ := os.ReadFile(l.path("out/scorep.filter")); string(kept) != rules {
		t.Errorf("the filter is kept as %q", kept)
	}
}

func TestFilteredRegionTakesItsPartsAlong(t *testing.T) {
	l := marked(t, "regions.c", "gcc -O2")
	l.writeText("my.filter", "SCOREP_REGION_NAMES_BEGIN EXCLUDE step solve")
	l.must(measured("--filter", "my.filter", "./app")...)
	l.profile("out").wantExactly("visits", map[string]float64{"app/main": 1, "app/main/leaf/inner": 8})
}

func TestFilterSparesOpenMP(t *testing.T) {
	l := marked(t, "switching.c", "gcc -O2 -fopenmp")
	l.writeText("my.filter", "SCOREP_FILE_NAMES_BEGIN EXCLUDE */switching.c")
	l.must(measured("--filter", "my.filter", "./app")...)
	l.profile("out").wantExactly("visits", map[string]float64{"app/main": 0, "app/!$omp parallel @switching.c:13": 6})
}

func TestScoreWritesAFilterThatRunTakes(t *testing.T) {
	l := marked(t, "hot.c", "gcc -O2")
	l.must(measured("./app")...)
	written := l.must(binary, "score", "out", "-o", "my.filter").stdout
	if applied := l.must(binary, "score", "out", "--filter", "my.filter").stdout; applied != written ||
		!strings.Contains(applied, "middle  (filtered)") || strings.Contains(applied, "once  (filtered)") {
		t.Errorf("writing the filter prints\n%s\nand applying it\n%s", written, applied)
	}
	if again := l.try(binary, "score", "out", "-o", "my.filter"); again.ExitCode() != 1 {
		t.Errorf("the filter is replaced: %+v", again)
	}
	l.must(binary, "run", "-o", "filtered", "--filter", "my.filter", "./app")
	l.profile("filtered").wantExactly("visits", map[string]float64{"app/main/middle": 0, "app/main/once": 1})
}

func TestScoreOfAScorePProfile(t *testing.T) {
	// Each of the two ranks has 100 barriers of 66 bytes, and 225 other visits of 24.
	got := mustRun(t, "score", cubetest.Corpus(t, "measured", "iterations"))
	if !strings.Contains(got, " 650 visits;") || !strings.Contains(got, "24.0 kB, at most 12.0 kB in one process") {
		t.Errorf("got\n%s", got)
	}
}
