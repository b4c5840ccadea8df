package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

func TestTuplesCombineByTheirTotals(t *testing.T) {
	tuples := cubetest.Corpus(t, "measured", "tuples")
	whole := metricTotals(t, tuples, "--remap")["bytes"]
	mean, _ := algebra(t, "mean", tuples, tuples, tuples)
	wantTotal(t, "the mean", metricTotals(t, mean, "--remap")["bytes"], whole, whole)
	first, _ := algebra(t, "cut", tuples, "--ranks", "0")
	rest, _ := algebra(t, "diff", tuples, first)
	want := whole - metricTotals(t, first, "--remap")["bytes"]
	wantTotal(t, "the difference", metricTotals(t, rest, "--remap")["bytes"], want, whole)
}

func TestPruningParallelRegionsKeepsIdleThreads(t *testing.T) {
	hybrid := cubetest.Corpus(t, "measured", "heat-hybrid")
	pruned, _ := algebra(t, "cut", hybrid, "--prune", "sweep")
	for _, flags := range [][]string{nil, {"--remap"}} {
		got, want := metricTotals(t, pruned, flags...), metricTotals(t, hybrid, flags...)
		for _, metric := range []string{"time", "omp_idle_threads"} {
			wantTotal(t, metric, got[metric], want[metric], want["time"])
		}
	}
}

func TestARunDoesNotDifferFromItselfRemappedOrPruned(t *testing.T) {
	hybrid := cubetest.Corpus(t, "measured", "heat-hybrid")
	remapped, _ := algebra(t, "remap", hybrid)
	pruned, _ := algebra(t, "cut", hybrid, "--prune", "sweep")
	for _, other := range []string{remapped, pruned} {
		difference, _ := algebra(t, "diff", other, hybrid)
		for _, metric := range []string{"time", "mpi", "omp_idle_threads"} {
			wantTotal(t, metric, metricTotals(t, difference, "--remap")[metric], 0, 1)
		}
	}
}

func TestUnrelatedTAURunsAreRefused(t *testing.T) {
	_, said, status := run(t, "diff", cubetest.Corpus(t, "tau", "cpi-mpi"), cubetest.Corpus(t, "tau", "merged"),
		"-o", filepath.Join(t.TempDir(), "d.cubex"))
	if status != 1 {
		t.Errorf("status %d: %s", status, said)
	}
}

func TestAnOutputKeepsItsModeAndMeansItsExtension(t *testing.T) {
	even, out := cubetest.Corpus(t, "measured", "heat-even"), filepath.Join(t.TempDir(), "d")
	if _, said, status := run(t, "diff", even, even, "-o", out+".csv"); status != 2 || !strings.Contains(said, "export") {
		t.Errorf("status %d: %s", status, said)
	}
	if err := os.WriteFile(out+".cubex", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	mustRun(t, "diff", even, even, "-o", out+".cubex", "--force")
	if info, err := os.Stat(out + ".cubex"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}
