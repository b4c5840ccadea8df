package main

import (
	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/algebra"
)

func init() { commands = append(commands, meanCommand) }

func meanCommand() *cobra.Command {
	var runs completeness
	cmd := combining(&cobra.Command{
		Use:     "mean A B... -o OUT",
		Short:   "Write the mean of repeated runs",
		Example: "  cubist mean run1 run2 run3 -o typical.cubex",
		Args:    paths(2, true),
	}, func(inputs ...algebra.Input) (*cube.Experiment, []algebra.Match, error) {
		if err := runs.check(inputs); err != nil {
			return nil, nil, err
		}
		return algebra.Mean(inputs...)
	})
	runs.addFlag(cmd)
	return cmd
}
