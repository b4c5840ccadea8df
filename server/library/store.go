package library

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"cubist/cube"
	"cubist/cube/cubex"
	"cubist/cube/output"
	"cubist/measure/result"
	"cubist/server/catalogue"
	"cubist/server/library/unpack"
)

// The folders of a data directory that hold experiments.
const (
	storedFolder   = "uploads"  // a folder for each content, named by its hash
	incomingFolder = "incoming" // what is not yet whole
	cacheFolder    = "cache"    // what can be worked out again, by experiment
)

// Names in the incoming folder start with one of these.
const (
	workPrefix = "work-"
	// doubtPrefix is followed by the hash of content that the catalogue is about to take on or let go. Only such
	// content is ever removed after a crash, so a catalogue that is lost or out of date costs no upload.
	doubtPrefix = "doubt-"
)

// A store keeps the files of experiments, once for each content.
type store struct {
	dir       string
	temporary bool
	reading   sync.RWMutex // held for reading by backups, which must find what their catalogue names
}

// newStore makes no folder until there is something to put in it.
func newStore(dataDir string) *store {
	if dataDir == "" {
		return &store{dir: filepath.Join(os.TempDir(), "cubist-"+rand.Text()), temporary: true}
	}
	if absolute, err := filepath.Abs(dataDir); err == nil {
		dataDir = absolute
	}
	return &store{dir: dataDir}
}

func (s *store) path(hash string) string { return filepath.Join(s.dir, storedFolder, hash) }
func (s *store) cache(id string) string  { return filepath.Join(s.dir, cacheFolder, id) }
func (s *store) incoming() string        { return filepath.Join(s.dir, incomingFolder) }

// folders returns those that a scan must keep out of, with their links resolved.
func (s *store) folders() []string {
	dir, err := filepath.EvalSymlinks(s.dir)
	if err != nil {
		return nil
	}
	return []string{filepath.Join(dir, storedFolder), filepath.Join(dir, incomingFolder), filepath.Join(dir, cacheFolder)}
}

// workspace returns a new folder. Its user removes it, or else the next start does.
func (s *store) workspace() (string, error) {
	if err := os.MkdirAll(s.incoming(), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(s.incoming(), workPrefix)
}

func (s *store) unpackDemo(demo fs.FS) (string, error) {
	dir, err := s.workspace()
	if err != nil {
		return "", err
	}
	return dir, os.CopyFS(dir, demo)
}

// recover removes what a server that was killed has left unfinished.
func (s *store) recover(inUse func(hash string) bool) error {
	var err error
	for _, hash := range s.doubted() {
		err = errors.Join(err, s.settle(hash, inUse(hash)))
	}
	for _, name := range s.incomingWith(workPrefix) {
		_ = os.RemoveAll(filepath.Join(s.incoming(), workPrefix+name)) // it only takes room
	}
	return err
}

// doubted returns the hashes that are in doubt.
func (s *store) doubted() []string {
	return slices.DeleteFunc(s.incomingWith(doubtPrefix), func(hash string) bool { return len(hash) != 2*sha256.Size })
}

// incomingWith returns what follows a prefix in the names that have it.
func (s *store) incomingWith(prefix string) (names []string) {
	entries, _ := os.ReadDir(s.incoming()) // it may not exist yet
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry.Name(), prefix); ok {
			names = append(names, name)
		}
	}
	return names
}

func (s *store) close() error {
	if s.temporary {
		return os.RemoveAll(s.dir)
	}
	return nil
}

func (s *store) doubtOf(hash string) string { return filepath.Join(s.incoming(), doubtPrefix+hash) }

// doubt comes before each change to what the catalogue says of some content, and settle after it.
func (s *store) doubt(hash string) error {
	if err := os.MkdirAll(s.incoming(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.doubtOf(hash), nil, 0o600)
}

// settle removes content that is not in use. It is first moved away, so that a part of it is never taken for the whole.
func (s *store) settle(hash string, inUse bool) error {
	if !inUse {
		doomed := filepath.Join(s.incoming(), workPrefix+rand.Text())
		if err := os.Rename(s.path(hash), doomed); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		_ = os.RemoveAll(doomed) // NFS keeps a file that is open; the next start tries again
	}
	if err := os.Remove(s.doubtOf(hash)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// A parcel is a folder with the files of one experiment, and nothing else.
type parcel struct {
	dir   string
	files map[string]unpack.File // by path within the folder, with slashes
}

func (p *parcel) hashAndSize() (hash string, bytes int64) {
	all := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		fmt.Fprintf(all, "%x %q\n", p.files[name].Hash, name)
		bytes += p.files[name].Bytes
	}
	return fmt.Sprintf("%x", all.Sum(nil)), bytes
}

// date returns when the first of the files was written, as far as they tell. Most profiles have no date inside.
func (p *parcel) date() catalogue.Moment {
	const plausible = 1990 // archives that keep no times say 1970 or 1980
	first := time.Now()
	for _, file := range p.files {
		if file.Modified.Year() >= plausible && file.Modified.Before(first) {
			first = file.Modified
		}
	}
	return catalogue.At(first)
}

// flush puts the parcel on the disk. A trace has thousands of files, and a file system takes many flushes as one.
func (p *parcel) flush() error {
	var group errgroup.Group
	group.SetLimit(32)
	err := filepath.WalkDir(p.dir, func(path string, _ fs.DirEntry, err error) error {
		group.Go(func() error { return output.Flush(path) })
		return err
	})
	return errors.Join(err, group.Wait())
}

// admit moves a flushed parcel into the store, unless its content is there.
func (s *store) admit(p *parcel, hash string) error {
	if err := s.doubt(hash); err != nil {
		return err
	}
	if _, err := os.Stat(s.path(hash)); err != nil {
		if err := os.MkdirAll(filepath.Dir(s.path(hash)), 0o700); err != nil {
			return err
		}
		if err := os.Rename(p.dir, s.path(hash)); err != nil {
			return err
		}
	}
	return errors.Join(output.Flush(filepath.Dir(s.path(hash))), output.Flush(s.dir))
}

// isStored reports whether any experiment has some content.
func (l *Library) isStored(hash string) bool {
	return slices.ContainsFunc(l.listed(), func(e *Experiment) bool { return e.place == hash })
}

// settle ends the doubt about some content. What it cannot remove now, the next start does. The caller holds the lock
// for changes.
func (l *Library) settle(hash string) {
	if !l.uncertain && l.store.reading.TryLock() {
		defer l.store.reading.Unlock()
		_ = l.store.settle(hash, l.isStored(hash))
	}
}

// parcelOf writes a profile into an empty folder.
func parcelOf(dir string, e *cube.Experiment) (*parcel, error) {
	folder, err := unpack.Into(dir, unpack.Limits{Bytes: math.MaxInt64, Entries: 1})
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return &parcel{dir, folder.Files}, folder.Write(result.Profile, func(w io.Writer) error { return cubex.Write(w, e) })
}

// commit stores the flushed parcels of some experiments and then lists them, all or none. The caller holds the lock for
// changes.
func (l *Library) commit(parcels []*parcel, experiments []Experiment) error {
	for i, p := range parcels {
		defer l.settle(experiments[i].place)
		if err := l.store.admit(p, experiments[i].place); err != nil {
			return err
		}
	}
	if err := l.save(experiments...); err != nil {
		return err
	}
	l.put(experiments...)
	return nil
}
