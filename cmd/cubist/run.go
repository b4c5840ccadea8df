package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cubist/measure/collect"
	"cubist/measure/launch"
)

func init() { commands = append(commands, runCommand, probeCommand, collectCommand) }

func runCommand() *cobra.Command {
	var o launch.Options
	cmd := &cobra.Command{
		Use:     "run [flags] -- PROGRAM [ARG…]",
		Short:   "Measure a program",
		Example: "  cubist run -- mpirun -n 4 ./app\n  srun cubist run -o run1 -- ./app",
		Args:    cobra.MinimumNArgs(1),
		RunE:    work(func(cmd *cobra.Command, args []string) error { return launch.Run(cmd.Context(), args, o) }),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&o.Dir, "output", "o", "", "write to this `DIR` (default: cubist-PROGRAM)")
	cmd.Flags().BoolVar(&o.Trace, "trace", false, "also write a trace, for wait states and the timeline")
	cmd.Flags().StringVar(&o.TraceLimit, "trace-limit", launch.DefaultTraceLimit, "stop tracing at about this `SIZE`")
	cmd.Flags().BoolVar(&o.Exact, "exact", false, "time every visit, even of tiny functions")
	cmd.Flags().StringVar(&o.Filter, "filter", "", "leave out the functions that this Score-P filter `FILE` excludes")
	cmd.Flags().StringVar(&o.Only, "only", "", "record only inside the user `REGION` of this name")
	cmd.Flags().StringVar(&o.Window, "window", "", "record only in this `SPAN` after the start, as in 10s-1m")
	cmd.Flags().StringVar(&o.PAPI, "papi", "", "read these PAPI `EVENTS`, between commas")
	cmd.Flags().BoolVar(&o.Sample, "sample", false, "sample where the computation goes, down to source lines")
	cmd.Flags().StringVar(&o.Server, "server", "", "stream to the server at this `URL`; CUBIST_TOKEN has its token")
	return cmd
}

func probeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "probe [DIR]",
		Short: "Build the probe ahead of time, for nodes without a compiler",
		Long: "Build the library that “cubist run” preloads, and print its path. It goes into your cache.\n" +
			"With DIR it is also copied there, and serves a cubist in the same folder on any node.",
		Example: "  cubist probe\n  cubist probe /opt/cubist/bin",
		Args:    cobra.MaximumNArgs(1),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			path, err := launch.BuildProbe(cmd.Context(), strings.Join(args, ""))
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return err
		}),
	}
}

// collectCommand is how the probe starts its collector.
func collectCommand() *cobra.Command {
	return &cobra.Command{
		Use: "collect", Hidden: true, RunE: work(func(*cobra.Command, []string) error { return collect.Run() }),
	}
}
