package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"cubist/cube/text"
	"cubist/measure/papi"
)

func init() { commands = append(commands, countersCommand) }

func countersCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "counters [WORD]",
		Short:   "List this machine's PAPI events, for run --papi",
		Example: "  cubist counters\n  srun -n 1 cubist counters cache",
		Args:    cobra.MaximumNArgs(1),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			events, err := papi.Events()
			if err != nil {
				return err
			}
			if len(events) == 0 {
				return errors.New("PAPI offers no events on this machine; papi_component_avail says why")
			}
			word := strings.Join(args, "")
			events = slices.DeleteFunc(events, func(e papi.Event) bool {
				return !strings.Contains(strings.ToLower(e.Name+" "+e.Description), strings.ToLower(word))
			})
			if len(events) == 0 {
				return fmt.Errorf("no event mentions %q", word)
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, e := range events {
				fmt.Fprintf(table, "%s\t%s\n", text.Cell(e.Name), text.Cell(e.Description))
			}
			return table.Flush()
		}),
	}
}
