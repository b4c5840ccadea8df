package main

import (
	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/algebra"
)

func init() { commands = append(commands, diffCommand) }

func diffCommand() *cobra.Command {
	return combining(&cobra.Command{
		Use:     "diff A B -o OUT",
		Short:   "Write the profile A minus B",
		Example: "  cubist diff after before -o change.cubex",
		Args:    paths(2, false),
	}, func(inputs ...algebra.Input) (*cube.Experiment, []algebra.Match, error) {
		return algebra.Diff(inputs[0], inputs[1])
	})
}
