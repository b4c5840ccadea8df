package library

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cubist/cube/load"
	"cubist/measure/otf2"
	"cubist/measure/result"
	"cubist/server/catalogue"
)

// summaryBatch is for how long summaries are gathered into one write to the catalogue.
const summaryBatch = 500 * time.Millisecond

func (l *Library) wantSummaries() {
	select {
	case l.unsummarized <- struct{}{}:
	default:
	}
}

// keepSummarizing opens each new or changed experiment once, the latest first, and one at a time.
func (l *Library) keepSummarizing() {
	for {
		select {
		case <-l.closing.Done():
			return
		case <-l.unsummarized:
		}
		pending := slices.DeleteFunc(l.All(), (*Experiment).IsSummarized)
		for len(pending) > 0 && l.closing.Err() == nil {
			var batch []Experiment
			for start := time.Now(); len(pending) > 0 && time.Since(start) < summaryBatch; pending = pending[1:] {
				batch = append(batch, pending[0].withSummary())
			}
			l.adoptSummaries(batch)
		}
	}
}

func (e Experiment) withSummary() Experiment {
	err := guarded(func() (err error) {
		if e.stream == nil {
			e.Summary, err = e.contents.summarize(e.dir)
		} else if profile, fault := e.stream.Now(); fault == nil {
			e.Summary, err = summarize(profile.Stored())
		}
		return err
	})
	if err != nil && !e.contents.Growing {
		e.Summary.Problem = clip(err.Error(), maxValue)
	}
	if e.IsWatched() && (e.contents.Growing || slices.Contains(e.contents.Reports, ".")) {
		e.Bytes, _ = load.Size(e.place) // the summary tells of a fault
	}
	return e
}

// guarded keeps a fault in reading one file, which nobody asked to see, from ending the server.
func guarded(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the profile cannot be read: %v", fault)
		}
	}()
	return work()
}

// summarize reads the measured profile, or else the first report or the trace.
func (c contents) summarize(dir string) (Summary, error) {
	if len(c.Reports) == 0 {
		trace, err := otf2.Open(filepath.Join(dir, c.Trace))
		if err != nil {
			return Summary{}, load.Plain(err)
		}
		return summarizeTrace(trace), nil
	}
	name := c.Reports[max(0, slices.Index(c.Reports, result.Profile))]
	if c.Growing {
		name = "."
	}
	e, err := load.Open(filepath.Join(dir, name))
	if err != nil {
		return Summary{}, err
	}
	defer e.Close()
	return summarize(e)
}

// adoptSummaries takes those that are still of the files as they are.
func (l *Library) adoptSummaries(batch []Experiment) {
	l.changing.Lock()
	defer l.changing.Unlock()
	var changed []Experiment
	for _, read := range batch {
		if known := l.get(read.ID); known != nil && known.version == read.version {
			e := *known
			e.Bytes = read.Bytes
			e.adopt(read.Summary)
			changed = append(changed, e)
			dropOlderCaches(known)
		}
	}
	_ = l.save(changed...) // without room for them, they are worked out again at the next start
	l.put(changed...)
}

func (e *Experiment) adopt(s Summary) {
	if e.Summary, e.summarized = s, e.version; !s.Started.IsZero() {
		e.Date = catalogue.At(s.Started)
	}
	if e.stream == nil && !e.contents.Growing {
		e.State = s.state()
	}
}

// dropOlderCaches removes what was worked out from a trace that has since been replaced.
func dropOlderCaches(e *Experiment) {
	if e.Cache == "" {
		return
	}
	entries, _ := os.ReadDir(filepath.Dir(e.Cache)) // most have none
	for _, entry := range entries {
		if entry.Name() != filepath.Base(e.Cache) {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(e.Cache), entry.Name())) // it only takes room
		}
	}
}
