package explore

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/compare"
	"cubist/cube/stats"
	"cubist/cube/text"
	"cubist/views/view"
)

// listedChanges is how many the page lists each way.
const listedChanges = 20

// What changes are ranked by.
const byCallPath, byRegion = "path", "region"

// Changes is the answer that a comparison opens on, for the selected metrics in the whole program.
type Changes struct {
	Headline, Figures string
	Verdict           Verdict
	Warnings          []string
	Brief             bool
	By                []Choice
	Lists             []ChangeList // increases, then decreases
	Facts             *Facts
}

// A ChangeList is the largest changes of one sign.
type ChangeList struct {
	Verdict    Verdict
	Title, Sum string
	Count      string // such as "12 call paths"
	Entries    []ChangeEntry
}

// A ChangeEntry is the change of a call path's or a function's own value.
type ChangeEntry struct {
	Name, Caller, Tip string
	Difference, Exact string
	Ratio             string
	Verdict           Verdict
	Share             float64 // of the largest change either way
	Arg               string  // of the command that shows it
	Selected          bool
}

// rankedMetrics returns the selected metrics with all below them, since an expanded one is often left with nothing.
func (s *Session) rankedMetrics() (selection cube.Selection) {
	t := s.tree(view.Metrics)
	t.narrow(&selection, outermost(t.Tree, t.selected()), collapsed)
	return selection
}

func (s *Session) rank(metrics []cube.MetricTerm, most int) (*compare.Ranking, error) {
	if s.view.ByRegion {
		return s.c.RankRegions(metrics, most)
	}
	return s.c.RankCalls(metrics, most)
}

// Ranking returns up to most of the largest changes each way under the view, or what is wrong with the view.
func (s *Session) Ranking(most int) (*compare.Report, error) {
	metrics := s.rankedMetrics().Metrics
	switch {
	case s.faults != nil:
		return nil, errors.Join(s.faults...)
	case s.c == nil || metrics == nil:
		return nil, errors.New("there is no metric to compare")
	}
	ranking, err := s.rank(metrics, most)
	if err != nil {
		return nil, err
	}
	return s.c.Report(metrics, ranking), nil
}

func (s *Session) renderChanges() Changes {
	v, metrics := &s.view, s.rankedMetrics().Metrics
	changes := Changes{
		Brief: v.Brief, Facts: s.facts(), Warnings: s.remember("warnings", s.warnings),
		By: []Choice{{byCallPath, "By call path", !v.ByRegion}, {byRegion, "By function", v.ByRegion}},
	}
	if metrics == nil {
		changes.Headline = "There is no metric to compare"
		return changes
	}
	ranking := s.remember("ranking", func() *compare.Ranking {
		ranking, err := s.rank(metrics, listedChanges)
		s.fail(err)
		return ranking
	}, metrics, v.ByRegion)
	if ranking == nil {
		return changes
	}
	var titles []string
	for _, term := range metrics {
		titles = append(titles, term.Metric.Title)
	}
	total, unit := ranking.Total, s.unit(0)
	changes.Headline, changes.Verdict = s.headline(total, strings.Join(titles, " + ")), verdictOn(total)
	changes.Figures = fmt.Sprintf("%s → %s%s", describeValue(total.Before, unit), describeValue(total.After, unit),
		either(ranking.Additive, scalePhrases[v.Scale], ""))
	isTime := text.Symbol(unit) == "s"
	changes.Lists = []ChangeList{
		s.listChanges(ranking, ranking.Increases, More, either(isTime, "Slower", "More")),
		s.listChanges(ranking, ranking.Decreases, Less, either(isTime, "Faster", "Less")),
	}
	return changes
}

var scalePhrases = map[compare.Scale]string{
	compare.Totals: ", in total over all processes", compare.Means: ", as the mean per process",
	compare.Maxima: ", on the process that has the most",
}

// namesOfSides returns the titles of the baseline and the subject if those are short and tell them apart, and else their
// letters.
func (s *Session) namesOfSides() (baseline, subject string) {
	const longest = 32
	baseline, subject = s.sideTitle(s.pair()[0]), s.sideTitle(s.pair()[1])
	if len(s.whole.runs) > 2 || baseline == subject || max(len(baseline), len(subject)) > longest {
		return s.view.Baseline, s.view.Subject
	}
	return baseline, subject
}

func (s *Session) headline(total compare.Pair, metric string) string {
	before, after := s.namesOfSides()
	ratio := total.Ratio()
	way := either(total.Difference() > 0, "more", "less")
	switch {
	case !stats.Defined(total.Difference()):
		return fmt.Sprintf("%s has no value for %s", either(stats.Defined(total.Before.Mean), after, before), metric)
	case total.Difference() == 0:
		return fmt.Sprintf("%s has as much %s as %s", after, metric, before)
	case total.WithinSpread():
		return fmt.Sprintf("%s and %s differ in %s by no more than their spread", before, after, metric)
	case total.Before.Mean <= 0 || total.After.Mean <= 0:
		return fmt.Sprintf("%s has %s %s than %s", after, way, metric, before)
	case ratio >= 2:
		return fmt.Sprintf("%s has %s as much %s as %s", after, ratioOf(total), metric, before)
	}
	return fmt.Sprintf("%s has %s %s %s than %s", after, text.Percent(100*math.Abs(ratio-1)), way, metric, before)
}

// warnings says why the numbers might mislead.
func (s *Session) warnings() (warnings []string) {
	if !s.c.SharesCalls() {
		warnings = append(warnings, "The two sides have no call path in common. Rank them by function, and use the flat profile.")
	}
	var sizes []int
	for _, l := range s.pair() {
		for _, i := range s.c.Members[l.side()] {
			run := s.whole.runs[i]
			if sizes = append(sizes, compare.Processes(&run.stored.System)); run.isRunning() {
				warnings = append(warnings, run.Title+" is still running, so its values are those so far.")
			} else if run.state() != "" {
				warnings = append(warnings, run.Title+" did not reach its end.")
			}
		}
	}
	if s.view.Scale == compare.Totals && slices.Min(sizes) != slices.Max(sizes) {
		warnings = append(warnings, "The runs differ in size, so totals tell what they cost, not how long they took.")
	}
	return warnings
}

func (s *Session) listChanges(ranking *compare.Ranking, way compare.Direction, verdict Verdict, title string) ChangeList {
	unit, t := s.unit(0), s.tree(view.Calls)
	list := ChangeList{Verdict: verdict, Title: title, Count: text.Count(way.Count, "call path", "call paths")}
	if s.view.ByRegion {
		list.Count = text.Count(way.Count, "function", "functions")
	}
	if ranking.Additive && way.Count > 0 && s.view.Scale != compare.Maxima {
		list.Sum = text.Readable(way.Sum, unit).Signed().String()
	}
	for _, change := range way.Largest {
		entry := ChangeEntry{
			Difference: text.Readable(change.Difference(), unit).Signed().String(), Ratio: ratioOf(change.Pair),
			Exact: string(cube.AppendNumber(nil, change.Difference())), Verdict: verdictOn(change.Pair),
			Share: magnitude(change.Difference() / ranking.Largest().Difference()),
		}
		if call := change.Call; call == cube.None {
			entry.Name, entry.Tip = s.profile.regionName(change.Region), s.regionDetail(change.Region)
			entry.Arg = s.refer(view.RegionList, change.Region)
			entry.Selected = !s.showsCalls() && t.selected().Len() == 1 && s.regionAt(t.selected()[0].From) == change.Region
		} else {
			path := s.lastCalls(call)
			entry.Name, entry.Tip, entry.Arg = path[len(path)-1], strings.Join(path, " › "), s.refer(view.CallList, call)
			if entry.Selected = s.showsCalls() && t.selected().Has(call); len(path) > 1 {
				entry.Caller = clip(path[len(path)-2])
			}
		}
		entry.Name, entry.Tip = clip(entry.Name), clip(entry.Tip)+"\n"+s.describePair(change.Pair, unit)
		if stats.Defined(change.Share) {
			entry.Tip += "\n" + text.Percent(100*change.Share).String() + " of all that has changed"
		}
		list.Entries = append(list.Entries, entry)
	}
	return list
}

// lastCalls names the end of a call path.
func (s *Session) lastCalls(call cube.ID) (path []string) {
	const named = 6
	for ; call != cube.None && len(path) < named; call = s.e.Calls.Parent[call] {
		path = append(path, s.callName(call))
	}
	slices.Reverse(path)
	return path
}

// refer names an item for a button. In a running experiment that has to outlast its number.
func (s *Session) refer(list view.List, id cube.ID) string {
	if s.whole.IsLive() {
		return "~" + s.marks(list).Of(id).String()
	}
	return strconv.Itoa(int(id))
}

// referredTo returns the item among n that [Session.refer] has named, or [cube.None].
func (s *Session) referredTo(list view.List, n int, reference string) cube.ID {
	if mark, isMark := strings.CutPrefix(reference, "~"); isMark {
		return s.marks(list).Parse(mark)
	}
	if id, err := strconv.Atoi(reference); err == nil && id >= 0 && id < n {
		return cube.ID(id)
	}
	return cube.None
}

// showChange selects an entry of the ranking, so that its row has the same numbers.
func (s *Session) showChange(reference string) {
	const axis = view.Calls
	list, n, tab := view.CallList, int(s.e.Calls.Len()), either(s.view.Panes[axis].Tab == SourceTab, SourceTab, TreeTab)
	if s.view.ByRegion {
		list, n, tab = view.RegionList, len(s.e.Regions), FlatTab
	}
	id := s.referredTo(list, n, reference)
	if id == cube.None {
		return
	}
	s.showWholeRun(tab)
	s.setOpen(view.Metrics, s.view.Metrics.Selected, false)
	if s.changed(); s.view.ByRegion {
		id = cube.ID(slices.Index(s.flatItems().region, id))
	}
	if id != cube.None {
		s.show(axis, id)
		s.setOpen(axis, arrow.SetOf(id), true)
	}
}
