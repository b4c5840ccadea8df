package lanes

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
	"cubist/measure/timeline"
	"cubist/measure/waits"
)

var screen = Canvas{Width: 1000, Height: 600, Patience: time.Minute}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func analysed(t *testing.T, trace *otf2.Trace) Run {
	t.Helper()
	report, err := waits.Analyze(t.Context(), trace, waits.Options{})
	must(t, err)
	index := timeline.New(trace, report.Evidence.Clocks)
	_, err = index.Finish(t.Context())
	must(t, err)
	return Run{Trace: NewTrace(index), Redact: strings.Clone, Evidence: &report.Evidence, Report: report.Experiment}
}

func generated(t *testing.T, shape otf2test.Shape) Run {
	t.Helper()
	anchor, err := otf2test.Generate(t.TempDir(), shape)
	must(t, err)
	trace, err := otf2.Open(anchor)
	must(t, err)
	return analysed(t, trace)
}

// late has rank 1 wait for rank 0 from 10 to 40, and from 60 to 70 in another function, all after some delay.
func late(t *testing.T, delay otf2.Time) Run {
	b := otf2test.New(2)
	at := func(time otf2.Time) otf2.Time { return time + delay }
	b.Rank(0).Enter("main", 0).Call("slow", at(5), at(40)).Send(1, at(40), at(41)).Send(1, at(70), at(71)).Leave(at(100))
	b.Rank(1).Enter("main", 0).Recv(0, at(10), at(45)).Enter("again", at(55)).Recv(0, at(60), at(75)).Leave(at(80)).Leave(at(100))
	return analysed(t, b.Open(t))
}

func sceneOf(query string, runs ...Run) *Scene {
	values, _ := url.ParseQuery(query)
	v, _ := Parse(values)
	var own []*Run
	for _, r := range runs {
		own = append(own, &r)
	}
	return NewScene(v, own...)
}

func (s *Scene) mustDraw(t *testing.T, canvas Canvas) *Frame {
	t.Helper()
	f, err := s.Draw(t.Context(), canvas)
	must(t, err)
	return f
}

func (s *Scene) mustSum(t *testing.T) *Details {
	t.Helper()
	d, err := s.Details(t.Context())
	must(t, err)
	return d
}

func TestAFrameHasEachThingInItsPlace(t *testing.T) {
	f := sceneOf("stack=&hide=", late(t, 0)).mustDraw(t, screen)
	upper, lower := float32(tallestRow)/2, 3*float32(tallestRow)/2
	if a := f.Arrows[0]; len(f.Arrows) != 2 || a.From != (Point{400, upper}) || a.To != (Point{450, lower}) {
		t.Errorf("the arrows are %v", f.Arrows)
	}
	if want := []Box{{Left: 100, Right: 400, Y: tallestRow, Height: tallestRow}, {Left: 600, Right: 700, Y: tallestRow, Height: tallestRow}}; !slices.Equal(f.Waits, want) {
		t.Errorf("the waits are %v", f.Waits)
	}
	if path := f.Critical[0]; path[0] != (Point{0, upper}) || path[len(path)-1][0] != 1000 {
		t.Errorf("the critical path is %v", path)
	}
	if spans := f.Lanes[0].Spans; spans[4] != 50 || spans[5] != 400 || f.Names[int(spans[6])].Text != "slow" {
		t.Errorf("the spans are %v, of %v", spans, f.Names)
	}
	want := "MPI_Recv|35.0 s on MPI Rank 1|10.0 to 45.0 s|in main|Late sender: 30.0 s, for MPI Rank 0"
	if tip := strings.Join(sceneOf("stack=", late(t, 0)).Tip(t.Context(), screen, 200, int(lower)), "|"); tip != want {
		t.Errorf("the tip is %q", tip)
	}
}

func TestAWaitLeadsToItsCause(t *testing.T) {
	run := late(t, 0)
	list := sceneOf("tab=waits&metric=mpi_latesender&zoom=90,95", run).mustSum(t).Waits
	if len(list) != 2 || list[0].Duration != "30.0 s" {
		t.Fatalf("the waits are %+v", list)
	}
	shown, cause := sceneOf(list[0].Query, run).mustSum(t), sceneOf(list[0].CauseQuery, run).mustSum(t)
	if shown.Call.Name != "MPI_Recv" || !shown.Waits[0].Chosen || cause.Call.Name != "slow" || cause.Call.Where != "MPI Rank 0" {
		t.Errorf("the wait picks %+v, and its cause %+v", shown.Call, cause.Call)
	}
	for _, narrowed := range []string{"metric=mpi_latesender&path=main&path=again", "metric=mpi_latesender&region=again", "select=50,90"} {
		if list := sceneOf("tab=waits&"+narrowed, run).mustSum(t).Waits; len(list) != 1 || list[0].Duration != "10.0 s" {
			t.Errorf("%s lists %+v", narrowed, list)
		}
	}
}

func TestACauseInNoFunctionOfItsOwnKeepsTheZoomOnTheWait(t *testing.T) {
	b := otf2test.New(2)
	b.Rank(0).Enter("app", 0).Send(1, 930, 931).Leave(1000)
	b.Rank(1).Enter("app", 0).Recv(0, 900, 935).Leave(1000)
	run := analysed(t, b.Open(t))
	cause := sceneOf(sceneOf("tab=waits", run).mustSum(t).Waits[0].CauseQuery, run)
	if d := cause.mustSum(t); d.Call.Name != "app" || d.Title != "Shown: 50.0 s" {
		t.Errorf("%s, with %+v", d.Title, d.Call)
	}
}

func TestEachTabSaysOnceWhatATraceLacks(t *testing.T) {
	b := otf2test.New(2)
	b.Properties, b.Description = map[string]string{otf2.PartialProperty: "true"}, "It covers the start."
	b.Rank(0).Call("app", 0, 10)
	b.Rank(1).Call("app", 0, 10)
	trace := b.Open(t)
	must(t, os.Remove(otf2.EventFile(trace.Anchor, 1)))
	run := analysed(t, trace)
	for _, tab := range Tabs {
		d := sceneOf("tab="+tab.Name, run).mustSum(t)
		said := fmt.Sprint(d.Caveats, d.Notices)
		if strings.Count(said, b.Description) != 1 || !strings.Contains(said, "1 location ends early: traces") {
			t.Errorf("%s says %s", tab.Title, said)
		}
	}
}

func TestSearchGoesRoundTwoTracesThatCanBeAligned(t *testing.T) {
	runs, query := []Run{late(t, 0), late(t, 7)}, "find=recv"
	var found []string
	for range 5 {
		var err error
		query, err = sceneOf(query, runs...).Next(t.Context(), 1)
		must(t, err)
		found = append(found, sceneOf(query, runs...).mustSum(t).Call.When[:2])
	}
	if got := fmt.Sprint(found); got != "[10 60 17 67 10]" {
		t.Errorf("the visits start at %s", got)
	}
	for _, pick := range []string{"0,0,0,20", "1,0,0,20"} {
		query, err := sceneOf("visit="+pick, runs...).Aligned(t.Context())
		if s := sceneOf(query, runs...); err != nil || s.Shift != -7 || s.mustSum(t).Call.Name != "slow" {
			t.Errorf("%s aligns by %q, %v", pick, query, err)
		}
	}
}

func TestManyLocationsShareRowsAndKeepTheirRareCalls(t *testing.T) {
	const ranks = 400
	f := sceneOf("", generated(t, otf2test.Shape{Ranks: ranks, Events: 100_000})).mustDraw(t, Canvas{Width: 500, Height: 100, Patience: time.Minute})
	if len(f.Lanes) != 50 || len(f.Rare) != 1 || f.Rare[0].Y != 98 || !strings.HasPrefix(f.Rare[0].Visit, fmt.Sprint("0,", ranks-1)) {
		t.Errorf("%d lanes have the rare calls %+v", len(f.Lanes), f.Rare)
	}
}

func TestAnyViewFitsItsCanvas(t *testing.T) {
	runs := []Run{generated(t, otf2test.Shape{Ranks: 20, Events: 20_000, Counters: true}), late(t, 0)}
	random := rand.New(rand.NewPCG(6, 6))
	choices := strings.Fields(`zoom=0.001,0.0010000001 zoom=-1e12,1e12 zoom=0.0002,0.0009 zoom=5e11,6e11 zoom=0,1e-300 select=0.001,0.002
		rows=3,3 rows=15,900 rows=900,901 stack=0,1,3,19,77 counter=heap counter=PAPI_FP_OPS find=MPI find=none hide= wait=1 wait=99999
		visit=0,3,2,0.001 visit=1,900,0,1 visit=0,1,99,0.001 shift=-1e12 tab=messages tab=waits metric=mpi_latesender region=solve`)
	for range 150 {
		random.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
		query := strings.Join(choices[:random.IntN(7)], "&")
		s, canvas := sceneOf(query, runs[:1+random.IntN(2)]...), Canvas{Width: 16 + random.IntN(300), Height: 150 + random.IntN(600), Patience: time.Minute}
		f, y := s.mustDraw(t, canvas), 0
		for _, lane := range f.Lanes {
			if lane.Y < y || lane.Height < 1 || lane.Y+lane.Height > canvas.Height {
				t.Fatalf("%s on %v: a lane of %d lies at %d", query, canvas, lane.Height, lane.Y)
			}
			y = lane.Y + lane.Height
		}
		if _, err := f.WriteTo(io.Discard); err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		s.mustSum(t)
		s.Tip(t.Context(), canvas, random.IntN(canvas.Width), random.IntN(canvas.Height))
	}
}
