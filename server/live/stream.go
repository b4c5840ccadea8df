package live

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"cubist/cube"
	"cubist/cube/pieces"
)

// What one streamed run may take of the server's memory.
const (
	MaxFrame  = 64 << 20
	maxPieces = 4096
	// maxCells bounds call paths × threads × metrics, which take 8 bytes each in an assembled state.
	maxCells = 1 << 26
	// maxText bounds the names and other definitions.
	maxText = 256 << 20
)

var (
	errTooLarge = errors.New("the profile is too large to stream; serve its directory instead")
	errNotFrame = errors.New("a message must be one whole frame")
	errReplaced = errors.New("another connection sends this piece")
)

// A Stream is a run whose collectors send their pieces. It is safe for concurrent use.
type Stream struct {
	*Run

	mutex    sync.Mutex
	arrivals map[string]*arrival
	written  time.Time
}

// An arrival is a piece that is being sent.
type arrival struct {
	piece  pieces.Piece
	latest *pieces.Piece // a copy, or nil if the piece has changed since
	feeder *Feeder
	size
}

type size struct {
	calls, threads, metrics int
	defined, described      int // bytes: of all definitions, and of the processes
}

// NewStream returns a run without pieces.
func NewStream() *Stream {
	s := &Stream{arrivals: map[string]*arrival{}, written: time.Now()}
	s.Run = &Run{source: s}
	return s
}

// A Feeder takes the frames of one connection.
type Feeder struct {
	stream *Stream
	name   string
	fed    bool
}

// Feeder starts a connection for a piece. With its first frame it takes over from earlier ones.
func (s *Stream) Feeder(name string) *Feeder { return &Feeder{stream: s, name: name} }

// Feed applies a frame. After an error the run is as it was.
func (f *Feeder) Feed(frame []byte) error {
	u, length, err := pieces.ParseFrame(frame)
	if errors.Is(err, pieces.ErrPartial) || err == nil && length < len(frame) {
		return errNotFrame
	} else if err != nil {
		return err
	}
	s := f.stream
	s.mutex.Lock()
	defer s.mutex.Unlock()
	a := s.arrivals[f.name]
	switch {
	case !f.fed && !u.Whole:
		return errors.New("a connection must start with the whole piece")
	case f.fed && a.feeder != f:
		return errReplaced
	case a == nil && len(s.arrivals) == maxPieces:
		return errTooLarge
	case a == nil:
		a = new(arrival)
	}
	grown := a.after(u, length)
	if !s.hasRoom(a, grown) {
		return errTooLarge
	}
	if err := a.piece.Apply(u); err != nil {
		return err
	}
	a.size, a.feeder, a.latest = grown, f, nil
	s.arrivals[f.name], s.written, f.fed = a, time.Now(), true
	return nil
}

// after returns the size that an update leads to. Threads that a later update leaves out still count, as their values
// are kept.
func (before size) after(u *pieces.Update, frameBytes int) size {
	const changeBytes = 24
	if u.Whole {
		before = size{}
	}
	after := size{
		calls: before.calls + len(u.Calls), metrics: before.metrics + len(u.Metrics),
		defined: before.defined, described: max(0, frameBytes-changeBytes*len(u.Changes)),
	}
	for _, process := range u.Processes {
		after.threads += len(process.Threads)
	}
	after.threads = max(after.threads, before.threads)
	if len(u.Calls)+len(u.Regions)+len(u.Metrics) > 0 {
		after.defined += max(0, after.described-before.described)
		after.described = min(after.described, before.described)
	}
	return after
}

// hasRoom reports whether a piece may grow to a size. The nodes of a run have much the same call paths and metrics.
func (s *Stream) hasRoom(growing *arrival, all size) bool {
	for _, a := range s.arrivals {
		if a != growing {
			all.calls, all.metrics, all.threads = max(all.calls, a.calls), max(all.metrics, a.metrics), all.threads+a.threads
			all.defined += a.defined + a.described
		}
	}
	cells := float64(all.calls) * float64(all.threads) * float64(all.metrics+1)
	return all.defined+all.described <= maxText && cells <= maxCells
}

func (s *Stream) poll() (map[string]*pieces.Piece, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	all := map[string]*pieces.Piece{}
	for name, a := range s.arrivals {
		if a.latest == nil {
			a.latest = a.piece.Clone()
		}
		all[name] = a.latest
	}
	return all, nil
}

// Glance tells how the run stands.
func (s *Stream) Glance() Glance {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var run pieces.Run
	for _, a := range s.arrivals {
		run = append(run, &a.piece)
	}
	g := Glance{State: pieces.Killed, Written: s.written}
	switch fresh := time.Since(s.written) < leastSilence; {
	case run == nil:
		g.State = ""
	case fresh && (run.Has(pieces.Running) || run.MissingRanks() > 0 && !run.Has(pieces.Killed)):
		g.State = pieces.Running
	case run.Complete():
		g.State = pieces.Finished
	}
	return g
}

// Assemble returns all that has arrived by now as an experiment, or nil if that is nothing.
func (s *Stream) Assemble() *cube.Experiment {
	all, _ := s.poll() // a stream has no faults
	run := inOrder(all, slices.Sorted(maps.Keys(all)))
	if run.Members() == nil {
		return nil
	}
	return run.Assemble()
}
