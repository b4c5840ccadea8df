package server

import (
	"encoding/json/v2"
	"errors"
	"net/http"
	"strings"

	"cubist/server/access"
	"cubist/server/catalogue"
	"cubist/server/library"
	"cubist/views"
	"cubist/views/explore"
)

// fail answers with a page that explains a problem, or on a route of the API with {"error": explanation}.
func fail(w http.ResponseWriter, r *http.Request, status int, title, explanation string) {
	visitor := access.Of(r.Context())
	recordOf(r).problem = explanation
	if explanation = visitor.Reveal.Text(explanation); isAPI(r) {
		writeJSON(w, status, map[string]string{"error": explanation})
	} else if visitor.May(access.Look) {
		render(w, r, status, views.Problem(title, explanation, visitor.Home))
	} else {
		render(w, r, status, views.Problem(title, explanation, ""))
	}
}

// decline answers with an error of the keeper's, the library's or the catalogue's.
func decline(w http.ResponseWriter, r *http.Request, err error) {
	_, objected := errors.AsType[access.Objection](err)
	_, refused := errors.AsType[library.Refusal](err)
	status := http.StatusInternalServerError
	switch {
	case objected, refused:
		status = http.StatusBadRequest
	case errors.Is(err, access.ErrUnknown), errors.Is(err, library.ErrUnknown), errors.Is(err, catalogue.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, catalogue.ErrNotDurable), errors.Is(err, catalogue.ErrTooManyNotes):
		status = http.StatusConflict
	case errors.Is(err, library.ErrTooLarge):
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, catalogue.ErrDiskFull):
		status = http.StatusInsufficientStorage
	case errors.Is(err, catalogue.ErrUnavailable), errors.Is(err, catalogue.ErrUncertain):
		status = http.StatusServiceUnavailable
		w.Header().Set("Retry-After", "2")
	}
	fail(w, r, status, "That did not work", explore.Sentence(err))
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, value, lenient) // the client has gone
}

// readJSON reads a request's body. Where it cannot, it answers the request and returns false.
func readJSON(w http.ResponseWriter, r *http.Request, into any) bool {
	err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxMessage), into, json.RejectUnknownMembers(true), lenient)
	if err != nil {
		fail(w, r, http.StatusBadRequest, "The request is damaged", explore.Sentence(err))
	}
	return err == nil
}
