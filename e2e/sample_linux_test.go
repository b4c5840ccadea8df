package e2e

import (
	"maps"
	"math"
	"net/http"
	"net/http/cookiejar"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const samplePeriod = 0.005

// onEachClock runs a test with perf events, and with the timer that takes their place. Its words go before a command.
func onEachClock(t *testing.T, test func(l *lab, before ...string)) {
	t.Run("event", func(t *testing.T) { test(newLab(t)) })
	t.Run("timer", func(t *testing.T) {
		l := newLab(t)
		l.must("gcc", ownProgram("without_perf.c"), "-o", "without_perf")
		test(l, "./without_perf")
	})
}

// wantSampled checks that call paths have at least half the samples of the processor time that they are known to take.
// The rest may have fallen in the kernel.
func (p result) wantSampled(seconds map[string]float64) {
	p.Helper()
	hits, times := p.inclusive["hits"], p.inclusive["time"]
	for path, least := range seconds {
		if hits[path] < least/samplePeriod/2 || times[path] < least/2 {
			p.Errorf("%s has too little for %v s; hits are %v, and times %v", path, least, hits, times)
		}
	}
}

func TestSamplesShowWhereAnUnmodifiedProgramComputes(t *testing.T) {
	onEachClock(t, func(l *lab, before ...string) {
		l.must("gcc", "-O1", "-g", "-fopenmp", ownProgram("sampled.c"), "-o", "app")
		l.must(append(before, measured("--sample", "./app")...)...)
		p := l.profile("out")
		p.wantSampled(map[string]float64{"app/main/two_lines": 0.4, "app/main/in_libc": 0.1, "app/main/in_team": 0.2})
		// A last sample may stand for a period that began in the parallel region.
		if own := p.exclusive["time"]["app"]; own < 0.2-samplePeriod {
			l.Errorf("the root kept %v s, which is less than the program slept", own)
		}
		if p.exclusive["hits"]["app/on_thread/on_thread"] == 0 {
			l.Errorf("the thread's routine has no sampled line right below it: %v", p.exclusive["hits"])
		}
		for region, want := range map[string]int{"in_team": 2, "on_thread": 1} {
			hits := p.byLocation("hits", region)
			if maps.DeleteFunc(hits, func(_ int, n float64) bool { return n < 0.1/samplePeriod/2 }); len(hits) != want {
				l.Errorf("%s is sampled on the threads %v, want %d", region, hits, want)
			}
		}
	})
}

func TestSamplesOnlyDivideTheTimeThatWasMeasured(t *testing.T) {
	l := newLab(t)
	l.must(binary, "cc", "gcc", "-O1", "-g", ownProgram("sampled.c"), "-o", "app", "-pthread")
	l.must(measured("--sample", "./app")...)
	p := l.profile("out")
	const function, lines = "app/main/two_lines", "app/main/two_lines/two_lines"
	p.wantSampled(map[string]float64{lines: 0.4})
	p.wantExactly("visits", map[string]float64{function: 1, lines: 0})
	if total, visit := p.inclusive["time"][function], p.exclusive["max_time"][function]; math.Abs(total-visit) > 1e-9 {
		t.Errorf("it has %v s, but its one visit took %v s", total, visit)
	}
}

func TestTheSourceTabShowsEachSampledLine(t *testing.T) {
	l := newLab(t)
	l.must("gcc", "-O1", "-g", ownProgram("sampled.c"), "-o", "app", "-pthread")
	l.must(measured("--sample", "./app")...)
	rows := dump(t, l.path("out"), "path", "--metric", "time")
	main := rows[slices.IndexFunc(rows, func(r record) bool { return r["region"] == "main" })]["path"]
	_, link, _ := serve(t, nil, "--listen", "127.0.0.1:0", "--source", ownProgram(""), l.path("out"))
	jar, _ := cookiejar.New(nil)
	page := fetch(t, &http.Client{Jar: jar}, link+"&call.tab=source&call="+main)
	source, _ := os.ReadFile(ownProgram("sampled.c"))
	for comment, least := range map[string]float64{"first": 0.1, "second": 0.3, "memset": 0.1} {
		above, _, _ := strings.Cut(string(source), "/* "+comment+" */")
		_, line, _ := strings.Cut(page, `id="call-line-`+strconv.Itoa(strings.Count(above, "\n")+1)+`"`)
		line, _, _ = strings.Cut(line, "</div>")
		shown := strings.Trim(regexp.MustCompile(` value="[^"]*`).FindString(line), ` value="`)
		if seconds, _ := strconv.ParseFloat(shown, 64); seconds < least/2 {
			t.Errorf("the %s line shows %q for %v s", comment, shown, least)
		}
	}
}

func TestRanksBehindAScriptAreSampledFromTheirStart(t *testing.T) {
	for _, m := range mpis {
		t.Run(m.name, func(t *testing.T) {
			l := newLab(t)
			l.must(m.cc, "-O1", "-g", "-DWITH_MPI", ownProgram("sampled.c"), "-o", "app")
			const busyShell = `i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done; `
			l.must(measured("--sample", "sh", "-c", busyShell+strings.Join(m.launch(2, "./app"), " ")+"; true")...)
			p := l.profile("out")
			p.wantSampled(map[string]float64{"app/main/two_lines": 0.8, "app/main/in_libc": 0.1})
			p.wantExactly("visits", map[string]float64{"app": 2, "app/main/MPI_Barrier": 2})
			for path := range p.inclusive["time"] {
				if !strings.HasPrefix(path, "app") || strings.Contains(path, "MPI_Barrier/") {
					t.Errorf("the profile has %s", path)
				}
			}
		})
	}
}

func TestSamplingLeavesSignalsSleepsAndDescriptorsAlone(t *testing.T) {
	onEachClock(t, func(l *lab, before ...string) {
		l.must("gcc", "-O1", ownProgram("undisturbed.c"), "-o", "app", "-pthread")
		for _, mode := range [][]string{nil, {"handler"}, {"wait"}} {
			command := append([]string{"./app"}, mode...)
			got, want := l.must(slices.Concat(before, measured("--sample"), command)...), l.must(command...)
			if got.stdout != want.stdout || strings.Contains(got.stderr, "Sampling stopped early") != (mode != nil) {
				l.Errorf("%v printed\n%s%s\nwant\n%s", command, got.stdout, got.stderr, want.stdout)
			}
		}
		l.profile("out").wantSampled(map[string]float64{
			"app/main/descriptors": 0.1, "app/main/all_blocked": 0.1, "app/main/all_reset": 0.1,
			"app/mislead/misleading": 0.1,
		})
	})
}

func TestSamplesMayFallAnywhere(t *testing.T) {
	l := newLab(t, "CUBIST_SAMPLE=100000") // fifty times as often as --sample
	l.must(binary, "cc", "gcc", "-O1", "-g", ownProgram("undisturbed.c"), "-o", "app", "-pthread")
	l.must(measured("./app", "churn")...)
	p := l.profile("out")
	if visits := p.byLocation("visits", "branch"); visits[0] != 300*2047 || visits[1] != 300*2047 {
		t.Errorf("the threads have %v visits", visits)
	}
	if hits := p.byLocation("hits", "churn"); hits[0] == 0 || hits[1] == 0 {
		t.Errorf("the threads have %v hits", hits)
	}
}

func TestCallersOfIOAreNeverThrottled(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		l := newLab(t)
		l.must(binary, "cc", compiler, "-O1", ownProgram("writers.c"), "-o", "app")
		if got, want := l.must(measured("./app")...).stdout, l.must("./app").stdout; got != want {
			t.Errorf("it printed %q, want %q", got, want)
		}
		p := l.profile("out")
		p.wantExactly("visits", map[string]float64{"app/main/calls_prints/prints": 100000, "app/main/writes_late": 100000})
		p.wantExactly("estimated_time", map[string]float64{"app/main/calls_prints": 0, "app/main/calls_prints/prints": 0})
		if p.exclusive["estimated_time"]["app/main/quiet"] == 0 {
			t.Errorf("%s: nothing was throttled", compiler)
		}
	}
}
