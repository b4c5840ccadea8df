package server

import (
	"slices"
	"testing"

	"cubist/measure/relay"
	"cubist/server/access"
	"cubist/static"
)

// Who gets through, written out apart from the permissions that the routes declare.
var (
	admins    = []access.Role{access.Admin}
	editors   = append([]access.Role{access.Editor}, admins...)
	uploaders = append([]access.Role{access.Uploader}, editors...)
	members   = append([]access.Role{access.Viewer}, editors...)
	lookers   = append([]access.Role{access.Guest}, members...)
	everyone  = append([]access.Role{access.Stranger, access.Uploader}, lookers...)
)

// An accessCase is a request to try as each kind of visitor. In its path and body, {id} becomes the report that the
// guest's link opens; a guest then tries another too. To get through is to get any answer but 401, 403 and 410.
type accessCase struct {
	route   string // the pattern
	allowed []access.Role
	path    string // with its query, if it is not the pattern's with x for the other wildcards
	body    string
	// messages are sent in turn, if the route is a socket, and each must get an answer.
	messages []messageCase
}

// A messageCase is refused if the answer holds the words of errForbidden.
type messageCase struct {
	name, json string
	allowed    []access.Role
}

// accessCases has at least one case for each route. Each test file adds its own.
var accessCases = []accessCase{
	{route: "GET " + static.Folder() + "{name}", allowed: everyone, path: static.Folder() + "icon.svg"},
	{route: "GET /api/me", allowed: everyone[1:]},
	{route: "GET /{$}", allowed: members},
	{route: "GET /e/{id}", allowed: lookers},
	{route: "GET /e/{id}/socket", allowed: lookers},
	{route: "GET /e/{id}/export/{file}", allowed: lookers, path: "/e/{id}/export/values.cubex"},
	{route: "GET " + relay.StreamPath + "{id}", allowed: uploaders},
	{route: "GET " + relay.WatchPath + "{id}", allowed: everyone},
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
