//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A tool is a way to measure, by the words that go before a compiler.
type tool string

const (
	none   tool = ""
	cubist tool = "cubist cc"
	scoreP tool = "scorep"
)

// A bench is a folder to build and run in.
type bench struct {
	dir       string
	env       []string
	hasScoreP bool
}

type outcome struct {
	output             string
	elapsed            time.Duration
	collectorTime      time.Duration
	collectorMegabytes float64
}

func newBench(programs, dir string) (*bench, error) {
	programs, err := filepath.Abs(programs)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	_, source, _, _ := runtime.Caller(0)
	_, missing := exec.LookPath("scorep")
	b := &bench{dir, append(os.Environ(),
		"PATH="+dir+":"+os.Getenv("PATH"), "PROGRAMS="+programs, "OWN="+filepath.Dir(source),
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader",
		"SCOREP_EXPERIMENT_DIRECTORY=out", "XDG_DATA_HOME="+dir,
	), missing == nil}
	// Collectors are orphans, and this way they become children whose use of the processor can be read.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, err
	}
	_, err = b.shell(`here=$PWD; (cd "$OWN" && go build -o "$here" cubist/cmd/cubist); cubist run true`)
	return b, err
}

func (b *bench) command(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = b.dir, b.env
	return cmd
}

func (b *bench) shell(line string) (outcome, error) {
	var messages bytes.Buffer
	cmd, start := b.command(line), time.Now()
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", line, err, &messages)
	}
	return outcome{output: string(output), elapsed: time.Since(start)}, err
}

// build returns the path of a program as a tool builds it.
func (b *bench) build(program string, t tool) (string, error) {
	if program == "lmp" {
		_, err := b.shell(lammpsInput)
		return program, err
	} else if sources[program] == "" {
		return program, nil
	}
	path, compiler := "./"+program+"-"+strings.ReplaceAll(string(t), " ", ""), "gcc"
	if program == "libomp" {
		compiler = "clang"
	}
	_, err := b.shell(fmt.Sprintf("[ -f %s ] || OMPI_CC=%s %s %s -o %[1]s", path, compiler, t, sources[program]))
	return path, err
}

// line returns the command that runs a row's program under a tool.
func (r row) line(path string, t tool) string {
	line, threads := path+" "+r.args, 2
	if r.ranks == everyCore {
		line, threads = fmt.Sprintf("mpirun --use-hwthread-cpus --bind-to hwthread -n %d %s", runtime.NumCPU(), line), 1
	} else if r.ranks > 0 {
		line = fmt.Sprintf("mpirun --use-hwthread-cpus --bind-to hwthread -n %d %s", r.ranks, line)
	}
	if t == cubist && !r.unlinked {
		line = fmt.Sprintf("cubist run -o out --trace=%t %s -- %s", r.traced, r.flags, line)
	} else if t == scoreP && r.traced {
		if line = "SCOREP_ENABLE_TRACING=true SCOREP_ENABLE_PROFILING=false " + line; !r.written {
			line = "SCOREP_TOTAL_MEMORY=1G " + line
		}
	}
	return fmt.Sprintf("export OMP_NUM_THREADS=%d; %s", threads, line)
}

func (b *bench) run(r row, t tool) (o outcome, err error) {
	path, err := b.build(r.program, t)
	if err != nil {
		return o, err
	}
	if err := os.RemoveAll(filepath.Join(b.dir, "out")); err != nil {
		return o, err
	}
	var v *viewer
	if t == cubist && r.watched {
		if v, err = b.watch(); err != nil {
			return o, err
		}
	}
	o, err = b.shell(r.line(path, t))
	if v != nil && len(v.stop()) < 2 && err == nil {
		err = fmt.Errorf("%s: the viewer saw nothing of the run", r.name)
	}
	for {
		var usage unix.Rusage
		if _, waitErr := unix.Wait4(-1, nil, 0, &usage); waitErr != nil && waitErr != unix.EINTR {
			return o, err
		}
		// The largest orphan is the collector. MPI has small ones.
		if megabytes := float64(usage.Maxrss) * 1024 / 1e6; megabytes > o.collectorMegabytes && !r.unlinked {
			o.collectorTime, o.collectorMegabytes = time.Duration(usage.Utime.Nano()+usage.Stime.Nano()), megabytes
		}
	}
}
