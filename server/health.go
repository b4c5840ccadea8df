package server

import (
	"io"
	"net/http"

	"cubist/server/access"
)

func init() { features = append(features, healthRoutes) }

// Anyone may ask these, so they tell one word.
func healthRoutes(s *Server) []route {
	return []route{{"GET /healthz", access.Public, alive}, {"GET /readyz", access.Public, s.ready}}
}

// alive serves GET /healthz. It ignores the database, without which a server still shows its experiments, and which a
// restart would not bring back.
func alive(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "ok\n") // the client has gone
}

// ready serves GET /readyz.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	if err := s.config.Catalogue.Available(); err != nil {
		recordOf(r).problem = err.Error()
		http.Error(w, "unavailable", http.StatusServiceUnavailable)
	} else {
		alive(w, r)
	}
}
