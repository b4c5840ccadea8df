package e2e

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

// onBothRuntimes runs a test with gcc, which brings libgomp, and with clang, which brings libomp.
func onBothRuntimes(t *testing.T, test func(l *lab, compiler string)) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) { test(newLab(t), compiler) })
	}
}

// buildOpenMP builds "app". Every function keeps its frame, so that call paths do not depend on the compiler.
func (l *lab) buildOpenMP(source string, compiler ...string) {
	l.Helper()
	l.must(append(compiler, "-O2", "-g", "-fopenmp", "-fno-optimize-sibling-calls", "-o", "app", source)...)
}

func (l *lab) wantPrinted(want string, command ...string) outcome {
	l.Helper()
	o := l.must(command...)
	if o.stdout != want {
		l.Errorf("the program printed %q, want %q", o.stdout, want)
	}
	return o
}

// withoutLines adds up call paths that differ only in the lines of their constructs.
func withoutLines(values map[string]float64) map[string]float64 {
	sums := map[string]float64{}
	for path, v := range values {
		regions := strings.Split(path, "/")
		for i := range regions {
			regions[i], _, _ = strings.Cut(regions[i], " @")
		}
		sums[strings.Join(regions, "/")] += v
	}
	return sums
}

// ofConstruct adds up the exclusive values of all call paths that end in some regions, given without lines.
func (p result) ofConstruct(metric, regions string) (sum float64) {
	for path, v := range withoutLines(p.exclusive[metric]) {
		if strings.HasSuffix(path, "/"+regions) {
			sum += v
		}
	}
	return sum
}

func (p result) wantConstructs(visits map[string]float64) {
	p.Helper()
	for regions, want := range visits {
		if got := p.ofConstruct("visits", regions); got != want {
			p.Errorf("%s has %v visits, want %v; all are %v", regions, got, want, p.exclusive["visits"])
		}
	}
}

func (p result) wantLocations(want int) {
	p.Helper()
	if got := p.byLocation("visits", ""); len(got) != want {
		p.Errorf("visits by location are %v, want %d locations", got, want)
	}
}

// withoutConstruct folds the call paths of a construct that only some compilers report into those around it.
func withoutConstruct(values map[string]float64, constructs ...string) map[string]float64 {
	sums := map[string]float64{}
	for path, v := range withoutLines(values) {
		regions := strings.Split(path, "/")
		if !slices.Contains(constructs, regions[len(regions)-1]) {
			regions = slices.DeleteFunc(regions, func(name string) bool { return slices.Contains(constructs, name) })
			sums["app/"+strings.Join(regions[1:], "/")] += v
		}
	}
	return sums
}

func scorePVisits(l *lab, name string) map[string]float64 {
	if err := os.Symlink(cubetest.Corpus(l.T, "measured", name, "profile.cubex"), l.path("scorep.cubex")); err != nil {
		l.Fatal(err)
	}
	return l.profile("scorep.cubex").exclusive["visits"]
}

func TestOpenMPCallTreeIsScorePs(t *testing.T) {
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(sharedProgram(l.T, "omp_waits.c"), binary, "cc", compiler)
		l.must(measured("--", "./app")...)
		p := l.profile("out", "--remap")
		got := withoutConstruct(p.exclusive["visits"], "!$omp for")
		want := withoutConstruct(scorePVisits(l, "omp-waits"), "!$omp for")
		if !maps.Equal(got, want) {
			l.Errorf("visits are %v, want %v", got, want)
		}
		p.wantLocations(4)
		if idle := p.inclusive["omp_idle_threads"]["app/main/serial_part"]; idle < 0.3 {
			l.Errorf("three threads idled for %v s during 100 ms", idle)
		}
		if held := p.ofConstruct("comp", "!$omp critical sblock/work"); held < 0.16 {
			l.Errorf("four threads computed for %v s in a critical section of 40 ms", held)
		}
	})
}

func TestOpenMPInUnmodifiedProgram(t *testing.T) {
	const region = "app/main/contended_critical/!$omp parallel @omp_waits.c:29"
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(sharedProgram(l.T, "omp_waits.c"), compiler)
		l.must(measured("--", "./app")...)
		p := l.profile("out")
		p.wantExactly("visits", map[string]float64{
			region: 4, region + "/!$omp implicit barrier @omp_waits.c:29": 4,
			region + "/!$omp critical @omp_waits.c:31/!$omp critical sblock @omp_waits.c:31": 4,
			"app/main/contended_lock/omp_init_lock":                                          1,
		})
		p.wantConstructs(map[string]float64{"!$omp parallel": 16, "contended_lock/!$omp parallel/omp_set_lock": 4})
		p.wantLocations(4)
	})
}

func TestOpenMPFromGCCOnLibompCountsOnce(t *testing.T) {
	l := newLab(t)
	for source, visits := range map[string]map[string]float64{
		"omp_waits.c": {
			"!$omp parallel": 16, "!$omp barrier": 4, "!$omp implicit barrier": 16,
			"!$omp critical": 4, "omp_set_lock": 4,
		},
		"tasks.c": {"!$omp single": 0, "!$omp parallel": 4, "!$omp create task": 12, "!$omp task": 12, "!$omp taskwait": 1},
	} {
		l.must("gcc", "-O2", "-fopenmp", "-c", "-o", "app.o", sharedProgram(t, source))
		l.must("gcc", "-o", "app", "app.o", "-l:libomp.so.5")
		l.must(binary, "run", "-o", source, "--", "./app")
		l.profile(source).wantConstructs(visits)
	}
}

func TestOpenMPWaitsHaveTheirMetrics(t *testing.T) {
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(ownProgram("openmp_held.c"), compiler)
		printed := strings.Fields(l.must(measured("--", "./app")...).stdout)
		for i, metric := range []string{"omp_ebarrier", "omp_critical", "omp_lock_api", "omp_ibarrier"} {
			most := record{metric: printed[i]}.number(l.T, metric) * 1.001 // the two clocks are calibrated apart
			rows := dump(l.T, l.path("out"), "location", "--remap", "--metric", metric)
			worker := rows[slices.IndexFunc(rows, func(r record) bool { return r["location"] == "1" })]
			if waited := worker.number(l.T, "value"); waited < 0.05 || waited > most {
				l.Errorf("%s is %v s, want from 0.05 to %v", metric, waited, most)
			}
		}
	})
}

func TestOpenMPTasks(t *testing.T) {
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(sharedProgram(l.T, "tasks.c"), binary, "cc", compiler)
		l.must(measured("--", "./app")...)
		p := l.profile("out", "--remap")
		p.wantConstructs(map[string]float64{
			"main/!$omp parallel": 4, "!$omp create task": 12, "!$omp taskwait": 1,
			"!$omp task": 12, "!$omp task/work": 12,
		})
		if computed := p.ofConstruct("comp", "!$omp task/work"); computed < 0.24 {
			l.Errorf("twelve tasks of 20 ms computed for %v s", computed)
		}
	})
}

func TestOpenMPWorkHasRegionsWhereTheRuntimeTells(t *testing.T) {
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(ownProgram("openmp_work.c"), compiler)
		l.must(measured("./app")...)
		const team, body = "shared/!$omp parallel/", "body/omp_set_lock"
		want := map[string]float64{
			team + "!$omp for": 2, team + "!$omp for/" + body: 10, team + "orphaned/!$omp for/" + body: 7,
			team + "!$omp sections/" + body: 2, "combined/!$omp parallel/!$omp for/" + body: 5, team + body: 4,
		}
		if compiler == "clang" {
			maps.Copy(want, map[string]float64{
				team + "!$omp single": 2, team + "!$omp single/!$omp single sblock/" + body: 1,
				team + "!$omp master/" + body: 1, team + body: 2,
			})
		}
		l.profile("out").wantConstructs(want)
	})
}

func TestOpenMPTeamsNestAndChange(t *testing.T) {
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(ownProgram("openmp_teams.c"), compiler)
		l.wantPrinted("100 6765\n", measured("--", "./app")...)
		p := l.profile("out")
		p.wantConstructs(map[string]float64{
			"main/resize/!$omp parallel": 60, "resize/!$omp parallel/enter/!$omp critical": 60,
			"main/nest/!$omp parallel": 20, "nest/!$omp parallel/!$omp parallel": 40,
			"nest/!$omp parallel/!$omp parallel/enter/!$omp critical": 40,
			"!$omp task": 21890, "!$omp create task": 21890, "!$omp taskwait": 10945,
		})
		// libgomp starts 41 threads for this, but needs only three for the outer teams and two for the inner ones.
		if locations := len(p.byLocation("visits", "")); locations > 6 {
			l.Errorf("there are %d locations", locations)
		}
		if paths := len(p.exclusive["visits"]); paths > 300 {
			l.Errorf("recursive tasks have made %d call paths", paths)
		}
		// Suspended nodes must not count a moment twice.
		times := p.byLocation("time", "")
		if whole := slices.Max(slices.Collect(maps.Values(times))); whole != times[0] {
			l.Errorf("a worker has more time than its master: %v", times)
		}
	})
}

func TestOpenMPTeamsOfPOSIXThreads(t *testing.T) {
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(ownProgram("openmp_masters.c"), compiler)
		l.wantPrinted("8000\n", measured("--", "./app")...)
		p := l.profile("out")
		p.wantExactly("visits", map[string]float64{"app/lead": 2, "app/lead/!$omp parallel @openmp_masters.c:10": 200})
		p.wantConstructs(map[string]float64{"!$omp task": 8000, "!$omp create task": 8000, "!$omp taskwait": 4000})
	})
}

func TestOpenMPConstructsKeepTheirResults(t *testing.T) {
	const want = "loops 13295\nsections 21\nin_order 2123456789\nlocks 12\ntask_reductions 495055\n" +
		"dependent_tasks 31\nscan 1275\nteams 1000\nscope 2\n"
	onBothRuntimes(t, func(l *lab, compiler string) {
		l.buildOpenMP(ownProgram("openmp_constructs.c"), compiler)
		l.wantPrinted(want, "./app")
		l.wantPrinted(want, measured("--", "./app")...)
		l.profile("out").wantConstructs(map[string]float64{
			"loops/!$omp parallel": 8, "sections/!$omp parallel": 2, "!$omp ordered/!$omp ordered sblock": 9,
			"!$omp critical sblock/!$omp critical/!$omp critical sblock": 2,
			"locks/!$omp parallel/omp_test_lock":                         1, "locks/omp_unset_nest_lock": 2,
			"!$omp task": 10 + 5 + 3,
		})
	})
}

func TestOpenMPProgramForksAndIsKilled(t *testing.T) {
	l := newLab(t)
	l.buildOpenMP(ownProgram("openmp_endings.c"), "gcc")
	if o := l.try(measured("--", "./app")...); o.stdout != "7\n" || o.Success() {
		t.Errorf("the program printed %q and ended with %v", o.stdout, o.ProcessState)
	}
	l.profile("out").wantConstructs(map[string]float64{
		"!$omp parallel": 3, "!$omp task": 1, "!$omp critical sblock": 2,
	})
}

func TestOpenMPFromFortran(t *testing.T) {
	for _, flag := range []string{"-fimplicit-none", "-fdefault-integer-8"} {
		l := newLab(t)
		l.buildOpenMP(ownProgram("openmp.f90"), "gfortran", flag)
		l.wantPrinted("300 3\n", measured("--", "./app")...)
		l.profile("out").wantConstructs(map[string]float64{
			"!$omp parallel": 3, "!$omp for/omp_set_lock": 100, "!$omp for/omp_test_nest_lock": 100,
			"!$omp for/omp_unset_nest_lock": 200, "!$omp for/!$omp critical": 100, "omp_init_lock": 1,
		})
	}
}

func TestOpenMPFromOldCompilers(t *testing.T) {
	l := newLab(t)
	l.buildOpenMP(ownProgram("openmp_old.c"), "gcc")
	l.wantPrinted("42 3\n", measured("--", "./app")...)
	l.profile("out").wantConstructs(map[string]float64{
		"main/!$omp parallel": 3, "!$omp parallel/!$omp implicit barrier": 3, "!$omp critical": 3,
	})
}

func TestEachLibraryKeepsItsOwnOpenMPRuntime(t *testing.T) {
	l, source := newLab(t), ownProgram("openmp_plugin.c")
	// As in a Python package, one library gets a copy of libgomp under another name.
	runtime, err := os.ReadFile(strings.TrimSpace(l.must("gcc", "-print-file-name=libgomp.so.1").stdout))
	if err != nil {
		t.Fatal(err)
	}
	runtime = []byte(strings.ReplaceAll(string(runtime), "libgomp.so.1\x00", "libgomp-2.so\x00"))
	if err := os.WriteFile(l.path("libgomp-2.so"), runtime, 0o600); err != nil {
		t.Fatal(err)
	}
	l.must("gcc", "-DHOST", "-o", "app", source)
	l.must("gcc", "-O2", "-fopenmp", "-fPIC", "-c", "-o", "plugin.o", source)
	l.must("gcc", "-shared", "-o", "system.so", "plugin.o", "-lgomp")
	l.must("gcc", "-shared", "-o", "own.so", "plugin.o", "libgomp-2.so", "-Wl,-rpath,$ORIGIN")
	l.must("clang", "-O2", "-fopenmp", "-fPIC", "-shared", "-o", "llvm.so", source)
	l.wantPrinted("3 3\n3 3\n3 3\n", measured("--", "./app", "./system.so", "./own.so", "./llvm.so")...)
	l.profile("out").wantConstructs(map[string]float64{"!$omp parallel": 18, "!$omp parallel/!$omp critical": 18})
}

func TestAnotherOMPTToolComesFirst(t *testing.T) {
	for _, linked := range []bool{false, true} {
		l := newLab(t)
		tool, compiler := l.path("tool.so"), []string{"clang"}
		l.must("gcc", "-shared", "-fPIC", "-o", tool, ownProgram("openmp_tool.c"))
		if linked {
			compiler = append(compiler, tool)
		} else {
			l.env = append(l.env, "OMP_TOOL_LIBRARIES="+tool)
		}
		l.buildOpenMP(sharedProgram(t, "tasks.c"), compiler...)
		if o := l.wantPrinted("tool started\n", measured("--", "./app")...); !strings.Contains(o.stderr, "uses OMPT") {
			t.Errorf("linked %v: there is no warning in %q", linked, o.stderr)
		}
	}
}

func TestPOSIXThreadsAreLocations(t *testing.T) {
	for _, compiler := range [][]string{{"gcc"}, {binary, "cc", "gcc"}, {binary, "cc", "clang"}} {
		l := newLab(t)
		l.must(append(compiler, "-O2", "-pthread", "-o", "app", ownProgram("pthreads.c"))...)
		l.wantPrinted("1 2 1\n", measured("--", "./app")...)
		p := l.profile("out")
		p.wantLocations(4)
		p.wantExactly("visits", map[string]float64{"app/main/pthread_create": 3, "app/main/pthread_join": 3})
		for _, routine := range []string{"returns", "exits", "is_cancelled"} {
			path := "app/" + routine
			if visits, time := p.inclusive["visits"][path], p.exclusive["time"][path]; visits != 1 || time < 0.03 {
				t.Errorf("%v: %s has %v visits and %v s, want one of 30 ms", compiler, routine, visits, time)
			}
		}
	}
}

func TestHybridProgramHasOnlyItsOwnThreads(t *testing.T) {
	for _, m := range mpis {
		t.Run(m.name, func(t *testing.T) {
			l := newLab(t)
			l.must(m.cc, "-O2", "-g", "-fopenmp", "-o", "app", sharedProgram(t, "heat.c"), "-lm")
			l.must(measured(append([]string{"--"}, m.launch(2, "./app", "64", "5")...)...)...)
			p := l.profile("out")
			p.wantLocations(4)
			p.wantConstructs(map[string]float64{"pthread_create": 0})
			if regions := p.byLocation("visits", "!$omp parallel @heat.c:51"); len(regions) != 4 {
				t.Errorf("the parallel region's visits by location are %v", regions)
			}
		})
	}
}
