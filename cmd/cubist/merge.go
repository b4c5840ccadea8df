package main

import (
	"github.com/spf13/cobra"

	"cubist/cube/algebra"
)

func init() { commands = append(commands, mergeCommand) }

func mergeCommand() *cobra.Command {
	return combining(&cobra.Command{
		Use:   "merge A B... -o OUT",
		Short: "Write one profile with the metrics of several runs",
		Long: `Write one profile with the metrics of several runs.

Where several have a value, the last one counts. Nothing is added up.`,
		Example: "  cubist merge cache-counters flop-counters -o all.cubex",
		Args:    paths(2, true),
	}, algebra.Merge)
}
