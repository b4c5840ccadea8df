// Package output writes files that appear whole or not at all, and that replace nothing unless asked to.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// A File is written under a temporary name beside its path. [File.Discard] and [File.Progress] may be called from any
// goroutine at any time.
type File struct {
	path              string
	replace           bool
	temporary         *os.File
	written, expected atomic.Int64

	ending sync.Mutex
	ended  bool
}

// Check reports what would keep a file from taking a path, so that it is known before any work is done. If a file is in
// the way, the error is [fs.ErrExist].
func Check(path string, replace bool) error {
	if _, err := os.Lstat(path); err != nil {
		return nil // a missing or forbidden folder shows when the file is created
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s: this is a directory; name a file to write", path)
	} else if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: this is a pipe or a device; name a file to write", path)
	}
	if !replace {
		return fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	return nil
}

// Create starts a file. The caller should defer [File.Discard].
func Create(path string, replace bool) (*File, error) {
	if err := Check(path, replace); err != nil {
		return nil, err
	}
	f := &File{path: path, replace: replace}
	// The name is hidden and has no known extension, so that a server that watches the folder passes over it.
	name := filepath.Join(filepath.Dir(path), ".cubist-"+rand.Text()[:10]+".partial")
	mode := fs.FileMode(0o666)
	replaced, err := os.Stat(path)
	if err == nil {
		mode = replaced.Mode().Perm() // a private file stays private
	}
	if f.temporary, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return nil, f.named(err)
	}
	return f, nil
}

// Replace makes a file from what produce writes, in place of any that is there. After an error nothing has changed.
func Replace(path string, produce func(io.Writer) error) error {
	file, err := Create(path, true)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := produce(file); err != nil {
		return err
	}
	return file.Commit()
}

// ReplaceWith is [Replace] for content that is at hand.
func ReplaceWith(path string, content []byte) error {
	return Replace(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// named puts the file's path in an error, in place of the temporary name.
func (f *File) named(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.temporary.Write(p)
	f.written.Add(int64(n))
	return n, f.named(err)
}

// Expect says how large the file will be.
func (f *File) Expect(bytes int64) { f.expected.Store(bytes) }

// Progress returns the bytes written so far, and those expected in all, or 0 if that is unknown.
func (f *File) Progress() (written, expected int64) { return f.written.Load(), f.expected.Load() }

// Commit gives the file its path.
func (f *File) Commit() error {
	f.ending.Lock()
	defer f.ending.Unlock()
	if f.ended {
		return f.named(fs.ErrClosed)
	}
	f.ended = true
	defer os.Remove(f.temporary.Name())
	if err := f.temporary.Close(); err != nil { // where a network file system reports a full disk
		return f.named(err)
	}
	if !f.replace {
		// Unlike a rename, a link fails if another process took the path meanwhile. Not every file system has links.
		if os.Link(f.temporary.Name(), f.path) == nil {
			return nil
		}
		if err := Check(f.path, false); err != nil {
			return err
		}
	}
	return f.named(os.Rename(f.temporary.Name(), f.path))
}

// Discard removes what was written, unless it was committed. Further writes fail.
func (f *File) Discard() {
	f.ending.Lock()
	defer f.ending.Unlock()
	if !f.ended {
		f.ended = true
		_ = f.temporary.Close()
		_ = os.Remove(f.temporary.Name())
	}
}
