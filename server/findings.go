package server

import (
	"net/http"

	"cubist/cube/behaviour"
	"cubist/server/access"
	"cubist/server/library"
	"cubist/views/explore"
)

func init() { features = append(features, findingRoutes) }

func findingRoutes(s *Server) []route {
	return []route{
		{"GET /api/experiments/{id}/advice", access.Look, s.advise},
		{"GET /api/experiments/{id}/groups", access.Look, s.groups},
	}
}

// advise answers with what `advise --format json` prints. The query's region narrows it as the flag does.
func (s *Server) advise(w http.ResponseWriter, r *http.Request) {
	s.conclude(w, r, "There is no advice", func(shown *library.Report, profile *explore.Profile) (any, error) {
		report, err := profile.Diagnosis()
		if region := r.URL.Query().Get("region"); err == nil && region != "" {
			report, err = report.Within(region)
		}
		if err != nil {
			return nil, err
		}
		return report.Document(shown.Name, "e/"+shown.ID), nil
	})
}

// groups answers with what `groups --format json` prints. The query has its flags.
func (s *Server) groups(w http.ResponseWriter, r *http.Request) {
	s.conclude(w, r, "There are no groups", func(_ *library.Report, profile *explore.Profile) (any, error) {
		query := r.URL.Query()
		return profile.Groups(behaviour.Request{Metric: query.Get("metric"), By: query.Get("by"), Region: query.Get("region")})
	})
}

// conclude answers with a document about the report that the path names.
func (s *Server) conclude(
	w http.ResponseWriter, r *http.Request, refusal string, write func(*library.Report, *explore.Profile) (any, error),
) {
	shown, err := s.find(r.Context(), r.PathValue("id"))
	if err != nil {
		fail(w, r, http.StatusNotFound, "There is no such experiment", explore.Sentence(err))
		return
	}
	var document any
	lease, err := s.borrow(r.Context(), shown)
	if err == nil {
		defer lease.Release()
		document, err = write(shown, lease.Profile)
	}
	if err != nil {
		fail(w, r, http.StatusUnprocessableEntity, refusal, explore.Sentence(err))
		return
	}
	writeJSON(w, http.StatusOK, document)
}

// keepDiagnosing follows each answer to an action. It seeks the findings apart from clicks, and then has the page ask
// for them.
func (c *conversation) keepDiagnosing() {
	if c.session == nil {
		return
	}
	diagnose := c.session.PendingDiagnosis()
	if diagnose == nil || c.diagnosing.Swap(true) {
		return
	}
	err := c.inBackground(func(open *explore.Profile) {
		diagnose(open)
		c.diagnosing.Store(false)
		c.announce()
	})
	if err != nil { // the next answer reports it
		c.diagnosing.Store(false)
	}
}
