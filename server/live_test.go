package server

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
	"cubist/measure/relay"
	"cubist/measure/result"
	"cubist/measure/settings"
	"cubist/views"
)

// An onlooker is a page of a running experiment.
type onlooker struct {
	t     *testing.T
	conn  *websocket.Conn
	newer int // announcements that it has not acted on
}

func (s site) lookOn() *onlooker {
	conn, _ := s.dial(http.Header{"Authorization": {"Bearer " + token}})
	return &onlooker{t: s.t, conn: conn}
}

func (o *onlooker) read() (update views.Update) {
	_, data, err := o.conn.ReadMessage()
	must(o.t, err)
	if must(o.t, json.Unmarshal(data, &update)); update.Newer {
		o.newer++
	}
	return update
}

func (o *onlooker) send(message string) views.Update {
	must(o.t, o.conn.WriteMessage(websocket.TextMessage, []byte(message)))
	for {
		if update := o.read(); !update.Newer {
			return update
		}
	}
}

// await advances until the page has some text.
func (o *onlooker) await(text string) (update views.Update) {
	for !shows(update, text) {
		for o.newer == 0 {
			o.read()
		}
		if o.newer--; o.newer > 0 {
			o.t.Error("announcements have piled up")
		}
		update = o.send(`{"action":{"do":"advance"}}`)
	}
	return update
}

func TestADirectoryIsFollowedToItsProfile(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, pieces.Folder), 0o700))
	s := start(t, dir)
	if page := s.asOwner(s.page); page.header.Get("Refresh") == "" || !strings.Contains(page.body, "Waiting for") {
		t.Fatalf("before the run: %d %s", page.status, page.body)
	}
	o := s.lookOn()
	o.send(`{"action":{"do":"open"}}`)
	node, file := piecestest.NewNode(t, "a", 1, 0), &pieces.File{Path: filepath.Join(dir, pieces.Folder, "a.piece")}
	node.Spend(0, "main/setup", 1).Spend(0, "main/solve", 2).Write(file)
	o.await(`data-value="2"`)

	for range 5 { // the page is slow to ask
		node.Spend(0, "main/setup/read", 1).Write(file)
		time.Sleep(100 * time.Millisecond)
	}
	o.await(">read<")
	clicked := o.send(`{"action":{"do":"select","pane":"call","item":2},"outdated":true}`)
	if !shows(clicked, `title="solve"`) {
		t.Errorf("a click on solve gave %q", clicked.Fragments)
	}

	endRun(t, dir, node, file)
	o.await(`aria-label="Progress" hidden`)
	if page := s.asOwner(s.page + "?" + *clicked.Query); !strings.Contains(page.body, `<strong title="solve"`) {
		t.Errorf("the link %s no longer selects solve", *clicked.Query)
	}
	if page := start(t, dir); page.page != s.page {
		t.Errorf("it was %s, and is now %s", s.page, page.page)
	}
}

func TestNodesStreamIntoOneRun(t *testing.T) {
	s, _ := startOne(t)
	target := relay.Target{Origin: s.origin, Token: token, Run: "0123456789abcdef0", Title: "<heat>"}
	for rank, host := range []string{"a", "b"} {
		target.Piece = host
		node := piecestest.NewNode(t, host, 2, rank).Spend(0, "main", 20.25).End(pieces.Finished)
		node.Update()
		sender := relay.Start(target, func(err error) { t.Error(err) })
		if sender.Send(&node.Piece); !sender.Close(time.Hour, false) {
			t.Fatal("the server has not acknowledged the piece")
		}
	}
	link := strings.TrimPrefix(target.WatchLink(), s.origin)
	if page := s.get(link); strings.Contains(page.body+fmt.Sprint(page.header), s.access.home) {
		t.Error("the link gives the home path away")
	}
	for page := s.asOwner(link).header.Get("Location"); !strings.Contains(s.asOwner(page).body, `data-value="40.5"`); {
		time.Sleep(10 * time.Millisecond)
	}
	if list := s.asOwner(s.access.home); !strings.Contains(list.body, "&lt;heat&gt;") {
		t.Error(list.body)
	}
}

func TestAStreamNeedsTheToken(t *testing.T) {
	s, _ := startOne(t)
	refusals := make(chan error, 1)
	sender := relay.Start(relay.Target{Origin: s.origin, Token: "wrong", Run: "abc"}, func(err error) { refusals <- err })
	defer sender.Close(0, false)
	if err := <-refusals; !strings.Contains(err.Error(), "token") || len(s.library.All()) > 1 {
		t.Error(err)
	}
}

// endRun ends the only node of a run, as its collector would.
func endRun(t *testing.T, dir string, node *piecestest.Node, file *pieces.File) {
	t.Helper()
	node.End(pieces.Finished).Update()
	must(t, result.End(file, &node.Piece))
	must(t, result.Conclude(settings.Settings{Dir: dir, Supervised: true}, &node.Piece, nil))
}
