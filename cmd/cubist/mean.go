package main

import (
	"github.com/spf13/cobra"

	"cubist/cube/algebra"
)

func init() { commands = append(commands, meanCommand) }

func meanCommand() *cobra.Command {
	return combining(&cobra.Command{
		Use:     "mean A B... -o OUT",
		Short:   "Write the mean of repeated runs",
		Example: "  cubist mean run1 run2 run3 -o typical.cubex",
		Args:    paths(2, true),
	}, algebra.Mean)
}
