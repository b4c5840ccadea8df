package access

import (
	"context"

	"cubist/cube/redact"
)

// A Visitor is whoever made a request. The request's context ends when they lose what let them in.
type Visitor struct {
	Role
	// ID stays the same from visit to visit: that of the person, also when they use a token, or of a guest's link.
	ID   string
	Name string
	// Home is the path that the visitor's pages lie under, with a slash at each end. It is as secret as a password to
	// anyone else, so store and pass on only what follows it.
	Home string
	// Reveal is everything, except for a guest.
	Reveal redact.Reveal
	// Opens reports whether a guest's link opens the report with an ID.
	Opens func(id string) bool
	// Key is what let the visitor in. It is zero for the owner, and for those whom the proxy vouches for.
	Key Key
}

// MayOpen reports whether the visitor may see the report with an ID.
func (v *Visitor) MayOpen(id string) bool {
	return v.May(Browse) || v.May(Look) && v.Opens(id)
}

// SeesNotes reports whether the visitor may read notes, as a guest may only if their link has that tick.
func (v *Visitor) SeesNotes() bool { return v.May(Look) && v.Reveal.Notes }

// PathOf returns the visitor's path to the page of a report.
func (v *Visitor) PathOf(id string) string { return v.Home + "e/" + id }

type visitorKey struct{}

// With returns a context that belongs to a visitor.
func With(ctx context.Context, v *Visitor) context.Context {
	return context.WithValue(ctx, visitorKey{}, v)
}

// Of returns the visitor that a context belongs to, or else a stranger.
func Of(ctx context.Context) *Visitor {
	if v, ok := ctx.Value(visitorKey{}).(*Visitor); ok {
		return v
	}
	return new(Visitor)
}
