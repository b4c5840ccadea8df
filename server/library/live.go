package library

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"weak"

	"cubist/cube/pieces"
	"cubist/measure/result"
	"cubist/server/live"
)

// maxStreams is how many streamed runs are kept. They are in memory only.
const maxStreams = 32

// ErrFull is the error for a stream that there is no room for.
var ErrFull = errors.New("the server is taking as many runs as it can")

// runs are the experiments that may still be growing.
type runs struct {
	sync.Mutex
	followed map[string]weak.Pointer[live.Run] // by report ID; one that nobody watches is let go
	streamed []*Experiment                     // the oldest first
}

// Stream returns the streamed run with an ID. A new one takes the place of the oldest that is over, if need be.
func (l *Library) Stream(id, title string) (*live.Stream, error) {
	r := &l.runs
	r.Lock()
	defer r.Unlock()
	if known := r.find(id); known != nil {
		return known.stream, nil
	}
	if len(r.streamed) == maxStreams {
		at := slices.IndexFunc(r.streamed, func(e *Experiment) bool { return e.Reports[0].Glance().State != pieces.Running })
		if at < 0 {
			return nil, ErrFull
		}
		r.streamed = slices.Delete(r.streamed, at, at+1)
	}
	e := &Experiment{Title: title, Folder: "streamed"}
	e.Reports = []*Report{{ID: id, Experiment: e, stream: live.NewStream()}}
	r.streamed = append(r.streamed, e)
	return e.Reports[0].stream, nil
}

// Streamed lists the runs that were streamed to the library, the latest first.
func (l *Library) Streamed() []*Experiment {
	l.runs.Lock()
	defer l.runs.Unlock()
	latestFirst := slices.Clone(l.runs.streamed)
	slices.Reverse(latestFirst)
	return latestFirst
}

func (r *runs) streamedAs(id string) *Report {
	r.Lock()
	defer r.Unlock()
	return r.find(id)
}

func (r *runs) find(id string) *Report {
	if at := slices.IndexFunc(r.streamed, func(e *Experiment) bool { return e.Reports[0].ID == id }); at >= 0 {
		return r.streamed[at].Reports[0]
	}
	return nil
}

// of returns the run that a report is, or nil if it has a file by now, or never was one.
func (r *runs) of(report *Report) *live.Run {
	if report.stream != nil {
		return report.stream.Run
	}
	if report.followed == "" || report.isWritten() {
		return nil
	}
	r.Lock()
	defer r.Unlock()
	run := r.followed[report.ID].Value()
	if run == nil {
		if run = live.Follow(report.followed); r.followed == nil {
			r.followed = map[string]weak.Pointer[live.Run]{}
		}
		r.followed[report.ID] = weak.Make(run)
	}
	return run
}

// isWritten lists the directory, because NFS remembers for up to a minute that a name was not found.
func (r *Report) isWritten() bool {
	entries, _ := os.ReadDir(r.followed) // it may not exist yet
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == result.Profile })
}

// MayGrow reports whether the report was being measured when it was listed.
func (r *Report) MayGrow() bool { return r.stream != nil || r.followed != "" }

// Glance tells how the run stands.
func (r *Report) Glance() live.Glance {
	switch {
	case r.stream != nil:
		return r.stream.Glance()
	case r.followed != "" && !r.isWritten():
		return live.GlanceAt(r.followed)
	}
	g := live.Glance{State: pieces.Finished}
	if r.Info != nil {
		g.Written = r.Info.ModTime()
	}
	return g
}
