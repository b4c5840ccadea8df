package server

import (
	"bytes"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"cubist/server/access"
	"cubist/server/library"
)

// openSocket returns a function that waits for the server to close it.
func (s team) openSocket(c client) (awaitClosing func()) {
	conn := c.dial("/e/" + s.shared + "/socket")
	must(s.t, conn.WriteMessage(websocket.TextMessage, []byte(`{"action":{"do":"open"}}`)))
	_, _, err := conn.ReadMessage()
	must(s.t, err)
	return func() {
		s.t.Helper()
		for err == nil {
			_, _, err = conn.ReadMessage()
		}
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			s.t.Errorf("the socket of %s stays open", c.name)
		}
	}
}

func TestALinkOpensTheExactViewAndTheExperimentsOtherReports(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	guest := s.guest(s.owner, "e/"+s.shared+"?call=1&token=open+sesame&exact=true", "")
	if len(guest.mount) > 25 {
		t.Errorf("the link %s is not short", guest.mount)
	}
	want := guest.mount + "/e/" + s.shared + "?call=1&exact=true"
	if got := guest.get("").header.Get("Location"); got != want {
		t.Errorf("it leads to %s, not %s", got, want)
	}
	page := guest.expect(http.StatusOK, "GET /e/"+s.sibling+"/export/values.cubex", "")
	if page.header.Get("Set-Cookie") != "" || !strings.Contains(page.body, "~/src/app.c") {
		t.Errorf("%v\n%q", page.header, page.body)
	}
	// The owner sees what a guest does, and the link gains nothing from who else its holder is.
	guest.headers = s.owner.headers
	guest.expect(http.StatusForbidden, "GET /e/"+s.other, "")
	guest.expect(http.StatusForbidden, "GET /e/"+s.shared+"?run="+s.other, "")
}

func TestALinkOpensTheRunThatItsPercentagesReferTo(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	page := "e/" + s.shared + "?external=" + s.other
	s.guest(s.owner, page, "").expect(http.StatusForbidden, "GET /e/"+s.other, "")
	page += "&call.mode=external"
	if got := s.guest(s.owner, page, "").get("/" + page); strings.Contains(got.body, `class="notice"`) {
		t.Error(got.body)
	}
	if got := s.owner.get("/share?page=" + url.QueryEscape(page)); !strings.Contains(got.body, "shared and "+otherTitle) {
		t.Errorf("the dialog does not name both: %s", got.body)
	}
}

func TestEachTickRevealsItsOwnThing(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	secrets, page := map[string]string{"source": sourceText, "commands": commandLine, "homes": homeOwner}, "/e/"+s.shared
	for tick := range secrets {
		guest := s.guest(s.owner, page[1:], `, "reveal": {"`+tick+`": true}`)
		for way, seen := range map[string]string{
			"a link":           guest.get(page+"?call.tab=source").body + guest.get(page+"/export/values.cubex").body,
			"a guest's page":   guest.get(page + "/export/page.html?reveal=source&reveal=commands&reveal=homes").body,
			"the owner's page": s.owner.get(page + "/export/page.html?reveal=" + tick).body,
		} {
			for name, secret := range secrets {
				if strings.Contains(seen, secret) != (name == tick) {
					t.Errorf("%s with a tick for %s is wrong about %s", way, tick, name)
				}
			}
		}
	}
}

func TestAGuestLearnsNothingFromAProfileThatIsDamagedOrGone(t *testing.T) {
	folder := teamFolder(t)
	s := startTeam(t, folder)
	guest := s.guest(s.owner, "e/"+s.shared, "")
	for _, name := range []string{"profile.cubex", "scout.cubex"} {
		must(t, os.WriteFile(filepath.Join(folder, "shared", name), []byte("damaged"), 0o600))
	}
	s.checkForLeaks(guest, guest.expect(http.StatusUnprocessableEntity, "GET /e/"+s.shared, "").body)
	must(t, os.RemoveAll(filepath.Join(folder, "shared")))
	s.owner.get("/")
	s.checkForLeaks(guest, guest.get("/e/"+s.shared).body)
}

func TestOnlyPagesOfExperimentsCanBeShared(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	page := "e/" + s.shared
	for _, wrong := range []string{
		"", "people", "people?run=" + s.shared, "e/none", page + "/none", page + "?run=none", "/" + page, "../" + page,
		page + "/../../people", "//127.0.0.1:1/" + page, elsewhere + "/" + page, page + `?\r\nSet-Cookie: a=b`,
		page + "?" + strings.Repeat("x", maxPage),
	} {
		s.owner.expect(http.StatusBadRequest, "POST /api/links", `{"page": "`+wrong+`"}`)
	}
	for _, more := range []string{`"days": -1`, `"days": 1e9`, `"reveal": {"all": true}`, `"name": "\u0007"`} {
		s.owner.expect(http.StatusBadRequest, "POST /api/links", `{"page": "`+page+`", `+more+`}`)
	}
	if got := s.owner.get("/api/links"); strings.TrimSpace(got.body) != "[]" {
		t.Error(got.body)
	}
}

func TestRevokingALinkClosesItsSocketsAndNoOthers(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	editor := s.member("editor", access.Editor)
	first, second := s.guest(editor, "e/"+s.shared, ""), s.guest(s.owner, "e/"+s.shared, "")
	awaitClosing, stays := s.openSocket(first), second.dial("/e/"+s.shared+"/socket")
	editor.expect(http.StatusNotFound, "DELETE /api/links/"+second.id, "")
	editor.expect(http.StatusNoContent, "DELETE /api/links/"+first.id, "")
	awaitClosing()
	first.expect(http.StatusGone, "GET /e/"+s.shared, "")
	must(t, stays.WriteMessage(websocket.TextMessage, []byte(`{"action":{"do":"open"}}`)))
	_, _, err := stays.ReadMessage()
	must(t, err)
}

func TestAccessSurvivesARestartAndNoSecretIsStored(t *testing.T) {
	data, folder := t.TempDir(), teamFolder(t)
	s := startTeamIn(t, data, folder)
	page := "e/" + s.shared
	guest, revoked := s.guest(s.owner, page, `, "reveal": {"homes": true}`), s.guest(s.owner, page, "")
	member, job, invitation := s.member("editor", access.Editor), s.holder(s.owner, access.Uploader), s.owner.create("invitations", `{}`)
	s.owner.expect(http.StatusNoContent, "DELETE /api/links/"+revoked.id, "")
	lists := func() string {
		return s.owner.get("/api/links").body + s.owner.get("/api/tokens").body + s.owner.get("/api/people").body
	}
	before, home := lists(), s.access.home
	stored := before + s.owner.get("/people").body
	s.stop()
	must(t, filepath.WalkDir(data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(path)
			stored += string(bytes.ToLower(content))
		}
		return err
	}))
	for _, secret := range []string{guest.mount, member.headers[1], job.headers[1], invitation.URL} {
		if strings.Contains(stored, secret[len(secret)-20:]) {
			t.Errorf("%s is stored or listed", secret)
		}
	}

	s = startTeamIn(t, data, folder, func(c *Config) { c.Token = "a new one" })
	guest.site, revoked.site, member.site, job.site = s.site, s.site, s.site, s.site
	if after := lists(); after != before || s.access.home != home {
		t.Errorf("it was %s\nand is %s", before, after)
	}
	if !strings.Contains(guest.get("/"+page+"/export/values.cubex").body, homeOwner) {
		t.Error("the link has lost its tick")
	}
	revoked.expect(http.StatusGone, "GET /"+page, "")
	member.expect(http.StatusOK, "GET /"+page, "")
	job.expect(http.StatusOK, "GET /api/me", "")
	s.signIn(invitation, "late").expect(http.StatusOK, "GET /", "")
}

func TestTheDialogSaysWhenOthersCannotReachTheServer(t *testing.T) {
	folder := teamFolder(t)
	for origin, change := range map[string]func(*Config){
		"http://127.0.0.1":       func(c *Config) { c.Origin = "http://localhost:7474" },
		"http://login1.test:80":  func(c *Config) { c.Origin = "http://login1.test:80" },
		"https://hub.test/a%20b": func(c *Config) { c.URL, _ = url.Parse("https://hub.test/a%20b") },
	} {
		s := startTeam(t, folder, change)
		dialog, link := s.owner.get("/share?page=e/"+s.shared).body, s.owner.create("links", `{"page": "e/`+s.shared+`"}`)
		warns := strings.Contains(dialog, "cannot reach") && strings.Contains(dialog, "cubist push")
		if !strings.HasPrefix(link.URL, origin) || warns != (origin == "http://127.0.0.1") {
			t.Errorf("at %s the link is %s, and the dialog %s", origin, link.URL, dialog)
		}
	}
}

func TestLinksAndNotesFollowTheirExperimentThroughTheTrash(t *testing.T) {
	s := startTeamIn(t, t.TempDir(), teamFolder(t))
	guest, entry := s.guest(s.owner, "e/"+s.shared, `, "reveal": {"notes": true}`), "/api/experiments/"+library.ExperimentID(s.shared)
	s.owner.expect(http.StatusCreated, "POST /api/notes?run="+s.shared, `{"text": "kept"}`)
	awaitClosing := s.openSocket(guest)
	s.owner.expect(http.StatusNoContent, "DELETE "+entry, "")
	awaitClosing()
	guest.expect(http.StatusNotFound, "GET /e/"+s.shared, "")
	guest.expect(http.StatusNotFound, "GET /api/notes?run="+s.shared, "")

	s.owner.expect(http.StatusOK, "PATCH "+entry, `{"trashed": false, "name": "renamed"}`)
	guest.expect(http.StatusOK, "GET /e/"+s.shared, "")
	if got := guest.get("/api/notes?run=" + s.shared); !strings.Contains(got.body, "kept") {
		t.Error(got.body)
	}
}

func TestPurgingAnExperimentEndsItsLinksAndNoOthers(t *testing.T) {
	s := startTeamIn(t, t.TempDir(), teamFolder(t))
	_, err := s.library.Stream("run-1", "heat", library.Sender{Name: "ada"})
	must(t, err)
	alone, compared := s.guest(s.owner, "e/run-1", ""), s.guest(s.owner, "compare?run=run-1&run="+s.shared, "")
	other := s.guest(s.owner, "e/"+s.shared, "")
	s.owner.expect(http.StatusNoContent, "DELETE /api/experiments/run-1", "")
	s.owner.expect(http.StatusNoContent, "DELETE /api/trash?id=run-1", "")
	alone.expect(http.StatusGone, "GET /e/run-1", "")
	compared.expect(http.StatusGone, "GET /e/"+s.shared, "")
	other.expect(http.StatusOK, "GET /e/"+s.shared, "")
}

func TestALinkByAnExperimentsIDOpensItsReports(t *testing.T) {
	folder := teamFolder(t)
	must(t, os.Rename(filepath.Join(folder, "shared", "profile.cubex"), filepath.Join(folder, "shared", "summary.cubex")))
	s := startTeam(t, folder)
	page := "e/" + library.ExperimentID(s.shared)
	s.guest(s.owner, page, "").expect(http.StatusOK, "GET /"+page, "")
}

func TestAGuestIsNotLedToAViewThatNamesAnotherExperiment(t *testing.T) {
	guest := &access.Visitor{Role: access.Guest, Opens: opens("e/shared")}
	for page, want := range map[string]bool{
		"e/shared.waits?call=1": true, "e/shared?call.mode=external&external=other": false, "compare?run=shared&run=other": false,
	} {
		if mayVisit(guest, page) != want {
			t.Errorf("%s: not %v", page, want)
		}
	}
}
