// Package probe holds the C library that is preloaded into measured programs, and builds it on first use.
package probe

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"cubist/cube/output"
)

//go:embed src
var embedded embed.FS

// Name is the library's file name.
const Name = "libcubist-probe.so"

var (
	flags = []string{"-std=gnu11", "-O2", "-fPIC", "-fvisibility=hidden", "-ftls-model=initial-exec"}
	// The unwinder is linked in, so that the program still loads the libgcc that it would have.
	linkFlags = []string{
		"-shared", "-static-libgcc", "-Wl,-z,now", "-Wl,--version-script=omp_versions.map", "-pthread", "-ldl", "-lrt",
	}
	// These files run where vector registers hold a function's arguments or its result.
	withoutVectors = []string{"hooks.c", "registers.c"}
)

// Library returns the path of the built probe. It is built once for each version of its source, however many processes
// ask at the same time.
func Library(ctx context.Context) (string, error) {
	if path := installed(); path != "" {
		return path, nil
	}
	return Cached(ctx, ownSources(), Name, build)
}

func ownSources() fs.FS {
	sources, _ := fs.Sub(embedded, "src")
	return sources
}

// installedName has the version of the source, so that no cubist takes another's probe.
func installedName() string {
	return strings.TrimSuffix(Name, ".so") + "-" + versionOf(ownSources()) + ".so"
}

// installed returns the probe that lies beside this program, or "". In a folder such as /tmp anyone could have put one
// there, so it must have the program's owner.
func installed() string {
	self, err := os.Executable()
	path := filepath.Join(filepath.Dir(self), installedName())
	if err != nil || !sameOwner(self, path) {
		return ""
	}
	return path
}

// Install copies the probe into a folder, where a cubist in the same folder finds it, and returns its path.
func Install(ctx context.Context, dir string) (string, error) {
	built, err := Library(ctx)
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(built)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	path := filepath.Join(dir, installedName())
	return path, output.ReplaceWith(path, content)
}

// Cached returns the path of a file that is made from some sources, in a folder of the user's cache that has those too.
// The function runs in that folder, and writes the file under the name that it is given.
func Cached(
	ctx context.Context, sources fs.FS, name string, produce func(context.Context, string, string) error,
) (string, error) {
	dir, err := cacheFolder(sources)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	defer lock(dir + ".lock")()
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), "building")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.CopyFS(work, sources); err != nil {
		return "", err
	}
	if err := produce(ctx, work, name); err != nil {
		return "", err
	}
	// Where the file system has no locks, another process may have been first.
	if err := os.Rename(work, dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return path, nil
}

func cacheFolder(sources fs.FS) (string, error) {
	cache := os.Getenv("CUBIST_CACHE")
	if cache == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; set CUBIST_CACHE to a folder for the probe", err)
		}
		cache = filepath.Join(home, "cubist")
	}
	return filepath.Abs(filepath.Join(cache, versionOf(sources)))
}

func versionOf(sources fs.FS) string {
	hash := sha256.New()
	fmt.Fprintln(hash, flags, linkFlags)
	_ = fs.WalkDir(sources, ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(sources, path) // a folder has none
		hash.Write(append(content, path...))
		return err // embedded files have none
	})
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func build(ctx context.Context, dir, name string) error {
	var compiling errgroup.Group
	compiling.SetLimit(min(8, runtime.GOMAXPROCS(0)))
	sources, _ := fs.Glob(os.DirFS(dir), "*.c")
	for _, source := range sources {
		args := slices.Concat(flags, []string{"-c", source})
		if slices.Contains(withoutVectors, source) {
			// clang would restore a hook's registers before a tail call has its arguments.
			args = append(args, "-mgeneral-regs-only", "-fno-optimize-sibling-calls")
		}
		compiling.Go(func() error { return Compile(ctx, dir, args...) })
	}
	if err := compiling.Wait(); err != nil {
		return err
	}
	objects, _ := fs.Glob(os.DirFS(dir), "*.o")
	return Compile(ctx, dir, slices.Concat(objects, linkFlags, []string{"-o", name})...)
}

// Compile runs the system's C compiler in a folder. It prefers gcc and clang to cc, which on a cluster is often a
// wrapper that links MPI in.
func Compile(ctx context.Context, dir string, args ...string) error {
	compilers := []string{os.Getenv("CUBIST_CC"), "gcc", "clang", "cc"}
	at := slices.IndexFunc(compilers, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if at < 0 {
		return errors.New("found no gcc or clang to build the probe with; run “cubist probe” where there is one")
	}
	cmd := exec.CommandContext(ctx, compilers[at], args...)
	cmd.Dir = dir
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s could not build the probe: %w\n%s", compilers[at], err, bytes.TrimSpace(said))
	}
	return nil
}
