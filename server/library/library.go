// Package library knows which experiments a server shows, stores those that are sent to it, and keeps open those that
// are in use.
//
// Each change is written to the catalogue first. Requests are answered from a copy in memory, so that none waits for a
// network file system, and listing opens no profile.
package library

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"weak"

	"cubist/server/catalogue"
	"cubist/server/live"
)

// ErrUnknown is the error for an ID that no report has.
var ErrUnknown = errors.New("this server has no such experiment")

// Options say what a library shows besides what its catalogue stores, and what it accepts.
type Options struct {
	// Paths are profiles, traces, experiment directories and folders of them. They are watched, and never changed.
	Paths []string
	// Await takes a path that holds nothing to show for the directory of a run that is yet to start.
	Await bool
	// AllowEmpty accepts a folder that holds no experiment yet, as the archive of a new team does.
	AllowEmpty bool
	// Demo has experiment directories to show if there is nothing else. DemoFirst names the one to start on.
	Demo      fs.FS
	DemoFirst string
	// MaxUpload is the most bytes that one upload may have, packed or unpacked. Zero means [DefaultMaxUpload].
	MaxUpload int64
	// Memory is all that the process may have, in bytes. Zero means plenty.
	Memory int64
}

// A Library is safe for concurrent use.
type Library struct {
	db      *catalogue.DB
	options Options
	store   *store

	changing  sync.Mutex // held from reading an experiment to putting its successor, across writes to the catalogue
	uncertain bool       // the catalogue may have a change that the copy in memory lacks
	purgers   []func(q catalogue.Queries, id string) error

	mutex    sync.Mutex
	known    map[string]*Experiment // by ID, also those whose files are out of sight
	sorted   []*Experiment          // nil after a change
	revision int64
	alarms   map[*func()][]string // what to call when an experiment with one of the IDs goes to the trash

	watch watch
	runs  runs
	shelf shelf

	unsummarized chan struct{} // signals that there may be some
	closing      context.Context
	stop         context.CancelFunc
	working      sync.WaitGroup
}

// Open reads the catalogue and searches the paths. It fails on a path that holds no experiment.
func Open(db *catalogue.DB, options Options) (*Library, error) {
	options.MaxUpload = cmp.Or(options.MaxUpload, DefaultMaxUpload)
	l := &Library{
		db: db, options: options, store: newStore(db.Dir()), known: map[string]*Experiment{},
		revision: time.Now().UnixMicro(), unsummarized: make(chan struct{}, 1),
		alarms: map[*func()][]string{}, shelf: shelf{heapLimit: min(heapLimit, cmp.Or(uint64(options.Memory)/4, heapLimit))},
		runs: runs{followed: map[string]weak.Pointer[live.Run]{}, problems: map[string]error{}},
	}
	l.closing, l.stop = context.WithCancel(context.Background())
	if err := l.open(); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	if len(l.All()) > 1 { // the page of an only experiment should have the cores to itself
		l.wantSummaries()
	}
	db.WhenBack(l.reread)
	l.working.Go(l.keepWatch)
	l.working.Go(l.keepSummarizing)
	l.working.Go(l.keepStreams)
	return l, nil
}

func (l *Library) open() error {
	records, err := readRecords(l.db.Queries)
	if err != nil {
		return err
	}
	l.put(records...)
	if err := l.store.recover(l.isStored); err != nil {
		return err
	}
	l.resumeStreams()
	if l.options.Demo != nil && len(l.options.Paths) == 0 && len(l.listed()) == 0 {
		if l.watch.demo, err = l.store.unpackDemo(l.options.Demo); err != nil {
			return err
		}
		l.options.Paths = []string{l.watch.demo}
	}
	l.scan()
	for _, problem := range l.Problems() {
		if !errors.Is(problem, errTooMany) {
			return problem
		}
	}
	return nil
}

// Close stores what has been streamed, and ends the work in the background. Its error names the runs that it could not store.
func (l *Library) Close() error {
	l.mutex.Lock()
	l.stop()
	l.mutex.Unlock()
	l.working.Wait()
	l.storeStreams(true)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	unstored := errors.Join(slices.Collect(maps.Values(l.runs.problems))...)
	return errors.Join(unstored, os.RemoveAll(l.watch.demo), l.store.close())
}

// put lists experiments in place of their predecessors.
func (l *Library) put(experiments ...Experiment) {
	if len(experiments) == 0 {
		return
	}
	for i := range experiments {
		l.complete(&experiments[i])
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, e := range experiments {
		l.known[e.ID] = e.linked()
	}
	l.sorted = nil
	l.revision++
	l.ring()
}

// WhenTrashed calls a function, in a goroutine of its own, once the experiment of any of some reports is in the trash.
func (l *Library) WhenTrashed(reportIDs []string, call func()) (stop func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.alarms[&call] = reportIDs
	l.ring()
	return func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		delete(l.alarms, &call)
	}
}

// ring sets off the alarms that are due. The caller holds the mutex.
func (l *Library) ring() {
	isTrashed := func(reportID string) bool {
		e := l.known[ExperimentID(reportID)]
		return e != nil && e.InTrash()
	}
	for call, ids := range l.alarms {
		if slices.ContainsFunc(ids, isTrashed) {
			delete(l.alarms, call)
			go (*call)()
		}
	}
}

func (l *Library) forget(ids ...string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, id := range ids {
		delete(l.known, id)
	}
	l.sorted = nil
	l.revision++
}

// get returns nil for an ID that the library has never seen.
func (l *Library) get(id string) *Experiment {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.known[id]
}

// listed returns what can be shown, the trash included, the latest first. The caller must not change the slice.
func (l *Library) listed() []*Experiment {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.sorted == nil {
		l.sorted = slices.DeleteFunc(slices.Collect(maps.Values(l.known)), func(e *Experiment) bool { return !e.listed })
		slices.SortFunc(l.sorted, func(a, b *Experiment) int {
			if order := b.Date.Compare(a.Date.Time); order != 0 {
				return order
			}
			return strings.Compare(a.ID, b.ID)
		})
	}
	return l.sorted
}

// All returns the experiments outside the trash, the latest first, without touching the disk.
func (l *Library) All() []*Experiment {
	return slices.DeleteFunc(slices.Clone(l.listed()), (*Experiment).InTrash)
}

// Revision changes whenever a listing may have, also across a restart.
func (l *Library) Revision() int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.revision
}

// ShowsDemo reports whether the demo is listed, for want of anything else.
func (l *Library) ShowsDemo() bool { return l.watch.demo != "" }

// Start returns the report to open first: that of the demo, or of the only experiment in the paths. Otherwise it
// returns nil, and the list is the place to start.
func (l *Library) Start() *Report {
	watched := slices.DeleteFunc(l.All(), func(e *Experiment) bool {
		return e.Origin != Watched && (e.Origin != Demo || e.ID != demoID(l.options.DemoFirst))
	})
	if len(watched) != 1 {
		return nil
	}
	return watched[0].Reports[0]
}

// Experiment returns the experiment that has an ID, or that a report with the ID is of. It may be in the trash.
func (l *Library) Experiment(id string) (*Experiment, error) {
	id = ExperimentID(id)
	e := l.get(id)
	if e == nil || !e.listed {
		l.awaitScan(findPatience)
		e = l.get(id)
	}
	if e == nil || !e.listed {
		return nil, ErrUnknown
	}
	return e, nil
}

// Find returns the report with an ID. An experiment's ID stands for its measured profile, or else its first report.
func (l *Library) Find(id string) (*Report, error) {
	e, err := l.Experiment(id)
	if err != nil || e.InTrash() {
		return nil, ErrUnknown
	}
	if at := slices.IndexFunc(e.Reports, func(r *Report) bool { return r.ID == id }); at >= 0 {
		return e.Reports[at], nil
	}
	if id == e.ID {
		return e.Reports[0], nil
	}
	if id == e.ID+analysisSuffix { // links and notes outlast an analysis that is put beside the trace
		return l.Find(e.ID + "." + analysed)
	}
	return nil, ErrUnknown
}
