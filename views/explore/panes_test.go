package explore

import (
	"strings"
	"testing"

	"cubist/cube/cubepl"
)

func TestStartsOnTheHotSpot(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.want(metricPane, "*work=60 count=1152921504606846995")
	v.want(callPane, "main=2 solve=6 *solve=30 send=4 send=10 report=8")
	v.want(systemPane, "cluster= node 0= rank 0=10 rank 1=20")
}

func TestCollapsedIsInclusiveAndExpandedExclusive(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.act(callPane, "toggle", "solve")
	v.want(callPane, "main=2 *solve=50 report=8")
	v.want(systemPane, "cluster= node 0= rank 0=20 rank 1=30")
	v.act(metricPane, "toggle", "work")
	v.want(metricPane, "*work=46 wait=14 count=1152921504606846995")
	v.want(callPane, "main=2 *solve=36 report=8")
	v.act(systemPane, "toggle", "node 0")
	v.want(systemPane, "cluster= node 0=36")
}

func TestSelectionsSum(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.act(callPane, "select", "report", adding)
	v.want(systemPane, "cluster= node 0= rank 0=14 rank 1=24")
	v.act(callPane, "select", "main")
	v.act(callPane, "select", "report", extending)
	v.want(systemPane, "cluster= node 0= rank 0=25 rank 1=35")
}

func TestMetricsOfDifferentUnitsDoNotSum(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.act(metricPane, "select", "count", adding)
	if notices := v.Render().Notices; len(notices) != 1 || !strings.Contains(notices[0], "one unit") {
		t.Errorf("notices: %q", notices)
	}
	v.want(metricPane, "*work=60 count=1152921504606846995")
}

func TestASelectionNarrowsOnlyWhatIsToItsRight(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.act(systemPane, "select", "rank 1")
	v.want(callPane, "main=2 solve=6 *solve=30 send=4 send=10 report=8")
	v.act(systemPane, "move-left", "")
	v.want(systemPane, "cluster= node 0= rank 0=25 *rank 1=35")
	v.want(callPane, "main=1 solve=4 *solve=20 send=1 send=5 report=4")
	v.set(metricPane, "move", "2")
	v.want(metricPane, "*work=20 count=2")
	v.want(systemPane, "cluster= node 0= rank 0= *rank 1=")
}

func TestValueModes(t *testing.T) {
	e := small()
	for mode, want := range map[string]string{
		"own-root": "25 75", "call-selection": "25 75", "peer": "33.33333333333333 100", "peer-distribution": "0 100",
		"call-root": "7.142857142857142 21.428571428571427", "metric-selection": "7.142857142857142 21.428571428571427",
		"metric-root": "1.6666666666666667 5", "external:other": "1.6666666666666667 5",
	} {
		v := visit(t, e, "view=stored&metric=wait&metric.open=work&call=3")
		v.set(systemPane, "mode", mode)
		low, high, _ := strings.Cut(want, " ")
		v.want(systemPane, "cluster= node 0= rank 0="+high+" rank 1="+low)
	}
}

func TestFlatProfileCountsRecursionOnce(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.set(callPane, "tab", FlatTab)
	v.want(callPane, "main=60 *solve=50 send=14 report=8")
	if note := v.pane(callPane).Rows[1].Note; note != "36.0 s own" {
		t.Errorf("note %q", note)
	}
	v.act(callPane, "toggle", "solve")
	v.want(callPane, "main=60 *solve=36 Subroutines=14 send=14 report=8")
	v.want(systemPane, "cluster= node 0= rank 0=12 rank 1=24")
}

func TestCallersAndCallees(t *testing.T) {
	v := visit(t, small(), "view=stored&call=4")
	v.set(callPane, "tab", CallersTab)
	v.want(callPane, "Called by= solve=14 *send=14")
	v.act(callPane, "enter", "solve")
	v.want(callPane, "Called by= main=50 *solve=36 send=14")
}

func TestRootPruneAndThresholdKeepTotals(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.act(callPane, "prune", "")
	v.want(callPane, "main=2 *solve=40 send=10 report=8")
	v.act(callPane, "unprune", "")
	v.act(callPane, "select", "main")
	v.set(callPane, "threshold", "15")
	v.want(callPane, "*main=10 solve=6 solve=34 send=10")
	v.set(callPane, "threshold", "")
	v.act(callPane, "select", "solve")
	v.act(callPane, "root", "")
	v.want(callPane, "*solve=6 solve=30 send=4 send=10")
	v.want(metricPane, "*work=50 count=1152921504606846991")
}

func TestHotPathLevelsAndSorting(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.act(callPane, "collapse-all", "")
	v.want(callPane, "*main=60")
	v.set(callPane, "level", "2")
	v.set(callPane, "sort", byName)
	v.want(callPane, "*main=2 report=8 solve=50")
	v.act(callPane, "hot-path", "")
	v.want(callPane, "main=2 report=8 solve=6 send=10 *solve=34")
}

func TestSearchStepsThroughHits(t *testing.T) {
	for _, wanted := range []string{"SEND", "^s.nd$"} {
		v := visit(t, small(), "view=stored")
		v.act(callPane, "collapse-all", "")
		v.set(callPane, "find", wanted)
		if p := v.pane(callPane); p.Hits != "2 hits" || !p.Rows[0].Marked {
			t.Errorf("%q: %q, marked %v", wanted, p.Hits, p.Rows[0].Marked)
		}
		v.act(callPane, "next-hit", "")
		v.want(callPane, "main=2 solve=6 solve=30 *send=4 send=10 report=8")
		v.act(callPane, "previous-hit", "")
		v.want(callPane, "main=2 solve=6 solve=30 send=4 *send=10 report=8")
	}
}

func TestCopiedRowsStayTextInASpreadsheet(t *testing.T) {
	e := small()
	e.Regions[0].Name = "=SUM(A1)\tx"
	v := visit(t, e, "view=stored")
	v.act(callPane, "collapse-all", "")
	got := v.act(callPane, "copy", "").Copy
	if cells := strings.Split(got, "\t"); len(cells) != 3 || cells[0] != "60" || strings.HasPrefix(cells[2], "=") {
		t.Errorf("copied %q", got)
	}
}

func TestADefinedMetricTravelsInTheLink(t *testing.T) {
	v := visit(t, small(), "view=stored")
	draft := cubepl.Definition{Title: "Work per wait", Expression: "metric::work() / metric::wait()"}
	if reply := v.Do(Action{Do: "define", Draft: draft}); !reply.Defined {
		t.Fatalf("%+v", reply.Preview.Fault)
	}
	visit(t, small(), v.Query()+"&call.sort=stored").want(callPane, "main= solve= *solve= send=1 send=1 report=")
}

func TestAFaultInADraftIsLocated(t *testing.T) {
	v := visit(t, small(), "view=stored")
	reply := v.Do(Action{Do: "define", Draft: cubepl.Definition{Expression: "1 +\n2 * ) 3"}})
	if fault := reply.Preview.Fault; reply.Defined || fault.Before != "2 * " || fault.At != ")" {
		t.Errorf("%+v", fault)
	}
}

func TestADamagedLinkOpensWhatItCan(t *testing.T) {
	v := visit(t, small(), "view=stored&metric=gone&call=5&order=call")
	if notices := v.Render().Notices; len(notices) != 1 || !strings.HasSuffix(notices[0], "metric, order.") {
		t.Errorf("notices: %q", notices)
	}
	v.want(systemPane, "cluster= node 0= rank 0=4 rank 1=4")
}

func TestNestedRegionsCountOnce(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.set(callPane, "tab", FlatTab)
	v.act(callPane, "select-all", "")
	v.want(systemPane, "cluster= node 0= rank 0=25 rank 1=35")
}

func TestAnExpandedNodeStandsForItsLocations(t *testing.T) {
	v := visit(t, small(), "view=stored&order=metric,system,call")
	v.act(systemPane, "select", "node 0")
	v.want(callPane, "main=2 solve=6 *solve=30 send=4 send=10 report=8")
}

func TestAFramePassesOnItsWidth(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.set(callPane, "tab", FlameTab)
	v.want(systemPane, "cluster= node 0= rank 0=13 rank 1=21")
}

func TestNothingOutsideTheRootStaysSelected(t *testing.T) {
	v := visit(t, small(), "view=stored&root=5")
	v.want(systemPane, "cluster= node 0= rank 0=4 rank 1=4")
	v.set(callPane, "show-hot-spot", "work")
	v.want(systemPane, "cluster= node 0= rank 0=10 rank 1=20")
	if finding := v.Render().Findings[0]; finding.Text != "in one call path of solve" {
		t.Errorf("%+v", finding)
	}
}

func TestTheEditorKeepsADraft(t *testing.T) {
	v := visit(t, small(), "view=stored")
	v.Do(Action{Do: "preview", Draft: cubepl.Definition{Expression: "1 +"}})
	if draft := v.act(metricPane, "new-metric", "").Editor.Draft; draft.Expression != "1 +" {
		t.Errorf("%+v", draft)
	}
}
