package output_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/cube/output"
)

func start(t *testing.T, path string, replace bool, content string) *output.File {
	t.Helper()
	file, err := output.Create(path, replace)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(file.Discard)
	if _, err := file.Write([]byte(content)); err != nil {
		t.Fatal(err)
	}
	return file
}

// wantOnly checks that a folder holds nothing but the file.
func wantOnly(t *testing.T, path, want string) {
	t.Helper()
	entries, _ := os.ReadDir(filepath.Dir(path))
	if got, err := os.ReadFile(path); err != nil || string(got) != want || len(entries) != 1 {
		t.Errorf("got %q among %v, want %q: %v", got, entries, want, err)
	}
}

func TestAFileAppearsWholeAndReplacesOnlyWhenAsked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	first, rival := start(t, path, false, "first"), start(t, path, false, "rival")
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("before the commit: %v", err)
	}
	if err := first.Commit(); err != nil {
		t.Fatal(err)
	}
	if err := rival.Commit(); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the slower writer got %v", err)
	}
	wantOnly(t, path, "first")

	dropped := start(t, path, true, "dropped")
	if dropped.Discard(); dropped.Commit() == nil {
		t.Error("a discarded file was committed")
	}
	wantOnly(t, path, "first")

	if err := start(t, path, true, "second").Commit(); err != nil {
		t.Fatal(err)
	}
	wantOnly(t, path, "second")
}

func TestErrorsNameThePathThatWasAskedFor(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "missing", "out")} {
		_, err := output.Create(path, true)
		if err == nil || !strings.HasPrefix(err.Error(), path+": ") || strings.Contains(err.Error(), "partial") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
