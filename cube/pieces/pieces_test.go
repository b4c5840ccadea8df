package pieces

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cubist/arrow"
	"cubist/cube"
)

// rankPiece is one rank that has spent a second in each of some children of main.
func rankPiece(rank int, state State, children ...string) *Update {
	u := &Update{
		Metrics: Basic, Regions: []cube.Region{{Name: "main"}}, Calls: []Call{{Parent: cube.None}},
		Processes: []Process{{
			Host: "n" + string(rune('0'+rank)), Rank: rank, Ranks: 2, MPI: true, State: state,
			Threads: []Thread{{Name: "Master thread", At: 1}},
		}},
	}
	for i, name := range children {
		call := cube.ID(i + 1)
		u.Regions, u.Calls = append(u.Regions, cube.Region{Name: name}), append(u.Calls, Call{Region: call})
		u.Changes = append(u.Changes, Change{Cell{0, 0, Time, call}, 1}, Change{Cell{0, 0, MinTime, call}, float64(rank + 1)})
	}
	return u
}

func pieceOf(t testing.TB, u *Update) *Piece {
	t.Helper()
	p := new(Piece)
	if err := p.Apply(u); err != nil {
		t.Fatal(err)
	}
	return p
}

func byCall(t *testing.T, e *cube.Experiment, metric string) []float64 {
	t.Helper()
	series, err := e.ByCall(e.Select(e.Metrics.Whole(e.Metrics.Find(metric))))
	if err != nil {
		t.Fatal(err)
	}
	return series.Numbers()[e.Calls.Len():]
}

func TestPiecesUniteByName(t *testing.T) {
	run := Run{pieceOf(t, rankPiece(1, Finished, "c", "b")), pieceOf(t, rankPiece(0, Finished, "a", "b"))}
	e := run.Assemble()
	if got := byCall(t, e, "time"); !slices.Equal(got, []float64{4, 1, 2, 1}) || e.Regions[e.Calls.Region[3]].Name != "c" {
		t.Errorf("time is %v", got)
	}
	if got := byCall(t, e, "min_time")[1:]; !slices.Equal(got, []float64{1, 1, 2}) {
		t.Errorf("min_time is %v", got)
	}
	if e.System.LocationName(1) != "MPI Rank 1" || e.Attrs.Get(IncompleteKey) != "" {
		t.Errorf("%s, %v", e.System.LocationName(1), e.Attrs)
	}
}

func TestAKilledOrMissingRankMakesTheProfileIncomplete(t *testing.T) {
	e := Run{pieceOf(t, rankPiece(0, Finished, "a")), pieceOf(t, rankPiece(1, Killed, "b"))}.Assemble()
	if got := byCall(t, e, StoppedMetric); !slices.Equal(got, []float64{1, 0, 1}) {
		t.Errorf("it stopped in %v", got)
	}
	e = Run{pieceOf(t, rankPiece(0, Finished, "a"))}.Assemble()
	if got := e.Attrs.Get(IncompleteKey); !strings.HasPrefix(got, "1 of 2 ") {
		t.Errorf("got %q", got)
	}
}

func TestAFileThatIsCutAnywhereGivesAnEarlierState(t *testing.T) {
	u := rankPiece(0, Running, "a")
	piece, file := pieceOf(t, u), File{Path: filepath.Join(t.TempDir(), "a.piece")}
	var ends []int
	for step := range 5 {
		u = &Update{Processes: u.Processes, Changes: []Change{{Cell{0, 0, Visits, 1}, float64(step + 1)}}}
		if piece.Apply(u) != nil || file.Write(piece) != nil {
			t.Fatal("cannot write")
		}
		ends = append(ends, file.whole+file.appended)
	}
	data, _ := os.ReadFile(file.Path)
	for r := rand.New(rand.NewPCG(1, 1)); len(data) > 0; data = data[:max(0, len(data)-1-r.IntN(150))] {
		var read Piece
		want, _ := slices.BinarySearch(ends, len(data)+1)
		// NFS can show the new length before the new bytes.
		_, err := read.Consume(bytes.NewReader(slices.Concat(data[:len(data)-1], make([]byte, 1+r.IntN(3)))))
		if got := read.Value(Cell{0, 0, Visits, 1}); err != nil || got < float64(want-1) || got > float64(want+1) {
			t.Fatalf("padded at %d bytes: %v, %v", len(data), got, err)
		}
		read = Piece{}
		if _, err := read.Consume(bytes.NewReader(data)); err != nil || read.Value(Cell{0, 0, Visits, 1}) != float64(want) {
			t.Fatalf("%d bytes give %v, want %d (%v)", len(data), read.Value(Cell{0, 0, Visits, 1}), want, err)
		}
	}
}

// A piece grows by calls, threads and processes in any order, and a reader gets only some of its states.
func TestFramesAndTablesHoldEveryValue(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		want, piece, read := map[Cell]float64{}, pieceOf(t, rankPiece(0, Finished, "a")), new(Piece)
		want[Cell{0, 0, Time, 1}], want[Cell{0, 0, MinTime, 1}] = 1, 1
		var sent *Piece
		for step := 30; step >= 0; step-- {
			u := &Update{Processes: slices.Clone(piece.Processes)}
			if r.IntN(4) == 0 {
				u.Processes = append(u.Processes, Process{Rank: 100 - len(u.Processes), State: Finished, Threads: []Thread{{}}})
			}
			if p := &u.Processes[r.IntN(len(u.Processes))]; r.IntN(3) == 0 {
				p.Threads = append(slices.Clip(p.Threads), Thread{})
			}
			for range r.IntN(8) { // some are the same call path
				u.Calls = append(u.Calls, Call{Parent: r.Int32N(int32(len(piece.Calls))), Region: r.Int32N(2)})
			}
			for range 10 {
				process := r.Int32N(int32(len(u.Processes)))
				c := Cell{process, r.Int32N(int32(len(u.Processes[process].Threads))), r.Int32N(2), r.Int32N(int32(len(piece.Calls)))}
				want[c] = float64(r.IntN(5))
				u.Changes = append(u.Changes, Change{c, want[c]})
			}
			if err := piece.Apply(u); err != nil {
				t.Fatal(err)
			}
			if step == 0 || r.IntN(2) == 0 {
				take := func(frame []byte) error { _, err := read.ReadFrame(bytes.NewReader(frame)); return err }
				if err := piece.Frame(sent, take); err != nil {
					t.Fatal(err)
				}
				sent = new(*piece)
			}
		}
		wantValues(t, read, want)
	}
}

func wantValues(t *testing.T, piece *Piece, want map[Cell]float64) {
	t.Helper()
	firstLocation, locations := map[int32]int32{}, int32(0)
	for _, m := range (Run{piece}).Members() {
		firstLocation[m.Index], locations = locations, locations+int32(len(m.Threads))
	}
	for _, e := range []*cube.Experiment{Run{piece}.Assemble(), Run{piece}.Glimpse()} {
		got, wanted := map[string]float64{}, map[string]float64{}
		for c, v := range want {
			if piece.Value(c) != v {
				t.Fatalf("%v is %v, want %v", c, piece.Value(c), v)
			}
			if v != 0 && c.Metric <= Time {
				wanted[fmt.Sprint(c.Metric, piece.Path(c.Call), firstLocation[c.Process]+c.Thread)] += v
			}
		}
		paths := make([][]string, e.Calls.Len())
		for call, parent := range e.Calls.Parent {
			if parent != cube.None {
				paths[call] = slices.Clip(paths[parent])
			}
			paths[call] = append(paths[call], e.Regions[e.Calls.Region[call]].Name)
			for _, metric := range []int32{Visits, Time} {
				selection := e.Select(e.Metrics.Whole(metric))
				selection.Calls = []arrow.Term{e.Calls.Term(cube.ID(call), false)}
				values, err := e.ByLocation(selection)
				if err != nil {
					t.Fatal(err)
				}
				for location, v := range values.Numbers() {
					if v != 0 {
						got[fmt.Sprint(metric, paths[call], location)] = v
					}
				}
			}
		}
		if !maps.Equal(got, wanted) {
			t.Fatalf("got %v, want %v", got, wanted)
		}
	}
}

func TestTrafficSurvivesAFrame(t *testing.T) {
	u, read := rankPiece(0, Finished, "a"), new(Piece)
	u.Processes[0].Traffic = Flows{{To: 1, Messages: 3, Bytes: 1 << 60}, {From: 99_999, To: 7}}
	err := pieceOf(t, u).Frame(nil, func(frame []byte) error { _, err := read.ReadFrame(bytes.NewReader(frame)); return err })
	if err != nil || !slices.Equal(read.Processes[0].Traffic, u.Processes[0].Traffic) {
		t.Error(read.Processes, err)
	}
}

func TestGapsAreNamed(t *testing.T) {
	var run Run
	for rank, state := range []State{Finished, Lost, Running, Killed} {
		u := rankPiece(rank, state, "a")
		u.Processes[0].Ranks, u.Processes[0].Seconds = 7, float64(rank)
		run = append(run, pieceOf(t, u))
	}
	attrs := run.Assemble().Attrs
	const want = "6 of 7 processes did not reach their end (killed: rank 3 on n3; " +
		"last heard after 2.00 s: ranks 1–2 on n1, n2; never heard: ranks 4–6)"
	if got := attrs.Get(IncompleteKey); got != want || attrs.Get(missingKey) != "4-6" || attrs.Get(lostKey) != "1-2" {
		t.Errorf("got %q", attrs)
	}
}

func TestThePaceSlowsWithTheJob(t *testing.T) {
	for ranks, want := range map[int]Pace{
		4: {QuickestPace, QuickestPace}, 10_000: {QuickestPace, time.Second}, 100_000: {2 * time.Second, 10 * time.Second},
		100_000_000: {time.Minute, time.Minute},
	} {
		u := rankPiece(0, Running, make([]string, 499)...)
		u.Processes[0].Ranks = ranks
		got := pieceOf(t, u).Pace()
		if got = (Pace{got.Send.Round(time.Millisecond), got.Save.Round(time.Millisecond)}); got != want {
			t.Errorf("%d ranks: got %v, want %v", ranks, got, want)
		}
	}
}

func FuzzUpdate(f *testing.F) {
	_ = pieceOf(f, rankPiece(0, Killed, "a", "b")).Frame(nil, func(frame []byte) error {
		f.Add(slices.Clone(frame[headerBytes:]))
		return nil
	})
	f.Fuzz(func(t *testing.T, stream []byte) {
		var piece Piece
		if piece.take(stream) != nil || (Run{&piece}).Members() == nil {
			return
		}
		if e := (Run{&piece}).Assemble(); len(e.System.Locations) == 0 {
			t.Error("it has members, and no location")
		}
	})
}
