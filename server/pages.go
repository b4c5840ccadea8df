package server

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"cubist/server/access"
	"cubist/server/library"
	"cubist/server/live"
	"cubist/views"
	"cubist/views/explore"
)

func render(w http.ResponseWriter, r *http.Request, status int, page templ.Component) {
	templ.Handler(page, templ.WithStatus(status)).ServeHTTP(w, r)
}

// wait answers with a page that tries again each second.
func (s *Server) wait(w http.ResponseWriter, r *http.Request, status int, title, explanation string) {
	w.Header().Set("Refresh", "1")
	fail(w, r, status, title, explanation)
}

// withReport finds the report that a request's path names.
func (s *Server) withReport(handle func(http.ResponseWriter, *http.Request, *library.Report)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if found, err := s.library.Find(r.PathValue("id")); err == nil {
			handle(w, r, found)
		} else if e, err := s.library.Experiment(r.PathValue("id")); err == nil && e.InTrash() {
			fail(w, r, http.StatusNotFound, "This experiment is in the trash", "An editor can restore it in the library.")
		} else if streamID.MatchString(r.PathValue("id")) {
			s.wait(w, r, http.StatusNotFound, "This server has not heard from the run",
				"The page opens when it does. If the run is over, serve its directory.")
		} else {
			fail(w, r, http.StatusNotFound, "There is no such experiment", "It may have been moved or deleted.")
		}
	})
}

// visitOrExplain starts a visit on the request's view. Where it cannot, it answers the request and returns nil.
func (s *Server) visitOrExplain(w http.ResponseWriter, r *http.Request, shown ...*library.Report) *visit {
	v := &visit{server: s, ctx: r.Context(), reports: shown}
	switch err := v.open(r.URL.RawQuery); {
	case err == nil:
		return v
	case errors.Is(err, live.ErrNotStarted):
		s.wait(w, r, http.StatusAccepted, "Waiting for "+shown[max(0, slices.IndexFunc(shown, (*library.Report).MayGrow))].Experiment.Title,
			"Nothing has been measured yet. The page opens when the program makes its first measured call.")
	case errors.Is(err, library.ErrNotAnalysed):
		s.awaitAnalysis(w, r, shown)
	default:
		fail(w, r, http.StatusUnprocessableEntity, "This profile cannot be opened", explore.Sentence(err))
	}
	return nil
}

// experimentPage serves GET {home}e/{id}.
func (s *Server) experimentPage(w http.ResponseWriter, r *http.Request, shown *library.Report) {
	v := s.visitOrExplain(w, r, shown)
	if v == nil {
		return
	}
	defer v.close()
	visitor := access.Of(r.Context())
	frame := views.Experiment{
		Title: shown.Experiment.Title, Home: visitor.Home, Runs: []string{shown.ID},
		Socket: visitor.PathOf(shown.ID) + "/socket", Reports: s.reportLinks(visitor, shown), Downloads: s.downloadLinks(shown),
	}
	render(w, r, http.StatusOK, views.ExperimentPage(frame, v.render()))
}

func (s *Server) reportLinks(visitor *access.Visitor, shown *library.Report) (links []views.Link) {
	for _, other := range shown.Experiment.Reports {
		if other.Name != "" || shown.Experiment.Trace != "" {
			links = append(links, views.Link{Title: cmp.Or(other.Name, "profile"), URL: visitor.PathOf(other.ID), Current: other == shown})
		}
	}
	if shown.Experiment.Trace != "" {
		links = append(links, views.Link{Title: "timeline", URL: timelinePath(visitor, shown)})
	}
	return links
}
