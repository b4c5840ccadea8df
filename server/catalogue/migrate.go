package catalogue

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
)

// migrations are named NNN_what.sql, and applied in that order. One that has been released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies the migrations that the database lacks, all or none.
func (db *DB) migrate(scripts fs.FS) error {
	return db.transact(context.Background(), func(q Queries) error { return q.migrate(scripts) })
}

func (q Queries) migrate(scripts fs.FS) error {
	paths, err := fs.Glob(scripts, "migrations/*.sql")
	if err != nil {
		return err
	}
	if _, err := q.Exec(`CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)`); err != nil {
		return err
	}
	applied, err := q.All(Single[string], `SELECT name FROM migrations ORDER BY name`)
	if err != nil {
		return err
	}
	for _, name := range applied {
		if !slices.Contains(paths, "migrations/"+name) {
			return fmt.Errorf("a newer cubist wrote this catalogue (it has %s); serve it with that one", name)
		}
	}
	for _, script := range paths {
		if !slices.Contains(applied, path.Base(script)) {
			if err := q.apply(scripts, script); err != nil {
				return fmt.Errorf("%s: %w", script, err)
			}
		}
	}
	return nil
}

func (q Queries) apply(scripts fs.FS, script string) error {
	statements, err := fs.ReadFile(scripts, script)
	if err != nil {
		return err
	}
	if _, err := q.Exec(string(statements)); err != nil {
		return err
	}
	_, err = q.Exec(`INSERT INTO migrations (name) VALUES ($1)`, path.Base(script))
	return err
}
