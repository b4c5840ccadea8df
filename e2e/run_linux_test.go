package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestRunMeasuresAnyProgram(t *testing.T) {
	l := newLab(t)
	o := l.must(measured("sleep", "0.2")...)
	p := l.profile("out")
	p.wantExactly("visits", map[string]float64{"sleep": 1})
	if seconds := p.byLocation("time", "")[0]; seconds < 0.2 || !strings.Contains(o.stderr, "cubist serve out") {
		t.Errorf("it took %v s, and printed %q", seconds, o.stderr)
	}
}

func TestProfileRecordsTheCircumstancesOfItsRanks(t *testing.T) {
	l := newLab(t, "PASSWORD=sesame")
	l.must("sh", "-c", "git init -q && git -c user.name=A -c user.email=a@example.org commit -q --allow-empty -m first")
	l.must(mpich.cc, "-O2", "-fopenmp", sharedProgram(t, "heat.c"), "-o", "app", "-lm")
	l.must(measured(mpich.launch(2, "env", "OMP_NUM_THREADS=3", "SLURM_JOB_ID=42", "./app", "64", "5")...)...)
	host, _ := os.Hostname()
	attrs := l.profile("out").experiment().Attrs
	for key, want := range map[string]string{
		"Command": "./app 64 5", "Hosts": host, "Compiler": "GCC", "MPI": "MPICH", "OMP_NUM_THREADS": "3", "Job": "42",
		"Git commit": strings.TrimSpace(l.must("git", "rev-parse", "HEAD").stdout),
	} {
		if !strings.HasPrefix(attrs.Get(key), want) {
			t.Errorf("%s is %q, want %q", key, attrs.Get(key), want)
		}
	}
	if l.try("grep", "-r", "sesame", "out").Success() {
		t.Error("the result has other variables")
	}
}

// The shell of `srun --pty` has the variables of a task, and so has all that is typed into it.
func TestRunsInsideOneTaskStayApart(t *testing.T) {
	l := newLab(t, "SLURM_JOB_ID=42", "SLURM_STEP_ID=0", "SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=1")
	l.must(measured("true")...)
	l.must(measured("true")...)
	l.env = append(l.env, "SLURM_STEP_NUM_TASKS=4")
	l.must(mpich.cc, "-O2", "-fopenmp", sharedProgram(t, "heat.c"), "-o", "app", "-lm")
	l.must(measured(mpich.launch(2, "./app", "64", "5")...)...)
	l.env = append(l.env, "SLURM_PTY_PORT=1")
	l.must("script", "-qec", strings.Join(measured("true"), " "), "/dev/null")
	for dir, want := range map[string]map[string]float64{"out": {"true": 1}, "out-2": {"true": 1}, "out-3": {"app": 2}, "out-4": {"true": 1}} {
		l.profile(dir+"/profile.cubex").wantExactly("visits", want)
	}
}
