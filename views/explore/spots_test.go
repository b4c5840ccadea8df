package explore

import (
	"reflect"
	"testing"

	"cubist/cube/cubetest"
	"cubist/views/view"
)

func (v viewer) wantNoted(axis view.Axis, want map[string]string) {
	v.t.Helper()
	got := map[string]string{}
	for _, row := range v.pane(axis).Rows {
		if row.Noted != "" {
			got[row.Name+"="+row.Exact] = row.Noted
		}
	}
	if !reflect.DeepEqual(got, want) {
		v.t.Errorf("%s pane marks %v, want %v", axis, got, want)
	}
}

func TestASpotMarksTheSameRowsForAnotherViewer(t *testing.T) {
	writer := visit(t, small(), "metric=wait&call=3&call.level=9")
	spot := writer.Do(Action{Do: "spot"}).Spot
	want := view.Spot{Metric: "wait", CallPath: []string{"main", "solve", "solve", "send"}, Title: "wait · send"}
	if !reflect.DeepEqual(*spot, want) {
		t.Fatalf("got %+v, want %+v", *spot, want)
	}

	reader := visit(t, small(), "metric=wait&metric.level=9&call=0&call.level=9")
	reader.Do(Action{Do: "mark-notes", Spots: []view.Spot{*spot, {Metric: "gone", CallPath: []string{"main", "gone"}}}})
	reader.wantNoted(metricPane, map[string]string{"wait=14": "here"})
	reader.wantNoted(callPane, map[string]string{"send=4": "here"})
	reader.wantNoted(systemPane, map[string]string{})
	reader.act(callPane, "collapse-all", "")
	reader.wantNoted(callPane, map[string]string{"main=14": "below"})
	reader.set(callPane, "tab", FlatTab)
	reader.wantNoted(callPane, map[string]string{"send=14": "here"})
}

func TestASpotTellsNamesakesApart(t *testing.T) {
	e := cubetest.New("main(step step)", 1, 1)
	cubetest.AddMetric[float64](e, "", "work", 1, 2, 3)
	v := visit(t, e, "call=2&call.level=9")
	v.Do(Action{Do: "mark-notes", Spots: []view.Spot{*v.Do(Action{Do: "spot"}).Spot}})
	v.wantNoted(callPane, map[string]string{"step=3": "here"})
}
