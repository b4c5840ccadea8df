package relay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"cubist/cube/pieces"
)

const (
	// backlog is how many frames wait for a slow server. Later ones are dropped, and the whole piece makes up for them.
	backlog    = 4
	dialWait   = 10 * time.Second
	writeWait  = time.Minute
	firstRetry = 250 * time.Millisecond
	lastRetry  = 2 * time.Second
)

// A Sender streams one piece, and connects again whenever the line drops. Its methods are for one goroutine.
type Sender struct {
	target Target
	line   atomic.Pointer[line] // nil while there is no connection
	final  []byte               // set before closing is closed

	closing, done chan struct{}
	abandon       context.CancelFunc
}

// A line is the queue of one connection.
type line struct {
	frames chan []byte
	inStep bool // the queue has been given all of the piece so far
}

// Start connects in the background. The first failure is reported, from another goroutine.
func Start(target Target, report func(error)) *Sender {
	ctx, abandon := context.WithCancel(context.Background())
	s := &Sender{target: target, closing: make(chan struct{}), done: make(chan struct{}), abandon: abandon}
	go s.persist(ctx, report)
	return s
}

// Send passes on an update that has been applied to the piece. It never waits.
func (s *Sender) Send(piece *pieces.Piece, u *pieces.Update) {
	l := s.line.Load()
	if l == nil {
		return
	}
	if len(l.frames) == backlog {
		l.inStep = false
		return
	}
	if !l.inStep {
		u = piece.Whole()
	}
	frame, err := u.Frame()
	if l.inStep = err == nil; l.inStep {
		l.frames <- frame
	}
}

// Close sends what the server lacks of the piece, and waits for that no longer than its patience.
func (s *Sender) Close(piece *pieces.Piece, patience time.Duration) {
	defer s.abandon()
	var err error
	if s.final, err = piece.Whole().Frame(); err != nil {
		return
	}
	close(s.closing)
	select {
	case <-s.done:
	case <-time.After(patience):
	}
}

func (s *Sender) persist(ctx context.Context, report func(error)) {
	defer close(s.done)
	for retry, last := firstRetry, false; ; retry = min(lastRetry, 2*retry) {
		err := s.stream(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		if retry == firstRetry {
			report(err)
		}
		if last {
			return
		}
		select {
		case <-s.closing:
			last = true
		case <-ctx.Done():
			return
		case <-time.After(retry):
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
	dropped := make(chan error, 1)
	go func() {
		_, _, err := conn.NextReader() // a server says nothing but why it hangs up
		dropped <- explain(err)
	}()
	l := &line{frames: make(chan []byte, backlog)}
	s.line.Store(l)
	defer s.line.Store(nil)
	write := func(frame []byte) error {
		_ = conn.SetWriteDeadline(time.Now().Add(writeWait)) // the write fails too
		return conn.WriteMessage(websocket.BinaryMessage, frame)
	}
	for {
		select {
		case err := <-dropped:
			return err
		case <-s.closing:
			if !l.inStep {
				return write(s.final)
			}
			for len(l.frames) > 0 && err == nil { // these are far smaller
				err = write(<-l.frames)
			}
			return err
		case frame := <-l.frames:
			if err := write(frame); err != nil {
				return err
			}
		}
	}
}

func (s *Sender) dial(ctx context.Context) (*websocket.Conn, error) {
	dialer := websocket.Dialer{HandshakeTimeout: dialWait}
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
		return nil, errors.New("it does not take the token in " + TokenVariable)
	}
	return nil, fmt.Errorf("it answers %s", answer.Status)
}

func explain(err error) error {
	switch closed, ok := errors.AsType[*websocket.CloseError](err); {
	case ok && closed.Code == websocket.ClosePolicyViolation:
		return errors.New(closed.Text)
	case ok && closed.Code == websocket.CloseMessageTooBig:
		return errors.New("the profile is too large to stream")
	}
	return errors.New("the connection was lost")
}
