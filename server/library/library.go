// Package library knows which experiments a server shows, and keeps those open that are in use.
package library

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"
	"time"

	"cubist/cube"
	"cubist/server/live"
)

// ErrUnknown is the error for an ID that no report has.
var ErrUnknown = errors.New("this server has no such experiment")

// rescanAfter keeps a burst of requests from walking a parallel file system again and again.
const rescanAfter = 2 * time.Second

// An Experiment is one run, with its reports. The one to start on comes first.
type Experiment struct {
	Title, Folder string
	Reports       []*Report
}

// A Report is one profile of an experiment.
type Report struct {
	ID, Name   string
	Experiment *Experiment
	Info       fs.FileInfo // when it was listed; nil for one that is no file

	path string
	open func() (*cube.Experiment, error)

	followed string // the directory of a run that is yet to write the file
	stream   *live.Stream
}

// A Catalogue is what a library's paths held at one time. It does not change.
type Catalogue struct {
	Experiments []*Experiment
	Problems    []error // with paths that could not be listed in full

	reports map[string]*Report
}

// A Library is safe for concurrent use.
type Library struct {
	scan func() *Catalogue

	scanning  sync.Mutex
	scanned   time.Time
	catalogue *Catalogue

	shelf shelf
	runs  runs
}

// New shows profiles, experiment directories and folders of them. It fails on a path that is none of these.
func New(paths ...string) (*Library, error) { return open(paths, false) }

// Awaiting is [New], but takes a path that holds nothing to show for the directory of a run that is yet to start.
func Awaiting(paths ...string) (*Library, error) { return open(paths, true) }

func open(paths []string, await bool) (*Library, error) {
	l := &Library{scan: func() *Catalogue { return scan(paths, await) }}
	for _, problem := range l.Catalogue().Problems {
		if !errors.Is(problem, errTooMany) {
			return nil, problem
		}
	}
	return l, nil
}

// Of shows one experiment that has no file.
func Of(title string, e *cube.Experiment) *Library {
	experiment := &Experiment{Title: title}
	report := &Report{ID: identify(title, ""), Experiment: experiment}
	report.open = func() (*cube.Experiment, error) { return e, nil }
	experiment.Reports = []*Report{report}
	catalogue := &Catalogue{Experiments: []*Experiment{experiment}, reports: map[string]*Report{report.ID: report}}
	return &Library{scan: func() *Catalogue { return catalogue }}
}

// Catalogue returns what the paths hold now.
func (l *Library) Catalogue() *Catalogue {
	l.scanning.Lock()
	defer l.scanning.Unlock()
	if time.Since(l.scanned) > rescanAfter {
		l.catalogue, l.scanned = l.scan(), time.Now()
	}
	return l.catalogue
}

// Known returns what the paths held when they were last listed, without touching the disk.
func (l *Library) Known() *Catalogue {
	l.scanning.Lock()
	defer l.scanning.Unlock()
	if l.catalogue == nil {
		l.catalogue = l.scan()
	}
	return l.catalogue
}

// Find returns the report with an ID.
func (l *Library) Find(id string) (*Report, error) {
	if streamed := l.runs.streamedAs(id); streamed != nil {
		return streamed, nil
	}
	for _, catalogue := range []func() *Catalogue{l.Known, l.Catalogue} {
		if report := catalogue().reports[id]; report != nil {
			return report, nil
		}
	}
	return nil, ErrUnknown
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// identify makes an ID that a person can recognise, that survives a restart, and that gives no folder away.
func identify(title, path string) string {
	const longest = 40
	slug := notInSlug.ReplaceAllString(strings.ToLower(title), "-")
	hash := sha256.Sum256([]byte(path))
	return strings.TrimPrefix(fmt.Sprintf("%s-%x", strings.Trim(slug[:min(longest, len(slug))], "-"), hash[:6]), "-")
}
