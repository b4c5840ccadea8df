package server

import (
	"encoding/json/v2"
	"fmt"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/cube/text"
	"cubist/server/access"
)

func init() {
	accessCases = append(accessCases, []accessCase{
		{route: "GET /list", allowed: members},
		{route: "GET /api/experiments", allowed: members},
		{route: "POST /api/experiments", allowed: uploaders},
		{route: "PATCH /api/experiments", allowed: editors, body: `{"ids": ["x"], "name": "y"}`},
		{route: "GET /api/experiments/{id}", allowed: members},
		{route: "PATCH /api/experiments/{id}", allowed: editors, body: `{"addTags": ["x"]}`},
		{route: "DELETE /api/experiments/{id}", allowed: editors, path: "/api/experiments/x"},
		{route: "DELETE /api/trash", allowed: editors},
		{route: "GET /api/backup", allowed: admins},
	}...)
}

// upload sends a profile under a name.
func (c client) upload(query, name string) answer {
	t := c.site.t
	path := filepath.Join(t.TempDir(), "profile.cubex")
	writeProfile(t, path, "main", 7.25)
	content, err := os.ReadFile(path)
	must(t, err)
	var body strings.Builder
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", name)
	must(t, err)
	_, _ = part.Write(content)
	must(t, form.Close())
	return c.send(http.MethodPost, "/api/experiments?"+query, body.String(), "Content-Type", form.FormDataContentType())
}

func (c client) names(query string) (names []string) {
	var list struct {
		Experiments []entry `json:"experiments"`
	}
	must(c.site.t, json.Unmarshal([]byte(c.expect(http.StatusOK, "GET /api/experiments?"+query, "").body), &list))
	for _, e := range list.Experiments {
		names = append(names, e.Name)
	}
	return names
}

func TestAnExperimentGoesFromUploadToPurge(t *testing.T) {
	s := startTeamIn(t, t.TempDir(), teamFolder(t))
	expect := func(query string, want ...string) {
		t.Helper()
		if got := s.owner.names(query); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	sent := s.holder(s.owner, access.Uploader).upload("tag=nightly", "heat/profile.cubex")
	var receipts []receipt
	if err := json.Unmarshal([]byte(sent.body), &receipts); err != nil || strings.Contains(sent.body, s.access.home) {
		t.Fatal(sent.body)
	}
	id := receipts[0].ID
	if page := s.owner.get("/e/" + id); !strings.Contains(page.body, `data-value="7.25"`) {
		t.Error("the page lacks the value")
	}
	expect("q=tag:nightly+owner:root", "heat")
	expect("sort=name&offset=1&limit=1", otherTitle)

	s.owner.expect(http.StatusOK, "PATCH /api/experiments/"+id, `{"name": "<b>hot</b>"}`)
	if page := s.owner.get("/").body; !strings.Contains(page, "&lt;b&gt;hot") || strings.Contains(page, "<b>hot") {
		t.Error("the name is not text")
	}
	s.owner.expect(http.StatusBadRequest, "DELETE /api/trash?id="+id, "")
	s.owner.expect(http.StatusNoContent, "DELETE /api/experiments/"+id, "")
	s.owner.expect(http.StatusNotFound, "GET /e/"+id, "")
	expect("in=trash", "<b>hot</b>")
	s.owner.expect(http.StatusNoContent, "PATCH /api/experiments", fmt.Sprintf(`{"ids": [%q], "trashed": false}`, id))
	s.owner.expect(http.StatusOK, "GET /e/"+id, "")
	s.owner.expect(http.StatusNoContent, "DELETE /api/experiments/"+id, "")
	s.owner.expect(http.StatusNoContent, "DELETE /api/trash?id="+id, "")
	s.owner.expect(http.StatusNotFound, "GET /api/experiments/"+id, "")
}

func TestTheShareDialogOffersToPushTheWholeExperiment(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a b.cubex", "run/profile.cubex", "run/scout.cubex"} {
		writeProfile(t, filepath.Join(folder, name), "main", 1)
	}
	for _, e := range start(t, folder).library.All() {
		got := pushCommand(&access.Visitor{Role: access.Admin}, e.Reports[0])
		if want := "cubist push " + text.ShellPath(filepath.Join(folder, e.Title)) + " --server TEAM-SERVER"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachRouteOfTheAPIIsDocumented(t *testing.T) {
	s, _ := startOne(t)
	manual, err := os.ReadFile("../docs/api.md")
	must(t, err)
	for _, route := range s.routes {
		if strings.Contains(route.pattern, " /api/") && !strings.Contains(string(manual), "`"+route.pattern+"`") {
			t.Errorf("docs/api.md lacks `%s`", route.pattern)
		}
	}
}

func TestMistakesGetTheirStatus(t *testing.T) {
	s := startTeamIn(t, t.TempDir(), teamFolder(t))
	for _, request := range []string{
		"GET /api/experiments?limit=-1", "GET /api/experiments?sort=colour", "GET /api/experiments?q=size>big",
		"POST /api/experiments",
	} {
		s.owner.expect(http.StatusBadRequest, request, "")
	}
	if got := s.owner.upload("", "../profile.cubex"); got.status != http.StatusBadRequest {
		t.Error(got)
	}
	if got := startTeam(t, teamFolder(t)).owner.upload("", "a.cubex"); got.status != http.StatusConflict || !strings.Contains(got.body, "--data") {
		t.Error(got)
	}
}
