package server

import (
	"net/http"
	"strings"
	"time"

	"cubist/server/access"
	"cubist/server/catalogue"
	"cubist/views"
)

const maxDays = 3650

// issued is the one answer that has a key's secret.
type issued struct {
	access.Key
	URL   string `json:"url,omitzero"`
	Token string `json:"token,omitzero"`
}

// issue makes a key for the visitor that lasts some days, or with 0 for good. Where it cannot, it answers the request.
func (s *Server) issue(
	w http.ResponseWriter, r *http.Request, key access.Key, days float64, answer func(access.Key, string) issued,
) {
	if days < 0 || days > maxDays {
		decline(w, r, access.Objection("days must be from 0, for no end, to 3650"))
		return
	}
	if key.Maker = access.Of(r.Context()).ID; days > 0 {
		key.Expires = catalogue.At(time.Now().Add(time.Duration(days * float64(24*time.Hour))))
	}
	if key, secret, err := s.keeper.Issue(key); err != nil {
		decline(w, r, err)
	} else {
		writeJSON(w, http.StatusCreated, answer(key, secret))
	}
}

func (s *Server) listKeys(kind access.Kind) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, http.StatusOK, s.keeper.Keys(kind, access.Of(r.Context())))
	}
}

func (s *Server) revokeKey(kind access.Kind) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conclude(w, r, s.keeper.Revoke(kind, access.Of(r.Context()), r.PathValue("key")))
	}
}

// conclude answers a change that has no result.
func conclude(w http.ResponseWriter, r *http.Request, err error) {
	if err != nil {
		decline(w, r, err)
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
}

// keyRow describes a key for a list.
func (s *Server) keyRow(visitor *access.Visitor, key access.Key) views.Key {
	maker, _ := s.keeper.Person(key.Maker) // a key goes with its maker
	row := views.Key{
		ID: key.ID, Name: key.Name, Role: string(key.Role), Maker: maker.Name, Reveal: key.Reveal,
		Created: key.Created.Time, Expires: key.Expires.Time, SignsIn: key.Person != "",
	}
	if key.Kind == access.Link {
		row.Page = views.Link{Title: strings.Join(s.titlesOf(key.Page), ", "), URL: visitor.Home + key.Page}
	}
	return row
}
