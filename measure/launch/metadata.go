package launch

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"time"

	"cubist/cube"
	"cubist/measure/settings"
)

// recorded lists the variables that go into a profile. The rest of the environment may hold secrets.
var recorded = []string{
	"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "OMP_SCHEDULE", "OMP_WAIT_POLICY", "OMP_DYNAMIC",
	"OMP_MAX_ACTIVE_LEVELS", "GOMP_CPU_AFFINITY", "KMP_AFFINITY",
}

// metadata describes the circumstances of a run. The first rank does that for all.
func metadata(ctx context.Context) (attrs cube.Attrs) {
	if rank, _ := settings.LauncherRank(os.Getenv); rank > 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	commit, _ := exec.CommandContext(ctx, "git", "rev-parse", "--verify", "--quiet", "HEAD").Output()
	attrs = cube.Attrs{
		{Key: "Job", Value: cmp.Or(os.Getenv("SLURM_JOB_ID"), os.Getenv("PBS_JOBID"), os.Getenv("LSB_JOBID"))},
		{Key: "Git commit", Value: strings.TrimSpace(string(commit))},
	}
	for _, name := range recorded {
		attrs = append(attrs, cube.Attr{Key: name, Value: os.Getenv(name)})
	}
	return attrs
}
