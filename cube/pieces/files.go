package pieces

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cubist/cube"
	"cubist/cube/output"
)

// Folder is where an experiment directory has its pieces, and Extension ends their names.
const (
	Folder    = "pieces"
	Extension = ".piece"
)

// A File is the file of a piece that is being written.
type File struct {
	Path string

	whole, appended int // bytes; whole is 0 while the file cannot be appended to
}

// Write adds an update that has been applied to the piece. It starts the file afresh when the updates outweigh the
// piece, or after a failure. The file is closed each time, since only then does NFS show it to other hosts.
func (f *File) Write(p *Piece, u *Update) error {
	const slack = 1 << 20
	if f.whole == 0 || f.appended > 4*f.whole+slack {
		return f.Rewrite(p)
	}
	frame, err := u.Frame()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = file.Write(frame)
		err = errors.Join(err, file.Close())
	}
	if f.appended += len(frame); err != nil {
		f.whole = 0
	}
	return err
}

// Rewrite replaces the file by one with a single frame.
func (f *File) Rewrite(p *Piece) error {
	f.whole, f.appended = 0, 0
	frame, err := p.Whole().Frame()
	if err != nil {
		return err
	}
	if err = output.ReplaceWith(f.Path, frame); err == nil {
		f.whole = len(frame)
	}
	return err
}

// Consume applies the whole frames at the start of some bytes, and returns their length.
func (p *Piece) Consume(data []byte) (used int, err error) {
	for {
		u, length, err := ParseFrame(data[used:])
		if errors.Is(err, ErrPartial) {
			return used, nil
		}
		if err == nil {
			err = p.Apply(u)
		}
		if err != nil {
			return used, err
		}
		used += length
	}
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
	var run Run
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		piece := new(Piece)
		if used, err := piece.Consume(data); err != nil || used == 0 {
			return nil, fmt.Errorf("%s: %w", path, cmp.Or(err, ErrPartial))
		}
		run = append(run, piece)
	}
	return run, nil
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
