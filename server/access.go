package server

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"time"

	"cubist/measure/relay"
	"cubist/server/access"
	"cubist/views"
)

const (
	cookieName      = "cubist"
	ownerCookieLife = 30 * 24 * time.Hour
	// linkPath is followed by the secret of a share link, and that by the guest's pages.
	linkPath = "/s/"
)

// owner is what follows from the server's token.
//
// Browsers send a cookie to every port of its host, and other users of a login node have servers there too. So pages
// lie under a home path that only those who were let in know, and cookies are confined to that path.
type owner struct{ home, cookie string }

func (s *Server) openAccess() (err error) {
	derive := func(purpose string) string {
		mac := hmac.New(sha256.New, []byte(s.config.Token))
		mac.Write([]byte(purpose))
		return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
	}
	if s.keeper, err = access.Open(s.config.Catalogue, s.config.Owner); err != nil {
		return err
	}
	home, err := s.keeper.Home(derive("path"))
	s.access = owner{home: s.prefix + relay.HomePath + home + "/", cookie: derive("cookie")}
	return err
}

func equal(given, secret string) bool { return hmac.Equal([]byte(given), []byte(secret)) }

// admit finds out who is asking, and passes the request on with its path relative to their home.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) {
	r = r.Clone(r.Context())
	linkSecret, isLink := s.unmount(r)
	pass, home := s.identify(r)
	if isLink {
		pass, home = s.keeper.Try(access.Link, linkSecret), s.prefix+linkPath+linkSecret+"/"
	}
	if pass != nil {
		ctx, release := pass.Bind(r.Context())
		defer release()
		r = r.WithContext(s.as(ctx, pass, home))
	} else {
		r = r.WithContext(views.For(r.Context(), views.Visitor{Root: s.prefix}))
	}
	switch {
	case isLink && pass == nil:
		fail(w, r, http.StatusGone, "This link no longer works",
			"It has expired or was revoked, or its end was cut off. Ask whoever sent it for a new one.")
	case isLink && r.URL.Path == "/":
		redirect(w, home+pass.Key.Page)
	case !isLink && s.takeToken(w, r) && strings.Contains(r.Header.Get("Accept"), "text/html"):
		// A browser loses the token from its address bar. A script, which may keep no cookies, gets its answer at once.
		redirect(w, home+r.URL.RequestURI()[1:])
	default:
		s.mux.ServeHTTP(w, r)
	}
}

// redirect leaves the path as it is, which [http.Redirect] does not.
func redirect(w http.ResponseWriter, path string) {
	w.Header().Set("Location", path)
	w.WriteHeader(http.StatusSeeOther)
}

// unmount takes the prefix, unless the proxy has, and the home or the share link off the front of a request's path.
func (s *Server) unmount(r *http.Request) (linkSecret string, isLink bool) {
	path := r.URL.Path
	if s.prefix != "" {
		if rest, ok := strings.CutPrefix(path+"/", strings.TrimRight(s.config.URL.Path, "/")+"/"); ok {
			path = "/" + strings.TrimSuffix(rest, "/")
		}
	}
	if rest, isHome := strings.CutPrefix(path, relay.HomePath); isHome {
		_, rest, _ = strings.Cut(rest, "/") // it only decides which cookies come
		path = "/" + rest
	} else if rest, isLink = strings.CutPrefix(path, linkPath); isLink {
		linkSecret, rest, _ = strings.Cut(rest, "/")
		path = "/" + rest
	}
	r.URL.Path, r.URL.RawPath = path, ""
	return linkSecret, isLink
}

// identify returns the first good credential of a request, or nil.
func (s *Server) identify(r *http.Request) (pass *access.Pass, home string) {
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if equal(bearer, s.config.Token) || equal(r.URL.Query().Get("token"), s.config.Token) {
		return s.keeper.Owner(), s.access.home
	}
	if pass = s.keeper.Try(access.Token, bearer); pass != nil {
		return pass, s.prefix + "/"
	}
	for _, cookie := range r.CookiesNamed(cookieName) { // a server on another port can plant one
		if equal(cookie.Value, s.access.cookie) {
			return s.keeper.Owner(), s.access.home
		}
		if pass = s.keeper.Try(access.Session, cookie.Value); pass != nil {
			return pass, s.access.home
		}
	}
	pass, _ = s.keeper.Vouched(s.config.Proxy.login(r), s.config.Proxy.Role) // the refusal names the login
	return pass, s.prefix + "/"
}

// as returns the context of the visitor who holds a pass.
func (s *Server) as(ctx context.Context, pass *access.Pass, home string) context.Context {
	visitor := pass.Visitor()
	if visitor.Home = home; visitor.Role == access.Guest {
		visitor.Opens = opens(pass.Key.Page)
	}
	return views.For(access.With(ctx, visitor), views.Visitor{
		Root: s.prefix, Home: home, Name: visitor.Name, Guest: visitor.Role == access.Guest,
		MayEdit: visitor.May(access.Edit), MayAdminister: visitor.May(access.Administer),
		// Under JupyterHub and Open OnDemand, other users' pages have the same origin and could read what is stored.
		KeepsHome: home == s.access.home && (s.prefix == "" || pass.Key.Kind == access.Session),
	})
}

func (s *Server) asOwner(ctx context.Context) context.Context {
	return s.as(ctx, s.keeper.Owner(), s.access.home)
}

// takeToken moves the owner's token from a request's query into a cookie, if it is there.
func (s *Server) takeToken(w http.ResponseWriter, r *http.Request) bool {
	if !equal(r.URL.Query().Get("token"), s.config.Token) {
		return false
	}
	s.setCookie(w, r, s.access.cookie, ownerCookieLife)
	r.URL.RawQuery = withoutToken(r.URL.RawQuery)
	return true
}

func withoutToken(query string) string {
	isToken := func(pair string) bool { return strings.HasPrefix(pair, "token=") }
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isToken), "&")
}

func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: s.access.home, MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// Most servers speak plain HTTP through a tunnel, where a Secure cookie would not come back.
		Secure: r.TLS != nil || s.config.URL != nil && s.config.URL.Scheme == "https",
	})
}
