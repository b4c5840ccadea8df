package tau

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
)

// profile writes a thread's file. Rows are "name|calls|exclusive|inclusive", with seconds as TAU's microseconds.
func profile(metric string, rows ...string) string {
	text := fmt.Sprintf("%d templated_functions%s\n# Name Calls Subrs Excl Incl ProfileCalls\n", len(rows), metric)
	for _, row := range rows {
		f := strings.Split(row, "|")
		text += fmt.Sprintf("\"%s\" %s 0 %sE6 %sE+06 0 GROUP=\"TAU_USER\" \n", f[0], f[1], f[2], f[3])
	}
	return text + "0 aggregates\n"
}

func withEvents(profile string, rows ...string) string {
	return fmt.Sprintf("%s%d userevents\n# eventname\n%s\n", profile, len(rows), strings.Join(rows, "\n"))
}

func withMetadata(profile string, pairs ...string) string {
	var attributes string
	for pair := range slices.Chunk(pairs, 2) {
		attributes += "<attribute><name>" + pair[0] + "</name><value>" + pair[1] + "</value></attribute>"
	}
	return strings.Replace(profile, "ProfileCalls", "ProfileCalls # <metadata>"+attributes+"</metadata>", 1)
}

// openFiles opens a directory with the given names and contents.
func openFiles(t *testing.T, files ...string) (*cube.Experiment, error) {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(file[1]), 0o666))
		if err != nil {
			t.Fatal(err)
		}
	}
	return Open(dir)
}

func mustOpen(t *testing.T, files ...string) *cube.Experiment {
	t.Helper()
	e, err := openFiles(t, files...)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func byCall(t *testing.T, e *cube.Experiment, metric string) *cube.Series {
	t.Helper()
	id, err := e.Metrics.Lookup(metric)
	if err != nil {
		t.Fatal(err)
	}
	series, err := e.ByCall(e.Select(e.Metrics.Whole(id)))
	if err != nil {
		t.Fatal(err)
	}
	return series
}

// wantTree compares the call tree with text such as "main=1(f=2 g*=0)": exclusive values, and a star on a shared call.
func wantTree(t *testing.T, e *cube.Experiment, metric, want string) {
	t.Helper()
	series := byCall(t, e, metric)
	var render func(parent cube.ID) string
	render = func(parent cube.ID) string {
		var calls []string
		for call := range e.Calls.Children(parent) {
			text := e.Regions[e.Calls.Region[call]].Name
			if e.Calls.Sites[call] != nil {
				text += "*"
			}
			if text += fmt.Sprint("=", series.At(call)); !e.Calls.IsLeaf(call) {
				text += "(" + render(call) + ")"
			}
			calls = append(calls, text)
		}
		return strings.Join(calls, " ")
	}
	if got := render(cube.None); got != want {
		t.Errorf("%s:\ngot  %s\nwant %s", metric, got, want)
	}
}

func TestFlatProfileKeepsInclusiveTimesApart(t *testing.T) {
	e := mustOpen(t, "profile.0.0.0", profile("", "main|1|1|6", "f|2|5|5"), "profile.1.0.0", profile("", "f|1|7|7"))
	wantTree(t, e, "time", "main=1 f=12")
	wantTree(t, e, "visits", "main=1 f=3")
	wantTree(t, e, "max_inclusive_time", "main=6 f=7")
}

func TestRowsThatRepeatOthersCountOnce(t *testing.T) {
	e := mustOpen(t, "profile.0.0.0", profile("",
		"main|1|1|10", "f()  |3|9|9", "main => f()  |3|9|9",
		"f() [ <size> = <100> ]|1|4|4", "main => [CALLSITE] f() [@] [{m.c} {3}]|3|9|9",
		"[CONTEXT] f()|5|0|8", "main => f() => [CONTEXT] f()|5|0|8", "[SUMMARY] g|5|8|8",
		"[SAMPLE] g|5|8|8", "main => f() => [CONTEXT] f() => [UNWIND] h => [SAMPLE] g|5|8|8"))
	wantTree(t, e, "time", "main=1(f()=9([UNWIND] h=0([SAMPLE] g=0)))")
	wantTree(t, e, "sampled_time", "main=0(f()=0([UNWIND] h=0([SAMPLE] g=8)))")
	wantTree(t, e, "hits", "main=0(f()=0([UNWIND] h=0([SAMPLE] g=5)))")
}

func TestCutPaths(t *testing.T) {
	for want, rows := range map[string][]string{
		"main=1(f=2(g=3))":            {"g|1|3|3", "f => g|1|3|3", "f|1|2|5", "main => f|1|2|5", "main|1|1|6"},
		"main=1(f=2(f=3 g=4))":        {"main|1|1|10", "main => f|1|2|9", "f => f|1|3|5", "f => g|2|4|4"},
		"m=1(a=2(f=3) f=4 f*=0(g=5))": {"m|1|1|15", "m => a|1|2|7", "a => f|1|3|5", "m => f|1|4|7", "f => g|2|5|5"},
		"main=1(f=2) f=4":             {"main|1|1|3", "f|2|6|6", "main => f|1|2|2"},
		"lost=0(f=2(lost=1))":         {"lost => f|1|2|3", "f => lost|1|1|1"},
	} {
		wantTree(t, mustOpen(t, "profile.0.0.0", profile("", rows...)), "time", want)
	}
}

func TestAwkwardNames(t *testing.T) {
	e := mustOpen(t, "profile.0.0.0", strings.ReplaceAll(profile("",
		`say "hi" 1 2|1|1|1`, "operator<=>(a,  b)|1|2|2", "operator<=>(a, b) [THROTTLED]|1|3|3", "caf\xe9|1|4|4",
		"int f(int) C [{/src/f.c} {3,1}-{7,1}]|1|5|5", "MPI_Send()  |1|6|6"), "\n", "\r\n"))
	wantTree(t, e, "time",
		`say "hi" 1 2=1 operator<=>(a, b)=5 café=4 int f(int) C [{/src/f.c} {3,1}-{7,1}]=5 MPI_Send()=6`)
	if f := e.Regions[3]; f.File != "/src/f.c" || f.Begin != 3 || f.End != 7 || e.Regions[4].Paradigm != "mpi" {
		t.Errorf("got the regions %+v", e.Regions[3:])
	}
}

func TestOptionalColumns(t *testing.T) {
	e := mustOpen(t, "profile.0.0.0", `2 templated_functions_hw_counters
# Name Calls Subrs Excl Incl SumExclSqr ProfileCalls
"main" 1.0 1 10 40 100 0
"f" 1 0 30 30 900 0 GROUP="A | B"
0 aggregates`)
	wantTree(t, e, "counter", "main=10 f=30")
}

func TestMetricFoldersRepeatCallsAndEvents(t *testing.T) {
	file := func(metric, row string) string {
		return withEvents(profile("_MULTI_"+metric, row), `"size" 2 6 2 4 40`)
	}
	e := mustOpen(t,
		"MULTI__CPU_TIME/profile.0.0.0", file("CPU_TIME", "main|3|1|1"),
		"MULTI__PAPI_NATIVE_a_b/profile.0.0.0", withMetadata(file("x", "main|3|5|5"), "Metric Name", "PAPI_NATIVE_a:b"),
		"MULTI__P_WALL_CLOCK_TIME/profile.0.0.0", file("P_WALL_CLOCK_TIME", "main|3|2|2"))
	wantTree(t, e, "visits", "main=3")
	wantTree(t, e, "time", "main=2")
	wantTree(t, e, "CPU_TIME", "main=1")
	wantTree(t, e, "PAPI_NATIVE_a_b", "main=5e+06")
	if got := byCall(t, e, "size").Describe(0); !strings.HasPrefix(got, "mean of 2 samples: min 2, max 6, sum 8") {
		t.Errorf("the event is the %s", got)
	}
}

func TestContextEventsArePartsOfThePlainOne(t *testing.T) {
	e := mustOpen(t, "profile.0.0.0", withEvents(profile("", "main|1|1|3", "main => f|1|2|2"),
		`"a : b" 4 10 1 5.5 202`, `"a : b : main => f  " 2 10 10 10 200`, `"never" 0 0 0 -nan 0`))
	wantTree(t, e, "a_b", "main=1(f=10)")
	whole := byCall(t, e, "a_b").Describe(e.Calls.Slot(0, true))
	if !strings.HasPrefix(whole, "mean of 4 samples: min 1, max 10, sum 22") || e.Metrics.Len() != 3 {
		t.Errorf("of %d metrics, the event is the %s", e.Metrics.Len(), whole)
	}
}

func TestThreadsAndMetadata(t *testing.T) {
	file := func(host, seconds string) string {
		return withMetadata(profile("", "main|1|"+seconds+"|"+seconds), "Hostname", host,
			"TAU Version", "2.33", "Command Line", "<![CDATA[a <\nb]]> &amp;", "grid", "<x>1</x>")
	}
	e := mustOpen(t, "profile.10.0.0", file("a", "4"), "profile.2.0.0", file("b", "3"),
		"profile.0.0.1", file("a", "2"), "profile.0.0.0", file("a", "1"), "dump.0.0.0", "ignored")
	series, err := e.ByLocation(e.Select(e.Metrics.Whole(e.Metrics.Find("time"))))
	if err != nil || !slices.Equal(series.Numbers(), []float64{1, 2, 3, 4}) {
		t.Errorf("got %v by location, %v", series.Numbers(), err)
	}
	var nodes []string
	for _, node := range e.System.Nodes {
		nodes = append(nodes, node.Name)
	}
	if got := strings.Join(nodes, ","); got != "machine,a,Process 0,Process 10,b,Process 2" {
		t.Errorf("got the nodes %s", got)
	}
	if got := fmt.Sprint(e.Attrs, e.System.LocationAttrs[2]); got !=
		"[{Creator TAU 2.33} {TAU Version 2.33} {Command Line a < b &} {grid <x>1</x>}] [{Hostname b}]" {
		t.Errorf("got the metadata %s", got)
	}
}

const snapshots = `<profile_xml><definitions thread="*"><metric id="0"><name>TIME</name></metric>
<event id="0"><name>main</name><group>A</group></event><event id="1"><name>main =&gt; f</name></event>
<userevent id="0"><name>size</name></userevent></definitions></profile_xml>` + "\x00\x00" + `
<profile_xml><thread id="x" node="1" context="0" thread="0"></thread>
<definitions thread="x"><metric id="1"><name>PAPI_TOT_INS</name></metric></definitions>
<profile thread="x"><interval_data metrics="0 1">0 1 0 1e6 1e6 5 5</interval_data></profile>
<profile thread="x"><name>final</name><interval_data metrics="0 1">
0 1 2 2e6 5e6 10 40
1 2 0 3e6 3e6 30 30
</interval_data><atomic_data>0 2 6 2 4 40</atomic_data></profile></profile_xml>
<profile_xml><derivedentity id="mean"><name>mean</name></derivedentity>
<derivedprofile derivedentity="mean"><derivedinterval_data metrics="0">0 9 9 9 9</derivedinterval_data></derivedprofile>
</profile_xml>`

func TestARankWithoutAHostSharesTheFirstOnes(t *testing.T) {
	plain := profile("", "main|1|1|1")
	system := mustOpen(t, "profile.0.0.0", withMetadata(plain, "Hostname", "a"), "profile.1.0.0", plain).System
	if node := system.Parent[system.Locations[1].Group]; system.Nodes[node].Name != "a" {
		t.Errorf("the system is %v", system.Nodes)
	}
}

func TestXMLKeepsTheLastSnapshot(t *testing.T) {
	e := mustOpen(t, "snapshot.1.0.0", snapshots)
	wantTree(t, e, "time", "main=2(f=3)")
	wantTree(t, e, "visits", "main=1(f=2)")
	wantTree(t, e, "PAPI_TOT_INS", "main=10(f=30)")
	wantTree(t, e, "size", "main=4(f=0)")
}

func TestDamageGetsAMessage(t *testing.T) {
	sound := profile("", "main|1|1|1", "f|1|1|1")
	text := func(old, replacement string) []string {
		return []string{"profile.0.0.0", strings.Replace(sound, old, replacement, 1)}
	}
	xml := func(old, replacement string) []string {
		return []string{"snapshot.0.0.0", strings.Replace(snapshots, old, replacement, 1)}
	}
	for want, files := range map[string][]string{
		"profile.1.0.0: the file is empty": {"profile.0.0.0", sound, "profile.1.0.0", ""},
		`and this file with "hello"`:       {"profile.0.0.0", "hello"},
		"line 5: a name in quotes is due":  {"profile.0.0.0", withEvents("2000000000"+sound[1:], "x")},
		"line 4: the timers do not end":    text("2 t", "1 t"),
		`line 3: "x" is not a number`:      text("1E6", "x"),
		"cannot have the value +Inf":       text("1E6", "inf"),
		"has no timers":                    {"profile.0.0.0", profile("")},
		"MULTI__A: the folder of this":     {"MULTI__A/notes", ""},
		`0.0.0 has two profiles of "TIME"`: {"MULTI__A/profile.0.0.0", sound, "MULTI__B/profile.0.0.0", sound},
		"come from different runs":         {"profile.0.0.0", sound, "profile.1.0.0", profile("_MULTI_A")},
		`no <event> has the id "7"`:        xml("\n1 2 0", "\n7 2 0"),
		"too few numbers":                  xml(" 30 30", ""),
		"no <thread> says":                 xml(`id="x"`, `id="y"`),
	} {
		if _, err := openFiles(t, files...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryCutInTheTimersIsNoticed(t *testing.T) {
	file := withMetadata(profile("", "main|1|1|3", "main => f|1|2|2"), "pid", "7")
	for length := range len(file) - 1 {
		if _, err := parse("profile.0.0.0", []byte(file[:length])); err == nil {
			t.Errorf("a file that ends in %q opens", file[max(0, length-20):length])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(snapshots)
	f.Add(withEvents(withMetadata(profile("", "a|1|1|6", "a => b|1|2|5", "b => c|1|3|3", "c => b|1|3|3",
		"a => [CONTEXT] a => [SAMPLE] s|1|1|1"), "Hostname", "h"), `"e" 1 1 1 1 1`, `"e : a => b" 1 1 1 1 1`))
	f.Fuzz(func(t *testing.T, file string) {
		sheets, err := parse("profile.0.0.0", []byte(file))
		if err != nil {
			return
		}
		e, err := assemble(sheets)
		if err != nil {
			return
		}
		for _, m := range e.Metrics.List {
			e.Flat(cube.Scope{}).Of(byCall(t, e, m.Name)).Numbers()
		}
	})
}
