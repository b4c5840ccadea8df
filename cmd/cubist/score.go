package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"cubist/cube/text"
	"cubist/measure/filter"
	"cubist/measure/score"
)

func init() { commands = append(commands, scoreCommand) }

type scoring struct {
	filter  string
	written destination
	regions uint16
}

func scoreCommand() *cobra.Command {
	var s scoring
	cmd := &cobra.Command{
		Use:     "score PATH",
		Short:   "Estimate measurement cost and trace size by region, and write a filter",
		Example: "  cubist score run\n  cubist score run -o app.filter\n  cubist score run --filter app.filter",
		Args:    paths(1, false),
		RunE:    work(func(cmd *cobra.Command, args []string) error { return s.run(cmd, args[0]) }),
	}
	cmd.Flags().StringVar(&s.filter, "filter", "", "show the effect of this filter `FILE`")
	cmd.Flags().StringVarP(&s.written.path, "output", "o", "", "write a filter of hot tiny functions to this `FILE`")
	cmd.Flags().BoolVar(&s.written.force, "force", false, "replace the output file if it exists")
	cmd.Flags().Uint16Var(&s.regions, "regions", 20, "list the `N` largest regions, or all for 0")
	cmd.MarkFlagsMutuallyExclusive("filter", "output")
	return cmd
}

func (s *scoring) run(cmd *cobra.Command, path string) error {
	e, err := new(derivation).open(path)
	if err != nil {
		return err
	}
	defer e.Close()
	scored, err := score.Of(e)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var f *filter.Filter
	if s.filter != "" {
		f, _, err = filter.Read(s.filter)
	} else if s.written.path != "" {
		f, err = s.writeFilter(scored, cmd.ErrOrStderr())
	}
	if err != nil {
		return err
	}
	return scored.Print(cmd.OutOrStdout(), f, int(s.regions))
}

func (s *scoring) writeFilter(scored *score.Score, messages io.Writer) (*filter.Filter, error) {
	regions := scored.Suggestion()
	rules := filter.Excluding(regions)
	if err := s.written.write(func(w io.Writer) error {
		_, err := io.WriteString(w, rules)
		return err
	}); err != nil {
		return nil, err
	}
	fmt.Fprintf(messages, "cubist: %s excludes %s\n", text.Terminal(s.written.path),
		text.Count(len(regions), "region", "regions"))
	return filter.Parse(rules)
}
