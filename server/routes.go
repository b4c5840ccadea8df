package server

import (
	"context"
	"errors"
	"net/http"
	"reflect"

	"cubist/server/access"
	"cubist/server/library"
)

// A route is one thing that the server answers. Its pattern is that of a [http.ServeMux], with a method, and is
// relative to the visitor's home.
//
// The handler runs only for those with the permission. For a guest, an {id} in the path and each "run" in the query
// must also be a report that the link opens. The origin of writes and sockets has been checked, and a socket is closed
// when its visitor loses access.
type route struct {
	pattern string
	needs   access.Permission
	handle  http.HandlerFunc
}

// features holds what gives the routes of each feature. Each file adds its own.
var features []func(*Server) []route

// messageNeeds has the socket messages that need more than their socket's route does, by name. Each file adds its own.
var messageNeeds = map[string]access.Permission{}

var errForbidden = errors.New("you can look at this, but not change it")

// maySend returns an error to show if a visitor lacks the permission for a socket message.
func maySend(ctx context.Context, name string) error {
	if needs, declared := messageNeeds[name]; declared && !access.Of(ctx).May(needs) {
		return errForbidden
	}
	return nil
}

// state returns the server's only T, which starts as the zero value. If it is an [io.Closer], it closes with the server.
func (s *Server) state[T any]() *T {
	kept, _ := s.states.LoadOrStore(reflect.TypeFor[T](), new(T))
	return kept.(*T)
}

// find returns a report if the visitor may open it.
func (s *Server) find(ctx context.Context, id string) (*library.Report, error) {
	if !access.Of(ctx).MayOpen(id) {
		return nil, library.ErrUnknown
	}
	return s.library.Find(id)
}

// borrow opens a report as the visitor may see it. All that shows an experiment gets it from here.
func (s *Server) borrow(ctx context.Context, report *library.Report) (*library.Lease, error) {
	if !access.Of(ctx).MayOpen(report.ID) {
		return nil, library.ErrUnknown
	}
	lease, err := s.library.Borrow(report)
	if err == nil {
		lease.Profile = lease.Redacted(access.Of(ctx).Reveal)
	}
	return lease, err
}

// source reads a file that a profile names, if the visitor may see source text.
func (s *Server) source(ctx context.Context, path string) (shownPath, text string, err error) {
	return readSource(s.sources, access.Of(ctx).Reveal, path)
}
