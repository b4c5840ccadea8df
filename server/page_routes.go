package server

import (
	"cubist/server/access"
	"cubist/server/library"
)

func init() { features = append(features, pageRoutes) }

func pageRoutes(s *Server) []route {
	return []route{
		{"GET /{$}", access.Browse, s.libraryPage},
		{"GET /e/{id}", access.Look, s.withReport(s.experimentPage).ServeHTTP},
		{"GET /e/{id}/socket", access.Look, s.withReport(s.socket).ServeHTTP},
	}
}

func (s *Server) pathOf(report *library.Report) string { return s.access.home + "e/" + report.ID }
