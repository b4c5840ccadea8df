package pieces

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"cubist/cube"
	"cubist/cube/output"
)

// Folder is where an experiment directory has its pieces, and Extension ends their names.
const (
	Folder    = "pieces"
	Extension = ".piece"
)

// Readers is how many pieces are read at once. On a network file system, most of that time is waiting.
const Readers = 8

// A File is the file of a piece that is being written.
type File struct {
	Path string

	written         *Piece // nil while the file cannot be appended to
	whole, appended int    // bytes
}

// Write adds what has changed in the piece. It starts the file afresh when the changes outweigh the piece, or after a
// failure. The file is closed each time, since only then does NFS show it to other hosts.
func (f *File) Write(p *Piece) error {
	const slack = 1 << 20
	if f.written == nil || f.appended > 4*f.whole+slack {
		return f.Rewrite(p)
	}
	err := p.Frame(f.written, func(frame []byte) error {
		file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = file.Write(frame)
		f.appended += len(frame)
		return errors.Join(err, file.Close())
	})
	if f.written = nil; err == nil {
		f.written = new(*p)
	}
	return err
}

// Rewrite replaces the file by one with a single frame.
func (f *File) Rewrite(p *Piece) error {
	err := p.Frame(nil, func(frame []byte) error {
		f.whole, f.appended = len(frame), 0
		return output.ReplaceWith(f.Path, frame)
	})
	if f.written = nil; err == nil {
		f.written = new(*p)
	}
	return err
}

// Paths lists the pieces of an experiment directory.
func Paths(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, Folder))
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, Extension) && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(dir, Folder, name))
		}
	}
	return paths, err
}

// Read returns the pieces of an experiment directory, each as far as it was written.
func Read(dir string) (Run, error) {
	paths, err := Paths(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	run := make(Run, len(paths))
	var reading errgroup.Group
	reading.SetLimit(Readers)
	for i, path := range paths {
		reading.Go(func() (err error) {
			run[i], err = ReadFile(path)
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	return run, nil
}

// ReadFile returns a piece as far as it was written.
func ReadFile(path string) (*Piece, error) {
	f := Follower{Path: path}
	if changed, err := f.Poll(); err != nil {
		return nil, err
	} else if !changed {
		return nil, fmt.Errorf("%s: %w", path, ErrPartial)
	}
	return &f.Piece, nil
}

// Open assembles the pieces of an experiment directory.
func Open(dir string) (*cube.Experiment, error) {
	run, err := Read(dir)
	if err != nil {
		return nil, err
	}
	if len(run.Members()) == 0 {
		return nil, fmt.Errorf("%s: nothing has been measured yet", dir)
	}
	return run.Assemble(), nil
}
