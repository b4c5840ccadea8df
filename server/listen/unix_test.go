//go:build unix

package listen

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func permissions(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info.Mode().Perm()
}

func wantAccepting(t *testing.T, l *Listener) {
	t.Helper()
	client, err := net.Dial("unix", l.socketPath)
	must(t, err)
	defer client.Close()
	server, err := l.Accept()
	must(t, err)
	server.Close()
}

func TestSocketIsPrivateAndRemoved(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	t.Chdir(t.TempDir())
	for addr, name := range map[string]string{"unix:a": "a", "./b": "b", "unix:@c": "@c"} {
		l := open(t, addr)
		if got := permissions(t, name); got != 0o600 || l.Origin() != "http://localhost:7474" {
			t.Errorf("%s has mode %v and origin %s", addr, got, l.Origin())
		}
		wantAccepting(t, l)
		must(t, l.Close())
		if _, err := os.Lstat(name); !os.IsNotExist(err) {
			t.Errorf("%s is left after Close: %v", name, err)
		}
	}
}

func TestStaleSocket(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	crashed, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	must(t, err)
	crashed.SetUnlinkOnClose(false)
	must(t, crashed.Close())
	wantAccepting(t, open(t, path))
}

func TestSocketRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	live := open(t, "./live")
	must(t, os.WriteFile("file", nil, 0o600))
	must(t, os.Symlink("nowhere", "link"))
	for addr, want := range map[string]string{
		"./live":                        "another program is listening",
		"./file":                        "not a socket",
		"./link":                        "not a socket",
		"./missing/s":                   "no such file",
		"unix:":                         "without a path",
		"./" + strings.Repeat("x", 120): "at most",
	} {
		if _, err := Open(addr); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Open(%q) = %v, want %q", addr, err, want)
		}
	}
	wantAccepting(t, live)
}

func TestCloseSparesASuccessor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	first := open(t, path)
	must(t, os.Remove(path))
	second := open(t, path)
	must(t, first.Close())
	wantAccepting(t, second)
}

func TestPrivate(t *testing.T) {
	for before, after := range map[fs.FileMode]fs.FileMode{0o644: 0o600, 0o660: 0o600, 0o604: 0o600, 0o600: 0o600} {
		log, err := os.Create(filepath.Join(t.TempDir(), "job.out"))
		must(t, err)
		must(t, log.Chmod(before))
		if changed, got := Private(log), permissions(t, log.Name()); changed != (before != after) || got != after {
			t.Errorf("Private on mode %v = %t and left %v", before, changed, got)
		}
		must(t, log.Close())
	}
}

func TestPrivateChangesOnlyRegularFiles(t *testing.T) {
	dir, err := os.Open(t.TempDir())
	must(t, err)
	defer dir.Close()
	must(t, dir.Chmod(0o755))
	if Private(dir) || permissions(t, dir.Name()) != 0o755 {
		t.Error("Private changed a directory")
	}
}
