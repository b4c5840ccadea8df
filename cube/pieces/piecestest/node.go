// Package piecestest makes up pieces for tests.
package piecestest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"cubist/cube"
	"cubist/cube/pieces"
)

// A Node plays the collector of some ranks, each with one thread.
type Node struct {
	Piece     pieces.Piece
	Processes []pieces.Process

	t       testing.TB
	calls   map[string]cube.ID
	regions []string
	pending pieces.Update
}

// NewNode starts some ranks of a run of a size.
func NewNode(t testing.TB, host string, size int, ranks ...int) *Node {
	n := &Node{t: t, calls: map[string]cube.ID{"": cube.None}}
	n.pending.Metrics = pieces.Basic
	for _, rank := range ranks {
		n.Processes = append(n.Processes, pieces.Process{
			Host: host, State: pieces.Running, Rank: rank, Ranks: size, MPI: true,
			Threads: []pieces.Thread{{Name: "Master thread", At: cube.None}},
		})
	}
	return n
}

func (n *Node) call(path string) cube.ID {
	if id, known := n.calls[path]; known {
		return id
	}
	slash := strings.LastIndex(path, "/")
	parent, name := n.call(path[:max(0, slash)]), path[slash+1:]
	if !slices.Contains(n.regions, name) {
		n.regions, n.pending.Regions = append(n.regions, name), append(n.pending.Regions, cube.Region{Name: name})
	}
	n.pending.Calls = append(n.pending.Calls, pieces.Call{Parent: parent, Region: cube.ID(slices.Index(n.regions, name))})
	id := cube.ID(len(n.calls) - 1)
	n.calls[path] = id
	return id
}

// Spend adds exclusive time to a call path such as "main/solve", and leaves the process there. It may do so once for
// each path between two updates.
func (n *Node) Spend(process int32, path string, seconds float64) *Node {
	cell := pieces.Cell{Process: process, Metric: pieces.Time, Call: n.call(path)}
	n.pending.Changes = append(n.pending.Changes, pieces.Change{Cell: cell, Value: n.Piece.Value(cell) + seconds})
	n.Processes[process].Seconds += seconds
	n.Processes[process].Threads = []pieces.Thread{{Name: "Master thread", At: cell.Call}}
	return n
}

// End puts all processes in a state.
func (n *Node) End(state pieces.State) *Node {
	for i := range n.Processes {
		n.Processes[i].State = state
	}
	return n
}

// Update applies what has happened since the last one to the piece, and returns it.
func (n *Node) Update() *pieces.Update {
	n.t.Helper()
	u := n.pending
	u.Time, u.Processes, n.pending = time.Now(), slices.Clone(n.Processes), pieces.Update{}
	if err := n.Piece.Apply(&u); err != nil {
		n.t.Fatal(err)
	}
	return &u
}

// Write adds an update to a file.
func (n *Node) Write(file *pieces.File) {
	n.t.Helper()
	n.Update()
	if err := file.Write(&n.Piece); err != nil {
		n.t.Fatal(err)
	}
}

// Frame returns the frame that leads to a piece from an earlier state, or from nothing.
func Frame(t testing.TB, piece, earlier *pieces.Piece) (frame []byte) {
	t.Helper()
	if err := piece.Frame(earlier, func(lent []byte) error { frame = slices.Clone(lent); return nil }); err != nil {
		t.Fatal(err)
	}
	return frame
}
