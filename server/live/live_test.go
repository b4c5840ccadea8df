package live

import (
	"errors"
	"os"
	"path/filepath"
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

		late := node.Spend(0, "main", 1).Update()
		late.Time = late.Time.Add(-time.Hour) // its host's clock is wrong
		if err := file.Write(&node.Piece, late); err != nil {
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
	node, stream := piecestest.NewNode(t, "a", 1, 0), NewStream()
	frame, _ := (&pieces.Update{Whole: true, Time: time.Now(), Processes: node.Processes}).Frame()
	if err := stream.Feeder("a").Feed(frame); err != nil {
		t.Fatal(err)
	}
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

func TestAStreamIsBounded(t *testing.T) {
	frame := func(u *pieces.Update) []byte {
		encoded, err := u.Frame()
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	node, stream := piecestest.NewNode(t, "a", 1, 0), NewStream()
	feeder, first := stream.Feeder("a"), node.Spend(0, "main", 1).Update()
	whole := frame(node.Piece.Whole())
	huge := node.Piece.Whole()
	huge.Processes = []pieces.Process{{Threads: make([]pieces.Thread, 4096)}}
	huge.Calls = append(huge.Calls, make([]pieces.Call, 4096)...)
	for _, step := range []struct {
		feeder *Feeder
		frame  []byte
		want   string
	}{
		{feeder, frame(first), "must start with the whole"},
		{feeder, whole[:len(whole)-1], "one whole frame"},
		{feeder, whole, ""},
		{feeder, frame(&pieces.Update{Changes: []pieces.Change{{Call: 9}}}), "does not define"},
		{feeder, frame(huge), "too large"},
		{stream.Feeder("a"), whole, ""},
		{feeder, frame(node.Spend(0, "main", 1).Update()), "another connection"},
	} {
		err := step.feeder.Feed(step.frame)
		if (err == nil) != (step.want == "") || err != nil && !strings.Contains(err.Error(), step.want) {
			t.Errorf("got %v, want %q", err, step.want)
		}
	}
	if all, _ := stream.poll(); all["a"].Sum(pieces.Time) != 1 || len(all["a"].Calls) != 1 {
		t.Errorf("what was refused made it %+v", all["a"])
	}
}
