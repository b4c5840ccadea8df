package server

import (
	"errors"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"cubist/cube/pieces"
	"cubist/server/library"
	"cubist/server/live"
	"cubist/views"
	"cubist/views/explore"
)

func render(w http.ResponseWriter, r *http.Request, status int, page templ.Component) {
	templ.Handler(page, templ.WithStatus(status)).ServeHTTP(w, r)
}

func problem(w http.ResponseWriter, r *http.Request, status int, title, explanation, home string) {
	render(w, r, status, views.Problem(title, explanation, home))
}

// wait answers with a page that tries again each second.
func (s *Server) wait(w http.ResponseWriter, r *http.Request, status int, title, explanation string) {
	w.Header().Set("Refresh", "1")
	problem(w, r, status, title, explanation, s.access.home)
}

// withReport finds the report that a request's path names.
func (s *Server) withReport(handle func(http.ResponseWriter, *http.Request, *library.Report)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if found, err := s.library.Find(r.PathValue("id")); err == nil {
			handle(w, r, found)
		} else if streamID.MatchString(r.PathValue("id")) {
			s.wait(w, r, http.StatusNotFound, "This server has not heard from the run",
				"The page opens when it does. If the run is over, serve its directory.")
		} else {
			problem(w, r, http.StatusNotFound, "There is no such experiment",
				"It may have been moved or deleted.", s.access.home)
		}
	})
}

// visitOrExplain starts a visit on the request's view. Where it cannot, it answers the request and returns nil.
func (s *Server) visitOrExplain(w http.ResponseWriter, r *http.Request, shown *library.Report) *visit {
	v := &visit{server: s, report: shown}
	switch err := v.open(r.URL.RawQuery); {
	case err == nil:
		return v
	case errors.Is(err, live.ErrNotStarted):
		s.wait(w, r, http.StatusAccepted, "Waiting for "+shown.Experiment.Title,
			"Nothing has been measured yet. The page opens when the program makes its first measured call.")
	default:
		problem(w, r, http.StatusUnprocessableEntity, "This profile cannot be opened", explore.Sentence(err), s.access.home)
	}
	return nil
}

var listedStates = map[pieces.State]string{"": "waiting", pieces.Running: "live", pieces.Killed: "killed"}

// libraryPage serves GET {home}.
func (s *Server) libraryPage(w http.ResponseWriter, r *http.Request) {
	catalogue := s.library.Catalogue()
	var running, others []views.Listing
	for _, e := range slices.Concat(s.library.Streamed(), catalogue.Experiments) {
		first := e.Reports[0]
		glance := first.Glance()
		listing := views.Listing{
			Title: e.Title, URL: s.pathOf(first), Folder: e.Folder, Reports: s.reportLinks(first),
			State: listedStates[glance.State], Modified: glance.Written,
		}
		if first.Info != nil && first.Info.Mode().IsRegular() {
			listing.Bytes = first.Info.Size()
		}
		if glance.State == pieces.Running {
			running = append(running, listing)
		} else {
			others = append(others, listing)
		}
	}
	var notices []string
	for _, err := range catalogue.Problems {
		notices = append(notices, explore.Sentence(err))
	}
	render(w, r, http.StatusOK, views.LibraryPage(s.access.home, append(running, others...), notices))
}

// experimentPage serves GET {home}e/{id}.
func (s *Server) experimentPage(w http.ResponseWriter, r *http.Request, shown *library.Report) {
	v := s.visitOrExplain(w, r, shown)
	if v == nil {
		return
	}
	defer v.close()
	frame := views.Experiment{
		Title: shown.Experiment.Title, Home: s.access.home,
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
