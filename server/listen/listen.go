// Package listen opens the server's socket and works out how a user on another computer reaches it.
package listen

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

const (
	defaultPort = 7474
	// Not "localhost": that may resolve to ::1 first, where another user can listen on the same port.
	loopback = "127.0.0.1"
)

// A Listener is a TCP or Unix socket that knows how users reach it.
type Listener struct {
	net.Listener
	socketPath string // absolute; empty for TCP
	host       string // as it appears in the link
	port       int    // for a Unix socket, the port at the user's end of the tunnel
	secure     bool
}

// Open listens on addr, which is one of:
//
//	""                       loopback, on port 7474 or any free port when that is taken
//	PORT, :PORT              loopback; port 0 picks a free one
//	HOST:PORT                that address
//	unix:PATH, DIR/NAME      a Unix socket for its owner alone, removed by Close
func Open(addr string) (*Listener, error) {
	if addr == "" {
		return openPreferring(defaultPort)
	}
	if path, ok := strings.CutPrefix(addr, "unix:"); ok || strings.Contains(addr, "/") && !strings.Contains(addr, "://") {
		return openSocket(path)
	}
	hostPort := addr
	if !strings.Contains(addr, ":") {
		hostPort = ":" + addr
	}
	host, portText, splitErr := net.SplitHostPort(hostPort)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if splitErr != nil || portErr != nil {
		return nil, fmt.Errorf("cannot listen on %q: want PORT, HOST:PORT or unix:PATH, with a port up to 65535", addr)
	}
	return openTCP(cmp.Or(host, loopback), int(port))
}

func openPreferring(port int) (*Listener, error) {
	if l, err := openTCP(loopback, port); err == nil {
		return l, nil
	}
	return openTCP(loopback, 0)
}

func openTCP(host string, port int) (*Listener, error) {
	listener, err := net.Listen("tcp", joinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	bound := listener.Addr().(*net.TCPAddr).AddrPort()
	return &Listener{Listener: listener, host: linkHost(host, bound.Addr(), hostname()), port: int(bound.Port())}, nil
}

func linkHost(asked string, bound netip.Addr, hostname string) string {
	switch {
	case bound.IsUnspecified():
		return hostname
	case bound.IsLoopback():
		return bound.Unmap().String()
	}
	return asked
}

// Origin returns the http://host:port that the user opens.
func (l *Listener) Origin() string {
	return l.originAt(l.host)
}

func (l *Listener) originAt(host string) string {
	if l.secure {
		return "https://" + joinHostPort(host, l.port)
	}
	return "http://" + joinHostPort(host, l.port)
}

func joinHostPort(host string, port int) string {
	return net.JoinHostPort(host, strconv.Itoa(port))
}
