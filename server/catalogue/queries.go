package catalogue

import (
	"cmp"
	"context"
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
	db *DB
	tx *sql.Tx // nil for statements that run alone
	// ctx is that of a transaction, or of the reading after a break, which may go on while all else is refused.
	ctx context.Context
}

// Exec runs a statement, and returns how many rows it changed.
func (q Queries) Exec(statement string, args ...any) (changed int64, err error) {
	var result sql.Result
	switch {
	case q.tx != nil:
		if args, err = q.arguments(args); err != nil {
			return 0, err
		}
		result, err = q.tx.ExecContext(q.ctx, statement, args...)
	case q.db.link != nil: // only a commit of its own tells a statement that was undone from one that may not be
		err = q.db.Write(func(q Queries) (err error) { changed, err = q.Exec(statement, args...); return err })
		return changed, err
	default:
		if err := q.db.lock.check(); err != nil {
			return 0, err
		}
		result, err = q.db.pool.Exec(statement, args...)
	}
	if err != nil {
		return 0, q.db.link.explain(err, ErrUnavailable)
	}
	return result.RowsAffected()
}

func (q Queries) arguments(args []any) ([]any, error) {
	if q.db.link == nil {
		return args, nil
	}
	return escapeAll(args)
}

// All returns the rows of a query. Columns gives the addresses in a T that a row is read into.
func (q Queries) All[T any](columns func(*T) []any, query string, args ...any) (all []T, err error) {
	link, ctx, run := q.db.link, q.ctx, q.db.pool.QueryContext
	if args, err = q.arguments(args); err == nil && ctx == nil {
		err = link.check()
	}
	if err != nil {
		return nil, err
	}
	if q.tx != nil {
		run = q.tx.QueryContext
	} else {
		var cancel context.CancelFunc
		ctx, cancel = link.limit(cmp.Or(ctx, context.Background()))
		defer cancel()
	}
	rows, err := run(ctx, query, args...)
	if err != nil {
		return nil, link.explain(err, ErrUnavailable)
	}
	defer rows.Close()
	for rows.Next() {
		all = append(all, *new(T))
		addresses := columns(&all[len(all)-1])
		if link != nil {
			addresses = unescapeAll(addresses)
		}
		if err := rows.Scan(addresses...); err != nil {
			return nil, err
		}
	}
	return all, link.explain(rows.Err(), ErrUnavailable)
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
