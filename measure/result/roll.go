package result

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cubist/cube/pieces"
)

// A collector that has saved its last leaves a mark beside its piece, whose name has all that tells whether the run is
// over. So each lists one folder, and only the last reads the others' pieces.
const (
	markExtension = ".end"
	markFormat    = "%d-of-%d-killed-%t"
)

// A roll is what the names in a directory's folder of pieces say.
type roll struct {
	pieces      []string // their names
	ended       map[string]bool
	ranks, size int // how many ranks the ended pieces have between them, and how many there should be
	killed      bool
}

func callRoll(dir string) (r roll, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, pieces.Folder))
	r.ended = map[string]bool{}
	for _, entry := range entries {
		name, rest, isPiece := strings.Cut(entry.Name(), pieces.Extension)
		if !isPiece || strings.HasPrefix(name, ".") {
			continue
		}
		var ranks, size int
		var killed bool
		if rest == "" {
			r.pieces = append(r.pieces, name)
		} else if _, err := fmt.Sscanf(rest, "."+markFormat, &ranks, &size, &killed); err == nil {
			r.ended[name], r.ranks, r.size, r.killed = true, r.ranks+ranks, max(r.size, size), r.killed || killed
		}
	}
	return r, err
}

// open returns the pieces that have not ended.
func (r roll) open() []string {
	return slices.DeleteFunc(slices.Clone(r.pieces), func(name string) bool { return r.ended[name] })
}

// mayBeOver is true for every run that is over. Programs that ran one after another can make it true too soon.
func (r roll) mayBeOver() bool { return len(r.open()) == 0 && (r.ranks >= r.size || r.killed) }

// End saves the last state of a piece.
func End(file *pieces.File, piece *pieces.Piece) error {
	if err := file.Rewrite(piece); err != nil {
		return err
	}
	run := pieces.Run{piece}
	mark := fmt.Sprintf(markFormat, run.Ranks()-run.Missing().Len(), run.Ranks(), run.Has(pieces.Killed))
	return os.WriteFile(file.Path+"."+mark+markExtension, nil, 0o666)
}

// OwnPiece returns the path of the piece that this process writes. Its name is that of the host, and the process ID.
func OwnPiece(dir string) string {
	host, _ := os.Hostname()
	return pathOf(dir, fmt.Sprintf("%s-%d", host, os.Getpid()))
}

func pathOf(dir, name string) string { return filepath.Join(dir, pieces.Folder, name+pieces.Extension) }

// writerOf returns the process ID of a piece's collector, if that ran on this host.
func writerOf(name string) (pid string, local bool) {
	host, _ := os.Hostname()
	pid, local = strings.CutPrefix(name, host+"-")
	return pid, local && strings.Trim(pid, "0123456789") == ""
}

func isRemote(name string) bool {
	_, local := writerOf(name)
	return !local
}

// Orphans returns the paths of this host's pieces whose collectors are gone without ending them.
func Orphans(dir string) (paths []string) {
	r, _ := callRoll(dir) // concluding reports a fault
	for _, name := range r.open() {
		if pid, local := writerOf(name); local {
			if _, err := os.Readlink("/proc/" + pid + "/exe"); os.IsNotExist(err) { // a zombie has no program either
				paths = append(paths, pathOf(dir, name))
			}
		}
	}
	return paths
}

// IsApart reports whether a piece's run has ranks on other nodes, none of which writes to this node's directory.
func IsApart(dir string, piece *pieces.Piece) bool {
	r, _ := callRoll(dir)
	return len(pieces.Run{piece}.Missing()) > 0 && r.ranks < r.size && !slices.ContainsFunc(r.pieces, isRemote)
}
