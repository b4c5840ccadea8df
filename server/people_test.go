package server

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"cubist/server/access"
)

func TestAnInvitationWorksOnce(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	invitation := s.owner.create("invitations", `{"role": "editor"}`)
	if got := s.get(strings.TrimPrefix(invitation.URL, s.origin)); !strings.Contains(got.body, "root invites you") {
		t.Error(got.body)
	}
	for _, name := range []string{"", "+", "ROOT", "a%00b", strings.Repeat("x", access.MaxName+1)} {
		if got := s.accept(invitation, name); got.status != http.StatusBadRequest || !strings.Contains(got.body, "Your name") {
			t.Errorf("as %q: %d %s", name, got.status, got.body)
		}
	}
	var joined atomic.Int32
	var browsers sync.WaitGroup
	for _, name := range []string{"<b>a", "<b>b", "<b>c", "<b>d"} {
		browsers.Go(func() {
			if s.accept(invitation, name).header.Get("Location") == s.access.home {
				joined.Add(1)
			}
		})
	}
	browsers.Wait()
	if page := s.owner.get("/people").body; joined.Load() != 1 || !strings.Contains(page, "&lt;b&gt;") || strings.Contains(page, "<b>") {
		t.Errorf("%d joined: %s", joined.Load(), page)
	}
}

func TestAMemberSignsInAnotherBrowserAndOut(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	first := s.member("viewer", access.Viewer)
	second := s.signIn(first.create("me/sessions", ""), "somebody else")
	third := s.signIn(s.owner.create("invitations", `{"person": "`+first.id+`", "role": "admin"}`), "")
	if me := first.get("/api/me").body; second.get("/api/me").body != me || third.get("/api/me").body != me {
		t.Errorf("they are not all %s", me)
	}
	awaitClosing := s.openSocket(second)
	second.expect(http.StatusNoContent, "DELETE /api/me/session", "")
	awaitClosing()
	second.expect(http.StatusUnauthorized, "GET /", "")
	first.expect(http.StatusOK, "GET /", "")
}

func TestKeysGiveNoMoreThanTheirMakerHas(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	editor := s.member("editor", access.Editor)
	editor.expect(http.StatusBadRequest, "POST /api/tokens", `{"role": "admin"}`)
	editor.expect(http.StatusBadRequest, "POST /api/tokens", `{"role": "guest"}`)
	guest, job, reader := s.guest(editor, "e/"+s.shared, ""), s.holder(editor, access.Uploader), s.holder(editor, access.Viewer)
	reader.expect(http.StatusForbidden, "POST /api/tokens", `{"role": "viewer"}`)
	reader.expect(http.StatusForbidden, "DELETE /api/tokens/"+job.id, "")
	reader.expect(http.StatusBadRequest, "POST /api/me/sessions", "")

	editorsSocket, guestsSocket := s.openSocket(editor), s.openSocket(guest)
	s.owner.expect(http.StatusOK, "PATCH /api/people/"+editor.id, `{"role": "viewer"}`)
	editorsSocket()
	guestsSocket()
	guest.expect(http.StatusGone, "GET /api/me", "")
	job.expect(http.StatusUnauthorized, "GET /api/me", "")
	editor.expect(http.StatusForbidden, "GET /api/links", "")

	readersSocket := s.openSocket(reader)
	s.owner.expect(http.StatusNoContent, "DELETE /api/people/"+editor.id, "")
	readersSocket()
	reader.expect(http.StatusUnauthorized, "GET /api/me", "")
	if left := s.owner.get("/api/tokens").body + s.owner.get("/api/links").body; strings.Contains(left, "id") {
		t.Error(left)
	}
	s.owner.expect(http.StatusBadRequest, "DELETE /api/people/owner", "")
	s.owner.expect(http.StatusBadRequest, "POST /api/invitations", `{"person": "owner"}`)
}

func TestTheProxysWordCountsOnlyWithItsSecret(t *testing.T) {
	folder := teamFolder(t)
	s := startTeam(t, folder)
	if got := s.proxied("u1", access.Stranger).expect(http.StatusUnauthorized, "GET /", ""); !strings.Contains(got.body, "add the login u1") {
		t.Error(got.body)
	}

	s = startTeam(t, folder, func(c *Config) { c.Proxy.Role = access.Viewer })
	for _, login := range []string{"u1", "u1", "root"} {
		if me := s.proxied(login, access.Viewer).get("/api/me").body; !strings.Contains(me, `"name":"`+login+`","role":"viewer"`) {
			t.Error(me)
		}
	}
	s.proxied("u1", access.Viewer).expect(http.StatusBadRequest, "POST /api/me/sessions", "")
	for _, headers := range [][]string{
		{"X-Remote-User", "u1"}, {"X-Remote-User", "u1", ProxySecretHeader, ""}, {ProxySecretHeader, proxySecret},
		{"X-Remote-User", "u1", "X-Remote-User", "u2", ProxySecretHeader, proxySecret},
	} {
		s.client("a forger", access.Stranger, "", headers...).expect(http.StatusUnauthorized, "GET /api/me", "")
	}
	if people := s.keeper.People(); len(people) != 3 {
		t.Error(people)
	}

	s = startTeam(t, folder, func(c *Config) { c.Proxy = Proxy{Header: "X-Remote-User", Role: access.Viewer} })
	s.client("a forger", access.Stranger, "", "X-Remote-User", "u1").expect(http.StatusUnauthorized, "GET /api/me", "")
}
