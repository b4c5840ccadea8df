package server

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestNothingOpensWithoutTheToken(t *testing.T) {
	s, _ := startOne(t)
	for _, path := range []string{"/", s.access.home, s.page, s.page + "/socket", s.page + "/export/values.csv", "/other"} {
		for _, got := range []answer{
			s.get(path), s.get(path + "?token="), s.get(path + "?token=open"),
			s.get(path, "Cookie", "cubist="+token), s.get(path, "Authorization", "Bearer "),
		} {
			if got.status != http.StatusUnauthorized || strings.Contains(got.body, s.access.home) {
				t.Errorf("%s: status %d, or the page gives the home path away", path, got.status)
			}
		}
	}
}

func TestTheTokenMovesToACookieThatOtherPortsNeverGet(t *testing.T) {
	s, _ := startOne(t)
	got := s.get(s.StartPath()+"&call=1", "Accept", "text/html")
	if location := got.header.Get("Location"); location != s.page+"?call=1" {
		t.Errorf("led to %q", location)
	}
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	must(t, err)
	if len(cookie.Path) < 20 || !strings.HasPrefix(s.page, cookie.Path) || !cookie.HttpOnly {
		t.Errorf("cookie %v", cookie)
	}
	if got := s.get(s.page, "Cookie", "cubist=planted; cubist="+cookie.Value); got.status != http.StatusOK {
		t.Errorf("with the cookie: status %d", got.status)
	}
	if got := s.get("/?token=open+sesame", "Accept", "text/html"); got.header.Get("Location") != s.access.home {
		t.Errorf("the root led to %q", got.header.Get("Location"))
	}
}

func TestTheSocketChecksTheOrigin(t *testing.T) {
	s, _ := startOne(t)
	for origin, want := range map[string]int{
		s.origin: http.StatusSwitchingProtocols, "http://127.0.0.1:1": http.StatusForbidden, "null": http.StatusForbidden,
	} {
		if _, got := s.dial(http.Header{"Origin": {origin}, "Cookie": {"cubist=" + s.access.cookie}}); got != want {
			t.Errorf("from %s: status %d, want %d", origin, got, want)
		}
	}
}

func TestADataDirectoryKeepsTheTokenPrivately(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	first, err := Token(dir)
	must(t, err)
	if second, _ := Token(dir); second != first || len(first) < 20 {
		t.Errorf("tokens %q and %q", first, second)
	}
	for _, path := range []string{dir, filepath.Join(dir, "token")} {
		info, err := os.Stat(path)
		if must(t, err); info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}
