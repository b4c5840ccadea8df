package otf2_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"cubist/cube/cubetest"
	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

func generate(tb testing.TB, shape otf2test.Shape) *otf2.Trace {
	tb.Helper()
	anchor, err := otf2test.Generate(tb.TempDir(), shape)
	if err != nil {
		tb.Fatal(err)
	}
	return open(tb, anchor)
}

func edit(tb testing.TB, path string, change func([]byte) []byte) {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, change(data), 0o600)
	}
	if err != nil {
		tb.Fatal(err)
	}
}

func TestReadingResumesAtAnyPosition(t *testing.T) {
	trace := generate(t, otf2test.Shape{Ranks: 1, Events: 130_000})
	var positions []otf2.Position
	var all []otf2.Event
	for r := trace.Read(0); ; {
		positions = append(positions, r.Position())
		e := r.Next()
		if e == nil {
			break
		}
		all = append(all, *e)
	}
	border := slices.IndexFunc(positions, func(p otf2.Position) bool { return p.Offset > 1<<20 })
	starts, random := []int{len(all), 0, border - 2, border - 1, border, 1}, rand.New(rand.NewPCG(3, 4))
	for range 200 {
		starts = append(starts, random.IntN(len(all)))
	}
	r := trace.Read(0)
	for _, start := range starts {
		r.Seek(positions[start])
		for i := start; i < min(start+5, len(all)); i++ {
			wantEvents(t, []otf2.Event{*r.Next()}, all[i:i+1])
			if random.IntN(3) == 0 {
				r.Release()
			}
		}
	}
}

// wantCalls checks that NextCalls gives the events that Next has given.
func wantCalls(t *testing.T, r *otf2.Reader, want []otf2.Event) {
	t.Helper()
	var calls [5]otf2.Call
	var got []otf2.Event
	for {
		n, then := r.NextCalls(calls[:])
		for _, c := range calls[:n] {
			got = append(got, otf2.Event{Time: c.Time, Region: c.Region, Kind: c.Kind})
		}
		if then == nil {
			break
		}
		got = append(got, kept(then))
	}
	wantEvents(t, got, want)
}

func TestCallsInBatchesAreTheSameEvents(t *testing.T) {
	traces := []*otf2.Trace{generate(t, otf2test.Shape{Ranks: 1, Events: 130_000, Counters: true}), everyKind(3).Open(t)}
	for _, anchor := range corpus(t) {
		traces = append(traces, open(t, anchor))
	}
	for _, trace := range traces {
		wantCalls(t, trace.Read(0), events(trace.Read(0)))
	}
}

func TestReadingDoesNotAllocateByEvent(t *testing.T) {
	trace := generate(t, otf2test.Shape{Ranks: 1, Events: 50_000, Counters: true})
	allocations := testing.AllocsPerRun(1, func() {
		for range trace.Read(0).All() {
		}
	})
	if allocations > 200 {
		t.Errorf("50,000 events took %v allocations", allocations)
	}
}

func TestEachReadsAllLocationsOrStops(t *testing.T) {
	trace := generate(t, otf2test.Shape{Ranks: 20, Events: 5000, Collectives: true})
	var read atomic.Int64
	err := trace.Each(t.Context(), 3, func(r *otf2.Reader) error {
		read.Add(1)
		if n, want := len(events(r)), trace.Locations[r.Location()].Events; uint64(n) != want {
			return fmt.Errorf("read %d events, want %d", n, want)
		}
		return r.Err()
	})
	if err != nil || read.Load() != 20 {
		t.Errorf("read %d locations: %v", read.Load(), err)
	}
	if err := trace.Each(t.Context(), 1, func(*otf2.Reader) error { return os.ErrClosed }); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v, want the visitor's error", err)
	}
}

func TestCutOffEventsGiveWhatIsThere(t *testing.T) {
	b := everyKind(1)
	trace, want := b.Open(t), b.Rank(0).Events
	path, before := otf2.EventFile(trace.Anchor, 0), len(want)
	for size := trace.Size(0) - 2; size >= 0; size-- {
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		r := trace.Read(0)
		got := events(r)
		if !errors.Is(r.Err(), otf2.ErrCutOff) || !strings.Contains(r.Err().Error(), path) || len(got) < before-1 {
			t.Fatalf("%d bytes give %d events, and one more gave %d: %v", size, len(got), before, r.Err())
		}
		before = len(got)
		wantEvents(t, got, want[:before])
	}
}

func TestDamagedEventsAreNamed(t *testing.T) {
	const second = 18 + 11 // The header, and the first Enter with its timestamp.
	for message, change := range map[string]func([]byte){
		"a chunk has no header":      func(data []byte) { data[0] = 9 },
		"time runs backward":         func(data []byte) { data[second+1] = 1 },
		"region that is not defined": func(data []byte) { data[second+11] = 99 },
		"type 12 is malformed":       func(data []byte) { data[second+10] = 9 },
	} {
		b := otf2test.New(1)
		b.Rank(0).Enter("main", 10).Call("work", 20, 30).Call("work", 40, 50).Leave(60)
		trace := b.Open(t)
		edit(t, otf2.EventFile(trace.Anchor, 0), func(data []byte) []byte { change(data); return data })
		r := trace.Read(0)
		if n := len(events(r)); n > 1 || !errors.Is(r.Err(), otf2.ErrDamaged) || !strings.Contains(r.Err().Error(), message) {
			t.Errorf("read %d events and %v, want %q", n, r.Err(), message)
		}
	}
}

func TestUnreadableTracesAreExplained(t *testing.T) {
	set := func(at int, value byte) func([]byte) []byte {
		return func(data []byte) []byte { data[at] = value; return data }
	}
	for message, change := range map[string]func([]byte) []byte{
		"not the anchor file": set(2, 'X'),
		"format 3 is newer":   set(8, 3),
		"chunk sizes":         set(14, 0),
		"SION":                set(28, 2),
		"zlib":                set(29, 2),
		"cut off":             func(data []byte) []byte { return data[:40] },
	} {
		anchor := otf2test.New(1).Open(t).Anchor
		edit(t, anchor, change)
		if _, err := otf2.Open(anchor); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
	if _, err := otf2.Open(t.TempDir()); !errors.Is(err, otf2.ErrNoTrace) {
		t.Errorf("an empty directory gives %v", err)
	}
}

func TestMissingPartsLeaveTheRestReadable(t *testing.T) {
	b := otf2test.New(2)
	b.Rank(0).Send(1, 1, 2)
	b.Rank(1).Recv(0, 1, 2)
	anchor := b.Open(t).Anchor
	edit(t, otf2.DefinitionFile(anchor), func(data []byte) []byte { return data[:len(data)-4] })
	if err := os.Remove(otf2.EventFile(anchor, 1)); err != nil {
		t.Fatal(err)
	}
	trace := open(t, anchor)
	if got := events(trace.Read(0)); len(got) != 3 || got[1].Comm != otf2.None || !errors.Is(trace.Damage, otf2.ErrCutOff) {
		t.Errorf("read %+v and %v, want a send without a communicator", got, trace.Damage)
	}
	if r := trace.Read(1); r.Next() != nil || !errors.Is(r.Err(), os.ErrNotExist) {
		t.Errorf("a location without a file gives %v", r.Err())
	}
}

func TestBigEndianAndUnknownRecords(t *testing.T) {
	b := otf2test.New(1)
	b.Rank(0).Call("main", 0, 1).Call("work", 1, 2)
	trace := b.Open(t)
	edit(t, otf2.EventFile(trace.Anchor, 0), func([]byte) []byte {
		return slices.Concat([]byte{3, 0x23}, make([]byte, 16),
			[]byte{5, 0, 0, 0, 0, 0, 0, 1, 2, 12, 2, 0, 1}, // Enter, in a form longer than needed
			[]byte{200, 2, 7, 7},
			[]byte{14, 9, 0, 0, 2, 1, 44, 1, 8, 9, 9}, // MpiSend, with two bytes from a later version
			[]byte{24, 1, 4},                          // OmpFork
			[]byte{2, 1})
	})
	wantEvents(t, events(trace.Read(0)), []otf2.Event{
		{Time: 258, Kind: otf2.Enter, Region: 1},
		{Time: 258, Kind: 200},
		{Time: 258, Kind: otf2.MpiSend, Tag: 300, Bytes: 8},
		{Time: 258, Kind: otf2.ThreadFork, Paradigm: otf2.OpenMP, Count: 4},
	})
}

func TestCallingContextsBecomeVisits(t *testing.T) {
	b := otf2test.New(1)
	main, solve, dot := b.Region("main"), b.Region("solve"), b.Region("dot")
	b.Contexts = []otf2.Context{
		{Region: main, Parent: otf2.None}, {Region: solve}, {Region: dot, Parent: 1},
		{Region: solve}, {Region: dot, Parent: 3}, // The same again, from another line of solve.
	}
	b.Rank(0).Add(1, otf2.CallingContextSample, otf2.Detail{Context: 2, Count: 4}).
		Add(2, otf2.CallingContextSample, otf2.Detail{Context: 2, Count: 1}).
		Add(3, otf2.CallingContextEnter, otf2.Detail{Context: 4, Count: 2}).
		Add(4, otf2.CallingContextLeave, otf2.Detail{Context: 4}).
		Add(5, otf2.CallingContextSample, otf2.Detail{Context: 0, Count: 1})
	trace := b.Open(t)
	var got []string
	for p := (otf2.Position{}); ; { // A new reader for each event shows that a position is all the state.
		r := trace.Read(0)
		r.Seek(p)
		e := r.Next()
		if p = r.Position(); e == nil {
			break
		} else if e.Implied {
			got = append(got, fmt.Sprintf("%d%c%s", e.Time, "+-"[e.Kind-otf2.Enter], trace.Regions[e.Region].Name))
		}
	}
	if want := "1+main 1+solve 1+dot 3-dot 3+dot 4-dot 5-solve"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestRanksOfSpecialCommunicators(t *testing.T) {
	b := otf2test.New(4)
	b.Groups = append(b.Groups, otf2.Group{Type: otf2.CommSelf, Paradigm: otf2.MPI})
	b.Comms = append(b.Comms, otf2.Comm{Group: 2}, otf2.Comm{Group: b.Group(0, 1), Inter: true, Remote: b.Group(3, 2)})
	const self, inter = 1, 2
	trace := b.Open(t)
	got := []otf2.LocationID{
		trace.Peer(self, 2, 0), trace.Peer(inter, 1, 0), trace.Peer(inter, 2, 0), trace.Peer(inter, 2, 2),
		trace.Peer(otf2.None, 0, 0),
	}
	if want := []otf2.LocationID{2, 3, 0, otf2.None, otf2.None}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestScorePNamesItsProgramAndTopology(t *testing.T) {
	trace := open(t, cubetest.Corpus(t, "measured", "heat-hybrid"))
	root := trace.ProgramRegion(trace.Read(0).Next())
	if root == otf2.None || !strings.HasPrefix(trace.Regions[root].Name, "heat") {
		t.Errorf("the program is region %d", root)
	}
	if len(trace.Topologies) != 2 || !slices.Equal(trace.Topologies[0].Coordinates[2], []int{1, 0}) {
		t.Errorf("got %+v, want two with rank 2 at (1, 0) in the first", trace.Topologies)
	}
}

// fuzzFile fuzzes one file of a trace, and checks what the reader promises.
func fuzzFile(f *testing.F, name string) {
	b := everyKind(1)
	b.Contexts = []otf2.Context{{Parent: otf2.None}, {}}
	b.Rank(0).Add(1000, otf2.CallingContextSample, otf2.Detail{Context: 1, Count: 3})
	b.Rank(0).Offsets = []otf2.ClockOffset{{Time: 0, Offset: 1}, {Time: 100, Offset: 3}}
	anchor := b.Open(f).Anchor
	path := filepath.Join(filepath.Dir(anchor), name)
	edit(f, path, func(data []byte) []byte { f.Add(data); return data })
	f.Fuzz(func(t *testing.T, data []byte) {
		edit(t, path, func([]byte) []byte { return data })
		trace, err := otf2.Open(anchor)
		if err != nil {
			return
		}
		for id := range otf2.LocationID(len(trace.Locations)) {
			all := events(trace.Read(id))
			wantCalls(t, trace.Read(id), all)
			for i, e := range all {
				if i > 0 && e.Time < all[i-1].Time || e.Kind == otf2.Enter && int(e.Region) >= len(trace.Regions) {
					t.Fatalf("event %d is %+v", i, e)
				}
				if e.Kind == otf2.MpiSend && int(trace.Peer(e.Comm, id, e.Peer)) >= len(trace.Locations) {
					t.Fatalf("event %d has no peer", i)
				}
			}
		}
	})
}

func FuzzAnchor(f *testing.F)           { fuzzFile(f, "traces.otf2") }
func FuzzDefinitions(f *testing.F)      { fuzzFile(f, "traces.def") }
func FuzzLocalDefinitions(f *testing.F) { fuzzFile(f, "traces/0.def") }
func FuzzEvents(f *testing.F)           { fuzzFile(f, "traces/0.evt") }

func BenchmarkRead(b *testing.B) {
	trace := generate(b, otf2test.Shape{Ranks: 2, Events: 2_000_000})
	r := trace.Read(0)
	for b.Loop() {
		if r.Next() == nil {
			r.Seek(otf2.Position{})
		}
	}
}
