package server

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"cubist/server/library"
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
}

// socket serves GET {home}e/{id}/socket.
func (s *Server) socket(w http.ResponseWriter, r *http.Request, shown *library.Report) {
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // the upgrader has answered
	}
	defer conn.Close()
	conn.SetReadLimit(maxMessage)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go ping(ctx, conn)

	c := conversation{server: s, report: shown}
	defer c.close()
	_ = c.inBackground((*explore.Profile).Prefetch) // the first answer reports a fault
	for c.exchange(ctx, conn) == nil {
	}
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
	query   string // of the view that the page shows
}

func (c *conversation) exchange(ctx context.Context, conn *websocket.Conn) error {
	// Names in profiles are not always UTF-8, and typed text can hold half a surrogate pair.
	lenient := jsontext.AllowInvalidUTF8(true)
	_, data, err := conn.ReadMessage()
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
	if data, err = json.Marshal(update, lenient); err != nil {
		return err
	}
	if err := conn.SetWriteDeadline(time.Now().Add(writeWait)); err != nil {
		return err
	}
	return conn.WriteMessage(websocket.TextMessage, data)
}

func (c *conversation) answer(ctx context.Context, m message) (*views.Update, error) {
	if m.Action.Do == "open" || m.Action.Do == "resume" {
		c.query = m.Action.Arg
	}
	changed := c.lease != nil && c.lease.Stale()
	if c.lease == nil || changed {
		if err := c.open(c.query); err != nil {
			return &views.Update{Notices: []string{explore.Sentence(err)}}, nil
		}
	}
	c.session.SetScreen(m.Screen)
	var reply explore.Reply
	if changed {
		// The action was aimed at the rows of the old file.
		reply.Toast = "The file has changed, and is shown as it is now."
	} else if reply = c.session.Do(m.Action); m.Action.Do == "hover" {
		return c.updater.Update(ctx, nil, reply)
	}
	page := c.session.Render()
	c.query = page.Query
	return c.updater.Update(ctx, page, reply)
}
