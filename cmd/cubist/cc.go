package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"cubist/measure/compile"
)

func init() { commands = append(commands, ccCommand, wrapCommand) }

func instrumentFlags(cmd *cobra.Command, o *compile.Options) {
	cmd.Flags().BoolVar(&o.NoFunctions, "no-functions", false, "instrument only the regions that the source marks")
}

func ccCommand() *cobra.Command {
	var o compile.Options
	cmd := &cobra.Command{
		Use:     "cc [flags] COMPILER [ARG…]",
		Short:   "Compile or link with function instrumentation",
		Example: "  cubist cc gfortran -O2 app.f90 -o app\n  make CC=\"cubist cc mpicc\"",
		Args:    cobra.MinimumNArgs(1),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			return compile.Run(cmd.Context(), args, o, cmd.ErrOrStderr())
		}),
	}
	cmd.Flags().SetInterspersed(false)
	instrumentFlags(cmd, &o)
	return cmd
}

func wrapCommand() *cobra.Command {
	var dir string
	var o compile.Options
	cmd := &cobra.Command{
		Use:     "wrap COMPILER…",
		Short:   "Write one-word commands for 'cubist cc COMPILER', and print their paths",
		Example: "  cmake -DCMAKE_C_COMPILER=$(cubist wrap mpicc) ..\n  cubist wrap -o ~/bin mpicc mpicxx mpifort",
		Args:    cobra.MinimumNArgs(1),
		RunE: work(func(cmd *cobra.Command, compilers []string) error {
			for _, compiler := range compilers {
				path, err := compile.Wrap(dir, compiler, o)
				if err != nil {
					return err
				}
				fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return nil
		}),
	}
	cmd.Flags().StringVarP(&dir, "output", "o", ".", "write cubist-COMPILER into this `DIR`")
	instrumentFlags(cmd, &o)
	return cmd
}
