package e2e

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"cubist/cube/cubetest"
)

// An mpi is one implementation, by Debian's names for its commands.
type mpi struct{ name, cc, cxx, fortran, launcher string }

var (
	openMPI = mpi{"openmpi", "mpicc.openmpi", "mpicxx.openmpi", "mpifort.openmpi", "mpirun.openmpi"}
	mpich   = mpi{"mpich", "mpicc.mpich", "mpicxx.mpich", "mpifort.mpich", "mpirun.mpich"}
	mpis    = []mpi{openMPI, mpich}
)

// launch returns the command that starts some ranks of another.
func (m mpi) launch(ranks int, command ...string) []string {
	return append([]string{m.launcher, "-n", strconv.Itoa(ranks)}, command...)
}

// A lab is an empty folder to build and measure programs in.
type lab struct {
	*testing.T
	dir string
	env []string
}

func newLab(t *testing.T, env ...string) *lab {
	return &lab{t, t.TempDir(), append([]string{
		"CUBIST_CACHE=" + filepath.Join(filepath.Dir(binary), "cache"), "OMP_NUM_THREADS=2", "OMP_WAIT_POLICY=passive",
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
		"OMPI_MCA_hwloc_base_binding_policy=none", "OMPI_MCA_mpi_yield_when_idle=1", "OMPI_MCA_pml=ob1",
		"OMPI_MCA_btl=self,vader",
	}, env...)}
}

// sharedProgram returns the path of one of the programs that lie beside the corpus.
func sharedProgram(t *testing.T, name string) string {
	return cubetest.Corpus(t, "..", "programs", name)
}

// ownProgram returns the path of a file in testdata.
func ownProgram(name string) string {
	path, _ := filepath.Abs(filepath.Join("testdata", name))
	return path
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

// An outcome is how a command ended.
type outcome struct {
	stdout, stderr string
	*os.ProcessState
}

func (l *lab) command(words ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(l.Context(), 5*time.Minute)
	l.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = l.dir, append(os.Environ(), l.env...), time.Minute
	return cmd
}

// try runs a command, which may fail.
func (l *lab) try(words ...string) outcome {
	l.Helper()
	var stdout, stderr bytes.Buffer
	cmd := l.command(words...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		l.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState}
}

// must runs a command that has to succeed.
func (l *lab) must(words ...string) outcome {
	l.Helper()
	o := l.try(words...)
	if !o.Success() {
		l.Fatalf("%s: %v\n%s%s", strings.Join(words, " "), o.ProcessState, o.stdout, o.stderr)
	}
	return o
}

// measured returns the command that measures another into the folder "out". Its words may start with flags of run.
func measured(words ...string) []string {
	return append([]string{binary, "run", "-o", "out"}, words...)
}

// A result holds a run's values by metric and by call path, as in "app/main/solve".
type result struct {
	*testing.T
	dir                  string
	inclusive, exclusive map[string]map[string]float64
}

// profile reads an experiment directory. Call paths of one name add up.
func (l *lab) profile(dir string, flags ...string) result {
	l.Helper()
	p := result{l.T, l.path(dir), map[string]map[string]float64{}, map[string]map[string]float64{}}
	rows, paths := dump(l.T, p.dir, "path", flags...), map[string]string{}
	for _, r := range rows {
		if paths[r["path"]] == "" {
			paths[r["path"]] = strings.TrimPrefix(paths[r["parent"]]+"/"+r["region"], "/")
		}
		if p.inclusive[r["metric"]] == nil {
			p.inclusive[r["metric"]], p.exclusive[r["metric"]] = map[string]float64{}, map[string]float64{}
		}
		p.inclusive[r["metric"]][paths[r["path"]]] += r.number(l.T, "inclusive")
		p.exclusive[r["metric"]][paths[r["path"]]] += r.number(l.T, "exclusive")
	}
	return p
}

// wantExactly checks exclusive values by call path.
func (p result) wantExactly(metric string, want map[string]float64) {
	p.Helper()
	for path, v := range want {
		if got := p.exclusive[metric][path]; got != v {
			p.Errorf("%s of %s is %v, want %v; all are %v", metric, path, got, v, p.exclusive[metric])
		}
	}
}

// byLocation returns a metric's values in the subtrees of a region, or in the whole program for "".
func (p result) byLocation(metric, region string, flags ...string) map[int]float64 {
	p.Helper()
	flags, values := append(flags, "--metric", metric), map[int]float64{}
	if region != "" {
		flags = append(flags, "--region", region)
	}
	for _, r := range dump(p.T, p.dir, "location", flags...) {
		values[int(r.number(p.T, "location"))] = r.number(p.T, "value")
	}
	return values
}
