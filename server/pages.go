package server

import (
	"net/http"

	"github.com/a-h/templ"

	"cubist/cube/report"
	"cubist/server/library"
	"cubist/views"
	"cubist/views/explore"
)

func render(w http.ResponseWriter, r *http.Request, status int, page templ.Component) {
	templ.Handler(page, templ.WithStatus(status)).ServeHTTP(w, r)
}

func problem(w http.ResponseWriter, r *http.Request, status int, title, explanation, home string) {
	render(w, r, status, views.Problem(title, explanation, home))
}

// withReport finds the report that a request's path names.
func (s *Server) withReport(handle func(http.ResponseWriter, *http.Request, *library.Report)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if found, err := s.library.Find(r.PathValue("id")); err == nil {
			handle(w, r, found)
		} else {
			problem(w, r, http.StatusNotFound, "There is no such experiment", "It may have been moved or deleted.", s.access.home)
		}
	})
}

// visitOrExplain starts a visit on the request's view. Where it cannot, it answers the request and returns nil.
func (s *Server) visitOrExplain(w http.ResponseWriter, r *http.Request, shown *library.Report) *visit {
	v := &visit{server: s, report: shown}
	if err := v.open(r.URL.RawQuery); err != nil {
		problem(w, r, http.StatusUnprocessableEntity, "This profile cannot be opened", explore.Sentence(err), s.access.home)
		return nil
	}
	return v
}

// libraryPage serves GET {home}.
func (s *Server) libraryPage(w http.ResponseWriter, r *http.Request) {
	catalogue := s.library.Catalogue()
	var listings []views.Listing
	for _, e := range catalogue.Experiments {
		first := e.Reports[0]
		listing := views.Listing{Title: e.Title, URL: s.pathOf(first), Folder: e.Folder}
		if listing.Reports = s.reportLinks(first); first.Info != nil {
			listing.Modified = first.Info.ModTime()
			if first.Info.Mode().IsRegular() {
				listing.Bytes = first.Info.Size()
			}
		}
		listings = append(listings, listing)
	}
	var notices []string
	for _, err := range catalogue.Problems {
		notices = append(notices, explore.Sentence(err))
	}
	render(w, r, http.StatusOK, views.LibraryPage(s.access.home, listings, notices))
}

// experimentPage serves GET {home}e/{id}.
func (s *Server) experimentPage(w http.ResponseWriter, r *http.Request, shown *library.Report) {
	v := s.visitOrExplain(w, r, shown)
	if v == nil {
		return
	}
	defer v.close()
	frame := views.Experiment{
		Title: shown.Experiment.Title, Size: report.Size(v.session.Experiment()), Home: s.access.home,
		Socket: s.pathOf(shown) + "/socket", Reports: s.reportLinks(shown), Downloads: s.downloadLinks(shown),
	}
	render(w, r, http.StatusOK, views.ExperimentPage(frame, v.session.Render()))
}

func (s *Server) reportLinks(shown *library.Report) (links []views.Link) {
	for _, other := range shown.Experiment.Reports {
		if other.Name != "" {
			links = append(links, views.Link{Title: other.Name, URL: s.pathOf(other), Current: other == shown})
		}
	}
	return links
}
