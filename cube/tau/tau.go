// Package tau reads the profiles of the TAU Performance System: a text file for each thread and metric, or XML.
//
// TAU reports the same time in several rows: once for a timer, again for each path to it, again for each value of a
// parameter, and again as samples. The experiment has each of them once.
package tau

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"cubist/cube"
	"cubist/cube/internal/packed"
)

const (
	metricFolder = "MULTI__"
	textPrefix   = "profile"
	xmlPrefix    = "snapshot"
)

// A place names a thread. TAU's node is the MPI rank.
type place struct{ node, context, thread int32 }

func (p place) compare(q place) int {
	return cmp.Or(cmp.Compare(p.node, q.node), cmp.Compare(p.context, q.context), cmp.Compare(p.thread, q.thread))
}

func (p place) String() string { return fmt.Sprintf("%d.%d.%d", p.node, p.context, p.thread) }

// A sheet is what one thread measured of one metric. The sheets of a thread all have the same calls and events.
type sheet struct {
	place
	metric   string
	metadata cube.Attrs
	timers   []timer
	events   []event
}

// A timer is a row for a function, or for a path of them.
type timer struct {
	name, groups                string
	calls, exclusive, inclusive float64
}

// An event is the statistics of a user event.
type event struct {
	name                           string
	count, max, min, mean, squares float64
}

// parseName splits a file name such as "profile.3.0.1".
func parseName(name string) (prefix string, at place, ok bool) {
	parts := strings.Split(name, ".")
	if len(parts) != 4 {
		return "", at, false
	}
	for i, number := range []*int32{&at.node, &at.context, &at.thread} {
		n, err := strconv.ParseInt(parts[i+1], 10, 32)
		if err != nil {
			return "", place{}, false
		}
		*number = int32(n)
	}
	return parts[0], at, true
}

func threadFiles(entries []fs.DirEntry, wanted string) (names []string) {
	for _, entry := range entries {
		if prefix, _, ok := parseName(entry.Name()); ok && prefix == wanted && !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// IsMetricFolder reports whether an entry is the part of a run that holds one metric.
func IsMetricFolder(entry fs.DirEntry) bool {
	return strings.HasPrefix(entry.Name(), metricFolder) && !entry.Type().IsRegular()
}

// IsRun reports whether a directory's entries are the files of a run's threads, or its folders of such files.
func IsRun(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, IsMetricFolder) ||
		threadFiles(entries, textPrefix) != nil || threadFiles(entries, xmlPrefix) != nil
}

// Recognizes reports whether a file that starts with some unpacked bytes is a TAU profile.
func Recognizes(start []byte) bool { return isXML(start) || bytes.Contains(firstLine(start), textMark) }

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte{'\n'})
	return line
}

// Files lists the files of the run in a directory.
func Files(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	add := func(dir string, names []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	for _, entry := range entries {
		if !IsMetricFolder(entry) {
			continue
		}
		folder := filepath.Join(dir, entry.Name())
		inside, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		names := threadFiles(inside, textPrefix)
		if names == nil {
			return nil, fmt.Errorf("%s: the folder of this TAU metric holds no profile.N.C.T file", folder)
		}
		add(folder, names)
	}
	for _, prefix := range []string{textPrefix, xmlPrefix} {
		if paths == nil {
			add(dir, threadFiles(entries, prefix))
		}
	}
	return paths, nil
}

// Open reads a run from its directory, or one file of a run. Its error names the file and the cause.
func Open(path string) (*cube.Experiment, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	files := []string{path}
	if info.IsDir() {
		if files, err = Files(path); err != nil {
			return nil, err
		}
	}
	sheets, errs := make([][]sheet, len(files)), make([]error, len(files))
	var readers errgroup.Group
	readers.SetLimit(4 * runtime.GOMAXPROCS(0)) // a cluster's file system is slow to open each file
	for i, file := range files {
		readers.Go(func() error {
			sheets[i], errs[i] = readFile(file)
			return errs[i]
		})
	}
	if readers.Wait() != nil {
		return nil, cmp.Or(errs...) // the same one every time
	}
	e, err := assemble(slices.Concat(sheets...))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return e, nil
}

func readFile(path string) ([]sheet, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: this is not a regular file", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sheets, err := parse(filepath.Base(path), content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return sheets, nil
}

func parse(name string, content []byte) ([]sheet, error) {
	content, err := packed.Unpack(content)
	switch {
	case err != nil:
		return nil, err
	case len(content) == 0:
		return nil, errors.New("the file is empty")
	case isXML(content):
		return parseXML(content)
	}
	s, err := parseText(content)
	_, s.place, _ = parseName(name)
	return []sheet{s}, err
}
