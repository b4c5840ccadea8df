package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// Axes lists what a dump can have a row for.
var Axes = []string{"metric", "path", "region", "location"}

// A Dump says which values to print.
type Dump struct {
	By      string   // one of Axes
	Format  string   // one of Formats
	Metrics []string // unique names; none means every visible metric
	Region  string   // if set, only the subtrees of this region count
}

// numberWidth fits a float64 with all its digits.
const numberWidth = 23

// Write prints the values at full precision. Except by metric, rows of zeros are left out.
func (d Dump) Write(w io.Writer, e *cube.Experiment) error {
	metrics, err := e.Metrics.Choose(d.Metrics)
	if err != nil {
		return err
	}
	var scope cube.Scope
	if d.Region != "" {
		roots, err := e.CallsOf(d.Region)
		if err != nil {
			return err
		}
		scope.Roots = roots
	}
	width := len("metric")
	for _, id := range metrics {
		width = max(width, len(e.Metrics.List[id].Name))
	}
	p := printer{out: w, format: format(max(0, slices.Index(Formats, d.Format))), e: e, scope: scope}
	columns, printRows := p.axis(d.By)
	p.columns = append([]column{{"metric", -width}}, columns...)
	for _, id := range metrics {
		p.metric = e.Metrics.List[id]
		if err := printRows(cube.Selection{
			Metrics: e.Metrics.Whole(id), Calls: e.Calls.Whole(scope), Locations: e.System.Everywhere(),
		}); err != nil {
			return err
		}
	}
	return p.close()
}

type printer struct {
	sheet
	e      *cube.Experiment
	scope  cube.Scope
	metric *cube.Metric
}

func (p *printer) axis(by string) ([]column, func(cube.Selection) error) {
	value := column{"value", numberWidth}
	values, region := []column{{"inclusive", numberWidth}, {"exclusive", numberWidth}}, []column{{"region", -1}}
	named := slices.Concat(region, values)
	if p.format == tableFormat { // names go last, where their length upsets no other column
		named = slices.Concat(values, region)
	}
	switch by {
	case "metric":
		return []column{value, {"unit", -1}}, p.total
	case "path":
		return append([]column{{"path", 6}, {"parent", 6}}, named...), p.paths()
	case "region":
		return append(named, column{"file", -1}), p.regions(p.e.Flat(p.scope))
	case "location":
		return []column{{"location", 8}, value, {"rank", 6}, {"thread", 6}}, p.locations
	}
	panic(fmt.Sprintf("report: no axis %q", by))
}

func (p *printer) total(selection cube.Selection) error {
	total, err := selection.Total()
	if err != nil {
		return err
	}
	return p.rows(1, func(out *page, _ int) {
		out.text(p.metric.Name)
		out.value(total, 0)
		out.text(p.metric.Unit)
	})
}

func isBlank(v float64) bool { return v == 0 || math.IsNaN(v) }

func (p *printer) named(out *page, name string, depth int, series *cube.Series, inclusive, exclusive cube.ID) {
	if p.format != tableFormat {
		out.text(name)
	}
	out.value(series, inclusive)
	out.value(series, exclusive)
	if p.format == tableFormat {
		out.indented(name, depth)
	}
}

func (p *printer) paths() func(cube.Selection) error {
	calls := &p.e.Calls
	var inScope arrow.Set
	for _, root := range calls.Roots(p.scope) {
		inScope = inScope.Append(root, calls.End[root])
	}
	order := slices.AppendSeq(make([]cube.ID, 0, inScope.Len()), inScope.All())
	if calls.Position != nil {
		slices.SortFunc(order, func(a, b cube.ID) int { return cmp.Compare(calls.Position[a], calls.Position[b]) })
	}
	return func(selection cube.Selection) error {
		series, err := p.e.ByCall(selection)
		if err != nil {
			return err
		}
		numbers := series.Numbers()
		return p.rows(len(order), func(out *page, i int) {
			call := order[i]
			inclusive, exclusive := calls.Slot(call, true), calls.Slot(call, false)
			if !isBlank(numbers[inclusive]) || !isBlank(numbers[exclusive]) {
				out.text(p.metric.Name)
				out.integer(calls.PositionOf(call))
				out.integer(calls.PositionOf(calls.Parent[call]))
				p.named(out, p.e.Regions[calls.Region[call]].Name, int(calls.Depth[call]), series, inclusive, exclusive)
			}
		})
	}
}

func (p *printer) regions(flat *cube.Flat) func(cube.Selection) error {
	return func(selection cube.Selection) error {
		byCall, err := p.e.ByCall(selection)
		if err != nil {
			return err
		}
		series := flat.Of(byCall)
		return p.rows(len(p.e.Regions), func(out *page, id int) {
			inclusive := cube.FlatItem(cube.ID(id), cube.FlatInclusive)
			exclusive := cube.FlatItem(cube.ID(id), cube.FlatExclusive)
			if flat.Called[id] && (!isBlank(series.At(inclusive)) || !isBlank(series.At(exclusive))) {
				out.text(p.metric.Name)
				p.named(out, p.e.Regions[id].Name, 0, series, inclusive, exclusive)
				out.text(p.e.Regions[id].File)
			}
		})
	}
}

func (p *printer) locations(selection cube.Selection) error {
	series, err := p.e.ByLocation(selection)
	if err != nil {
		return err
	}
	system, numbers := &p.e.System, series.Numbers()
	return p.rows(len(numbers), func(out *page, id int) {
		if !isBlank(numbers[id]) {
			out.text(p.metric.Name)
			out.integer(int32(id))
			out.value(series, cube.ID(id))
			out.integer(system.Nodes[system.Locations[id].Group].Rank)
			out.integer(system.Locations[id].Rank)
		}
	})
}
