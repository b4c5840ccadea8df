package server

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"slices"

	"github.com/gorilla/websocket"

	"cubist/server/access"
	"cubist/views"
)

// guard lets a request reach a route if its visitor may. Sockets go to the route's own handler, and the rest to plain.
func (s *Server) guard(route route, plain http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		visitor, kept := access.Of(r.Context()), recordOf(r)
		kept.route, kept.report, kept.visitor = route.pattern, r.PathValue("id"), visitor
		switch {
		case !visitor.May(route.needs) && visitor.Role == access.Stranger:
			s.askForToken(w, r, http.StatusUnauthorized, r.URL.RequestURI()[1:])
		case !visitor.May(route.needs) || route.needs == access.Look && namesOthers(r, visitor):
			fail(w, r, http.StatusForbidden, "This is not open to you", limits[visitor.Role])
		case s.isForeign(r):
			fail(w, r, http.StatusForbidden, "This request comes from another site",
				"Only this server’s own pages may send it. Behind a proxy, start the server with --url.")
		case websocket.IsWebSocketUpgrade(r):
			r.Header.Del("Origin") // an upgrader would compare it with the host, which a proxy changes
			s.serveSocket(w, r, route)
		default:
			plain.ServeHTTP(w, r)
		}
	}
}

const unknownToken = "This needs a token that the server knows. Yours may have expired or been revoked."

var limits = map[access.Role]string{
	access.Guest:    "This link opens only what was shared, and only for reading.",
	access.Uploader: "This token can only upload.",
	access.Monitor:  "This token can only read the server’s metrics.",
	access.Viewer:   "You are a viewer here. An admin can give you another role.",
	access.Editor:   "Only an admin can do this.",
}

func namesOthers(r *http.Request, visitor *access.Visitor) bool {
	isOther := func(id string) bool { return id != "" && !visitor.MayOpen(id) }
	return isOther(r.PathValue("id")) || slices.ContainsFunc(r.URL.Query()["run"], isOther)
}

// isForeign reports whether a page of another origin has sent a write, or opens a socket.
func (s *Server) isForeign(r *http.Request) bool {
	if websocket.IsWebSocketUpgrade(r) {
		write := *r
		write.Method, r = http.MethodPost, &write
	}
	return s.origins.Check(r) != nil
}

// closing closes a connection that is taken over from it when its context ends.
type closing struct {
	http.ResponseWriter
	ctx    context.Context
	record *record
}

func (c closing) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffer, err := http.NewResponseController(c.ResponseWriter).Hijack()
	if c.record.upgraded = err == nil; err == nil {
		context.AfterFunc(c.ctx, func() { _ = conn.Close() })
	}
	return conn, buffer, err
}

// askForToken answers a stranger. A browser that knows the home path goes on to a page below it.
func (s *Server) askForToken(w http.ResponseWriter, r *http.Request, status int, onward string) {
	title, explanation := "This page needs the server’s token",
		"Open the whole link that “cubist serve” printed when it started. A server that was started again has a new one."
	if login := s.config.Proxy.login(r); login != "" {
		title, explanation = "You are not a member here", "Ask one of this server’s admins to add the login "+login+"."
	} else if len(s.keeper.People()) > 1 {
		title, explanation = "This browser is not signed in",
			"Ask an admin for an invitation, or make a sign-in link on the People page of a browser that is signed in. "+
				"The server’s owner opens the link that “cubist serve” printed."
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	if isAPI(r) {
		fail(w, r, status, title, unknownToken)
	} else {
		render(w, r, status, views.Refusal(title, explanation, onward))
	}
}

// elsewhere answers what no route does, and tells a stranger nothing.
func (s *Server) elsewhere(w http.ResponseWriter, r *http.Request) {
	if access.Of(r.Context()).Role == access.Stranger {
		s.askForToken(w, r, http.StatusUnauthorized, "")
	} else {
		fail(w, r, http.StatusNotFound, "There is no such page", "Nothing answers at this address. It may have been cut short.")
	}
}
