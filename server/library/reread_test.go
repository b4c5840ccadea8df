package library

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
	"cubist/server/catalogue"
	"cubist/server/catalogue/postgrestest"
)

// unanswered makes a change whose commit gets no answer, and waits until the database is back.
func (l opened) unanswered(t *testing.T, line *postgrestest.Line, arrives bool, change func() error) {
	t.Helper()
	line.BreakAtCommit(arrives)
	if err := change(); !errors.Is(err, catalogue.ErrUncertain) {
		t.Fatalf("the change gives %v", err)
	}
	if _, err := l.receive(ada, files{"meanwhile.cubex": profile(t, 9)}); !errors.Is(err, catalogue.ErrUnavailable) {
		t.Fatalf("an upload meanwhile gives %v", err)
	}
	line.Down.Store(false)
	postgrestest.Await(t, func() bool { return l.db.Available() == nil })
}

func TestAnUnansweredCommitEndsAsTheDatabaseHasIt(t *testing.T) {
	line := postgrestest.NewLine(t, postgrestest.Only(t))
	l := openAt(t, t.TempDir(), line.URL, Options{})
	expect := func(count int) {
		t.Helper()
		if len(l.listed()) != count || l.storedFiles() != count {
			t.Fatalf("%d are listed, in %d files; want %d", len(l.listed()), l.storedFiles(), count)
		}
	}
	for count, arrives := range []bool{false, true} {
		l.unanswered(t, line, arrives, func() error { _, err := l.receive(ada, files{"a.cubex": profile(t, 1)}); return err })
		expect(count)
	}
	id := l.All()[0].ID
	must(t, l.Change(Edit{Trashed: new(true)}, id))
	for gone, arrives := range []bool{false, true} {
		l.unanswered(t, line, arrives, func() error { return l.Purge(id) })
		expect(1 - gone)
	}
}

func TestWatchedAndStreamedRunsOutlastABreak(t *testing.T) {
	line, dir := postgrestest.NewLine(t, postgrestest.Only(t)), t.TempDir()
	write(t, filepath.Join(dir, "profile.cubex"), profile(t, 1))
	l := openAt(t, t.TempDir(), line.URL, Options{Paths: []string{dir}})
	id := l.All()[0].ID
	stream, err := l.Stream("run-1", "heat", ada)
	must(t, err)
	l.unanswered(t, line, true, func() error {
		uncertain := l.Change(Edit{AddTags: []string{"kept"}}, id)
		node := piecestest.NewNode(t, "a", 1, 0).Spend(0, "main", 2).End(pieces.Finished)
		node.Update()
		must(t, stream.Feeder("a").Feed(bytes.NewReader(piecestest.Frame(t, &node.Piece, nil))))
		if l.StoreStreams(); len(l.Problems()) != 1 {
			t.Errorf("the problems are %v", l.Problems())
		}
		return uncertain
	})
	l.StoreStreams()
	if e := l.get(id); !slices.Equal(e.Tags, []string{"kept"}) || !e.listed || !l.get("run-1").isStored() || len(l.Problems()) > 0 {
		t.Errorf("%+v, %v", e, l.Problems())
	}
}
