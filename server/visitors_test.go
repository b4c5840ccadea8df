package server

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"cubist/server/access"
)

func TestEachKindOfVisitorOnEachRoute(t *testing.T) {
	folder := teamFolder(t)
	for _, c := range accessCases {
		t.Run(c.route, func(t *testing.T) {
			team := startTeam(t, folder)
			for _, v := range team.everyKindOfVisitor() {
				team.try(c, v)
			}
		})
	}
}

var wildcard = regexp.MustCompile(`\{\w+(\.\.\.)?\}`)

func (s team) try(c accessCase, v client) {
	method, path, _ := strings.Cut(strings.TrimSuffix(c.route, "{$}"), " ")
	path = cmp.Or(c.path, path)
	fill := func(text, id string) string { return strings.NewReplacer("{id}", id, "{other}", s.other).Replace(text) }
	send := func(id string, headers ...string) (through bool) {
		got := v.send(method, wildcard.ReplaceAllString(fill(path, id), "x"), fill(c.body, id), headers...)
		if s.checkForLeaks(v, got.body+fmt.Sprint(got.header)); got.status >= 500 {
			s.t.Errorf("%s: %d %s", v.name, got.status, got.body)
		}
		return got.status != http.StatusUnauthorized && got.status != http.StatusForbidden && got.status != http.StatusGone
	}
	want := slices.Contains(c.allowed, v.role)
	switch {
	case v.role == access.Guest && path == "/":
		want = true // it leads to the view that was shared
	case v.role == access.Stranger && strings.HasPrefix(v.mount, linkPath):
		want = false // a dead link opens nothing at all
	case method == http.MethodGet && send(s.shared, "Origin", elsewhere, "Connection", "Upgrade", "Upgrade", "websocket"),
		method != http.MethodGet && send(s.shared, "Origin", elsewhere),
		method != http.MethodGet && send(s.shared, "Sec-Fetch-Site", "same-site"):
		s.t.Errorf("%s gets through from another origin", v.name)
	}
	if isPublic := slices.Contains(c.allowed, access.Stranger); v.role == access.Guest && !isPublic &&
		strings.Contains(path+c.body, "{id}") && send(s.other) {
		s.t.Errorf("%s gets through to another experiment", v.name)
	}
	if through := send(s.shared); through != want {
		s.t.Errorf("%s gets through: %v", v.name, through)
	}
	if !want || c.messages == nil {
		return
	}
	var allowed []string
	for _, m := range c.messages {
		if slices.Contains(m.allowed, v.role) {
			allowed = append(allowed, fill(m.json, s.shared))
		} else if !s.refuses(v, fill(path, s.shared), fill(m.json, s.shared)) {
			s.t.Errorf("%s may send %s", v.name, m.name)
		}
	}
	if s.refuses(v, fill(path, s.shared), allowed...) {
		s.t.Errorf("%s is refused a message", v.name)
	}
}

// refuses sends messages on a socket of their own, and reads all that comes until the server has seen them.
func (s team) refuses(v client, path string, messages ...string) (refused bool) {
	conn := v.dial(path)
	go func() {
		for _, message := range messages {
			_ = conn.WriteMessage(websocket.TextMessage, []byte(message)) // the reader fails too
		}
		_ = conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""))
	}()
	for {
		_, answer, err := conn.ReadMessage()
		if err != nil {
			if !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
				s.t.Errorf("%s: %v", v.name, err)
			}
			return refused
		}
		s.checkForLeaks(v, string(answer))
		refused = refused || strings.Contains(strings.ToLower(string(answer)), errForbidden.Error())
	}
}

func (s team) checkForLeaks(v client, answer string) {
	secrets := []string{token, proxySecret}
	if !slices.Contains(members, v.role) {
		secrets = append(secrets, s.access.home, homeOwner, commandLine, sourceText, otherTitle)
	}
	for _, secret := range secrets {
		if at := strings.Index(answer, secret); at >= 0 {
			s.t.Errorf("%s learns %q", v.name, answer[max(0, at-80):at+len(secret)])
		}
	}
}
