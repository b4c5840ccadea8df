package server

import (
	"encoding/json/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cubist/measure/otf2/otf2test"
	"cubist/server/access"
	"cubist/server/analysis"
)

func init() {
	accessCases = append(accessCases,
		accessCase{route: "GET /api/experiments/{id}/analysis", allowed: lookers},
		accessCase{route: "POST /api/experiments/{id}/analysis", allowed: editors},
		accessCase{route: "POST /e/{id}/analysis/start", allowed: editors},
		accessCase{route: "POST /e/{id}/analysis/stop", allowed: editors})
}

// startWithTrace gives the shared experiment a trace, and returns the path of its wait-state report's page.
func startWithTrace(t *testing.T, limits analysis.Limits) (s team, dir, page string) {
	folder, b := teamFolder(t), otf2test.New(2)
	dir = filepath.Join(folder, "shared")
	b.Rank(0).Recv(1, 10, 50)
	b.Rank(1).Call("work", 0, 40).Send(0, 40, 45)
	_, err := b.Write(dir)
	must(t, err)
	s = startTeamIn(t, t.TempDir(), folder)
	s.state[analysis.Queue]().Limits = limits
	experiment, _, _ := strings.Cut(s.shared, ".")
	return s, dir, "/e/" + experiment + ".waits"
}

func (s team) analysisState() analysis.State {
	var status analysis.Status
	must(s.t, json.Unmarshal([]byte(s.owner.expect(http.StatusOK, "GET /api/experiments/"+s.shared+"/analysis", "").body), &status))
	return status.State
}

func (s team) awaitAnalysis(want analysis.State) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); s.analysisState() != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("the analysis is %s, not %s", s.analysisState(), want)
		}
	}
}

func TestOnlyAnEditorsVisitStartsAnAnalysis(t *testing.T) {
	s, dir, page := startWithTrace(t, analysis.Limits{})
	before, err := os.ReadDir(dir)
	must(t, err)
	guest := s.guest(s.owner, page[1:], "")
	for _, looker := range []client{guest, s.holder(s.owner, access.Viewer)} {
		if got := looker.expect(http.StatusAccepted, "GET "+page, ""); strings.Contains(got.body, "<form") {
			t.Errorf("%s is offered to start it", looker.name)
		}
	}
	if state := s.analysisState(); state != analysis.NotStarted {
		t.Fatalf("after others have looked, the analysis is %s", state)
	}
	s.holder(s.owner, access.Editor).expect(http.StatusAccepted, "GET "+page, "")
	s.awaitAnalysis(analysis.Finished)
	if got := guest.expect(http.StatusOK, "GET "+page, ""); !strings.Contains(got.body, "Critical path") {
		t.Error("the report has no critical path")
	}
	if after, _ := os.ReadDir(dir); len(after) != len(before) {
		t.Errorf("the trace's folder now has %v", after)
	}
}

func TestALargeTraceIsAnalysedOnlyOnRequest(t *testing.T) {
	s, dir, page := startWithTrace(t, analysis.Limits{Cores: 1, Memory: 1 << 30, Unasked: 1})
	got := s.owner.expect(http.StatusAccepted, "GET "+page+"?metric=time", "")
	if !strings.Contains(got.body, "sbatch") || !strings.Contains(got.body, dir) || s.analysisState() != analysis.Large {
		t.Fatalf("it is %s, and the page is\n%s", s.analysisState(), got.body)
	}
	if body := s.guest(s.owner, page[1:], "").get(page).body; strings.Contains(body, dir) {
		t.Error("a guest learns where the trace is")
	}
	got = s.owner.expect(http.StatusSeeOther, "POST "+page+"/analysis/start?metric=time", "")
	if to := got.header.Get("Location"); !strings.HasSuffix(to, page+"?metric=time") {
		t.Errorf("the form leads to %s", to)
	}
	s.awaitAnalysis(analysis.Finished)
}

func TestATraceBeyondTheMemoryIsNeverAnalysed(t *testing.T) {
	s, _, page := startWithTrace(t, analysis.Limits{Cores: 1, Memory: 2, Unasked: 1})
	s.owner.expect(http.StatusSeeOther, "POST "+page+"/analysis/start", "")
	if body := s.owner.get(page).body; s.analysisState() != analysis.TooLarge || !strings.Contains(body, "sbatch") {
		t.Errorf("it is %s, and the page is\n%s", s.analysisState(), body)
	}
}

func TestAFailedAnalysisSaysWhyAndCanBeRepeated(t *testing.T) {
	s, dir, page := startWithTrace(t, analysis.Limits{})
	events := filepath.Join(dir, "traces")
	must(t, os.Rename(events, events+".away"))
	s.owner.get(page)
	s.awaitAnalysis(analysis.Failed)
	if body := s.owner.get(page).body; !strings.Contains(body, "0.evt") {
		t.Errorf("the page does not name the missing file:\n%s", body)
	}
	must(t, os.Rename(events+".away", events))
	s.owner.expect(http.StatusOK, "POST /api/experiments/"+s.shared+"/analysis", "")
	s.awaitAnalysis(analysis.Finished)
}
