package library

import (
	"bytes"
	"errors"
	"testing"

	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
)

func TestAStreamedRunOutlastsItsServer(t *testing.T) {
	data := t.TempDir()
	node := piecestest.NewNode(t, "a", 1, 0)
	send := func(l opened) {
		t.Helper()
		node.Update()
		stream, err := l.Stream("run-1", "heat", ada)
		must(t, err)
		must(t, stream.Feeder("a").Feed(bytes.NewReader(piecestest.Frame(t, &node.Piece, nil))))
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
