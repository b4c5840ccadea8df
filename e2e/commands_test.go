package e2e

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

// wantFailure demands an exit status, no results, and a message whose first line has some text.
func wantFailure(t *testing.T, status int, message string, args ...string) {
	t.Helper()
	stdout, stderr, got := run(t, args...)
	first, rest, _ := strings.Cut(stderr, "\n")
	if got != status || stdout != "" || !strings.Contains(first, message) || status == 1 && rest != "" {
		t.Errorf("cubist %v: got status %d and %q %q, want %d and %q", args, got, stdout, stderr, status, message)
	}
}

func TestInfoOpensEveryProfileOfTheCorpus(t *testing.T) {
	paths := cubetest.Profiles(t)
	for _, pattern := range []string{"measured/*", "scaling/*", "cube3/*", "tau/*"} {
		matches, _ := filepath.Glob(cubetest.Corpus(t, pattern))
		paths = append(paths, matches...)
	}
	for _, path := range paths {
		if stdout := mustRun(t, "info", path); !strings.Contains(stdout, "\nCall paths  ") {
			t.Errorf("%s: got %s", path, stdout)
		}
	}
}

func TestInfoDescribesARun(t *testing.T) {
	for name, facts := range map[string][]string{
		"measured/tuples": {
			"profile.cubex (", "Producer Score-P 7.1", "Call paths 18, 5 deep, over 17 regions",
			"Locations 2 (2 processes)",
			"Topology MPI_Cartesian_2x1 (2 × 1)", "visits 526 exclusive int64 Visits", "CUBE_CT_AGGR SUM",
		},
		"tau/cpi-mpi": {"(44.4 kB)", "Producer TAU 2.29-git", "Command Line ./cpi-mpi", "Message size for reduce"},
	} {
		got := strings.Join(strings.Fields(mustRun(t, "info", cubetest.Corpus(t, name))), " ")
		for _, fact := range facts {
			if !strings.Contains(got, fact) {
				t.Errorf("%s: %q is missing from %s", name, fact, got)
			}
		}
	}
}

func TestDumpAlongEachAxis(t *testing.T) {
	path := tinyProfile(t, "main(f(f(g)) =h)")
	for flags, want := range map[string]string{
		"--by metric":   "metric,value,unit time,5,sec",
		"--by location": "metric,location,value,rank,thread time,0,5,0,0",
		"--by region": "metric,region,inclusive,exclusive,file " +
			"time,main,5,1, time,f,3,2, time,g,1,1, time,'=h,1,1,",
		"--by path --region f": "metric,path,parent,region,inclusive,exclusive " +
			"time,1,0,f,3,1 time,2,1,f,2,1 time,3,2,g,1,1",
		"--region g --metric time --metric time": "metric,value,unit time,1,sec",
	} {
		got := mustRun(t, append([]string{"dump", path, "--format", "csv"}, strings.Fields(flags)...)...)
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", flags, got, want)
		}
	}
}

func TestDumpFormatsHoldTheSameRows(t *testing.T) {
	path := tinyProfile(t, "main("+strings.Repeat("f(g) ", 3000)+")") // several pages of rows
	want := dump(t, path, "path")
	var objects []map[string]any
	printed := mustRun(t, "dump", path, "--by", "path", "--format", "json")
	if err := json.Unmarshal([]byte(printed), &objects); err != nil {
		t.Fatal(err)
	}
	table := strings.Split(strings.TrimSpace(mustRun(t, "dump", path, "--by", "path")), "\n")
	if len(want) != 6001 || len(objects) != len(want) || len(table) != 1+len(want) {
		t.Fatalf("got %d rows of CSV, %d of JSON and %d lines of a table", len(want), len(objects), len(table))
	}
	for i, r := range want {
		for c, column := range strings.Fields(table[0]) {
			if fmt.Sprint(objects[i][column]) != r[column] || strings.Fields(table[1+i])[c] != r[column] {
				t.Fatalf("got %v, %v and %q", r, objects[i], table[1+i])
			}
		}
	}
	if got := mustRun(t, "dump", path, "--by", "path", "--format", "json", "--define", "z=0", "--metric", "z"); got !=
		"[\n]\n" {
		t.Errorf("without rows, the JSON is %q", got)
	}
}

func TestNamesCannotControlTheTerminal(t *testing.T) {
	path := saved(t, "profile.0.0.0", []byte("1 templated_functions\n# <metadata><attribute><name>a</name>"+
		"<value>\x1b[2J</value></attribute></metadata>\n\"\x1b[2J\" 1 0 1 1 0\n0 aggregates\n"))
	for _, args := range []string{"info", "dump --by path", "dump --by region --format json"} {
		got := mustRun(t, append(strings.Fields(args), path)...)
		if strings.Contains(got, "\x1b") || !strings.Contains(got, `\u001b[2J`) {
			t.Errorf("%v prints %q", args, got)
		}
	}
}

func TestABadFileGetsOneMessageWithItsName(t *testing.T) {
	sound := contentOf(t, tinyProfile(t, "main(a)"))
	damaged := []byte(strings.Replace(string(sound), `calleeId="1"`, `calleeId="7"`, 1))
	for path, cause := range map[string]string{
		filepath.Join(t.TempDir(), "missing.cubex"): "no such file",
		t.TempDir():                  "the directory is empty",
		saved(t, "empty.cubex", nil): "the file is empty",
		saved(t, "cut.cubex", sound[:len(sound)/2]):                     "the file is cut off",
		saved(t, "damaged.cubex", damaged):                              "anchor.xml: line",
		saved(t, "notes.cubex", []byte(strings.Repeat("notes ", 100))):  "this is not a CUBE or TAU profile",
		saved(t, "traces.otf2", []byte("\x03\x42OTF2\x00")):             "this is an OTF2 trace",
		saved(t, "profile.0.0.0", nil):                                  "the file is empty",
		saved(t, "profile.0.0.0", []byte("2 templated_functions\n#\n")): "the file is cut off after 0 of its 2 timers",
	} {
		for _, command := range []string{"info", "dump"} {
			wantFailure(t, 1, "cubist: "+path+": "+cause, command, path)
		}
	}
}

func TestWrongUsageDiffersFromFailure(t *testing.T) {
	path := tinyProfile(t, "main(solve)")
	wantFailure(t, 2, "got 0 paths", "info")
	wantFailure(t, 2, "got 2 paths", "dump", path, path)
	wantFailure(t, 2, "choose one of metric, path, region, location", "dump", path, "--by", "rank")
	wantFailure(t, 2, "unknown flag", "dump", path, "--metrics", "time")
	wantFailure(t, 2, "unknown command", "dmp", path)
	wantFailure(t, 1, `no metric is named "tim"; there are: time`, "dump", path, "--metric", "tim")
	wantFailure(t, 1, `did you mean "solve"?`, "dump", path, "--region", "Sol")
}

func TestAFormulaThatFailsIsExplained(t *testing.T) {
	path := exported(t, tinyProfile(t, "main"), ".cubex", "--define", "ratio=1+2")
	path = saved(t, "broken.cubex", []byte(strings.Replace(string(contentOf(t, path)), "1+2", "1+)", 1)))
	if info := mustRun(t, "info", path); !strings.Contains(info, "line 1, column 3") {
		t.Errorf("info does not locate the fault: %s", info)
	}
	wantTotal(t, "time", metricTotals(t, path)["time"], 1, 0)
}

// exclusiveByRegion sums a metric over the regions whose names start alike.
func exclusiveByRegion(t *testing.T, path, metric, prefix string) (sum float64) {
	t.Helper()
	for _, r := range dump(t, path, "region", "--metric", metric) {
		if strings.HasPrefix(r["region"], prefix) {
			sum += r.number(t, "exclusive")
		}
	}
	return sum
}

// Two ranks run 100 iterations, each with one call of work and one barrier. Every tenth also has a checkpoint.
func TestClusteredIterationsAreExpanded(t *testing.T) {
	path := cubetest.Corpus(t, "measured", "iterations")
	for prefix, want := range map[string]float64{"iteration=": 200, "MPI_Barrier": 200, "checkpoint": 20, "work": 220} {
		wantTotal(t, prefix, exclusiveByRegion(t, path, "visits", prefix), want, 0)
	}
	var iteration int
	for _, r := range dump(t, path, "path", "--metric", "visits") {
		_, _ = fmt.Sscanf(r["region"], "iteration=%d", &iteration)
		if r["region"] == "checkpoint" && iteration%10 != 9 {
			t.Errorf("iteration %d has a checkpoint", iteration)
		}
	}
}

// Twelve tasks sleep for 20 ms each.
func TestTasksCountOnce(t *testing.T) {
	path := cubetest.Corpus(t, "measured", "tasks")
	wantTotal(t, "tasks", exclusiveByRegion(t, path, "visits", "!$omp task @"), 12, 0)
	total, work := metricTotals(t, path)["time"], exclusiveByRegion(t, path, "time", "work")
	wantTotal(t, "all regions", exclusiveByRegion(t, path, "time", ""), total, total)
	if work < 12*0.020 || work > total {
		t.Errorf("the tasks take %v s of %v s", work, total)
	}
	for _, r := range dump(t, path, "path", "--metric", "time") {
		if r.number(t, "exclusive") < 0 {
			t.Errorf("a time is negative: %v", r)
		}
	}
}

// There are 160 messages of 1,536 bytes and 40 reductions of 8.
func TestTuplesGiveTheMeanOfAllSamples(t *testing.T) {
	want := (160*1536 + 40*8) / 200.0
	wantTotal(t, "bytes_sent", metricTotals(t, cubetest.Corpus(t, "measured", "tuples"))["bytes_sent"], want, want)
}

// The expected numbers follow from the components that cube_dump prints for the root.
func TestEveryValueTypeHasItsNumber(t *testing.T) {
	totals := metricTotals(t, cubetest.Corpus(t, "profiles", "value-types.cubex"))
	for metric, want := range map[string]float64{
		"INT8": 10, "UINT8": 10, "INT16": 10, "UINT16": 10, "INT32": 10, "UINT32": 10, "INT64": 10, "UINT64": 10,
		"DOUBLE": 11, "MINDOUBLE": 1.1, "MAXDOUBLE": 12.12, "RATE": 4.0 / 10, "TAU_ATOMIC": 796.0 / 74,
		"HISTOGRAM5": 120, "NDOUBLES10": 240, "COMPLEX": math.Hypot(4, 10), "SCALE_FUNC3": 1000*5.0/6 + 7 + 10.0/1000,
	} {
		wantTotal(t, metric, totals[metric], want, want)
	}
}

func TestCountersThatWrappedAreSmallAndNegative(t *testing.T) {
	path, negative := cubetest.Corpus(t, "profiles", "negative-counter.cubex"), 0
	for _, r := range parseCSV(t, string(contentOf(t, exported(t, path, ".csv", "--metric", "PAPI_L3_DCA")))) {
		if v := r.number(t, "exclusive"); math.Abs(v) > 1<<50 {
			t.Fatalf("a counter wrapped: %v", r)
		} else if v < 0 {
			negative++
		}
	}
	if negative == 0 {
		t.Error("no value is negative")
	}
}
