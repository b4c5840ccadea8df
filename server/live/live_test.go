package live

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
	"cubist/views/explore"
)

type alone struct{ explore.Surroundings }

func (alone) Others() []explore.Choice { return nil }

// page waits until the run is looked at again.
func page(t *testing.T, run *Run, query string) *explore.Page {
	t.Helper()
	time.Sleep(lookAtKilledEvery)
	profile, err := run.Now()
	if err != nil {
		t.Fatal(err)
	}
	return explore.NewSession(profile, alone{}, query).Render()
}

func fileIn(t *testing.T, dir, name string) *pieces.File {
	if err := os.MkdirAll(filepath.Join(dir, pieces.Folder), 0o700); err != nil {
		t.Fatal(err)
	}
	return &pieces.File{Path: filepath.Join(dir, pieces.Folder, name+pieces.Extension)}
}

func TestARunIsKilledWhileItsPiecesStayTheSame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "run")
		run := Follow(dir)
		if _, err := run.Now(); !errors.Is(err, ErrNotStarted) {
			t.Fatal(err)
		}
		node, file := piecestest.NewNode(t, "a", 1, 0), fileIn(t, dir, "a")
		want := func(run *Run, label string) {
			t.Helper()
			if status := page(t, run, "").Status; status.Label != label || (status.Note != "") != (label == "killed") {
				t.Errorf("got %+v, want %s", status, label)
			}
		}
		node.Spend(0, "main", 1).Write(file)
		want(run, "live")
		time.Sleep(leastSilence)
		want(run, "killed")
		want(Follow(dir), "killed")

		node.Spend(0, "main", 1).Update()
		node.Piece.Time = node.Piece.Time.Add(-time.Hour) // its host's clock is wrong
		if err := file.Write(&node.Piece); err != nil {
			t.Fatal(err)
		}
		want(run, "live")
		node.End(pieces.Finished).Write(file)
		if status := page(t, run, "").Status; status != nil {
			t.Errorf("at the end: %+v", status)
		}
	})
}

func TestTheLastFewSecondsLeaveOutTheEarlierOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		run, node, file := Follow(dir), piecestest.NewNode(t, "a", 1, 0), fileIn(t, dir, "a")
		node.Spend(0, "setup", 100)
		for range 20 {
			node.Spend(0, "solve", 1).Write(file)
			page(t, run, "")
		}
		recent := page(t, run, "span=recent")
		var rows []string
		for _, row := range recent.Panes[1].Rows {
			rows = append(rows, row.Name+"="+row.Exact)
		}
		got := strings.Join(append(rows, recent.Status.Spans[1].Title, recent.Status.Clock), ", ")
		if want := "solve=5, setup=0, Last 5.0 s, 02:00"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestARunWithoutCallsOrMetricsIsShown(t *testing.T) {
	node, stream := piecestest.NewNode(t, "a", 1, 0), NewStream("", "")
	send(t, stream, "a", &pieces.Piece{Processes: node.Processes})
	profile, err := stream.Now()
	if err != nil {
		t.Fatal(err)
	}
	profile.Prepare(true)
	session := explore.NewSession(profile, alone{}, "span=recent&flat=~a&callers=~b")
	if session.Advance(profile); session.Render().Size != "1 process" {
		t.Errorf("its size is %s", session.Render().Size)
	}
}

func send(t *testing.T, stream *Stream, name string, piece *pieces.Piece) {
	t.Helper()
	if err := stream.Feeder(name).Feed(bytes.NewReader(piecestest.Frame(t, piece, nil))); err != nil {
		t.Fatal(err)
	}
}

func TestAStreamIsBounded(t *testing.T) {
	node, stream := piecestest.NewNode(t, "a", 1, 0), NewStream("", "")
	stream.room = 1 << 20
	node.Spend(0, "main", 1).Update()
	feeder, first := stream.Feeder("a"), node.Piece
	node.Spend(0, "main/solve", 1).Update()
	second := node.Piece
	node.Spend(0, "main/solve/deeper", 1).Update()
	var huge pieces.Piece
	if err := huge.Apply(&pieces.Update{
		Definitions: second.Definitions, Processes: []pieces.Process{{Threads: make([]pieces.Thread, 1<<14)}},
	}); err != nil {
		t.Fatal(err)
	}
	whole, next := piecestest.Frame(t, &first, nil), piecestest.Frame(t, &second, &first)
	for _, step := range []struct {
		feeder *Feeder
		frame  []byte
		want   string
	}{
		{feeder, next, "start with the whole"},
		{feeder, whole[:len(whole)-1], "one whole frame"},
		{feeder, slices.Concat(whole, next), "one whole frame"},
		{feeder, whole, ""},
		{feeder, piecestest.Frame(t, &node.Piece, &second), "does not define"},
		{feeder, piecestest.Frame(t, &huge, nil), "too large"},
		{stream.Feeder("a"), whole, ""},
		{feeder, next, "another connection"},
	} {
		err := step.feeder.Feed(bytes.NewReader(step.frame))
		if (err == nil) != (step.want == "") || err != nil && !strings.Contains(err.Error(), step.want) {
			t.Errorf("got %v, want %q", err, step.want)
		}
	}
	if all, _ := stream.poll(); len(all) != 1 || all[feeder.name].Sum(pieces.Time) != 1 || len(all[feeder.name].Calls) != 1 {
		t.Errorf("what was refused made it %+v", all)
	}
}

func TestSilentNodesAreStaleAndOutlastTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spool := t.TempDir()
		stream := NewStream(spool, "")
		a, b, c := piecestest.NewNode(t, "a", 6, 0), piecestest.NewNode(t, "b", 6, 1, 2), piecestest.NewNode(t, "c", 6, 3)
		work := func(name string, node *piecestest.Node) {
			node.Spend(0, "main", 1).Update()
			send(t, stream, name, &node.Piece)
		}
		want := func(note string) {
			t.Helper()
			if status := page(t, stream.Run, "").Status; status.Label != "live" || status.Note != note {
				t.Errorf("got %s, %q, want %q", status.Label, status.Note, note)
			}
		}
		silent := time.Now().Format(time.TimeOnly)
		work("a", a)
		work("b", b)
		work("c", c.End(pieces.Finished))
		want("")
		for range 2 {
			work("a", a)
			page(t, stream.Run, "")
		}
		work("a", a)
		want("Stale: ranks 1–2 on b, with no news since " + silent + ". Nothing has come from ranks 4–5.")

		stream.Spool(false)
		stream = NewStream(spool, "")
		work("a", a.End(pieces.Finished))
		const gaps = "4 of 6 processes were not measured to their end " +
			"(last heard after 1.00 s: ranks 1–2 on b; never heard: ranks 4–5)."
		time.Sleep(leastSilence)
		if status := page(t, stream.Run, "").Status; status.Label != "incomplete" || status.Note != gaps {
			t.Errorf("got %+v", status)
		}
	})
}
