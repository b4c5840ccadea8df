package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"cubist/cube/cubetest"
)

func exported(t *testing.T, path, extension string, flags ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "out"+extension)
	if stdout := mustRun(t, append([]string{"export", path, "-o", file}, flags...)...); stdout != "" {
		t.Errorf("export prints %q", stdout)
	}
	return file
}

func TestExportedTimeAddsUpToTheTotal(t *testing.T) {
	for _, name := range []string{
		"measured/heat-hybrid", "measured/tasks", "measured/iterations", "profiles/compressed.cubex",
		"profiles/cpp-templates.cubex", "tau/flat", "tau/cpi-mpi", "tau/merged",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := cubetest.Corpus(t, name)
			want := metricTotals(t, path)["time"]
			wantTotal(t, "CUBE", metricTotals(t, exported(t, path, ".cubex"))["time"], want, want)

			var table float64
			for _, r := range parseCSV(t, string(contentOf(t, exported(t, path, ".csv", "--metric", "time")))) {
				table += r.number(t, "exclusive")
			}
			wantTotal(t, "CSV", table, want, want)

			// Stacks round each call path to a whole unit.
			halfUnits := float64(len(dump(t, path, "path", "--metric", "time"))) / 2
			wantRounded := func(format string, got, perSecond float64) {
				if got < want*perSecond-halfUnits || got > want*perSecond+halfUnits {
					t.Errorf("%s: got %v, want %v", format, got, want*perSecond)
				}
			}
			var microseconds, nanoseconds int64
			for line := range strings.Lines(string(contentOf(t, exported(t, path, ".folded")))) {
				count, err := strconv.ParseInt(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 10, 64)
				if microseconds += count; err != nil {
					t.Fatal(err)
				}
			}
			wantRounded("folded", float64(microseconds), 1e6)
			p, err := profile.Parse(bytes.NewReader(contentOf(t, exported(t, path, ".pb.gz", "--metric", "time"))))
			if err != nil {
				t.Fatal(err)
			}
			for _, sample := range p.Sample {
				nanoseconds += sample.Value[0]
			}
			wantRounded("pprof", float64(nanoseconds), 1e9)
		})
	}
}

func TestExportedRowsAddUpToTheRemappedDump(t *testing.T) {
	path := cubetest.Corpus(t, "measured", "heat-hybrid")
	flags := []string{
		"--remap", "--define", "twice:exclusive=2*metric::time()",
		"--metric", "time", "--metric", "mpi", "--metric", "comp", "--metric", "omp_idle_threads", "--metric", "twice",
	}
	sums := map[[3]string]float64{}
	for _, r := range parseCSV(t, string(contentOf(t, exported(t, path, ".csv", flags...)))) {
		for _, column := range []string{"inclusive", "exclusive"} {
			sums[[3]string{r["metric"], r["path"], column}] += r.number(t, column)
		}
	}
	totals := metricTotals(t, path, flags...)
	for _, r := range dump(t, path, "path", flags...) {
		for _, column := range []string{"inclusive", "exclusive"} {
			key := [3]string{r["metric"], r["path"], column}
			wantTotal(t, strings.Join(key[:], " "), sums[key], r.number(t, column), totals[r["metric"]])
		}
	}
}

func TestEveryValueTypeExportsToEveryFormat(t *testing.T) {
	path := cubetest.Corpus(t, "profiles", "value-types.cubex")
	for extension, magic := range map[string]string{
		".cubex": "0.data", ".parquet": "PAR1", ".arrow": "ARROW1", ".CSV": "metric,path,", ".pb.gz": "\x1f\x8b",
		".folded": "main ",
	} {
		if content := contentOf(t, exported(t, path, extension)); !bytes.HasPrefix(content, []byte(magic)) {
			t.Errorf("%s starts with %.20q", extension, content)
		}
	}
}

func TestExportThatFailsLeavesTheFolderAsItWas(t *testing.T) {
	path, taken := tinyProfile(t, "main(a)"), saved(t, "taken.csv", []byte("earlier"))
	dir := filepath.Dir(taken)
	wantFailure(t, 2, "-o FILE", "export", path)
	wantFailure(t, 2, "one of .cubex, .parquet", "export", path, "-o", filepath.Join(dir, "out.xlsx"))
	wantFailure(t, 1, "add --force", "export", path, "-o", taken)
	wantFailure(t, 1, `no metric is named "tim"`, "export", path, "-o", taken, "--force", "--metric", "tim")
	wantFailure(t, 1, "out.csv: no such file", "export", path, "-o", filepath.Join(dir, "missing", "out.csv"))
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || string(contentOf(t, taken)) != "earlier" {
		t.Errorf("the folder has %v, and the file %q", entries, contentOf(t, taken))
	}
}
