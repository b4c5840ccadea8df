package score

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/tabwriter"

	"cubist/cube/names"
	"cubist/cube/text"
	"cubist/measure/filter"
)

// Print writes the totals, the types and the largest regions: all of those for a limit of 0. The filter may be nil.
func (s *Score) Print(w io.Writer, f *filter.Filter, limit int) error {
	var out bytes.Buffer
	if err := s.printTotal(&out, "Unfiltered:", s.Total, nil); err != nil {
		return err
	}
	if f != nil {
		if err := s.printTotal(&out, "Filtered:", s.under(f), f); err != nil {
			return err
		}
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\ntype\ttrace\tcost\tvisits\ttime\tshare\tper visit\t  region")
	for _, group := range s.byType() {
		s.printRow(table, group.Type, group.Amounts, "all")
	}
	shown := s.Rows[:min(len(s.Rows), cmp.Or(limit, len(s.Rows)))]
	fmt.Fprintln(table, "\t\t\t\t\t\t\t")
	for _, row := range shown {
		name := names.Short(row.Name)
		if f.Excludes(row.Region) {
			name += "  (filtered)"
		}
		s.printRow(table, row.Type, row.Amounts, name)
	}
	_ = table.Flush() // into memory
	if rest := len(s.Rows) - len(shown); rest > 0 {
		fmt.Fprintf(&out, "and %s; --regions 0 lists all\n", text.Count(rest, "more region", "more regions"))
	}
	for line := range bytes.Lines(out.Bytes()) {
		if _, err := fmt.Fprintf(w, "%s\n", bytes.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

// under returns the totals that a run with a filter would have.
func (s *Score) under(f *filter.Filter) (total Amounts) {
	for _, row := range s.Rows {
		if f.Excludes(row.Region) {
			row.Amounts = Amounts{Seconds: row.Seconds, Cost: filteredCost(row)}
		}
		total.add(row.Amounts)
	}
	return total
}

func (s *Score) byType() (groups []Row) {
	for _, row := range s.Rows {
		at := slices.IndexFunc(groups, func(group Row) bool { return group.Type == row.Type })
		if at < 0 {
			at, groups = len(groups), append(groups, Row{Type: row.Type})
		}
		groups[at].add(row.Amounts)
	}
	slices.SortStableFunc(groups, func(a, b Row) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return groups
}

func (s *Score) printTotal(w *bytes.Buffer, title string, total Amounts, f *filter.Filter) error {
	largest, err := s.LargestProcess(f)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%-11s %s visits; measuring adds about %s (%s); ",
		title, whole(total.Visits), text.Readable(total.Cost, "sec"), s.share(total.Cost))
	fmt.Fprintf(w, "a trace takes %s, at most %s in one process\n",
		text.Readable(total.Bytes, "bytes"), text.Readable(largest, "bytes"))
	return nil
}

func (s *Score) printRow(w io.Writer, kind string, a Amounts, name string) {
	each := text.Dash
	if a.Visits > 0 {
		each = text.Readable(a.Seconds/a.Visits, "sec").String()
	}
	fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t  %s\n", text.Terminal(kind), text.Readable(a.Bytes, "bytes"),
		text.Readable(a.Cost, "sec"), whole(a.Visits), text.Readable(a.Seconds, "sec"), s.share(a.Seconds), each,
		text.Terminal(name))
}

func (s *Score) share(seconds float64) string {
	if s.Total.Seconds == 0 {
		return text.Dash
	}
	return text.Percent(100 * seconds / s.Total.Seconds).String()
}

func whole(v float64) string { return text.Grouped(strconv.FormatFloat(v, 'f', 0, 64)) }
