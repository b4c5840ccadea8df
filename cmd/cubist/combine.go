package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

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
		inputs := make([]algebra.Input, len(args))
		var opening errgroup.Group
		opening.SetLimit(4) // parsing an anchor takes memory for a while
		for i, path := range args {
			opening.Go(func() (err error) {
				inputs[i].Name = path
				inputs[i].Experiment, err = load.Open(path)
				return err
			})
		}
		err := opening.Wait()
		for _, in := range inputs {
			if in.Experiment != nil {
				defer in.Close()
			}
		}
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
