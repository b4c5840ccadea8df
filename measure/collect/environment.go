//go:build linux && amd64 && cgo

package collect

import (
	"cmp"
	"os"
	"strings"

	"cubist/cube"
	"cubist/measure/settings"
)

// recorded lists the variables that go into a profile. The rest of the environment may hold secrets.
var recorded = []string{
	"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "OMP_SCHEDULE", "OMP_WAIT_POLICY", "OMP_DYNAMIC",
	"OMP_MAX_ACTIVE_LEVELS", "GOMP_CPU_AFFINITY", "KMP_AFFINITY",
}

// readEnvironment notes the rank and the settings that the process has started with. A launcher or a script may have
// changed them since `cubist run`.
func (p *process) readEnvironment() {
	content, _ := os.ReadFile(p.procFile("environ"))
	environment := "\x00" + string(content)
	getenv := func(name string) string {
		_, value, _ := strings.Cut(environment, "\x00"+name+"=")
		value, _, _ = strings.Cut(value, "\x00")
		return value
	}
	if settings.Task(getenv) != p.settings.Outer {
		p.Rank, p.Ranks = settings.LauncherRank(getenv)
	}
	if len(content) == 0 { // it has gone already, and the collector has that of the node's first process
		getenv = os.Getenv
	}
	p.noted = cube.Attrs{{Key: "Job", Value: cmp.Or(getenv("SLURM_JOB_ID"), getenv("PBS_JOBID"), getenv("LSB_JOBID"))}}
	for _, name := range recorded {
		p.noted = append(p.noted, cube.Attr{Key: name, Value: getenv(name)})
	}
}
