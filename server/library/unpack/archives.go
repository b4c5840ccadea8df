package unpack

import (
	"archive/tar"
	"archive/zip"
	"crypto/rand"
	"errors"
	"io"
	"math"
	"os"
	"path"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// formats are told by name, since a .cubex file is a tar archive too.
var formats = []struct {
	extension string
	unpack    func(f *Folder, into string, content io.Reader) error
}{
	{".tar", (*Folder).tar}, {".tar.gz", (*Folder).tarGzip}, {".tgz", (*Folder).tarGzip}, {".tar.zst", (*Folder).tarZstd},
	{".zip", (*Folder).zip},
}

const (
	// What an entry may add to a tar archive, and to the index of a zip archive, on average.
	tarOverhead, zipOverhead = 2048, 256
	// maxWindow is the memory that zstd may ask for, which is what its own command allows.
	maxWindow = 128 << 20
)

func (f *Folder) tarGzip(into string, content io.Reader) error {
	plain, err := gzip.NewReader(content)
	if err != nil {
		return damaged(err)
	}
	return f.tar(into, plain)
}

func (f *Folder) tarZstd(into string, content io.Reader) error {
	plain, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return err
	}
	defer plain.Close()
	return f.tar(into, plain)
}

func (f *Folder) tar(into string, content io.Reader) error {
	left := f.left.Bytes + tarOverhead*int64(f.left.Entries) + 1<<20 // so that what is skipped has a bound too
	content = blamed{io.TeeReader(content, spending{&left})}
	for archive := tar.NewReader(content); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, content) // a checksum comes last
			return err
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return damaged(err)
		case header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse:
			err = f.member(into, header.Name, header.ModTime, archive)
		case header.Typeflag == tar.TypeLink:
			err = f.repeat(into, header.Name, header.Linkname)
		default:
			err = f.countEntry()
		}
		if err != nil {
			return err
		}
	}
}

func (f *Folder) member(into, name string, modified time.Time, content io.Reader) error {
	name, err := clean(name)
	if err != nil {
		return err
	}
	name = path.Join(into, name)
	if err := f.copy(name, content); err != nil {
		return err
	}
	file := f.Files[name]
	file.Modified = modified
	f.Files[name] = file
	return nil
}

// repeat copies an earlier member in place of a hard link to it.
func (f *Folder) repeat(into, name, earlier string) error {
	earlier, err := clean(earlier)
	if err != nil {
		return err
	}
	original, written := f.Files[path.Join(into, earlier)]
	if !written {
		return f.countEntry()
	}
	file, err := f.root.Open(path.Join(into, earlier))
	if err != nil {
		return err
	}
	defer file.Close()
	return f.member(into, name, original.Modified, file)
}

// zip keeps the archive on disk meanwhile, since its index comes last.
func (f *Folder) zip(into string, content io.Reader) error {
	name := "." + rand.Text()
	file, err := f.root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _, _ = file.Close(), f.root.Remove(name) }() // it goes with the folder anyway
	size, err := io.CopyBuffer(io.MultiWriter(spending{new(f.left.Bytes)}, file), blamed{content}, f.buffer)
	if err != nil {
		return err
	}
	source := &rationed{file, zipOverhead*int64(f.left.Entries) + 1<<20} // the index is read into memory
	archive, err := zip.NewReader(source, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged(err)
	}
	source.left = math.MaxInt64
	for _, member := range archive.File {
		if err := f.zipMember(into, member); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) zipMember(into string, member *zip.File) error {
	const encrypted = 1
	if !member.Mode().IsRegular() {
		return f.countEntry()
	} else if member.Flags&encrypted != 0 {
		return faultf("it needs a password")
	}
	content, err := member.Open()
	if err != nil {
		return damaged(err)
	}
	defer content.Close()
	return f.member(into, member.Name, member.Modified, content)
}

// rationed fails once more has been asked of it than is left.
type rationed struct {
	file io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := (spending{&r.left}).Write(p); err != nil {
		return 0, err
	}
	return r.file.ReadAt(p, offset)
}
