package explore

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"cubist/cube"
	"cubist/cube/stats"
	"cubist/cube/text"
	"cubist/views/glossary"
	"cubist/views/view"
)

const footerDigits = 12

// A Footer describes what a pane selects.
type Footer struct {
	Title, Aside string
	Total        Reading
	Sides        string // the two totals that a difference is of
	Text         string
	Link         string // documentation
	Timeline     Link   // to what the panes show, there
	Next         Filter // a step that the text suggests
}

func (s *Session) footer(axis view.Axis) (f Footer) {
	t := s.tree(axis)
	selected := t.selected()
	if total := s.total(axis, false); total.series != nil {
		g := s.absoluteGauge(axis, plain)
		g.exact = true
		f.Total = g.read(max(0, s.current(axis)), total)
		if strings.Contains(f.Total.Exact, ".") {
			// Each pane adds in its own order, so the digits past these would differ from footer to footer.
			f.Total.Number = text.Grouped(strconv.FormatFloat(total.number(), 'g', footerDigits, 64))
		}
		if axis == view.Metrics {
			f.Total.Unit = text.Symbol(s.unit(0))
		}
		if s.c != nil {
			f.Total.Quantity, f.Sides = f.Total.Signed(), s.describePair(pairOf(total), s.unit(0))
		}
	}
	if f.Total.Number != "0" {
		f.Timeline = s.timelineLink(axis)
	}
	switch {
	case axis == view.System:
		s.describeLocations(&f)
	case selected.Len() > 1:
		f.Title, f.Text = text.Count(selected.Len(), "row", "rows")+" selected", "Their values are combined, and nothing counts twice."
		if axis == view.Metrics && t.root(selected[0].From) != t.root(selected[len(selected)-1].To-1) {
			f.Text = "They come from different roots, so their sum may count the same thing twice."
		}
	case selected == nil:
		f.Title, f.Text = "Whole program", "Select a row to narrow the panes to the right."
	case axis == view.Metrics:
		s.describeMetric(&f, selected[0].From)
	default:
		id := selected[0].From
		f.Title, f.Aside, f.Text = t.name(id), "inclusive", place(&s.e.Regions[s.regionAt(id)])
		if t.expanded(id) {
			f.Aside = "exclusive"
		} else if !t.isBranch(id) {
			f.Aside = ""
		}
		if t.detail(id) != f.Title {
			f.Text = strings.TrimSpace(f.Text + "  " + t.detail(id))
		}
	}
	return f
}

func (s *Session) describeMetric(f *Footer, id cube.ID) {
	m := s.e.Metrics.List[id]
	sentence, _ := glossary.Explain(m.Name)
	if s.isOwnMetric(id) {
		sentence = ""
	}
	if m.Formula.Expression != "" && sentence == "" && m.Description == "" {
		sentence = "Computed as " + strings.TrimSpace(m.Formula.Expression)
	}
	f.Title, f.Text = m.Title, cmp.Or(m.Problem, sentence, m.Description, "The profile does not describe this metric.")
	if s.tree(view.Metrics).expanded(id) {
		f.Aside = "without the metrics below it"
	}
	for _, mirror := range append([]string{""}, s.e.Mirrors...) {
		link := strings.Replace(m.URL, "@mirror@", mirror, 1)
		if strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://") {
			f.Link = link
			break
		}
	}
}

func (s *Session) describeLocations(f *Footer) {
	t, system := s.tree(view.System), &s.e.System
	switch selected, locations := t.selected(), s.selectedLocations(); {
	case selected.Len() == 1 && s.picked() == nil:
		f.Title = t.detail(selected[0].From)
	case locations.Len() == 1:
		f.Title = system.LocationName(locations[0].From)
	case selected != nil || locations != nil:
		f.Title = text.Count(locations.Len(), "location", "locations") + " selected"
	default:
		f.Title = text.Count(len(system.Locations), "location", "locations")
	}
	switch spread, span := s.locationSummary(plain), s.locationSpan(s.pair()); {
	case span.Count > 0 && span.Min == 0 && span.Max == 0:
		s.explainZeros(f)
	case spread.Count > 1:
		readable := func(v float64) string { return s.absoluteGauge(view.System, plain).format(0, v) }
		f.Text = fmt.Sprintf("min %s · mean %s · max %s", readable(spread.Min), readable(spread.Mean), readable(spread.Max))
		if s.c != nil {
			which := either(spread.Count < len(system.Locations), "Those on both sides", "Locations")
			f.Text = fmt.Sprintf("%s changed by %s to %s, most", which, readable(spread.Min), readable(spread.Max))
		}
		if spread.Max > spread.Min {
			f.Next = Filter{Text: "on " + system.LocationName(s.highest(spread)), Command: "highest"}
		} else if s.c != nil {
			f.Text = "Each location changed by " + readable(spread.Max)
		}
	}
}

// highest returns the location that stands out in a summary of all.
func (s *Session) highest(spread stats.Summary) cube.ID {
	if s.c != nil && -spread.Min > spread.Max {
		return cube.ID(spread.Lowest)
	}
	return cube.ID(spread.Highest)
}

// explainZeros says which selection leaves nothing for the locations, since that puzzles a newcomer.
func (s *Session) explainZeros(f *Footer) {
	id, metrics := s.metric(), s.tree(view.Metrics)
	switch {
	case metrics.expanded(id) && metrics.value(id, true).size(s.pair()) == 0:
		f.Text = metrics.name(id) + " is expanded, and all of it is in the metrics below it. Select one, or collapse it."
	case s.tree(view.Calls).selected() != nil && s.view.Position(view.Calls) < s.view.Position(view.System):
		f.Text = "The selected calls have none of this metric."
		f.Next = Filter{Text: "Select the whole program", Command: "whole-program"}
	}
}

func (s *Session) filters(axis view.Axis) (filters []Filter) {
	v, tab := &s.view, s.view.Panes[axis].Tab
	add := func(inForce bool, text, command string) {
		if inForce {
			filters = append(filters, Filter{Text: text, Command: command})
		}
	}
	switch axis {
	case view.Metrics:
		add(v.During != view.Interval{}, "During "+v.During.Title(), "whole-run")
		add(v.Stored, "As stored", "stored")
		add(v.Zeros && !v.Stored, "With zero metrics", "zeros")
	case view.Calls:
		if v.Roots.Len() == 1 {
			add(true, "Root: "+s.callName(v.Roots[0].From), "unroot")
		}
		add(v.Roots.Len() > 1, text.Count(v.Roots.Len(), "root", "roots"), "unroot")
		add(v.Pruned != nil, text.Count(v.Pruned.Len(), "call", "calls")+" pruned", "unprune")
		hidden := "Below %g%% hidden"
		if s.c != nil && !v.Linked {
			hidden = "Changes below %g%% of the largest hidden"
		}
		add(v.Threshold > 0, fmt.Sprintf(hidden, v.Threshold), "threshold")
		add(tab == FlameTab && v.FlameZoom != cube.None, "Zoomed", "unzoom")
	case view.System:
		add(tab == HeatMapTab && v.MapZoom != nil, "Zoomed", "unzoom")
	}
	return filters
}
