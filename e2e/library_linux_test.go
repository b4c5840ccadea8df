package e2e

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json/v2"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cubist/cube/cubetest"
	"cubist/cube/cubex"
)

const libraryToken = "a token for tests"

// A teamServer is a running `cubist serve`.
type teamServer struct {
	t      *testing.T
	origin string
	cmd    *exec.Cmd
}

// startServing runs a command that ends up as a server, with the address to listen on as its last arguments.
func startServing(t *testing.T, command ...string) teamServer {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], append(command[1:], "--listen", "127.0.0.1:0")...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CUBIST_TOKEN="+libraryToken), os.Stderr
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	s := teamServer{t, regexp.MustCompile(`http://[^/]+`).FindString(line), cmd}
	if s.origin == "" {
		t.Fatalf("%q printed no link", command)
	}
	return s
}

func (s teamServer) end(signal os.Signal) {
	_ = s.cmd.Process.Signal(signal)
	_ = s.cmd.Wait()
}

// call returns the status 0 if the server does not give a whole answer.
func (s teamServer) call(request, kind, body string) (status int, answer string) {
	method, path, _ := strings.Cut(request, " ")
	r, _ := http.NewRequestWithContext(s.t.Context(), method, s.origin+path, strings.NewReader(body))
	r.Header = http.Header{"Authorization": {"Bearer " + libraryToken}, "Content-Type": {kind}}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(content)
}

func (s teamServer) must(request, body string) string {
	s.t.Helper()
	status, answer := s.call(request, "application/json", body)
	if status/100 != 2 {
		s.t.Fatalf("%s: %d %s", request, status, answer)
	}
	return answer
}

// profileNumbered returns a file whose value is a number, and a quarter. Ballast makes it larger.
func profileNumbered(number, ballast int) []byte {
	e := cubetest.New("main", 1, 1)
	cubetest.AddMetric(e, "", "time", float64(number)+0.25)
	e.Regions[0].Description = strings.Repeat("x", ballast)
	var file bytes.Buffer
	_ = cubex.Write(&file, e)
	return file.Bytes()
}

func (s teamServer) upload(number, ballast int) (status int, answer string) {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for _, report := range []string{"profile.cubex", "scout.cubex"} {
		part, _ := form.CreateFormFile("file", fmt.Sprint(number, "/", report))
		_, _ = part.Write(profileNumbered(number, ballast))
	}
	_ = form.Close()
	return s.call("POST /api/experiments", form.FormDataContentType(), body.String())
}

// experiments returns the IDs by name.
func (s teamServer) experiments() map[string]string {
	s.t.Helper()
	var list struct{ Experiments []struct{ ID, Name string } }
	if err := json.Unmarshal([]byte(s.must("GET /api/experiments?limit=1000000", "")), &list, json.MatchCaseInsensitiveNames(true)); err != nil {
		s.t.Fatal(err)
	}
	ids := map[string]string{}
	for _, e := range list.Experiments {
		ids[e.Name] = e.ID
	}
	return ids
}

// checkWhole opens both reports of an experiment that upload has sent.
func (s teamServer) checkWhole(name, id string) {
	s.t.Helper()
	for _, report := range []string{id, id + ".scout.cubex"} {
		if values := s.must("GET /e/"+report+"/export/values.csv?view=stored", ""); !strings.Contains(values, ","+name+".25") {
			s.t.Fatalf("%s has %s", report, values)
		}
	}
}

func TestAHundredKillsLoseNothingThatWasAcknowledged(t *testing.T) {
	killWhileWriting(t, 100)
}

func killWhileWriting(t *testing.T, kills int, flags ...string) {
	const ballast = 20_000
	data, random := t.TempDir(), mathrand.New(mathrand.NewPCG(5, 100))
	command := append([]string{binary, "serve", "--data", data}, flags...)
	s := startServing(t, command...)
	s.upload(0, 0)
	notes := "/api/notes?run=" + s.experiments()["0"]
	var (
		sent                int
		uploaded, notesSaid []string
	)
	for range kills {
		var writers sync.WaitGroup
		underWay, start := make(chan struct{}, 2), time.Now()
		persist := func(write func() (status int, answer string)) {
			writers.Go(func() {
				first := sync.OnceFunc(func() { underWay <- struct{}{} })
				defer first()
				status, answer := write()
				for ; status == http.StatusCreated; status, answer = write() {
					first()
				}
				if status != 0 {
					t.Errorf("%d %s", status, answer)
				}
			})
		}
		persist(func() (status int, answer string) {
			sent++
			if status, answer = s.upload(sent, ballast); status == http.StatusCreated {
				uploaded = append(uploaded, fmt.Sprint(sent))
			}
			return status, answer
		})
		persist(func() (status int, answer string) {
			text := rand.Text()
			if status, answer = s.call("POST "+notes, "application/json", `{"text": "`+text+`"}`); status == http.StatusCreated {
				notesSaid = append(notesSaid, text)
			}
			return status, answer
		})
		// The first writes tell how long one takes, so that the kills hit each phase on any machine.
		_, _ = <-underWay, <-underWay
		time.Sleep(time.Duration(1.5 * random.Float64() * float64(time.Since(start))))
		s.end(os.Kill)
		writers.Wait()
		s = startServing(t, command...)
	}

	listed, kept := s.experiments(), s.must("GET "+notes, "")
	t.Logf("%d uploads and %d notes were acknowledged; %d uploads are listed", len(uploaded)+1, len(notesSaid), len(listed))
	if lost := slices.DeleteFunc(uploaded, func(name string) bool { return listed[name] != "" }); len(lost) > 0 {
		t.Errorf("the uploads %v are lost", lost)
	}
	if lost := slices.DeleteFunc(notesSaid, func(text string) bool { return strings.Contains(kept, text) }); len(lost) > 0 {
		t.Errorf("the notes %v are lost", lost)
	}
	for name, id := range listed {
		s.checkWhole(name, id)
	}
	stored, _ := os.ReadDir(filepath.Join(data, "uploads"))
	if litter, _ := os.ReadDir(filepath.Join(data, "incoming")); len(litter) > 0 || len(stored) != len(listed) {
		t.Errorf("%d experiments have %d folders, and %v is left over", len(listed), len(stored), litter)
	}
}

func TestAFullDiskIsToldAndCanBeEmptied(t *testing.T) {
	// The small file system exists only for this server, in a namespace of its own.
	const onSmallDisk = `mount -t tmpfs -o size=6m none "$0" && exec "$@"`
	disk := t.TempDir()
	s := startServing(t, "unshare", "--map-root-user", "--mount", "sh", "-c", onSmallDisk, disk, binary, "serve", "--data", disk+"/data")
	untilFull := func(write func() (int, string)) {
		t.Helper()
		status, answer := write()
		for status == http.StatusCreated {
			status, answer = write()
		}
		if status != http.StatusInsufficientStorage || !strings.Contains(answer, "disk is full") {
			t.Fatalf("%d %s", status, answer)
		}
	}
	sent := 0
	for _, ballast := range []int{20_000_000, 300_000, 0} {
		untilFull(func() (int, string) { sent++; return s.upload(sent, ballast) })
	}
	listed := s.experiments()
	untilFull(func() (int, string) {
		return s.call("POST /api/notes?run="+listed["3"], "application/json", `{"text": "`+strings.Repeat("x", 3000)+`"}`)
	})
	delete(listed, "plume")
	delete(listed, "plume-balanced")
	delete(listed, "plume-traced")
	if len(listed) != sent-3 {
		t.Errorf("%d of %d are listed", len(listed), sent)
	}
	for name, id := range listed {
		s.checkWhole(name, id)
	}
	s.must("DELETE /api/experiments/"+listed["2"], "")
	s.must("DELETE /api/trash?id="+listed["2"], "")
	if status, answer := s.upload(0, 0); status != http.StatusCreated {
		t.Errorf("after making room: %d %s", status, answer)
	}
}

func TestABackupOfARunningServerRestores(t *testing.T) {
	data, restored := t.TempDir(), t.TempDir()
	s := startServing(t, binary, "serve", "--data", data)
	s.upload(7, 0)
	id := s.experiments()["7"]
	s.must("PATCH /api/experiments/"+id, `{"tags": ["kept"]}`)
	s.must("POST /api/notes?run="+id, `{"text": "worth keeping"}`)
	link := regexp.MustCompile(`/s/[\w-]+`).FindString(s.must("POST /api/links", `{"page": "e/`+id+`"}`))
	if _, stderr, status := run(t, "serve", "--data", data); status != 1 || !strings.Contains(stderr, "another server is using") {
		t.Errorf("a second server: %d %s", status, stderr)
	}

	unpack := exec.CommandContext(t.Context(), "tar", "-x", "-C", restored)
	unpack.Stdin = strings.NewReader(s.must("GET /api/backup", ""))
	if output, err := unpack.CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	s = startServing(t, binary, "serve", "--data", restored)
	s.checkWhole("7", id)
	if !strings.Contains(s.must("GET /api/experiments?q=tag:kept", ""), id) || !strings.Contains(s.must("GET /api/notes?run="+id, ""), "worth keeping") ||
		!strings.Contains(fetch(t, http.DefaultClient, s.origin+link), `data-value="7.25"`) {
		t.Error("the tag, the note or the link is lost")
	}
}

func TestPushSendsATraceWithAnUploadToken(t *testing.T) {
	data, source := t.TempDir(), cubetest.Corpus(t, "measured", "waits")
	s := startServing(t, binary, "serve", "--data", data)
	for token, want := range map[string]string{"": "set CUBIST_TOKEN", "wrong": "refuses the token"} {
		t.Setenv("CUBIST_TOKEN", token)
		if _, stderr, status := run(t, "push", source, "--server", s.origin); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("with the token %q: %d %s", token, status, stderr)
		}
	}
	t.Setenv("CUBIST_TOKEN", regexp.MustCompile(`"token":"([^"]+)`).FindStringSubmatch(s.must("POST /api/tokens", `{}`))[1])
	link := mustRun(t, "push", source, "--server", s.origin, "--tag", "ci")
	if page := s.must("GET "+strings.TrimSpace(strings.TrimPrefix(link, s.origin)), ""); !strings.Contains(page, "<h1") || !strings.Contains(page, "data-value") {
		t.Errorf("%s does not open the experiment", link)
	}
	broken := filepath.Join(t.TempDir(), "broken.cubex")
	_ = os.WriteFile(broken, []byte("no profile"), 0o600)
	if again, stderr, status := run(t, "push", broken, source, "--server", s.origin); again != link || status != 1 || !strings.Contains(stderr, "broken.cubex") {
		t.Errorf("a second push printed %s, %s", again, stderr)
	}
	originals, _ := filepath.Glob(source + "/traces/*")
	for _, original := range append(originals, source+"/traces.otf2", source+"/traces.def", source+"/profile.cubex") {
		copies, _ := filepath.Glob(data + "/uploads/*" + original[len(source):])
		if len(copies) != 1 || exec.CommandContext(t.Context(), "cmp", original, copies[0]).Run() != nil {
			t.Errorf("%s became %v", original, copies)
		}
	}
}

func TestOnlyWorkKeepsTheUsualDataDirectory(t *testing.T) {
	home, path := t.TempDir(), filepath.Join(t.TempDir(), "a.cubex")
	_ = os.WriteFile(path, profileNumbered(1, 0), 0o600)
	t.Setenv("XDG_DATA_HOME", home)
	startServing(t, binary, "serve", path).end(os.Interrupt)
	if left, _ := os.ReadDir(filepath.Join(home, "cubist", "served")); len(left) > 0 {
		t.Errorf("looking left %v", left)
	}
	s := startServing(t, binary, "serve", path)
	notes := "/api/notes?run=" + s.experiments()["a.cubex"]
	s.must("POST "+notes, `{"text": "worth keeping"}`)
	if status, answer := startServing(t, binary, "serve", path).upload(1, 0); status != http.StatusConflict {
		t.Errorf("a second server: %d %s", status, answer)
	}
	s.end(os.Interrupt)
	if !strings.Contains(startServing(t, binary, "serve", path).must("GET "+notes, ""), "worth keeping") {
		t.Error("the note is lost")
	}
}
