package e2e

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

func TestRemappedValuesAgreeWithCubeLib(t *testing.T) { checkTables(t, "remapped", "--remap") }
func TestWaitStatesAgreeWithCubeLib(t *testing.T)     { checkTables(t, "waits", "--remap") }
func TestDerivedValuesAgreeWithCubeLib(t *testing.T)  { checkTables(t, "derived") }

// What dump --remap prints is checked against CubeLib above, and so stands in for it here.
func TestRemapWritesWhatDumpShows(t *testing.T) {
	for _, profile := range append(cubetest.Profiles(t), cubetest.Corpus(t, "tau", "cpi-mpi")) {
		t.Run(strings.TrimPrefix(profile, cubetest.Corpus(t))[1:], func(t *testing.T) {
			t.Parallel()
			byPath, byLocation := dump(t, profile, "path", "--remap"), dump(t, profile, "location", "--remap")
			magnitude := map[string]float64{}
			for _, r := range byPath {
				magnitude[r["metric"]] += math.Abs(r.number(t, "exclusive"))
			}
			for _, flag := range []string{"--evaluate=false", "--evaluate"} {
				out := filepath.Join(t.TempDir(), "remapped.cubex")
				mustRun(t, "remap", profile, flag, "-o", out)
				compare(t, byPath, dump(t, out, "path"), magnitude, "path", "inclusive", "exclusive")
				compare(t, byLocation, dump(t, out, "location", "--remap"), magnitude, "location", "value")
			}
		})
	}
}

func totalsByName(t *testing.T, path string, flags ...string) map[string]float64 {
	t.Helper()
	totals := map[string]float64{}
	for _, r := range dump(t, path, "metric", flags...) {
		totals[r["metric"]] = r.number(t, "value")
	}
	return totals
}

func TestDefinedMetricsArePrintedAndWritten(t *testing.T) {
	profile := cubetest.Corpus(t, "measured", "heat-hybrid")
	flags := []string{
		"--define", "share=metric::mpi() / metric::time()", "--define", "percent = 100 * metric::share()",
		"--define", "locations:inclusive=1", "--define", "nothing=metric::time() / 0",
	}
	out := filepath.Join(t.TempDir(), "defined.cubex")
	mustRun(t, append([]string{"remap", profile, "--evaluate", "-o", out}, flags...)...)
	locations := float64(len(dump(t, profile, "location", "--metric", "time")))
	for _, got := range []map[string]float64{totalsByName(t, profile, append(flags, "--remap")...), totalsByName(t, out)} {
		if got["share"] != got["mpi"]/got["time"] || got["percent"] != 100*got["share"] || got["locations"] != locations {
			t.Errorf("got %v", got)
		}
	}
	if rows := dump(t, out, "metric", "--metric", "nothing"); len(rows) != 1 || rows[0]["value"] != "" {
		t.Errorf("a division by zero prints %v", rows)
	}
}

func TestFaultsInDefinitionsAreExplained(t *testing.T) {
	for definition, want := range map[string]struct {
		status  int
		message string
	}{
		"metric::time()":                    {2, "NAME=EXPRESSION"},
		"x:sideways=1":                      {2, "NAME:exclusive"},
		"x=1 + metric::tme()":               {1, `column 5: no metric is named "tme"; did you mean "time"?`},
		"x={ while (true) { }; return 0; }": {1, "does a loop never end?"},
	} {
		stdout, stderr, status := run(t, "dump", cubetest.Corpus(t, "measured", "waits"), "--define", definition)
		if status != want.status || !strings.Contains(stderr, want.message) || stdout != "" {
			t.Errorf("%s: status %d, %q, %q", definition, status, stdout, stderr)
		}
	}
}

func TestRemapFollowsAGivenSpecification(t *testing.T) {
	dir, profile := t.TempDir(), cubetest.Corpus(t, "measured", "waits")
	spec, out := filepath.Join(dir, "half.spec"), filepath.Join(dir, "half.cubex")
	if _, stderr, status := run(t, "remap", profile, "--spec", spec, "-o", out); status != 1 ||
		!strings.Contains(stderr, "half.spec") {
		t.Errorf("without the file: status %d, %q", status, stderr)
	}
	const text = `<metrics><metric type="POSTDERIVED"><uniq_name>half</uniq_name><dtype>FLOAT</dtype>
		<cubepl>metric::time() / 2</cubepl></metric>
		<metric type="POSTDERIVED"><uniq_name>broken</uniq_name><dtype>FLOAT</dtype><cubepl>1 +</cubepl></metric></metrics>`
	if err := os.WriteFile(spec, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	mustRun(t, "remap", profile, "--spec", spec, "-o", out)
	if got := totalsByName(t, out); got["time"] == 0 || got["half"] != got["time"]/2 || got["mpi"] != 0 {
		t.Errorf("got %v", got)
	}
	if _, stderr, status := run(t, "dump", out); status != 0 || !strings.Contains(stderr, `"broken" has no values`) {
		t.Errorf("with a broken formula: status %d, %q", status, stderr)
	}
}

func TestAskingForARemappedMetricPointsToTheFlag(t *testing.T) {
	profile := cubetest.Corpus(t, "measured", "heat-even")
	for flag, helps := range map[string]bool{
		"--metric=mpi": true, "--metric=mip": false, "--define=x=metric::mpi()": true, "--define=x=metric::mip()": false,
	} {
		_, message, status := run(t, "dump", profile, flag)
		if status != 1 || !strings.Contains(message, "no metric is named") || strings.Contains(message, "--remap") != helps {
			t.Errorf("%s: status %d, %q", flag, status, message)
		}
	}
}
