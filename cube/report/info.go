package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"cubist/cube"
	"cubist/cube/text"
)

// Size describes how large a run was, as in "64 processes × 4 threads".
func Size(e *cube.Experiment) string {
	groups, largest := e.System.Groups()
	processes, locations := text.Count(groups, "process", "processes"), len(e.System.Locations)
	switch {
	case largest == 1:
		return processes
	case groups*largest == locations:
		return processes + " × " + text.Count(largest, "thread", "threads")
	}
	return processes + ", " + text.Count(locations, "location", "locations")
}

// Facts lists what describes an experiment as a whole.
func Facts(e *cube.Experiment) cube.Attrs {
	called := map[cube.ID]bool{}
	for _, region := range e.Calls.Region {
		called[region] = true
	}
	facts := cube.Attrs{
		{Key: "Producer", Value: cmp.Or(e.Attrs.Get("Creator"), "unknown")},
		{Key: "Format", Value: e.Format},
		{Key: "Metrics", Value: text.Grouped(fmt.Sprint(len(e.Metrics.Visible())))},
		{Key: "Call paths", Value: fmt.Sprintf("%s, %s deep, over %s",
			text.Grouped(fmt.Sprint(e.Calls.Len())), text.Grouped(fmt.Sprint(slices.Max(e.Calls.Depth)+1)),
			text.Count(len(called), "region", "regions"))},
		{Key: "Locations", Value: text.Grouped(fmt.Sprint(len(e.System.Locations))) + " (" + Size(e) + ")"},
	}
	for _, t := range e.Topologies {
		var sizes []string
		for _, d := range t.Dimensions {
			sizes = append(sizes, fmt.Sprint(d.Size))
		}
		grid := strings.TrimSpace(t.Name + " (" + strings.Join(sizes, " × ") + ")")
		facts = append(facts, cube.Attr{Key: "Topology", Value: grid})
	}
	return facts
}

// Info prints an experiment's producer, sizes, metrics with their totals, and run metadata.
func Info(w io.Writer, e *cube.Experiment, file string, bytes int64) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = text.Terminal(cell)
		}
		_, _ = fmt.Fprintln(out, strings.Join(cells, "\t")) // Flush reports the error
	}
	visible := e.Metrics.Visible()
	totals := make([]float64, len(visible))
	for i, id := range visible {
		total, err := e.Select(e.Metrics.Whole(id)).Total()
		if err != nil {
			return err
		}
		totals[i] = total.At(0)
	}
	row("File", fmt.Sprintf("%s (%s)", file, text.Readable(float64(bytes), "bytes")))
	for _, fact := range Facts(e) {
		row(fact.Key, fact.Value)
	}
	row()
	row("Metric", "Total", "Type", "Title")
	for i, id := range visible {
		m := e.Metrics.List[id]
		indent := strings.Repeat("  ", int(e.Metrics.Depth[id]))
		stored := strings.ToLower(string(m.Type) + " " + m.Kind.Name)
		row(indent+m.Name, text.Readable(totals[i], m.Unit).String(), stored, cmp.Or(m.Problem, m.Title))
	}
	if len(e.Attrs) > 0 {
		row()
		row("Metadata")
	}
	for _, attr := range e.Attrs {
		row("  "+attr.Key, attr.Value)
	}
	return out.Flush()
}
