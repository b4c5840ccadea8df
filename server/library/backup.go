package library

import (
	"archive/tar"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"cubist/server/catalogue"
)

// A Backup is the catalogue at one moment. Until it is closed, no file that it names is deleted.
type Backup struct {
	library *Library
	dir     string
	hashes  []string
}

// Backup starts a backup. The server goes on meanwhile.
func (l *Library) Backup() (*Backup, error) {
	if !l.db.Durable() {
		return nil, catalogue.ErrNotDurable
	}
	dir, err := l.store.workspace()
	if err != nil {
		return nil, catalogue.Explain(err)
	}
	l.changing.Lock()
	defer l.changing.Unlock()
	if err := l.db.Snapshot(filepath.Join(dir, catalogue.File)); err != nil {
		_ = os.RemoveAll(dir) // or else the next start does
		return nil, err
	}
	b := &Backup{library: l, dir: dir}
	for _, e := range l.listed() {
		if e.isStored() {
			b.hashes = append(b.hashes, e.place)
		}
	}
	slices.Sort(b.hashes)
	l.store.reading.RLock()
	return b, nil
}

// Write writes a tar archive that unpacks to a data directory. The catalogue comes last, so an archive that was cut
// short cannot pass for a whole one.
func (b *Backup) Write(w io.Writer) error {
	archive := tar.NewWriter(w)
	for _, hash := range slices.Compact(slices.Clone(b.hashes)) {
		dir := b.library.store.path(hash)
		err := filepath.WalkDir(dir, func(file string, entry os.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return AddFile(archive, path.Join(storedFolder, hash, filepath.ToSlash(file[len(dir):])), file)
		})
		if err != nil {
			return err
		}
	}
	if err := AddFile(archive, catalogue.File, filepath.Join(b.dir, catalogue.File)); err != nil {
		return err
	}
	return archive.Close()
}

// Close deletes what was purged meanwhile.
func (b *Backup) Close() error {
	l := b.library
	l.store.reading.RUnlock()
	l.changing.Lock()
	defer l.changing.Unlock()
	for _, hash := range l.store.doubted() {
		l.settle(hash)
	}
	return os.RemoveAll(b.dir)
}

// AddFile writes as much of a file to an archive as it has now.
func AddFile(archive *tar.Writer, name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: 0o600, ModTime: info.ModTime()}); err != nil {
		return err
	}
	_, err = io.CopyN(archive, file, info.Size())
	return err
}
