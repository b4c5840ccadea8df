package e2e

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

func TestCUBE3ValuesAgreeWithCubeLib(t *testing.T) { checkTables(t, "imported") }

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func saved(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

var tauRow = regexp.MustCompile(`(?m)^"(.*)" (\S+) \S+ (\S+) (\S+) 0 GROUP=`)

// flatRows sums the calls, exclusive and inclusive seconds of each timer from the rows that are not paths.
func flatRows(t *testing.T, dir string) map[string][3]float64 {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "profile.*"))
	sums := map[string][3]float64{}
	for _, file := range files {
		for _, row := range tauRow.FindAllStringSubmatch(string(contentOf(t, file)), -1) {
			name := strings.Join(strings.Fields(strings.ReplaceAll(row[1], "[THROTTLED]", "")), " ")
			if sum := sums[name]; !strings.Contains(name, "=>") {
				for i, divisor := range []float64{1, 1e6, 1e6} {
					v, _ := strconv.ParseFloat(row[2+i], 64)
					sum[i] += v / divisor
				}
				sums[name] = sum
			}
		}
	}
	return sums
}

func TestTAUTimersKeepTheValuesOfTheirFlatRows(t *testing.T) {
	inclusiveMetrics := map[string]string{"flat": "max_inclusive_time", "callpath": "time", "cpi-mpi": "time"}
	for name, inclusive := range inclusiveMetrics {
		dir := cubetest.Corpus(t, "tau", name)
		want, got := flatRows(t, dir), map[string][3]float64{}
		for _, r := range dump(t, dir, "region", "--metric", "visits", "--metric", "time", "--metric", inclusive) {
			values := got[r["region"]]
			switch r["metric"] {
			case "visits":
				values[0] = r.number(t, "exclusive")
			case "time":
				values[1] = r.number(t, "exclusive")
			}
			if r["metric"] == inclusive {
				values[2] = r.number(t, "inclusive")
			}
			got[r["region"]] = values
		}
		if len(got) != len(want) || len(want) == 0 {
			t.Errorf("%s: got %d timers, want %d", name, len(got), len(want))
		}
		for timer, values := range want {
			for i, column := range []string{"calls", "exclusive", "inclusive"} {
				wantTotal(t, name+": "+column+" of "+timer, got[timer][i], values[i], values[i])
			}
		}
	}
}

func TestTAUMergedProfile(t *testing.T) {
	dir := cubetest.Corpus(t, "tau", "merged")
	content := contentOf(t, filepath.Join(dir, "tauprofile.xml"))
	var want float64 // the inclusive time of the outermost timer, whose id is 0
	outermost := regexp.MustCompile(`<interval_data [^>]*>\s0 1 \S+ \S+ (\S+)`).FindAllSubmatch(content, -1)
	for _, row := range outermost {
		microseconds, _ := strconv.ParseFloat(string(row[1]), 64)
		want += microseconds / 1e6
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(content)
	_ = w.Close()
	for _, path := range []string{dir, saved(t, "any-name.gz", packed.Bytes())} {
		wantTotal(t, path, metricTotals(t, path)["time"], want, want)
		if ranks := dump(t, path, "location", "--metric", "time"); len(ranks) != len(outermost) {
			t.Errorf("%s: got %d ranks, want %d", path, len(ranks), len(outermost))
		}
	}
}

func TestTAUIsRemapped(t *testing.T) {
	dir := cubetest.Corpus(t, "tau", "cpi-mpi")
	var want float64
	for timer, values := range flatRows(t, dir) {
		if strings.HasPrefix(timer, "MPI_") {
			want += values[1]
		}
	}
	wantTotal(t, "mpi", metricTotals(t, dir, "--remap")["mpi"], want, want)
}

var tauEvent = regexp.MustCompile(`(?m)^"Message size for broadcast" (\S+) \S+ \S+ (\S+) \S+$`)

// Each thread's mean must stay with its count. Adding up means, as CubeLib's cube_stat does, gives a multiple.
func TestWrittenUserEventsKeepTheMeanOfAllSamples(t *testing.T) {
	dir, out := cubetest.Corpus(t, "tau", "flat"), filepath.Join(t.TempDir(), "remapped.cubex")
	files, _ := filepath.Glob(filepath.Join(dir, "profile.*"))
	var samples, sum float64
	for _, file := range files {
		for _, row := range tauEvent.FindAllStringSubmatch(string(contentOf(t, file)), -1) {
			count, _ := strconv.ParseFloat(row[1], 64)
			mean, _ := strconv.ParseFloat(row[2], 64)
			samples, sum = samples+count, sum+count*mean
		}
	}
	mustRun(t, "remap", dir, "-o", out)
	const event = "Message_size_for_broadcast"
	wantTotal(t, event, metricTotals(t, out)[event], sum/samples, sum/samples)
}
