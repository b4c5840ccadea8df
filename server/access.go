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
)

const (
	cookieName = "cubist"
	cookieLife = 30 * 24 * time.Hour
	needsToken = "This page needs the server’s token"
)

// access lets in those who have the token, or the cookie that it gave them.
//
// Browsers send a cookie to every port of its host, and other users of a login node have servers there too. So all
// pages lie under a home path that only the token leads to, and the cookie is confined to that path.
type access struct{ token, home, cookie string }

func newAccess(token string) access {
	derive := func(purpose string) string {
		mac := hmac.New(sha256.New, []byte(token))
		mac.Write([]byte(purpose))
		return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
	}
	return access{token: token, home: "/" + derive("path") + "/", cookie: derive("cookie")}
}

func (a access) withToken(path string) string { return path + "?token=" + url.QueryEscape(a.token) }

func (a access) hasToken(r *http.Request) bool {
	return equal(r.URL.Query().Get("token"), a.token) || equal(r.Header.Get("Authorization"), "Bearer "+a.token)
}

// hasCookie looks at every cookie of the name, because a server on another port can plant one.
func (a access) hasCookie(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(cookieName), func(c *http.Cookie) bool { return equal(c.Value, a.cookie) })
}

func equal(given, secret string) bool { return hmac.Equal([]byte(given), []byte(secret)) }

// guard passes on the requests that may come in, without the token in their query.
func (a access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !a.hasToken(r) && !a.hasCookie(r) {
			refuse(w, r)
			return
		}
		if !r.URL.Query().Has("token") {
			next.ServeHTTP(w, r)
			return
		}
		// Most servers speak plain HTTP through a tunnel, where a Secure cookie would not come back.
		http.SetCookie(w, &http.Cookie{
			Name: cookieName, Value: a.cookie, Path: a.home, MaxAge: int(cookieLife.Seconds()),
			HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
		r = r.Clone(r.Context())
		isToken := func(pair string) bool { return strings.HasPrefix(pair, "token=") }
		r.URL.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(r.URL.RawQuery, "&"), isToken), "&")
		// A browser loses the token from its address bar. A script, which may keep no cookies, gets its answer at once.
		if strings.Contains(r.Header.Get("Accept"), "text/html") {
			http.Redirect(w, r, r.URL.RequestURI(), http.StatusSeeOther)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func refuse(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	problem(w, r, http.StatusUnauthorized, needsToken,
		"Open the whole link that “cubist serve” printed when it started. A server that was started again has a new one.", "")
}
