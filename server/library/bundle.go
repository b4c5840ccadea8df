package library

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cubist/cube/load"
	"cubist/cube/pieces"
	"cubist/cube/tau"
	"cubist/measure/otf2"
)

// A Bundle is the files of one experiment. Whatever else lies beside them is not part of it.
type Bundle struct {
	Title string
	Dir   string
	Files []string // within that folder
}

// Gather returns the experiments that a server would list for a path.
func Gather(path string) (bundles []Bundle, err error) {
	var s scan
	if err := s.path(path); err != nil {
		return nil, err
	}
	for _, f := range s.finds {
		files, err := f.files()
		if err != nil {
			return nil, load.Plain(err)
		}
		bundles = append(bundles, Bundle{f.title(), f.dir, files})
	}
	return bundles, nil
}

func (f *find) files() (names []string, err error) {
	var paths []string
	if f.Growing {
		paths, err = pieces.Paths(f.dir)
	} else {
		names = slices.DeleteFunc(slices.Clone(f.Reports), func(name string) bool { return name == "." })
		if len(names) < len(f.Reports) {
			paths, err = tau.Files(f.dir)
		}
	}
	if err == nil && f.Trace != "" {
		var more []string
		more, err = traceFiles(filepath.Join(f.dir, f.Trace))
		paths = append(paths, more...)
	}
	for _, path := range paths {
		name, _ := filepath.Rel(f.dir, path) // it was joined to that
		names = append(names, name)
	}
	return names, err
}

// traceFiles returns as much of a trace as is there.
func traceFiles(anchor string) ([]string, error) {
	paths := []string{anchor}
	if _, err := os.Stat(otf2.DefinitionFile(anchor)); err == nil {
		paths = append(paths, otf2.DefinitionFile(anchor))
	}
	entries, err := os.ReadDir(otf2.Folder(anchor))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, entry := range entries {
		if kind := filepath.Ext(entry.Name()); !entry.IsDir() && entry.Name()[0] != '.' && (kind == ".evt" || kind == ".def") {
			paths = append(paths, filepath.Join(otf2.Folder(anchor), entry.Name()))
		}
	}
	return paths, err
}
