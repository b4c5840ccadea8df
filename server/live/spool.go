package live

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"cubist/cube/output"
	"cubist/cube/pieces"
)

// labelFile says whose a spool is. It is there while the spool has anything that the stored profile may lack.
const labelFile = ".unstored"

// A spool keeps on disk the pieces that nobody would send to a restarted server: those of nodes that have ended, died
// or been cut off. It is a second copy of what is in memory, so a failure to write it stops nothing.
type spool struct {
	mutex sync.Mutex
	dir   string               // "" if there is none
	saved map[string]time.Time // of the state in each file

	label    string
	labelled bool
}

// Unstored returns the label that a server has left with pieces that it did not get to store, or "".
func Unstored(dir string) string {
	label, _ := os.ReadFile(filepath.Join(dir, labelFile)) // as a rule there is none
	return string(label)
}

// open returns what can be read of the pieces in a folder.
func (s *spool) open(dir string) map[string]*pieces.Piece {
	s.dir, s.saved = dir, map[string]time.Time{}
	found := map[string]*pieces.Piece{}
	entries, _ := os.ReadDir(dir) // as a rule there is none
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") {
			if piece, err := pieces.ReadFile(filepath.Join(dir, name)); err == nil {
				found[name], s.saved[name] = piece, piece.Time
			}
		}
	}
	return found
}

func (s *spool) save(name string, piece *pieces.Piece) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.dir == "" || !piece.Time.After(s.saved[name]) {
		return
	}
	if !s.labelled {
		s.labelled = os.MkdirAll(s.dir, 0o700) == nil && output.ReplaceWith(filepath.Join(s.dir, labelFile), []byte(s.label)) == nil
	}
	if file := (pieces.File{Path: filepath.Join(s.dir, name)}); file.Rewrite(piece) == nil {
		s.saved[name] = piece.Time
	}
}

// Spool saves the pieces that are stale, or all, for the next server.
func (s *Stream) Spool(all bool) {
	latest, _ := s.latest()
	for name, piece := range latest {
		if all || (heard{at: piece.Time, interval: piece.Pace().Send}).silentFor(leastStale, time.Now()) {
			s.spool.save(name, piece)
		}
	}
}

// Stored notes that the run has been stored as it stood at a glance.
func (s *Stream) Stored(g Glance) {
	s.spool.mutex.Lock()
	defer s.spool.mutex.Unlock()
	s.mutex.Lock()
	s.unstored = s.unstored && !s.written.Equal(g.Written)
	unstored := s.unstored
	s.mutex.Unlock()
	if !unstored && s.spool.dir != "" {
		_ = os.Remove(filepath.Join(s.spool.dir, labelFile)) // or else the next server stores the same again
		s.spool.labelled = false
	}
}

// DropSpool removes what was saved for the next server, and saves no more.
func (s *Stream) DropSpool() {
	s.spool.mutex.Lock()
	defer s.spool.mutex.Unlock()
	_ = os.RemoveAll(s.spool.dir) // it only takes room
	s.spool.dir = ""
}
