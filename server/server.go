// Package server answers browsers: pages, the websocket that updates them, and downloads.
package server

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"

	"cubist/measure/relay"
	"cubist/server/library"
	"cubist/server/sources"
	"cubist/static"
)

// policy lets a page load nothing from other hosts, and run no script that a profile's text could bring in.
const policy = "default-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data: blob:; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// A Server shows a library to those who have its token.
type Server struct {
	library *library.Library
	sources *sources.Finder
	access  access
	routes  *http.ServeMux
}

// New returns a server whose source tab reads through a finder.
func New(experiments *library.Library, finder *sources.Finder, token string) *Server {
	s := &Server{library: experiments, sources: finder, access: newAccess(token), routes: http.NewServeMux()}
	private := func(path string, handler http.Handler) {
		s.routes.Handle("GET "+s.access.home+path, s.access.guard(handler))
	}
	private("{$}", gzhttp.GzipHandler(http.HandlerFunc(s.libraryPage)))
	private("e/{id}", gzhttp.GzipHandler(s.withReport(s.experimentPage)))
	private("e/{id}/socket", s.withReport(s.socket))
	private("e/{id}/export/{file}", s.withReport(s.download))
	s.routes.Handle("GET "+static.Folder()+"{name}", gzhttp.GzipHandler(http.HandlerFunc(asset)))
	s.routes.HandleFunc("GET "+relay.StreamPath+"{id}", s.stream)
	s.routes.HandleFunc("GET "+relay.WatchPath+"{id}", s.watch)
	s.routes.HandleFunc("GET /", s.elsewhere)
	return s
}

// StartPath returns the path and query to open first: the only experiment, or else the list. It holds the token.
func (s *Server) StartPath() string {
	path := s.access.home
	if experiments := s.library.Known().Experiments; len(experiments) == 1 {
		path = s.pathOf(experiments[0].Reports[0])
	}
	return s.access.withToken(path)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	s.routes.ServeHTTP(w, r)
}

func (s *Server) pathOf(report *library.Report) string { return s.access.home + "e/" + report.ID }

func asset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	http.ServeFileFS(w, r, static.Files, r.PathValue("name"))
}

// elsewhere leads those with the token to the start, and tells others nothing.
func (s *Server) elsewhere(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/" && s.access.hasToken(r):
		http.Redirect(w, r, s.StartPath(), http.StatusSeeOther)
	case s.access.hasToken(r) || s.access.hasCookie(r):
		problem(w, r, http.StatusNotFound, "There is no such page", "The link may have been cut short.", s.access.home)
	default:
		refuse(w, r)
	}
}
