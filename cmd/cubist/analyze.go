package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/spf13/cobra"

	"cubist/cube/load"
	"cubist/cube/output"
	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/waits"
	"cubist/measure/waits/mesh"
	"cubist/measure/waits/mesh/mpi"
)

func init() { commands = append(commands, analyzeCommand) }

// An analysis is what the analyze command was asked for.
type analysis struct {
	out              destination
	options          waits.Options
	noProfile, stats bool
	trace            *otf2.Trace
}

func analyzeCommand() *cobra.Command {
	var a analysis
	cmd := &cobra.Command{
		Use:   "analyze TRACE [-o FILE]",
		Short: "Find wait states, their causes and the critical path in a trace",
		Long: `Replay an OTF2 trace, and write a report of who waited for whom, under Scalasca's metric names.
TRACE is a .otf2 file or its directory. Without -o the report is trace.cubex beside it, where the
browser and advise look for it. Under mpirun or srun, any number of processes share the work.`,
		Example: `  cubist analyze run
  cubist analyze scorep_heat/traces.otf2 -o waits.cubex
  mpirun -n 16 cubist analyze run`,
		Args: paths(1, false),
		RunE: work(func(cmd *cobra.Command, args []string) error { return a.run(cmd, args[0]) }),
	}
	outputFlags(cmd, &a.out)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if a.options.Partitions < 0 {
			return fmt.Errorf("--cores is %d; give 1 or more", a.options.Partitions)
		}
		return a.out.checkIsProfile()
	}
	flags := cmd.Flags()
	flags.IntVarP(&a.options.Partitions, "cores", "j", 0, "use `N` cores (default all that are allowed; under MPI, one each)")
	flags.BoolVar(&a.options.RecordedClocks, "recorded-clocks", false, "correct no timestamps, even if messages run backward")
	flags.BoolVar(&a.noProfile, "no-counters", false, "leave out the counters of the profile beside the trace")
	flags.BoolVar(&a.stats, "stats", false, "list the work and the traffic of each core or process")
	return cmd
}

func (a *analysis) run(cmd *cobra.Command, path string) (err error) {
	if os.Getenv("GOGC") == "" {
		paceCollections()
	}
	var report *waits.Report
	if mpi.Launched() {
		err = mpi.Run(func(link mesh.Link) error {
			if err := a.open(path, link.Self() == 0); err != nil {
				return err
			}
			report, err = waits.AnalyzeOn(cmd.Context(), link, a.trace, a.options)
			return err
		})
	} else if err = a.open(path, true); err == nil {
		a.showProgress(func() { report, err = waits.Analyze(cmd.Context(), a.trace, a.options) })
	}
	if err != nil || report == nil {
		return load.Plain(err)
	}
	return a.finish(cmd, report)
}

// open reads the definitions. The process that is to write the report first sees whether it can.
func (a *analysis) open(path string, writes bool) error {
	anchor, err := otf2.Find(path)
	if err != nil {
		return load.Plain(err)
	}
	if a.out.path = cmp.Or(a.out.path, filepath.Join(filepath.Dir(anchor), load.WaitStates[0])); writes {
		if err := output.Check(a.out.path, a.out.force); err != nil {
			return suggestForce(err)
		}
	}
	a.trace, err = otf2.Open(anchor)
	return load.Plain(err)
}

func (a *analysis) showProgress(analyze func()) {
	var latest atomic.Pointer[waits.Progress]
	bar := newProgressBar(a.out.path)
	if bar.ticks != nil {
		a.options.Progress = func(p waits.Progress) { latest.Store(&p) }
	}
	bar.during(analyze, func() {
		if p := latest.Load(); p != nil {
			bar.show(gauge(p.Done) + " " + p.Stage)
		}
	})
}

func (a *analysis) finish(cmd *cobra.Command, report *waits.Report) error {
	if !a.noProfile {
		report.MergeProfile(a.trace)
	}
	if err := a.out.write(report.Write); err != nil {
		return err
	}
	for _, remark := range report.Evidence.Remarks {
		cmd.PrintErrln("cubist:", text.Terminal(remark))
	}
	lines, err := report.Summary()
	if a.stats {
		const row = "%9v %10v %12v %10v %8v %12v"
		lines = append(lines, "", fmt.Sprintf(row, "partition", "processes", "events", "waits", "rounds", "bytes sent"))
		for n, l := range report.Loads {
			lines = append(lines, fmt.Sprintf(row, n, l.Processes, l.Events, l.Waits, l.Rounds, l.Sent))
		}
	}
	path := text.ShellPath(a.out.path)
	for _, line := range append(lines, "", "See where and why:  cubist advise "+path, "Explore it:         cubist serve "+path) {
		fmt.Fprintln(cmd.OutOrStdout(), text.Terminal(line))
	}
	return err
}
