package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/load"
	"cubist/cube/remap"
)

func init() { commands = append(commands, remapCommand) }

func remapCommand() *cobra.Command {
	var out destination
	var specFile string
	var evaluate bool
	var derived derivation
	cmd := &cobra.Command{
		Use:   "remap PATH -o FILE",
		Short: "Write a profile with its time broken down into computation, MPI, OpenMP and more",
		Long: `Write a profile with the metric hierarchy that the browser and dump --remap build on demand.
It follows the specification in the profile, or a standard hierarchy if there is none.`,
		Example: `  cubist remap run -o summary.cubex
  cubist remap run --evaluate -o numbers.cubex`,
		Args: paths(1, false),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			stored, err := load.Open(args[0])
			if err != nil {
				return err
			}
			defer stored.Close()
			e, err := remapBy(stored, args[0], specFile)
			if err != nil {
				return err
			}
			if e == stored {
				cmd.PrintErrln("cubist: the metrics stay as they are; they are remapped already, or have no time to break down")
			}
			if e, err = cubepl.Define(e, derived.defined...); err != nil {
				return err
			}
			warnOfProblems(e)
			if e, err = remap.Storable(e, evaluate); err != nil {
				return err
			}
			return out.writeProfile(e)
		}),
	}
	profileFlags(cmd, &out)
	defineFlag(cmd, &derived)
	cmd.Flags().StringVar(&specFile, "spec", "", "follow the remapping specification in this `FILE`")
	cmd.Flags().BoolVar(&evaluate, "evaluate", false, "store numbers in place of formulas, for readers without CubePL")
	return cmd
}

// remapBy follows the specification in a file, or without one the profile's own.
func remapBy(stored *cube.Experiment, path, specFile string) (e *cube.Experiment, err error) {
	if specFile == "" {
		e, err = remap.Apply(stored)
	} else if text, readErr := os.ReadFile(specFile); readErr != nil {
		return nil, load.Plain(readErr)
	} else {
		e, err = remap.ApplySpec(stored, string(text))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(specFile, path), err)
	}
	return e, nil
}
