package views

import (
	"context"

	"cubist/static"
)

// A Visitor is what components know of whoever they are rendered for. It comes with their context.
type Visitor struct {
	Root string // the path prefix that a proxy puts the server under, or ""
	Home string // the path that the visitor's pages lie under; "" for a stranger
	Name string
	// A Guest holds a share link.
	Guest, MayEdit, MayAdminister bool
	// KeepsHome lets the browser store the home path, to follow links that lack it.
	KeepsHome bool
}

type visitorKey struct{}

// For returns the context that renders components for a visitor.
func For(ctx context.Context, v Visitor) context.Context {
	return context.WithValue(ctx, visitorKey{}, v)
}

// VisitorOf returns the visitor that a context renders for.
func VisitorOf(ctx context.Context) Visitor {
	v, _ := ctx.Value(visitorKey{}).(Visitor)
	return v
}

func (v Visitor) homeTitle() string {
	if v.Guest {
		return "The view that was shared"
	}
	return "All experiments"
}

// asset returns the address of a file in the folder static.
func asset(ctx context.Context, name string) string {
	return VisitorOf(ctx).Root + static.Folder() + name
}

// address returns the visitor's address of a page, such as "e/" + id, or "" for the library.
func address(ctx context.Context, page string) string { return VisitorOf(ctx).Home + page }
