//go:build unix

package listen

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

const maxSocketPathBytes = len(syscall.RawSockaddrUnix{}.Path) - 1

func openSocket(name string) (*Listener, error) {
	if name == "" {
		return nil, errors.New("cannot listen on unix: without a path")
	}
	// ssh needs the absolute path. It also keeps @name from being an abstract socket, which has no permissions.
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	listener, err := listenPrivately(path)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", path, err)
	}
	return &Listener{Listener: listener, socketPath: path, host: "localhost", port: defaultPort}, nil
}

// listenPrivately restricts the socket between bind and listen, while nobody can connect yet.
// net.Listen does both at once, and the umask belongs to the whole process.
func listenPrivately(path string) (net.Listener, error) {
	if len(path) > maxSocketPathBytes {
		return nil, fmt.Errorf("a socket's path can have at most %d bytes", maxSocketPathBytes)
	}
	if err := removeStale(path); err != nil {
		return nil, err
	}
	fd, err := newSocket()
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), path)
	defer socket.Close()
	// Linux creates the file with this mode. Other systems refuse the call and rely on the Chmod below.
	_ = socket.Chmod(0o600)
	if err := syscall.Bind(fd, &syscall.SockaddrUnix{Name: path}); err != nil {
		return nil, err
	}
	listener, err := startListening(socket, path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return listener, nil
}

func newSocket() (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	return fd, err
}

func startListening(socket *os.File, path string) (net.Listener, error) {
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, err
	}
	created, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Listen(int(socket.Fd()), syscall.SOMAXCONN); err != nil {
		return nil, err
	}
	listener, err := net.FileListener(socket)
	if err != nil {
		return nil, err
	}
	return &socketListener{listener, sync.OnceValue(func() error { return removeIfSame(path, created) })}, nil
}

// removeStale removes a socket of ours that nothing listens on, and refuses anything else that is at path.
func removeStale(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().Type() != fs.ModeSocket:
		return errors.New("it exists and is not a socket")
	case !isOurs(info):
		return errors.New("it belongs to another user")
	}
	conn, err := net.DialTimeout("unix", path, time.Second)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return os.Remove(path)
	}
	if err == nil {
		conn.Close()
	}
	return errors.New("another program is listening there")
}

// removeIfSame spares a socket that a later server has put in the place of ours.
func removeIfSame(path string, created fs.FileInfo) error {
	if now, err := os.Lstat(path); err == nil && os.SameFile(now, created) {
		return os.Remove(path)
	}
	return nil
}

type socketListener struct {
	net.Listener
	remove func() error
}

func (l *socketListener) Close() error {
	return errors.Join(l.remove(), l.Listener.Close())
}
