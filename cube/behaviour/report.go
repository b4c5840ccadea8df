package behaviour

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"cubist/cube"
	"cubist/cube/names"
	"cubist/cube/text"
)

// A Request is a question in a person's words. Its zero value groups by the main metric: ranks, or the
// threads of the only one.
type Request struct{ Metric, By, Region string }

// A Report is a grouping for the command line and the API.
type Report struct {
	Metric string        `json:"metric"`
	Unit   string        `json:"unit"`
	By     string        `json:"by"`
	Groups []GroupReport `json:"groups"`

	summary string
}

// A GroupReport lists numbers as in "0-2,5".
type GroupReport struct {
	Title     string        `json:"title"`
	Size      int           `json:"size"`
	Ranks     string        `json:"ranks"`
	Locations string        `json:"locations"`
	Nodes     string        `json:"nodes,omitzero"`
	Mean      float64       `json:"mean"`
	Traits    []TraitReport `json:"traits"`
}

// A TraitReport has no value for the others if there are none.
type TraitReport struct {
	Region string   `json:"region"`
	Mean   float64  `json:"mean"`
	Others *float64 `json:"others,omitzero"`
}

// Answer groups the members of an experiment.
func (r Request) Answer(e *cube.Experiment) (*Report, error) {
	var err error
	metric := e.Metrics.Main()
	if r.Metric != "" || metric == cube.None {
		if metric, err = e.Metrics.Lookup(r.Metric); err != nil {
			return nil, err
		}
	}
	q := Question{Members: Ranks(&e.System), Metrics: e.Metrics.Whole(metric)}
	if !slices.Contains([]string{"", "rank", "thread"}, r.By) {
		return nil, fmt.Errorf("groups are by rank or by thread, not by %q", r.By)
	}
	if r.By == "thread" || r.By == "" && q.Members.Len() == 1 {
		q.Members = Threads(&e.System)
	}
	if r.Region != "" {
		if q.Scope.Roots, err = e.CallsOf(r.Region); err != nil {
			return nil, err
		}
	}
	g, err := Find(e, q)
	if err != nil {
		return nil, err
	}
	m := e.Metrics.List[metric]
	report := &Report{Metric: m.Name, Unit: m.Unit, By: q.Members.Noun(), summary: g.Summary()}
	for _, group := range g.Groups {
		entry := GroupReport{
			Title: group.Title, Size: group.Members.Len(), Nodes: group.Hosts, Mean: group.Mean,
			Ranks:     text.Ranges(q.Members.numbers(group.Members, q.Members.Rank), "-", ","),
			Locations: text.Ranges(group.Locations, "-", ","),
		}
		for _, trait := range group.Leading(len(group.Traits)) {
			line := TraitReport{Region: e.Regions[trait.Region].Name, Mean: trait.Mean}
			if len(g.Groups) > 1 {
				line.Others = &trait.Others
			}
			entry.Traits = append(entry.Traits, line)
		}
		report.Groups = append(report.Groups, entry)
	}
	return report, nil
}

// Summary says in a few words what was found.
func (g *Grouping) Summary() string {
	members := g.Members.Count(g.Members.Len())
	switch {
	case len(g.Groups) > 1:
		return fmt.Sprintf("%s in %d groups", members, len(g.Groups))
	case g.Members.Len() == 1:
		return "Only " + members
	case g.Spread < notable:
		return members + " behave alike"
	}
	return fmt.Sprintf("%s in one group, about %.0f%% apart", members, 100*g.Spread)
}

// Print writes the report for people.
func (r *Report) Print(out io.Writer) error {
	buffered := bufio.NewWriter(out)
	w := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', tabwriter.AlignRight)
	readable := func(v float64) text.Quantity { return text.Readable(v, r.Unit) }
	line := func(format string, args ...any) { fmt.Fprintln(w, text.Terminal(fmt.Sprintf(format, args...))) }
	line("%s, by own %s in each function. Values are means per %s.", r.summary, r.Metric, r.By)
	for i, group := range r.Groups {
		title := group.Title
		if group.Nodes != "" {
			title += " (" + group.Nodes + ")"
		}
		fmt.Fprintln(w)
		line("%d. %s: %s, %s in all", i+1, title, text.Count(group.Size, r.By, r.By+"s"), readable(group.Mean))
		for _, t := range group.Traits {
			figure, about := readable(t.Mean), names.Short(t.Region)
			if t.Others != nil {
				about += fmt.Sprintf(" (%s; the others %s)", figure, readable(*t.Others))
				figure = readable(t.Mean - *t.Others).Signed()
			}
			fmt.Fprintf(w, " %s\t in %s\n", text.Terminal(figure.String()), text.Terminal(about))
		}
	}
	return cmp.Or(w.Flush(), buffered.Flush())
}
