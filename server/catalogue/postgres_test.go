package catalogue

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"cubist/server/catalogue/postgrestest"
)

func refused(t *testing.T, dir, url, want string) {
	t.Helper()
	db, err := OpenAt(dir, parse(t, url))
	if err == nil {
		_ = db.Close()
	}
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), postgrestest.Password) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestNoMessageHasThePassword(t *testing.T) {
	nowhere := "host=" + t.TempDir()
	for _, url := range []string{
		"postgres://ada:hunter2@/x?" + nowhere, "postgres:///x?password=hunter2&" + nowhere, "postgres://ada:hunter2@/x?sslmode=odd&" + nowhere,
		"postgres://ada:1/hunter2@/x?" + nowhere, "postgres://ada:a@hunter2@/x?" + nowhere, "postgres://ada:%hunter2@/x?" + nowhere,
		"postgres:ada:hunter2@/x?" + nowhere, "password=hunter2 " + nowhere,
	} {
		address, err := ParseAddress(url)
		if err == nil {
			if _, err = OpenAt(t.TempDir(), address); !address.ShowsPassword {
				t.Errorf("%s shows no password", url)
			}
		}
		if err == nil || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestEscapedTextIsUTF8AndComesBack(t *testing.T) {
	random, parts := rand.New(rand.NewPCG(1, 2)), []string{"\x00", "\xff", "\xef", "\xb7", "\x90", string(mark), "\uFFFD", "é", "0", "e"}
	for range 5000 {
		text := ""
		for range random.IntN(8) {
			text += parts[random.IntN(len(parts))]
		}
		if escaped := escape(text); !utf8.ValidString(escaped) || strings.Contains(escaped, "\x00") || unescape(escaped) != text {
			t.Fatalf("%q becomes %q", text, escaped)
		}
	}
}

func TestADatabaseAndItsDirectoryGoOnlyTogether(t *testing.T) {
	dir, url, twin := t.TempDir(), postgrestest.Only(t), t.TempDir()
	db := openAt(t, dir, url)
	content, err := os.ReadFile(filepath.Join(dir, pairFile))
	must(t, errors.Join(err, os.WriteFile(filepath.Join(twin, pairFile), content, 0o600)))
	if strings.Contains(string(content), postgrestest.Password) {
		t.Error("the data directory has the password")
	}
	patience := claimPatience
	claimPatience = 50 * time.Millisecond
	refused(t, twin, url, ErrDatabaseInUse.Error())
	claimPatience = patience
	must(t, db.Close())
	refused(t, t.TempDir(), url, "another data directory, which was "+dir)
	refused(t, dir, postgrestest.Only(t), "does not have the catalogue of")
	refused(t, dir, "", "serve it with --database")
	foreign := postgrestest.Only(t)
	must(t, postgrestest.Exec(foreign, `CREATE TABLE migrations (version BIGINT)`))
	refused(t, t.TempDir(), foreign, "another program")
	openAt(t, dir, url)
}

func TestAfterABreakNothingIsDoneUntilTheCopiesAreRead(t *testing.T) {
	line := postgrestest.NewLine(t, postgrestest.Only(t))
	db := openAt(t, t.TempDir(), line.URL)
	counts := make(chan int, 10)
	db.WhenBack(func(q Queries) error {
		if _, err := db.Exec(`DELETE FROM home`); !errors.Is(err, ErrUnavailable) {
			t.Errorf("a write before the reading gives %v", err)
		}
		count, err := q.One(Single[int], `SELECT count(*) FROM home`)
		counts <- count
		return err
	})
	for want, arrives := range []bool{false, true} {
		line.BreakAtCommit(arrives)
		if _, err := db.Exec(`INSERT INTO home VALUES ('x')`); !errors.Is(err, ErrUncertain) {
			t.Fatalf("an unanswered commit gives %v", err)
		}
		if _, err := db.Notes("x"); !errors.Is(err, ErrUnavailable) {
			t.Errorf("a query meanwhile gives %v", err)
		}
		line.Down.Store(false)
		if postgrestest.Await(t, func() bool { return db.Available() == nil }); <-counts != want {
			t.Errorf("the reading does not find %d rows", want)
		}
	}
}

func TestADatabaseThatFallsSilentIsNoticed(t *testing.T) {
	line, patience := postgrestest.NewLine(t, postgrestest.Only(t)), pingPatience
	pingPatience = 50 * time.Millisecond
	t.Cleanup(func() { pingPatience = patience })
	db := openAt(t, t.TempDir(), line.URL)
	line.Down.Store(true)
	line.Silent.Store(true)
	postgrestest.Await(t, func() bool { return db.Available() != nil })
	line.Silent.Store(false)
	line.Down.Store(false)
	postgrestest.Await(t, func() bool { return db.Available() == nil })
}

func TestAnEmptiedDatabaseIsNotTakenForTheCatalogue(t *testing.T) {
	url := postgrestest.Only(t)
	db := openAt(t, t.TempDir(), url)
	must(t, postgrestest.Exec(url, `UPDATE data_directory SET id = 'another'`))
	if err := db.link.reread(db.Queries); err == nil || !strings.Contains(err.Error(), "no longer has") {
		t.Errorf("got %v", err)
	}
}

// fillEveryTable writes rows of awkward values into whatever tables the migrations have made.
func fillEveryTable(t *testing.T, db *DB) {
	tables, err := db.tables()
	must(t, err)
	must(t, db.Write(func(q Queries) (err error) {
		for _, table := range tables {
			for i := range 45 {
				var row []any
				for at, c := range table.columns {
					value, known := map[string]any{
						"TEXT": fmt.Sprint(i, c.name, awkwardText), "BIGINT": 1<<62 + i + at, "BOOLEAN": (i+at)%2 == 0, "DOUBLE PRECISION": 0.1 * float64(i),
					}[c.kind]
					if row = append(row, value); !known {
						t.Fatalf("%s.%s has the type %q, which the databases do not share", table.name, c.name, c.kind)
					}
				}
				err = errors.Join(err, table.insert(q, [][]any{row}))
			}
		}
		return err
	}))
}

// contentsOf lists the tables apart from the code that copies them, so one which that forgets is missed.
func contentsOf(t *testing.T, db *DB) map[string][]string {
	listing := `SELECT m.name, c.name FROM sqlite_schema m, pragma_table_info(m.name) c WHERE m.type = 'table' ORDER BY c.cid`
	if db.link != nil {
		listing = `SELECT table_name::text, column_name::text FROM information_schema.columns
			WHERE table_schema = current_schema() AND table_name <> 'data_directory' ORDER BY ordinal_position`
	}
	columns, err := db.All(func(c *[2]string) []any { return []any{&c[0], &c[1]} }, listing)
	must(t, err)
	cells, contents := map[string][]string{}, map[string][]string{}
	for _, c := range columns {
		cells[c[0]] = append(cells[c[0]], "CAST("+c[1]+" AS TEXT)")
	}
	for table := range cells {
		rows, err := db.All(Single[string], `SELECT `+strings.Join(cells[table], ` || '|' || `)+` FROM `+table)
		if must(t, err); len(rows) == 0 {
			t.Errorf("the table %s is empty", table)
		}
		for _, row := range rows {
			contents[table] = append(contents[table], strings.NewReplacer("true", "1", "false", "0").Replace(row))
		}
		slices.Sort(contents[table])
	}
	return contents
}

func TestAMoveAndABackupKeepEveryCellOfEveryTable(t *testing.T) {
	dir, url := t.TempDir(), postgrestest.Only(t)
	db := openAt(t, dir, "")
	fillEveryTable(t, db)
	want := contentsOf(t, db)
	if _, err := Move(dir, parse(t, url)); !errors.Is(err, ErrInUse) {
		t.Errorf("a move under a running server gives %v", err)
	}
	must(t, db.Close())
	refused(t, dir, url, "cubist move-catalogue")

	moved, err := Move(dir, parse(t, url))
	if must(t, err); len(moved) != len(want)-1 || moved[0] != (Table{"experiments", 45}) {
		t.Errorf("it reports %v", moved)
	}
	refused(t, dir, "", "serve it with --database")
	if _, err := Move(dir, parse(t, url)); err == nil || !strings.Contains(err.Error(), "already") {
		t.Errorf("a second move gives %v", err)
	}
	db = openAt(t, dir, url)
	restored := t.TempDir()
	must(t, db.Snapshot(filepath.Join(restored, File)))
	for name, copied := range map[string]*DB{"PostgreSQL": db, "the backup": openAt(t, restored, "")} {
		got := contentsOf(t, copied)
		for table := range want {
			if !slices.Equal(got[table], want[table]) {
				t.Errorf("the table %s differs in %s", table, name)
			}
		}
	}
}

func TestAMoveThatIsCutShortLeavesOneCatalogue(t *testing.T) {
	for _, arrives := range []bool{false, true} {
		for _, servedMeanwhile := range []bool{false, true} {
			dir, url := t.TempDir(), postgrestest.Only(t)
			db, line := openAt(t, dir, ""), postgrestest.NewLine(t, url)
			exec(t, db, `INSERT INTO home VALUES ('kept')`)
			must(t, db.Close())
			line.BreakAtCommit(arrives)
			if _, err := Move(dir, parse(t, line.URL)); err == nil {
				t.Fatal("an unanswered commit counts")
			}
			// The session of a command that has ended goes at once, unlike one behind a broken line.
			must(t, postgrestest.Exec(url, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE state = 'idle in transaction'`))
			if servedMeanwhile {
				must(t, openAt(t, dir, "").Close())
			}
			_, err := Move(dir, parse(t, url))
			if isStale := arrives && servedMeanwhile; isStale != (err != nil) {
				t.Fatalf("with a stale copy %v, the next move gives %v", isStale, err)
			} else if isStale {
				url = ""
			}
			if home, err := openAt(t, dir, url).One(Single[string], `SELECT path FROM home`); home != "kept" {
				t.Error(home, err)
			}
		}
	}
}
