package e2e

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

// serve starts the server in an empty folder that is also its home, and returns its output and its link.
func serve(t *testing.T, env []string, args ...string) (output *bufio.Reader, link, home string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, append([]string{"serve"}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env, cmd.Stderr = append(env, "HOME="+cmd.Dir, "TMPDIR="+cmd.Dir), os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	stdout, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start the server", err)
	}
	t.Cleanup(func() {
		if _ = cmd.Wait(); !cmd.ProcessState.Success() {
			t.Errorf("after an interrupt: %v", cmd.ProcessState)
		}
	})
	output = bufio.NewReader(stdout)
	line, _ := output.ReadString('\n')
	return output, regexp.MustCompile(`http://\S+\?token=\S+`).FindString(line), cmd.Dir
}

func fetch(t *testing.T, client *http.Client, link string) string {
	t.Helper()
	response, err := client.Get(link)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v", link, response.Status, err)
	}
	return string(body)
}

func TestServeShowsTheDemo(t *testing.T) {
	_, link, _ := serve(t, nil, "--listen", "0")
	if page := fetch(t, http.DefaultClient, link); !strings.Contains(page, "MPI_Waitall") {
		t.Error("the page is not the demo's")
	}
}

func TestServeOpensTheWaitStateReport(t *testing.T) {
	_, link, _ := serve(t, nil, "--listen", "0", cubetest.Corpus(t, "measured", "waits"))
	if page := fetch(t, http.DefaultClient, link); !strings.Contains(page, `aria-current="page">scout.cubex<`) {
		t.Error("the page does not name scout.cubex as its report")
	}
}

func TestServeOpensEveryExperimentOfTheCorpus(t *testing.T) {
	_, link, _ := serve(t, []string{"CUBIST_TOKEN=t"}, "--listen", "0", cubetest.Corpus(t))
	origin := regexp.MustCompile(`^http://[^/]+`).FindString(link)
	pages := map[string]bool{}
	for _, match := range regexp.MustCompile(`href="(/[^"]+/e/[^"]+)"`).FindAllStringSubmatch(fetch(t, http.DefaultClient, link), -1) {
		pages[match[1]] = true
	}
	if len(pages) < len(cubetest.Profiles(t)) {
		t.Errorf("only %d reports are listed", len(pages))
	}
	for path := range pages {
		if strings.HasSuffix(path, ".waits") || strings.HasSuffix(path, "/timeline") { // these are made from a trace
			continue
		}
		page := fetch(t, http.DefaultClient, origin+path+"?token=t")
		if strings.Count(page, `role="tree"`) != 3 || strings.Contains(page, `class="notice"`) {
			t.Errorf("%s lacks a tree, or has a notice", path)
		}
	}
}

func TestServeOverSSHPrintsTheTunnel(t *testing.T) {
	output, link, _ := serve(t, []string{"SSH_CONNECTION=192.0.2.7 50000 192.0.2.1 22"}, "--listen", "0")
	port := regexp.MustCompile(`:(\d+)/`).FindStringSubmatch(link)[1]
	for line := ""; !strings.Contains(line, "ssh "); {
		var err error
		if line, err = output.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(line, "ssh ") && !strings.Contains(line, "-L "+port+":") {
			t.Errorf("for port %s it prints %s", port, line)
		}
	}
}

func TestServeOnAUnixSocket(t *testing.T) {
	_, link, home := serve(t, nil, "--listen", "unix:s")
	t.Chdir(home)
	client := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", "s")
	}}}
	if page := fetch(t, client, link); !strings.Contains(page, "data-value") {
		t.Error("the page has no values")
	}
}

func TestServeNamesAFileThatItCannotOpen(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "empty.cubex")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{empty, empty + ".missing", t.TempDir()} {
		stdout, stderr, status := run(t, "serve", "--listen", "0", path)
		if status != 1 || stdout != "" || !strings.HasPrefix(stderr, "cubist: "+path+": ") {
			t.Errorf("status %d, %q, %q", status, stdout, stderr)
		}
	}
}
