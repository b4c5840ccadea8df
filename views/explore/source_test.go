package explore

import (
	"fmt"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
)

func TestSourceShowsSampledLinesOfTheFileInView(t *testing.T) {
	e := cubetest.New("main(solve(solve solve solve) report(solve(solve)))", 1, 1)
	cubetest.AddMetric[float64](e, "", "work", 0, 0, 1, 2, 4, 0, 0, 8)
	for i := range e.Regions {
		e.Regions[i].File, e.Regions[i].Begin, e.Regions[i].End = "app.c", 1, 9
	}
	line := func(file string, number int) *cube.CallSite {
		return &cube.CallSite{File: file, Line: number, Parameters: []cube.Parameter{{Key: "line"}}}
	}
	e.Calls.Sites = map[cube.ID]*cube.CallSite{
		2: line("app.c", 5), 3: line("app.c", 6), 4: line("inlined.c", 5), 7: line("app.c", 5),
	}
	for call, want := range map[int]string{0: "5=9 6=2 ", 1: "5=1 6=2 ", 3: "5=1 6=2* ", 4: "5=4* "} {
		got := ""
		for _, l := range visit(t, e, fmt.Sprintf("call.tab=source&call=%d", call)).pane(callPane).Lines {
			if l.Value.Exact == "" {
				continue
			}
			if got += fmt.Sprintf("%d=%s", l.Number, l.Value.Exact); l.Inside && call > 1 {
				got += "*"
			}
			got += " "
		}
		if got != want {
			t.Errorf("call %d shows %q, want %q", call, got, want)
		}
	}
}
