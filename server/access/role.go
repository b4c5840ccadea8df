// Package access knows who visits a server and what each may do: people, their invitations and tokens, and share links.
package access

import "slices"

// A Role is a kind of visitor.
type Role string

// People are viewers, editors or admins.
const (
	Stranger Role = ""
	Guest    Role = "guest"    // holds a share link
	Uploader Role = "uploader" // holds a job's token
	Monitor  Role = "monitor"  // holds a token for the server's metrics
	Viewer   Role = "viewer"
	Editor   Role = "editor"
	Admin    Role = "admin"
)

// Roles are those that people have, the weakest first.
var Roles = []Role{Viewer, Editor, Admin}

// A Permission is what a route or a socket message needs. Nobody has the zero one.
type Permission int

// The permissions.
const (
	Public     Permission = iota + 1 // nothing
	Look                             // at experiments, as far as [Visitor.MayOpen] allows
	Browse                           // through all that the server has
	Upload                           // an experiment, or stream a run
	Edit                             // rename, tag, delete, analyse, write notes, make share links
	Administer                       // people, and everybody's links and tokens
	Observe                          // the server's metrics
)

var permissions = map[Role][]Permission{
	Guest:    {Look},
	Uploader: {Upload},
	Monitor:  {Observe},
	Viewer:   {Look, Browse},
	Editor:   {Look, Browse, Upload, Edit},
	Admin:    {Look, Browse, Upload, Edit, Administer, Observe},
}

// May reports whether the role has a permission.
func (r Role) May(p Permission) bool { return p == Public || slices.Contains(permissions[r], p) }

// Covers reports whether the role may do all that another may.
func (r Role) Covers(other Role) bool {
	return !slices.ContainsFunc(permissions[other], func(p Permission) bool { return !r.May(p) })
}
