package pieces

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
)

// rankPiece is one rank that has spent a second in each of some children of main.
func rankPiece(rank int, state State, children ...string) *Update {
	u := &Update{
		Whole: true, Metrics: Basic, Regions: []cube.Region{{Name: "main"}}, Calls: []Call{{Parent: cube.None}},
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
		if piece.Apply(u) != nil || file.Write(piece, u) != nil {
			t.Fatal("cannot write")
		}
		ends = append(ends, file.whole+file.appended)
	}
	data, _ := os.ReadFile(file.Path)
	for r := rand.New(rand.NewPCG(1, 1)); len(data) > 0; data = data[:max(0, len(data)-1-r.IntN(150))] {
		var read Piece
		want, _ := slices.BinarySearch(ends, len(data)+1)
		// NFS can show the new length before the new bytes.
		_, err := read.Consume(slices.Concat(data[:len(data)-1], make([]byte, 1+r.IntN(3))))
		if got := read.Value(Cell{0, 0, Visits, 1}); err != nil || got < float64(want-1) || got > float64(want+1) {
			t.Fatalf("padded at %d bytes: %v, %v", len(data), got, err)
		}
		read = Piece{}
		if _, err := read.Consume(data); err != nil || read.Value(Cell{0, 0, Visits, 1}) != float64(want) {
			t.Fatalf("%d bytes give %v, want %d (%v)", len(data), read.Value(Cell{0, 0, Visits, 1}), want, err)
		}
	}
}

func FuzzUpdate(f *testing.F) {
	frame, _ := rankPiece(0, Killed, "a", "b").Frame()
	f.Add(frame[headerBytes:])
	f.Fuzz(func(t *testing.T, stream []byte) {
		var piece Piece
		if u, err := parseUpdate(stream); err != nil || piece.Apply(u) != nil || (Run{&piece}).Members() == nil {
			return
		}
		if e := (Run{&piece}).Assemble(); len(e.System.Locations) == 0 {
			t.Error("it has members, and no location")
		}
	})
}
