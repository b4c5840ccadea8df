package catalogue

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cubist/cube/output"
)

// A catalogue in PostgreSQL names files of one data directory, so each is of no use with any other. They share a random
// ID: in a file, followed by the database's address, and in a table that SQLite does not have.
//
// The file is first a proposal. Then the database commits the ID, and renaming the file makes it count. So whenever
// this is cut short, just one catalogue is the directory's, and trying again goes on from there.
const (
	pairFile     = "database"
	proposalFile = "database.new"
	// MovedFile is what a SQLite catalogue is called once it has been moved to PostgreSQL.
	MovedFile = File + ".moved"
)

// A pair is what one side knows. The zero value is for a side that has no other.
type pair struct{ id, other string }

func (db *DB) path(name string) string { return filepath.Join(db.dir, name) }

func (db *DB) pairIn(name string) (p pair, err error) {
	content, err := os.ReadFile(db.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	if p.id, p.other, _ = strings.Cut(strings.TrimSpace(string(content)), " "); p.id == "" && err == nil {
		err = fmt.Errorf("%s: the file is empty", db.path(name))
	}
	return p, err
}

func (q Queries) pair() (p pair, err error) {
	if exists, err := q.One(Single[bool], `SELECT to_regclass('data_directory') IS NOT NULL`); err != nil || !exists {
		return p, err
	}
	return q.One(func(p *pair) []any { return []any{&p.id, &p.other} }, `SELECT id, path FROM data_directory`)
}

// checkUnpaired refuses SQLite to a directory whose catalogue is elsewhere.
func (db *DB) checkUnpaired() error {
	if p, err := db.pairIn(pairFile); err != nil || p.id != "" {
		return cmp.Or(err, fmt.Errorf("%s keeps its catalogue in PostgreSQL; serve it with --database '%s'", db.dir, p.other))
	}
	// From here on, the copy that an unfinished move has made is out of date.
	if err := os.Remove(db.path(proposalFile)); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, output.Flush(db.dir))
	}
	return nil
}

// pairUp migrates the database if it is the directory's, or can become so. Fill writes the first rows of a new
// catalogue, and is nil where it is to start empty.
func (db *DB) pairUp(fill func(Queries) error) error {
	ours, errOurs := db.pairIn(pairFile)
	proposed, errProposed := db.pairIn(proposalFile)
	theirs, errTheirs := db.pair()
	_, noSQLite := os.Stat(db.path(File))
	switch err := cmp.Or(errOurs, errProposed, errTheirs); {
	case err != nil:
		return err
	case ours.id != "" && ours.id != theirs.id:
		return fmt.Errorf("this database does not have the catalogue of %s, which was put in %s", db.dir, ours.other)
	case ours.id != "":
		return db.migrate(migrations)
	case theirs.id != "" && theirs.id == proposed.id:
		if err := db.migrate(migrations); err != nil {
			return err
		}
		return db.confirm()
	case theirs.id != "":
		return fmt.Errorf("this database has the catalogue of another data directory, which was %s; use that one, or an empty database", theirs.other)
	case fill == nil && !errors.Is(noSQLite, fs.ErrNotExist):
		return fmt.Errorf("%s has a catalogue in SQLite; bring it along with cubist move-catalogue", db.dir)
	}
	id := rand.Text()
	if err := output.ReplaceWith(db.path(proposalFile), fmt.Appendln(nil, id, db.link.address)); err != nil {
		return Explain(err)
	}
	if err := errors.Join(output.Flush(db.path(proposalFile)), output.Flush(db.dir)); err != nil {
		return err
	}
	if err := db.transact(context.Background(), func(q Queries) error { return q.start(id, db.dir, fill) }); err != nil {
		return err
	}
	return db.confirm()
}

// start makes a catalogue in an empty database.
func (q Queries) start(id, dir string, fill func(Queries) error) error {
	if taken, err := q.One(Single[bool], `SELECT to_regclass('migrations') IS NOT NULL`); err != nil || taken {
		return cmp.Or(err, errors.New("this database has another program’s tables; use an empty one"))
	}
	if err := q.migrate(migrations); err != nil {
		return err
	}
	if _, err := q.Exec(`CREATE TABLE data_directory (id TEXT PRIMARY KEY, path TEXT NOT NULL)`); err != nil {
		return err
	}
	absolute, _ := filepath.Abs(dir) // it is only for messages
	if _, err := q.Exec(`INSERT INTO data_directory VALUES ($1, $2)`, id, absolute); err != nil || fill == nil {
		return err
	}
	return fill(q)
}

func (db *DB) confirm() error {
	if err := os.Rename(db.path(proposalFile), db.path(pairFile)); err != nil {
		return err
	}
	if err := output.Flush(db.dir); err != nil {
		return err
	}
	// Neither is read again, so failing to put them away does no harm.
	_, _ = os.Rename(db.path(File), db.path(MovedFile)), os.Remove(db.path(File+"-journal"))
	return nil
}

// stillPaired returns a check that the database has not been replaced by another.
func (db *DB) stillPaired() (func(Queries) error, error) {
	ours, err := db.pairIn(pairFile)
	return func(q Queries) error {
		if theirs, err := q.pair(); err != nil || theirs.id != ours.id {
			return cmp.Or(err, errors.New("the database no longer has this server’s catalogue"))
		}
		return nil
	}, err
}
