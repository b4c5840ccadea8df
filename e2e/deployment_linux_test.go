package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"cubist/server/catalogue/postgrestest"
)

func (s teamServer) awaitStatus(request string, want int) {
	s.t.Helper()
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if status, answer := s.call(request, "", ""); status == want {
			return
		} else if time.Since(start) > time.Minute {
			s.t.Fatalf("%s: %d %s, want %d", request, status, answer, want)
		}
	}
}

func TestAServerOnPostgreSQL(t *testing.T) {
	postgres, passwords := postgrestest.New(t), filepath.Join(t.TempDir(), "pgpass")
	if err := os.WriteFile(passwords, []byte("*:*:*:cubist:"+postgrestest.Password), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PGPASSFILE", passwords)
	empty := func() string { return strings.Replace(postgres.Empty(t), ":"+postgrestest.Password, "", 1) }

	t.Run("loses nothing to kills", func(t *testing.T) { killWhileWriting(t, 25, "--database", empty()) })

	t.Run("takes over a catalogue, and outlasts a crash of the database", func(t *testing.T) {
		data, database := t.TempDir(), empty()
		s := startServing(t, binary, "serve", "--data", data)
		s.upload(7, 0)
		id := s.experiments()["7"]
		notes := "/api/notes?run=" + id
		s.must("POST "+notes, `{"text": "from SQLite"}`)
		link := regexp.MustCompile(`/s/[\w-]+`).FindString(s.must("POST /api/links", `{"page": "e/`+id+`"}`))
		s.end(os.Interrupt)
		if moved := mustRun(t, "move-catalogue", "--data", data, "--database", database); !regexp.MustCompile(`notes +1 row\n`).MatchString(moved) {
			t.Error(moved)
		}
		if _, stderr, status := run(t, "serve", "--data", data); status != 1 || !strings.Contains(stderr, "--database") {
			t.Errorf("without the database: %d %s", status, stderr)
		}

		s = startServing(t, binary, "serve", "--data", data, "--database", database)
		s.must("POST "+notes, `{"text": "before the crash"}`)
		postgres.Crash()
		s.awaitStatus("GET /readyz", http.StatusServiceUnavailable)
		if status, answer := s.upload(8, 0); status != http.StatusServiceUnavailable || !strings.Contains(answer, "cannot reach its database") {
			t.Errorf("an upload meanwhile: %d %s", status, answer)
		}
		s.checkWhole("7", id)
		if s.must("GET /healthz", ""); !strings.Contains(s.must("GET /metrics", ""), "cubist_catalogue_up 0") ||
			!strings.Contains(fetch(t, http.DefaultClient, s.origin+link), `data-value="7.25"`) {
			t.Error("the metrics miss the crash, or the link does not work")
		}
		page, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.origin, "http")+"/together?run="+id,
			http.Header{"Authorization": {"Bearer " + libraryToken}})
		if err != nil || response.Body.Close() != nil || page.SetReadDeadline(time.Now().Add(time.Minute)) != nil {
			t.Fatal(err)
		}
		defer page.Close()
		postgres.Start(t)
		for news := []byte{}; !bytes.Contains(news, []byte("before the crash")); {
			if _, news, err = page.ReadMessage(); err != nil {
				t.Fatalf("a page that was opened meanwhile gets no notes: %v", err)
			}
		}
		s.awaitStatus("GET /readyz", http.StatusOK)
		s.must("POST "+notes, `{"text": "after it"}`)
		if kept := s.must("GET "+notes, ""); strings.Count(kept, `"text"`) != 3 {
			t.Error(kept)
		}
	})
}

func TestAServerThatStopsFinishesItsUploads(t *testing.T) {
	data := t.TempDir()
	s := startServing(t, binary, "serve", "--data", data)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile("file", "late.cubex")
	_, _ = part.Write(profileNumbered(1, 0))
	_ = form.Close()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.origin, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	answers := bufio.NewReader(conn)
	expect := func(status int) {
		t.Helper()
		response, err := http.ReadResponse(answers, nil)
		if err != nil || response.Body.Close() != nil || response.StatusCode != status {
			t.Fatal(response, err)
		}
	}
	fmt.Fprintf(conn, "POST /api/experiments HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: %s\r\n"+
		"Content-Length: %d\r\nExpect: 100-continue\r\n\r\n", libraryToken, form.FormDataContentType(), body.Len())
	expect(http.StatusContinue)
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	s.awaitStatus("GET /healthz", 0)
	_, _ = body.WriteTo(conn)
	expect(http.StatusCreated)
	if err := s.cmd.Wait(); err != nil || startServing(t, binary, "serve", "--data", data).experiments()["late.cubex"] == "" {
		t.Errorf("the upload is lost, or the server ended with %v", err)
	}
}
