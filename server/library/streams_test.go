package library

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
	"cubist/server/live"
)

func (l opened) feeder(t *testing.T, id string) *live.Feeder {
	t.Helper()
	stream, err := l.Stream(id, "heat", ada)
	must(t, err)
	return stream.Feeder("a")
}

func feed(t *testing.T, feeder *live.Feeder, node *piecestest.Node) error {
	node.Update()
	return feeder.Feed(bytes.NewReader(piecestest.Frame(t, &node.Piece, nil)))
}

func endedNode(t *testing.T) *piecestest.Node {
	return piecestest.NewNode(t, "a", 1, 0).Spend(0, "main", 2).End(pieces.Finished)
}

// withoutStoring does some work between two rounds of storing.
func (l opened) withoutStoring(work func()) {
	l.runs.storing.Lock()
	defer l.runs.storing.Unlock()
	work()
}

func TestARunThatEndedJustBeforeAKillIsStoredByTheNextServer(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	l := open(t, first)
	l.withoutStoring(func() {
		must(t, feed(t, l.feeder(t, "run-1"), endedNode(t)))
		must(t, os.CopyFS(filepath.Join(second, spoolFolder), os.DirFS(filepath.Join(first, spoolFolder))))
	})
	open(t, second).shut()
	l = open(t, second)
	if all := l.All(); len(all) != 1 || all[0].State != pieces.Finished || all[0].Summary.Seconds != 2 ||
		all[0].Title != "heat" || all[0].Owner != "ada" || len(l.spools()) > 0 {
		t.Errorf("it lists %+v, and keeps %v", all, l.spools())
	}
}

func TestAFullServerLetsGoOnlyOfWhatItHasStored(t *testing.T) {
	l := open(t, t.TempDir())
	silent := l.feeder(t, "run-0")
	l.withoutStoring(func() {
		for n := 1; n <= maxStreams; n++ {
			must(t, feed(t, l.feeder(t, fmt.Sprint("run-", n)), endedNode(t)))
		}
		if err := feed(t, silent, endedNode(t)); !errors.Is(err, live.ErrRetired) {
			t.Errorf("a frame for a run that has lost its place: %v", err)
		}
		if _, err := l.Stream("run-0", "heat", ada); !errors.Is(err, ErrFull) {
			t.Errorf("one run too many: %v", err)
		}
	})
	l.StoreStreams()
	must(t, feed(t, l.feeder(t, "run-0"), endedNode(t)))
	if len(l.All()) != maxStreams+1 {
		t.Errorf("%d runs are listed", len(l.All()))
	}
}

func TestAWholeRunReplacesTheCheckpointOfItsShells(t *testing.T) {
	data, node := t.TempDir(), piecestest.NewNode(t, "a", 2, 0, 1).Spend(0, "sh", 1).Spend(1, "sh", 1)
	node.Processes[0].Idle, node.Processes[1].Idle = true, true
	l := open(t, data)
	must(t, feed(t, l.feeder(t, "run-1"), node))
	l.shut()

	l = open(t, data)
	if len(l.runs.streams) > 0 {
		t.Error("a run that was stored is taken up again")
	}
	node.Processes[0].Idle = false
	must(t, feed(t, l.feeder(t, "run-1"), node.Spend(0, "sh/work", 1).End(pieces.Finished)))
	if l.StoreStreams(); l.All()[0].Summary.Processes != 1 {
		t.Errorf("it has stored %+v", l.All()[0].Summary)
	}
}

func TestAStreamedRunOutlastsItsServer(t *testing.T) {
	data := t.TempDir()
	node := piecestest.NewNode(t, "a", 1, 0)
	send := func(l opened) {
		t.Helper()
		must(t, feed(t, l.feeder(t, "run-1"), node))
		l.StoreStreams()
	}
	expect := func(l opened, state pieces.State, seconds float64) {
		t.Helper()
		if e := l.All()[0]; e.State != state || e.Summary.Seconds != seconds || e.Owner != "ada" || l.storedFiles() != 1 {
			t.Fatalf("%+v, in %d files", e, l.storedFiles())
		}
	}
	l := open(t, data)
	node.Spend(0, "main", 2)
	send(l)
	if found, _ := l.Search(Query{Search: "is:live"}); len(found) != 1 {
		t.Error("the run is not live")
	}
	l.shut()

	l = open(t, data)
	expect(l, pieces.Killed, 2)
	node.Spend(0, "main", 3).End(pieces.Finished)
	send(l)
	l.shut()

	l = open(t, data)
	expect(l, pieces.Finished, 5)
	if _, err := l.Stream("run-1", "other", ada); !errors.Is(err, errOver) {
		t.Errorf("a finished run can be replaced: %v", err)
	}
}

func TestAStreamTakesOverNoOtherExperiment(t *testing.T) {
	l := open(t, t.TempDir(), folderWith(t, "run/profile.cubex"))
	watched := l.All()[0]
	_, err := l.Stream("run-1", "heat", ada)
	must(t, err)
	for id, sender := range map[string]Sender{"run-1": {"2", ada.Name}, watched.ID: {"", watched.Owner}} {
		if _, err := l.Stream(id, "other", sender); !errors.Is(err, errTaken) {
			t.Errorf("%s can send to %s: %v", sender, id, err)
		}
	}
}

func TestARenamedSenderKeepsTheirRunAndTheirUploads(t *testing.T) {
	l, renamed := open(t, t.TempDir()), Sender{ada.ID, "Ada Lovelace"}
	first, err := l.Stream("run-1", "heat", ada)
	must(t, err)
	if again, err := l.Stream("run-1", "heat", renamed); again != first {
		t.Errorf("a reconnection gives %v", err)
	}
	sent := files{"a.cubex": profile(t, 1)}
	id := l.mustReceive(t, sent).ID
	if again, err := l.receive(renamed, sent); err != nil || again[0].ID != id {
		t.Errorf("a retry is listed again: %v", err)
	}
}
