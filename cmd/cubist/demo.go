package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"cubist/cube/synth"
)

func init() { commands = append(commands, demoCommand) }

func demoCommand() *cobra.Command {
	var o serveOptions
	var steps int
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Build a small MPI program, measure it and show it live",
		Args:  cobra.NoArgs,
		RunE:  work(func(cmd *cobra.Command, _ []string) error { return demo(cmd.Context(), o, steps) }),
	}
	cmd.Flags().StringVar(&o.address, "listen", "", "listen on `ADDR`, as serve does")
	cmd.Flags().IntVar(&steps, "steps", 500, "let the program take this many time steps")
	return cmd
}

func demo(ctx context.Context, o serveOptions, steps int) error {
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
	if err := buildPlume(ctx, dir, steps); err != nil {
		return err
	}
	result := filepath.Join(dir, "plume-demo")
	run := selfIn(ctx, dir, "run", "-o", result, "mpirun", "-n", "2", "./app")
	run.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OMPI_MCA_rmaps_base_oversubscribe=1")
	if err := run.Start(); err != nil {
		return err
	}
	o.sourceDirs, o.wait = []string{dir}, true
	err = o.serve(ctx, []string{result})
	stop()
	_ = run.Wait() // it has said how it ended
	return err
}

func buildPlume(ctx context.Context, dir string, steps int) error {
	input := fmt.Appendf(nil, "%d 100 0.01 1e-8\n", steps)
	err := errors.Join(os.CopyFS(dir, synth.DemoSources), os.WriteFile(filepath.Join(dir, "plume.in"), input, 0o600))
	if err != nil {
		return err
	}
	sources, _ := fs.Glob(synth.DemoSources, "plume/*.c")
	build := selfIn(ctx, dir, append(append([]string{"cc", "mpicc", "-O2", "-fopenmp"}, sources...), "-lm", "-o", "app")...)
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
