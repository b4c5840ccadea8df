// Package cubetest helps tests build small experiments and find the corpus of real ones.
package cubetest

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Corpus returns a path in the corpus. Without one the test is skipped, or fails if CUBIST_REQUIRE_CORPUS is set.
func Corpus(t testing.TB, elements ...string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	root := os.Getenv("CUBIST_CORPUS")
	if root == "" {
		root = filepath.Join("..", "shared", "corpus")
	}
	if !filepath.IsAbs(root) {
		root = filepath.Join(filepath.Dir(here), "..", "..", root)
	}
	if _, err := os.Stat(filepath.Join(root, "expected")); err != nil {
		if os.Getenv("CUBIST_REQUIRE_CORPUS") != "" {
			t.Fatalf("the corpus is absent: %v", err)
		}
		t.Skipf("the corpus is absent from %s; set CUBIST_CORPUS to run this test", root)
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

// Profiles returns every .cubex file of the corpus.
func Profiles(t testing.TB) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(Corpus(t), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".cubex") {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d profiles in the corpus: %v", len(paths), err)
	}
	return paths
}
