// Package catalogue is what a server remembers: a database, and the data directory around it.
//
// Statements are written once for SQLite and PostgreSQL. They number their parameters ($1), use only the types TEXT,
// BIGINT, DOUBLE PRECISION and BOOLEAN, and leave the making of IDs and times to Go.
package catalogue

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// File is the name of the database in a data directory.
const File = "catalogue.db"

// ErrNotDurable is the error for a change that a catalogue in memory would forget.
var ErrNotDurable = errors.New("this server has no data directory, so it can store nothing; start it with --data DIR")

// A DB is an open catalogue. It is safe for concurrent use.
type DB struct {
	Queries

	pool *sql.DB
	dir  string
	lock *lock // nil in memory
	link *link // nil for SQLite
}

// Open opens the SQLite catalogue of a data directory, which it makes if need be and keeps other servers out of.
// Without a directory the catalogue is in memory, and nothing is written.
func Open(dir string) (*DB, error) { return OpenAt(dir, nil) }

// OpenAt is [Open] for a catalogue in PostgreSQL, unless the address is nil.
func OpenAt(dir string, address *Address) (*DB, error) {
	db := &DB{dir: dir}
	if err := db.open(address); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *DB) open(address *Address) (err error) {
	if db.dir == "" && address == nil {
		return db.openSQLite("")
	}
	if err := os.MkdirAll(db.dir, 0o700); err != nil {
		return err
	}
	if err := os.Chmod(db.dir, 0o700); err != nil {
		return err
	}
	if db.lock, err = acquire(db.dir); err != nil {
		return err
	}
	if address != nil {
		return db.openPostgres(address, nil)
	}
	if err := db.checkUnpaired(); err != nil {
		return err
	}
	return db.openSQLite(db.path(File))
}

func (db *DB) openPostgres(address *Address, fill func(Queries) error) (err error) {
	db.link, err = dial(address)
	db.pool = db.link.pool
	if db.Queries = (Queries{db: db}); err == nil {
		err = db.pairUp(fill)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	check, err := db.stillPaired()
	db.link.watch(db.Queries, check)
	return err
}

// Dir returns the data directory, or "" if the catalogue is in memory.
func (db *DB) Dir() string { return db.dir }

// Durable reports whether what is written outlasts the server.
func (db *DB) Durable() bool { return db.dir != "" }

// Close closes the database and lets another server have the directory.
func (db *DB) Close() (err error) {
	if db.link.close(); db.pool != nil {
		err = db.pool.Close()
	}
	return errors.Join(err, db.lock.release())
}

// Discard closes the catalogue and deletes its directory. That is first moved away, so that a server which starts
// meanwhile makes its own.
func (db *DB) Discard() error {
	if err := errors.Join(db.pool.Close(), db.lock.check()); err != nil {
		return errors.Join(err, db.lock.release())
	}
	doomed := filepath.Join(filepath.Dir(db.dir), ".discarded-"+rand.Text())
	return errors.Join(os.Rename(db.dir, doomed), db.lock.release(), os.RemoveAll(doomed))
}

// Write runs a transaction. If it returns nil, all of the work is on disk. Otherwise none of it happened, except
// perhaps with [ErrUncertain]. The work must use only the queries that it is given, since it has the one connection.
func (db *DB) Write(work func(Queries) error) error {
	ctx, cancel := db.link.limit(context.Background())
	defer cancel()
	return db.transact(ctx, work)
}

func (db *DB) transact(ctx context.Context, work func(Queries) error) error {
	if err := db.Available(); err != nil {
		return err
	}
	tx, err := db.pool.BeginTx(ctx, nil)
	if err != nil {
		return db.link.explain(err, ErrUnavailable)
	}
	defer func() { _ = tx.Rollback() }() // which fails after a commit
	// The link may have broken while this waited for its turn.
	if err = db.link.check(); err == nil {
		err = work(Queries{db: db, tx: tx, ctx: ctx})
	}
	if err != nil {
		return cmp.Or(db.link.check(), err)
	}
	return db.link.explain(tx.Commit(), ErrUncertain)
}
