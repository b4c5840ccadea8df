// Package postgrestest runs PostgreSQL for tests, in a temporary folder and on a Unix socket only.
package postgrestest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is that of the server's only user.
const Password = "s3cret-of-the-database" //nolint:gosec // it opens only what a test has just made

const socket = ".s.PGSQL.5432"

// A Server is a PostgreSQL cluster of its own.
type Server struct {
	dir, programs string
	owner         *syscall.SysProcAttr
	process       *exec.Cmd
	ended         chan error
}

// New starts a server, which ends with the test.
func New(t testing.TB) *Server {
	t.Helper()
	s, err := create()
	t.Cleanup(s.remove)
	check(t, err)
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// findPrograms also looks where Debian keeps them, which is not on PATH.
func findPrograms() (string, error) {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1]), nil
	}
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		return "", errors.New("these tests need PostgreSQL's server; .ci/install-postgres installs Debian's")
	}
	return filepath.Dir(initdb), nil
}

func create() (s *Server, err error) {
	s = new(Server)
	if s.programs, err = findPrograms(); err != nil {
		return s, err
	}
	// Unlike $TMPDIR, this is short enough for a socket, and open to the user that root runs the server as.
	if s.dir, err = os.MkdirTemp("/tmp", "cubist-pg"); err != nil {
		return s, err
	}
	if s.owner, err = ownerOf(s.dir); err != nil {
		return s, err
	}
	if err := os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o600); err != nil {
		return s, err
	}
	if err := os.Chmod(filepath.Join(s.dir, "password"), 0o644); err != nil { // the folder keeps others out
		return s, err
	}
	initdb := s.command("initdb", "-D", "data", "-U", "cubist", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-locale", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return s, fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return s, s.start()
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.programs, name), args...)
	cmd.Dir, cmd.SysProcAttr, cmd.Env = s.dir, s.owner, []string{"PATH=" + os.Getenv("PATH")}
	return cmd
}

func (s *Server) start() error {
	var log strings.Builder
	// Tests end processes, not the machine, so the kernel keeps what was written.
	s.process = s.command("postgres", "-D", "data", "-k", s.dir, "-c", "listen_addresses=", "-c", "fsync=off", "-c", "shared_buffers=16MB")
	s.process.Stderr, s.ended = &log, make(chan error, 1)
	if err := s.process.Start(); err != nil {
		s.process = nil
		return err
	}
	go func(process *exec.Cmd) { s.ended <- process.Wait() }(s.process)
	for deadline := time.Now().Add(2 * time.Minute); ; {
		err := Exec(address(s.dir, "public"), "SELECT 1")
		if err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case err := <-s.ended:
			s.process = nil
			return fmt.Errorf("postgres: %w\n%s", err, &log)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Start starts a server again, and waits until it answers.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	check(t, s.start())
}

// Crash ends the server without a checkpoint, so that its next start has to replay the log.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT) // it may have ended
		<-s.ended                                     //nolint:errcheck // it was told to crash
		s.process = nil
	}
}

func (s *Server) remove() {
	s.Crash()
	_ = os.RemoveAll(s.dir) // it only takes room
}

// Empty returns the URL of a new schema, which to a catalogue is a database of its own, and is made much sooner.
func (s *Server) Empty(t testing.TB) string {
	t.Helper()
	schema := "test_" + strings.ToLower(rand.Text())
	check(t, Exec(address(s.dir, "public"), "CREATE SCHEMA "+schema))
	return address(s.dir, schema)
}

func address(dir, schema string) string {
	options := url.Values{"host": {dir}, "port": {"5432"}, "search_path": {schema}}
	return "postgres://cubist:" + Password + "@/postgres?" + options.Encode()
}

// Exec runs statements behind the back of whatever is tested.
func Exec(address, statements string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statements)
	return errors.Join(err, conn.Close(ctx))
}
