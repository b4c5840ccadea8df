package server

import (
	"encoding/json/v2"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/server/access"
)

func init() {
	accessCases = append(accessCases,
		accessCase{route: "GET /healthz", allowed: everyone}, accessCase{route: "GET /readyz", allowed: everyone},
		accessCase{route: "GET /metrics", allowed: []access.Role{access.Monitor, access.Admin}})
}

func TestTheLogAndTheMetricsTellOfRequestsAndOfNoSecret(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer file.Close()
	s := startTeam(t, teamFolder(t), func(c *Config) { c.Log = slog.New(slog.NewJSONHandler(file, nil)) })
	invitation := s.owner.create("invitations", `{"role": "editor"}`)
	ada, guest, monitor := s.signIn(invitation, "Ada"), s.guest(s.owner, "e/"+s.shared, ""), s.holder(s.owner, access.Monitor)
	linkSecret := strings.TrimPrefix(guest.mount, linkPath)
	ada.expect(http.StatusOK, "GET /e/"+s.shared, "")
	ada.expect(http.StatusNotFound, "GET /e/"+linkSecret, "")
	guest.get("/e/" + s.shared)
	guest.get("/nowhere")
	s.client("the owner", access.Admin, "").expect(http.StatusOK, "GET /?token="+url.QueryEscape(token), "")
	s.proxied("eve", access.Stranger).get("/")
	socket := ada.dial("/e/" + s.shared + "/socket")

	metrics := monitor.expect(http.StatusOK, "GET /metrics", "").body
	for _, want := range []string{
		`cubist_http_requests_total{code="404",route="GET /e/{id}"} 1`, `cubist_websockets{route="GET /e/{id}/socket"} 1`,
		"cubist_experiments 2\n", "cubist_catalogue_up 1\n", "go_goroutines ",
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	s.stop()
	if _, _, err := socket.ReadMessage(); err == nil || os.IsTimeout(err) {
		t.Errorf("a socket outlasts its server: %v", err)
	}
	log, err := os.ReadFile(file.Name())
	must(t, err)
	_, invitationSecret, _ := strings.Cut(invitation.URL, joinPath)
	for _, secret := range []string{
		token, url.QueryEscape(token), proxySecret, linkSecret, invitationSecret, strings.Trim(s.access.home, "/"),
		strings.TrimPrefix(ada.headers[1], cookieName+"="), strings.TrimPrefix(monitor.headers[1], "Bearer "),
	} {
		if strings.Contains(string(log)+metrics, secret) {
			t.Errorf("%s is given away", secret)
		}
	}
	if strings.Contains(metrics, s.shared) || strings.Contains(metrics, "Ada") {
		t.Error("the metrics name an experiment or a person")
	}
	statuses := map[int]bool{}
	for line := range strings.Lines(string(log)) {
		var entry struct {
			Visitor    string `json:"visitor"`
			Experiment string `json:"experiment"`
			Status     int    `json:"status"`
		}
		if must(t, json.Unmarshal([]byte(line), &entry)); entry.Visitor == "Ada" && entry.Experiment == s.shared {
			statuses[entry.Status] = true
		}
	}
	if !statuses[http.StatusOK] || !statuses[http.StatusSwitchingProtocols] {
		t.Errorf("the log lacks the page or the socket:\n%s", log)
	}
}
