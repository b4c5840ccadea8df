package main

import (
	"io"

	"github.com/spf13/cobra"

	"cubist/cube/export"
)

func init() { commands = append(commands, exportCommand) }

func exportCommand() *cobra.Command {
	var to destination
	var derived derivation
	var format export.Format
	var options export.Options
	cmd := &cobra.Command{
		Use:   "export PATH -o FILE",
		Short: "Convert a profile for other tools",
		Long: `Convert a profile to the format that the extension of FILE names:

  .cubex                 a CUBE profile
  .parquet .arrow .csv   a table with a row for each metric, call path and location
  .pb.gz                 a pprof profile, summed over locations
  .folded                folded stacks of one metric, time by default, for flame graph tools`,
		Example: `  cubist export run -o run.parquet
  cubist export run --remap --metric mpi -o mpi.folded
  cubist export tau-run -o run.cubex`,
		Args: cobra.MatchAll(paths(1, false), func(*cobra.Command, []string) (err error) {
			if to.path != "" {
				format, err = export.FormatOf(to.path)
			}
			return err
		}),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			e, err := derived.open(args[0])
			if err != nil {
				return err
			}
			defer e.Close()
			return to.write(func(w io.Writer) error { return export.Write(cmd.Context(), w, e, format, options) })
		}),
	}
	outputFlags(cmd, &to)
	cmd.Flags().StringArrayVar(&options.Metrics, "metric", nil,
		"write only the metric with this `NAME`; may be repeated")
	deriveFlags(cmd, &derived)
	return cmd
}
