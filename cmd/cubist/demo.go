package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"cubist/measure/demo"
)

func init() { commands = append(commands, demoCommand) }

func demoCommand() *cobra.Command {
	var o serveOptions
	var steps int
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Build a small MPI program, measure it and show it live",
		Example: "  cubist demo --steps 500",
		Args:    cobra.NoArgs,
		RunE:    work(func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), o, steps) }),
	}
	cmd.Flags().StringVar(&o.address, "listen", "", "listen on `ADDR`, as serve does")
	cmd.Flags().IntVar(&steps, "steps", 100, "let the program take this many time steps")
	return cmd
}

func runDemo(ctx context.Context, o serveOptions, steps int) error {
	for _, tool := range []string{"mpicc", "mpirun"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("the demo needs %s; load an MPI module, or see a finished run with cubist serve", tool)
		}
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "cubist-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := buildPlume(ctx, dir); err != nil {
		return err
	}
	result := filepath.Join(dir, "plume-demo")
	run := selfIn(ctx, dir, "run", "-o", result, "mpirun", "-n", "4", "./app", strconv.Itoa(steps))
	// The machine may be a shared login node, so waiting threads sleep.
	run.Env = append(os.Environ(), "OMP_NUM_THREADS=2", "OMP_WAIT_POLICY=passive", "OMPI_MCA_mpi_yield_when_idle=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe")
	if err := run.Start(); err != nil {
		return err
	}
	o.sourceDirs, o.wait = []string{dir}, true
	o.data.forgetful = true // the run is deleted at the end
	err = o.serve(ctx, []string{result})
	stop()
	_ = run.Wait() // it has said how it ended
	return err
}

func buildPlume(ctx context.Context, dir string) error {
	if err := os.CopyFS(dir, demo.Sources); err != nil {
		return err
	}
	sources, _ := fs.Glob(demo.Sources, "plume/*.c")
	build := selfIn(ctx, dir, append(append([]string{"cc", "mpicc", "-O2", "-fno-inline", "-fopenmp"}, sources...), "-lm", "-o", "app")...)
	if err := build.Run(); err != nil {
		return fmt.Errorf("mpicc could not build the demo: %w", err)
	}
	return nil
}

// selfIn returns another cubist command, to run in a folder. Standard output stays free for the link.
func selfIn(ctx context.Context, dir string, args ...string) *exec.Cmd {
	self, _ := os.Executable() // without it, starting fails
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, os.Stderr, os.Stderr, 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}
