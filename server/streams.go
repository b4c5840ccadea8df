package server

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"cubist/measure/relay"
	"cubist/server/access"
	"cubist/server/live"
)

// streamSilence is how long a collector may send nothing before its connection is closed. It then makes another.
const streamSilence = 10 * time.Minute

var streamID = regexp.MustCompile(`^` + relay.IDPrefix + `[0-9a-f]{1,64}$`)

func init() { features = append(features, streamRoutes) }

func streamRoutes(s *Server) []route {
	return []route{
		{"GET " + relay.StreamPath + "{id}", access.Upload, s.stream},
		{"GET " + relay.WatchPath + "{id}", access.Public, s.watch},
	}
}

// stream serves GET /stream/{id}, the websocket on which a collector sends its piece.
func (s *Server) stream(w http.ResponseWriter, r *http.Request) {
	const longestName = 255
	id, title, piece := r.PathValue("id"), r.FormValue("title"), r.FormValue("piece")
	if !streamID.MatchString(id) || max(len(title), len(piece)) > longestName {
		http.Error(w, "This is not the name of a run and a piece.", http.StatusBadRequest)
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil) // without compression, the read limit is what a frame takes
	if err != nil {
		return // the upgrader has answered
	}
	defer conn.Close()
	run, err := s.library.Stream(id, cmp.Or(title, id), senderOf(r))
	if err == nil {
		err = receive(conn, run.Feeder(piece))
	}
	if err != nil {
		const longestReason = 120
		reason := strings.ToValidUTF8(err.Error()[:min(longestReason, len(err.Error()))], "")
		farewell := websocket.FormatCloseMessage(websocket.ClosePolicyViolation, reason)
		_ = conn.WriteControl(websocket.CloseMessage, farewell, time.Now().Add(time.Second)) // it may have gone
	}
}

// receive feeds a run until the connection ends. Its error is about a frame.
func receive(conn *websocket.Conn, feeder *live.Feeder) error {
	conn.SetReadLimit(live.MaxFrame)
	for {
		_ = conn.SetReadDeadline(time.Now().Add(streamSilence)) // the read fails too
		_, frame, err := conn.NextReader()
		if err != nil {
			return nil
		}
		message := &watchedReader{Reader: frame}
		if err := feeder.Feed(message); message.broken || errors.Is(err, live.ErrRetired) {
			return nil
		} else if err != nil {
			return err
		}
		_ = conn.SetWriteDeadline(time.Now().Add(streamSilence))
		_ = conn.WriteMessage(websocket.BinaryMessage, nil) // the next read fails too
	}
}

// A watchedReader tells a connection that broke in the middle of a frame from a frame that is wrong.
type watchedReader struct {
	io.Reader
	broken bool
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.broken = err != nil && !errors.Is(err, io.EOF)
	return n, err
}

// watch serves GET /watch/{id}. It must not give the home path away.
func (s *Server) watch(w http.ResponseWriter, r *http.Request) {
	visitor, id := access.Of(r.Context()), url.PathEscape(r.PathValue("id"))
	if visitor.May(access.Browse) {
		http.Redirect(w, r, visitor.PathOf(id), http.StatusSeeOther)
	} else {
		s.askForToken(w, r, http.StatusOK, "e/"+id)
	}
}
