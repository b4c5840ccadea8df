package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

// driftingShape needs its clocks corrected.
var driftingShape = otf2test.Shape{Ranks: 8, Events: 110_000_000, Collectives: true, Drift: 1e-5}

// timeAnalysis writes the large traces that a folder lacks, and times the analysis of every trace in it: on this
// machine's cores, and then under MPI.
func (b *bench) timeAnalysis(ctx context.Context, dir string) error {
	shapes := maps.Clone(otf2test.Shapes)
	shapes["drifting"] = driftingShape
	for name, shape := range shapes {
		if b.only.MatchString(name) || b.only.MatchString("mpi "+name) {
			if _, err := traceOfShape(filepath.Join(dir, name), shape); err != nil {
				return err
			}
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	fmt.Printf("%s with %d cores. Memory is the peak of RssAnon.\n\n", runtime.Version(), runtime.GOMAXPROCS(0))
	fmt.Println("| Trace | Ranks | Events | Time | Events per second | CPU time | Memory |\n| --- | --: | --: | --: | --: | --: | --: |")
	for _, entry := range entries {
		if trace, err := otf2.Open(filepath.Join(dir, entry.Name())); err == nil && b.only.MatchString(entry.Name()) {
			if err := b.analyzeAlone(ctx, entry.Name(), trace); err != nil {
				return err
			}
		}
	}
	for _, name := range []string{"long", "many"} {
		if b.only.MatchString("mpi " + name) {
			if err := b.analyzeUnderMPI(ctx, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) analyzeAlone(ctx context.Context, name string, trace *otf2.Trace) error {
	c, err := b.best(ctx, command(b.binary, "analyze", trace.Anchor, "-o", b.out, "--force"))
	if err != nil {
		return err
	}
	millions := 0.0
	for _, l := range trace.Locations {
		millions += float64(l.Events) / 1e6
	}
	fmt.Printf("| %s | %d | %.1f M | %s | %.1f M | %s | %s |\n", name, len(trace.Processes), millions,
		seconds(c.time), millions/c.time.Seconds(), seconds(c.cpu), megabytes(c.memory))
	return nil
}

// analyzeUnderMPI gives the figures of the process that has most of each. Times mean nothing once cores are shared.
func (b *bench) analyzeUnderMPI(ctx context.Context, trace string) error {
	fmt.Printf("\n| %s: processes | Time | Speed-up | Events | Waits | Rounds | Sent | Memory |\n", filepath.Base(trace))
	fmt.Println("| --: | --: | --: | --: | --: | --: | --: | --: |")
	opened, err := otf2.Open(trace)
	if err != nil {
		return err
	}
	var alone cost
	for k := 1; k <= min(16, len(opened.Processes)); k *= 2 {
		args := []string{"-n", strconv.Itoa(k), b.binary, "analyze", trace, "-o", b.out, "--force", "--cores", "1", "--stats"}
		most, memory, err := b.busiest(exec.CommandContext(ctx, "mpirun", args...))
		if err != nil {
			return err
		}
		timing := " | "
		if k <= runtime.GOMAXPROCS(0) {
			c, err := b.best(ctx, command("mpirun", args...))
			if err != nil {
				return err
			}
			alone = cmp.Or(alone, c)
			timing = fmt.Sprintf("%s | %.2f", seconds(c.time), alone.time.Seconds()/c.time.Seconds())
		}
		fmt.Printf("| %d | %s | %.1f M | %.0f k | %d | %s | %s |\n", k, timing,
			float64(most.events)/1e6, float64(most.waits)/1e3, most.rounds, megabytes(most.sent), megabytes(memory))
	}
	return nil
}

type workload struct{ events, waits, rounds, sent int64 }

var statsRow = regexp.MustCompile(`(?m)^( +\d+){6}$`)

// busiest runs an analysis that lists the work of its processes, and returns the largest figures of any.
func (b *bench) busiest(cmd *exec.Cmd) (most workload, memory int64, err error) {
	cmd.Env = append(os.Environ(), "OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe")
	peak := watch(func() int64 { return largestRunning(b.binary) })
	output, err := cmd.CombinedOutput()
	if memory = peak(); err != nil {
		return most, 0, fmt.Errorf("%s: %w: %.1000s", cmd, err, output)
	}
	for _, row := range statsRow.FindAllString(string(output), -1) {
		var w workload
		if _, err := fmt.Sscan(strings.Join(strings.Fields(row)[2:], " "), &w.events, &w.waits, &w.rounds, &w.sent); err != nil {
			return most, 0, err
		}
		most = workload{max(most.events, w.events), max(most.waits, w.waits), max(most.rounds, w.rounds), max(most.sent, w.sent)}
	}
	return most, memory, nil
}
