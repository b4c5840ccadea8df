package behaviour

import (
	"reflect"
	"slices"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
)

func TestLoopsAreKnownByRegionsAndByParameters(t *testing.T) {
	e := cubetest.New("main(step(iteration=10(a b(c)) iteration=9(b(c)) iteration=11(a) iteration=other) size=1 size=2 solve solve)", 1, 1)
	for call, value := range map[cube.ID]string{14: "2", 15: "1"} {
		e.Calls.Sites[call] = &cube.CallSite{Parameters: []cube.Parameter{{Key: "instance", Value: value, Numeric: true}}}
	}
	loops := Loops(e)
	want := []Loop{
		{Call: 1, Name: 1, Iterations: []Iteration{{9, 6}, {10, 2}, {11, 9}}, Pooled: true},
		{Call: 0, Name: e.Calls.Region[14], Iterations: []Iteration{{1, 15}, {2, 14}}},
	}
	if !reflect.DeepEqual(loops, want) {
		t.Fatalf("got %+v", loops)
	}
	if got := loops[0].Counterparts(&e.Calls, 5); !slices.Equal(got, []cube.ID{8, 5, cube.None}) {
		t.Errorf("the counterparts of c are %v", got)
	}
}

// The program sleeps for 500 + 10 × iteration + 200 × rank µs, and every tenth time for 5 ms more.
func TestScorePsClusteredIterations(t *testing.T) {
	e := measured(t, "measured", "iterations")
	loops := Loops(e)
	if len(loops) != 1 || len(loops[0].Iterations) != 100 || e.Regions[loops[0].Name].Name != "step" {
		t.Fatalf("got %+v", loops)
	}
	var lines [][]arrow.Term
	for _, iteration := range loops[0].Iterations {
		lines = append(lines, []arrow.Term{e.Calls.Term(iteration.Call, true)})
	}
	sheet, err := NewSheet(e, Ranks(&e.System), e.Metrics.Whole(e.Metrics.Find("time")), lines)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range sheet.Lines {
		if saves := line.Min > 5e-3; saves != (i%10 == 9) {
			t.Errorf("iteration %d takes %+v", i, line.Summary)
		}
	}
}

func TestASheetKeepsTheExtremesOfManyRanks(t *testing.T) {
	e := run(1, 9000, 1, func(_, rank int) float64 { return map[int]float64{77: -3, 8999: 5}[rank] })
	sheet, err := NewSheet(e, Ranks(&e.System), e.Metrics.Whole(0), [][]arrow.Term{e.Calls.Everything()})
	if err != nil {
		t.Fatal(err)
	}
	got := []Extremes{sheet.Over(0, 0, 128), sheet.Over(0, 128, 8992), sheet.Over(0, 8992, 9000)}
	if want := []Extremes{{-3, 0}, {0, 0}, {0, 5}}; !slices.Equal(got, want) || sheet.PerCell != 8 {
		t.Errorf("got %v with %d in a cell", got, sheet.PerCell)
	}
}
