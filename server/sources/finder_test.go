package sources

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

// tree makes a folder of files that each hold their own name.
func tree(t *testing.T, names ...string) string {
	t.Helper()
	files := make(fstest.MapFS)
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte(name)}
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFinder(t *testing.T, folders ...string) *Finder {
	t.Helper()
	finder, err := New(folders...)
	must(t, err)
	t.Cleanup(func() { must(t, finder.Close()) })
	return finder
}

func wantFile(t *testing.T, finder *Finder, recorded, wantShown, wantText string) {
	t.Helper()
	if shown, text, err := finder.Read(recorded); shown != wantShown || text != wantText || err != nil {
		t.Errorf("Read(%q) = %q, %q, %v, want %q, %q", recorded, shown, text, err, wantShown, wantText)
	}
}

func wantProblem(t *testing.T, finder *Finder, recorded, want string) {
	t.Helper()
	if _, text, err := finder.Read(recorded); text != "" || err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("Read(%.80q) = %.80q, %v, want an error with %q", recorded, text, err, want)
	}
}

func TestReadFindsTheBestMatch(t *testing.T) {
	dir := tree(t, "main.c", "util.c", "src/util.c", "lib/ocean/io/read.f90", "lib/ice/io/read.f90", "lib/ice/melt.f90")
	finder := newFinder(t, dir)
	for recorded, want := range map[string]string{
		filepath.Join(dir, "src/util.c"): "src/util.c",
		"main.c":                         "main.c",
		"./util.c":                       "util.c",
		"../../src/util.c":               "src/util.c",
		"/scratch/me/app/src/util.c":     "src/util.c",
		"/home/me/.stage/src/util.c":     "src/util.c",
		`C:\app\src\util.c`:              "src/util.c",
		"melt.f90":                       "lib/ice/melt.f90",
		"/build/ice/io/read.f90":         "lib/ice/io/read.f90",
	} {
		wantFile(t, finder, recorded, want, want)
	}
	wantProblem(t, finder, "io/read.f90", "Several files could be read.f90: lib/ice/io/read.f90, lib/ocean/io/read.f90.")
}

func TestReadWithSeveralFolders(t *testing.T) {
	dir := tree(t, "app/util.c", "lib/util.c", "lib/src/util.c", "lib/src/deep/only.c")
	finder := newFinder(t, filepath.Join(dir, "app"), filepath.Join(dir, "lib"), filepath.Join(dir, "lib/src"))
	wantFile(t, finder, "util.c", "app/util.c", "app/util.c")
	wantFile(t, finder, filepath.Join(dir, "lib/util.c"), "lib/util.c", "lib/util.c")
	wantFile(t, finder, "/x/src/util.c", "lib/src/util.c", "lib/src/util.c")
	wantFile(t, finder, "only.c", "src/deep/only.c", "lib/src/deep/only.c")
}

func TestReadRefuses(t *testing.T) {
	dir := tree(t, "outside.c", "app/.env", "app/.git/config", "app/src/a.c")
	app := filepath.Join(dir, "app")
	must(t, os.WriteFile(filepath.Join(app, "a.out"), []byte("ELF\x00"), 0o600))
	must(t, os.WriteFile(filepath.Join(app, "huge.c"), []byte(strings.Repeat("x", maxFileBytes+1)), 0o600))
	finder := newFinder(t, app)
	const absent = "is not in the source folders"
	for recorded, want := range map[string]string{
		"":                              "does not say",
		"missing.c":                     absent,
		"../outside.c":                  absent,
		filepath.Join(dir, "outside.c"): absent,
		".env":                          absent,
		".git/config":                   absent,
		"config":                        absent,
		"src":                           absent,
		"/":                             absent,
		"a\x00.c":                       absent,
		"a.out":                         "not a text file",
		"huge.c":                        "larger than 4 MB",
		strings.Repeat("a/", 4000):      "too long",
	} {
		wantProblem(t, finder, recorded, want)
	}
}

func TestNoFolders(t *testing.T) {
	wantProblem(t, newFinder(t), "/x/heat.c", "To see heat.c here, restart cubist with --source DIR")
}

func TestNewNamesABadFolder(t *testing.T) {
	dir := tree(t, "a.c")
	for _, name := range []string{"missing", "a.c"} {
		if _, err := New(dir, filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("New(%q) = %v, want an error that names it", name, err)
		}
	}
}

func TestSearchSeesNewFilesOnceItsIndexExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := fstest.MapFS{"demo/old.c": {Data: []byte("old")}}
		finder := FromFS(files)
		wantFile(t, finder, "/x/old.c", "demo/old.c", "old")
		files["demo/new.c"] = &fstest.MapFile{Data: []byte("new")}
		wantProblem(t, finder, "new.c", "is not in the source folders")
		time.Sleep(indexLifetime + time.Second)
		wantFile(t, finder, "new.c", "demo/new.c", "new")
	})
}

func TestSearchSaysWhenItStoppedEarly(t *testing.T) {
	finder := newFinder(t, tree(t, "a/near.c", "a/b/c/far.c"))
	finder.search.index = buildIndex(finder.folders, 3)
	finder.search.expires = time.Now().Add(time.Hour)
	wantFile(t, finder, "near.c", "a/near.c", "a/near.c")
	wantProblem(t, finder, "far.c", "too large to search in full")
}
