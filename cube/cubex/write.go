package cubex

import (
	"archive/tar"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"cubist/cube"
	"cubist/cube/cells"
)

// An Expecter is a writer that wants to know how many bytes are to come, to show progress or to reserve space.
type Expecter interface{ Expect(bytes int64) }

// A member is a file of the archive. Its size has to be known before its content.
type member struct {
	name  string
	size  int64
	write func(io.Writer) error
}

// Write streams an experiment as a profile that CubeLib and pycubexr open. It holds a few megabytes of values at a
// time, and produces them on all cores. Derived metrics are written as their expressions.
func Write(w io.Writer, e *cube.Experiment) error {
	members, err := plan(withGhostsLast(e))
	if err != nil {
		return err
	}
	if expecter, ok := w.(Expecter); ok {
		total := int64(2 * blockSize)
		for _, m := range members {
			total += blockSize + (m.size+blockSize-1)/blockSize*blockSize
		}
		expecter.Expect(total)
	}
	archive := tar.NewWriter(w)
	for _, m := range members {
		// With the format left open, only a member of 8 GiB or more gets an extended header: the one CubeLib knows.
		if err := archive.WriteHeader(&tar.Header{Name: m.name, Size: m.size, Mode: 0o644}); err != nil {
			return err
		}
		if err := m.write(archive); err != nil {
			return err
		}
	}
	return archive.Close()
}

// withGhostsLast moves the roots that are ghosts to the end. cube_dump crashes on a visible metric that follows one.
func withGhostsLast(e *cube.Experiment) *cube.Experiment {
	var list []*cube.Metric
	var parents []cube.ID
	for _, ghosts := range []bool{false, true} {
		for root := cube.ID(0); root < e.Metrics.Len(); root = e.Metrics.End[root] {
			if e.Metrics.List[root].Ghost != ghosts {
				continue
			}
			shift, end := cube.ID(len(list))-root, e.Metrics.End[root]
			list, parents = append(list, e.Metrics.List[root:end]...), append(parents, cube.None)
			for _, parent := range e.Metrics.Parent[root+1 : end] {
				parents = append(parents, parent+shift)
			}
		}
	}
	moved := new(*e)
	moved.Metrics = cube.Metrics{Tree: cube.NewTree(parents), List: list}
	return moved
}

func plan(e *cube.Experiment) (members []member, err error) {
	if e.Spec != "" {
		members = append(members, textMember(specName, []byte(e.Spec)))
	}
	if len(e.Traffic) > 0 {
		members = append(members, textMember(trafficName, formatTraffic(e.Traffic)))
	}
	tree, values := attachTasks(&e.Calls), make([]*cube.Stored, len(e.Metrics.List))
	for id, m := range e.Metrics.List {
		if m.Type.Derived() || m.Void {
			continue
		}
		if values[id], err = cells.Tabulate(e, m); err != nil {
			return nil, err
		} else if len(values[id].RowCall) == 0 {
			continue
		}
		name := fmt.Sprint(id)
		if m.Ghost {
			name = "ghost_" + name
		}
		index, rows := indexOf(values[id], tree)
		data, err := dataOf(name+".data", values[id], rows)
		if err != nil {
			return nil, fmt.Errorf("metric %.80q: %w", m.Name, err)
		}
		members = append(members, data, memberOf(name+".index", index))
	}
	anchor := member{name: anchorName}
	anchor.size, _ = writeAnchor(io.Discard, e, tree, values)
	anchor.write = func(w io.Writer) error {
		_, err := writeAnchor(w, e, tree, values)
		return err
	}
	return append(members, anchor), nil
}

// textMember never fills its last block, because CubeLib would lose the next member. Indexes and rows never do either.
func textMember(name string, text []byte) member {
	if len(text)%blockSize == 0 {
		text = append(text, '\n')
	}
	return memberOf(name, text)
}

func memberOf(name string, content []byte) member {
	return member{name, int64(len(content)), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}}
}

// indexOf returns a metric's index, and the rows of its tables in the order that the index lists them.
func indexOf(s *cube.Stored, tree *fileTree) (index []byte, rows []int32) {
	order := binary.NativeEndian
	index = append(order.AppendUint32([]byte(indexMark), 1), 0, 0, sparseIndex)
	index = order.AppendUint32(index, uint32(len(s.RowCall)))
	walk := tree.call
	if s.Inclusive {
		walk = inclusiveWalk(&tree.Tree)
		for i, position := range walk {
			walk[i] = tree.call[position]
		}
	}
	rowOf := s.RowOf()
	for number, call := range walk {
		if row := rowOf[call]; row != cube.None {
			index, rows = order.AppendUint32(index, uint32(number)), append(rows, row)
		}
	}
	return index, rows
}

// A fileTree is the call tree as a file has it, with each task tree below a root.
type fileTree struct {
	cube.Tree
	call []cube.ID // the experiment's call path at each position
}

// attachTasks undoes [detachTasks]. Task trees that were never attached go last.
func attachTasks(calls *cube.Calls) *fileTree {
	call, position := make([]cube.ID, calls.Len()), calls.Position
	if position == nil {
		position = make([]int32, calls.Len())
		for i := range position {
			position[i] = int32(i)
		}
	}
	for id, at := range position {
		call[at] = cube.ID(id)
	}
	parent, root := slices.Clone(calls.Parent), cube.None
	for at, id := range call {
		switch {
		case calls.Parent[id] != cube.None:
			parent[at] = position[calls.Parent[id]]
		case id >= calls.Tasks:
			parent[at] = root
		default:
			parent[at], root = cube.None, cube.ID(at)
		}
	}
	return &fileTree{cube.NewTree(parent), call}
}
