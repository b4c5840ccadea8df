package library

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cubist/cube/pieces"
	"cubist/measure/result"
	"cubist/server/catalogue"
	"cubist/server/live"
)

const (
	// maxStreams is how many streamed runs are in memory.
	maxStreams = 32
	// checkpointEvery is how often a run that goes on is stored, and how long a failure to store one is waited out.
	checkpointEvery = time.Minute
	// checkpointShare keeps the storing of a large run from taking more than one part in this many of the time.
	checkpointShare = 30

	spoolFolder = "streams"
	spoolLife   = 7 * 24 * time.Hour
)

var (
	// ErrFull is the error for a stream that there is no room for.
	ErrFull  = errors.New("the server is taking as many runs as it can")
	errOver  = errors.New("the server has this run as finished, and takes no more of it")
	errTaken = errors.New("the server has another experiment with this run's ID")
)

// A stream is a run that is sent to the server. Its profile is stored like an upload, now and then and at its end.
type stream struct {
	*live.Stream
	id string

	stored live.Glance // how the run stood when it last was; these are guarded by the lock for storing
	tried  time.Time
	took   time.Duration
}

// Stream returns the streamed run with an ID. A new one takes the place of the oldest that is over and stored, if need be.
func (l *Library) Stream(id, title string, sender Sender) (*live.Stream, error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	// An ID is no secret: it is in batch logs, and a folder named "run" gets one of the same form.
	known := l.get(id)
	if known != nil && (known.Origin != Streamed || known.sender != sender.ID) {
		return nil, errTaken
	}
	if at := slices.IndexFunc(l.runs.streams, func(s *stream) bool { return s.id == id }); at >= 0 {
		return l.runs.streams[at].Stream, nil
	}
	e := Experiment{
		ID: id, Title: clip(title, maxValue), Owner: sender.Name, sender: sender.ID, Origin: Streamed, Date: catalogue.Now(),
		contents: contents{Reports: []string{result.Profile}},
	}
	if known != nil { // the server was started again, and the collectors send all once more
		if e = *known; e.isStored() && e.State == pieces.Finished {
			return nil, errOver
		}
	}
	if len(l.runs.streams) == maxStreams {
		at := slices.IndexFunc(l.runs.streams, func(s *stream) bool { return s.Glance().State != pieces.Running && s.Retire() })
		if at < 0 {
			return nil, ErrFull
		}
		l.release(l.runs.streams[at])
	}
	label := url.Values{"id": {id}, "title": {title}, "sender": {sender.ID}, "name": {sender.Name}}
	s := &stream{Stream: live.NewStream(l.spoolOf(id, sender), label.Encode()), id: id, tried: time.Now()}
	l.runs.streams = append(l.runs.streams, s)
	e.stream, e.State, e.listed = s.Stream, "", true
	l.put(e)
	return s.Stream, nil
}

// resumeStreams takes up the runs that an earlier server did not get to store, since their jobs may be over.
func (l *Library) resumeStreams() {
	for _, dir := range l.spools() {
		if label, _ := url.ParseQuery(live.Unstored(dir)); label.Has("id") {
			_, err := l.Stream(label.Get("id"), label.Get("title"), Sender{label.Get("sender"), label.Get("name")})
			if errors.Is(err, errOver) || errors.Is(err, errTaken) {
				_ = os.RemoveAll(dir) // it only takes room
			}
		}
	}
}

func (l *Library) spools() (dirs []string) {
	entries, _ := os.ReadDir(filepath.Join(l.store.dir, spoolFolder)) // there may be none yet
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(l.store.dir, spoolFolder, entry.Name()))
	}
	return dirs
}

// spoolOf returns the folder in which a streamed run's pieces outlast the server, or "". It removes those of runs that
// never came back.
func (l *Library) spoolOf(id string, sender Sender) string {
	if !l.db.Durable() || l.store.temporary {
		return ""
	}
	for _, dir := range l.spools() {
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > spoolLife && live.Unstored(dir) == "" {
			_ = os.RemoveAll(dir) // it only takes room
		}
	}
	return filepath.Join(l.store.dir, spoolFolder, fmt.Sprintf("%x", sha256.Sum224(fmt.Appendln(nil, id, sender.ID))))
}

// release lets go of a stream that has retired. Its experiment stays if it has been stored, and so does the spool of one
// that is not whole, whose nodes may only be out of reach.
func (l *Library) release(s *stream) {
	l.runs.streams = slices.DeleteFunc(l.runs.streams, func(other *stream) bool { return other == s })
	if known := l.get(s.id); known != nil {
		e := *known
		e.stream, e.listed, e.version, e.State = nil, e.isStored(), e.summarized, e.Summary.state()
		l.put(e)
	}
}

func (l *Library) keepStreams() {
	for l.rest(time.Second) {
		l.StoreStreams()
	}
}

// StoreStreams brings the listing of streamed runs up to date, and stores those that have ended.
func (l *Library) StoreStreams() { l.storeStreams(false) }

func (l *Library) storeStreams(closing bool) {
	l.runs.storing.Lock()
	defer l.runs.storing.Unlock()
	l.changing.Lock()
	streams := slices.Clone(l.runs.streams)
	l.changing.Unlock()
	for _, s := range streams {
		g := s.Glance()
		l.noteState(s, g)
		ended := g.State != pieces.Running && g.State != s.stored.State && !l.failedToStore(s)
		due := ended || closing || time.Since(s.tried) > max(checkpointEvery, checkpointShare*s.took)
		start := time.Now()
		if s.Spool(due); !l.db.Durable() || g.State == "" {
			s.Stored(g) // as far as it can be
		} else if g != s.stored && due {
			err := guarded(func() error { return l.storeStream(s) })
			if s.tried, s.took = time.Now(), time.Since(start); err == nil {
				s.stored = g
				s.Stored(g)
			}
			if s.stored.State == pieces.Finished {
				s.DropSpool()
			}
			l.noteProblem(s, err)
		}
	}
}

// noteState lists how a run stands, and releases it once it is over and stored.
func (l *Library) noteState(s *stream, g live.Glance) {
	l.changing.Lock()
	defer l.changing.Unlock()
	switch known := l.get(s.id); {
	case known == nil || known.stream != s.Stream: // it was deleted or released meanwhile
	case g.State == pieces.Finished && g == s.stored && time.Since(s.tried) > checkpointEvery && s.Retire():
		l.release(s)
	case known.State != g.State:
		e := *known
		e.glanced(g)
		e.Date = known.Date
		l.put(e)
		l.wantSummaries()
	}
}

func (l *Library) failedToStore(s *stream) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.runs.problems[s.id] != nil
}

func (l *Library) noteProblem(s *stream, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if delete(l.runs.problems, s.id); err != nil && l.known[s.id] != nil {
		l.runs.problems[s.id] = fmt.Errorf("the run %s is only in memory so far: %w", l.known[s.id].Title, catalogue.Explain(err))
	}
	l.revision++
}

func (l *Library) storeStream(s *stream) error {
	assembled := s.Assemble()
	if assembled == nil {
		return nil
	}
	summary, err := summarize(assembled)
	if err != nil {
		return err
	}
	dir, err := l.store.workspace()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	p, err := parcelOf(dir, assembled)
	if err != nil {
		return err
	}
	if err := p.flush(); err != nil {
		return err
	}
	l.changing.Lock()
	defer l.changing.Unlock()
	known := l.get(s.id)
	if known == nil || known.stream != s.Stream {
		return nil
	}
	// After a restart, the nodes come back one by one. But a whole run may have fewer processes than it had shells.
	if summary.Processes < known.contents.Processes && summary.state() != pieces.Finished {
		return nil
	}
	e := *known
	e.place, e.Bytes = p.hashAndSize()
	e.contents.Processes = summary.Processes
	e.adopt(summary)
	if known.isStored() {
		if err := l.store.doubt(known.place); err != nil {
			return err
		}
		defer l.settle(known.place)
	}
	return l.commit([]*parcel{p}, []Experiment{e})
}
