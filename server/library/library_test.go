package library

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"cubist/cube/cubetest"
	"cubist/cube/cubex"
	"cubist/server/catalogue"
	"cubist/server/catalogue/postgrestest"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	postgrestest.RunOnBoth(m)
}

var ada = Sender{ID: "1", Name: "ada"}

func folderWith(t *testing.T, names ...string) string {
	dir := t.TempDir()
	touch(t, dir, names...)
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func touch(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		write(t, filepath.Join(dir, name), "")
	}
}

// profile returns a file in which each of two processes spends some seconds in main, and one more in MPI_Send.
func profile(t testing.TB, seconds float64) string {
	e := cubetest.New("main(MPI_Send)", 2, 1)
	cubetest.AddMetric(e, "", "time", seconds, seconds, 1, 1)
	var file strings.Builder
	must(t, cubex.Write(&file, e))
	return file.String()
}

// An opened library closes with its test, unless it is stopped before.
type opened struct {
	*Library
	shut func()
}

func open(t testing.TB, dataDir string, paths ...string) opened {
	t.Helper()
	return openWith(t, dataDir, Options{Paths: paths})
}

func openWith(t testing.TB, dataDir string, options Options) opened {
	t.Helper()
	return openAt(t, dataDir, postgrestest.For(t, dataDir), options)
}

func openAt(t testing.TB, dataDir, url string, options Options) opened {
	t.Helper()
	var address *catalogue.Address
	if url != "" {
		var err error
		address, err = catalogue.ParseAddress(url)
		must(t, err)
	}
	db, err := catalogue.OpenAt(dataDir, address)
	must(t, err)
	l, err := Open(db, options)
	must(t, err)
	shut := sync.OnceFunc(func() { must(t, errors.Join(l.Close(), db.Close())) })
	t.Cleanup(shut)
	return opened{l, shut}
}

func listed(l opened) string {
	var lines []string
	for _, e := range l.All() {
		line := e.Title
		for _, report := range e.Reports {
			line += " " + report.Name
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func TestAFolderListsItsExperimentsOnce(t *testing.T) {
	dir := folderWith(t, "a.cubex", "b.cubex", "notes.txt", ".hidden/profile.cubex",
		"runs/one/profile.cubex", "runs/one/scout.cubex", "runs/two/profile.cubex")
	if err := os.Symlink(dir, filepath.Join(dir, "runs", "loop")); err != nil {
		t.Fatal(err)
	}
	l := open(t, "", dir, filepath.Join(dir, "a.cubex"))
	if got, want := listed(l), "a.cubex; b.cubex; one scout.cubex profile.cubex; two profile.cubex"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestANamedFileBringsNoOthers(t *testing.T) {
	dir := folderWith(t, "run/profile.cubex", "run/scout.cubex")
	if got := listed(open(t, "", filepath.Join(dir, "run", "profile.cubex"))); got != "run profile.cubex" {
		t.Error(got)
	}
}

func TestAPathWithoutProfilesIsNamed(t *testing.T) {
	dir := folderWith(t, "notes.txt")
	for _, path := range []string{dir, filepath.Join(dir, "missing")} {
		if _, err := Open(open(t, "").db, Options{Paths: []string{path}}); err == nil || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestANewRunAppears(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := folderWith(t, "a.cubex")
		l := open(t, "", dir)
		touch(t, dir, "b.cubex")
		time.Sleep(2 * rescanAfter)
		if _, err := l.Find(Identify("b.cubex", filepath.Join(dir, "b.cubex"))); err != nil {
			t.Error(err)
		}
	})
}

func TestOnlyAFewIdleProfilesStayOpen(t *testing.T) {
	dir := t.TempDir()
	for name := range strings.FieldsSeq("held a b c d e f") {
		write(t, filepath.Join(dir, name, "profile.cubex"), profile(t, 1))
	}
	l := open(t, "", dir)
	borrow := func(name string) *Lease {
		report, err := l.Find(Identify(name, filepath.Join(dir, name)))
		must(t, err)
		lease, err := l.Borrow(report)
		must(t, err)
		return lease
	}
	held := borrow("held")
	for id := range strings.FieldsSeq("a b c held d e f a") {
		borrow(id).Release()
	}
	if again := borrow("held"); len(l.shelf.current) != maxIdle+1 || again.Profile != held.Profile {
		t.Errorf("%d are open", len(l.shelf.current))
	}
}

func TestIdleProfilesMakeWayWhenMemoryIsShortOrTheyArePurged(t *testing.T) {
	l := open(t, t.TempDir())
	look := func(seconds float64) string {
		e := l.mustReceive(t, files{"a.cubex": profile(t, seconds)})
		lease, err := l.Borrow(e.Reports[0])
		must(t, err)
		lease.Release()
		return e.ID
	}
	for seconds := range maxIdle {
		look(float64(seconds))
	}
	l.shelf.heapLimit = 0
	last := look(maxIdle)
	if len(l.shelf.current) != 2 {
		t.Errorf("%d are open", len(l.shelf.current))
	}
	must(t, errors.Join(l.Change(Edit{Trashed: new(true)}, last), l.Purge(last)))
	if l.shelf.current[last] != nil {
		t.Error("a purged profile stays open")
	}
}

func TestAnEmptyArchiveIsWatched(t *testing.T) {
	dir := t.TempDir()
	l := openWith(t, t.TempDir(), Options{Paths: []string{dir}, AllowEmpty: true})
	if got := listed(l); got != "" || len(l.Problems()) > 0 {
		t.Fatal(got, l.Problems())
	}
	touch(t, dir, "first/profile.cubex")
	if l.scan(); listed(l) != "first profile.cubex" {
		t.Error(listed(l))
	}
}

func TestTheAddressOfAnAnalysisLeadsToOneBesideTheTrace(t *testing.T) {
	l := open(t, "", folderWith(t, "profile.cubex", "trace.cubex", "traces.otf2"))
	if report, err := l.Find(l.All()[0].ID + analysisSuffix); err != nil || report.Name != analysed {
		t.Error(report, err)
	}
}
