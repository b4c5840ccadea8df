package library

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/load"
	"cubist/measure/result"
)

// A scratch folder can hold millions of files, so a scan has limits.
const (
	maxDepth   = 4
	maxFolders = 5000
)

var errTooMany = fmt.Errorf("only the first %d folders were searched; serve one further down for the rest", maxFolders)

// scan lists the experiments under paths, in the order of the paths and then of their names.
func scan(paths []string, await bool) *Catalogue {
	c := &Catalogue{reports: map[string]*Report{}}
	for _, path := range paths {
		if err := c.addPath(path, await); err != nil {
			c.Problems = append(c.Problems, load.Plain(err))
		}
	}
	return c
}

func (c *Catalogue) addPath(path string, await bool) error {
	info, err := os.Stat(path)
	if await && errors.Is(err, fs.ErrNotExist) {
		return c.follow(path)
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		c.add(filepath.Dir(path), filepath.Base(path))
		return nil
	}
	w := walk{Catalogue: c, seen: map[string]bool{}}
	if err := w.folder(path, 0); err != nil {
		return err
	}
	if len(w.seen) > maxFolders {
		return fmt.Errorf("%s: %w", path, errTooMany)
	}
	if w.found {
		return nil
	}
	if await {
		return c.follow(path)
	}
	_, err = load.WaitStates.Resolve(path) // it says what the folder holds instead
	return err
}

// follow lists the directory of a run that has not written its profile, under the ID which that will have.
func (c *Catalogue) follow(dir string) error {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	e := &Experiment{Title: filepath.Base(absolute), Folder: dir}
	report := e.report(absolute, result.Profile)
	if report.followed = dir; c.reports[report.ID] == nil {
		e.Reports, c.reports[report.ID], c.Experiments = []*Report{report}, report, append(c.Experiments, e)
	}
	return nil
}

func (e *Experiment) report(absoluteFolder, name string) *Report {
	path := filepath.Join(e.Folder, name)
	return &Report{
		ID: identify(e.Title, filepath.Join(absoluteFolder, name)), Experiment: e, path: path,
		open: func() (*cube.Experiment, error) { return load.Open(path) },
	}
}

type walk struct {
	*Catalogue
	seen  map[string]bool // folders, with their links resolved
	found bool
}

func (w *walk) folder(path string, depth int) error {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || w.seen[resolved] || len(w.seen) > maxFolders {
		return err
	}
	w.seen[resolved] = true
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	reports := load.WaitStates.Reports(entries)
	w.found = w.found || len(reports) > 0
	switch {
	case len(reports) > 0 && reports[0] == "." && load.HasPieces(path):
		return w.follow(path)
	case len(reports) > 0 && reports[0] == ".":
		w.add(path, reports...)
		return nil // the folders of a TAU profile are parts of it
	case len(reports) > 0 && slices.Contains(load.WaitStates, reports[0]):
		w.add(path, reports...)
	default:
		for _, name := range reports {
			w.add(path, name)
		}
	}
	for _, entry := range entries {
		// A trace keeps a file for each location in its "traces" folder.
		skip := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "traces" && len(reports) > 0
		if depth < maxDepth && !skip && isFolder(path, entry) {
			_ = w.folder(filepath.Join(path, entry.Name()), depth+1) // shared disks are full of others' closed folders
		}
	}
	return nil
}

func isFolder(parent string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(filepath.Join(parent, entry.Name()))
	return err == nil && info.IsDir()
}

// add lists reports in one folder as an experiment, unless an earlier path led to them.
func (c *Catalogue) add(folder string, names ...string) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		c.Problems = append(c.Problems, err)
		return
	}
	e := &Experiment{Title: names[0], Folder: folder}
	if names[0] == "." || slices.Contains(load.WaitStates, names[0]) {
		e.Title = filepath.Base(absolute)
	}
	for _, name := range names {
		report := e.report(absolute, name)
		if name != "." && name != e.Title {
			report.Name = name
		}
		report.Info, err = os.Stat(report.path)
		if !errors.Is(err, fs.ErrNotExist) && c.reports[report.ID] == nil {
			e.Reports, c.reports[report.ID] = append(e.Reports, report), report
		}
	}
	if len(e.Reports) > 0 {
		c.Experiments = append(c.Experiments, e)
	}
}
