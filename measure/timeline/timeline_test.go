package timeline_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
	"cubist/measure/timeline"
)

func generate(tb testing.TB, shape otf2test.Shape) *otf2.Trace {
	tb.Helper()
	anchor, err := otf2test.Generate(tb.TempDir(), shape)
	if err != nil {
		tb.Fatal(err)
	}
	trace, err := otf2.Open(anchor)
	if err != nil {
		tb.Fatal(err)
	}
	return trace
}

func all(x *timeline.Index) (window *timeline.Window, locations []otf2.LocationID) {
	from, to := x.Extent()
	for id := range x.Locations {
		locations = append(locations, otf2.LocationID(id))
	}
	return &timeline.Window{From: float64(from), To: float64(to), Columns: 1000, Blur: 1.5, Narrowest: 5}, locations
}

func pathAt(x *timeline.Index, id otf2.LocationID, time otf2.Time) string {
	var names []string
	if v, found := x.VisitAt(id, time, 0); found {
		for _, region := range x.Path(v) {
			names = append(names, x.Regions[region].Name)
		}
	}
	return strings.Join(names, "/")
}

func TestAShortRareVisitDoesNotVanish(t *testing.T) {
	x, whole := index(t, generate(t, otf2test.Shape{Ranks: 2, Events: 200_000}))
	if len(whole.Rare) != 1 || x.Regions[whole.Rare[0].Region].Name != otf2test.Rare || whole.Rare[0].To-whole.Rare[0].From != 40 {
		t.Fatalf("the rare visits are %+v", whole.Rare)
	}
	rare := whole.Rare[0]
	window, _ := all(x)
	window.Columns, window.Sought = 50, make([]bool, len(x.Regions))
	window.Sought[rare.Region] = true
	for _, strip := range []timeline.Strip{x.Row(rare.Location, window), x.Stack(rare.Location, window, rare.Level)[rare.Level-1]} {
		for column, cell := range strip.Cells {
			distance := math.Abs(float64(column) - math.Floor(window.X(rare.From)))
			if distance == 0 && cell.Sought == 0 || distance > 2 && cell.Sought > 0 {
				t.Errorf("column %d has %g of it, and it lies at %g", column, cell.Sought, window.X(rare.From))
			}
		}
	}
	if cell := x.Row(0, window).Cells[25]; x.Regions[cell.Region()].Name != "relax_row" {
		t.Errorf("%s leads the computation", x.Regions[cell.Region()].Name)
	}
}

func TestWorkersInheritThePathOfEachFork(t *testing.T) {
	b := otf2test.New(1)
	team := b.Team(0, 0, 1)
	for i, caller := range []string{"first", "second"} {
		at := otf2.Time(100 * i)
		b.Rank(0).Enter(caller, at).Fork(2, at+10).BeginTeam(team, at+11).EndTeam(team, at+40, at+50).Join(at + 51).Leave(at + 60)
		b.Thread(0, 1).BeginTeam(team, at+12).Call("work", at+20, at+30).EndTeam(team, at+40, at+50)
	}
	x, _ := index(t, b.Open(t))
	for time, want := range map[otf2.Time]string{25: "first/", 70: "", 125: "second/"} {
		if got := pathAt(x, 1, time); !strings.HasPrefix(got, want) || strings.HasSuffix(got, "/work") != (want != "") {
			t.Errorf("at %d the worker is in %q", time, got)
		}
	}
	if functions, _ := x.Functions(t.Context(), timeline.Part{To: 200, First: 1, Last: 2}); x.Depth(1) != 2 || functions[0].Time != 2*18 {
		t.Errorf("the worker is %d deep, and has %+v", x.Depth(1), functions)
	}
}

func TestTasksKeepTheirOwnStacks(t *testing.T) {
	b := otf2test.New(1)
	task := func(generation uint64) otf2.Detail { return otf2.Detail{ID: generation} }
	r := b.Rank(0).Enter("main", 0).Add(10, otf2.ThreadTaskSwitch, task(1)).Enter("a", 10)
	r.Add(20, otf2.ThreadTaskSwitch, task(0)).Add(30, otf2.ThreadTaskSwitch, task(1)).Leave(40)
	r.Add(40, otf2.ThreadTaskComplete, task(1)).Add(40, otf2.ThreadTaskSwitch, task(0)).Leave(50)
	x, whole := index(t, b.Open(t))
	for time, want := range map[otf2.Time]string{15: "main/a", 25: "main", 35: "main/a", 45: "main"} {
		if got := pathAt(x, 0, time); got != want {
			t.Errorf("at %d it is in %q, want %q", time, got, want)
		}
	}
	if !slices.Equal(whole.Visits, []int64{1, 1}) {
		t.Errorf("visits are %v", whole.Visits)
	}
}

func TestUnbalancedRegionsEndWhereTheyMust(t *testing.T) {
	b := otf2test.New(1)
	r := b.Rank(0).Enter("main", 0).Enter("outer", 10).Enter("skipped", 20)
	r.Events = append(r.Events, otf2.Event{Time: 25, Kind: otf2.Leave, Region: b.Region("stray")},
		otf2.Event{Time: 30, Kind: otf2.Leave, Region: b.Region("outer")})
	r.Call("last", 40, 50)
	x, _ := index(t, b.Open(t))
	for level, want := range []otf2.Time{50, 30, 30} {
		if v, _ := x.VisitAt(0, 27, level+1); v.To != want {
			t.Errorf("level %d ends at %d, want %d", level+1, v.To, want)
		}
	}
}

func TestMessagesMatchByTagAndOrderOfPosting(t *testing.T) {
	b := otf2test.New(3)
	b.Team(1, 0, 1)
	bytes, tag := otf2test.Bytes, otf2test.Tag
	b.Rank(0).Send(1, 10, 11, bytes(1)).Send(1, 20, 21, bytes(2)).Send(1, 30, 31, bytes(3), tag(7)).Send(1, 40, 41, bytes(4), tag(9))
	r := b.Rank(1)
	first, second := r.Irecv(0, 1, 2), r.Irecv(0, 3, 4)
	r.Recv(0, 5, 35, tag(7)).Wait(36, 50, second).Wait(51, 60, first)
	b.Thread(1, 1).Send(2, 70, 71, bytes(5))
	b.Rank(1).Send(2, 80, 81, bytes(6))
	b.Rank(2).Recv(1, 0, 75).Recv(1, 76, 85)
	x, _ := index(t, b.Open(t))
	window, locations := all(x)
	describe := func(locations ...otf2.LocationID) (list []string) {
		messages, _ := x.Messages(locations, window, 100)
		for _, m := range messages {
			list = append(list, fmt.Sprintf("%d B: %d@%d→%d@%d", m.Bytes, m.From, m.Sent, m.To, m.Received))
		}
		slices.Sort(list)
		return list
	}
	want := []string{"1 B: 0@10→1@60", "2 B: 0@20→1@50", "3 B: 0@30→1@35", "5 B: 2@70→3@75", "6 B: 1@80→3@85"}
	if got := describe(locations...); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if window.From, window.To = 52, 58; !slices.Equal(describe(1), want[:1]) {
		t.Errorf("the messages under way are %q", describe(1))
	}
	traffic := x.Traffic(timeline.Part{From: 20, To: 80, Last: 4})
	if got := fmt.Sprint(traffic.Flows, traffic.Sizes[:4]); got != "[{0 1 3 9} {1 2 1 5}] [0 0 2 2]" {
		t.Errorf("the traffic is %s", got)
	}
}

func TestDenseMessagesGiveWayToSparseOnes(t *testing.T) {
	b := otf2test.New(3)
	for i := range otf2.Time(500) {
		b.Rank(0).Send(1, 10*i, 10*i+1)
		b.Rank(1).Recv(0, 10*i, 10*i+5)
	}
	b.Rank(2).Send(0, 0, 1)
	b.Rank(0).Recv(2, 5000, 5001)
	x, _ := index(t, b.Open(t))
	window, locations := all(x)
	if messages, omits := x.Messages(locations, window, 1000); !omits || len(messages) != 1 || messages[0].From != 2 {
		t.Errorf("got %v, %v", messages, omits)
	}
	window.To, window.Columns = 500*window.To, 8000 // which leaves them a burst
	if messages, omits := x.Messages(locations, window, 1000); !omits || len(messages) != 1 {
		t.Errorf("of a burst got %d, %v", len(messages), omits)
	}
}

func TestCollectivesAndOneSidedTransfersJoinTheirMembers(t *testing.T) {
	b := otf2test.New(3)
	pair := b.Comm(2, 1)
	for rank := range 3 {
		if b.Rank(rank).Collective(otf2.Barrier, otf2.Time(rank), 10); rank > 0 {
			b.Rank(rank).Collective(otf2.Bcast, 20, 30+otf2.Time(rank), otf2test.On(pair), otf2test.Root(0))
		}
	}
	b.Rank(1).Enter("MPI_Get", 40).Add(40, otf2.RmaGet, otf2.Detail{Window: b.Window(pair), Bytes: 64}).Leave(41)
	x, _ := index(t, b.Open(t))
	window, locations := all(x)
	got := x.Collectives(locations, window)
	if len(got) != 2 || len(got[0].Parts) != 3 || got[1].Root != 2 || len(got[1].Parts) != 2 || got[1].Parts[1].To != 32 {
		t.Errorf("got %+v", got)
	}
	if m, _ := x.Messages(locations, window, 10); len(m) != 1 || m[0].Transfer != timeline.Get || m[0].From != 2 || m[0].To != 1 {
		t.Errorf("got %+v", m)
	}
}

func TestCountersFollowTheirModes(t *testing.T) {
	nan := math.NaN()
	for mode, want := range map[otf2.CounterMode][]float64{
		0:                              {nan, 2, 3, nan}, // a total that gains 10 in no time
		otf2.SinceLast:                 {nan, 3, 10, nan},
		otf2.Absolute | otf2.UntilNext: {nan, 10, 40, 60},
		otf2.Absolute | otf2.SinceLast: {nan, 30, 60, nan},
		otf2.Relative | otf2.UntilNext: {nan, 10, 80, 140},
	} {
		b := otf2test.New(1)
		metric := b.Counter("c", "", mode)
		b.Rank(0).Enter("main", 0).Count(metric, 10, 10).Count(metric, 20, 30).Count(metric, 20, 40).Count(metric, 30, 60).Leave(40)
		x, _ := index(t, b.Open(t))
		var got []float64
		for _, sample := range x.Curve(0, 0, &timeline.Window{To: 40, Columns: 4}) {
			got = append(got, sample.Mean)
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("mode %d: got %v, want %v", mode, got, want)
		}
	}
}

func TestCurvesKeepEveryPeak(t *testing.T) {
	random, b := rand.New(rand.NewPCG(1, 2)), otf2test.New(1)
	metric, values := b.Counter("c", "", otf2.Absolute), make([]float64, 6000)
	for i := range values {
		values[i] = float64(random.IntN(1_000_000))
		b.Rank(0).Count(metric, otf2.Time(i), uint64(values[i]))
	}
	x, _ := index(t, b.Open(t))
	for range 200 {
		from := random.IntN(len(values) - 1)
		part, sum := values[from:][:1+random.IntN(len(values)-1-from)], 0.0
		for _, v := range part {
			sum += v
		}
		want := timeline.Sample{Low: slices.Min(part), Mean: sum / float64(len(part)), High: slices.Max(part)}
		if got := x.Curve(0, 0, &timeline.Window{From: float64(from), To: float64(from + len(part)), Columns: 1})[0]; got != want {
			t.Fatalf("%d from %d: got %v, want %v", len(part), from, got, want)
		}
	}
}

// askAll has every query run, for the sake of what must not crash.
func askAll(t *testing.T, x *timeline.Index) {
	window, locations := all(x)
	window.Sought = slices.Repeat([]bool{true}, len(x.Regions))
	for _, id := range locations {
		x.Row(id, window)
		x.Stack(id, window, 5)
		pathAt(x, id, otf2.Time(window.To/2))
		if len(x.Counters) > 0 && x.Records(id, 0) {
			x.Curve(id, 0, window)
		}
	}
	x.Messages(locations, window, 100)
	x.Collectives(locations, window)
	part := timeline.Part{From: 1, To: otf2.Time(window.To), Last: otf2.LocationID(len(locations))}
	x.Traffic(part)
	_, err := x.Functions(t.Context(), part)
	if _, _, findErr := x.Find(t.Context(), window.Sought, timeline.Visit{}, 1); err != nil || findErr != nil {
		t.Error(err, findErr)
	}
}

func TestDamagedAndChangingFilesLeaveTheRest(t *testing.T) {
	trace := generate(t, otf2test.Shape{Ranks: 3, Events: 20_000, Counters: true})
	if err := errors.Join(os.Truncate(otf2.EventFile(trace.Anchor, 1), 5000), os.Remove(otf2.EventFile(trace.Anchor, 2))); err != nil {
		t.Fatal(err)
	}
	x, whole := index(t, trace)
	if len(whole.Problems) != 2 || !errors.Is(whole.Problems[0], otf2.ErrCutOff) || x.Depth(1) != 4 {
		t.Errorf("the problems are %v, and the depth of what is cut off is %d", whole.Problems, x.Depth(1))
	}
	askAll(t, x)
	if _, err := otf2test.Generate(filepath.Dir(trace.Anchor), otf2test.Shape{Ranks: 3, Events: 20_000, Collectives: true}); err != nil {
		t.Fatal(err)
	}
	askAll(t, x)
}

func FuzzIndex(f *testing.F) {
	b := otf2test.New(2)
	team, metric := b.Team(0, 0, 1), b.Counter("c", "", 0)
	b.Rank(0).Enter("main", 0).Count(metric, 1, 1).Fork(2, 2).BeginTeam(team, 3).Add(4, otf2.ThreadTaskSwitch, otf2.Detail{ID: 1}).
		EndTeam(team, 5, 6).Send(1, 7, 8).Collective(otf2.Bcast, 9, 10).Count(metric, 11, 5).Leave(12)
	b.Thread(0, 1).BeginTeam(team, 3).EndTeam(team, 5, 6)
	b.Rank(1).Recv(0, 0, 9).Collective(otf2.Bcast, 9, 10)
	trace := b.Open(f)
	path := otf2.EventFile(trace.Anchor, 0)
	seed, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, events []byte) {
		if err := os.WriteFile(path, events, 0o600); err != nil {
			t.Fatal(err)
		}
		x, _ := index(t, trace)
		askAll(t, x)
	})
}

func BenchmarkIndex(b *testing.B) {
	const events = 5_000_000
	trace := generate(b, otf2test.Shape{Ranks: 8, Events: events, Counters: true})
	for b.Loop() {
		index(b, trace)
	}
	b.ReportMetric(float64(b.N)*events/1e6/b.Elapsed().Seconds(), "Mevents/s")
}
