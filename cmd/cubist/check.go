package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/load"
	"cubist/cube/regression"
)

func init() { commands = append(commands, checkCommand) }

type checking struct {
	regression.Gate
	derived derivation
	runs    completeness
}

func checkCommand() *cobra.Command {
	c := checking{MaxPercent: 5}
	cmd := &cobra.Command{
		Use:   "check BASE... NEW",
		Short: "Fail if a run is slower than its baseline, and say where",
		Long: "Compare the last run with those before it, and print Markdown for a pull request.\n" +
			"The exit status is 1 on a regression. Several baseline runs tell their noise from a real change.",
		Example: "  cubist check main-run branch-run\n  cubist check baseline/r* new --max-slowdown 2 > comment.md",
		Args:    paths(2, true),
		RunE:    work(func(cmd *cobra.Command, args []string) error { return c.run(cmd.OutOrStdout(), args) }),
	}
	cmd.Flags().Func("max-slowdown", "allow an increase of this many `PERCENT` (default 5)", c.setLimit)
	cmd.Flags().StringVar(&c.Metric, "metric", "time", "check the metric with this `NAME`")
	deriveFlags(cmd, &c.derived)
	c.runs.addFlag(cmd)
	return cmd
}

func (c *checking) setLimit(percent string) (err error) {
	if c.MaxPercent, err = strconv.ParseFloat(strings.TrimSuffix(percent, "%"), 64); err != nil || !(c.MaxPercent >= 0) {
		return errors.New("write a percentage of 0 or more, such as 2.5")
	}
	return nil
}

func (c *checking) run(out io.Writer, paths []string) error {
	inputs, err := openAll(paths, func(path string) (*cube.Experiment, error) { return c.derived.open(path, c.Metric) })
	defer closeAll(inputs)
	if err != nil {
		return err
	}
	if err := c.runs.check(inputs); err != nil {
		return err
	}
	var runs []regression.Run
	for _, in := range inputs {
		runs = append(runs, regression.Run{Input: in, Filter: filterOf(in.Name)})
	}
	verdict, err := c.Judge(runs)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(out, verdict.Markdown()); err != nil || !verdict.Regressed {
		return err
	}
	return errors.New(verdict.Sentence())
}

// filterOf returns the filter that Score-P and cubist keep in an experiment directory, or "".
func filterOf(path string) string {
	file, _ := load.Profile.Resolve(path)                                       // it has just been opened
	rules, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "scorep.filter")) // most runs have none
	return string(rules)
}
