package main

import (
	"github.com/spf13/cobra"

	"cubist/cube/report"
)

func init() { commands = append(commands, dumpCommand) }

func dumpCommand() *cobra.Command {
	var dump report.Dump
	var derived derivation
	cmd := &cobra.Command{
		Use:   "dump PATH",
		Short: "Print a profile's values at full precision",
		Example: `  cubist dump run --by region --metric time
  cubist dump run --by location --metric time --region MPI_Allreduce --format csv
  cubist dump run --remap --by path --metric mpi
  cubist dump run --define 'per_visit=metric::time()/metric::visits()' --by region --metric per_visit`,
		Args: paths(1, false),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			e, err := derived.open(args[0], dump.Metrics...)
			if err != nil {
				return err
			}
			defer e.Close()
			return dump.Write(cmd.OutOrStdout(), e)
		}),
	}
	choiceFlag(cmd, &dump.By, "by", report.Axes, "what each row stands for")
	choiceFlag(cmd, &dump.Format, "format", report.Formats, "how to print the rows")
	cmd.Flags().StringArrayVar(&dump.Metrics, "metric", nil, "print only the metric with this `NAME`; may be repeated")
	cmd.Flags().StringVar(&dump.Region, "region", "", "count only the subtrees of the region with this `NAME`")
	deriveFlags(cmd, &derived)
	return cmd
}
