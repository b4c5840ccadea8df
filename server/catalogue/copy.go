package catalogue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A Table is how many rows one has.
type Table struct {
	Name string
	Rows int
}

// Move moves the SQLite catalogue of a data directory into an empty PostgreSQL database, whole or not at all.
func Move(dir string, to *Address) (moved []Table, err error) {
	db := &DB{dir: dir}
	if _, err := os.Stat(db.path(File)); err != nil {
		if p, _ := db.pairIn(pairFile); p.id != "" {
			return nil, fmt.Errorf("%s has its catalogue in %s already", dir, p.other)
		}
		return nil, err
	}
	if db.lock, err = acquire(dir); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if p, err := db.pairIn(pairFile); err != nil || p.id != "" {
		return nil, cmp.Or(err, fmt.Errorf("%s has its catalogue in %s already", dir, p.other))
	}
	source, err := db.openFile(db.path(File))
	if err != nil {
		return nil, err
	}
	defer source.pool.Close()
	tables, err := source.tables()
	if err != nil {
		return nil, err
	}
	err = db.openPostgres(to, func(q Queries) error {
		return errors.Join(copyTables(tables, source.Queries, q), source.pool.Close())
	})
	for i := 0; i < len(tables) && err == nil; i++ {
		moved = append(moved, Table{Name: tables[i].name})
		moved[i].Rows, err = db.One(Single[int], `SELECT count(*) FROM `+tables[i].name)
	}
	return moved, err
}

// Snapshot writes a copy of the database as it is now to a new SQLite file.
func (db *DB) Snapshot(path string) error {
	if db.link == nil {
		_, err := db.Exec(`VACUUM INTO $1`, path)
		return err
	}
	file, err := db.openFile(path)
	if err != nil {
		return err
	}
	tables, err := file.tables()
	if err == nil { // a transaction has the only connection, so it sees one moment
		err = file.Write(func(to Queries) error {
			return db.transact(context.Background(), func(from Queries) error { return copyTables(tables, from, to) })
		})
	}
	return errors.Join(err, file.pool.Close())
}

type table struct {
	name    string
	columns []column
}

type column struct{ name, kind string }

// tables asks SQLite what the migrations have made, in that order, so that no list has to be kept up.
func (db *DB) tables() (tables []table, err error) {
	names, err := db.All(Single[string], `SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'migrations' ORDER BY rowid`)
	for i := 0; i < len(names) && err == nil; i++ {
		tables = append(tables, table{name: names[i]})
		tables[i].columns, err = db.All(func(c *column) []any { return []any{&c.name, &c.kind} },
			`SELECT name, type FROM pragma_table_info($1) ORDER BY cid`, names[i])
	}
	return tables, err
}

// cells returns the addresses that a row is read into. SQLite keeps a BOOLEAN as a number, which PostgreSQL would refuse.
func (t table) cells(row *[]any) []any {
	for _, c := range t.columns {
		if c.kind == "BOOLEAN" {
			*row = append(*row, new(sql.Null[bool]))
		} else {
			*row = append(*row, new(sql.Null[any]))
		}
	}
	return slices.Clone(*row)
}

func (t table) columnNames() string {
	var names []string
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return strings.Join(names, ", ")
}

func (t table) rows(q Queries) ([][]any, error) {
	return q.All(t.cells, `SELECT `+t.columnNames()+` FROM `+t.name)
}

// insert takes many rows at once, since each statement costs a round trip.
func (t table) insert(q Queries, rows [][]any) error {
	var tuples []string
	for row := range rows {
		var places []string
		for i := range t.columns {
			places = append(places, fmt.Sprint("$", row*len(t.columns)+i+1))
		}
		tuples = append(tuples, "("+strings.Join(places, ", ")+")")
	}
	_, err := q.Exec(`INSERT INTO `+t.name+` (`+t.columnNames()+`) VALUES `+strings.Join(tuples, ", "), slices.Concat(rows...)...)
	return err
}

func copyTables(tables []table, from, to Queries) error {
	const rowsAtOnce = 20
	for _, t := range tables {
		rows, err := t.rows(from)
		for some := range slices.Chunk(rows, rowsAtOnce) {
			if err == nil {
				err = t.insert(to, some)
			}
		}
		if err != nil {
			return fmt.Errorf("copying the table %s: %w", t.name, err)
		}
	}
	return nil
}
