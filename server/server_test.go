package server

import (
	"encoding/json/v2"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"cubist/cube/cubetest"
	"cubist/cube/cubex"
	"cubist/server/catalogue"
	"cubist/server/library"
	"cubist/server/sources"
	"cubist/views"
)

const token = "open sesame"

// writeProfile replaces a file with a profile whose first call path, of the given name, has a value.
func writeProfile(t *testing.T, path, name string, value float64) {
	t.Helper()
	e := cubetest.New("main(solve)", 1, 1)
	e.Regions[0].Name = name
	cubetest.AddMetric(e, "", "work", value, 0)
	var file strings.Builder
	must(t, cubex.Write(&file, e))
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path+".new", []byte(file.String()), 0o600))
	must(t, os.Rename(path+".new", path))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type site struct {
	*Server
	t            *testing.T
	origin, page string
}

func start(t *testing.T, paths ...string) site {
	t.Helper()
	finder, err := sources.New()
	must(t, err)
	db, err := catalogue.Open("")
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	experiments, err := library.Open(db, library.Options{Paths: paths})
	must(t, err)
	t.Cleanup(func() { must(t, experiments.Close()) })
	s, err := New(Config{Catalogue: db, Library: experiments, Sources: finder, Token: token, Owner: "root"})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	return site{s, t, web.URL, s.access.home + "e/" + experiments.All()[0].Reports[0].ID}
}

func startOne(t *testing.T) (s site, path string) {
	path = filepath.Join(t.TempDir(), "run", "profile.cubex")
	writeProfile(t, path, "main", 41.5)
	return start(t, path), path
}

type answer struct {
	status int
	header http.Header
	body   string
}

// get follows no redirect. Headers are pairs of name and value.
func (s site) get(path string, headers ...string) answer {
	s.t.Helper()
	return s.request(http.MethodGet, path, "", headers...)
}

func (s site) request(method, path, content string, headers ...string) answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.origin+path, strings.NewReader(content))
	must(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(s.t, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

func (s site) asOwner(path string) answer { return s.get(path, "Authorization", "Bearer "+token) }

func (s site) dial(header http.Header) (*websocket.Conn, int) {
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.origin, "http")+s.page+"/socket", header)
	defer response.Body.Close()
	if err == nil {
		s.t.Cleanup(func() { conn.Close() })
	}
	return conn, response.StatusCode
}

func (s site) connect() func(action string) views.Update {
	conn, _ := s.dial(http.Header{"Authorization": {"Bearer " + token}})
	return func(action string) (update views.Update) {
		err := conn.WriteMessage(websocket.TextMessage, []byte(`{"action":`+action+`}`))
		_, data, readErr := conn.ReadMessage()
		if err != nil || readErr != nil || json.Unmarshal(data, &update) != nil {
			s.t.Errorf("%s: %v, %v, %s", action, err, readErr, data)
		}
		return update
	}
}

func shows(update views.Update, text string) bool {
	return strings.Contains(strings.Join(update.Fragments, ""), text)
}

func TestTheFirstResponseHoldsTheNumbers(t *testing.T) {
	s, _ := startOne(t)
	page := s.get(s.StartPath())
	for _, want := range []string{`aria-label="Metrics"`, `aria-label="Call tree"`, `aria-label="System"`, `data-value="41.5"`} {
		if !strings.Contains(page.body, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	path := filepath.Join(t.TempDir(), `<b>"x.cubex`)
	writeProfile(t, path, `<script>alert("x")</script>`, 1)
	s := start(t, path)
	for _, page := range []string{s.page, s.page + "?call.tab=flame&call.find=%22%3E%3Cb%3E", s.access.home} {
		if got := s.asOwner(page); got.status != 200 || strings.Contains(got.body, "<script>") || strings.Contains(got.body, `<b>"`) {
			t.Errorf("%s: status %d, or markup came through", page, got.status)
		}
	}
	got := s.asOwner(s.page + "/export/values.csv").header.Get("Content-Disposition")
	if want := `attachment; filename="<b>\"x.csv"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestUpdatesLeaveOutWhatThePageHas(t *testing.T) {
	s, _ := startOne(t)
	send := s.connect()
	send(`{"do":"open"}`)
	if update := send(`{"do":"look"}`); update.Fragments != nil {
		t.Errorf("nothing changed, yet came %q", update.Fragments)
	}
	if update := send(`{"do":"select","pane":"call","item":1}`); *update.Query != "call=1" || !shows(update, "call-body") {
		t.Errorf("%+v", update)
	}
}

func TestAReplacedFileIsShownAsItIsNow(t *testing.T) {
	s, path := startOne(t)
	send := s.connect()
	send(`{"do":"open"}`)
	writeProfile(t, path, "main", 7.25)
	if update := send(`{"do":"look"}`); !shows(update, `data-value="7.25"`) || update.Toast == "" {
		t.Errorf("after it was replaced: %+v", update)
	}

	must(t, os.Truncate(path, 600))
	if update := send(`{"do":"look"}`); len(update.Notices) != 1 || !strings.Contains(update.Notices[0], path) {
		t.Errorf("after it was cut: %+v", update)
	}
	if page := s.asOwner(s.page); page.status != http.StatusUnprocessableEntity || !strings.Contains(page.body, path) {
		t.Errorf("after it was cut: %d %s", page.status, page.body)
	}

	writeProfile(t, path, "main", 3.5)
	if update := send(`{"do":"look"}`); !shows(update, `data-value="3.5"`) {
		t.Errorf("after it was mended: %+v", update)
	}
	must(t, os.Remove(path))
	if update := send(`{"do":"select","pane":"call","item":1}`); update.Notices != nil || *update.Query != "call=1" {
		t.Errorf("after it was deleted: %+v", update)
	}
}

func TestViewersShareAFileThatKeepsChanging(t *testing.T) {
	s, path := startOne(t)
	var viewers sync.WaitGroup
	for range 4 {
		send := s.connect()
		viewers.Go(func() {
			for range 40 {
				if update := send(`{"do":"next-tab","pane":"system"}`); update.Notices != nil {
					t.Error(update.Notices)
				}
			}
		})
	}
	for i := range 20 {
		writeProfile(t, path, "main", float64(i))
	}
	viewers.Wait()
}

func TestDownloadsHaveTheMetricsOfTheView(t *testing.T) {
	s, _ := startOne(t)
	got := s.asOwner(s.page + `/export/values.csv?define={"name":"twice","expression":"2*metric::work()"}`)
	if got.status != 200 || !strings.Contains(got.body, "twice") || !strings.Contains(got.body, "83") {
		t.Errorf("%d %s", got.status, got.body)
	}
}
