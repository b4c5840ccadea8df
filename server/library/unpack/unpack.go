// Package unpack writes files and archives from anyone into one folder, within limits.
//
// It makes only plain files and folders, never a link or a device, so nothing that it writes leads out of the folder.
package unpack

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode"
)

const (
	maxDepth = 16
	maxPath  = 1024
)

// ErrTooLarge is the error for more bytes or entries than the limits allow.
var ErrTooLarge = errors.New("it is too large")

// A Fault is an error in what was sent, as opposed to one of the disk.
type Fault struct{ error }

func (f Fault) Unwrap() error { return f.error }

func faultf(format string, args ...any) error { return Fault{fmt.Errorf(format, args...)} }

// Limits hold for all that a folder takes. Entries are files, folders and the members that are left out.
type Limits struct {
	Bytes   int64
	Entries int
}

// A File is what is known of one that was written.
type File struct {
	Hash     [sha256.Size]byte
	Bytes    int64
	Modified time.Time // as its archive says, or zero
}

// A Folder takes files. After an error it holds a part of them, and is good only for deleting.
type Folder struct {
	Files map[string]File // by path, with slashes

	root    *os.Root
	left    Limits
	folders map[string]bool
	buffer  []byte
}

// Into returns the folder at a path, which must be empty.
func Into(dir string, limits Limits) (*Folder, error) {
	root, err := os.OpenRoot(dir)
	return &Folder{
		Files: map[string]File{}, root: root, left: limits, folders: map[string]bool{".": true}, buffer: make([]byte, 256<<10),
	}, err
}

// Close leaves the files where they are.
func (f *Folder) Close() error { return f.root.Close() }

// Add writes a file. An archive that lies in no folder is unpacked instead, into a folder of its name.
func (f *Folder) Add(name string, content io.Reader) error {
	name, err := clean(name)
	if err != nil {
		return err
	}
	for _, format := range formats {
		stem := name[:max(0, len(name)-len(format.extension))]
		if strings.EqualFold(name[len(stem):], format.extension) && strings.Trim(stem, ".") != "" && path.Dir(name) == "." {
			err := format.unpack(f, stem, content)
			if _, isFault := errors.AsType[Fault](err); isFault {
				err = faultf("%s: %w", name, err)
			}
			return err
		}
	}
	return f.copy(name, content)
}

// clean returns a path that stays within its folder.
func clean(name string) (string, error) {
	cleaned := path.Clean(strings.ReplaceAll(name, `\`, "/")) // as some zip programs for Windows write it
	switch {
	case len(cleaned) > maxPath || strings.Count(cleaned, "/") >= maxDepth:
		return "", faultf("the path %.80q is too long", name)
	case !filepath.IsLocal(cleaned) || cleaned == ".":
		return "", faultf("the path %.80q leads out of its folder", name)
	case strings.ContainsFunc(cleaned, unicode.IsControl):
		return "", faultf("the path %.80q has a control character", name)
	}
	return cleaned, nil
}

func (f *Folder) countEntry() error {
	if f.left.Entries--; f.left.Entries < 0 {
		return ErrTooLarge
	}
	return nil
}

func (f *Folder) copy(name string, content io.Reader) error {
	return f.Write(name, func(w io.Writer) error {
		_, err := io.CopyBuffer(w, blamed{content}, f.buffer)
		return err
	})
}

// blamed makes each error of a reader the sender's.
type blamed struct{ reader io.Reader }

func (b blamed) Read(p []byte) (int, error) {
	n, err := b.reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error {
	if _, isFault := errors.AsType[Fault](err); isFault || errors.Is(err, ErrTooLarge) {
		return err
	}
	return faultf("it is damaged or cut short (%w)", err)
}

// Write makes a file from what produce writes.
func (f *Folder) Write(name string, produce func(io.Writer) error) error {
	file, err := f.create(name)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) {
		return faultf("the path %.80q comes twice", name)
	} else if errors.Is(err, syscall.ENAMETOOLONG) {
		return faultf("the path %.80q is too long", name)
	} else if err != nil {
		return err
	}
	hash, before := sha256.New(), f.left.Bytes
	err = produce(io.MultiWriter(spending{&f.left.Bytes}, file, hash))
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	f.Files[name] = File{Hash: [sha256.Size]byte(hash.Sum(nil)), Bytes: before - f.left.Bytes}
	return err
}

func (f *Folder) create(name string) (*os.File, error) {
	if err := cmp.Or(f.countEntry(), f.makeFolder(path.Dir(name))); err != nil {
		return nil, err
	}
	return f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func (f *Folder) makeFolder(name string) error {
	if f.folders[name] {
		return nil
	}
	if err := cmp.Or(f.countEntry(), f.makeFolder(path.Dir(name))); err != nil {
		return err
	}
	f.folders[name] = true
	return f.root.Mkdir(name, 0o700)
}

// spending is a writer that fails once it has been given more bytes than are left.
type spending struct{ left *int64 }

func (s spending) Write(p []byte) (int, error) {
	if *s.left -= int64(len(p)); *s.left < 0 {
		return 0, ErrTooLarge
	}
	return len(p), nil
}
