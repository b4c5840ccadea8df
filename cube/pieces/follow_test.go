package pieces_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
)

func TestAFollowerKeepsUpWithAppendsAndReplacements(t *testing.T) {
	file := &pieces.File{Path: filepath.Join(t.TempDir(), "a.piece")}
	node, follower := piecestest.NewNode(t, "a", 1, 0), &pieces.Follower{Path: file.Path}
	want := func(when string, wantChanged bool, seconds float64) {
		t.Helper()
		changed, err := follower.Poll()
		if got := follower.Piece.Sum(pieces.Time); err != nil || changed != wantChanged || got != seconds {
			t.Fatalf("%s: changed %v, %v s, %v", when, changed, got, err)
		}
	}
	overwrite := func(content []byte) {
		t.Helper()
		if err := os.WriteFile(file.Path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	overwrite(nil)
	want("while it is empty", false, 0)
	node.Spend(0, "main", 1).Write(file)
	want("at first", true, 1)
	want("without news", false, 1)

	node.Spend(0, "main/solve", 2).Write(file)
	all, _ := os.ReadFile(file.Path)
	overwrite(all[:len(all)-20])
	want("with part of a frame", false, 1)
	overwrite(slices.Concat(all[:len(all)-20], make([]byte, 20)))
	want("with a hole, as NFS can show", false, 1)
	overwrite(all)
	want("with the rest", true, 3)

	// The new file is longer than the old, and has its inode.
	for path := "main"; len(path) < 1000; path += "/deeper" {
		node.Spend(0, path+"/step", 0)
	}
	node.Spend(0, "main", 4).Update()
	overwrite(piecestest.Frame(t, &node.Piece, nil))
	want("after it was replaced", true, 7)
}

func TestRecentValuesKeepTheWholeTree(t *testing.T) {
	node := piecestest.NewNode(t, "a", 1, 0).Spend(0, "main/setup", 5).Spend(0, "main/solve", 1)
	node.Processes[0].Traffic = []cube.Flow{{Messages: 2, Bytes: 20}}
	node.Update()
	earlier := new(node.Piece)
	node.Processes[0].Traffic = []cube.Flow{{Messages: 3, Bytes: 27}}
	node.Spend(0, "main/solve", 2).Spend(0, "main/report", 4).Update()

	e := pieces.Run{&node.Piece}.GlimpseSince(pieces.Run{earlier})
	byCall, err := e.ByCall(e.Select(e.Metrics.Whole(e.Metrics.Find("time"))))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := byCall.Numbers(), []float64{0, 0, 2, 4, 6, 0, 2, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !slices.Equal(e.Traffic, []cube.Flow{{Messages: 1, Bytes: 7}}) {
		t.Errorf("the traffic is %v", e.Traffic)
	}
}
