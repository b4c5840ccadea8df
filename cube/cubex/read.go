// Package cubex reads and writes CUBE profiles.
//
// A .cubex file is a tar archive. Its anchor.xml defines the three trees, and two members for each metric hold an index
// and the rows of values. The reader checks everything but the values themselves, which it maps and does not touch.
// It also reads CUBE3, the older format, which is an anchor alone with the values as text.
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
	"cubist/cube/internal/packed"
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
	content, err := packed.Unpack(content)
	if err != nil {
		return nil, err
	}
	var a *anchor
	var files map[string][]byte
	if isHeader(content) {
		a, files, err = readArchive(content)
	} else {
		a, err = readDocument(content)
	}
	if err != nil {
		return nil, err
	}
	if err := a.attachValues(name, files); err != nil {
		return nil, err
	}
	if err := expandClusters(a.Experiment); err != nil {
		return nil, fmt.Errorf("clustered iterations: %w", err)
	}
	restoreTypes(&a.System)
	detachTasks(a.Experiment)
	skipUnvisited(a.Experiment)
	return a.Experiment, nil
}

func readArchive(content []byte) (a *anchor, files map[string][]byte, err error) {
	if files, err = members(content); err != nil {
		return nil, nil, err
	}
	text, ok := files[anchorName]
	if !ok {
		return nil, nil, errors.New("the archive has no " + anchorName + ", so it is unfinished or not a CUBE profile")
	}
	if text, err = packed.Unpack(text); err == nil {
		a, err = parseAnchor(text)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", anchorName, err)
	}
	a.Spec = string(files[specName])
	a.Traffic, err = parseTraffic(files[trafficName])
	return a, files, err
}

// readDocument reads CUBE3, which is an anchor that holds its values.
func readDocument(content []byte) (*anchor, error) {
	switch start := content[:min(len(content), blockSize)]; {
	case bytes.Contains(start, []byte(`<cube version="4`)) && !bytes.Contains(content, []byte("<severity")):
		return nil, errors.New("this is only the anchor of a profile, without values; name the .cubex file")
	case bytes.Contains(start, []byte("<cube ")):
		return parseAnchor(content)
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return nil, errors.New("this is a Git LFS pointer, not the profile; run git lfs pull")
	case len(start) > 2 && bytes.HasPrefix(start[2:], []byte("OTF2\x00")):
		return nil, errors.New("this is an OTF2 trace, not a profile; name the profile.cubex or scout.cubex of its run")
	case len(start) < blockSize:
		return nil, fmt.Errorf("with only %d bytes, the file is cut off or not a profile", len(content))
	}
	return nil, errors.New("this is not a CUBE or TAU profile")
}

func (a *anchor) attachValues(name string, files map[string][]byte) error {
	inclusive := sync.OnceValue(func() []cube.ID { return inclusiveWalk(&a.Calls.Tree) })
	named, used := map[string]bool{}, map[string]bool{}
	for i, m := range a.Metrics.List {
		if named[m.Name] {
			return fmt.Errorf("%s: two metrics are named %.80q", anchorName, m.Name)
		}
		named[m.Name] = true
		if member := a.stores[i].member(m); files[member+".data"] != nil && !m.Type.Derived() {
			if used[member] {
				return fmt.Errorf("%s: two metrics have the id %.20q", anchorName, a.stores[i].id)
			}
			used[member] = true
		}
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
	index, hasIndex := files[s.member(m)+".index"]
	data, hasData := files[s.member(m)+".data"]
	locations, inclusive := len(a.System.Locations), m.Type == cube.Inclusive
	if s.matrix != nil {
		stored := s.matrix.Stored(&a.Calls, locations)
		stored.Inclusive = inclusive
		return stored, nil
	}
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
	return &cube.Stored{Calls: &a.Calls, Kind: l.kind, Inclusive: inclusive, RowCall: rowCall, Fields: fields}, err
}

// member returns the name of a metric's members, without their extensions. Ghosts have ids of their own.
func (s store) member(m *cube.Metric) string {
	if m.Ghost {
		return "ghost_" + s.id
	}
	return s.id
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
