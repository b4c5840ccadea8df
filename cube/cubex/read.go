// Package cubex reads and writes CUBE profiles.
//
// A .cubex file is a tar archive. Its anchor.xml defines the three trees, and two members for each metric hold an index
// and the rows of values. The reader checks everything but the values themselves, which it maps and does not touch.
package cubex

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"

	"cubist/arrow"
	"cubist/cube"
)

const anchorName, specName = "anchor.xml", "remapping.spec"

type mapping struct{ mmap.MMap }

func (m *mapping) Close() error { return m.Unmap() }

// Open maps a profile into memory. The metrics that the file derives by expressions are left without values.
func Open(path string) (*cube.Experiment, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		return nil, fmt.Errorf("%s: the file is empty", path)
	}
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot map the file: %w", path, err)
	}
	e, err := Read(path, mapped)
	if err != nil {
		return nil, errors.Join(err, mapped.Unmap())
	}
	e.Storage = &mapping{mapped}
	return e, nil
}

// Read is [Open] for a profile in memory, which the experiment goes on using. Errors start with the name.
func Read(name string, content []byte) (e *cube.Experiment, err error) {
	err = arrow.Guard(func() error {
		e, err = read(name, content)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return e, nil
}

func read(name string, content []byte) (*cube.Experiment, error) {
	content, err := gunzip(content)
	if err != nil {
		return nil, err
	}
	if !isHeader(content) {
		return nil, notAnArchive(content)
	}
	files, err := members(content)
	if err != nil {
		return nil, err
	}
	text, ok := files[anchorName]
	if !ok {
		return nil, errors.New("the archive has no " + anchorName + ", so it is unfinished or not a CUBE profile")
	}
	if text, err = gunzip(text); err != nil {
		return nil, fmt.Errorf("%s: %w", anchorName, err)
	}
	a, err := parseAnchor(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", anchorName, err)
	}
	a.Spec = string(files[specName])
	if err := a.attachValues(name, files); err != nil {
		return nil, err
	}
	if err := expandClusters(a.Experiment); err != nil {
		return nil, fmt.Errorf("clustered iterations: %w", err)
	}
	detachTasks(a.Experiment)
	skipUnvisited(a.Experiment)
	return a.Experiment, nil
}

func notAnArchive(content []byte) error {
	switch {
	case bytes.HasPrefix(content, []byte("version https://git-lfs")):
		return errors.New("this is a Git LFS pointer, not the profile; run git lfs pull")
	case len(content) < blockSize:
		return fmt.Errorf("with only %d bytes, the file is cut off or not a CUBE profile", len(content))
	}
	return errors.New("this is not a CUBE profile, which is a tar archive")
}

func (a *anchor) attachValues(name string, files map[string][]byte) error {
	inclusive := sync.OnceValue(func() []cube.ID { return inclusiveWalk(&a.Calls.Tree) })
	named := map[string]bool{}
	for i, m := range a.Metrics.List {
		if named[m.Name] {
			return fmt.Errorf("%s: two metrics are named %.80q", anchorName, m.Name)
		}
		named[m.Name] = true
		var walk func() []cube.ID
		if m.Type == cube.Inclusive {
			walk = inclusive
		} else if a.stores[i].simple {
			walk = func() []cube.ID { return definitionWalk(&a.Calls) }
		}
		stored, err := a.stored(m, a.stores[i], files, walk)
		if err != nil {
			return fmt.Errorf("metric %.80q: %w", m.Name, err)
		}
		stored.Origin = fmt.Sprintf("%s: metric %.80q", name, m.Name)
		if m.Kind = stored.Kind; !m.Type.Derived() {
			m.Values = stored
		}
	}
	return nil
}

func (a *anchor) stored(m *cube.Metric, s store, files map[string][]byte, walk func() []cube.ID) (*cube.Stored, error) {
	l, err := layoutOf(s.dtype)
	if err != nil {
		return nil, err
	}
	member := s.id
	if _, ok := files["ghost_"+s.id+".data"]; ok && m.Ghost {
		member = "ghost_" + s.id
	}
	index, hasIndex := files[member+".index"]
	data, hasData := files[member+".data"]
	locations := len(a.System.Locations)
	if !hasIndex || !hasData || m.Void || m.Type.Derived() {
		return cube.Zeros(&a.Calls, l.kind, locations), nil
	}
	r, err := readRows(index, data, int(a.Calls.Len()), l.bytes*locations)
	if err != nil {
		return nil, err
	}
	fields, err := l.tables(r, locations)
	rowCall := r.numbers
	if walk != nil {
		calls := walk()
		for row, number := range rowCall {
			rowCall[row] = calls[number]
		}
	}
	inclusive := m.Type == cube.Inclusive
	return &cube.Stored{Calls: &a.Calls, Kind: l.kind, Inclusive: inclusive, RowCall: rowCall, Fields: fields}, err
}

// storedValues returns the values of the metrics that are not derived.
func storedValues(e *cube.Experiment) (all []*cube.Stored) {
	for _, m := range e.Metrics.List {
		if stored, ok := m.Values.(*cube.Stored); ok {
			all = append(all, stored)
		}
	}
	return all
}
