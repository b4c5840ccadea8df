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
)

// Preference lists the reports of an experiment directory in the order that they are tried.
type Preference []string

// Commands read the measured profile. The browser starts on the wait-state report, which holds more.
var (
	Profile    = Preference{"profile.cubex", "summary.cubex", "trace.cubex", "scout.cubex"}
	WaitStates = Preference{"trace.cubex", "scout.cubex", "profile.cubex", "summary.cubex"}
)

// IsProfile reports whether a file's name is that of a profile.
func IsProfile(name string) bool {
	return strings.HasSuffix(strings.ToLower(strings.TrimSuffix(name, ".gz")), ".cubex")
}

// Reports returns the names of the profiles among a directory's entries, the preferred first.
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
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names
}

// Resolve returns the file that a path stands for: itself, or a report of the experiment directory that it is.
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
		return "", fmt.Errorf("%s: the directory holds no profile.cubex or other profile", path)
	case len(reports) > 1 && !slices.Contains(p, reports[0]):
		return "", fmt.Errorf("%s: the directory holds %d profiles; name one, such as %s", path, len(reports), reports[0])
	default:
		return p.Resolve(filepath.Join(path, reports[0]))
	}
}

// Open opens a profile, or the measured profile of an experiment directory. Its error names the file and the cause.
func Open(path string) (*cube.Experiment, error) {
	file, err := Profile.Resolve(path)
	if err != nil {
		return nil, err
	}
	e, err := cubex.Open(file)
	if err != nil {
		return nil, Plain(err)
	}
	cubepl.Bind(e)
	return e, nil
}

// Plain leaves the name of the system call out of an error about a file.
func Plain(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err)
	}
	return err
}
