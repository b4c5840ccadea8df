package library

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cubist/cube/pieces"
	"cubist/measure/otf2"
	"cubist/server/catalogue"
	"cubist/server/live"
)

// Watched paths are polled, since network file systems send no events.
const (
	// rescanAfter keeps a burst of requests from walking a parallel file system again and again.
	rescanAfter = 2 * time.Second
	// unaskedAfter is the pause between scans while nobody looks.
	unaskedAfter = 5 * time.Minute
	// restPerScan is how many times as long as a scan took the file system is left alone after it.
	restPerScan = 20
	// fewFolders are searched so quickly that a listing waits for it.
	fewFolders = 200

	findPatience, listPatience = 5 * time.Second, time.Second
)

// watch is the state of the polling. The library's mutex guards it.
type watch struct {
	demo     string // the folder that the demo was unpacked to
	problems []error
	folders  int
	next     time.Time
	running  chan struct{} // closed at the end of the scan; nil between scans
}

// Problems returns what kept paths from being listed in full, and streamed runs from being stored.
func (l *Library) Problems() []error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Concat(l.watch.problems, slices.Collect(maps.Values(l.runs.problems)))
}

// Refresh looks for changes in the watched paths if that is due. It waits for the result only if they are few.
func (l *Library) Refresh() {
	l.mutex.Lock()
	patience := listPatience
	if l.watch.folders > fewFolders {
		patience = 0
	}
	l.mutex.Unlock()
	l.awaitScan(patience)
	l.wantSummaries()
}

func (l *Library) keepWatch() {
	for l.rest(unaskedAfter) {
		l.Refresh()
	}
}

// rest reports false if the library closes meanwhile.
func (l *Library) rest(d time.Duration) bool {
	select {
	case <-l.closing.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// awaitScan starts a scan if one is due, and waits a while for the one that is running.
func (l *Library) awaitScan(patience time.Duration) {
	l.mutex.Lock()
	running := l.watch.running
	if running == nil && len(l.options.Paths) > 0 && !time.Now().Before(l.watch.next) && l.closing.Err() == nil {
		running = make(chan struct{})
		l.watch.running = running
		l.working.Go(func() {
			defer close(running)
			l.scan()
			l.wantSummaries()
		})
	}
	l.mutex.Unlock()
	if running != nil {
		select {
		case <-running:
		case <-time.After(patience):
		}
	}
}

func (l *Library) scan() {
	start := time.Now()
	s := scan{
		await: l.options.Await, allowEmpty: l.options.AllowEmpty,
		skip: l.store.folders(), stopped: func() bool { return l.closing.Err() != nil },
	}
	var problems []error
	for _, path := range l.options.Paths {
		if err := s.path(path); err != nil {
			problems = append(problems, err)
		}
	}
	sighted := map[string]*Experiment{}
	for _, f := range s.finds {
		if e := l.sight(f); e != nil {
			sighted[e.ID] = e
		}
	}
	if !s.stopped() {
		l.reconcile(sighted)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if fmt.Sprint(problems) != fmt.Sprint(l.watch.problems) {
		l.revision++
	}
	l.watch.problems, l.watch.folders, l.watch.running = problems, s.folders, nil
	l.watch.next = time.Now().Add(max(rescanAfter, restPerScan*time.Since(start)))
}

// sight returns what the file system tells of a find, or nil if its files have gone.
func (l *Library) sight(f *find) *Experiment {
	e := &Experiment{
		ID: Identify(f.title(), f.path), Title: f.title(), Origin: Watched, State: pieces.Finished, place: f.dir, listed: true,
	}
	if filepath.Dir(f.path) == l.watch.demo {
		e.ID, e.Origin, e.Tags = demoID(f.title()), Demo, []string{string(Demo)}
	}
	var first fs.FileInfo
	exists := func(name string) bool {
		info, err := os.Stat(filepath.Join(f.dir, name))
		if err != nil {
			return false
		}
		if e.version += fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()); first == nil {
			first, e.Date = info, catalogue.At(info.ModTime())
		}
		if e.Bytes += info.Size(); info.ModTime().Before(e.Date.Time) {
			e.Date = catalogue.At(info.ModTime()) // an analysis comes later than its run
		}
		return true
	}
	if f.Trace != "" && exists(f.Trace) {
		exists(otf2.DefinitionFile(f.Trace))
		e.contents.Trace, e.contents.TraceVersion = f.Trace, digest(e.version)
	}
	if e.contents.Growing = f.Growing; f.Growing {
		exists(".")
		e.contents.Reports = f.Reports
		e.glanced(live.GlanceAt(f.dir))
	} else {
		e.contents.Reports = slices.DeleteFunc(f.Reports, func(name string) bool { return !exists(name) })
		e.version = digest(e.version)
	}
	if e.Origin == Watched && first != nil {
		e.Owner = ownerOf(first)
	}
	if first == nil && !f.Growing {
		return nil
	}
	return e
}

// glanced notes how a run stands. One that goes on keeps its first summary until it stops.
func (e *Experiment) glanced(g live.Glance) {
	if e.State, e.version = g.State, string(g.State); g.State != pieces.Running && g.State != "" {
		e.Date, e.version = catalogue.At(g.Written), digest(g.Written.String())
	}
}

// reconcile lists what was sighted, with what the catalogue knows of it. What is out of sight keeps its record, as it
// may come back with its file system.
func (l *Library) reconcile(sighted map[string]*Experiment) {
	l.changing.Lock()
	defer l.changing.Unlock()
	var changed []Experiment
	for _, e := range l.listed() {
		if e.IsWatched() && sighted[e.ID] == nil {
			gone := *e
			gone.listed = false
			changed = append(changed, gone)
		}
	}
	for id, now := range sighted {
		known := l.get(id)
		if known == nil {
			changed = append(changed, *now)
		} else if !known.listed || known.version != now.version {
			e := *known
			e.place, e.contents, e.version, e.State, e.Owner, e.listed = now.place, now.contents, now.version, now.State, now.Owner, true
			if e.IsSummarized() && !e.contents.Growing {
				e.State = e.Summary.state()
			} else if !e.IsSummarized() {
				e.Date, e.Bytes = now.Date, now.Bytes
			}
			changed = append(changed, e)
		}
	}
	l.put(changed...)
}
