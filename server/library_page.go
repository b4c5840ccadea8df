package server

import (
	"net/http"

	"cubist/cube/pieces"
	"cubist/server/access"
	"cubist/server/library"
	"cubist/views"
	"cubist/views/explore"
)

// libraryPage serves GET {home}.
func (s *Server) libraryPage(w http.ResponseWriter, r *http.Request) {
	s.library.Refresh()
	visitor := access.Of(r.Context())
	found, _ := s.library.Search(library.Query{}) // which is a valid query
	var listings []views.Listing
	for _, e := range found {
		listing := views.Listing{
			Title: e.Title, URL: visitor.PathOf(e.Reports[0].ID), Folder: e.Folder, Reports: s.reportLinks(visitor, e.Reports[0]),
			Modified: e.Date.Time, Bytes: e.Bytes,
		}
		if e.State != pieces.Finished {
			listing.State = library.States[e.State]
		}
		listings = append(listings, listing)
	}
	var notices []string
	for _, err := range s.library.Problems() {
		notices = append(notices, explore.Sentence(err))
	}
	render(w, r, http.StatusOK, views.LibraryPage(visitor.Home, listings, notices))
}
