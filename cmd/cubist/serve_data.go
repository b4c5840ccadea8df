package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"cubist/cube/load"
	"cubist/cube/text"
	"cubist/server/catalogue"
	"cubist/server/library"
)

// dataOptions say where a server keeps what it is given, and how much it takes at once.
type dataOptions struct {
	dir       string
	database  string // a URL, which no message may quote
	maxUpload int64
	forgetful bool // keeps nothing
}

func (o *dataOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.dir, "data", "",
		"keep uploads, notes, people and links in `DIR` (default: a folder in ~/.local/share/cubist)")
	cmd.Flags().StringVar(&o.database, "database", "",
		"keep the catalogue in PostgreSQL at this `URL` instead of SQLite; its password comes from ~/.pgpass or PGPASSFILE")
	cmd.Flags().Func("max-upload", "refuse an upload of more than `SIZE`, packed or unpacked (default 20GB)",
		func(size string) error {
			var ok bool
			if o.maxUpload, ok = library.ParseSize(size); !ok {
				return errors.New("write it as 500MB or 20GB")
			}
			return nil
		})
}

// open opens the catalogue. A directory that the user has not asked for must not keep them from viewing.
func (o *dataOptions) open(paths []string) (*catalogue.DB, error) {
	if o.database != "" {
		return o.openDatabase()
	}
	if o.dir != "" || o.forgetful {
		return catalogue.Open(o.dir)
	}
	dir, err := usualDataDir(paths)
	if err == nil {
		var db *catalogue.DB
		if db, err = catalogue.Open(dir); err == nil {
			return db, nil
		}
	}
	fmt.Fprintf(os.Stderr, "cubist: %s\ncubist: this server can only show experiments; add --data DIR for uploads and notes\n",
		text.Terminal(load.Plain(err).Error()))
	return catalogue.Open("")
}

func (o *dataOptions) openDatabase() (*catalogue.DB, error) {
	address, err := databaseAddress(o.database)
	if err != nil {
		return nil, err
	}
	if o.dir == "" {
		base, err := dataHome()
		if err != nil {
			return nil, err
		}
		o.dir = filepath.Join(base, "databases", library.Identify(address.Name(), address.String()))
	}
	return catalogue.OpenAt(o.dir, address)
}

func databaseAddress(url string) (*catalogue.Address, error) {
	address, err := catalogue.ParseAddress(url)
	if err == nil && address.ShowsPassword {
		slog.Warn("other users can see the database’s password with ps; take it out of the URL, and put it in ~/.pgpass or in the file that PGPASSFILE names")
	}
	return address, err
}

func dataHome() (string, error) {
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "cubist"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "cubist"), err
}

// usualDataDir is another for each set of paths, so that several servers can run, and each finds its notes again.
func usualDataDir(paths []string) (string, error) {
	base, err := dataHome()
	if err != nil {
		return "", err
	}
	if len(paths) == 0 {
		return filepath.Join(base, "library"), nil
	}
	var all []string
	for _, path := range paths {
		absolute, _ := filepath.Abs(path) // serving it reports a fault
		all = append(all, cmp.Or(absolute, path))
	}
	slices.Sort(all)
	return filepath.Join(base, "served", library.Identify(filepath.Base(all[0]), fmt.Sprintf("%q", slices.Compact(all)))), nil
}

// close leaves no directory behind for paths that were only looked at.
func (o *dataOptions) close(db *catalogue.DB, paths []string) error {
	if o.dir == "" && len(paths) > 0 && db.Durable() && db.HasOnlyExperiments() && library.IsDispensable(db) {
		return db.Discard()
	}
	return db.Close()
}
