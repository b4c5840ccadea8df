package algebra

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

// A fileMatch finds out which source files of two builds are the same.
type fileMatch struct {
	known  map[string]bool   // true once it is taken
	same   map[string]string // incoming file to known file
	dirs   map[string]string // the same for the folders that hold those files
	moves  map[string]string // and for what is left of their paths without the end that they share
	byTail map[string]*tailOwners
}

// tailOwners counts the files of each build whose paths end alike.
type tailOwners struct {
	known, incoming int
	file            string // a known one
}

// matchFiles returns the known name of each incoming file that has one. Files are the same if
//  1. their paths are, or
//  2. their paths end in a way that no other file of either build does, or
//  3. they moved as files found that way did.
func matchFiles(known, incoming []string) map[string]string {
	m := &fileMatch{
		known: map[string]bool{}, same: map[string]string{}, dirs: map[string]string{}, moves: map[string]string{},
		byTail: map[string]*tailOwners{},
	}
	for _, file := range known {
		m.known[file] = false
	}
	for file := range maps.Keys(m.known) {
		for tail := range tails(file) {
			m.owners(tail).known++
			m.owners(tail).file = file
		}
	}
	// Short paths go first, since their folders say where the deeper files belong.
	incoming = slices.Compact(slices.SortedFunc(slices.Values(incoming), func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
	}))
	for _, file := range incoming {
		for tail := range tails(file) {
			m.owners(tail).incoming++
		}
		m.take(file, file)
	}
	for _, file := range incoming {
		m.takeByTail(file)
	}
	for _, file := range incoming {
		for tail := range tails(file) {
			if to, ok := m.moves[strings.TrimSuffix(file, tail)]; ok {
				m.take(file, to+tail)
			}
		}
	}
	return m.same
}

// tails yields a path, and then what is left of it without each further folder.
func tails(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for tail, more := file, true; more && tail != "" && yield(tail); {
			_, tail, more = strings.Cut(tail, "/")
		}
	}
}

func (m *fileMatch) owners(tail string) *tailOwners {
	if m.byTail[tail] == nil {
		m.byTail[tail] = &tailOwners{}
	}
	return m.byTail[tail]
}

func (m *fileMatch) take(file, known string) bool {
	if taken, exists := m.known[known]; taken || !exists || m.same[file] != "" {
		return false
	}
	dir, _ := path.Split(file)
	knownDir, _ := path.Split(known)
	m.known[known], m.same[file], m.dirs[dir] = true, known, knownDir
	return true
}

func (m *fileMatch) takeByTail(file string) {
	for tail := range tails(file) {
		owners := m.byTail[tail]
		if owners.known != 1 || owners.incoming != 1 || !strings.Contains(tail, "/") && m.elsewhere(file, owners.file) {
			continue
		}
		if m.take(file, owners.file) {
			m.moves[strings.TrimSuffix(file, tail)] = strings.TrimSuffix(owners.file, tail)
		}
		return
	}
}

// elsewhere reports whether two files lie at different places in one source tree.
func (m *fileMatch) elsewhere(file, known string) bool {
	for tail := range tails(file) {
		dir := strings.TrimSuffix(file, tail)
		if knownDir := m.dirs[dir]; dir != "" && knownDir != "" && strings.HasPrefix(known, knownDir) {
			return known != knownDir+tail
		}
	}
	return false
}
