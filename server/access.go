package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"cubist/cube/redact"
	"cubist/server/access"
	"cubist/views"
)

const (
	cookieName = "cubist"
	cookieLife = 30 * 24 * time.Hour
)

// The owner has the server's token, or the cookie that it gave them.
type owner struct{ token, home, cookie string }

func newOwner(token, prefix string) owner {
	derive := func(purpose string) string {
		mac := hmac.New(sha256.New, []byte(token))
		mac.Write([]byte(purpose))
		return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
	}
	return owner{token: token, home: prefix + "/" + derive("path") + "/", cookie: derive("cookie")}
}

func equal(given, secret string) bool { return hmac.Equal([]byte(given), []byte(secret)) }

func (s *Server) admit(w http.ResponseWriter, r *http.Request) {
	a, visitor := s.access, new(access.Visitor)
	if equal(r.URL.Query().Get("token"), a.token) || equal(r.Header.Get("Authorization"), "Bearer "+a.token) ||
		slices.ContainsFunc(r.CookiesNamed(cookieName), func(c *http.Cookie) bool { return equal(c.Value, a.cookie) }) {
		visitor = &access.Visitor{Role: access.Admin, ID: "owner", Name: "Owner", Home: a.home, Reveal: redact.Everything}
	}
	r = r.Clone(views.For(access.With(r.Context(), visitor), views.Visitor{
		Root: s.prefix, Home: visitor.Home, Name: visitor.Name,
		MayEdit: visitor.May(access.Edit), MayAdminister: visitor.May(access.Administer),
	}))
	if rest, ok := strings.CutPrefix(r.URL.Path, a.home); ok {
		r.URL.Path, r.URL.RawPath = "/"+rest, ""
	}
	if r.URL.Query().Has("token") && visitor.Role != access.Stranger {
		http.SetCookie(w, &http.Cookie{
			Name: cookieName, Value: a.cookie, Path: a.home, MaxAge: int(cookieLife.Seconds()),
			HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
		isToken := func(pair string) bool { return strings.HasPrefix(pair, "token=") }
		r.URL.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(r.URL.RawQuery, "&"), isToken), "&")
		if strings.Contains(r.Header.Get("Accept"), "text/html") {
			to := url.URL{Path: a.home + r.URL.Path[1:], RawQuery: r.URL.RawQuery}
			http.Redirect(w, r, to.String(), http.StatusSeeOther)
			return
		}
	}
	s.handler.ServeHTTP(w, r)
}
