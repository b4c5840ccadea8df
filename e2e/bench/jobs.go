package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// A cost is what one run took.
type cost struct {
	time, cpu time.Duration
	memory    int64 // the most bytes apart from mapped file pages, or 0 if that is unknown
}

// A job is something to time.
type job func(context.Context) (cost, error)

// only runs a job for its effect.
func (j job) only(ctx context.Context) error {
	_, err := j(ctx)
	return err
}

// command times a process until it ends, and throws its output away.
func command(name string, args ...string) job {
	return func(ctx context.Context) (cost, error) {
		cmd := exec.CommandContext(ctx, name, args...)
		return timed(cmd, cmd.Wait)
	}
}

// timed starts a process and measures it until wait returns. It does not outlive that.
func timed(cmd *exec.Cmd, wait func() error) (cost, error) {
	var messages bytes.Buffer
	cmd.Stderr = &messages
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return cost{}, err
	}
	peak := watchMemory(cmd.Process.Pid)
	err := wait()
	c := cost{time: time.Since(start), memory: peak()}
	if cmd.ProcessState == nil {
		_, _ = cmd.Process.Kill(), cmd.Wait() // which reports only the kill
	}
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if err != nil {
		return c, fmt.Errorf("%s: %w: %.1000s", cmd, err, bytes.TrimSpace(messages.Bytes()))
	}
	return c, nil
}

var linkPattern = regexp.MustCompile(`http://\S+`)

// readLink waits for the link that a server prints when it is ready. It is "" if there is none.
func readLink(stdout io.Reader) string {
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	return linkPattern.FindString(line)
}

// startServer returns before the server is ready, so that its start can be measured too.
func startServer(server *exec.Cmd) (awaitLink func() string, kill func(), err error) {
	stdout, _ := server.StdoutPipe() // it fails only after the start
	return func() string { return readLink(stdout) }, func() { _, _ = server.Process.Kill(), server.Wait() }, server.Start()
}

// firstPage times the server from its start until its first page has arrived with numbers in it.
func firstPage(binary, profile, query string) job {
	return func(ctx context.Context) (cost, error) {
		cmd := exec.CommandContext(ctx, binary, "serve", profile, "--listen", "127.0.0.1:0")
		data, err := os.MkdirTemp(filepath.Dir(binary), "data") // a killed server would leave its catalogue behind
		if err != nil {
			return cost{}, err
		}
		cmd.Env = append(os.Environ(), "XDG_DATA_HOME="+data)
		stdout, err := cmd.StdoutPipe()
		if err != nil {
			return cost{}, err
		}
		return timed(cmd, func() error {
			link := readLink(stdout)
			if link == "" {
				return errors.New("it printed no link")
			}
			return fetchNumbers(ctx, link+query)
		})
	}
}

func fetchNumbers(ctx context.Context, link string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err == nil && (response.StatusCode != http.StatusOK || !bytes.Contains(page, []byte("data-value="))) {
		return fmt.Errorf("the page has no numbers; its status is %s", response.Status)
	}
	return err
}

// readAll times what dd bs=1M does.
func readAll(path string) job {
	return func(context.Context) (cost, error) {
		buffer, start := make([]byte, 1<<20), time.Now()
		file, err := os.Open(path)
		if err != nil {
			return cost{}, err
		}
		defer file.Close()
		for err == nil {
			_, err = file.Read(buffer)
		}
		if !errors.Is(err, io.EOF) {
			return cost{}, err
		}
		return cost{time: time.Since(start)}, nil
	}
}
