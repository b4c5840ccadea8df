// Package sources finds the source files that a profile names, under the folders that the server's owner allowed.
//
// A profile is untrusted, so its paths are only hints: nothing outside those folders opens, and nothing hidden.
package sources

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

const maxPathBytes = 4096

// A Finder reads source files. It is safe for concurrent use.
type Finder struct {
	folders []*folder
	search  search
}

// New allows the files under folders. With none, Read explains how to allow some.
func New(folders ...string) (*Finder, error) {
	f := new(Finder)
	for _, name := range folders {
		opened, err := openFolder(name)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("source folder: %w", err), f.Close())
		}
		if len(folders) > 1 {
			opened.label = filepath.Base(opened.absolute)
		}
		f.folders = append(f.folders, opened)
	}
	return f, nil
}

// FromFS allows the files of fsys, which must be trusted not to lead elsewhere, as an embedded one is.
func FromFS(fsys fs.FS) *Finder {
	return &Finder{folders: []*folder{{files: fsys}}}
}

// Close releases the folders.
func (f *Finder) Close() error {
	var errs []error
	for _, folder := range f.folders {
		errs = append(errs, folder.close())
	}
	return errors.Join(errs...)
}

// Read returns the file that best matches recordedPath, which may be relative or come from another machine.
// shownPath is relative to the allowed folder, so it gives away no home directory.
// An error's text is a sentence for the page.
func (f *Finder) Read(recordedPath string) (shownPath, text string, err error) {
	if recordedPath == "" {
		return "", "", problemf("The profile does not say which file this code is in.")
	}
	if len(recordedPath) > maxPathBytes {
		return "", "", problemf("The profile's path for this file is too long to be real.")
	}
	recorded := path.Clean(strings.ReplaceAll(recordedPath, `\`, "/"))
	if len(f.folders) == 0 {
		return "", "", problemf("To see %s here, restart cubist with --source DIR, where DIR holds the program's source.", path.Base(recorded))
	}
	found, err := f.locate(recorded)
	if err != nil {
		return "", "", err
	}
	text, err = found.read()
	return found.shownPath(), text, err
}

func (f *Finder) locate(recorded string) (file, error) {
	for _, folder := range f.folders {
		if name, ok := folder.relative(recorded); ok && folder.has(name) {
			return file{folder, name}, nil
		}
	}
	for suffix := recorded; suffix != ""; _, suffix, _ = strings.Cut(suffix, "/") {
		for _, folder := range f.folders {
			if folder.has(suffix) {
				return file{folder, suffix}, nil
			}
		}
	}
	return f.search.find(f.folders, recorded)
}

// A problem is an error written as a sentence, to be shown as it is.
type problem string

func (p problem) Error() string { return string(p) }

func problemf(format string, args ...any) error { return problem(fmt.Sprintf(format, args...)) }
