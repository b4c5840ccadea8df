package live

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/server/memory"
)

// What one streamed run may take of the server.
const (
	MaxFrame  = 256 << 20
	maxPieces = 1 << 16
	// memoryShare is the part of the server's memory that the run's values and names may need. Viewers hold on to earlier
	// states for a moment, so it takes more than that.
	memoryShare = 4
)

// ErrRetired is the error for a frame that has to be sent again, on a new connection.
var ErrRetired = errors.New("the server has let go of this run")

var (
	errTooLarge = errors.New("the profile is too large for the server's memory; serve its directory on a larger one")
	errNotFrame = errors.New("a message must be one whole frame")
	errReplaced = errors.New("another connection sends this piece")
)

// A Stream is a run whose collectors send their pieces. It is safe for concurrent use.
type Stream struct {
	*Run
	spool spool
	room  float64 // bytes

	mutex    sync.Mutex
	arrivals map[string]arrival
	size     pieces.Size
	written  time.Time
	unstored bool
	retired  bool
}

// An arrival is the latest state of a piece, with the time at which it came.
type arrival struct {
	piece  *pieces.Piece
	feeder *Feeder
}

// NewStream returns a run with the pieces that an earlier server has left in a folder. With "" it keeps none there.
// The label is for [Unstored].
func NewStream(dir, label string) *Stream {
	s := &Stream{arrivals: map[string]arrival{}, written: time.Now(), room: float64(memory.Limit()) / memoryShare}
	s.Run, s.spool.label = &Run{source: s}, label
	for name, piece := range s.spool.open(dir) {
		s.size = s.sizeWith(name, piece)
		s.arrivals[name], s.unstored = arrival{piece: piece}, true
	}
	return s
}

// Retire makes the run take no more frames, unless it has some that have not been stored. It reports whether it did.
func (s *Stream) Retire() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.retired = !s.unstored
	return s.retired
}

// A Feeder takes the frames of one connection.
type Feeder struct {
	stream *Stream
	name   string
	piece  *pieces.Piece // nil before the first frame
}

// Feeder starts a connection for a piece. With its first frame it takes over from earlier ones.
func (s *Stream) Feeder(name string) *Feeder {
	return &Feeder{stream: s, name: fmt.Sprintf("%x", sha256.Sum224([]byte(name)))} // which is fit to name a file
}

// turns keeps viewers from waiting for a core among a thousand nodes, and bounds the memory of frames that are being
// read. There is one to spare, since a frame waits for the network now and then.
var turns = make(chan struct{}, runtime.GOMAXPROCS(0)+1)

// takeTurn waits for a turn, and returns what ends it. It also ends by itself, so that a slow line holds up no other.
func takeTurn() (end func()) {
	const longest = 250 * time.Millisecond
	turns <- struct{}{}
	timer := time.AfterFunc(longest, func() { <-turns })
	return func() {
		if timer.Stop() {
			<-turns
		}
	}
}

// Feed applies a message, which is one frame. After an error the run is as it was.
func (f *Feeder) Feed(message io.Reader) error {
	next := new(pieces.Piece)
	if f.piece != nil {
		*next = *f.piece
	}
	defer takeTurn()()
	if _, err := next.ReadFrame(message); errors.Is(err, pieces.ErrPartial) {
		return errNotFrame
	} else if err != nil {
		return err
	}
	if more, _ := message.Read(make([]byte, 1)); more > 0 {
		return errNotFrame
	}
	next.Time = time.Now() // its host's clock may be wrong
	if err := f.stream.admit(f, next); err != nil {
		return err
	}
	if f.piece = next; !(pieces.Run{next}).Has(pieces.Running) {
		f.stream.spool.save(f.name, next) // its collector will not be there to send it again
	}
	return nil
}

func (s *Stream) admit(f *Feeder, piece *pieces.Piece) error {
	const cellBytes, textGrowth = 8, 2
	s.mutex.Lock()
	defer s.mutex.Unlock()
	known, size := s.arrivals[f.name], s.sizeWith(f.name, piece)
	switch {
	case s.retired:
		return ErrRetired
	case f.piece != nil && known.feeder != f:
		return errReplaced
	case known.piece == nil && len(s.arrivals) >= maxPieces, cellBytes*size.Cells()+textGrowth*float64(size.Text) > s.room:
		return errTooLarge
	}
	s.arrivals[f.name], s.size, s.written, s.unstored = arrival{piece, f}, size, piece.Time, true
	return nil
}

// sizeWith returns the size of the run with a new state of a piece. Its nodes have much the same calls and metrics.
func (s *Stream) sizeWith(name string, piece *pieces.Piece) pieces.Size {
	var before pieces.Size
	if known := s.arrivals[name].piece; known != nil {
		before = known.Size()
	}
	after := piece.Size()
	return pieces.Size{
		Calls: max(s.size.Calls, after.Calls), Metrics: max(s.size.Metrics, after.Metrics),
		Threads: s.size.Threads + after.Threads - before.Threads, Text: s.size.Text + after.Text - before.Text,
	}
}

func (s *Stream) latest() (all map[string]*pieces.Piece, written time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	all = make(map[string]*pieces.Piece, len(s.arrivals))
	for name, a := range s.arrivals {
		all[name] = a.piece
	}
	return all, s.written
}

func (s *Stream) poll() (map[string]*pieces.Piece, error) {
	all, _ := s.latest()
	return all, nil
}

func (*Stream) interval(pace pieces.Pace) time.Duration { return pace.Send }

// Glance tells how the run stands.
func (s *Stream) Glance() Glance {
	all, written := s.latest()
	run, g := pieces.Run(slices.Collect(maps.Values(all))), Glance{State: pieces.Killed, Written: written}
	switch {
	case run == nil:
		g.State = ""
	case !(heard{at: written, interval: run[0].Pace().Send}).silentFor(leastSilence, time.Now()) &&
		(run.Has(pieces.Running) || run.Expects()):
		g.State = pieces.Running
	case run.Complete():
		g.State = pieces.Finished
	}
	return g
}

// Assemble returns all that has arrived by now as an experiment, or nil if that is nothing.
func (s *Stream) Assemble() *cube.Experiment {
	all, _ := s.latest()
	run := inOrder(all, slices.Sorted(maps.Keys(all)))
	if run.Members() == nil {
		return nil
	}
	return run.Assemble()
}
