package explore

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cubist/cube/cubepl"
	"cubist/cube/cubetest"
	"cubist/cube/load"
	"cubist/cube/pieces/piecestest"
	"cubist/views/view"
)

func timed(calls string, processes int, cells ...float64) *Profile {
	e := cubetest.New(calls, processes, 1)
	cubetest.AddMetric(e, "", "work", cells...).Unit = "sec"
	return NewProfile(e)
}

// before and after take the same time in all.
func before() *Profile { return timed("main(solve old idle)", 2, 1, 1, 8, 2, 2, 2, 0, 0) }
func after() *Profile  { return timed("main(fresh idle solve)", 2, 1, 1, 5, 4, 0, 0, 2, 3) }

func sideBySide(profiles ...*Profile) *Profile {
	var runs []Run
	for i, p := range profiles {
		runs = append(runs, Run{p, strconv.Itoa(i), "run" + strconv.Itoa(i)})
	}
	return Compare(runs)
}

func compareRuns(t *testing.T, query string, profiles ...*Profile) viewer {
	return viewer{NewSession(sideBySide(profiles...), surroundings{timed("main", 2, 24, 8)}, query), t}
}

// wantColumns compares a pane with rows such as "solve 10|5|-5|0.50×".
func (v viewer) wantColumns(axis view.Axis, want ...string) {
	v.t.Helper()
	var got []string
	for _, row := range v.pane(axis).Rows {
		line := row.Name + " "
		for _, cell := range row.Cells {
			line += cell.Exact + cell.Spread + "|"
		}
		if row.Cells != nil {
			got = append(got, line+row.Exact+"|"+row.Ratio)
		}
	}
	if !slices.Equal(got, want) {
		v.t.Errorf("%s pane\n got %q\nwant %q", axis, got, want)
	}
}

func (v viewer) wantChanges(want string) {
	v.t.Helper()
	changes := v.Render().Comparison.Changes
	got := changes.Headline + ": " + changes.Figures
	for _, list := range changes.Lists {
		got += "; " + strings.TrimSpace(list.Title+" "+list.Sum)
		for _, entry := range list.Entries {
			got += " " + either(entry.Selected, "*", "") + entry.Name + "=" + entry.Exact
		}
	}
	if got != want {
		v.t.Errorf("changes\n got %s\nwant %s", got, want)
	}
}

func TestAComparisonOpensOnTheLargestChange(t *testing.T) {
	v := compareRuns(t, "", before(), after())
	v.wantChanges("run1 has as much work as run0: 16.0 s → 16.0 s, in total over all processes; " +
		"Slower +9.00 s *fresh=9; Faster -9.00 s solve=-5 old=-4")
	v.wantColumns(metricPane, "work 16|16|0|same")
	v.wantColumns(callPane, "main 2|2|0|same", "fresh |9|9|new", "solve 10|5|-5|0.50×", "old 4||-4|gone", "idle 0|0|0|same")
	if query := v.Query(); query != "run=0&run=1" {
		t.Errorf("the link is %s", query)
	}

	v.set(callPane, "show-change", v.Render().Comparison.Changes.Lists[1].Entries[0].Arg)
	v.wantColumns(systemPane, "rank 0 8|2|-6|0.25×", "rank 1 2|3|1|1.50×")
	v.act(callPane, "swap", "")
	v.wantColumns(systemPane, "rank 0 8|2|6|4.00×", "rank 1 2|3|-1|0.67×")
	if copied := v.act(callPane, "copy", "").Copy; copied != "A\tB\tA − B\tA / B\tUnit\tName\n10\t5\t5\t2\ts\t  solve\n" {
		t.Errorf("the copy is %q", copied)
	}
}

func TestRunsOfDifferentSizes(t *testing.T) {
	v := compareRuns(t, "", timed("main", 2, 8, 4), timed("main", 4, 5, 3, 4, 4))
	v.wantChanges("run1 has 33.3% less work than run0: 6.00 s → 4.00 s, as the mean per process; Slower; Faster -2.00 s *main=-2")
	v.set(callPane, "scale", "max")
	v.wantColumns(callPane, "main 8|5|-3|0.62×")
	v.set(callPane, "scale", "total")
	v.wantColumns(callPane, "main 12|16|4|1.33×")
	v.wantColumns(systemPane, "rank 0 8|5|-3|0.62×", "rank 1 4|3|-1|0.75×", "rank 2 |4|4|new", "rank 3 |4|4|new")
	if footer := v.pane(systemPane).Footer; footer.Text+" "+footer.Next.Text != "Those on both sides changed by -3.00 s to -1.00 s, most on rank 0" {
		t.Errorf("the footer is %+v", footer)
	}
	changes := v.Render().Comparison.Changes
	if len(changes.Warnings) != 1 || !strings.Contains(changes.Warnings[0], "differ in size") || changes.Facts.Differing[0].Key != "Size" {
		t.Errorf("%q and %v", changes.Warnings, changes.Facts.Differing)
	}
}

func TestRepetitionsAreGrouped(t *testing.T) {
	run := func(noisy, steady float64) *Profile { return timed("main(noisy steady)", 1, 0, noisy, steady) }
	v := compareRuns(t, "", run(8, 4), run(10, 4), run(12, 4), run(11, 1))
	v.set(callPane, "side", "1:A")
	v.set(callPane, "side", "2:A")
	v.wantColumns(callPane, "main 0|0|0|same", "steady 4±0%|1|-3|0.25×", "noisy 10±20%|11|1|1.10×")
	if rows := v.pane(callPane).Rows; rows[1].Verdict != Less || rows[2].Verdict != Noise {
		t.Errorf("the verdicts are %q and %q", rows[1].Verdict, rows[2].Verdict)
	}
	if without := v.Render().Comparison.Runs[1].Without; without != "run=0&run=2&run=3&sides=AAD" {
		t.Errorf("without one run the link is %s", without)
	}
	v.set(callPane, "side", "3:A")
	if page := v.Render(); len(page.Notices) != 1 || page.Query != "run=0&run=1&run=2&run=3&sides=AAAD" {
		t.Errorf("all on one side gives %q and %s", page.Notices, page.Query)
	}
}

func TestSidesTakeTurnsWhereTheyHaveNoRoom(t *testing.T) {
	for width, want := range map[float64]string{1000: "ABCDE ABCDE", 500: "ABCE ADE ABCE", 440: "ABE ACE ADE ABE", 200: "AE BC D AE"} {
		v, got := compareRuns(t, "", before(), before(), before(), before(), after()), ""
		v.screen.Panes[callPane].Width = width
		for range strings.FieldsSeq(want) {
			for _, column := range v.pane(callPane).Columns.Sides {
				got += column.Letter
			}
			got += " "
			v.set(callPane, "turn", "")
		}
		if got != want+" " {
			t.Errorf("in %g pixels come %s, not %s", width, got, want)
		}
	}
}

func TestLinkedViewsShareSelectionAndOrder(t *testing.T) {
	v := compareRuns(t, "", before(), after())
	v.set(callPane, "layout", linked)
	v.act(callPane, "select", "solve")
	p := v.pane(callPane)
	got := fmt.Sprint(describe(p), " / ", describe(p.Twin), " ", *p.Twin.Side)
	if want := "main=2 *solve=10 fresh= old=4 idle=0 / main=2 *solve=5 fresh=9 old= idle=0 {B subject run1 5.00 s}"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestPercentagesInAComparison(t *testing.T) {
	v := compareRuns(t, "", timed("main", 2, 6, 2), timed("main", 2, 2, 2))
	for mode, want := range map[string]string{
		ownRoot: "main 100|100|0|same", ofBaseline: "main 100|50|-50|0.50×", "external:other": "main 25|12.5|-12.5|0.50×",
	} {
		v.set(callPane, "mode", mode)
		v.wantColumns(callPane, want)
	}
	v.set(callPane, "mode", "external:other")
	v.set(callPane, "scale", "max")
	v.wantColumns(callPane, "main 25|8.333333333333332|-16.666666666666668|0.33×")
}

func TestEachRunWorksOutADerivedMetric(t *testing.T) {
	v := compareRuns(t, "", timed("main", 1, 2), timed("main", 1, 3))
	v.Do(Action{Do: "define", Draft: cubepl.Definition{Name: "square", Expression: "metric::work() * metric::work()"}})
	v.wantColumns(metricPane, "work 2|3|1|1.50×", "square 4|9|5|2.25×")
}

func TestARunningExperimentIsComparedWithAFinishedOne(t *testing.T) {
	finished := NewProfile(stateOf(piecestest.NewNode(t, "a", 1, 0).Spend(0, "main/solve", 8)).Stored())
	node := piecestest.NewNode(t, "b", 1, 0).Spend(0, "main/solve", 2)
	v := compareRuns(t, "", finished, stateOf(node))
	v.act(callPane, "select", "solve")
	link := v.Query()
	grown := sideBySide(finished, stateOf(node.Spend(0, "main/read", 1).Spend(0, "main/solve", 2)))
	v.Advance(grown)
	for _, v := range []viewer{v, follow(t, grown, link)} {
		v.want(callPane, "main=0 *solve=-4 read=1")
		if c := v.Render().Comparison; c.Runs[1].State != "live" || !strings.Contains(fmt.Sprint(c.Changes.Warnings), "still running") {
			t.Errorf("%+v", c)
		}
	}
}

func TestViewersShareAComparison(t *testing.T) {
	a, b := before(), after()
	if first := sideBySide(a, b); first != sideBySide(a, b) || first == sideBySide(a, after()) {
		t.Error("a comparison is not that of its runs")
	}
}

// checkColumns requires each aligned row's difference to be that of its two sides.
func (v viewer) checkColumns(page *Page) {
	for _, p := range page.Panes {
		for _, row := range p.Rows {
			if row.Cells == nil {
				continue
			}
			before, errBefore := strconv.ParseFloat(row.Cells[v.c.Baseline].Exact, 64)
			after, errAfter := strconv.ParseFloat(row.Cells[v.c.Subject].Exact, 64)
			difference, _ := strconv.ParseFloat(row.Exact, 64)
			if errBefore == nil && errAfter == nil && math.Abs(after-before-difference) > 1e-9*(math.Abs(before)+math.Abs(after)) {
				v.t.Fatalf("%s has the row %+v", page.Query, row)
			}
		}
	}
}

func TestRandomUseOfComparisons(t *testing.T) {
	for seed := range uint64(2) {
		compareRuns(t, "", before(), after()).wander(seed, 300)
		compareRuns(t, "", NewProfile(small()), before(), timed("other", 3, 1, 2, 3)).wander(seed, 300)
	}
}

func TestRandomComparisonsOfTheCorpus(t *testing.T) {
	paths := cubetest.Profiles(t)
	for i := 0; i+1 < len(paths); i += 3 {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			var profiles []*Profile
			for _, path := range paths[i : i+2] {
				e, err := load.Open(path)
				if err != nil {
					t.Fatal(err)
				}
				defer e.Close()
				profiles = append(profiles, NewProfile(e))
			}
			v := compareRuns(t, "", profiles...)
			if notices := v.Render().Notices; notices != nil {
				t.Errorf("the first page of %s has notices: %q", paths[i:i+2], notices)
			}
			v.wander(uint64(i), 25)
		})
	}
}

func TestNoKeyHasTwoCommands(t *testing.T) {
	taken := map[string]string{}
	for _, command := range Commands() {
		for _, key := range command.Keys {
			if other := taken[key]; other != "" {
				t.Errorf("%s is the key of %s and of %s", key, other, command.Name)
			}
			taken[key] = command.Name
		}
	}
}
