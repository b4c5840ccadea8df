package server

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// socketPatience is how long a server that closes waits for the work of its sockets, such as a pass over a large file.
const socketPatience = 5 * time.Second

// sockets are the websockets that are open, which a [http.Server] neither ends nor waits for.
type sockets struct {
	ending context.Context
	end    context.CancelFunc
	open   sync.RWMutex // held for reading by each, until it has been logged
}

// serveSocket runs a route's handler with a connection that closes when its visitor loses access, or the server closes.
func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request, route route) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.sockets.ending, cancel)()
	count := s.meters.sockets.WithLabelValues(route.pattern)
	count.Inc()
	defer count.Dec()
	route.handle(closing{w, ctx, recordOf(r)}, r.WithContext(ctx))
}

func (s *sockets) close() {
	s.end()
	closed := make(chan struct{})
	go func() {
		s.open.Lock()
		defer s.open.Unlock()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(socketPatience):
	}
}
