package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cubist/cube"
	"cubist/cube/load"
)

// Where the test hosts have the lab's folder and the binary.
const (
	sharedFolder = "/mnt/work"
	hostedBinary = "/mnt/bin/cubist"
)

// A cluster is four hosts on one bridge, each with its own name, network, processes, clock offset, /tmp and /dev/shm.
// They live in namespaces that end with the test.
type cluster struct {
	*lab
	enter []string // runs a command on n0
}

func newCluster(t *testing.T, env ...string) *cluster {
	l := newLab(t, append([]string{
		"CUBIST_CACHE=/mnt/bin/cache", "HOME=/tmp", "TMPDIR=/tmp", "PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin",
		"OMPI_MCA_btl=self,vader,tcp", "OMPI_MCA_plm_rsh_agent=/mnt/rsh", "OMPI_MCA_plm_rsh_no_tree_spawn=1",
		"HYDRA_LAUNCHER=rsh", "HYDRA_LAUNCHER_EXEC=/mnt/rsh", "UCX_TLS=self,tcp",
	}, env...)...)
	holder := l.command("unshare", "--map-root-user", "--net", "--uts", "--ipc", "--pid", "--mount-proc", "--kill-child",
		"sh", ownProgram("hosts/build.sh"), l.dir, filepath.Dir(binary))
	holder.Stderr, holder.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	booted, _ := holder.StdoutPipe()
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = holder.Wait() })
	if _, err := bufio.NewReader(booted).ReadString('\n'); err != nil {
		t.Fatal("the test hosts did not start")
	}
	pid := fmt.Sprint(holder.Process.Pid)
	return &cluster{l, []string{
		"nsenter", "--target", pid, "--user", "--preserve-credentials", "--net", "--uts", "--ipc", "--mount",
		"--pid=/proc/" + pid + "/ns/pid_for_children", "env", "--chdir=" + sharedFolder,
	}}
}

// onHead returns the command that runs another on n0, in the lab's folder.
func (c *cluster) onHead(words ...string) []string { return slices.Concat(c.enter, words) }

// shell runs a script on a host.
func (c *cluster) shell(host, script string) string {
	c.Helper()
	if host == "n0" {
		return c.must(c.onHead("sh", "-c", script)...).stdout
	}
	return c.must(c.onHead("/mnt/rsh", host, script)...).stdout
}

// across returns the command that starts some ranks of another, with so many on each host from n0 on.
func (m mpi) across(perHost []int, command ...string) []string {
	var hosts []string
	ranks := 0
	for i, n := range perHost {
		if ranks += n; n > 0 {
			hosts = append(hosts, fmt.Sprintf("n%d:%d", i, n))
		}
	}
	return m.launch(ranks, append([]string{"-host", strings.Join(hosts, ",")}, command...)...)
}

// A job is a command that runs while the test goes on.
type job struct {
	*exec.Cmd
	said bytes.Buffer
}

func (c *cluster) start(words ...string) *job {
	c.Helper()
	j := &job{Cmd: c.command(c.onHead(words...)...)}
	j.Stdout, j.Stderr = &j.said, &j.said
	if err := j.Start(); err != nil {
		c.Fatal(err)
	}
	return j
}

// finish returns what a job has printed, once it has succeeded.
func (c *cluster) finish(j *job) string {
	c.Helper()
	if err := j.Wait(); err != nil {
		c.Fatalf("%v\n%s", err, &j.said)
	}
	return j.said.String()
}

// until repeats a look until it finds what it wants. The look returns what it saw, for the case that it never does.
func (c *cluster) until(what string, look func() (saw string, found bool)) {
	c.Helper()
	for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		if saw, found := look(); found {
			return
		} else if time.Since(start) > 90*time.Second {
			c.Fatalf("waited in vain for %s; saw %s", what, saw)
		}
	}
}

// killCollector ends the collector of a host, by the process ID that its piece is named after.
func (c *cluster) killCollector(host, dir string) {
	c.Helper()
	c.shell(host, fmt.Sprintf(`piece=$(echo %s/pieces/%s-*.piece); piece=${piece##*-}; kill -KILL ${piece%%.piece}`, dir, host))
}

// wantNodes checks the system tree of a profile in the lab's folder, as in "n0: 0 1; n1: 2", and returns its metadata.
func (c *cluster) wantNodes(name, want string) cube.Attrs {
	c.Helper()
	e, err := load.Open(c.path(name))
	if err != nil {
		c.Fatal(err)
	}
	defer e.Close()
	var tree strings.Builder
	for _, node := range e.System.Nodes {
		if host, isNode := strings.CutPrefix(node.Name, "node "); isNode {
			fmt.Fprintf(&tree, "; %s:", host)
		} else if node.Group {
			fmt.Fprint(&tree, " ", node.Rank)
		}
	}
	if got := strings.TrimPrefix(tree.String(), "; "); got != want {
		c.Errorf("the system tree of %s is %q, want %q", name, got, want)
	}
	return e.Attrs
}
