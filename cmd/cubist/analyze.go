package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"cubist/cube/load"
	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/waits"
)

func init() { commands = append(commands, analyzeCommand) }

// An analysis is what the analyze command was asked for.
type analysis struct {
	out       destination
	options   waits.Options
	noProfile bool
}

func analyzeCommand() *cobra.Command {
	var a analysis
	cmd := &cobra.Command{
		Use:   "analyze TRACE [-o FILE]",
		Short: "Find wait states, their causes and the critical path in a trace",
		Long: `Replay an OTF2 trace, and write a report of who waited for whom, under Scalasca's metric names.
TRACE is a .otf2 file or its directory. Without -o the report is trace.cubex beside it, where the
browser and advise look for it.`,
		Example: `  cubist analyze run
  cubist analyze scorep_heat/traces.otf2 -o waits.cubex`,
		Args: cobra.MatchAll(paths(1, false), func(*cobra.Command, []string) error {
			if a.options.Partitions < 0 {
				return fmt.Errorf("--cores is %d; give 1 or more", a.options.Partitions)
			}
			return nil
		}),
		RunE: work(func(cmd *cobra.Command, args []string) error { return a.run(cmd, args[0]) }),
	}
	profileFlags(cmd, &a.out)
	checkOutput := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		anchor, err := otf2.Find(args[0])
		if err != nil {
			return failure{load.Plain(err)}
		}
		a.out.path = cmp.Or(a.out.path, filepath.Join(filepath.Dir(anchor), load.WaitStates[0]))
		return checkOutput(cmd, args)
	}
	cmd.Flags().IntVarP(&a.options.Partitions, "cores", "j", 0, "use `N` cores (default all that are allowed)")
	cmd.Flags().BoolVar(&a.options.RecordedClocks, "recorded-clocks", false, "correct no timestamps, even if messages run backward")
	cmd.Flags().BoolVar(&a.noProfile, "no-counters", false, "leave out the counters of the profile beside the trace")
	return cmd
}

func (a *analysis) run(cmd *cobra.Command, path string) error {
	// The heap is a few large lists without pointers, so collecting often costs little and keeps the peak at their size.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(10)
	}
	trace, err := otf2.Open(path)
	if err != nil {
		return load.Plain(err)
	}
	report, err := a.watch(func(options waits.Options) (*waits.Report, error) {
		return waits.Analyze(context.Background(), trace, options)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", trace.Anchor, load.Plain(err))
	}
	return a.finish(cmd, trace, report)
}

// watch shows the progress of an analysis on a terminal.
func (a *analysis) watch(analyze func(waits.Options) (*waits.Report, error)) (report *waits.Report, err error) {
	var latest atomic.Pointer[waits.Progress]
	bar, options, done := newProgressBar(a.out.path), a.options, make(chan struct{})
	defer bar.erase()
	if bar.ticks != nil {
		options.Progress = func(p waits.Progress) { latest.Store(&p) }
	}
	go func() {
		defer close(done)
		report, err = analyze(options)
	}()
	for {
		select {
		case <-done:
			return report, err
		case <-bar.ticks:
			if p := latest.Load(); p != nil {
				bar.show(fmt.Sprintf("%s %s", gauge(p.Done), p.Stage))
			}
		}
	}
}

func (a *analysis) finish(cmd *cobra.Command, trace *otf2.Trace, report *waits.Report) error {
	if !a.noProfile {
		report.MergeProfile(trace)
	}
	if err := a.out.write(report.Write); err != nil {
		return err
	}
	for _, remark := range report.Evidence.Remarks {
		cmd.PrintErrln("cubist:", text.Terminal(remark))
	}
	lines, err := report.Summary()
	path := text.ShellPath(a.out.path)
	lines = append(lines, "", "See where and why:  cubist advise "+path, "Explore it:         cubist serve "+path)
	for i, line := range lines {
		lines[i] = text.Terminal(line)
	}
	fmt.Fprintln(cmd.OutOrStdout(), strings.Join(lines, "\n"))
	return err
}
