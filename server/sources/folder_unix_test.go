//go:build unix

package sources

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestLinksStayInsideAndVisible(t *testing.T) {
	dir := tree(t, "secret/key.c", "app/.env", "app/.git/config", "app/src/a.c")
	app := filepath.Join(dir, "app")
	for link, target := range map[string]string{
		"relative.c": "src/a.c",
		"absolute.c": filepath.Join(app, "src/a.c"),
		"out.c":      "../secret/key.c",
		"outdir":     "../secret",
		"env.c":      ".env",
		"git":        ".git",
		"loop":       "loop",
	} {
		must(t, os.Symlink(target, filepath.Join(app, link)))
	}
	finder := newFinder(t, app)
	for _, name := range []string{"relative.c", "absolute.c"} {
		wantFile(t, finder, name, name, "app/src/a.c")
	}
	for _, name := range []string{"out.c", "outdir/key.c", "env.c", "git/config", "loop"} {
		wantProblem(t, finder, name, "is not in the source folders")
	}
}

func TestNamedPipeDoesNotBlock(t *testing.T) {
	dir := t.TempDir()
	must(t, unix.Mkfifo(filepath.Join(dir, "pipe.c"), 0o600))
	finder := newFinder(t, dir)
	wantProblem(t, finder, "pipe.c", "is not in the source folders")
	// As if the pipe had replaced a file between finding and reading.
	if _, err := (file{finder.folders[0], "pipe.c"}).read(); err == nil {
		t.Error("read a named pipe")
	}
}
