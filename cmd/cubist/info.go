package main

import (
	"github.com/spf13/cobra"

	"cubist/cube/load"
	"cubist/cube/report"
)

func init() { commands = append(commands, infoCommand) }

func infoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "info PATH",
		Short:   "Print a profile's producer, sizes, metrics and run metadata",
		Example: "  cubist info run/profile.cubex",
		Args:    paths(1, false),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			file, err := load.Profile.Resolve(args[0])
			if err != nil {
				return err
			}
			e, err := load.Open(file)
			if err != nil {
				return err
			}
			defer e.Close()
			size, err := load.Size(file)
			if err != nil {
				return err
			}
			return report.Info(cmd.OutOrStdout(), e, file, size)
		}),
	}
}
