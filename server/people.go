package server

import (
	"cmp"
	"net/http"

	"cubist/server/access"
	"cubist/views"
)

func init() { features = append(features, peopleRoutes) }

func peopleRoutes(s *Server) []route {
	return []route{
		{"GET /people", access.Browse, inPerson(s.peoplePage)},
		{"GET /api/me", access.Public, me},
		{"GET /api/people", access.Administer, s.listPeople},
		{"POST /api/people", access.Administer, s.addPerson},
		{"PATCH /api/people/{person}", access.Administer, s.changePerson},
		{"DELETE /api/people/{person}", access.Administer, s.removePerson},
		{"GET /api/tokens", access.Browse, inPerson(s.listKeys(access.Token))},
		{"POST /api/tokens", access.Browse, inPerson(s.createToken)},
		{"DELETE /api/tokens/{key}", access.Browse, inPerson(s.revokeKey(access.Token))},
	}
}

// inPerson keeps a token from making others that would outlast it, and from revoking its maker's.
func inPerson(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if v := access.Of(r.Context()); v.Key.Kind == access.Token && !v.May(access.Administer) {
			fail(w, r, http.StatusForbidden, "This is not open to you", "Only an admin’s token can manage tokens.")
		} else {
			handle(w, r)
		}
	}
}

// me serves GET /api/me.
func me(w http.ResponseWriter, r *http.Request) {
	if v := access.Of(r.Context()); v.Role == access.Stranger {
		fail(w, r, http.StatusUnauthorized, "", unknownToken)
	} else {
		writeJSON(w, http.StatusOK, access.Person{ID: v.ID, Name: v.Name, Role: v.Role})
	}
}

func (s *Server) listPeople(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, s.keeper.People())
}

// addPerson serves POST /api/people, for those who come through the site's proxy.
func (s *Server) addPerson(w http.ResponseWriter, r *http.Request) {
	savePerson(w, r, http.StatusCreated, s.keeper.Add)
}

// changePerson serves PATCH /api/people/{person}.
func (s *Server) changePerson(w http.ResponseWriter, r *http.Request) {
	savePerson(w, r, http.StatusOK, func(changes access.Person) (access.Person, error) {
		return s.keeper.Change(r.PathValue("person"), changes)
	})
}

func savePerson(w http.ResponseWriter, r *http.Request, status int, save func(access.Person) (access.Person, error)) {
	var asked access.Person
	if !readJSON(w, r, &asked) {
		return
	}
	if person, err := save(asked); err != nil {
		decline(w, r, err)
	} else {
		writeJSON(w, status, person)
	}
}

func (s *Server) removePerson(w http.ResponseWriter, r *http.Request) {
	conclude(w, r, s.keeper.Remove(r.PathValue("person")))
}

// createToken serves POST /api/tokens.
func (s *Server) createToken(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Name string      `json:"name"`
		Role access.Role `json:"role"`
		Days float64     `json:"days"`
	}
	if readJSON(w, r, &asked) {
		key := access.Key{Kind: access.Token, Name: asked.Name, Role: cmp.Or(asked.Role, access.Uploader)}
		s.issue(w, r, key, asked.Days, func(key access.Key, secret string) issued { return issued{Key: key, Token: secret} })
	}
}

// peoplePage serves GET /people. Those who are no admins see only what is their own.
func (s *Server) peoplePage(w http.ResponseWriter, r *http.Request) {
	visitor := access.Of(r.Context())
	rows := func(kind access.Kind) (rows []views.Key) {
		for _, key := range s.keeper.Keys(kind, visitor) {
			rows = append(rows, s.keyRow(visitor, key))
		}
		return rows
	}
	team := views.Team{
		Role: string(visitor.Role), HasSession: visitor.Key.Kind == access.Session, HasProxy: s.config.Proxy.Header != "",
		Server: s.publicURL(r, ""), Invitations: rows(access.Invitation), Tokens: rows(access.Token), Links: rows(access.Link),
	}
	_, team.Reachable = s.publicOrigin(r)
	for _, role := range access.Roles {
		if visitor.Covers(role) {
			team.Roles = append(team.Roles, string(role))
		}
	}
	if visitor.May(access.Administer) {
		for _, p := range s.keeper.People() {
			team.People = append(team.People, views.Person{
				ID: p.ID, Name: p.Name, Role: string(p.Role), Login: p.Login, Joined: p.Joined.Time,
				IsOwner: p.ID == access.OwnerID, IsVisitor: p.ID == visitor.ID,
			})
		}
	}
	render(w, r, http.StatusOK, views.PeoplePage(team))
}
