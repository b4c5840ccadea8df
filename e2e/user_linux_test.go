package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"cubist/cube"
	"cubist/cube/load"
)

// marked builds a program in testdata/user as "app".
func marked(t *testing.T, source, compiler string) *lab {
	l := newLab(t)
	l.cc(append(strings.Fields(compiler), "-Wall", "-Wextra", ownProgram("user/"+source), "-o", "app")...)
	return l
}

// parameters returns those of each call path that has any, in the order of the tree.
func (p result) parameters() (all []cube.Parameter) {
	p.Helper()
	e, err := load.Open(p.dir + "/profile.cubex")
	if err != nil {
		p.Fatal(err)
	}
	defer e.Close()
	for call := range e.Calls.Len() {
		if site := e.Calls.Sites[call]; site != nil {
			all = append(all, site.Parameters...)
		}
	}
	return all
}

func numeric(key, value string) cube.Parameter {
	return cube.Parameter{Key: key, Value: value, Numeric: true}
}

var conjugateGradient = cube.Parameter{Key: "method", Value: "cg"}

func TestUserRegionsInC(t *testing.T) {
	for _, compiler := range []string{
		"gcc -std=c89 -pedantic", "clang -O2", "--no-functions gcc", "--no-functions clang -O2",
	} {
		t.Run(compiler, func(t *testing.T) {
			l := marked(t, "regions.c", compiler)
			alone, recorded := l.must("./app").stdout, l.must(measured("./app")...).stdout
			if alone+recorded != "0\n1\n" {
				t.Errorf("recording is %q alone and %q when measured", alone, recorded)
			}
			p := l.profile("out")
			p.wantExactly("visits", map[string]float64{
				"app/main/setup": 1, "app/main/setup/leaf/inner": 1, "app/main/step": 3,
				"app/main/step/iteration=0": 1, "app/main/step/iteration=2/leaf/inner": 1, "app/main/solve/solve": 0,
				"app/main/solve/solve/solve/solve": 5, "app/main/solve/solve/solve/solve/leaf/inner": 5,
			})
			want := []cube.Parameter{numeric("size", "-1"), conjugateGradient, numeric("size", "64"), conjugateGradient}
			if got := p.parameters(); !slices.Equal(got, want) {
				t.Errorf("the parameters are %v", got)
			}
		})
	}
}

// topologies returns each as its name, dimensions, locations and coordinates.
func (p result) topologies() string {
	p.Helper()
	e, err := load.Open(p.dir + "/profile.cubex")
	if err != nil {
		p.Fatal(err)
	}
	defer e.Close()
	return fmt.Sprint(e.Topologies)
}

func TestUserMetricsAndTopologies(t *testing.T) {
	for _, compiler := range []string{"gcc -O2", "clang++ -O2 -xc++", "--no-functions gcc"} {
		l := marked(t, "values.c", compiler+" -fopenmp")
		l.must("./app")
		if summary := l.must(measured("./app")...).stderr; !strings.Contains(summary, "do not fit into their topology") {
			t.Errorf("the summary is %s", summary)
		}
		p := l.profile("out")
		if total := p.inclusive["residual"]["app"]; total != 0.75 || p.exclusive["residual"]["app/main"] != 0 {
			t.Errorf("%s: the residual is %v", compiler, p.exclusive["residual"])
		}
		p.wantExactly("balance", map[string]float64{"app/main": -7})
		p.wantExactly("user_visits", map[string]float64{"app/main": 40})
		if got := p.topologies(); got != "[{mesh [{x 2 true} {y 3 false}] [0 1] [1 2 0 2]}]" {
			t.Errorf("%s: the topologies are %s", compiler, got)
		}
	}
}

func TestUserRegionsEndWithTheirScope(t *testing.T) {
	for _, compiler := range []string{"g++ -O2", "clang++ -O2", "--no-functions g++"} {
		l := marked(t, "scopes.cpp", compiler)
		l.must(measured("./app")...)
		l.profile("out").wantExactly("visits", map[string]float64{
			"app/main/grid::relax(int)/outer/inner": 6, "app/main/caught": 3,
		})
	}
}

func TestUserRegionsInFortran(t *testing.T) {
	l := newLab(t)
	l.must("cp", ownProgram("user/regions.F90"), ".") // a long path would not fit on its lines
	l.cc("gfortran", "-std=f2008", "-Wall", "regions.F90", "-o", "app")
	if alone, recorded := l.must("./app").stdout, l.must(measured("./app")...).stdout; alone+recorded != "00\n10\n" {
		t.Errorf("recording is %q alone and %q when measured", alone, recorded)
	}
	p := l.profile("out")
	p.wantExactly("visits", map[string]float64{
		"app/main/MAIN/step": 3, "app/main/MAIN/step/iteration=2": 1, "app/main/MAIN/solve": 0,
		"app/main/MAIN/named/solve/solver/solver/solver": 1,
	})
	p.wantExactly("cells", map[string]float64{"app/main/MAIN/step/iteration=2": 3})
	if got := p.topologies(); got != "[{line [{x 4 true}] [0] [3]}]" {
		t.Errorf("the topologies are %s", got)
	}
	if got := p.parameters(); !slices.Equal(got, []cube.Parameter{numeric("size", "-7"), conjugateGradient}) {
		t.Errorf("the parameters are %v", got)
	}
}

func TestDisabledMacrosDoNothing(t *testing.T) {
	l, headers := newLab(t), "-I"+ownProgram("../../measure/compile/kit/include")
	sources := map[string]string{"gcc": "regions.c", "g++": "scopes.cpp", "gfortran": "regions.F90"}
	for compiler, source := range sources {
		l.must(compiler, headers, ownProgram("user/"+source), "-o", "app")
		l.must("./app")
	}
}

func TestIterationsOfAnMPIProgram(t *testing.T) {
	l := newLab(t)
	l.cc(mpich.cc, "-O2", sharedProgram(t, "iterations.c"), "-o", "app")
	l.must(measured(mpich.launch(2, "./app")...)...)
	p := l.profile("out")
	for i := range 100 {
		path, checkpoints := fmt.Sprintf("app/main/step/iteration=%d", i), float64(2*(i%10/9))
		p.wantExactly("visits", map[string]float64{
			path: 2, path + "/work": 2, path + "/MPI_Barrier": 2, path + "/checkpoint/work": checkpoints,
		})
		if got, slept := p.inclusive["time"][path+"/work"], float64(1200+20*i)*1e-6; got < slept {
			t.Errorf("%s works for %v s, but sleeps for %v", path, got, slept)
		}
	}

	l.must(binary, "export", "out", "-o", "page.html")
	page, _ := os.ReadFile(l.path("page.html"))
	if !strings.Contains(string(page), ">Time per iteration of step<") {
		t.Error("the exported page has no picture of the iterations")
	}
	// Iterations count as their loop, so both ranks have 110 visits of work, and 200 of step.
	groups := mustRun(t, "groups", l.path("out"), "--metric", "visits", "--region", "step")
	if !strings.HasPrefix(groups, "2 ranks behave alike") || !strings.Contains(groups, "200 in step\n") || !strings.Contains(groups, "110 in work\n") {
		t.Errorf("the groups are\n%s", groups)
	}

	l.must(append([]string{binary, "run", "-o", "only", "--only", "step"}, mpich.launch(2, "./app")...)...)
	p = l.profile("only")
	p.wantExactly("visits", map[string]float64{"app/main/MPI_Init": 0, "app/main/step/iteration=99/MPI_Barrier": 2})
	if got := p.byLocation("visits", "MPI_Barrier"); len(got) != 2 || got[0] != 100 {
		t.Errorf("the barriers by location are %v", got)
	}
}

func TestMistakenRegionsDoNoHarm(t *testing.T) {
	for _, compiler := range []string{"gcc -O2", "clang -O2"} {
		l := marked(t, "mistakes.c", compiler)
		summary := l.must(measured("./app")...).stderr
		for _, warning := range []string{"“unknown” was ended while", "“a” was ended before", "“again” was left out"} {
			if !strings.Contains(summary, warning) {
				t.Errorf("the summary lacks %s:\n%s", warning, summary)
			}
		}
		p := l.profile("out")
		p.wantExactly("visits", map[string]float64{
			"app/main/a/b": 1, "app/main/after": 2, "app/main/forgets/forgotten": 1, "app/main/unnamed": 1,
			"app/main/many_values/many_values": 1500, "app/main/many_iterations/step/iteration=999": 1,
			"app/main/many_iterations/step/iteration=other": 500,
		})
		if got := p.parameters(); len(got) != 1001 || got[1000].Value != "other" {
			t.Errorf("there are %d values", len(got))
		}
	}
}

func TestRecordingIsSwitchedAndLimited(t *testing.T) {
	const slept = 0.02
	for _, compiler := range []string{"gcc", "clang"} {
		l := marked(t, "switching.c", compiler+" -O2 -fopenmp")
		for i, c := range []struct {
			only, answers string
			work          float64 // on each thread
		}{{"", "1011", 4}, {"kernel", "0010", 1}, {"each", "0000", 1}} {
			dir := fmt.Sprint("out", i)
			if got := l.must(binary, "run", "-o", dir, "--only", c.only, "./app").stdout; got != c.answers {
				t.Errorf("%s, only %q: recording is %s, want %s", compiler, c.only, got, c.answers)
			}
			p := l.profile(dir)
			if got := p.byLocation("visits", "work"); len(got) != 2 || got[0] != c.work || got[1] != c.work {
				t.Errorf("%s, only %q: work is visited %v times", compiler, c.only, got)
			}
			off := p.byLocation("time", "MEASUREMENT OFF")[0]
			if off < slept*float64(strings.Count(c.answers, "0")) {
				t.Errorf("%s, only %q: recording is off for %v s", compiler, c.only, off)
			}
		}
		summary := l.must(measured("--only", "misspelt", "./app")...).stderr
		if !strings.Contains(summary, "never began") {
			t.Errorf("the summary is %s", summary)
		}
	}
}

// runUntil measures window.c in a window, and stops it once the running experiment shows a region.
func (l *lab) runUntil(window, region string) result {
	l.Helper()
	cmd := l.command(measured("--window", window, "./app")...)
	if err := cmd.Start(); err != nil {
		l.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		shown := l.try(binary, "dump", "out", "--by", "region", "--metric", "visits").stdout
		if strings.Contains(shown, " "+region+" ") {
			break
		}
	}
	l.writeText("stop", "")
	if err := cmd.Wait(); err != nil {
		l.Fatal(err)
	}
	return l.profile("out")
}

func TestWindowOpensLate(t *testing.T) {
	l, start := marked(t, "window.c", "gcc -O2"), time.Now()
	p := l.runUntil("500ms-", "tick")
	p.wantExactly("visits", map[string]float64{"app": 0, "app/main/late": 1})
	if got, most := p.inclusive["time"]["app"], time.Since(start).Seconds()-0.5; got <= 0 || got > most {
		t.Errorf("it records %v s of at most %v", got, most)
	}
	summary := l.must(measured("--window", "1h-", "./app")...).stderr
	if !strings.Contains(summary, "before the window began") {
		t.Errorf("the summary is %s", summary)
	}
}

func TestWindowClosesEarly(t *testing.T) {
	p := marked(t, "window.c", "gcc -O2").runUntil("-1us", "app")
	p.wantExactly("visits", map[string]float64{"app": 1, "app/main/late": 0})
}

func TestBadLimitsStopTheRun(t *testing.T) {
	l := newLab(t)
	l.writeText("bad.filter", "SCOREP_REGION_NAMES_BEGIN\n\n  main\n")
	for flag, message := range map[string]string{
		"--filter=bad.filter": "bad.filter, line 3:", "--filter=missing": "missing",
		"--window=2s-1s": "does not end after",
	} {
		o := l.try(measured(flag, "echo", "ran")...)
		_, err := os.Stat(l.path("out"))
		if o.Success() || o.stdout != "" || err == nil || !strings.Contains(o.stderr, message) {
			t.Errorf("%s gives %+v", flag, o)
		}
	}
}
