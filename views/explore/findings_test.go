package explore

import (
	"slices"
	"testing"

	"cubist/cube/cubetest"
)

func TestALargeProfileShowsItsPanesBeforeItsFindings(t *testing.T) {
	const ranks = 8000
	e := cubetest.New("main(solve MPI_Barrier)", ranks, 1)
	cubetest.AddMetric(e, "", "time", slices.Concat(
		make([]float64, ranks), slices.Repeat([]float64{1, 3}, ranks/2), slices.Repeat([]float64{2, 0}, ranks/2))...)
	v := visit(t, e, "")
	if page := v.Render(); !page.Advice.Pending || v.profile.isDiagnosed() || len(v.pane(callPane).Rows) == 0 {
		t.Fatalf("the first page has the advice %+v", page.Advice)
	}
	v.PendingDiagnosis()(v.whole)
	if a := v.Render().Advice; a.Pending || len(a.Findings) != 1 || a.Findings[0].Seconds != ranks || v.PendingDiagnosis() != nil {
		t.Errorf("the next page has the advice %+v", a)
	}
}
