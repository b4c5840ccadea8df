package library

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cubist/cube/load"
	"cubist/cube/pieces"
	"cubist/measure/result"
	"cubist/server/catalogue"
	"cubist/server/live"
)

// ErrNotAnalysed is the error for borrowing the analysis of a trace before its file has been written.
var ErrNotAnalysed = errors.New("this trace has not been analysed yet")

// An Origin says how an experiment came into the library.
type Origin string

// The files of uploaded and streamed experiments lie in the data directory.
const (
	Uploaded Origin = "uploaded"
	Streamed Origin = "streamed"
	Watched  Origin = "watched"
	Demo     Origin = "demo"
)

// An Experiment is one run, with its reports. It does not change: the library replaces it by another with its ID.
type Experiment struct {
	ID, Title, Owner string
	Tags             []string
	Origin           Origin
	Date, Trashed    catalogue.Moment
	Bytes            int64
	Summary          Summary
	State            pieces.State // "" for a run that is yet to start

	Reports []*Report // at least one; the one to start on comes first
	Folder  string    // where a watched experiment lies
	Trace   string    // the path of its OTF2 anchor file, or ""
	// Cache is a folder for what is worked out from the trace. It may not exist yet, and is another for another trace.
	Cache string

	place       string // the hash of stored files, or the folder of watched ones
	dir         string // where its files are
	contents    contents
	sender      string // the ID of whoever sent it
	application string // as a person set it
	// version stands for the state of the files, and summarized for the one that the summary is of.
	version, summarized string
	stream              *live.Stream
	listed              bool
	program             string
	searchable          string // all of its text, in lower case
}

// contents names the files of an experiment within its folder.
type contents struct {
	Reports      []string `json:"reports,omitempty"` // "." is the whole folder, as for TAU
	Trace        string   `json:"trace,omitzero"`
	TraceVersion string   `json:"traceVersion,omitzero"`
	Growing      bool     `json:"growing,omitzero"`   // the run is yet to write its only report
	Processes    int      `json:"processes,omitzero"` // in the stored profile of a streamed run
}

// A Report is one profile of an experiment.
type Report struct {
	ID, Name   string
	Experiment *Experiment

	path     string
	analysis bool
}

// Application returns what a person has said the program is, or else what its profile or its name suggests.
func (e *Experiment) Application() string { return e.program }

// InTrash reports whether the experiment has been deleted, and can be restored.
func (e *Experiment) InTrash() bool { return !e.Trashed.IsZero() }

// IsWatched reports whether the experiment's files are not the server's to delete.
func (e *Experiment) IsWatched() bool { return e.Origin == Watched || e.Origin == Demo }

// IsSummarized reports whether the summary is as recent as it will get while the run stands as it does.
func (e *Experiment) IsSummarized() bool { return e.summarized == e.version }

func (e *Experiment) isStored() bool { return !e.IsWatched() && e.place != "" }

// Path returns the experiment's directory, or its file if it shares a folder with others. It is "" for one in memory.
func (e *Experiment) Path() string {
	if e.Origin == Watched && e.ID != Identify(filepath.Base(e.place), e.place) {
		return cmp.Or(e.Trace, e.Reports[0].path)
	}
	return e.dir
}

// Path returns where the report's file is, or will be.
func (r *Report) Path() string { return r.path }

// IsAnalysis reports whether the server is to make the report from the experiment's trace.
func (r *Report) IsAnalysis() bool { return r.analysis }

// MayGrow reports whether the report was being measured when it was listed.
func (r *Report) MayGrow() bool {
	return !r.analysis && (r.Experiment.stream != nil || r.Experiment.contents.Growing)
}

// analysed is the name of the report that cubist makes from a trace.
const analysed = "trace.cubex"

// analysisSuffix follows an experiment's ID in that of the report which the server makes.
const analysisSuffix = ".waits"

// ExperimentID returns the part of a report's ID that names its experiment.
func ExperimentID(reportID string) string {
	id, _, _ := strings.Cut(reportID, ".")
	return id
}

// complete works out what follows from the stored fields.
func (l *Library) complete(e *Experiment) {
	if e.dir = e.place; e.isStored() {
		e.dir = l.store.path(e.place)
	}
	if e.Folder, e.Trace, e.Cache, e.Reports = "", "", "", nil; e.Origin == Watched {
		e.Folder = e.dir
	}
	for _, name := range e.contents.Reports {
		r := &Report{ID: e.ID, path: filepath.Join(e.dir, name)}
		standsAlone := len(e.contents.Reports) == 1 && !slices.Contains(load.WaitStates, name)
		if !standsAlone && name != "." && name != result.Profile {
			r.ID += "." + addressable(name)
		}
		if !standsAlone && name != "." && e.Origin != Streamed && !e.contents.Growing {
			r.Name = name
		}
		e.Reports = append(e.Reports, r)
	}
	if e.contents.Trace != "" {
		e.Trace, e.Cache = filepath.Join(e.dir, e.contents.Trace), filepath.Join(l.store.cache(e.ID), e.contents.TraceVersion)
		if !slices.Contains(e.contents.Reports, analysed) && (!e.contents.Growing || e.State == pieces.Killed) {
			e.Reports = append(e.Reports,
				&Report{ID: e.ID + analysisSuffix, Name: "wait states", path: filepath.Join(e.Cache, analysed), analysis: true})
		}
	}
	if e.program = cmp.Or(e.application, e.Summary.Application); e.program == "" {
		e.program = applicationIn(e.Title)
	}
	e.searchable = searchableText(e)
}

// linked returns a copy that its reports point to.
func (e Experiment) linked() *Experiment {
	for _, report := range e.Reports {
		report.Experiment = &e
	}
	return &e
}

var (
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
	plainName = regexp.MustCompile(`^[\w.-]+$`)
)

// Identify makes an ID that a person can recognise, that survives a restart, and that gives no folder away.
func Identify(title, unique string) string {
	const longest = 40
	slug := notInSlug.ReplaceAllString(strings.ToLower(title), "-")
	return strings.TrimPrefix(strings.Trim(slug[:min(longest, len(slug))], "-")+"-"+digest(unique), "-")
}

func demoID(name string) string { return Identify(name, string(Demo)) }

func digest(text string) string {
	hash := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", hash[:6])
}

// addressable returns a file's name, or a stand-in if an address would have to escape it.
func addressable(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return digest(name)
}
