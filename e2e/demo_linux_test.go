package e2e

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

func TestDemoMeasuresAProgramAndCleansUp(t *testing.T) {
	temporary := t.TempDir()
	cmd := newLab(t, "TMPDIR="+temporary).command(binary, "demo", "--steps", "2", "--listen", "0")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	link := strings.TrimSpace(strings.TrimPrefix(line, "Open ")) + "&call.tab=flat"
	page := func() string {
		response, err := http.Get(link) // until the run has started, it has a page that waits
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	for start := time.Now(); !strings.Contains(page(), "MPI_Finalize"); {
		if time.Sleep(200 * time.Millisecond); time.Since(start) > 3*time.Minute {
			t.Fatal("the page never showed the end of the run")
		}
	}
	_ = cmd.Process.Signal(os.Interrupt)
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
	left, _ := os.ReadDir(temporary)
	for _, entry := range left {
		if strings.HasPrefix(entry.Name(), "cubist") {
			t.Errorf("%s is left", entry.Name())
		}
	}
}
