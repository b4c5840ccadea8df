package explore

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/behaviour"
	"cubist/cube/stats"
	"cubist/cube/text"
	"cubist/views/picture"
	"cubist/views/view"
)

// The calls that the quantity across a scatter plot can be of.
const ownValue, inclusiveValue, selectedValue, programValue = "own", "inclusive", "selection", "program"

// offeredCalls is how many of the largest call paths the list has. Any other comes into it by being selected.
const offeredCalls = 15

// parseAcross reads a choice such as "own:7".
func parseAcross(metric, choice string) view.Quantity {
	of, number, _ := strings.Cut(choice, ":")
	q := view.Quantity{Metric: metric, Of: of}
	if call, err := strconv.ParseUint(number, 10, 30); err == nil {
		q.Call = arrow.SetOf(cube.ID(call))
	}
	return q
}

func acrossChoice(of string, call cube.ID) string { return fmt.Sprint(of, ":", call) }

// acrossMetric returns the metric that runs across, with its title and unit.
func (s *Session) acrossMetric() (metrics []cube.MetricTerm, title, unit string) {
	id := s.e.Metrics.Find(s.view.Across.Metric)
	if id == cube.None {
		return s.context(view.System).Metrics, s.metricTitle(), s.unit(0)
	}
	return s.e.Metrics.Whole(id), s.e.Metrics.List[id].Title, s.e.Metrics.List[id].Unit
}

// acrossCalls returns the calls that run across, and the choice that stands for them. Unless the viewer has chosen,
// another metric is shown in the selected calls, and the same one in the largest call that is not selected.
func (s *Session) acrossCalls() (calls []arrow.Term, title, choice string) {
	q := s.view.Across
	if (q.Of == ownValue || q.Of == inclusiveValue) && q.Call != nil {
		call := q.Call[0].From
		return []arrow.Term{s.e.Calls.Term(call, q.Of == inclusiveValue)}, s.valueName(call, q.Of), acrossChoice(q.Of, call)
	}
	selection := s.context(view.System)
	if q.Of == selectedValue || q.Of != programValue && q.Metric != "" {
		return selection.Calls, s.callsTitle(), selectedValue
	}
	if q.Of != programValue {
		for _, call := range s.largestCalls("across", selection.Metrics, offeredCalls) {
			if !slices.ContainsFunc(selection.Calls, func(term arrow.Term) bool {
				selected, _ := s.e.Calls.CallOf(term.Index)
				return selected == call
			}) {
				return []arrow.Term{s.e.Calls.Term(call, false)}, s.valueName(call, ownValue), acrossChoice(ownValue, call)
			}
		}
	}
	return s.e.Calls.Whole(s.view.Scope()), "the whole program", programValue
}

// valueName names one of a call's two values, where those differ.
func (s *Session) valueName(call cube.ID, of string) string {
	if s.e.Calls.IsLeaf(call) {
		return s.callName(call)
	}
	return s.callName(call) + " (" + of + ")"
}

// callsTitle names the calls that narrow the system pane.
func (s *Session) callsTitle() string {
	t := s.tree(view.Calls)
	switch selected := t.selected(); {
	case selected == nil || s.view.Position(view.Calls) > s.view.Position(view.System):
		return "the whole program"
	case selected.Len() > 1:
		return text.Count(selected.Len(), "selected row", "selected rows")
	case s.showsCalls():
		return s.valueName(selected[0].From, either(t.expanded(selected[0].From), ownValue, inclusiveValue))
	default:
		return t.name(selected[0].From)
	}
}

func (s *Session) acrossControls() []Control {
	metrics := []Choice{{Title: "the same metric"}}
	for _, id := range s.e.Metrics.Visible() {
		m := s.e.Metrics.List[id]
		if s.tree(view.Metrics).isShown(id) || m.Name == s.view.Across.Metric {
			indent := strings.Repeat("\u2003", int(min(8, s.e.Metrics.Depth[id])))
			metrics = append(metrics, Choice{Value: m.Name, Title: indent + m.Title})
		}
	}
	calls := []Choice{{Value: selectedValue, Title: "the selected calls"}, {Value: programValue, Title: "the whole program"}}
	offer := func(of string, call cube.ID) {
		if choice := acrossChoice(of, call); !offers(calls, choice) {
			title := s.valueName(call, of)
			if caller := s.e.Calls.Parent[call]; caller != cube.None {
				title += " in " + s.callName(caller)
			}
			calls = append(calls, Choice{Value: choice, Title: clip(title)})
		}
	}
	_, _, chosen := s.acrossCalls()
	if q := parseAcross("", chosen); q.Call != nil {
		offer(q.Of, q.Call[0].From)
	}
	if t := s.tree(view.Calls); s.showsCalls() && t.selected() != nil {
		call := t.selected()[0].From
		offer(either(t.expanded(call) || t.IsLeaf(call), ownValue, inclusiveValue), call)
	}
	terms, _, _ := s.acrossMetric()
	for _, call := range s.largestCalls("across", terms, offeredCalls) {
		offer(ownValue, call)
	}
	return []Control{{"across", "Against", choose(metrics, s.view.Across.Metric)}, {"across-of", "in", choose(calls, chosen)}}
}

// quantity returns the members' values of some metrics in some calls, which are nil after a failure.
func (s *Session) quantity(name string, metrics []cube.MetricTerm, calls []arrow.Term) *[]float64 {
	members := s.members()
	return s.remember("quantity "+name, func() *[]float64 {
		values, err := members.Values(s.e.Experiment, metrics, calls)
		s.fail(err)
		return &values
	}, members, metrics, calls)
}

// scatter plots what the panes select against a quantity of the viewer's choice.
func (s *Session) scatter() *picture.Picture {
	selection, canvas := s.context(view.System), s.canvas(view.System)
	metrics, metricTitle, unit := s.acrossMetric()
	calls, callsTitle, _ := s.acrossCalls()
	x, y := s.quantity("across", metrics, calls), s.quantity("up", selection.Metrics, selection.Calls)
	if *x == nil || *y == nil {
		return nil
	}
	fit := s.remember("fit", func() behaviour.Fit { return behaviour.Correlate(*x, *y) }, x, y)
	plot := picture.Scatter{
		Heading: correlation(fit, s.members()), Fit: &fit,
		X:       picture.Quantity{Title: metricTitle + " in " + callsTitle, Values: *x, Unit: unit},
		Y:       picture.Quantity{Title: s.metricTitle() + " in " + s.callsTitle(), Values: *y, Unit: s.unit(0)},
		Members: s.members(), Selected: s.selectedMembers(), Grouping: s.colouring(),
	}
	return s.remember("scatter plot", func() *picture.Picture { return ofLocations(plot.Draw(canvas), plot.Members) },
		x, y, plot.X.Title, plot.Y.Title, plot.Selected, plot.Grouping, canvas)
}

func correlation(fit behaviour.Fit, members *behaviour.Members) string {
	if fit.Pairs < behaviour.FewestPairs {
		return "Too few " + members.Noun() + "s for a correlation"
	}
	if !stats.Defined(fit.Correlation) {
		return "No correlation: a value is the same throughout"
	}
	return fmt.Sprintf("Correlation r = %.2f over %s", fit.Correlation, members.Count(fit.Pairs))
}
