package server

import (
	"fmt"
	"slices"
	"testing"

	"cubist/measure/relay"
	"cubist/server/access"
	"cubist/static"
	"cubist/views/explore"
)

// Who gets through, written out apart from the permissions that the routes declare.
var (
	admins    = []access.Role{access.Admin}
	editors   = append([]access.Role{access.Editor}, admins...)
	uploaders = append([]access.Role{access.Uploader}, editors...)
	members   = append([]access.Role{access.Viewer}, editors...)
	lookers   = append([]access.Role{access.Guest}, members...)
	everyone  = append([]access.Role{access.Stranger, access.Uploader, access.Monitor}, lookers...)
)

// An accessCase is a request to try as each kind of visitor. In its path and body, {id} becomes the report that the
// guest's link opens; a guest then tries {other} in its place. To get through is to get any answer but 401, 403 and 410.
type accessCase struct {
	route   string // the pattern
	allowed []access.Role
	path    string // with its query, if it is not the pattern's with x for the other wildcards
	body    string
	// messages are sent too, if the route is a socket.
	messages []messageCase
}

// A messageCase is refused if the answer holds the words of errForbidden.
type messageCase struct {
	name, json string
	allowed    []access.Role
}

// accessCases has at least one case for each route. Each test file adds its own.
var accessCases = []accessCase{
	{route: "GET " + static.Folder() + "{name...}", allowed: everyone, path: static.Folder() + "icon.svg"},
	{route: "GET /api/me", allowed: everyone[1:]},
	{route: "GET /{$}", allowed: members},
	{route: "GET /e/{id}", allowed: lookers},
	{route: "GET /e/{id}/socket", allowed: lookers, messages: paneMessages()},
	{route: "GET /e/{id}", allowed: lookers, path: "/e/{id}?call.tab=source&call.mode=external&external={other}"},
	{route: "GET /e/{id}/export/page.html", allowed: lookers, path: "/e/{id}/export/page.html?reveal=source&reveal=homes"},
	{route: "GET /api/experiments/{id}/advice", allowed: lookers},
	{route: "GET /api/experiments/{id}/groups", allowed: lookers},
	{route: "GET /compare", allowed: lookers, path: "/compare?run={id}&run={id}"},
	{route: "GET /compare/socket", allowed: lookers, path: "/compare/socket?run={id}&run={id}", messages: paneMessages()},
	{route: "GET /compare/candidates", allowed: members, path: "/compare/candidates?run={id}"},
	{route: "GET /api/compare", allowed: lookers, path: "/api/compare?run={id}&run={id}"},
	{route: "GET /share", allowed: members, path: "/share?page=e/{id}"},
	{route: "GET /api/links", allowed: editors},
	{route: "POST /api/links", allowed: editors, body: `{"page": "e/{id}"}`},
	{route: "DELETE /api/links/{key}", allowed: editors},
	{route: "GET /people", allowed: members},
	{route: "GET /api/people", allowed: admins},
	{route: "POST /api/people", allowed: admins, body: `{"login": "new", "role": "admin"}`},
	{route: "PATCH /api/people/{person}", allowed: admins, body: `{"role": "admin"}`},
	{route: "DELETE /api/people/{person}", allowed: admins},
	{route: "GET /api/tokens", allowed: members},
	{route: "POST /api/tokens", allowed: members, body: `{"role": "viewer"}`},
	{route: "DELETE /api/tokens/{key}", allowed: members},
	{route: "GET /api/invitations", allowed: admins},
	{route: "POST /api/invitations", allowed: admins, body: `{}`},
	{route: "DELETE /api/invitations/{key}", allowed: admins},
	{route: "GET /join/{secret}", allowed: everyone},
	{route: "POST /join/{secret}", allowed: everyone},
	{route: "POST /api/me/sessions", allowed: members},
	{route: "DELETE /api/me/session", allowed: members},
	{route: "GET /e/{id}/export/{file}", allowed: lookers, path: "/e/{id}/export/values.cubex"},
	{route: "GET " + relay.StreamPath + "{id}", allowed: uploaders},
	{route: "GET " + relay.WatchPath + "{id}", allowed: everyone},
}

// paneMessages are all the commands of the three panes, and what their controls send.
func paneMessages() (messages []messageCase) {
	add := func(name, arg string) {
		if _, hasOwnCase := messageNeeds[name]; !hasOwnCase {
			action := fmt.Sprintf(`{"action": {"do": %q, "pane": "call", "item": 0, "arg": %q}}`, name, arg)
			messages = append(messages, messageCase{name, action, lookers})
		}
	}
	for _, command := range explore.Commands() {
		add(command.Name, "")
	}
	for _, action := range [][2]string{
		{"open", ""}, {"select", ""}, {"toggle", ""}, {"aim", ""}, {"scroll", ""}, {"sort", "name"}, {"find", "home"},
		{"suggest", ""}, {"suggest", "other"}, {"tab", "source"}, {"tab", "flat"}, {"mode", "external:{other}"},
		{"threshold", "1"}, {"show-metric", "work"}, {"show-region", "0"},
		{"layout", "linked"}, {"scale", "max"}, {"rank", "region"}, {"show-change", "0"}, {"side", "0:C"},
		{"tab", "ranks"}, {"plot", "scatter"}, {"across-of", "program"},
		{"show-finding", "x"}, {"advance", ""}, {"resume", "external={other}"},
	} {
		add(action[0], action[1])
	}
	return messages
}

func TestEveryRouteAndMessageHasAnAccessCase(t *testing.T) {
	s, _ := startOne(t)
	tried := map[string]bool{}
	for _, c := range accessCases {
		if !slices.ContainsFunc(s.routes, func(r route) bool { return r.pattern == c.route }) {
			t.Errorf("there is no route %s", c.route)
		}
		tried[c.route] = true
		for _, message := range c.messages {
			tried[message.name] = true
		}
	}
	for _, route := range s.routes {
		if !tried[route.pattern] {
			t.Errorf("accessCases lacks the route %s", route.pattern)
		}
	}
	for name := range messageNeeds {
		if !tried[name] {
			t.Errorf("accessCases lacks the message %s", name)
		}
	}
}
