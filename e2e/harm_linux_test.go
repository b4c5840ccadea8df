package e2e

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func (l *lab) buildEndings(m mpi) {
	l.must(binary, "cc", m.cc, "-O2", ownProgram("endings.c"), "-o", "app")
}

func (l *lab) wantIncomplete() result {
	l.Helper()
	if info := mustRun(l.T, "info", l.path("out")); !strings.Contains(info, "did not reach their end") {
		l.Errorf("the profile is not marked incomplete:\n%s", info)
	}
	return l.profile("out")
}

func TestABadEndStillLeavesAProfile(t *testing.T) {
	for _, m := range mpis {
		for _, how := range []string{"segv", "abort", "term", "kill"} {
			t.Run(m.name+"/"+how, func(t *testing.T) {
				t.Parallel()
				l := newLab(t)
				l.buildEndings(m)
				if o := l.try(measured(m.launch(2, "./app", how)...)...); o.Success() {
					t.Errorf("it ended well: %s", o.stderr)
				}
				if _, err := os.Stat(l.path("out/profile.cubex")); err != nil {
					t.Error(err)
				}
				p := l.wantIncomplete()
				p.wantExactly("visits", map[string]float64{"app/main/step": 200, "app/main/doom": 1})
				if stopped := p.inclusive["stopped_in"]; stopped["app/main/doom"] != 1 || stopped["app/main"] != 2 {
					t.Errorf("it stopped in %v", stopped)
				}
			})
		}
	}
}

func TestExitStatusAndSignalsAreTheProgramsOwn(t *testing.T) {
	l := newLab(t)
	for _, script := range []string{"exit 3", "kill -SEGV $$", "kill -TERM $$", "grep -E 'Sig(Ign|Blk)' /proc/self/status"} {
		for _, launched := range []string{"", "PMI_RANK=0 PMI_SIZE=1 PMI_JOBID=$$"} {
			outer := "trap '' PIPE USR1; " + launched + ` exec "$@"`
			want := l.try("sh", "-c", outer, "-", "sh", "-c", script)
			got := l.try("sh", "-c", outer, "-", binary, "run", "sh", "-c", script)
			if got.stdout != want.stdout || got.String() != want.String() {
				t.Errorf("%s %s: %q and %v, want %q and %v", launched, script, got.stdout, got.ProcessState, want.stdout, want.ProcessState)
			}
		}
	}
}

func TestAKillOfTheWholeJobLeavesPiecesThatOpen(t *testing.T) {
	l := newLab(t)
	l.buildEndings(openMPI)
	job := l.command(openMPI.launch(2, measured("./app", "hang")...)...)
	stdout, _ := job.StdoutPipe()
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(stdout).ReadString('\n')
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(100 * time.Millisecond) {
		if stdout, _, _ := run(t, "dump", l.path("out"), "--by", "path"); strings.Contains(stdout, "doom") &&
			strings.Contains(stdout, "MPI_Recv") {
			break
		}
	}
	l.killJob()
	_ = job.Wait()
	if _, err := os.Stat(l.path("out/profile.cubex")); err == nil {
		t.Error("the collector was not killed")
	}
	p := l.wantIncomplete()
	p.wantExactly("visits", map[string]float64{"app/main/step": 200})
	p.wantExactly("stopped_in", map[string]float64{"app/main/doom": 1, "app/main/MPI_Recv": 1})
}

// processesIn returns the processes that work in a folder and whose first argument is a word.
func processesIn(dir, word string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		cwd, _ := os.Readlink(filepath.Join("/proc", entry.Name(), "cwd"))
		command, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
		words := bytes.Split(command, []byte{0})
		if pid, err := strconv.Atoi(entry.Name()); err == nil && cwd == dir && len(words) > 1 && string(words[1]) == word {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestARankEndsOnlyOnceItsDataIsSaved(t *testing.T) {
	for _, m := range mpis {
		l := newLab(t)
		l.must(m.cc, "-O2", "-fopenmp", sharedProgram(t, "heat.c"), "-o", "heat", "-lm")
		script := `"$@" 2>/dev/null; cp -r out at-the-end`
		l.must(slices.Concat([]string{"sh", "-c", script, "-"}, m.launch(2, measured("./heat", "64", "10")...))...)
		l.profile("at-the-end").wantExactly("visits", map[string]float64{"heat/main/MPI_Finalize": 2})
	}
}

func TestAwkwardControlFlow(t *testing.T) {
	for cc, cxx := range map[string]string{"gcc": "g++", "clang": "clang++"} {
		t.Run(cc, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			l.must(binary, "cc", cxx, "-O2", ownProgram("awkward.cpp"), "-o", "app", "-ldl")
			for _, name := range []string{"first", "other"} {
				l.must(binary, "cc", cc, "-O2", "-shared", "-fPIC", "-DNAME="+name, ownProgram("plugin.c"), "-o", name+".so")
			}
			want := l.try("./app", "./first.so", "./other.so")
			got := l.try(measured("sh", "-c", "./app ./first.so ./other.so; echo status $?")...)
			if got.stdout != want.stdout+"status 5\n" {
				t.Errorf("it printed %q, and alone %q", got.stdout, want.stdout)
			}
			visits := map[string]float64{}
			for _, r := range dump(t, l.path("out"), "region", "--metric", "visits") {
				visits[r["region"]] += r.number(t, "exclusive")
			}
			if visits["recurse"] != 10000 || visits["after"] != 4 || visits["first"] != 1 || visits["other"] != 1 {
				t.Errorf("visits are %v", visits)
			}
			mustRun(t, "cut", l.path("out"), "--prune", "recurse", "-o", l.path("shallow.cubex"))
			l.profile("shallow.cubex").wantExactly("visits", map[string]float64{
				"app/main/catcher/passer/thrower": 3, "app/main/catcher/after": 3, "app/main/jumper/between/leaper": 1,
				"app/main/jumper/after": 1, "app/main/forker": 1,
			})
		})
	}
}

func TestAThrottledFunctionKeepsItsOneSlowVisit(t *testing.T) {
	l := newLab(t, "CUBIST_CC=clang", "CUBIST_CACHE="+t.TempDir()) // the other tests build the probe with gcc
	l.must(binary, "cc", "gcc", "-O2", ownProgram("rarely_slow.c"), "-o", "app")
	slow, _ := strconv.ParseFloat(strings.TrimSpace(l.must(measured("./app")...).stdout), 64)
	p := l.profile("out")
	p.wantExactly("visits", map[string]float64{"app/main/loop/tiny": 1e6})
	tiny, loop := p.inclusive["time"]["app/main/loop/tiny"], p.inclusive["time"]["app/main/loop"]
	if tiny < 0.9*slow || tiny > loop || p.exclusive["max_time"]["app/main/loop/tiny"] < 0.9*slow {
		t.Errorf("tiny has %v s of the loop's %v s, and its slow visit took %v s", tiny, loop, slow)
	}
}

// A pause of the process counts for whichever function it falls into, so this looks at the shortest visit.
func TestAFunctionKeepsTheTimeOfInstructionsThatAreUnderWay(t *testing.T) {
	l := newLab(t)
	l.cc("gcc", "-O2", "-fno-math-errno", ownProgram("latent.c"), "-o", "app")
	l.must(measured("--exact", "./app")...)
	const least = 32 * 15 / 6e9 // no processor takes a root and a sum in under 15 cycles, or runs at 6 GHz
	if shortest := l.profile("out").exclusive["min_time"]["app/main/loop/chain"]; shortest < least {
		t.Errorf("the shortest visit took %v s", shortest)
	}
}

func TestAnEarlierMeasurementStays(t *testing.T) {
	l := newLab(t)
	l.must(measured("true")...)
	if o := l.must(measured(openMPI.launch(2, "echo")...)...); !strings.Contains(o.stderr, "goes to out-2") {
		t.Errorf("it said %q", o.stderr)
	}
	l.must(mpich.launch(2, measured("sleep", "0")...)...)
	l.profile("out").wantExactly("visits", map[string]float64{"true": 1})
	l.profile("out-3").wantExactly("visits", map[string]float64{"sleep": 2})
}

func TestTheProgramRunsWhenNothingCanBeSaved(t *testing.T) {
	l := newLab(t)
	l.must("touch", "file")
	l.must("sh", "-c", "echo 'int puts(const char *); int main() { puts(\"ran\"); }' | gcc -static -xc - -o static")
	replaced := `rm -r out/pieces; touch out/pieces; echo ran`
	for cause, command := range map[string][]string{
		"not a directory":    {binary, "run", "-o", "file/out", "echo", "ran"},
		"linked statically":  {binary, "run", "./static"},
		"could not be saved": measured("sh", "-c", "until [ -f out/pieces/*.piece ]; do sleep 0.05; done; "+replaced),
		"ulimit -f":          {"prlimit", "--fsize=1000000", binary, "run", "echo", "ran"},
	} {
		if o := l.must(command...); o.stdout != "ran\n" || !strings.Contains(o.stderr, cause) {
			t.Errorf("%s: it printed %q and %q", cause, o.stdout, o.stderr)
		}
	}
}

// A limit on the collector's files cuts its writes short, as a full disk does.
func TestAFullFolderIsReportedAndTriedAgain(t *testing.T) {
	for _, roomAgain := range []bool{false, true} {
		l := newLab(t)
		job := l.command(measured("sh", "-c", "until [ -f out/pieces/*.piece ]; do sleep 0.05; done; echo up; read -r _; echo ran")...)
		stdin, _ := job.StdinPipe()
		stdout, _ := job.StdoutPipe()
		stderr, _ := job.StderrPipe()
		if err := job.Start(); err != nil {
			t.Fatal(err)
		}
		printed, said := bufio.NewReader(stdout), bufio.NewReader(stderr)
		_, _ = printed.ReadString('\n')
		limit := func(bytes uint64) {
			for _, pid := range processesIn(l.dir, "collect") {
				if err := unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
					t.Fatal(err)
				}
			}
		}
		limit(100)
		if complaint, _ := said.ReadString('\n'); !strings.Contains(complaint, "file too large") {
			t.Errorf("it said %q", complaint)
		}
		if roomAgain {
			limit(unix.RLIM_INFINITY)
		}
		_, _ = io.WriteString(stdin, "\n")
		rest, _ := io.ReadAll(printed)
		messages, _ := io.ReadAll(said)
		if err := job.Wait(); err != nil || string(rest) != "ran\n" || bytes.Contains(messages, []byte("not be saved")) == roomAgain {
			t.Errorf("room again %v: it printed %q and %q: %v", roomAgain, rest, messages, err)
		}
		if leftovers, _ := filepath.Glob(l.path("out/pieces/*.partial")); leftovers != nil {
			t.Errorf("it left %v", leftovers)
		}
		if p := l.profile("out"); (p.inclusive["stopped_in"] == nil) != roomAgain {
			t.Errorf("room again %v: the profile has %v", roomAgain, p.inclusive)
		}
	}
}

func TestManyRanksBuildTheProbeAtOnce(t *testing.T) {
	l := newLab(t, "CUBIST_CACHE="+t.TempDir(), "PMI_SIZE=6", "PMI_JOBID=1")
	var ranks sync.WaitGroup
	for rank := range 6 {
		cmd := l.command(measured("sleep", "0.1")...)
		cmd.Env = append(cmd.Env, "PMI_RANK="+strconv.Itoa(rank))
		ranks.Go(func() {
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	ranks.Wait()
	l.profile("out/profile.cubex").wantExactly("visits", map[string]float64{"sleep": 6})
}
