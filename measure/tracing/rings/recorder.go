//go:build linux && amd64 && cgo

package rings

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"cubist/cube"
	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// A Source tells what the numbers in a process's events stand for. It is asked from the recorder's own goroutine too.
type Source interface {
	// Nodes describes the nodes of the call tree from one on, as far as they are known.
	Nodes(first int) []Node
	// Group returns the ID of the group of ranks at a place in the heap.
	Group(place uint64) otf2.GroupID
	// Counters returns the names of the counters by index, with "" for those that are not read.
	Counters() []string
	// Identity returns the process's rank as far as it is known, and whether it has yet to record anything.
	Identity() (rank int, idle bool)
	Threads() int
	Thread(index int) Thread
}

// A Thread is one of a process, as of now.
type Thread struct {
	Name    string
	Number  int       // in an OpenMP team, or 0
	Stopped otf2.Time // the end of the parallel region that it has yet to leave, or 0
}

// A Node is a call path of one thread.
type Node struct {
	Parent    int32         // None unless it is of the same thread
	Region    otf2.RegionID // None if it does not show
	Role      otf2.Role
	Parameter *cube.Parameter // in place of a region
}

// Options say where a process's events go, and which.
type Options struct {
	Anchor   string
	Limit    *Limit
	Started  otf2.Time
	From, To otf2.Time
}

// A Recorder writes the events of one process. It drains a ring whenever that asks for it.
type Recorder struct {
	memory
	Options
	source Source
	done   chan struct{}

	mutex     sync.Mutex
	closed    bool
	cut       cut
	err       error
	slot      uint64 // the low half of its locations' numbers
	lastSaved otf2.Time
	tracks    []*track
	trackOf   map[int]*track // by the index of its thread
	nodes     []node
	definitions
	teams
}

// Start begins to drain the rings in some memory, which must stay mapped until Close has returned.
func Start(mapping []byte, source Source, o Options) *Recorder {
	r := &Recorder{memory: memoryAt(mapping), Options: o, source: source, done: make(chan struct{}), cut: noCut}
	r.definitions, r.known, r.trackOf = newDefinitions(), map[string]otf2.CommID{}, map[int]*track{}
	r.cut = earlier(r.cut, cut{o.To, tracing.AtWindow})
	go r.answerBell()
	return r
}

func (r *Recorder) answerBell() {
	defer close(r.done)
	for patience, closed := time.Hour, false; !closed; {
		r.awaitBell(patience)
		r.mutex.Lock()
		// A thread rings only once, so what has to wait for another thread is tried again soon.
		if closed, patience = r.closed, time.Hour; !closed && !r.drain(false) {
			patience = time.Millisecond
		}
		r.mutex.Unlock()
	}
}

// Save writes what has happened up to now, and describes it. It returns nil while there is nothing to say.
func (r *Recorder) Save(now otf2.Time) (*tracing.Process, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, idle := r.source.Identity(); idle && r.tracks == nil {
		return nil, nil
	}
	r.drain(false)
	return r.save(now, tracing.Unfinished)
}

// Close is the last Save, for a process that has ended at some time.
func (r *Recorder) Close(end otf2.Time, ending tracing.Ending) (*tracing.Process, error) {
	r.mutex.Lock()
	r.closed = true
	r.mutex.Unlock()
	r.ringBell()
	<-r.done
	r.drain(true)
	for _, t := range r.tracks {
		t.close(end)
	}
	return r.save(end, ending)
}

// drain takes what is in the rings, and reports whether that was all. The last time, nothing waits for what is missing.
func (r *Recorder) drain(last bool) (complete bool) {
	r.addTracks()
	ending, stopped := r.stopped()
	r.cut = earlier(earlier(r.cut, cut{stopped, ending}), r.Limit.spend(0, 0))
	for _, t := range r.tracks {
		t.end = t.ring.head.Load()
	}
	for {
		moved := false
		complete = true
		for _, t := range r.tracks {
			moved = t.advance() || moved
			complete = complete && t.position == t.end
		}
		if !moved && (complete || !r.giveUpOnTeam(last)) {
			return complete
		}
	}
}

// addTracks starts the files of the threads that have their first events.
func (r *Recorder) addTracks() {
	for thread := range min(r.source.Threads(), len(r.rings)) {
		if r.trackOf[thread] != nil || r.ring(thread).head.Load() == 0 && thread > 0 {
			continue
		}
		if r.tracks == nil {
			r.claimSlot()
			r.setCounters(r.source.Counters())
		}
		r.trackOf[thread] = newTrack(r, thread)
		r.tracks = append(r.tracks, r.trackOf[thread])
	}
}

// claimSlot finds a number that no other process of the run has, which is its rank if it is the first with that.
func (r *Recorder) claimSlot() {
	const ranks = 1 << 24
	rank, idle := r.source.Identity()
	step := uint64(ranks)
	if r.slot = uint64(rank) % ranks; idle {
		r.slot += ranks
	}
	r.fail(os.MkdirAll(filepath.Dir(otf2.EventFile(r.Anchor, 0)), 0o777))
	for ; ; r.slot, step = r.slot+step, 1 {
		file, err := os.OpenFile(otf2.EventFile(r.Anchor, r.slot), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
		if err == nil {
			err = file.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			r.fail(err)
			return
		}
	}
}

func (r *Recorder) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *Recorder) save(now otf2.Time, ending tracing.Ending) (*tracing.Process, error) {
	p := r.describe()
	p.Started, p.From, p.To, p.Ending, p.Gaps = r.Started, max(r.Started, min(r.From, now)), now, ending, r.hadGaps()
	if r.cut.time < now {
		p.To, p.Ending = r.cut.time, r.cut.reason
	}
	p.Latest = p.To
	for _, t := range r.tracks {
		if t.writer.Events() != t.saved || t.saved == 0 {
			r.fail(t.writer.Flush())
		}
		t.saved, p.Latest = t.writer.Events(), max(p.Latest, t.time)
		p.Threads = append(p.Threads, tracing.Thread{Number: t.number, Name: t.name, Events: t.writer.Saved()})
	}
	if r.err != nil { // what came after the last good save may be lost
		r.Limit.Stop(r.lastSaved, tracing.Unwritable)
		p.To, p.Ending = min(p.To, max(r.lastSaved, p.From)), tracing.Unwritable
	} else {
		r.lastSaved = now
	}
	return p, r.err
}
