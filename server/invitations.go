package server

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"cubist/server/access"
	"cubist/views"
	"cubist/views/explore"
)

const (
	joinPath       = "/join/"
	invitationDays = 7
	signInDays     = 1.0 / 24
)

func init() { features = append(features, invitationRoutes) }

func invitationRoutes(s *Server) []route {
	return []route{
		{"GET /api/invitations", access.Administer, s.listKeys(access.Invitation)},
		{"POST /api/invitations", access.Administer, s.invite},
		{"DELETE /api/invitations/{key}", access.Administer, s.revokeKey(access.Invitation)},
		{"GET " + joinPath + "{secret}", access.Public, s.joinPage},
		{"POST " + joinPath + "{secret}", access.Public, s.join},
		{"POST /api/me/sessions", access.Browse, withSession(s.inviteSelf)},
		{"DELETE /api/me/session", access.Browse, withSession(s.signOut)},
	}
}

// invite serves POST /api/invitations.
func (s *Server) invite(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Name   string      `json:"name"`
		Role   access.Role `json:"role"`
		Person string      `json:"person"`
		Days   float64     `json:"days"`
	}
	if readJSON(w, r, &asked) {
		key := access.Key{Name: asked.Name, Role: cmp.Or(asked.Role, access.Viewer), Person: asked.Person}
		s.issueInvitation(w, r, key, cmp.Or(asked.Days, invitationDays))
	}
}

func (s *Server) issueInvitation(w http.ResponseWriter, r *http.Request, key access.Key, days float64) {
	key.Kind = access.Invitation
	s.issue(w, r, key, days, func(key access.Key, secret string) issued {
		return issued{Key: key, URL: s.publicURL(r, joinPath+secret)}
	})
}

// withSession keeps a weak token from becoming its maker, and the proxy's people from getting round the proxy.
func withSession(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if access.Of(r.Context()).Key.Kind == access.Session {
			handle(w, r)
		} else {
			decline(w, r, access.Objection("this is for a browser that has signed in with an invitation"))
		}
	}
}

// inviteSelf serves POST /api/me/sessions, which gives a link that signs in another browser.
func (s *Server) inviteSelf(w http.ResponseWriter, r *http.Request) {
	s.issueInvitation(w, r, access.Key{Person: access.Of(r.Context()).ID}, signInDays)
}

// signOut serves DELETE /api/me/session.
func (s *Server) signOut(w http.ResponseWriter, r *http.Request) {
	visitor := access.Of(r.Context())
	s.setCookie(w, r, "", -time.Second)
	conclude(w, r, s.keeper.Revoke(access.Session, visitor, visitor.Key.ID))
}

// joinPage serves GET /join/{secret}. It does not use the invitation up, since mail scanners follow links.
func (s *Server) joinPage(w http.ResponseWriter, r *http.Request) {
	s.offerToJoin(w, r, http.StatusOK, "")
}

func (s *Server) offerToJoin(w http.ResponseWriter, r *http.Request, status int, objection string) {
	pass := s.keeper.Try(access.Invitation, r.PathValue("secret"))
	if pass == nil {
		fail(w, r, http.StatusNotFound, "This invitation no longer works",
			"It has been used, has expired or was withdrawn. Ask whoever sent it for a new one.")
		return
	}
	render(w, r, status, views.JoinPage(s.keyRow(access.Of(r.Context()), pass.Key), objection))
}

// join serves POST /join/{secret}.
func (s *Server) join(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 16<<10)
	session, err := s.keeper.Accept(r.PathValue("secret"), r.PostFormValue("name"))
	if _, ok := errors.AsType[access.Objection](err); ok || errors.Is(err, access.ErrUnknown) {
		s.offerToJoin(w, r, http.StatusBadRequest, explore.Sentence(err))
	} else if err != nil {
		decline(w, r, err)
	} else {
		s.setCookie(w, r, session, access.SessionLife)
		redirect(w, s.access.home)
	}
}
