package catalogue

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"time"
)

// ErrNotFound is the error for a row that is not there.
var ErrNotFound = errors.New("the catalogue has no such entry")

// Queries runs statements, alone or as part of a transaction. They take no context: each is short, and a visitor who
// leaves must not interrupt the connection that all share.
type Queries struct {
	runner interface {
		Exec(query string, args ...any) (sql.Result, error)
		Query(query string, args ...any) (*sql.Rows, error)
	}
	lock *lock
}

// Exec runs a statement, and returns how many rows it changed.
func (q Queries) Exec(statement string, args ...any) (changed int64, err error) {
	if err := q.lock.check(); err != nil {
		return 0, err
	}
	result, err := q.runner.Exec(statement, args...)
	if err != nil {
		return 0, Explain(err)
	}
	return result.RowsAffected()
}

// All returns the rows of a query. Columns gives the addresses in a T that a row is read into.
func (q Queries) All[T any](columns func(*T) []any, query string, args ...any) (all []T, err error) {
	rows, err := q.runner.Query(query, args...)
	if err != nil {
		return nil, Explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		all = append(all, *new(T))
		if err := rows.Scan(columns(&all[len(all)-1])...); err != nil {
			return nil, err
		}
	}
	return all, Explain(rows.Err())
}

// One returns the first row of a query, or [ErrNotFound].
func (q Queries) One[T any](columns func(*T) []any, query string, args ...any) (one T, err error) {
	all, err := q.All(columns, query, args...)
	switch {
	case err != nil:
		return one, err
	case len(all) == 0:
		return one, ErrNotFound
	}
	return all[0], nil
}

// Single is the columns of a query that has just one.
func Single[T any](value *T) []any { return []any{value} }

// A JSONColumn holds a value as JSON text.
type JSONColumn struct{ pointer any }

// AsJSON returns the column of the value at a pointer.
func AsJSON(pointer any) JSONColumn { return JSONColumn{pointer} }

// Value implements [driver.Valuer].
func (c JSONColumn) Value() (driver.Value, error) {
	text, err := json.Marshal(c.pointer, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return string(text), err
}

// Scan implements [sql.Scanner].
func (c JSONColumn) Scan(column any) error { return json.Unmarshal(fmt.Append(nil, column), c.pointer) }

// A Moment is a time as a BIGINT column holds it, in microseconds since 1970. The zero time is 0.
type Moment struct{ time.Time }

// At returns the moment of a time, as it will be read back.
func At(t time.Time) Moment {
	if t.IsZero() {
		return Moment{}
	}
	return Moment{time.UnixMicro(t.UnixMicro())}
}

// Now returns the present moment.
func Now() Moment { return At(time.Now()) }

// Value implements [driver.Valuer].
func (m Moment) Value() (driver.Value, error) {
	if m.IsZero() {
		return int64(0), nil
	}
	return m.UnixMicro(), nil
}

// Scan implements [sql.Scanner].
func (m *Moment) Scan(column any) error {
	var micros sql.NullInt64
	err := micros.Scan(column)
	if *m = (Moment{}); micros.Int64 != 0 {
		m.Time = time.UnixMicro(micros.Int64)
	}
	return err
}
