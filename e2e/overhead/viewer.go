//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// A viewer is a server that follows the folder "out", and a page on it that asks for each new state as browsers do.
type viewer struct {
	server *exec.Cmd
	conn   *websocket.Conn
	states chan []state
}

// A state is the total time that the page showed from some moment on.
type state struct {
	arrived time.Time
	seconds float64
}

var (
	link       = regexp.MustCompile(`http://\S+`)
	socketPath = regexp.MustCompile(`data-socket="([^"]+)"`)
	// The first call path is the root, and in the sleeper it has nearly all the time.
	rootValue = regexp.MustCompile(`id="call-0"[^>]*data-value="([^"]+)"`)
)

func (b *bench) watch() (*viewer, error) {
	v := &viewer{states: make(chan []state, 1)}
	v.server = b.command("exec cubist serve --wait out --listen 127.0.0.1:0")
	output, _ := v.server.StdoutPipe()
	if err := v.server.Start(); err != nil {
		return nil, err
	}
	first, _ := bufio.NewReader(output).ReadString('\n')
	go func() {
		err := errWaiting
		for ; errors.Is(err, errWaiting); time.Sleep(100 * time.Millisecond) {
			err = v.connect(link.FindString(first))
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "overhead:", err)
			close(v.states)
			return
		}
		defer v.conn.Close()
		v.follow()
	}()
	return v, nil
}

var errWaiting = errors.New("the run has not started")

func (v *viewer) connect(address string) error {
	jar, _ := cookiejar.New(nil)
	response, err := (&http.Client{Jar: jar}).Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusAccepted {
		return errWaiting
	}
	page, _ := io.ReadAll(response.Body)
	match := socketPath.FindSubmatch(page)
	if match == nil {
		return errors.New("the server's page has no socket")
	}
	socket, err := response.Request.URL.Parse(html.UnescapeString(string(match[1])))
	if err != nil {
		return err
	}
	socket.Scheme = "ws"
	conn, answer, err := (&websocket.Dialer{Jar: jar, EnableCompression: true}).Dial(socket.String(), nil)
	if v.conn = conn; err == nil {
		err = answer.Body.Close()
	}
	return err
}

func (v *viewer) ask(action string) error {
	const pane = `{"rows": 40, "width": 500, "height": 900}`
	return v.conn.WriteMessage(websocket.TextMessage,
		fmt.Appendf(nil, `{"action": {"do": %q}, "screen": {"panes": [%s, %[2]s, %[2]s]}}`, action, pane))
}

func (v *viewer) follow() {
	var states []state
	for err := v.ask("open"); err == nil; {
		var update struct {
			Newer     bool
			Fragments []string
		}
		if err = v.conn.ReadJSON(&update); update.Newer {
			err = v.ask("advance")
		} else if update.Fragments != nil {
			shown := state{arrived: time.Now()}
			if match := rootValue.FindStringSubmatch(strings.Join(update.Fragments, "")); match != nil {
				shown.seconds, _ = strconv.ParseFloat(match[1], 64)
			}
			states = append(states, shown)
		}
	}
	v.states <- states
}

// stop returns what the page has shown.
func (v *viewer) stop() []state {
	_, _ = v.server.Process.Kill(), v.server.Wait()
	return <-v.states
}

const lagRow = "Live view"

// lag prints how far a page falls behind a program whose total time is its age. That is most just before an update.
func (b *bench) lag() error {
	if err := os.RemoveAll(filepath.Join(b.dir, "out")); err != nil {
		return err
	}
	sleeper, err := b.build("sleeper", none)
	if err != nil {
		return err
	}
	v, err := b.watch()
	if err != nil {
		return err
	}
	const seconds = 5
	start := time.Now()
	_, err = b.shell(fmt.Sprintf("cubist run -o out %s %d", sleeper, seconds))
	states, worst, shown := v.stop(), 0.0, 0.0
	for _, s := range states {
		worst, shown = max(worst, s.arrived.Sub(start).Seconds()-shown), s.seconds
	}
	fmt.Printf("| %s | | at most %.2f s behind, %.1f updates a second | | |\n", lagRow, worst, float64(len(states))/seconds)
	return err
}
