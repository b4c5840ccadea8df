package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/advice"
	"cubist/cube/load"
	"cubist/cube/report"
	"cubist/cube/text"
)

func init() { commands = append(commands, adviseCommand) }

type advising struct{ format, region string }

func adviseCommand() *cobra.Command {
	var a advising
	cmd := &cobra.Command{
		Use:     "advise PATH",
		Short:   "Say where a run loses time, why, and what to try",
		Example: "  cubist advise run\n  cubist advise run --region solve\n  cubist advise run --format json",
		Args:    paths(1, false),
		RunE:    work(func(cmd *cobra.Command, args []string) error { return a.run(cmd.OutOrStdout(), args[0]) }),
	}
	choiceFlag(cmd, &a.format, "format", []string{"text", "json"}, "how to print")
	cmd.Flags().StringVar(&a.region, "region", "", "rate only the calls of the region with this `NAME`")
	return cmd
}

func (a *advising) run(out io.Writer, path string) error {
	file, err := load.WaitStates.Resolve(path)
	if err != nil {
		return err
	}
	e, err := (&derivation{remap: true}).open(file)
	if err != nil {
		return err
	}
	defer e.Close()
	diagnosis, err := a.diagnose(e)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if a.format == "json" {
		return printJSON(out, diagnosis.Document(file, ""))
	}
	heading := fmt.Sprintf("%s: %s, %s in all", file, report.Size(e), text.Readable(diagnosis.Total, "sec"))
	if a.region != "" {
		heading += "; only " + a.region
	}
	fmt.Fprintf(out, "%s\n\n", text.Terminal(heading))
	if err := diagnosis.Print(out); err != nil || len(diagnosis.Findings) == 0 {
		return err
	}
	_, err = fmt.Fprintf(out, "To see the evidence: cubist serve %s\n", text.Terminal(text.ShellPath(path)))
	return err
}

func (a *advising) diagnose(e *cube.Experiment) (*advice.Report, error) {
	whole, err := advice.Of(e)
	if err != nil || a.region == "" {
		return whole, err
	}
	return whole.Within(a.region)
}
