// Package server answers browsers and scripts: pages, the websockets that update them, downloads and the JSON API.
package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/gorilla/websocket"
	"github.com/klauspost/compress/gzhttp"

	"cubist/server/access"
	"cubist/server/catalogue"
	"cubist/server/library"
	"cubist/server/sources"
	"cubist/static"
	"cubist/views/lanes"
)

// policy lets a page load nothing from other hosts, and run no script that a profile's text could bring in.
const policy = "default-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data: blob:; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// A Config is what a server is made from.
type Config struct {
	Catalogue *catalogue.DB
	Library   *library.Library
	Sources   *sources.Finder

	Token, Owner string   // the owner's token and name
	Origin       string   // where the server listens
	URL          *url.URL // where others reach it, if that is elsewhere; may have a path
	Proxy        Proxy
	Log          *slog.Logger // of requests; may be nil
}

// A Server shows a library to those who may see it.
type Server struct {
	config  Config
	library *library.Library
	sources *sources.Finder
	keeper  *access.Keeper
	access  owner
	prefix  string // of all paths, without a slash at its end
	origins *http.CrossOriginProtection

	routes  []route
	mux     *http.ServeMux
	states  sync.Map
	meters  meters
	sockets sockets
}

// New returns a server with the routes of all features.
func New(config Config) (*Server, error) {
	s := &Server{config: config, library: config.Library, sources: config.Sources, origins: http.NewCrossOriginProtection()}
	if config.Token == "" {
		return nil, errors.New("a server needs a token")
	}
	if config.URL != nil {
		s.prefix = strings.TrimRight(config.URL.EscapedPath(), "/")
		if err := s.origins.AddTrustedOrigin(config.URL.Scheme + "://" + config.URL.Host); err != nil {
			return nil, err
		}
	}
	if err := s.openAccess(); err != nil {
		return nil, err
	}
	compress, err := gzhttp.NewWrapper(gzhttp.ContentTypes([]string{
		"text/html", "text/css", "text/javascript", "application/json", lanes.FrameType,
	}))
	if err != nil {
		return nil, err
	}
	s.routes = []route{{"GET " + static.Folder() + "{name...}", access.Public, asset}}
	for _, feature := range features {
		s.routes = append(s.routes, feature(s)...)
	}
	s.sockets.ending, s.sockets.end = context.WithCancel(context.Background())
	s.mux = http.NewServeMux()
	for _, route := range s.routes {
		s.mux.Handle(route.pattern, s.guard(route, compress(route.handle)))
	}
	s.mux.HandleFunc("/", s.elsewhere)
	return s, nil
}

// Close ends the websockets, and what the features have started.
func (s *Server) Close() (err error) {
	s.sockets.close()
	for _, state := range s.states.Range {
		if closer, ok := state.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return err
}

// StartPath returns the path and query to open first: the only experiment, or else the list. It holds the token.
func (s *Server) StartPath() string {
	path := s.access.home
	if first := s.library.Start(); first != nil {
		path += "e/" + first.ID
	}
	return path + "?token=" + url.QueryEscape(s.config.Token)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if websocket.IsWebSocketUpgrade(r) {
		s.sockets.open.RLock()
		defer s.sockets.open.RUnlock()
	}
	s.recorded(w, r, s.admit)
}

func asset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	http.ServeFileFS(w, r, static.Files, r.PathValue("name"))
}
