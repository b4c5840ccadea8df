package server

import (
	"net/http"

	"cubist/server/access"
	"cubist/server/library"
	"cubist/views/explore"
)

func init() { features = append(features, findingRoutes) }

func findingRoutes(s *Server) []route {
	return []route{{"GET /api/experiments/{id}/advice", access.Look, s.advise}}
}

// advise answers with what `advise --format json` prints. The query's region narrows it as the flag does.
func (s *Server) advise(w http.ResponseWriter, r *http.Request) {
	var lease *library.Lease
	shown, err := s.find(r.Context(), r.PathValue("id"))
	if err != nil {
		fail(w, r, http.StatusNotFound, "There is no such experiment", explore.Sentence(err))
		return
	}
	refused := func(err error) bool {
		if err != nil {
			fail(w, r, http.StatusUnprocessableEntity, "There is no advice", explore.Sentence(err))
		}
		return err != nil
	}
	if lease, err = s.borrow(r.Context(), shown); refused(err) {
		return
	}
	defer lease.Release()
	report, err := lease.Diagnosis()
	if region := r.URL.Query().Get("region"); err == nil && region != "" {
		report, err = report.Within(region)
	}
	if !refused(err) {
		writeJSON(w, http.StatusOK, report.Document(shown.Name, "e/"+shown.ID))
	}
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
