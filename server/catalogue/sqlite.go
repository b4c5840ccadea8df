package catalogue

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// ErrDiskFull is the error for a write that the data directory has no room for.
var ErrDiskFull = errors.New("the server’s disk is full or its quota is used up, so nothing was stored")

// connect follows SQLite's rules for network file systems: one connection on one host, a rollback journal rather than
// a write-ahead log in shared memory, and a flush at each commit. The directory's lock stands in for SQLite's, which
// some mounts refuse.
func (db *DB) connect(path string) (*sql.DB, error) {
	address := &url.URL{Scheme: "file", Opaque: ":memory:"}
	options := url.Values{"_pragma": {"foreign_keys(1)", "temp_store(memory)"}}
	if path != "" {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		address = &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
		// A journal that is kept, unlike one that is deleted, leaves room to remove things from a full disk.
		options["_pragma"] = append(options["_pragma"],
			"locking_mode(exclusive)", "journal_mode(persist)", "journal_size_limit(1048576)", "synchronous(full)")
		if db.lock.kernel == nil {
			options.Set("nolock", "1")
		}
	}
	address.RawQuery = options.Encode()
	pool, err := sql.Open("sqlite", address.String())
	if err == nil {
		pool.SetMaxOpenConns(1)
	}
	return pool, err
}

// openSQLite opens and migrates a file, or for "" a database in memory.
func (db *DB) openSQLite(path string) (err error) {
	if db.pool, err = db.connect(path); err != nil {
		return err
	}
	db.Queries = Queries{db: db}
	if err := db.migrate(migrations); err != nil {
		return fmt.Errorf("%s: %w", path, errors.Join(err, db.pool.Close()))
	}
	return nil
}

// openFile opens another SQLite file under the lock of this one's directory. Only its pool is to be closed.
func (db *DB) openFile(path string) (*DB, error) {
	file := &DB{dir: db.dir, lock: db.lock}
	return file, file.openSQLite(path)
}

// HasOnlyExperiments reports whether the catalogue surely has no people, keys, notes or anything of the kind.
func (db *DB) HasOnlyExperiments() bool {
	tables, err := db.All(Single[string],
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('experiments', 'migrations', 'home')`)
	return err == nil && !slices.ContainsFunc(tables, func(table string) bool {
		_, err := db.One(Single[int], `SELECT 1 FROM `+table+` LIMIT 1`)
		return !errors.Is(err, ErrNotFound)
	})
}

// Explain turns the ways in which SQLite and the system report a full disk into [ErrDiskFull].
func Explain(err error) error {
	fault, fromSQLite := errors.AsType[*sqlite.Error](err)
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), fromSQLite && fault.Code() == codes.SQLITE_FULL:
		return ErrDiskFull
	case fromSQLite && (fault.Code() == codes.SQLITE_IOERR_WRITE || fault.Code() == codes.SQLITE_IOERR_FSYNC):
		// This is all that SQLite tells of a quota.
		return fmt.Errorf("the catalogue cannot be written; the server’s disk or quota may be full: %w", err)
	}
	return err
}
