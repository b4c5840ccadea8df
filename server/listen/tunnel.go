package listen

import (
	"cmp"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"cubist/cube/text"
)

// Tunnel returns the ssh command that, pasted on the user's own computer, makes [Listener.TunnelOrigin] work there.
// It returns "" when no tunnel is needed: on a TCP port, outside SSH sessions and batch jobs.
func (l *Listener) Tunnel(getenv func(string) string) string {
	return l.tunnel(machine{getenv: getenv, name: hostname(), hasAddress: hasAddress})
}

// TunnelOrigin returns the origin at the user's end of the tunnel.
// It differs from [Listener.Origin] only when the server was told to listen beyond loopback.
func (l *Listener) TunnelOrigin() string {
	if l.socketPath != "" || l.host == "::1" {
		return l.Origin()
	}
	return l.originAt(loopback)
}

func (l *Listener) tunnel(m machine) string {
	jump, target, remote := m.route()
	if !remote && l.socketPath == "" {
		return ""
	}
	user := cmp.Or(m.getenv("USER"), m.getenv("LOGNAME"), m.getenv("USERNAME"))
	if user != "" {
		user += "@"
	}
	words := []string{"ssh", "-L", strconv.Itoa(l.port) + ":" + l.forwardTarget(), "-N"}
	if jump.host != "" {
		words = append(words, "-J", user+jump.hostPort())
	}
	if target.port != "" {
		words = append(words, "-p", target.port)
	}
	words = append(words, user+target.host)
	for i, word := range words {
		words[i] = text.ShellWord(word)
	}
	return strings.Join(words, " ")
}

func (l *Listener) forwardTarget() string {
	if l.socketPath != "" {
		// ssh splits the argument at colons and expands % tokens in a socket's path.
		return strings.NewReplacer(`\`, `\\`, ":", `\:`, "%", "%%").Replace(l.socketPath)
	}
	bound := l.Addr().(*net.TCPAddr).AddrPort().Addr().Unmap()
	if bound.IsUnspecified() {
		bound = netip.MustParseAddr(loopback)
	}
	return joinHostPort(bound.String(), l.port)
}
