package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/export"
	"cubist/cube/load"
	"cubist/cube/redact"
	"cubist/server"
	"cubist/server/sources"
)

func init() { commands = append(commands, exportCommand) }

type exportOptions struct {
	export.Options
	to         destination
	derived    derivation
	format     export.Format
	revealed   []string
	reveal     redact.Reveal
	sourceDirs []string
}

func exportCommand() *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export PATH -o FILE",
		Short: "Convert a profile for other tools, or into a page to send",
		Long: `Convert a profile to the format that the extension of FILE names:

  .html                  one page of the main views, which needs no server
  .cubex                 a CUBE profile
  .parquet .arrow .csv   a table with a row for each metric, call path and location
  .pb.gz                 a pprof profile, summed over locations
  .folded                folded stacks of one metric, time by default, for flame graph tools

A page leaves out source text, command lines and home directories unless you ask for them.`,
		Example: `  cubist export run -o report.html
  cubist export run -o run.parquet
  cubist export run --remap --metric mpi -o mpi.folded
  cubist export tau-run -o run.cubex`,
		Args: cobra.MatchAll(paths(1, false), func(*cobra.Command, []string) error { return o.check() }),
		RunE: work(func(cmd *cobra.Command, args []string) error { return o.export(cmd.Context(), args[0]) }),
	}
	outputFlags(cmd, &o.to)
	cmd.Flags().StringArrayVar(&o.Metrics, "metric", nil,
		"write only the metric with this `NAME`; may be repeated, except for a page, which selects it")
	cmd.Flags().StringSliceVar(&o.revealed, "reveal", nil, "leave `WHAT` in a page: commands, homes or both")
	cmd.Flags().StringArrayVar(&o.sourceDirs, "source", nil,
		"put source text from under `DIR` in a page; may be repeated")
	deriveFlags(cmd, &o.derived)
	return cmd
}

func (o *exportOptions) check() (err error) {
	switch {
	case o.to.path == "":
	case !o.to.isPage() && len(o.revealed)+len(o.sourceDirs) > 0:
		return errors.New("--reveal and --source are for .html; the other formats leave nothing out")
	case !o.to.isPage():
		if o.format, err = export.FormatOf(o.to.path); err != nil {
			return fmt.Errorf("%w, .html", err)
		}
	case len(o.Metrics) > 1:
		return errors.New("a page selects one metric")
	default:
		if o.reveal, err = redact.Parse(o.revealed...); o.reveal.Source && len(o.sourceDirs) == 0 {
			return errors.New("say where the source text is with --source DIR")
		}
		o.reveal.Source = len(o.sourceDirs) > 0
	}
	return err
}

func (o *exportOptions) export(ctx context.Context, path string) error {
	needed := o.Metrics
	if o.to.isPage() {
		needed = nil // a page remaps by itself
	}
	e, err := o.derived.open(path, needed...)
	if err != nil {
		return err
	}
	defer e.Close()
	if o.to.isPage() {
		return o.writePage(ctx, path, e)
	}
	return o.to.write(func(w io.Writer) error { return export.Write(ctx, w, e, o.format, o.Options) })
}

func (o *exportOptions) writePage(ctx context.Context, path string, e *cube.Experiment) error {
	finder, err := sources.New(o.sourceDirs...)
	if err != nil {
		return err
	}
	defer finder.Close()
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	folder, title := filepath.Split(o.reveal.Text(path))
	if slices.Contains(load.Profile, title) {
		title = filepath.Base(folder) + " · " + title
	}
	page := server.Page{Title: title, Experiment: e, Metric: strings.Join(o.Metrics, ""), Reveal: o.reveal, Sources: finder}
	return o.to.write(func(w io.Writer) error { return page.Write(ctx, w) })
}
