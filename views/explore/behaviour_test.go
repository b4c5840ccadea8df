package explore

import (
	"slices"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/views/picture"
	"cubist/views/view"
)

// stepping has four ranks of two threads. Rank 2 works for longer, the more so in the last iteration, and the others wait.
func stepping() *cube.Experiment {
	e := cubetest.New("main(step(iteration=0(work wait) iteration=1(work wait) iteration=2(work wait)))", 4, 2)
	cells := make([]float64, 0, 88)
	add := func(usual, slow float64) { cells = append(cells, usual, usual, usual, usual, slow, slow, usual, usual) }
	add(0, 0)
	add(0, 0)
	for _, extra := range []float64{1, 2, 6} {
		add(0, 0)
		add(10, 10+extra)
		add(extra, 0)
	}
	cubetest.AddMetric(e, "", "time", cells...)
	cubetest.AddMetric(e, "", "visits", slices.Repeat([]int64{1}, 88)...)
	return e
}

// label returns the first one of a pane's picture that starts with some text.
func (v viewer) label(axis view.Axis, start string) picture.Mark {
	v.t.Helper()
	p := v.pane(axis)
	if p.Picture == nil {
		v.t.Fatalf("there is no picture: %s", p.Message)
	}
	var labels []string
	for _, mark := range p.Picture.Marks {
		if mark.Shape == picture.Label && strings.HasPrefix(mark.Text, start) {
			return mark
		} else if mark.Shape == picture.Label {
			labels = append(labels, mark.Text)
		}
	}
	v.t.Fatalf("%q starts none of %q", start, labels)
	return picture.Mark{}
}

func (v viewer) pointAt(axis view.Axis, do string, x, y float64) Reply {
	return v.Do(Action{Do: do, Pane: axis, Box: &picture.Box{X0: x, Y0: y, X1: x, Y1: y}})
}

// cell returns the middle of one in the call pane's heat map.
func (v viewer) cell(column, columns, row, rows float64) (x, y float64) {
	marks := v.pane(callPane).Picture.Marks
	image := marks[slices.IndexFunc(marks, func(m picture.Mark) bool { return m.Shape == picture.Image })]
	return image.X + image.W*(column+0.5)/columns, image.Y + image.H*(row+0.5)/rows
}

func (v viewer) wantLocations(want arrow.Set) {
	v.t.Helper()
	if got := v.selectedLocations(); !slices.Equal(got, want) {
		v.t.Errorf("the locations %v are selected, not %v", got, want)
	}
}

func TestAGroupIsSelectedByAClickOrAKey(t *testing.T) {
	v := visit(t, stepping(), "system.tab=groups")
	v.label(systemPane, "4 ranks in 2 groups")
	v.label(systemPane, "+18.0 s")
	title := v.label(systemPane, "Rank 2")
	v.pointAt(systemPane, "pick", title.X, title.Y)
	v.wantLocations(arrow.Span(4, 6))
	v.act(systemPane, "up", "")
	v.wantLocations(arrow.SetOf(0, 1, 2, 3, 6, 7))

	v.set(systemPane, "members", "threads")
	v.label(systemPane, "All threads of rank 2")
	v.act(metricPane, "select", "Visits")
	v.label(systemPane, "8 threads behave alike")
}

func TestGroupsFollowTheRoot(t *testing.T) {
	v := visit(t, stepping(), "system.tab=groups&root=8")
	v.label(systemPane, "+12.0 s")
}

func TestALinkNamesAScatteredGroupByItsNumber(t *testing.T) {
	e := cubetest.New("main", 3000, 1)
	cubetest.AddMetric(e, "", "time", slices.Repeat([]float64{1, 1, 5}, 1000)...)
	v := visit(t, e, "system.tab=groups")
	title := v.label(systemPane, "Ranks 2, 5, …, 2999")
	v.pointAt(systemPane, "pick", title.X, title.Y)
	link := v.Query()
	if got := visit(t, e, link).selectedLocations(); got.Len() != 1000 || !got.Has(2999) || strings.Contains(link, "picked") {
		t.Errorf("%s selects %d locations", link, got.Len())
	}
}

func TestAScatterPlotOfTwoCalls(t *testing.T) {
	v := visit(t, stepping(), "system.tab=groups&plot=scatter&call=9")
	v.set(systemPane, "across-of", "own:10")
	v.label(systemPane, "Correlation r = -1.00 over 4 ranks")
	v.act(systemPane, "right", "")
	v.wantLocations(arrow.Span(4, 6))
	marks := v.pane(systemPane).Picture.Marks
	dot := marks[slices.IndexFunc(marks, func(m picture.Mark) bool { return m.Stroke == picture.Light.Text })]
	if got := *v.pointAt(systemPane, "hover", dot.X, dot.Y).Tip; got != "rank 2\nTime in work: 32.0 s\nTime in wait: 0 s" {
		t.Errorf("the tip is %q", got)
	}
	v.set(systemPane, "across", "visits")
	v.label(systemPane, "No correlation")
}

func TestTwoRanksGetNoLine(t *testing.T) {
	e := cubetest.New("main(work)", 2, 1)
	cubetest.AddMetric(e, "", "time", 1.0, 2, 5, 3)
	v := visit(t, e, "system.tab=groups&plot=scatter")
	v.label(systemPane, "Too few ranks")
	if slices.ContainsFunc(v.pane(systemPane).Picture.Marks, func(m picture.Mark) bool { return m.Shape == picture.Stroke }) {
		t.Error("a line is fitted to two dots")
	}
}

func TestACellOfTheCallMapSelectsItsCallAndItsRank(t *testing.T) {
	v := visit(t, stepping(), "call.tab=ranks")
	x, y := v.cell(2, 4, 0, 6)
	want := "main › step › iteration=2 › work\n32.0 s on rank 2\nmin 20.0 s · mean 23.0 s · max 32.0 s"
	if got := *v.pointAt(callPane, "hover", x, y).Tip; got != want {
		t.Errorf("the tip is %q", got)
	}
	x, y = v.cell(3, 4, 3, 6)
	v.pointAt(callPane, "pick", x, y)
	if f := v.pane(systemPane).Footer; v.pane(callPane).Footer.Title != "wait" || f.Total.Exact != "12" {
		t.Errorf("the system pane has %+v", f)
	}
	v.act(callPane, "left", "")
	v.wantLocations(arrow.Span(4, 6))
}

func TestIterationsAsAWholeAndInPart(t *testing.T) {
	v := visit(t, stepping(), "call.tab=iterations&call=3")
	tip := func(iteration float64) string {
		x, y := v.cell(iteration, 3, 2, 4)
		return *v.pointAt(callPane, "hover", x, y).Tip
	}
	if got := tip(1); got != "Iteration 1\n24.0 s on rank 2\nmin 24.0 s · mean 24.0 s · max 24.0 s" {
		t.Errorf("the tip is %q", got)
	}
	v.set(callPane, "loop", innerChoice)
	v.label(callPane, "Time in work, per iteration of step")
	if got := tip(1); !strings.HasSuffix(got, "min 20.0 s · mean 21.0 s · max 24.0 s") {
		t.Errorf("the tip is %q", got)
	}
	v.act(callPane, "right", "")
	if got := v.view.Calls.Selected; !slices.Equal(got, arrow.SetOf(6)) {
		t.Errorf("the next iteration's work is %v", got)
	}
	if offers(visit(t, small(), "").tabs(callPane), IterationsTab) {
		t.Error("a program without iterations has their tab")
	}
}
