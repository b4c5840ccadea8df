// Package catalogue is what a server remembers: a database, and the data directory around it.
//
// Statements are written once for SQLite and PostgreSQL. They number their parameters ($1), use only the types TEXT,
// BIGINT, DOUBLE PRECISION and BOOLEAN, and leave the making of IDs and times to Go.
package catalogue

import (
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
}

// Open opens the catalogue of a data directory, which it makes if need be and keeps other servers out of.
// Without a directory the catalogue is in memory, and nothing is written.
func Open(dir string) (*DB, error) {
	db := &DB{dir: dir}
	if err := db.open(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *DB) open() (err error) {
	if db.dir != "" {
		if err := os.MkdirAll(db.dir, 0o700); err != nil {
			return err
		}
		if err := os.Chmod(db.dir, 0o700); err != nil {
			return err
		}
		if db.lock, err = acquire(db.dir); err != nil {
			return err
		}
	}
	if db.pool, err = db.connect(); err != nil {
		return err
	}
	db.Queries = Queries{db.pool, db.lock}
	if err := db.migrate(migrations); err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(db.dir, File), err)
	}
	return nil
}

// Dir returns the data directory, or "" if the catalogue is in memory.
func (db *DB) Dir() string { return db.dir }

// Durable reports whether what is written outlasts the server.
func (db *DB) Durable() bool { return db.dir != "" }

// Close closes the database and lets another server have the directory.
func (db *DB) Close() (err error) {
	if db.pool != nil {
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

// Write runs a transaction. If it returns nil, all of the work is on disk; otherwise none of it happened.
// The work must use only the queries that it is given, since it has the one connection.
func (db *DB) Write(work func(Queries) error) error {
	if err := db.lock.check(); err != nil {
		return err
	}
	tx, err := db.pool.Begin()
	if err != nil {
		return Explain(err)
	}
	defer func() { _ = tx.Rollback() }() // which fails after a commit
	if err := work(Queries{runner: tx}); err != nil {
		return err
	}
	return Explain(tx.Commit())
}
