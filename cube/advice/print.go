package advice

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"cubist/cube/text"
)

// NoFindings is what to say of a run that has none.
const NoFindings = "No loss of 1% or more was found."

// Percent rounds an efficiency or a severity for reading.
func Percent(share float64) string {
	if share < 0.0095 && share > 0 {
		return percent(share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Stake says how much time a finding is about, and how sure it is.
func (f *Finding) Stake() string {
	return fmt.Sprintf("%s at stake, %s confidence%s", seconds(f.Seconds), f.Confidence, prefixed(": ", f.Doubt))
}

// Print writes the report for a terminal.
func (r *Report) Print(w io.Writer) error {
	var out strings.Builder
	r.printEfficiencies(&out)
	if len(r.Findings) == 0 {
		wrap(&out, "", NoFindings)
		out.WriteByte('\n')
	}
	for _, f := range r.Findings {
		wrap(&out, fmt.Sprintf("%5s  ", Percent(f.Severity)), f.Title)
		const indent = "       "
		wrap(&out, indent, f.Stake())
		wrap(&out, indent+"Try:   ", f.Advice)
		wrap(&out, indent+"Loss:  ", f.Loss.String())
		if f.Cause != nil {
			wrap(&out, indent+"Cause: ", f.Cause.String())
		}
		out.WriteByte('\n')
	}
	for _, remark := range r.Remarks() {
		wrap(&out, "", remark)
	}
	_, err := io.WriteString(w, strings.TrimRight(out.String(), "\n")+"\n")
	return err
}

// Lines says in short how efficient the run was and what its worst losses are, for the end of a measurement.
func (r *Report) Lines() (lines []string) {
	const most = 3
	if parallel, ok := r.Efficiencies.Get("parallel"); ok && r.run.threads.All.Len() > 1 {
		line := "Parallel efficiency " + Percent(parallel)
		if without, ok := r.WithoutStartup.Get("parallel"); ok && Percent(without) != Percent(parallel) {
			line += ", or " + Percent(without) + " without start-up and finalisation"
		}
		lines = append(lines, line+".")
	}
	for _, f := range r.Findings[:min(most, len(r.Findings))] {
		lines = append(lines, fmt.Sprintf("%4s  %s", Percent(f.Severity), f.Title))
	}
	if r.Caveat != "" {
		lines = append(lines, r.Caveat+".")
	}
	return lines
}

func (e *Evidence) String() string { return e.What + " in " + e.Path + prefixed(", on ", e.Who) }

func (r *Report) printEfficiencies(out *strings.Builder) {
	if len(r.Efficiencies) == 0 {
		return
	}
	if r.WithoutStartup != nil {
		fmt.Fprintf(out, "%-22s%6s  %s\n", "", "in all", "without start-up and finalisation")
	}
	for _, e := range r.Efficiencies {
		fmt.Fprintf(out, "%-22s%6s", strings.Repeat("  ", e.Depth)+e.Title, Percent(e.Value))
		if without, ok := r.WithoutStartup.Get(e.Name); ok {
			fmt.Fprintf(out, "%9s", Percent(without))
		}
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
}

// wrap writes a paragraph whose lines hang below the end of a label.
func wrap(out *strings.Builder, label, paragraph string) {
	const width = 100
	out.WriteString(label)
	margin := utf8.RuneCountInString(label)
	column := margin
	for word := range strings.SplitSeq(text.Terminal(paragraph), " ") {
		length := utf8.RuneCountInString(word)
		if column > margin && column+1+length > width {
			out.WriteString("\n" + strings.Repeat(" ", margin))
			column = margin
		} else if column > margin {
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += length
	}
	out.WriteByte('\n')
}
