package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"cubist/cube/behaviour"
)

func init() { commands = append(commands, groupsCommand) }

type grouping struct {
	behaviour.Request
	format string
}

func groupsCommand() *cobra.Command {
	var g grouping
	cmd := &cobra.Command{
		Use:     "groups PATH",
		Short:   "Find the ranks or threads that behave alike, and what sets the others apart",
		Example: "  cubist groups run\n  cubist groups run --by thread --metric comp --region solve",
		Args:    paths(1, false),
		RunE:    work(func(cmd *cobra.Command, args []string) error { return g.run(cmd.OutOrStdout(), args[0]) }),
	}
	choiceFlag(cmd, &g.format, "format", []string{"text", "json"}, "how to print")
	choiceFlag(cmd, &g.By, "by", []string{"rank", "thread"}, "whom to group (default rank, or thread in a single process)")
	g.By, cmd.Flag("by").DefValue = "", ""
	cmd.Flags().StringVar(&g.Metric, "metric", "", "compare the metric with this unique `NAME` (default time)")
	cmd.Flags().StringVar(&g.Region, "region", "", "compare only the calls of the region with this `NAME`")
	return cmd
}

func (g *grouping) run(out io.Writer, path string) error {
	e, err := (&derivation{remap: true}).open(path)
	if err != nil {
		return err
	}
	defer e.Close()
	report, err := g.Answer(e)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if g.format == "json" {
		return printJSON(out, report)
	}
	return report.Print(out)
}
