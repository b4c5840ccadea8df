package sources

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// An allowed folder may be a whole home directory on a slow, shared file system.
const (
	maxIndexEntries = 200_000
	maxIndexTime    = 2 * time.Second
	indexLifetime   = time.Minute
	entriesPerRead  = 1024

	maxNamedCandidates = 5
)

// search finds files by their base name, in an index that it builds on first use.
type search struct {
	mu      sync.Mutex
	index   index
	expires time.Time
}

func (s *search) find(folders []*folder, recorded string) (file, error) {
	index := s.currentIndex(folders)
	base := path.Base(recorded)
	best := bestMatches(index.byBase[base], recorded)
	switch {
	case len(best) == 1:
		return best[0], nil
	case len(best) > 1:
		return file{}, problemf("Several files could be %s: %s. Restart cubist with --source set to the folder that holds the right one.", base, list(best))
	case index.partial:
		return file{}, problemf("%s was not found, but the source folders are too large to search in full. Restart cubist with --source set to a folder nearer to it.", base)
	}
	return file{}, problemf("%s is not in the source folders. Restart cubist with --source DIR to add the folder that holds it.", base)
}

func (s *search) currentIndex(folders []*folder) index {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().After(s.expires) {
		s.index = buildIndex(folders, maxIndexEntries)
		s.expires = time.Now().Add(indexLifetime)
	}
	return s.index
}

// bestMatches returns the candidates that share the most trailing path elements with recorded.
// Links and nested folders can offer one file under several names, which counts once.
func bestMatches(candidates []file, recorded string) []file {
	candidates = slices.Clone(candidates)
	shared := func(f file) int { return sharedElements(f.name, recorded) }
	slices.SortStableFunc(candidates, func(a, b file) int { return shared(b) - shared(a) })

	var best []file
	seen := make(map[string]bool)
	for _, candidate := range candidates {
		if len(best) > maxNamedCandidates || len(best) > 0 && shared(candidate) < shared(best[0]) {
			break
		}
		target, _ := candidate.folder.resolve(candidate.name)
		target = path.Join(candidate.folder.resolved, target)
		if !seen[target] && candidate.folder.has(candidate.name) {
			seen[target] = true
			best = append(best, candidate)
		}
	}
	return best
}

func sharedElements(a, b string) int {
	count := 0
	for a != "" && b != "" && path.Base(a) == path.Base(b) {
		count++
		a, b = parent(a), parent(b)
	}
	return count
}

func parent(name string) string {
	return name[:max(strings.LastIndexByte(name, '/'), 0)]
}

func list(files []file) string {
	var names []string
	for _, f := range files[:min(len(files), maxNamedCandidates)] {
		names = append(names, f.shownPath())
	}
	slices.Sort(names)
	if len(files) > maxNamedCandidates {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}

// An index does not change once it is built.
type index struct {
	byBase  map[string][]file
	partial bool
}

// buildIndex walks breadth first, so that what it misses at its limits lies deepest. It enters no linked folder.
func buildIndex(folders []*folder, maxEntries int) index {
	built := index{byBase: make(map[string][]file)}
	deadline := time.Now().Add(maxIndexTime)
	var queue []file
	for _, folder := range folders {
		queue = append(queue, file{folder, "."})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		for entry := range dir.entries {
			if maxEntries--; maxEntries < 0 || time.Now().After(deadline) {
				built.partial = true
				return built
			}
			child := file{dir.folder, path.Join(dir.name, entry.Name())}
			switch {
			case !isVisible(entry.Name()):
			case entry.IsDir():
				queue = append(queue, child)
			default:
				built.byBase[entry.Name()] = append(built.byBase[entry.Name()], child)
			}
		}
	}
	return built
}

// entries yields what can be read of a directory, without holding a huge one in memory.
func (f file) entries(yield func(fs.DirEntry) bool) {
	opened, err := f.folder.open(f.name)
	if err != nil {
		return
	}
	defer opened.Close()
	dir, ok := opened.(fs.ReadDirFile)
	for ok && err == nil {
		var batch []fs.DirEntry
		batch, err = dir.ReadDir(entriesPerRead)
		for _, entry := range batch {
			if !yield(entry) {
				return
			}
		}
	}
}
