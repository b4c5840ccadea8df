package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/compare"
	"cubist/cube/names"
	"cubist/cube/scaling"
	"cubist/cube/text"
)

func init() { commands = append(commands, modelCommand) }

type modelling struct {
	format, metric, over string
	by, at               []string
	inclusive            bool
	top                  int
	derived              derivation
	runs                 completeness

	study  *scaling.Study
	points []scaling.Point // of at
}

func modelCommand() *cobra.Command {
	var m modelling
	cmd := &cobra.Command{
		Use:   "model PATH...",
		Short: "Fit a scaling formula to each call path, and predict larger runs",
		Long: "Fit a formula to each call path, from runs of at least three and better five sizes.\n" +
			"Parameters are p (processes), t (threads), and the numbers in folder names such as app.p64.size25.r1.",
		Example: "  cubist model runs/lulesh.* --at p=4096\n  cubist model runs/* --over max --at p=1024,size=50 --format json",
		Args:    paths(1, true),
		RunE:    work(func(cmd *cobra.Command, args []string) error { return m.run(cmd.OutOrStdout(), args) }),
	}
	choiceFlag(cmd, &m.format, "format", []string{"text", "json"}, "how to print")
	var scales []string
	for _, scale := range scaling.Scales {
		scales = append(scales, string(scale))
	}
	choiceFlag(cmd, &m.over, "over", scales, "how the processes of a run become one value; elapsed is the mean of their main threads")
	flags := cmd.Flags()
	flags.StringArrayVar(&m.at, "at", nil, "predict this `POINT`, such as p=4096; may be repeated, and the last ranks the paths")
	flags.StringSliceVar(&m.by, "by", nil, "use one or two `PARAMETERS`, which may be fields of the metadata (default: those that vary)")
	flags.StringVar(&m.metric, "metric", "time", "model the metric with this `NAME`")
	flags.BoolVar(&m.inclusive, "inclusive", false, "model each call path with all below it")
	flags.IntVar(&m.top, "top", 15, "print this many call paths as text")
	deriveFlags(cmd, &m.derived)
	m.runs.addFlag(cmd)
	return cmd
}

func (m *modelling) run(out io.Writer, paths []string) error {
	inputs, err := openAll(paths, func(path string) (*cube.Experiment, error) { return m.derived.open(path, m.metric) })
	defer closeAll(inputs)
	if err != nil {
		return err
	}
	if err := m.runs.check(inputs); err != nil {
		return err
	}
	table, err := scaling.Tabulate(inputs, m.metric, compare.Scale(m.over))
	if err != nil {
		return err
	}
	if m.study, err = scaling.NewStudy(table, m.by); err != nil {
		return err
	} else if m.study.Unfit != nil {
		return m.study.Unfit
	}
	if err := m.choosePoints(); err != nil {
		return err
	}
	models := m.study.Rank(m.inclusive, m.points[len(m.points)-1])
	for _, warning := range m.warnings() {
		fmt.Fprintln(os.Stderr, "cubist:", text.Terminal(warning))
	}
	if m.format == "json" {
		return printJSON(out, m.document(models))
	}
	return m.print(out, models)
}

func (m *modelling) warnings() []string {
	return slices.Concat(m.study.Design.Warnings, m.study.Caveats())
}

func (m *modelling) choosePoints() error {
	design := m.study.Design
	if m.at == nil {
		m.at = []string{design.Name(design.Points[len(design.Points)-1])}
	}
	for _, typed := range m.at {
		point, err := design.ParsePoint(typed)
		if err != nil {
			return fmt.Errorf("--at: %w", err)
		}
		m.points = append(m.points, point)
	}
	return nil
}

func (m *modelling) document(models []scaling.Ranked) any {
	type entry struct {
		Metric   string                `json:"metric"`
		Callpath []string              `json:"callpath"`
		Formula  string                `json:"formula"`
		Error    float64               `json:"error"`
		Predict  map[string]float64    `json:"predict"`
		Band     map[string][2]float64 `json:"band"`
	}
	entries := make([]entry, len(models))
	for i, ranked := range models {
		model := ranked.Model
		entries[i] = entry{m.metric, m.study.Tree.Path(ranked.Call), model.Formula(), model.Error, map[string]float64{}, map[string][2]float64{}}
		for k, typed := range m.at {
			at := model.At(m.points[k])
			entries[i].Predict[typed], entries[i].Band[typed] = at.Value, [2]float64{at.Low, at.High}
		}
	}
	return map[string]any{"parameters": m.study.Parameters, "over": m.over, "warnings": m.warnings(), "models": entries}
}

func (m *modelling) print(out io.Writer, models []scaling.Ranked) error {
	unit, over := m.study.Unit, m.over+" over processes"
	if m.study.Over == scaling.Elapsed {
		over = "mean over main threads"
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s: %s, from %d runs at %d points\n\n", text.Terminal(m.metric), over,
		len(m.study.Runs), len(m.study.Design.Points))
	for _, typed := range m.at {
		fmt.Fprintf(table, "%s\t", text.Terminal(typed))
	}
	fmt.Fprintln(table, "Band\tFormula\tError\tCall path")
	shown := models[:max(0, min(m.top, len(models)))]
	for _, ranked := range shown {
		model := ranked.Model
		var at scaling.Prediction
		for _, point := range m.points {
			at = model.At(point)
			fmt.Fprintf(table, "%s\t", text.Readable(at.Value, unit))
		}
		fmt.Fprintf(table, "%s to %s\t%s\t%.0f%%\t%s\n", text.Readable(at.Low, unit), text.Readable(at.High, unit),
			text.Terminal(model.Formula()), 100*model.Error, text.Terminal(names.Path(m.study.Tree.Path(ranked.Call))))
	}
	if len(shown) < len(models) {
		fmt.Fprintf(table, "\nand %s\n", text.Count(len(models)-len(shown), "smaller call path", "smaller call paths"))
	}
	return table.Flush()
}
