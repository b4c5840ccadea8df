package library

import (
	"archive/tar"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cubist/cube/cubetest"
	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
)

// files are contents by path.
type files map[string]string

func (l opened) receive(sender Sender, sent files) ([]*Experiment, error) {
	names := slices.Sorted(maps.Keys(sent))
	return l.Receive(Upload{Sender: sender, Next: func() (name string, content io.Reader, err error) {
		if len(names) == 0 {
			return "", nil, io.EOF
		}
		name, names = names[0], names[1:]
		return name, strings.NewReader(sent[name]), nil
	}})
}

func (l opened) mustReceive(t testing.TB, sent files) *Experiment {
	t.Helper()
	received, err := l.receive(ada, sent)
	must(t, err)
	return received[0]
}

// filesIn reads a folder, and gives the paths as they are from its parent.
func filesIn(dir string) files {
	all := files{}
	_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error {
		if content, err := os.ReadFile(path); err == nil {
			all[filepath.ToSlash(path[len(filepath.Dir(dir))+1:])] = string(content)
		}
		return nil
	})
	return all
}

func (l opened) storedFiles() int {
	return len(filesIn(filepath.Join(l.db.Dir(), storedFolder))) + len(filesIn(l.store.incoming()))
}

func TestContentIsStoredOnceAndGoesWithItsLastExperiment(t *testing.T) {
	l := open(t, t.TempDir())
	first := l.mustReceive(t, files{"a.cubex": profile(t, 3)})
	second := l.mustReceive(t, files{"run/profile.cubex": profile(t, 3), "run/core": "junk"})
	if again := l.mustReceive(t, files{"a.cubex": profile(t, 3)}); again.ID != first.ID || len(l.All()) != 2 || l.storedFiles() != 1 {
		t.Errorf("%s, in %d files", listed(l), l.storedFiles())
	}
	if s := first.Summary; s.Seconds != 4 || s.MPIShare != 0.25 || s.Processes != 2 || s.HotSpot != "main" || first.Owner != "ada" {
		t.Errorf("%+v", first)
	}
	for i, e := range []*Experiment{first, second} {
		must(t, l.Change(Edit{Trashed: new(true)}, e.ID))
		must(t, l.Purge(e.ID))
		if l.storedFiles() != 1-i {
			t.Errorf("%d files after %s", l.storedFiles(), e.Title)
		}
	}
}

func TestAnArchiveKeepsTheDateOfItsRun(t *testing.T) {
	path, ran := filepath.Join(t.TempDir(), "profile.cubex"), time.Date(2021, 3, 4, 5, 6, 7, 0, time.UTC)
	write(t, path, profile(t, 1))
	must(t, os.Chtimes(path, ran, ran))
	var file strings.Builder
	archive := tar.NewWriter(&file)
	must(t, errors.Join(AddFile(archive, "run/profile.cubex", path), archive.Close()))
	if e := open(t, t.TempDir()).mustReceive(t, files{"old.tar": file.String()}); !e.Date.Equal(ran) || e.Title != "run" {
		t.Errorf("%s of %v", e.Title, e.Date)
	}
}

func TestARefusedUploadLeavesNothing(t *testing.T) {
	l := openWith(t, t.TempDir(), Options{MaxUpload: 100_000})
	good := profile(t, 1)
	for want, sent := range map[string]files{
		"holds no experiment":        {"a.txt": "", "b.txt": ""},
		"notes.txt: ":                {"notes.txt": "hello"},
		"b.cubex: ":                  {"a.cubex": good, "b.cubex": good[:len(good)/3]},
		"run/scout.cubex: ":          {"run/profile.cubex": good, "run/scout.cubex": ""},
		"lacks its folder of events": {"traces.otf2": "", "traces.def": ""},
		"at most 100":                {"a.cubex": good + strings.Repeat("\x00", 100_000)},
	} {
		_, err := l.receive(ada, sent)
		if _, refused := errors.AsType[Refusal](err); !refused && !errors.Is(err, ErrTooLarge) ||
			!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), l.db.Dir()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if len(l.All())+l.storedFiles() > 0 {
		t.Errorf("%s, in %d files", listed(l), l.storedFiles())
	}
}

func TestTheCorpusUploadsAsItIsWatched(t *testing.T) {
	for _, dir := range []string{cubetest.Corpus(t, "tau"), cubetest.Corpus(t, "traces")} {
		watching, receiving := open(t, "", dir), open(t, t.TempDir())
		_, err := receiving.receive(ada, filesIn(dir))
		must(t, err)
		for _, want := range watching.All() {
			all := receiving.All()
			at := slices.IndexFunc(all, func(e *Experiment) bool { return e.Title == want.Title })
			if at < 0 || len(all[at].Reports) != len(want.Reports) || all[at].Summary.Seconds != want.withSummary().Summary.Seconds {
				t.Fatalf("%s differs", want.Title)
			}
			events := func(e *Experiment) []string {
				paths, _ := filepath.Glob(strings.TrimSuffix(e.Trace, ".otf2") + "/*.evt")
				return paths
			}
			if got := len(events(all[at])); got != len(events(want)) {
				t.Errorf("%s has %d files of events", want.Title, got)
			}
		}
	}
}

func TestThePiecesOfAKilledJobBecomeAProfile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "job")
	must(t, os.MkdirAll(filepath.Join(dir, pieces.Folder), 0o700))
	file := &pieces.File{Path: filepath.Join(dir, pieces.Folder, "a.piece")}
	piecestest.NewNode(t, "a", 1, 0).Spend(0, "main", 2.5).End(pieces.Killed).Write(file)
	l := open(t, t.TempDir())
	e := l.mustReceive(t, filesIn(dir))
	lease, err := l.Borrow(e.Reports[0])
	must(t, err)
	defer lease.Release()
	if e.State != pieces.Killed || e.Summary.Seconds != 2.5 || e.Reports[0].MayGrow() {
		t.Errorf("%+v", e)
	}
}

func TestWatchedFilesAreNeverTouched(t *testing.T) {
	dir, data := t.TempDir(), t.TempDir()
	write(t, filepath.Join(dir, "run", "profile.cubex"), profile(t, 1))
	before, l := filesIn(dir), open(t, data, dir)
	id := l.All()[0].ID
	if !IsDispensable(l.db) {
		t.Error("looking counts as work")
	}
	must(t, l.Change(Edit{Name: new("renamed"), AddTags: []string{"b", "a", "A"}, Trashed: new(true)}, id))
	if err := l.Purge(id); err == nil || IsDispensable(l.db) {
		t.Error("the experiment or its name can be lost")
	}
	l.shut()
	l = open(t, data, dir)
	must(t, l.Change(Edit{Trashed: new(false)}, id))
	if e := l.All()[0]; e.Title != "renamed" || !slices.Equal(e.Tags, []string{"a", "b"}) || !maps.Equal(before, filesIn(dir)) {
		t.Errorf("%+v", e)
	}
}

func TestABackupKeepsWhatIsPurgedMeanwhile(t *testing.T) {
	l := open(t, t.TempDir())
	id := l.mustReceive(t, files{"a.cubex": profile(t, 3)}).ID
	backup, err := l.Backup()
	must(t, err)
	must(t, l.Change(Edit{Trashed: new(true)}, id))
	must(t, l.Purge(id))
	var archive strings.Builder
	must(t, backup.Write(&archive))
	must(t, backup.Close())
	if !strings.Contains(archive.String(), profile(t, 3)) || l.storedFiles() > 0 {
		t.Errorf("the backup has %d bytes, and %d files are left", archive.Len(), l.storedFiles())
	}
}

func TestAFolderWhoseNameIsNotUTF8KeepsItsTags(t *testing.T) {
	dir, data := filepath.Join(t.TempDir(), "caf\xe9"), t.TempDir()
	write(t, filepath.Join(dir, "profile.cubex"), profile(t, 1))
	l := open(t, data, dir)
	must(t, l.Change(Edit{AddTags: []string{"kept"}}, l.All()[0].ID))
	l.shut()
	records, err := readRecords(open(t, data).db.Queries)
	if len(records) != 1 || records[0].place != dir || !slices.Equal(records[0].Tags, []string{"kept"}) {
		t.Errorf("%+v: %v", records, err)
	}
}
