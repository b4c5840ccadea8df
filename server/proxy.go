package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"cubist/server/access"
)

// ProxySecretHeader is where the site's proxy proves that a request comes from it.
const ProxySecretHeader = "X-Cubist-Proxy-Secret" //nolint:gosec // it is the header's name

// A Proxy is the site's authenticating proxy. The zero value is none.
//
// A request's address proves nothing, since anyone on a login node can connect from loopback. So the proxy's word
// counts only together with a secret.
type Proxy struct {
	Header string // has the login of whoever the proxy has signed in
	Secret string
	Role   access.Role // of a login that no admin has added; by default they stay out
}

// login returns who the proxy says has sent a request, or "".
func (p Proxy) login(r *http.Request) string {
	logins := r.Header.Values(p.Header) // more than one where a proxy adds to what the browser sent
	if p.Secret == "" || !equal(r.Header.Get(ProxySecretHeader), p.Secret) || len(logins) != 1 {
		return ""
	}
	return logins[0]
}

// publicOrigin returns the scheme and host of links for others, and whether they lead beyond the user's own computer.
func (s *Server) publicOrigin(r *http.Request) (origin string, reachable bool) {
	switch asked := (url.URL{Scheme: "http", Host: r.Host}); {
	case s.config.URL != nil:
		origin = s.config.URL.Scheme + "://" + s.config.URL.Host
	case isLocal(asked.String()) && !isLocal(s.config.Origin): // the visitor has come through a tunnel
		origin = s.config.Origin
	case r.TLS != nil:
		origin = "https://" + r.Host
	default:
		origin = asked.String()
	}
	return origin, !isLocal(origin)
}

// publicURL returns the address for others of a path below the prefix.
func (s *Server) publicURL(r *http.Request, path string) string {
	origin, _ := s.publicOrigin(r)
	return origin + s.prefix + path
}

func isLocal(origin string) bool {
	u, err := url.Parse(origin)
	if err != nil || u.Host == "" {
		return true
	}
	address, _ := netip.ParseAddr(u.Hostname())
	return address.IsLoopback() || address.IsUnspecified() || strings.HasSuffix("."+u.Hostname(), ".localhost")
}
