package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"cubist/cube/text"
	"cubist/views/chart"
)

// Chart returns the runs as dots, with a line at each level and a mark at each step.
func (t *Trends) Chart() *chart.Chart {
	p := chart.Plot{Name: "trend", Title: "Time", Subtitle: "Of each run’s longest thread", X: t.axis()}
	low, high := math.Inf(1), 0.0
	for _, h := range t.Shown {
		series := chart.Series{}
		if len(t.Histories) > 1 {
			series.Name = h.Size
		} else {
			p.Subtitle += ", on " + h.Size
		}
		for _, run := range h.Runs {
			low, high = min(low, run.Seconds), max(high, run.Seconds)
			series.Dots = append(series.Dots, t.dot(run, chart.Measured, Seconds(run.Seconds)))
		}
		for _, run := range h.Others {
			series.Dots = append(series.Dots, t.dot(run, chart.Missing, run.LeftOut))
		}
		if len(h.Runs) > 1 {
			series.Lines = []chart.Line{t.levels(h)}
		}
		for _, step := range h.steps() {
			p.Events = append(p.Events, chart.Event{
				X: t.between(step.Last, step.First), Worse: step.Change > 0, Label: step.Signed(), URL: t.Home + step.Compare,
				Tip: fmt.Sprintf("From %s to %s since %s\nClick to compare the runs on both sides", Seconds(step.Before), Seconds(step.After), step.Since()),
			})
		}
		p.Series = append(p.Series, series)
	}
	// The room below the fastest run keeps noise from looking like change, and has the crosses.
	if p.Y = chart.Linear(max(0, min(low, high)-0.15*high), 1.05*high, "s"); high > 3*wideRange*low {
		p.Y = chart.Logarithmic(low/2, high, 10, "s")
	}
	return p.Draw(t.chartWidth(1), chartHeight+70)
}

func (t *Trends) between(a, b Run) float64 { return (t.places[a.ID] + t.places[b.ID]) / 2 }

func (t *Trends) dot(run Run, kind chart.Kind, value string) chart.Dot {
	tip := value + "\n" + run.Title + "\n" + strings.TrimSuffix(run.When()+" · "+run.ShortCommit(), " · ")
	return chart.Dot{X: t.places[run.ID], Y: run.Seconds, Kind: kind, Tip: tip, URL: t.URL(run)}
}

func (t *Trends) levels(h *History) chart.Line {
	line, last := chart.Line{Kind: chart.Curve}, len(h.Runs)-1
	for _, level := range h.Levels {
		for _, at := range []int{level.From, level.To} {
			line.Through = append(line.Through, chart.XY{X: t.between(h.Runs[max(0, at-1)], h.Runs[min(at, last)]), Y: level.Median})
		}
	}
	return line
}

func (t *Trends) axis() chart.Axis {
	runs := t.Listing()
	first, last := runs[len(runs)-1], runs[0]
	if !t.ByCommit {
		a := chart.Dates(first.Date, last.Date)
		a.Title = "date"
		return a
	}
	a := chart.Axis{Title: "commit, in the order of their first runs", Low: t.places[first.ID], High: t.places[last.ID]}
	var stepped []Run
	for _, step := range t.Steps {
		stepped = append(stepped, step.First)
	}
	for _, run := range slices.Concat(stepped, runs) {
		a.Ticks = append(a.Ticks, chart.Tick{At: t.places[run.ID], Label: cmp.Or(run.ShortCommit(), text.Dash)})
	}
	return a
}
