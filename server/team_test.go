package server

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/cubex"
	"cubist/server/access"
	"cubist/server/catalogue"
	"cubist/server/library"
	"cubist/server/sources"
)

// What a guest must not learn.
const (
	homeOwner   = "u4711x"
	commandLine = "--input=unpublished"
	sourceText  = "trade_secret"
	otherTitle  = "Other Run" // which its ID spells differently
)

const (
	proxySecret = "what only the proxy knows"
	elsewhere   = "http://127.0.0.1:1"
)

// teamFolder holds two experiments, one of them with two reports, and their source.
func teamFolder(t *testing.T) string {
	folder := t.TempDir()
	e := cubetest.New("main(solve)", 2, 1)
	e.Attrs = cube.Attrs{{Key: "Command", Value: "./app " + commandLine}, {Key: "CWD", Value: "/home/" + homeOwner + "/runs"}}
	for i := range e.Regions {
		e.Regions[i].File, e.Regions[i].Begin, e.Regions[i].End = "/home/"+homeOwner+"/src/app.c", 1, 1
	}
	cubetest.AddMetric(e, "", "work", 41.5, 1, 2, 3)
	var profile strings.Builder
	must(t, cubex.Write(&profile, e))
	for name, content := range map[string]string{
		"shared/profile.cubex": profile.String(), "shared/scout.cubex": profile.String(),
		otherTitle + "/profile.cubex": profile.String(), "src/app.c": "int " + sourceText + ";\n",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder
}

// A team is a server on a team folder.
type team struct {
	site
	shared, sibling, other string // report IDs
	owner                  client
	stop                   func()
}

func startTeam(t *testing.T, folder string, changes ...func(*Config)) team {
	t.Helper()
	return startTeamIn(t, "", folder, changes...)
}

func startTeamIn(t *testing.T, dataDir, folder string, changes ...func(*Config)) (s team) {
	t.Helper()
	db, err := catalogue.Open(dataDir)
	must(t, err)
	experiments, err := library.Open(db, library.Options{Paths: []string{folder}})
	must(t, err)
	finder, err := sources.New(filepath.Join(folder, "src"))
	must(t, err)
	config := Config{
		Catalogue: db, Library: experiments, Sources: finder, Token: token, Owner: "root",
		Proxy: Proxy{Header: "X-Remote-User", Secret: proxySecret},
	}
	for _, change := range changes {
		change(&config)
	}
	server, err := New(config)
	must(t, err)
	web := httptest.NewServer(server)
	s.stop = sync.OnceFunc(func() {
		web.Close()
		must(t, errors.Join(server.Close(), finder.Close(), experiments.Close(), db.Close()))
	})
	t.Cleanup(s.stop)
	for _, e := range experiments.All() {
		if e.Title == otherTitle {
			s.other = e.Reports[0].ID
		} else {
			s.shared, s.sibling = e.Reports[0].ID, e.Reports[1].ID
		}
	}
	s.site = site{server, t, web.URL, server.access.home + "e/" + s.shared}
	s.owner = s.client("the owner", access.Admin, "", "Authorization", "Bearer "+config.Token)
	return s
}

// A client is one visitor's browser or script.
type client struct {
	site    site
	name    string
	role    access.Role
	mount   string // what its paths start with
	headers []string
	id      string // of its key or its person
}

func (s team) client(name string, role access.Role, mount string, headers ...string) client {
	return client{site: s.site, name: name, role: role, mount: strings.TrimSuffix(mount, "/"), headers: headers}
}

func (c client) send(method, path, body string, headers ...string) answer {
	c.site.t.Helper()
	return c.site.request(method, c.mount+path, body, slices.Concat(c.headers, headers)...)
}

func (c client) get(path string) answer { return c.send(http.MethodGet, path, "") }

// expect fails the test unless a request, such as "GET /", gets a status.
func (c client) expect(status int, request, body string) answer {
	c.site.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	got := c.send(method, path, body)
	if got.status != status {
		c.site.t.Fatalf("%s, %s: got %d, want %d\n%.2000s", c.name, request, got.status, status, got.body)
	}
	return got
}

func (c client) create(kind, body string) (made issued) {
	c.site.t.Helper()
	must(c.site.t, json.Unmarshal([]byte(c.expect(http.StatusCreated, "POST /api/"+kind, body).body), &made))
	return made
}

func (c client) dial(path string) *websocket.Conn {
	c.site.t.Helper()
	header := http.Header{}
	for pair := range slices.Chunk(c.headers, 2) {
		header.Add(pair[0], pair[1])
	}
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(c.site.origin, "http")+c.mount+path, header)
	must(c.site.t, err)
	must(c.site.t, errors.Join(response.Body.Close(), conn.SetReadDeadline(time.Now().Add(time.Minute))))
	c.site.t.Cleanup(func() { conn.Close() })
	return conn
}

// guest holds a new link of a maker's. More is further members of the request.
func (s team) guest(maker client, page, more string) client {
	s.t.Helper()
	link := maker.create("links", fmt.Sprintf(`{"page": %q%s}`, page, more))
	c := s.client("a guest", access.Guest, link.URL[strings.Index(link.URL, linkPath):])
	c.id = link.ID
	return c
}

func (s team) holder(maker client, role access.Role) client {
	s.t.Helper()
	made := maker.create("tokens", fmt.Sprintf(`{"role": %q}`, role))
	c := s.client("a token as "+string(role), role, "", "Authorization", "Bearer "+made.Token)
	c.id = made.ID
	return c
}

func (s team) accept(invitation issued, name string) answer {
	s.t.Helper()
	return s.request(http.MethodPost, invitation.URL[strings.Index(invitation.URL, joinPath):], "name="+name,
		"Content-Type", "application/x-www-form-urlencoded")
}

func (s team) signIn(invitation issued, name string) client {
	s.t.Helper()
	cookie, err := http.ParseSetCookie(s.accept(invitation, name).header.Get("Set-Cookie"))
	must(s.t, err)
	c := s.client(name, invitation.Role, cookie.Path, "Cookie", cookie.Name+"="+cookie.Value)
	var me access.Person
	must(s.t, json.Unmarshal([]byte(c.get("/api/me").body), &me))
	c.id = me.ID
	return c
}

func (s team) member(name string, role access.Role) client {
	s.t.Helper()
	return s.signIn(s.owner.create("invitations", fmt.Sprintf(`{"role": %q}`, role)), name)
}

func (s team) proxied(login string, role access.Role) client {
	return s.client("the login "+login, role, "", "X-Remote-User", login, ProxySecretHeader, proxySecret)
}

// everyKindOfVisitor has the weakest first, since those who get through may change things.
func (s team) everyKindOfVisitor() []client {
	page, gone := "e/"+s.shared, s.member("removed", access.Admin)
	revoked, oldToken := s.guest(s.owner, page, ""), s.holder(s.owner, access.Admin)
	s.owner.expect(http.StatusNoContent, "DELETE /api/people/"+gone.id, "")
	s.owner.expect(http.StatusNoContent, "DELETE /api/links/"+revoked.id, "")
	s.owner.expect(http.StatusNoContent, "DELETE /api/tokens/"+oldToken.id, "")
	s.owner.expect(http.StatusCreated, "POST /api/people", `{"login": "vouched", "role": "editor"}`)
	gone.role, revoked.role, oldToken.role = access.Stranger, access.Stranger, access.Stranger
	guest := s.guest(s.owner, page, "")
	linkSecret := strings.TrimPrefix(guest.mount, linkPath)
	return []client{
		s.client("a stranger", access.Stranger, ""), gone, revoked, oldToken,
		s.client("a stranger who knows the home", access.Stranger, s.access.home),
		s.client("a link as a token", access.Stranger, "", "Authorization", "Bearer "+linkSecret, "Cookie", "cubist="+linkSecret),
		s.client("a login without the proxy", access.Stranger, "", "X-Remote-User", "vouched", ProxySecretHeader, "guess"),
		s.proxied("unknown", access.Stranger), guest, s.holder(s.owner, access.Uploader), s.holder(s.owner, access.Monitor),
		s.member("viewer", access.Viewer), s.member("editor", access.Editor), s.proxied("vouched", access.Editor),
		s.member("admin", access.Admin), s.owner,
	}
}
