package library

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"cubist/cube"
	"cubist/cube/cubetest"
)

func folderWith(t *testing.T, names ...string) string {
	dir := t.TempDir()
	touch(t, dir, names...)
	return dir
}

func touch(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func listed(c *Catalogue) string {
	var lines []string
	for _, e := range c.Experiments {
		line := e.Title
		for _, report := range e.Reports {
			line += " " + report.Name
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "; ")
}

func TestAFolderListsItsExperimentsOnce(t *testing.T) {
	dir := folderWith(t, "a.cubex", "b.cubex", "notes.txt", ".hidden/profile.cubex",
		"runs/one/profile.cubex", "runs/one/scout.cubex", "runs/two/profile.cubex")
	if err := os.Symlink(dir, filepath.Join(dir, "runs", "loop")); err != nil {
		t.Fatal(err)
	}
	l, err := New(dir, filepath.Join(dir, "a.cubex"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := listed(l.Catalogue()), "a.cubex; b.cubex; one scout.cubex profile.cubex; two profile.cubex"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestANamedFileBringsNoOthers(t *testing.T) {
	dir := folderWith(t, "run/profile.cubex", "run/scout.cubex")
	l, err := New(filepath.Join(dir, "run", "profile.cubex"))
	if err != nil || listed(l.Catalogue()) != "run profile.cubex" {
		t.Errorf("%v, %v", listed(l.Catalogue()), err)
	}
}

func TestAPathWithoutProfilesIsNamed(t *testing.T) {
	dir := folderWith(t, "notes.txt")
	for _, path := range []string{dir, filepath.Join(dir, "missing")} {
		if _, err := New(path); err == nil || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestANewRunAppears(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := folderWith(t, "a.cubex")
		l, _ := New(dir)
		touch(t, dir, "b.cubex")
		time.Sleep(2 * rescanAfter)
		if _, err := l.Find(identify("b.cubex", filepath.Join(dir, "b.cubex"))); err != nil {
			t.Error(err)
		}
	})
}

type counter struct{ open *int }

func (c counter) Close() error { *c.open--; return nil }

func TestOnlyAFewIdleProfilesStayOpen(t *testing.T) {
	var l Library
	open := 0
	borrow := func(id string) *Lease {
		lease, _ := l.Borrow(&Report{ID: id, open: func() (*cube.Experiment, error) {
			e := cubetest.New("main", 1, 1)
			e.Storage, open = counter{&open}, open+1
			return e, nil
		}})
		return lease
	}
	held := borrow("held")
	for id := range strings.FieldsSeq("a b c held d e f a") {
		borrow(id).Release()
	}
	if again := borrow("held"); open != maxIdle+1 || again.Profile != held.Profile {
		t.Errorf("%d are open", open)
	}
}
