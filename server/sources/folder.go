package sources

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

const maxFileBytes = 4 << 20

// A folder is one allowed tree of files. Names in it use slashes.
type folder struct {
	files fs.FS
	label string // goes before shown paths when there are several folders

	// These are set for a folder on disk.
	root     *os.Root
	absolute string
	resolved string // absolute, without symbolic links
}

func openFolder(name string) (*folder, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(resolved)
	if err != nil {
		return nil, err
	}
	return &folder{files: root.FS(), root: root, absolute: absolute, resolved: resolved}, nil
}

func (d *folder) close() error {
	if d.root == nil {
		return nil
	}
	return d.root.Close()
}

// relative returns the name in the folder of an absolute path that lies in it.
func (d *folder) relative(absolute string) (name string, ok bool) {
	if d.root == nil {
		return "", false
	}
	for _, base := range []string{d.absolute, d.resolved} {
		if name, err := filepath.Rel(base, filepath.FromSlash(absolute)); err == nil && filepath.IsLocal(name) {
			return filepath.ToSlash(name), true
		}
	}
	return "", false
}

// resolve follows symbolic links, so that a visible link cannot show a hidden file.
// Confinement does not rest on this: the root refuses to leave the folder whatever changes meanwhile.
func (d *folder) resolve(name string) (target string, ok bool) {
	if !isVisible(name) {
		return "", false
	}
	if d.root == nil {
		return name, true
	}
	target, err := filepath.EvalSymlinks(filepath.Join(d.resolved, filepath.FromSlash(name)))
	if err != nil {
		return "", false
	}
	target, ok = d.relative(target)
	return target, ok && isVisible(target)
}

func isVisible(name string) bool {
	return fs.ValidPath(name) && !strings.HasPrefix(name, ".") && !strings.Contains(name, "/.")
}

// has reports whether name is a visible, regular file in the folder.
func (d *folder) has(name string) bool {
	target, ok := d.resolve(name)
	if !ok {
		return false
	}
	info, err := fs.Stat(d.files, target)
	return err == nil && info.Mode().IsRegular()
}

// open does not block even when a named pipe has just taken the place of a file or folder.
func (d *folder) open(name string) (fs.File, error) {
	if d.root == nil {
		return d.files.Open(name)
	}
	return d.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

type file struct {
	folder *folder
	name   string
}

func (f file) shownPath() string { return path.Join(f.folder.label, f.name) }

func (f file) read() (string, error) {
	data, err := f.readAtMost(maxFileBytes + 1)
	switch {
	case os.IsPermission(err):
		return "", problemf("cubist has no permission to read %s.", f.shownPath())
	case err != nil:
		return "", problemf("%s could not be read.", f.shownPath())
	case len(data) > maxFileBytes:
		return "", problemf("%s is larger than %d MB, which is too much to show.", f.shownPath(), maxFileBytes>>20)
	case bytes.IndexByte(data, 0) >= 0:
		return "", problemf("%s is not a text file.", f.shownPath())
	}
	return string(data), nil
}

func (f file) readAtMost(limit int64) ([]byte, error) {
	target, ok := f.folder.resolve(f.name)
	if !ok {
		return nil, fs.ErrNotExist
	}
	opened, err := f.folder.open(target)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if info, err := opened.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrInvalid
	}
	return io.ReadAll(io.LimitReader(opened, limit))
}
