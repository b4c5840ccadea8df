package main

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

// requestPatience is how long a server that was told to stop waits for the requests that are under way.
const requestPatience = 30 * time.Second

// serveUntil answers requests until a signal comes, and then finishes those under way. A second signal gives them up.
func serveUntil(signals <-chan os.Signal, listener net.Listener, handler http.Handler) error {
	var unused sync.Map // browsers connect ahead of need, and Shutdown would wait five seconds for each
	web := &http.Server{
		Handler: handler, ReadHeaderTimeout: time.Minute, MaxHeaderBytes: 4 << 20,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
		ConnState: func(conn net.Conn, state http.ConnState) {
			if unused.Delete(conn); state == http.StateNew {
				unused.Store(conn, nil)
			}
		},
	}
	defer web.Close()
	web.RegisterOnShutdown(func() {
		for conn := range unused.Range {
			_ = conn.(net.Conn).Close() // it may have gone
		}
	})
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case signal := <-signals:
		slog.Info("stopping", "signal", signal.String())
	}
	ctx, giveUp := context.WithTimeout(context.Background(), requestPatience)
	defer giveUp()
	go func() { <-signals; giveUp() }()
	defer time.AfterFunc(time.Second, func() { slog.Warn("waiting for requests to end; a second signal gives them up") }).Stop()
	if web.Shutdown(ctx) != nil {
		slog.Warn("gave up the requests that were under way")
	}
	return nil
}
