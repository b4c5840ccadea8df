package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cubist/cube/algebra"
	"cubist/cube/load"
	"cubist/cube/text"
)

func init() { commands = append(commands, cutCommand) }

func cutCommand() *cobra.Command {
	var cut algebra.Cut
	var out destination
	cmd := &cobra.Command{
		Use:   "cut PATH [--root REGION] [--prune REGION] [--ranks LIST] -o OUT",
		Short: "Write a part of a profile",
		Example: `  cubist cut run --root solve --prune write_checkpoint -o solver.cubex
  cubist cut run --ranks 0-15,64 -o few.cubex`,
		Args: cobra.MatchAll(paths(1, false), func(*cobra.Command, []string) error {
			if len(cut.Roots)+len(cut.Prune)+len(cut.Ranks) == 0 {
				return errors.New("say what to cut with --root, --prune or --ranks")
			}
			return nil
		}),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			e, err := load.Open(args[0])
			if err != nil {
				return err
			}
			defer e.Close()
			result, err := cut.Apply(algebra.Input{Name: args[0], Experiment: e})
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: kept %s of %s and %s of %s\n", text.Terminal(args[0]),
				text.Whole(int(result.Calls.Len())), text.Count(int(e.Calls.Len()), "call path", "call paths"),
				text.Whole(len(result.System.Locations)), text.Count(len(e.System.Locations), "location", "locations"))
			return out.writeProfile(result)
		}),
	}
	profileFlags(cmd, &out)
	flags := cmd.Flags()
	flags.StringArrayVarP(&cut.Roots, "root", "r", nil, "keep only the subtrees of this `REGION`; may be repeated")
	flags.StringArrayVarP(&cut.Prune, "prune", "p", nil, "add this `REGION` to its callers' own work; may be repeated")
	flags.Func("ranks", "keep only the processes in this `LIST`, such as 0-3,8", func(list string) error {
		ranks, err := algebra.ParseRanks(list)
		cut.Ranks = cut.Ranks.Union(ranks)
		return err
	})
	return cmd
}
