package launch

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"cubist/cube"
)

// metadata describes what a process cannot tell about the circumstances of a run. The first rank does that for all.
func metadata(ctx context.Context) cube.Attrs {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	commit, _ := exec.CommandContext(ctx, "git", "rev-parse", "--verify", "--quiet", "HEAD").Output()
	return cube.Attrs{{Key: "Git commit", Value: strings.TrimSpace(string(commit))}}
}
