package e2e

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

// analyze returns the report of a trace, and the remarks on it.
func analyze(t *testing.T, trace string, flags ...string) (report, remarks string) {
	t.Helper()
	report = filepath.Join(t.TempDir(), "waits.cubex")
	_, remarks, status := run(t, append([]string{"analyze", trace, "-o", report}, flags...)...)
	if status != 0 {
		t.Fatalf("analyze %s: status %d: %s", trace, status, remarks)
	}
	return report, remarks
}

// cells is the values of a dump by metric, and by location or by chain of regions.
type cells map[[2]string]float64

func cellsOf(t *testing.T, records []record) cells {
	found, chains := cells{}, map[string]string{}
	for _, r := range records {
		if r["path"] == "" {
			found[[2]string{r["metric"], r["location"]}] = r.number(t, "value")
			continue
		}
		chains[r["path"]] = chains[r["parent"]] + "/" + r["region"]
		found[[2]string{r["metric"], chains[r["path"]]}] += r.number(t, "exclusive")
	}
	return found
}

// regained lists, for the traces in which Scalasca loses long-term costs in collectives, the metrics that hold them.
var regained = map[string]string{
	"measured--heat-hybrid": "delay delay_mpi delay_collective delay_n2n_aggregate delay_n2n_longterm " +
		"delay_omp delay_ompidle_aggregate delay_ompidle_longterm",
	"traces--mpi-coverage": "delay delay_mpi delay_collective delay_n2n_aggregate delay_n2n_longterm " +
		"delay_12n_aggregate delay_12n_longterm",
}

func TestAnalysisAgreesWithScalasca(t *testing.T) {
	const suffix = "--scout.cubex.waits.path.csv.gz"
	tables, err := filepath.Glob(cubetest.Corpus(t, "expected", "*"+suffix))
	if err != nil || len(tables) == 0 {
		t.Fatalf("found no tables: %v", err)
	}
	for _, table := range tables {
		name := strings.TrimSuffix(filepath.Base(table), suffix)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report, remarks := analyze(t, cubetest.Corpus(t, strings.Split(name, "--")...), "--no-counters", "--cores", "3")
			if remarks != "" {
				t.Errorf("a whole trace has remarks: %s", remarks)
			}
			byPath, magnitude := cellsOf(t, readTable(t, table)), map[string]float64{}
			for key, value := range byPath {
				magnitude[key[0]] += math.Abs(value)
			}
			check := func(want, got cells) {
				for _, side := range []cells{want, got} {
					for key := range side {
						excess, tolerance := got[key]-want[key], 1e-7*magnitude[key[0]]
						if excess < -tolerance || excess > tolerance && !strings.Contains(" "+regained[name]+" ", " "+key[0]+" ") {
							t.Errorf("%v: want %v, got %v", key, want[key], got[key])
						}
					}
				}
			}
			check(byPath, cellsOf(t, dump(t, report, "path", "--remap")))
			check(cellsOf(t, readTable(t, strings.Replace(table, ".path.", ".location.", 1))),
				cellsOf(t, dump(t, report, "location", "--remap")))
		})
	}
}

// Scalasca's costs fall 5% short of this trace's waits.
func TestTheCostsOfCollectivesAddUpToTheirWaits(t *testing.T) {
	report, _ := analyze(t, cubetest.Corpus(t, "measured", "heat-hybrid"))
	totals := map[string]float64{}
	for _, r := range dump(t, report, "metric", "--remap") {
		totals[r["metric"]] = r.number(t, "value")
	}
	if waited, charged := totals["mpi_wait_nxn"], totals["delay_n2n_aggregate"]; waited == 0 || math.Abs(charged/waited-1) > 1e-9 {
		t.Errorf("the waits are %v, and their costs %v", waited, charged)
	}
}

func TestAnalyzeWritesBesideTheTraceAndOverwritesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my run")
	if err := os.CopyFS(dir, os.DirFS(cubetest.Corpus(t, "measured", "waits"))); err != nil {
		t.Fatal(err)
	}
	if summary := mustRun(t, "analyze", dir); !strings.Contains(summary, "Late sender") {
		t.Errorf("the summary names no wait:\n%s", summary)
	}
	if advice := mustRun(t, "advise", dir); !strings.Contains(advice, "trace.cubex") {
		t.Errorf("advise does not use the report:\n%s", advice)
	}
	if _, stderr, status := run(t, "analyze", filepath.Join(dir, "traces.otf2")); status != 1 || !strings.Contains(stderr, "--force") {
		t.Errorf("a second run has status %d and says %q", status, stderr)
	}
	if _, stderr, status := run(t, "analyze", t.TempDir()); status != 1 || !strings.Contains(stderr, "no .otf2 file") {
		t.Errorf("a folder without a trace has status %d and says %q", status, stderr)
	}
}
