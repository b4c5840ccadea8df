package relay

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"cubist/cube/pieces"
)

const (
	dialWait   = 10 * time.Second
	frameWait  = time.Minute // for a frame to be sent and acknowledged
	firstRetry = 250 * time.Millisecond
	lastRetry  = 2 * time.Second
	// writeBytes is the size of a frame's fragments, each of which costs a system call.
	writeBytes = 128 << 10
)

var fragments sync.Pool

// A Sender streams one piece, and connects again whenever the line drops. One frame is on its way at a time, and leads
// from the state that the server has to the latest. So a slow server gets fewer states, and never an old one.
type Sender struct {
	target            Target
	latest, delivered atomic.Pointer[pieces.Piece]
	news              chan struct{}

	closing, done chan struct{}
	insist        bool // set before closing is closed
	abandon       context.CancelFunc
}

// A refusal is an answer of the server that another try would not change.
type refusal string

func (r refusal) Error() string { return string(r) }

// Start connects in the background. The first failure is reported, from another goroutine.
func Start(target Target, report func(error)) *Sender {
	ctx, abandon := context.WithCancel(context.Background())
	s := &Sender{
		target: target, news: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{}), abandon: abandon,
	}
	go s.persist(ctx, report)
	return s
}

// Send passes on the piece as it is now. It never waits.
func (s *Sender) Send(piece *pieces.Piece) {
	s.latest.Store(new(*piece))
	select {
	case s.news <- struct{}{}:
	default:
	}
}

// Close waits until the server has the latest state, but no longer than its patience, and reports whether it has.
// A server that is gone gets one more try, or with insist all that there is time for, if it has ever answered.
func (s *Sender) Close(patience time.Duration, insist bool) (delivered bool) {
	defer s.abandon()
	s.insist = insist
	close(s.closing)
	select {
	case <-s.done:
	case <-time.After(patience):
	}
	return s.Delivered()
}

// Delivered reports whether the server has acknowledged the latest state.
func (s *Sender) Delivered() bool { return s.delivered.Load() == s.latest.Load() }

func (s *Sender) persist(ctx context.Context, report func(error)) {
	defer close(s.done)
	for retry, closing := firstRetry, s.closing; ; retry = min(lastRetry, 2*retry) {
		err := s.stream(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		if retry == firstRetry {
			report(err)
		}
		if _, refused := errors.AsType[refusal](err); closing == nil && (refused || !s.insist || s.delivered.Load() == nil) {
			return
		}
		select {
		case <-closing:
			closing = nil
		case <-ctx.Done():
			return
		case <-time.After(retry/2 + rand.N(retry/2)): // so that a restarted server does not get all nodes at once
		}
	}
}

// stream is the life of one connection. It returns nil once all is sent.
func (s *Sender) stream(ctx context.Context) error {
	conn, err := s.dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	acknowledged, dropped := make(chan struct{}, 1), make(chan error, 1)
	go func() { dropped <- explain(readAnswers(conn, acknowledged)) }()
	deliver := func(frame []byte) error {
		defer time.AfterFunc(frameWait, func() { _ = conn.Close() }).Stop()
		_ = conn.WriteMessage(websocket.BinaryMessage, frame) // the reader fails too, and may know why
		select {
		case <-acknowledged:
			return nil
		case err := <-dropped:
			return err
		}
	}
	var sent *pieces.Piece
	for closing := false; ; {
		if latest := s.latest.Load(); latest != sent {
			if err := latest.Frame(sent, deliver); err != nil {
				return err
			}
			sent = latest
			s.delivered.Store(sent)
		}
		if closing {
			return nil
		}
		select {
		case <-s.news:
		case <-s.closing:
			closing = true
		case err := <-dropped:
			return err
		}
	}
}

func readAnswers(conn *websocket.Conn, acknowledged chan<- struct{}) error {
	for {
		if _, _, err := conn.NextReader(); err != nil {
			return err
		}
		select {
		case acknowledged <- struct{}{}:
		default:
		}
	}
}

func (s *Sender) dial(ctx context.Context) (*websocket.Conn, error) {
	dialer := websocket.Dialer{HandshakeTimeout: dialWait, WriteBufferSize: writeBytes, WriteBufferPool: &fragments}
	header := http.Header{"Authorization": {"Bearer " + s.target.Token}}
	conn, answer, err := dialer.DialContext(ctx, s.target.streamURL(), header)
	if answer == nil {
		return conn, err
	}
	defer answer.Body.Close()
	switch {
	case err == nil:
		return conn, nil
	case answer.StatusCode == http.StatusUnauthorized:
		return nil, refusal("it does not take the token in " + TokenVariable)
	}
	return nil, fmt.Errorf("it answers %s", answer.Status)
}

func explain(err error) error {
	switch closed, ok := errors.AsType[*websocket.CloseError](err); {
	case ok && closed.Code == websocket.ClosePolicyViolation:
		return refusal(closed.Text)
	case ok && closed.Code == websocket.CloseMessageTooBig:
		return refusal("the profile is too large to stream")
	}
	return errors.New("the connection was lost")
}
