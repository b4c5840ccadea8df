package explore

import (
	"fmt"
	"iter"
	"slices"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
	"cubist/cube/text"
	"cubist/views/view"
)

// An overview is what a visitor meets first: the default view, and a few statements about the whole run.
type overview struct {
	defaults view.View
	Summary
}

// A Summary says what a run's main metric went to, where in the code, and on which locations.
type Summary struct {
	Total    string
	Parts    []Finding
	Findings []Finding
}

// A Finding is a statement, and the command that shows its evidence.
type Finding struct {
	Figure, Text string
	Share        float64
	Command, Arg string
}

func newOverview(p *Profile, s *subject) *overview {
	o, metrics := &overview{}, &s.Metrics
	v := &o.defaults
	*v = view.View{Order: view.Axes, FlameZoom: cube.None, Callers: view.Outline{Level: 1}}
	v.Panes[view.Metrics] = view.Pane{Tab: TreeTab, Mode: absolute, Sort: byPosition}
	v.Panes[view.Calls] = view.Pane{Tab: TreeTab, Mode: absolute, Sort: byValue}
	v.Panes[view.System] = v.Panes[view.Metrics]
	if s.runs != nil {
		v.Setup = s.runs.Usual()
	}
	defer func() {
		if v.System.Level = p.system().openLevel(); p.isRunning() {
			v.Calls, v.Focus = view.Outline{Level: liveLevels}, 0
		}
	}()

	main := s.Metrics.Main()
	if main == cube.None {
		return o
	}
	v.Metrics.Selected = arrow.SetOf(main)
	v.Metrics.SetOpen(&metrics.Tree, ancestors(&metrics.Tree, v.Metrics.Selected), true)

	if s.runs != nil {
		s.openOnChange(v, main)
		return o
	}

	// The first page has each root's total. A reduction has steps that use one core, and another can fill those.
	var totals sync.WaitGroup
	defer totals.Wait()
	totals.Go(func() {
		for id := range s.otherRoots(main) {
			_, _ = s.Select(metrics.Whole(id)).Total()
		}
	})

	// A query that fails here fails again in the panes, which report it.
	selection := s.Select(metrics.Whole(main))
	byCall, err := s.ByCall(selection)
	if err != nil || s.Calls.Tasks == 0 {
		return o
	}
	own := stats.Summarize(byCall.Numbers()[:s.Calls.Tasks])
	total, hottest := byCall.Total(selection.Calls).At(0), cube.ID(own.Highest)
	if !byCall.Additive() {
		return o
	}
	o.Total = text.Readable(total, metrics.List[main].Unit).String() + " " + metrics.List[main].Title
	if own.Max <= 0 {
		return o
	}
	s.openOn(v, hottest)
	if own.Max > total || own.Min < -total/100 {
		return o // shares of a difference would mislead
	}
	o.addParts(s, main, total)
	where, inRegion := "in ", 0.0
	for call, value := range byCall.Numbers()[:s.Calls.Tasks] {
		if s.Calls.Region[call] == v.Focus {
			inRegion += value
		}
	}
	if inRegion > 1.01*own.Max {
		where = "in one call path of "
	}
	o.Findings = append(o.Findings, Finding{
		Figure: text.Percent(100 * own.Max / total).String(), Text: where + p.regionName(v.Focus),
		Command: "show-hot-spot", Arg: metrics.List[main].Name,
	})
	selection.Calls = []arrow.Term{s.Calls.Term(hottest, false)}
	o.addImbalance(s, selection)
	return o
}

// openOn makes a view select a call's own value.
func (s *subject) openOn(v *view.View, call cube.ID) {
	v.Calls.Selected, v.Focus = arrow.SetOf(call), s.Calls.Region[call]
	v.Calls.SetOpen(&s.Calls.Tree, ancestors(&s.Calls.Tree, v.Calls.Selected).Union(v.Calls.Selected), true)
}

// otherRoots yields the metrics that the first page shows apart from one's own root.
func (s *subject) otherRoots(main cube.ID) iter.Seq[cube.ID] {
	return func(yield func(cube.ID) bool) {
		for id := range s.Metrics.Children(cube.None) {
			if id != s.Metrics.Root(main) && !s.Metrics.Hidden(id) && !s.zero[id]() && !yield(id) {
				return
			}
		}
	}
}

// addParts breaks the main metric down into its children. Execution is only a container, so its children stand in.
func (o *overview) addParts(s *subject, main cube.ID, total float64) {
	const smallest = 0.005
	metrics := &s.Metrics
	parts := slices.Collect(metrics.Children(main))
	if at := slices.Index(parts, metrics.Find("execution")); at >= 0 && !metrics.IsLeaf(parts[at]) {
		parts = slices.Replace(parts, at, at+1, slices.Collect(metrics.Children(parts[at]))...)
	}
	for _, part := range parts {
		if metrics.Hidden(part) || s.zero[part]() {
			continue
		}
		value, err := s.Select(metrics.Whole(part)).Total()
		if err != nil || !(value.At(0) >= smallest*total) {
			continue
		}
		share := value.At(0) / total
		o.Parts = append(o.Parts, Finding{
			Figure: text.Percent(100 * share).String(), Text: metrics.List[part].Title, Share: share,
			Command: "show-hot-spot", Arg: metrics.List[part].Name,
		})
	}
}

// addImbalance names the location that has the most of a selection, if it stands out among those that have any.
func (o *overview) addImbalance(s *subject, selection cube.Selection) {
	const notable = 1.1
	byLocation, err := s.ByLocation(selection)
	if err != nil {
		return
	}
	spread, active := stats.Summarize(byLocation.Numbers()), 0
	for _, value := range byLocation.Numbers() {
		if value > 0 {
			active++
		}
	}
	if ratio := spread.Max / (spread.Mean * float64(spread.Count) / float64(active)); ratio >= notable {
		o.Findings = append(o.Findings, Finding{
			Figure: fmt.Sprintf("%.1f×", ratio), Text: "its mean on " + s.System.LocationName(cube.ID(spread.Highest)),
			Command: "show-imbalance", Arg: selection.Metrics[0].Metric.Name,
		})
	}
}

// ancestors returns everything above some items of a tree.
func ancestors(tree *cube.Tree, items arrow.Set) arrow.Set {
	var above []cube.ID
	previous := cube.None
	for id := range items.All() {
		// What lies above the previous item too is there already.
		for up := tree.Parent[id]; up != cube.None && up >= previous; up = tree.Parent[up] {
			above = append(above, up)
		}
		previous = id
	}
	return arrow.SetOf(above...)
}
