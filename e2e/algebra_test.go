package e2e

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/cube/cubetest"
	"cubist/cube/cubex"
)

// algebra runs a command that writes a profile, and returns that profile's path and what the command said.
func algebra(t *testing.T, args ...string) (path, said string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "result.cubex")
	stdout, said, status := run(t, append(args, "-o", path)...)
	if status != 0 || stdout != "" {
		t.Fatalf("cubist %s: status %d: %s%s", strings.Join(args, " "), status, stdout, said)
	}
	return path, said
}

func metricTotals(t *testing.T, path string, flags ...string) map[string]float64 {
	t.Helper()
	totals := map[string]float64{}
	for _, r := range dump(t, path, "metric", flags...) {
		totals[r["metric"]] = r.number(t, "value")
	}
	return totals
}

func wantTotal(t *testing.T, what string, got, want, magnitude float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*math.Abs(magnitude)) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestAlgebraOnEveryProfileOfTheCorpus(t *testing.T) {
	for _, profile := range append(cubetest.Profiles(t), cubetest.Corpus(t, "cube3", "hybrid.cube.gz")) {
		t.Run(filepath.Join(filepath.Base(filepath.Dir(profile)), filepath.Base(profile)), func(t *testing.T) {
			t.Parallel()
			zero, _ := algebra(t, "diff", profile, profile)
			for _, r := range dump(t, zero, "path") {
				if r.number(t, "inclusive") != 0 || r.number(t, "exclusive") != 0 {
					t.Fatalf("the profile minus itself has %v", r)
				}
			}
			want, magnitude := dump(t, profile, "path"), map[string]float64{}
			for _, r := range want {
				magnitude[r["metric"]] += math.Abs(r.number(t, "exclusive"))
			}
			for _, command := range []string{"mean", "merge"} {
				same, _ := algebra(t, command, profile, profile)
				compare(t, want, dump(t, same, "path"), magnitude, "path", "inclusive", "exclusive")
			}
		})
	}
}

func TestDiffOfTwoRunsCanBeRemapped(t *testing.T) {
	skewed, even := cubetest.Corpus(t, "measured", "heat-skewed"), cubetest.Corpus(t, "measured", "heat-even")
	change, said := algebra(t, "diff", skewed, even)
	if want := even + ": matched 18 of 18 call paths, 2 of 2 locations"; !strings.Contains(said, want) {
		t.Errorf("said %q, not %q", said, want)
	}
	a, b := metricTotals(t, skewed, "--remap"), metricTotals(t, even, "--remap")
	got := metricTotals(t, change, "--remap")
	for _, metric := range []string{"time", "comp", "mpi", "mpi_collective", "visits"} {
		if a[metric] == 0 {
			t.Errorf("the run has no %s", metric)
		}
		wantTotal(t, metric, got[metric], a[metric]-b[metric], a[metric])
	}
}

func TestRunsOfDifferentSizesLoseNoLocation(t *testing.T) {
	small := cubetest.Corpus(t, "scaling", "lulesh.p27.size25.r1")
	large := cubetest.Corpus(t, "scaling", "lulesh.p64.size25.r1")
	a, b := metricTotals(t, small)["time"], metricTotals(t, large)["time"]
	for command, want := range map[string]float64{"diff": a - b, "mean": (a + b) / 2, "merge": b} {
		result, said := algebra(t, command, small, large)
		if n := len(dump(t, result, "location", "--metric", "time")); n != 64 || !strings.Contains(said, "27 of 64") {
			t.Errorf("%s has %d locations, and said %s", command, n, said)
		}
		wantTotal(t, command, metricTotals(t, result)["time"], want, b)
	}
}

func TestMergeJoinsTheCountersOfTwoRuns(t *testing.T) {
	a, b := cubetest.Corpus(t, "profiles", "counters-a.cubex"), cubetest.Corpus(t, "profiles", "counters-b.cubex")
	both, _ := algebra(t, "merge", a, b)
	got := metricTotals(t, both)
	for metric, from := range map[string]string{"PAPI_L1_DCM": a, "PAPI_L2_DCM": b, "time": b} {
		if want := metricTotals(t, from)[metric]; want == 0 || got[metric] != want {
			t.Errorf("%s: got %v, want %v", metric, got[metric], want)
		}
	}
}

func TestCutKeepsWhatWasAskedFor(t *testing.T) {
	heat := cubetest.Corpus(t, "measured", "heat-hybrid")
	remapped, _ := algebra(t, "remap", heat)
	for _, profile := range []string{heat, remapped} {
		pruned, _ := algebra(t, "cut", profile, "--prune", "MPI_Allreduce", "--prune", "MPI_Init_thread")
		got := metricTotals(t, pruned)
		for metric, want := range metricTotals(t, profile) {
			wantTotal(t, metric, got[metric], want, want)
		}
		if table := mustRun(t, "dump", pruned, "--by", "path"); strings.Contains(table, "MPI_Allreduce") {
			t.Error("MPI_Allreduce is still called")
		}
	}
	var want float64
	for _, r := range dump(t, heat, "location", "--metric", "time", "--region", "MPI_Allreduce") {
		if location := r.number(t, "location"); 2 <= location && location < 6 {
			want += r.number(t, "value")
		}
	}
	part, said := algebra(t, "cut", heat, "--root", "MPI_Allreduce", "--ranks", "1-2")
	if wantTotal(t, "time", metricTotals(t, part)["time"], want, want); !strings.Contains(said, "4 of 8 locations") {
		t.Errorf("said %s", said)
	}
}

// tinyProfile writes a profile with one thread, whose calls each take a second.
func tinyProfile(t *testing.T, calls string) string {
	t.Helper()
	e, path := cubetest.New(calls, 1, 1), filepath.Join(t.TempDir(), "tiny.cubex")
	cubetest.AddMetric(e, "", "time", slices.Repeat([]float64{1}, int(e.Calls.Len()))...)
	var file bytes.Buffer
	if err := cubex.Write(&file, e); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAlgebraThatFailsWritesNothing(t *testing.T) {
	a, other, dir := tinyProfile(t, "main(f)"), tinyProfile(t, "start(g)"), t.TempDir()
	out := "--output=" + filepath.Join(dir, "out.cubex")
	for _, c := range []struct {
		status int
		says   string
		args   []string
	}{
		{1, "none of its call paths matches", []string{"diff", a, other, out}},
		{1, "none of its call paths matches", []string{"merge", a, a, other, out}},
		{1, "missing.cubex", []string{"mean", a, "missing.cubex", out}},
		{1, `no region named "g"`, []string{"cut", a, "--root", "g", out}},
		{1, "no rank 1", []string{"cut", a, "--ranks", "1", out}},
		{1, "add --force", []string{"diff", a, a, "-o", a}},
		{2, "say what to cut", []string{"cut", a, out}},
		{2, "writes a .cubex file", []string{"diff", a, a, "-o", "change.csv"}},
		{2, "such as 0-3,8", []string{"cut", a, "--ranks", "x", out}},
		{2, "got 3 paths", []string{"diff", a, a, a, out}},
		{2, "got 1 path", []string{"mean", a, out}},
		{2, "-o FILE", []string{"merge", a, a}},
	} {
		if _, said, status := run(t, c.args...); status != c.status || !strings.Contains(said, c.says) {
			t.Errorf("%v: status %d: %s", c.args, status, said)
		}
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v: %v", left, err)
	}
}

func TestAResultCanReplaceItsInput(t *testing.T) {
	path := tinyProfile(t, "main(f g)")
	mustRun(t, "cut", path, "--root", "f", "--force", "-o", path)
	wantTotal(t, "time", metricTotals(t, path)["time"], 1, 0)
}
