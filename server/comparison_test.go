package server

import (
	"encoding/json/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"cubist/cube/compare"
	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
)

// startPair serves two paths, and returns the query that compares the second with the first.
func startPair(t *testing.T, paths ...string) (s site, query string) {
	s = start(t, paths...)
	var runs []string
	for _, path := range paths {
		for _, e := range s.library.All() {
			if e.Title == filepath.Base(path) {
				runs = append(runs, "run="+e.Reports[0].ID)
			}
		}
	}
	return s, strings.Join(runs, "&")
}

func twoProfiles(t *testing.T) (before, after string) {
	before, after = filepath.Join(t.TempDir(), "before"), filepath.Join(t.TempDir(), "after")
	writeProfile(t, filepath.Join(before, "profile.cubex"), "<main>", 40)
	writeProfile(t, filepath.Join(after, "profile.cubex"), "<main>", 50.5)
	return before, after
}

func (s site) lookOnComparison(query string) *onlooker {
	address := "ws" + strings.TrimPrefix(s.origin, "http") + s.access.home + "compare/socket?" + query
	conn, response, err := websocket.DefaultDialer.Dial(address, http.Header{"Authorization": {"Bearer " + token}})
	must(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	must(s.t, response.Body.Close())
	return &onlooker{t: s.t, conn: conn}
}

func TestTheFirstComparisonPageHoldsTheAnswer(t *testing.T) {
	before, after := twoProfiles(t)
	s, query := startPair(t, before, after)
	page := s.asOwner(s.access.home + "compare?" + query)
	for _, want := range []string{"after has 26.2% more work than before", `data-value="10.5"`, `data-value="40"`, "&lt;main&gt;"} {
		if !strings.Contains(page.body, want) || strings.Contains(page.body, "<main>") {
			t.Errorf("the page lacks %s: %s", want, page.body)
		}
	}

	o := s.lookOnComparison(query)
	o.send(`{"action":{"do":"open"}}`)
	if swapped := o.send(`{"action":{"do":"swap"}}`); *swapped.Query != query+"&baseline=B&subject=A" || !shows(swapped, `"-10.5"`) {
		t.Errorf("swapping gave %s", *swapped.Query)
	}
	writeProfile(t, filepath.Join(after, "profile.cubex"), "<main>", 30.25)
	if update := o.send(`{"action":{"do":"look"}}`); !shows(update, `data-value="9.75"`) {
		t.Errorf("a changed file gave %q", update.Fragments)
	}
}

func TestChangesAsJSON(t *testing.T) {
	before, after := twoProfiles(t)
	s, query := startPair(t, before, after)
	var report compare.Report
	must(t, json.Unmarshal([]byte(s.asOwner(s.access.home+"api/compare?"+query).body), &report))
	if up := report.Increases; *report.Total.Ratio != 1.2625 || up.Count != 1 || up.Largest[0].Callpath[0] != "<main>" {
		t.Errorf("%+v", report)
	}
	first, _, _ := strings.Cut(query, "&")
	for asked, want := range map[string]string{
		first: "2 to 26 runs", first + "&run=gone": "no run", query + strings.Repeat("&"+first, 25): "this has 27",
		query + "&limit=-1": "limit", query + "&scale=median": "scale must be", query + "&metric=none": "metric",
		query + "&sides=AA": "one side", query + "&sides=ABC": "each of the 2 runs", query + "&baseline=Z": "two of A, B",
	} {
		if got := s.asOwner(s.access.home + "api/compare?" + asked); got.status/100 != 4 || !strings.Contains(got.body, want) {
			t.Errorf("%s: %d %s", asked, got.status, got.body)
		}
	}
}

func TestADamagedRunIsNamed(t *testing.T) {
	before, after := twoProfiles(t)
	s, query := startPair(t, before, after)
	must(t, os.WriteFile(filepath.Join(after, "profile.cubex"), []byte("no profile"), 0o600))
	if got := s.asOwner(s.access.home + "compare?" + query); got.status != http.StatusUnprocessableEntity || !strings.Contains(got.body, "after: ") {
		t.Errorf("%d %s", got.status, got.body)
	}
}

func TestARunIsComparedWhileItGrows(t *testing.T) {
	spend := func(name string, seconds float64) (dir string, node *piecestest.Node, file *pieces.File) {
		dir = filepath.Join(t.TempDir(), name)
		must(t, os.MkdirAll(filepath.Join(dir, pieces.Folder), 0o700))
		node, file = piecestest.NewNode(t, "a", 1, 0), &pieces.File{Path: filepath.Join(dir, pieces.Folder, "a.piece")}
		node.Spend(0, "main/solve", seconds).Write(file)
		return dir, node, file
	}
	finished, node, file := spend("finished", 8)
	endRun(t, finished, node, file)
	running, node, file := spend("running", 2)

	s, query := startPair(t, finished, running)
	o := s.lookOnComparison(query)
	if first := o.send(`{"action":{"do":"open"}}`); !shows(first, `data-value="-6"`) || !shows(first, "still running") {
		t.Fatalf("at first: %q", first.Fragments)
	}
	node.Spend(0, "main/solve", 3).Spend(0, "main/write", 1).Write(file)
	o.await(`data-state="new"`)
	node.Spend(0, "main/solve", 2.5)
	endRun(t, running, node, file)
	o.await(`data-value="-0.5"`)
}

func TestALinkOpensOneComparison(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	page := "compare?run=" + s.shared + "&run=" + s.sibling
	guest := s.guest(s.owner, page, "")
	shown := guest.expect(http.StatusOK, "GET /"+page, "")
	if s.checkForLeaks(guest, shown.body); !strings.Contains(shown.body, "shared scout.cubex") {
		t.Error("two reports of one experiment are not told apart")
	}
	guest.expect(http.StatusForbidden, "GET /"+page+"&run="+s.other, "")
}

func TestCandidatesStartWithThoseTicked(t *testing.T) {
	s := startTeam(t, teamFolder(t))
	list := s.owner.get("/compare/candidates?search=other&run=" + s.shared).body
	if ticked, other := strings.Index(list, s.shared+`" checked`), strings.Index(list, otherTitle); ticked < 0 || other < ticked {
		t.Error(list)
	}
	if list := s.owner.get("/compare/candidates?search=nothing").body; strings.Contains(list, "checkbox") {
		t.Error(list)
	}
}
