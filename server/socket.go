package server

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"cubist/server/access"
	"cubist/server/library"
	"cubist/server/live"
	"cubist/views"
	"cubist/views/explore"
)

const (
	maxMessage = 4 << 20
	// Pings keep an idle tunnel open, and show when a laptop has gone.
	pingEvery = 30 * time.Second
	writeWait = time.Minute
)

// The upgrader refuses a page from another origin, as it does by default.
var upgrader = websocket.Upgrader{EnableCompression: true}

// A message is one action, and how the viewer's window looked when it was sent. Each gets one views.Update back.
type message struct {
	Action explore.Action `json:"action"`
	Screen explore.Screen `json:"screen"`
	// Outdated says that the action was aimed at the rows from before the last advance.
	Outdated bool `json:"outdated"`
}

// socket serves GET {home}e/{id}/socket.
func (s *Server) socket(w http.ResponseWriter, r *http.Request, shown *library.Report) {
	s.converse(w, r, []*library.Report{shown})
}

func (s *Server) converse(w http.ResponseWriter, r *http.Request, shown []*library.Report) {
	s.overSocket(w, r, func(ctx context.Context, conn *websocket.Conn) {
		c := conversation{server: s, ctx: ctx, reports: shown, conn: conn}
		defer c.end()
		_ = c.inBackground((*explore.Profile).Prefetch) // the first answer reports a fault
		for c.exchange(ctx) == nil {
		}
	})
}

// overSocket keeps a page's websocket open for as long as talk runs.
func (s *Server) overSocket(w http.ResponseWriter, r *http.Request, talk func(context.Context, *websocket.Conn)) {
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // the upgrader has answered
	}
	defer conn.Close()
	conn.SetReadLimit(maxMessage)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go ping(ctx, conn)
	defer s.closeWhenTrashed(conn, r)()
	talk(ctx, conn)
}

// closeTrashed is the code with which a socket closes when its experiment is deleted; see static/home.js.
const closeTrashed = 4410

// closeWhenTrashed closes a socket when an experiment that its request names goes to the trash.
func (s *Server) closeWhenTrashed(conn *websocket.Conn, r *http.Request) (stop func()) {
	return s.library.WhenTrashed(append(r.URL.Query()["run"], r.PathValue("id")), func() {
		farewell := websocket.FormatCloseMessage(closeTrashed, "")
		_ = conn.WriteControl(websocket.CloseMessage, farewell, time.Now().Add(time.Second)) // it may have gone
		_ = conn.Close()
	})
}

func ping(ctx context.Context, conn *websocket.Conn) {
	for ticks := time.Tick(pingEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			_ = conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeWait)) // the reader fails too
		}
	}
}

// A conversation is a visit over a websocket.
type conversation struct {
	visit
	updater views.Updater
	query   string   // of the view that the page shows
	watcher *watcher // nil unless the experiment may grow

	conn    *websocket.Conn
	writing sync.Mutex

	diagnosing atomic.Bool
}

// Names in profiles are not always UTF-8, and typed text can hold half a surrogate pair.
var lenient = jsontext.AllowInvalidUTF8(true)

func (c *conversation) end() {
	if c.watcher != nil {
		_ = c.conn.Close() // the watcher may be writing
		c.watcher.stop()
	}
	c.close()
}

func (c *conversation) exchange(ctx context.Context) error {
	_, data, err := c.conn.ReadMessage()
	if err != nil {
		return err
	}
	var m message
	if err := json.Unmarshal(data, &m, lenient); err != nil {
		return err
	}
	update, err := c.answer(ctx, m)
	if err != nil {
		return err
	}
	err = c.write(update)
	c.keepWatch(ctx, m.Action)
	c.keepDiagnosing()
	return err
}

func (c *conversation) write(update *views.Update) error {
	data, err := json.Marshal(update, lenient)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if err := c.conn.SetWriteDeadline(time.Now().Add(writeWait)); err != nil {
		return err
	}
	return c.conn.WriteMessage(websocket.TextMessage, data)
}

func (c *conversation) notice(err error) *views.Update {
	return &views.Update{Notices: []string{access.Of(c.ctx).Reveal.Text(explore.Sentence(err))}}
}

func (c *conversation) answer(ctx context.Context, m message) (*views.Update, error) {
	if err := maySend(ctx, m.Action.Do); err != nil {
		return c.notice(err), nil
	}
	if m.Action.Do == "open" || m.Action.Do == "resume" {
		c.query = m.Action.Arg
	}
	var later *loan
	if m.Action.Do == "advance" && c.watcher != nil && (c.session == nil || !c.session.Paused()) {
		later = c.watcher.take()
	}
	if later != nil && c.session == nil {
		c.start(later, c.query)
		later = nil
	}
	changed := c.lease != nil && c.lease.Stale()
	if c.lease == nil || changed {
		if err := c.open(c.query); errors.Is(err, live.ErrNotStarted) {
			return &views.Update{}, nil // the page keeps what it had before the line dropped
		} else if err != nil {
			return c.notice(err), nil
		}
	}
	c.session.SetScreen(m.Screen)
	if later != nil {
		c.advance(later)
	}
	if a := m.Action; m.Outdated && a.Item != nil {
		*a.Item = c.session.Renumbered(a.Pane, *a.Item)
	}
	var reply explore.Reply
	if changed {
		// The action was aimed at the rows of the old file.
		reply.Toast = "The file has changed, and is shown as it is now."
	} else if reply = c.session.Do(m.Action); m.Action.Do == "hover" {
		return c.updater.Update(ctx, nil, reply)
	}
	page := c.render()
	c.query = page.Query
	update, err := c.updater.Update(ctx, page, reply)
	update.Renumbered = later != nil
	return update, err
}
