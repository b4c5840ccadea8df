package library

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cubist/cube/load"
	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/result"
)

// A scratch folder can hold millions of files, so a scan has limits.
const (
	maxDepth   = 4
	maxFolders = 50_000
)

var errTooMany = fmt.Errorf("only the first %s folders were searched; serve one further down for the rest",
	text.Whole(maxFolders))

// Vacant is the error for a path that holds nothing to show, but that a run could yet write to.
type Vacant struct{ error }

// A find is an experiment on disk.
type find struct {
	path string // absolute: of its directory, or of its file if it shares that with others
	dir  string
	contents
}

func (f *find) title() string { return strings.ToValidUTF8(filepath.Base(f.path), "�") }

// A scan searches paths for experiments. It reads folders, and opens no file.
type scan struct {
	await      bool
	allowEmpty bool
	deeper     int      // levels more than usual
	skip       []string // folders, with their links resolved
	stopped    func() bool

	finds   []*find
	byPath  map[string]*find
	folders int
}

// path adds what a path holds, in the order of its names.
func (s *scan) path(path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	switch {
	case s.await && errors.Is(err, fs.ErrNotExist):
		s.follow(absolute)
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return Vacant{load.Plain(err)}
	case err != nil:
		return load.Plain(err)
	case !info.IsDir():
		s.file(filepath.Dir(absolute), filepath.Base(absolute))
		return nil
	}
	w := walk{scan: s, seen: map[string]bool{}}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err == nil {
		err = w.folder(absolute, resolved, 0)
	}
	switch s.folders += len(w.seen); {
	case err != nil || w.found && len(w.seen) <= maxFolders:
		return load.Plain(err)
	case len(w.seen) > maxFolders:
		return fmt.Errorf("%s: %w", path, errTooMany)
	case s.await:
		s.follow(absolute)
		return nil
	case s.allowEmpty:
		return nil
	}
	if _, err = load.WaitStates.Resolve(path); err != nil { // it says what the folder holds instead
		return Vacant{err}
	}
	return nil
}

// at returns the find for a path, since several paths can lead to one.
func (s *scan) at(path, dir string) *find {
	if s.byPath == nil {
		s.byPath = map[string]*find{}
	}
	if s.byPath[path] == nil {
		s.byPath[path] = &find{path: path, dir: dir}
		s.finds = append(s.finds, s.byPath[path])
	}
	return s.byPath[path]
}

// follow adds the directory of a run that has not written its profile.
func (s *scan) follow(dir string) {
	if f := s.at(dir, dir); f.Reports == nil {
		f.Reports, f.Growing = []string{result.Profile}, true
	}
}

// file adds a report or an anchor. One with a usual name is part of its directory's experiment.
func (s *scan) file(dir, name string) {
	path := filepath.Join(dir, name)
	if name == usualAnchor || slices.Contains(load.WaitStates, name) {
		path = dir
	}
	s.at(path, dir).add(name)
}

func (f *find) add(name string) {
	if isAnchor(name) {
		f.Trace = name
	} else if !slices.Contains(f.Reports, name) {
		f.Reports = append(f.Reports, name)
	}
}

const usualAnchor = "traces" + otf2.Extension

func isAnchor(name string) bool { return filepath.Ext(name) == otf2.Extension && name[0] != '.' }

type walk struct {
	*scan
	seen  map[string]bool // folders, with their links resolved
	found bool
}

func (w *walk) folder(path, resolved string, depth int) error {
	if w.seen[resolved] || len(w.seen) > maxFolders || slices.Contains(w.skip, resolved) || w.stopped != nil && w.stopped() {
		return nil
	}
	w.seen[resolved] = true
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	reports, anchors := load.WaitStates.Reports(entries), anchorsAmong(entries)
	w.found = w.found || len(reports)+len(anchors) > 0
	w.add(path, reports, anchors)
	if slices.Contains(reports, ".") {
		return nil // the folders of a TAU profile are parts of it
	}
	for _, entry := range entries {
		// A trace keeps files for each location in a folder, and does so before it has an anchor.
		name := entry.Name()
		ofTrace := slices.Contains(anchors, name+otf2.Extension) || name == "traces" && len(reports) > 0
		if depth == maxDepth+w.deeper || ofTrace || name[0] == '.' {
			continue
		}
		if target, ok := folderAt(resolved, entry); ok {
			_ = w.folder(filepath.Join(path, name), target, depth+1) // shared disks are full of others' closed folders
		}
	}
	return nil
}

func (w *walk) add(dir string, reports, anchors []string) {
	isDirectory := len(reports) > 0 && slices.Contains(load.WaitStates, reports[0])
	if isDirectory && reports[0] == "." && load.HasPieces(dir) {
		w.follow(dir)
		reports = nil
	}
	for _, name := range reports {
		if isDirectory {
			w.at(dir, dir).add(name)
		} else {
			w.file(dir, name)
		}
	}
	for _, name := range anchors {
		if len(anchors) == 1 && (isDirectory || len(reports) == 0) {
			w.at(dir, dir).add(name)
		} else {
			w.file(dir, name)
		}
	}
}

func anchorsAmong(entries []fs.DirEntry) (names []string) {
	for _, entry := range entries {
		if !entry.IsDir() && isAnchor(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// folderAt returns the path without links of an entry that is a folder, or leads to one.
func folderAt(resolvedParent string, entry fs.DirEntry) (resolved string, ok bool) {
	path := filepath.Join(resolvedParent, entry.Name())
	if entry.Type()&fs.ModeSymlink == 0 {
		return path, entry.IsDir()
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", false
	}
	resolved, err := filepath.EvalSymlinks(path)
	return resolved, err == nil
}
