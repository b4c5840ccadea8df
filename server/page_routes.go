package server

import "cubist/server/access"

func init() { features = append(features, pageRoutes) }

func pageRoutes(s *Server) []route {
	return []route{
		{"GET /{$}", access.Browse, s.libraryPage},
		{"GET /e/{id}", access.Look, s.withReport(s.experimentPage).ServeHTTP},
		{"GET /e/{id}/socket", access.Look, s.withReport(s.socket).ServeHTTP},
	}
}
