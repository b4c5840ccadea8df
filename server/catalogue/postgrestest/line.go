package postgrestest

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"
)

// A Line leads to a test's database, and can break just as a commit passes.
type Line struct {
	URL string
	// Down keeps new connections from getting through. A break sets it.
	Down atomic.Bool
	// Silent loses all that clients send, and closes nothing.
	Silent atomic.Bool

	arrives atomic.Pointer[bool] // whether the commit that breaks the line does; nil if none is to
}

// NewLine returns a line to the database of a URL from this package.
func NewLine(t testing.TB, address string) *Line {
	t.Helper()
	u, err := url.Parse(address)
	check(t, err)
	options := u.Query()
	dir, err := os.MkdirTemp(options.Get("host"), "line") //nolint:usetesting // a socket's path must be short
	check(t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, socket))
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	options.Set("host", dir)
	u.RawQuery = options.Encode()
	l := &Line{URL: u.String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go l.carry(client, filepath.Join(filepath.Dir(dir), socket))
		}
	}()
	return l
}

// BreakAtCommit loses the answer to the next commit, or else the commit itself. Then the server is not told of the
// break, as when a network fails.
func (l *Line) BreakAtCommit(arrives bool) { l.arrives.Store(&arrives) }

// Await waits for a condition, such as that the end of a break has been noticed.
func Await(t testing.TB, condition func() bool) {
	t.Helper()
	for start := time.Now(); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("it has not happened after a minute")
		}
	}
}

func (l *Line) carry(client net.Conn, path string) {
	defer client.Close()
	if l.Down.Load() {
		return
	}
	server, err := net.Dial("unix", path)
	if err != nil {
		return
	}
	answered := make(chan struct{})
	go func() {
		defer server.Close()
		_, _ = io.Copy(client, server) // either end may go
		_ = client.Close()
		close(answered)
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := client.Read(buffer)
		if err != nil {
			_ = server.Close()
			return
		}
		if bytes.HasSuffix(buffer[:n], []byte("commit\x00")) {
			if arrives := l.arrives.Swap(nil); arrives != nil {
				l.Down.Store(true)
				if *arrives {
					_ = client.(*net.UnixConn).CloseWrite()
					_, _ = server.Write(buffer[:n])
					<-answered
				}
				return
			}
		}
		if !l.Silent.Load() {
			_, _ = server.Write(buffer[:n]) // the reader notices a fault
		}
	}
}
