package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/load"
	"cubist/cube/text"
)

// combining completes a command that makes one profile of several, and says how much of each matched.
func combining(
	cmd *cobra.Command, combine func(...algebra.Input) (*cube.Experiment, []algebra.Match, error),
) *cobra.Command {
	var out destination
	profileFlags(cmd, &out)
	cmd.RunE = work(func(cmd *cobra.Command, args []string) error {
		inputs, err := openAll(args, load.Open)
		defer closeAll(inputs)
		if err != nil {
			return err
		}
		result, matches, err := combine(inputs...)
		if err != nil {
			return err
		}
		for _, match := range matches {
			fmt.Fprintln(cmd.ErrOrStderr(), text.Terminal(match.String()))
		}
		return out.writeProfile(result)
	})
	return cmd
}
