package postgrestest

import (
	"fmt"
	"os"
	"sync"
	"testing"
)

// shared serves all tests of a package, during their second run.
var shared struct {
	sync.Mutex
	inUse     bool
	server    *Server
	addresses map[string]string // by data directory
}

// RunOnBoth is the whole of a TestMain. It runs a package's tests twice: for SQLite, and then for PostgreSQL.
func RunOnBoth(m *testing.M) {
	status := m.Run()
	if status == 0 {
		shared.inUse, shared.addresses = true, map[string]string{}
		if status = m.Run(); status != 0 {
			fmt.Println("These failed on PostgreSQL, after passing on SQLite.")
		}
	}
	if shared.server != nil {
		shared.server.remove()
	}
	os.Exit(status)
}

// For returns the URL of a data directory's own database. It is "" in SQLite's run, and without a directory.
func For(t testing.TB, dataDir string) string {
	t.Helper()
	if !shared.inUse || dataDir == "" {
		return ""
	}
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		server, err := create()
		if err != nil {
			server.remove()
			t.Fatal(err)
		}
		shared.server = server
	}
	if shared.addresses[dataDir] == "" {
		shared.addresses[dataDir] = shared.server.Empty(t)
	}
	return shared.addresses[dataDir]
}

// Only returns the URL of an empty database to a test that is about PostgreSQL, and ends that test in SQLite's run.
func Only(t testing.TB) string {
	t.Helper()
	if !shared.inUse {
		t.Skip("it runs with the tests on PostgreSQL, which follow")
	}
	return For(t, t.TempDir())
}
