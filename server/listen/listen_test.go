package listen

import (
	"net/netip"
	"strconv"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, addr string) *Listener {
	t.Helper()
	l, err := Open(addr)
	must(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

func TestPortsMeanLoopback(t *testing.T) {
	for _, addr := range []string{"0", ":0", "127.0.0.1:0"} {
		l := open(t, addr)
		if bound := l.Addr().String(); !strings.HasPrefix(bound, "127.0.0.1:") || l.Origin() != "http://"+bound {
			t.Errorf("Open(%q) listens on %s with origin %s", addr, bound, l.Origin())
		}
	}
}

func TestOnlyTheDefaultPortGivesWay(t *testing.T) {
	taken := open(t, "0")
	if _, err := Open(strconv.Itoa(taken.port)); err == nil {
		t.Error("opened a port that is taken")
	}
	other, err := openPreferring(taken.port)
	must(t, err)
	defer other.Close()
	if other.port == taken.port || other.host != loopback {
		t.Errorf("fell back from %s to %s", taken.Origin(), other.Origin())
	}
}

func TestOpenExplainsBadAddresses(t *testing.T) {
	for _, addr := range []string{"localhost", "localhost:", "70000", "-1", ":http", "::1", "http://localhost:80"} {
		if _, err := Open(addr); err == nil || !strings.Contains(err.Error(), "want PORT, HOST:PORT or unix:PATH") {
			t.Errorf("Open(%q) = %v", addr, err)
		}
	}
}

func TestOrigin(t *testing.T) {
	for _, test := range []struct{ asked, bound, origin, tunnelOrigin string }{
		{"localhost", "127.0.0.1", "http://127.0.0.1:80", "http://127.0.0.1:80"},
		{"::1", "::1", "http://[::1]:80", "http://[::1]:80"},
		{"0.0.0.0", "::", "http://login1:80", "http://127.0.0.1:80"},
		{"viz.example.org", "192.0.2.7", "http://viz.example.org:80", "http://127.0.0.1:80"},
	} {
		l := Listener{host: linkHost(test.asked, netip.MustParseAddr(test.bound), "login1"), port: 80}
		if l.Origin() != test.origin || l.TunnelOrigin() != test.tunnelOrigin {
			t.Errorf("%+v: got %s and %s", test, l.Origin(), l.TunnelOrigin())
		}
	}
}
