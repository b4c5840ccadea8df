package result

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"cubist/cube/load"
	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
	"cubist/measure/settings"
)

// startNodes returns a run with one rank on each of some other hosts, and a function that ends a node.
func startNodes(t *testing.T, nodes int) (s settings.Settings, end func(node int) *pieces.Piece) {
	dir, err := Claim(filepath.Join(t.TempDir(), "out"), "mark")
	if err != nil {
		t.Fatal(err)
	}
	all, files := make([]*piecestest.Node, nodes), make([]*pieces.File, nodes)
	for i := range all {
		all[i], files[i] = piecestest.NewNode(t, fmt.Sprint("far", i), nodes, i), &pieces.File{Path: pathOf(dir, fmt.Sprint("far", i, "-1"))}
		all[i].Spend(0, "main", 1).Write(files[i])
	}
	return settings.Settings{Dir: dir, Shown: dir}, func(i int) *pieces.Piece {
		all[i].End(pieces.Finished).Update()
		if err := End(files[i], &all[i].Piece); err != nil {
			t.Error(err)
		}
		return &all[i].Piece
	}
}

func gapsOf(t *testing.T, s settings.Settings) string {
	e, err := load.Open(filepath.Join(s.Dir, Profile))
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	return e.Attrs.Get(pieces.IncompleteKey)
}

func TestOfNodesThatEndTogetherOneConcludes(t *testing.T) {
	s, end := startNodes(t, 16)
	var ending sync.WaitGroup
	var said [16]strings.Builder
	for node := range said {
		ending.Go(func() {
			if err := Conclude(s, end(node), &said[node]); err != nil {
				t.Error(err)
			}
		})
	}
	ending.Wait()
	all := ""
	for node := range said {
		all += said[node].String()
	}
	if strings.Count(all, "cubist:") != 1 || !strings.Contains(all, "measured 16 processes") || gapsOf(t, s) != "" {
		t.Error(all)
	}
}

func TestANodeThatEndsEarlyReadsNoOtherPiece(t *testing.T) {
	s, end := startNodes(t, 2)
	if err := os.WriteFile(pathOf(s.Dir, "far1-1"), []byte("unreadable"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Conclude(s, end(0), nil); err != nil {
		t.Error(err)
	}
}

func TestTheLauncherConcludesWithoutANodeThatHasDied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, end := startNodes(t, 2)
		end(0)
		var said strings.Builder
		Report(s, true, &said)
		if gaps := gapsOf(t, s); !strings.HasSuffix(gaps, "rank 1 on far1)") || !strings.Contains(said.String(), gaps) {
			t.Errorf("the profile says %q, and the summary:\n%s", gaps, &said)
		}
	})
}
