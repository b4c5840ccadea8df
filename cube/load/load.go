// Package load finds experiments on disk and opens them, whatever their format.
package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubex"
	"cubist/cube/internal/packed"
	"cubist/cube/pieces"
	"cubist/cube/tau"
)

// Preference lists the reports of an experiment directory in the order that they are tried.
type Preference []string

// Commands read the measured profile. The browser starts on the wait-state report, which holds more.
var (
	Profile    = append(Preference{"profile.cubex", "summary.cubex", "trace.cubex", "scout.cubex"}, imported...)
	WaitStates = append(Preference{"trace.cubex", "scout.cubex", "profile.cubex", "summary.cubex"}, imported...)
)

// imported lists the usual reports of TAU, and of Scalasca 1, which wrote CUBE3.
var imported = []string{
	wholeDirectory, "tauprofile.xml", "tauprofile.xml.gz", "summary.cube.gz", "summary.cube", "trace.cube.gz",
	"trace.cube", "epitome.cube",
}

// wholeDirectory is the report of a directory whose files make up one profile: TAU's, or the pieces of a run.
const wholeDirectory = "."

// IsProfile reports whether a file's name is that of a whole profile. TAU's file for one thread is not.
func IsProfile(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(filepath.Base(name)), ".gz")
	return strings.HasSuffix(name, ".cubex") || strings.HasSuffix(name, ".cube") || name == "tauprofile.xml"
}

// Reports returns the names of the profiles among a directory's entries, the preferred first. A directory of TAU's
// files has the report ".", unless its path already stands for a CUBE report.
func (p Preference) Reports(entries []fs.DirEntry) (names []string) {
	for _, entry := range entries {
		if !entry.IsDir() && IsProfile(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	rank := func(name string) int {
		if i := slices.Index(p, name); i >= 0 {
			return i
		}
		return len(p)
	}
	if !slices.ContainsFunc(names, func(name string) bool { return rank(name) < rank(wholeDirectory) }) &&
		(tau.IsRun(entries) || slices.ContainsFunc(entries, isPieces)) {
		names = append(names, wholeDirectory)
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names
}

// Resolve returns what to read for a path: the file that it is, a report of the experiment directory that it is, or
// the directory itself if it holds a TAU run.
func (p Preference) Resolve(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", Plain(err)
	}
	if info.Mode().IsRegular() {
		return path, nil
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s: this is a pipe or a device; a profile has to be a file", path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return "", Plain(err)
	}
	switch reports := p.Reports(entries); {
	case len(reports) == 0:
		return "", fmt.Errorf("%s: %s", path, explainDirectory(path, entries))
	case reports[0] == wholeDirectory:
		return path, nil
	case len(reports) > 1 && !slices.Contains(p, reports[0]):
		return "", fmt.Errorf("%s: the directory holds %d profiles; name one, such as %s",
			path, len(reports), reports[0])
	default:
		return p.Resolve(filepath.Join(path, reports[0]))
	}
}

// Open opens a profile, or the measured profile of an experiment directory. Its error names the file and the cause.
func Open(path string) (*cube.Experiment, error) {
	path, err := Profile.Resolve(path)
	if err != nil {
		return nil, err
	}
	open := cubex.Open
	if HasPieces(path) {
		open = pieces.Open
	} else if isTAU(path) {
		open = tau.Open
	}
	e, err := open(path)
	if err != nil {
		return nil, Plain(err)
	}
	cubepl.Bind(e)
	return e, nil
}

func isPieces(entry fs.DirEntry) bool { return entry.IsDir() && entry.Name() == pieces.Folder }

// HasPieces reports whether a path is the directory of a measurement by cubist, which may still be running.
func HasPieces(path string) bool {
	info, err := os.Stat(filepath.Join(path, pieces.Folder))
	return err == nil && info.IsDir()
}

// isTAU tells the format of a resolved path from its content.
func isTAU(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	return err == nil && (info.IsDir() || tau.Recognizes(packed.Start(file)))
}

// Size returns the bytes that a resolved path takes.
func Size(path string) (bytes int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, Plain(err)
	}
	if !info.IsDir() {
		return info.Size(), nil
	}
	list := tau.Files
	if HasPieces(path) {
		list = pieces.Paths
	}
	files, err := list(path)
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			bytes += info.Size()
		}
	}
	return bytes, Plain(err)
}

// Plain leaves the name of the system call out of an error about a file.
func Plain(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err)
	}
	return err
}
