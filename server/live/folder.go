package live

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"cubist/cube/pieces"
)

// A folder is the source of a run that writes to a directory. It polls, since network file systems send no events.
type folder struct {
	dir       string
	followers map[string]*pieces.Follower // by path
	latest    map[string]*pieces.Piece
}

// Follow returns the run in an experiment directory, which need not exist yet.
func Follow(dir string) *Run { return &Run{source: &folder{dir: dir}} }

// poll keeps what it has of a piece that cannot be read, since the next try may succeed.
func (f *folder) poll() (map[string]*pieces.Piece, error) {
	paths, fault := pieces.Paths(f.dir)
	if fault != nil && !errors.Is(fault, fs.ErrNotExist) {
		return maps.Clone(f.latest), fault
	}
	followers, states := map[string]*pieces.Follower{}, make([]*pieces.Piece, len(paths))
	var reading errgroup.Group
	reading.SetLimit(pieces.Readers)
	for i, path := range paths {
		follower := cmp.Or(f.followers[path], &pieces.Follower{Path: path})
		followers[path], states[i] = follower, f.latest[path]
		reading.Go(func() error {
			changed, err := follower.Poll()
			if changed {
				states[i] = new(follower.Piece)
			}
			return err
		})
	}
	fault = reading.Wait()
	latest := map[string]*pieces.Piece{}
	for i, path := range paths {
		if states[i] != nil {
			latest[path] = states[i]
		}
	}
	f.followers, f.latest = followers, latest
	return latest, fault
}

func (*folder) interval(pace pieces.Pace) time.Duration { return pace.Save }

// A Glance is what can be told of a run without assembling it.
type Glance struct {
	State   pieces.State // "" before its start
	Written time.Time
}

// GlanceAt looks at a directory that has no profile yet, and reads none of its pieces.
func GlanceAt(dir string) (g Glance) {
	paths, _ := pieces.Paths(dir) // opening the run reports a fault
	for _, path := range paths {
		file, err := os.Open(path) // NFS would answer a stat from its cache
		if err != nil {
			continue
		}
		if info, err := file.Stat(); err == nil && info.ModTime().After(g.Written) {
			g.State, g.Written = pieces.Killed, info.ModTime()
		}
		_ = file.Close()
	}
	// The nodes of a large run save seldom, but not all at one moment.
	if time.Since(g.Written) < leastSilence {
		g.State = pieces.Running
	}
	return g
}
