package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAServerThatDoesNotListenCostsNoResult(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	refusing := httptest.NewServer(http.NotFoundHandler())
	defer refusing.Close()
	for _, origin := range []string{"http://" + silent.Addr().String(), refusing.URL} {
		l := newLab(t)
		o := l.try(measured("--server", origin+"/h/"+strings.Repeat("x", 22)+"/?token=sesame", "--", "sh", "-c", "echo done; exit 3")...)
		if o.stdout != "done\n" || o.ExitCode() != 3 || !strings.Contains(o.stderr, "watch it at "+origin+"/watch/run-") {
			t.Errorf("%s: %v\n%s%s", origin, o.ProcessState, o.stdout, o.stderr)
		}
		if info := l.must(binary, "info", "out/profile.cubex"); strings.Contains(o.stderr+info.stdout, "sesame") {
			t.Errorf("the token is given away:\n%s%s", o.stderr, info.stdout)
		}
	}
}

func TestStreamingWithoutATokenStopsBeforeTheProgram(t *testing.T) {
	unused := httptest.NewServer(http.NotFoundHandler())
	defer unused.Close()
	o := newLab(t, "CUBIST_TOKEN=").try(measured("--server", unused.URL, "--", "echo", "ran")...)
	if o.Success() || o.stdout != "" || !strings.Contains(o.stderr, "CUBIST_TOKEN") {
		t.Errorf("%v\n%s%s", o.ProcessState, o.stdout, o.stderr)
	}
}
