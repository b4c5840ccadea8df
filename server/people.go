package server

import (
	"net/http"

	"cubist/server/access"
)

func init() { features = append(features, peopleRoutes) }

func peopleRoutes(*Server) []route {
	return []route{{"GET /api/me", access.Public, me}}
}

// me serves GET /api/me.
func me(w http.ResponseWriter, r *http.Request) {
	if v := access.Of(r.Context()); v.Role == access.Stranger {
		fail(w, r, http.StatusUnauthorized, "", "This needs a token that the server knows.")
	} else {
		writeJSON(w, http.StatusOK, access.Person{ID: v.ID, Name: v.Name, Role: v.Role})
	}
}
