package server

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

var timelineParts = []string{"", "/frame", "/details", "/tip", "/next", "/aligned"}

func init() {
	for _, part := range timelineParts {
		route := "GET /e/{id}/timeline" + part
		accessCases = append(accessCases, accessCase{route: route, allowed: lookers},
			accessCase{route: route, allowed: members, path: "/e/{other}/timeline" + part})
	}
}

// tracedFolder is a team folder whose experiments have traces, in which rank 1 waits for rank 0.
func tracedFolder(t *testing.T) string {
	folder, b := teamFolder(t), otf2test.New(2)
	b.Clock.TicksPerSecond = 1000
	private := "<b>loop @/home/" + homeOwner + "/app.c:7"
	b.Rank(0).Enter("app", 0).Call(private, 0, 600).Send(1, 600, 610).Leave(1000)
	b.Rank(1).Enter("app", 0).Recv(0, 100, 620).Leave(1000)
	b.Regions[0] = otf2.Region{Name: "app", Canonical: "./app " + commandLine, Role: otf2.RoleArtificial}
	for _, name := range []string{"shared", otherTitle} {
		_, err := b.Write(filepath.Join(folder, name))
		must(t, err)
	}
	return folder
}

func TestATimelineTellsAGuestNothingPrivate(t *testing.T) {
	s := startTeam(t, tracedFolder(t))
	page := "e/" + s.shared + "/timeline"
	guest := s.guest(s.owner, page, "")
	for _, part := range timelineParts {
		query := part + "?width=800&height=400&x=100&y=5&visit=0,0,0,0.3&find=loop"
		body := guest.expect(http.StatusOK, "GET /"+page+query, "").body
		if s.checkForLeaks(guest, body); part == "/details" && !strings.Contains(body, "&lt;b&gt;loop") {
			t.Errorf("the details lack the name, as text:\n%s", body)
		}
		guest.expect(http.StatusForbidden, "GET /"+page+query+"&run="+s.other, "")
	}
	if next := guest.get("/" + page + "/next?find=" + homeOwner).body; next != `""` {
		t.Errorf("a search confirms the name of the home directory: %s", next)
	}
	s.guest(s.owner, page+"?run="+s.other, "").expect(http.StatusOK, "GET /"+page+"/frame?run="+s.other, "")
}

func TestThePanesOfAnIntervalTellAGuestNothingPrivate(t *testing.T) {
	s := startTeam(t, tracedFolder(t))
	guest := s.guest(s.owner, "e/"+s.shared, "")
	body := guest.expect(http.StatusOK, "GET /e/"+s.shared+"?during=0.2,0.45", "").body
	if s.checkForLeaks(guest, body); !strings.Contains(body, `data-value="0.5"`) {
		t.Errorf("two ranks do not have half a second:\n%s", body)
	}
	s.checkForLeaks(guest, guest.expect(http.StatusOK, "GET /e/"+s.shared+"/export/values.cubex?during=0.2,0.45", "").body)
	if body := guest.get("/e/" + s.shared + "?during=5,6").body; !strings.Contains(body, "function runs in that interval") {
		t.Errorf("an interval after the end gives:\n%s", body)
	}
}

func TestOnlyTheTimelineLoadsItsAssets(t *testing.T) {
	s := startTeam(t, tracedFolder(t))
	panes, timeline := s.owner.get("/e/"+s.shared).body, s.owner.get("/e/"+s.shared+"/timeline").body
	for _, asset := range []string{"/timeline/timeline.css", "/timeline/paint.js"} {
		if strings.Contains(panes, asset) || !strings.Contains(timeline, asset) {
			t.Errorf("%s is not on the timeline alone", asset)
		}
	}
	if !strings.Contains(panes, s.shared+`/timeline"`) {
		t.Error("the panes do not link to the timeline")
	}
}

func TestATimelineSaysWhatIsWrong(t *testing.T) {
	says := func(s team, status int, query, want string) {
		t.Helper()
		if body := s.owner.expect(status, "GET /e/"+s.shared+"/timeline"+query, "").body; !strings.Contains(body, want) {
			t.Errorf("%s does not say %q:\n%s", query, want, body)
		}
	}
	says(startTeam(t, teamFolder(t)), http.StatusNotFound, "", "has no trace")

	folder := tracedFolder(t)
	anchor := filepath.Join(folder, "shared", "traces.otf2")
	must(t, os.Truncate(otf2.EventFile(anchor, 1), 30))
	s := startTeam(t, folder)
	says(s, http.StatusOK, "?zoom=3,2&rows=x&stack=-1", "left out: rows, stack, zoom")
	says(s, http.StatusOK, "/details", "1 location ends early")
	says(s, http.StatusNotFound, "?run=nothing", "no such experiment")

	must(t, os.WriteFile(anchor, []byte("not a trace"), 0o600))
	says(startTeam(t, folder), http.StatusUnprocessableEntity, "", "cannot be opened")
}
