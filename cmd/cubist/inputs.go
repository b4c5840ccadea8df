package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/pieces"
)

// openAll opens several profiles. The caller closes them with closeAll, also after a failure.
func openAll(paths []string, open func(path string) (*cube.Experiment, error)) ([]algebra.Input, error) {
	inputs := make([]algebra.Input, len(paths))
	var opening errgroup.Group
	opening.SetLimit(4) // parsing an anchor takes memory for a while
	for i, path := range paths {
		opening.Go(func() (err error) {
			inputs[i].Name = path
			inputs[i].Experiment, err = open(path)
			return err
		})
	}
	return inputs, opening.Wait()
}

func closeAll(inputs []algebra.Input) {
	for _, in := range inputs {
		if in.Experiment != nil {
			_ = in.Close() // it was only read
		}
	}
}

// completeness keeps a run that crashed from passing for a fast one.
type completeness struct{ waived bool }

func (c *completeness) addFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.waived, "allow-incomplete", false, "accept runs that crashed or are still going")
}

func (c *completeness) check(inputs []algebra.Input) error {
	for _, in := range inputs {
		if reason := in.Attrs.Get(pieces.IncompleteKey); reason != "" && !c.waived {
			return fmt.Errorf("%s is incomplete: %s; to use it all the same, add --allow-incomplete", in.Name, reason)
		}
	}
	return nil
}
