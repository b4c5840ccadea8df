package catalogue

import (
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"cubist/server/catalogue/postgrestest"
	"cubist/views/view"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	postgrestest.RunOnBoth(m)
}

func parse(t *testing.T, url string) *Address {
	t.Helper()
	if url == "" {
		return nil
	}
	address, err := ParseAddress(url)
	must(t, err)
	return address
}

// open opens a directory's catalogue in the database whose turn it is.
func open(t *testing.T, dir string) *DB {
	t.Helper()
	return openAt(t, dir, postgrestest.For(t, dir))
}

func openAt(t *testing.T, dir, url string) *DB {
	t.Helper()
	db, err := OpenAt(dir, parse(t, url))
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func exec(t *testing.T, db *DB, statement string, args ...any) {
	t.Helper()
	_, err := db.Exec(statement, args...)
	must(t, err)
}

func TestATransactionIsKeptWholeOrNotAtAll(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "100% #new?")
	db, now := open(t, dir), Now()
	exec(t, db, `CREATE TABLE times (at BIGINT)`)
	for _, outcome := range []error{nil, errors.New("second thoughts")} {
		if err := db.Write(func(q Queries) error {
			_, err := q.Exec(`INSERT INTO times VALUES ($2), ($1)`, now, Moment{})
			return errors.Join(err, outcome)
		}); !errors.Is(err, outcome) {
			t.Fatal(err)
		}
	}
	must(t, db.Close())
	db = open(t, dir)
	got, err := db.All(Single[Moment], `SELECT at FROM times ORDER BY at`)
	if !slices.Equal(got, []Moment{{}, now}) {
		t.Errorf("got %v: %v", got, err)
	}
	if _, err := db.One(Single[Moment], `SELECT at FROM times WHERE at < 0`); !errors.Is(err, ErrNotFound) {
		t.Errorf("no row gives %v", err)
	}
}

func TestSQLiteKeepsItsJournal(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "100% #new?")
	db := openAt(t, dir, "")
	if mode, err := db.One(Single[string], `PRAGMA journal_mode`); mode != "persist" {
		t.Errorf("the journal is %q: %v", mode, err)
	}
	if _, err := os.Stat(filepath.Join(dir, File)); err != nil {
		t.Error(err)
	}
}

func TestMigrationsApplyOnceAndANewerSchemaIsRefused(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	exec(t, db, `DELETE FROM migrations`)
	scripts := fstest.MapFS{"migrations/901_a.sql": {Data: []byte(`CREATE TABLE a (x TEXT); CREATE TABLE b (x TEXT);`)}}
	must(t, errors.Join(db.migrate(scripts), db.migrate(scripts)))
	scripts["migrations/902_b.sql"] = &fstest.MapFile{Data: []byte(`DROP TABLE b; nonsense`)}
	if err := db.migrate(scripts); err == nil || !strings.Contains(err.Error(), "902_b.sql") {
		t.Errorf("a broken migration gives %v", err)
	}
	exec(t, db, `INSERT INTO b VALUES ('still here')`)
	must(t, db.Close())
	refused(t, dir, postgrestest.For(t, dir), "a newer cubist")
}

const awkwardText = "caf\xe9 \x00 \uFDD000 \uFFFD 日本 ' \\x00 $1"

func TestTextCanHaveAnyBytes(t *testing.T) {
	db := open(t, t.TempDir())
	note := Note{Subject: SubjectOf(awkwardText), Text: awkwardText, Spot: view.Spot{Metric: "\uFDD0ff\x00"}}
	must(t, db.AddNote(&note))
	if got, err := db.Notes(note.Subject); len(got) != 1 || !reflect.DeepEqual(got[0], note) {
		t.Errorf("got %#v: %v", got, err)
	}
	if _, err := db.Note(awkwardText); !errors.Is(err, ErrNotFound) {
		t.Errorf("an odd ID gives %v", err)
	}
}

func TestNotesFollowTheirThreadsAndExperiments(t *testing.T) {
	db, ids := open(t, t.TempDir()), make([]string, 300)
	for i := range ids {
		ids[i] = rand.Text()
	}
	subject := SubjectOf(ids...)
	expect := func(want ...string) {
		t.Helper()
		notes, err := db.Notes(subject)
		if !slices.EqualFunc(notes, want, func(n Note, text string) bool { return n.Text == text }) {
			t.Fatalf("got %d notes, want %q: %v", len(notes), want, err)
		}
	}
	first := Note{Subject: subject, Text: "first"}
	must(t, errors.Join(db.AddNote(&first), db.AddNote(&Note{Subject: subject + "more ", Text: "other"})))
	reply := Note{Subject: subject, Thread: first.ID, Text: "reply"}
	must(t, db.AddNote(&reply))
	reply.Text = "edited"
	must(t, errors.Join(db.EditNote(&reply), db.DeleteNote(first)))
	expect("", "edited")
	must(t, db.DeleteNote(reply))
	expect()
	must(t, errors.Join(db.AddNote(&Note{Subject: subject, Text: "again"}), db.DropNotes(ids[7])))
	expect()
}

func TestAFullDatabaseSaysSo(t *testing.T) {
	db := open(t, "")
	exec(t, db, `CREATE TABLE texts (x TEXT); PRAGMA max_page_count = 1`)
	if _, err := db.Exec(`INSERT INTO texts VALUES ($1)`, strings.Repeat("x", 1<<20)); !errors.Is(err, ErrDiskFull) {
		t.Errorf("got %v", err)
	}
	exec(t, db, `INSERT INTO texts VALUES ('small')`)
}

func TestASecondServerIsRefused(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := OpenAt(dir, parse(t, postgrestest.For(t, dir))); !errors.Is(err, ErrInUse) || !strings.Contains(err.Error(), "process") {
		t.Errorf("got %v", err)
	}
}

// elsewhere plays a server on another host, whose kernel lock this host does not see.
func elsewhere(dir string) *lock {
	return &lock{path: filepath.Join(dir, "heartbeat"), self: heartbeat{host: "login2", pid: 7, server: "other"}}
}

func TestAServerOnAnotherHostIsRefusedWhileItLives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		other := elsewhere(dir)
		must(t, other.claim())
		other.start()
		if _, err := Open(dir); !errors.Is(err, ErrInUse) || !strings.Contains(err.Error(), "process 7 on login2") {
			t.Errorf("got %v", err)
		}
		other.stop() // as kill -9 does, leaving the file
		start := time.Now()
		openAt(t, dir, "")
		if waited := time.Since(start); waited < silence || waited > 2*silence {
			t.Errorf("it took over after %v", waited)
		}
	})
}

func TestAServerThatWasReplacedWritesNoMore(t *testing.T) {
	dir := t.TempDir()
	db, other := open(t, dir), elsewhere(dir)
	db.lock.stop()
	db.lock.beating.Wait()
	must(t, other.write(other.self))
	_, err := db.Exec(`DELETE FROM experiments`)
	if !errors.Is(err, ErrInUse) || !errors.Is(db.Write(func(Queries) error { return nil }), ErrInUse) {
		t.Errorf("got %v", err)
	}
}
