package relay

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
)

func TestAServerIsNamedByItsLinkOrItsOrigin(t *testing.T) {
	const home = "0123456789_abcdefgh-ij"
	for link, want := range map[string]string{
		"http://127.0.0.1:7474/h/" + home + "/e/run?token=a%2Bb": "http://127.0.0.1:7474 a+b",
		"https://hub.example/user/h/7474/h/" + home + "/":        "https://hub.example/user/h/7474 ",
		"https://hub.example/node/a/7474/":                       "https://hub.example/node/a/7474 ",
		"https://cubist.example/":                                "https://cubist.example ",
		"login1:7474":                                            "http://login1:7474 ",
	} {
		if origin, token, err := ParseServer(link); err != nil || origin+" "+token != want {
			t.Errorf("%s: %s %s, %v", link, origin, token, err)
		}
	}
	for _, link := range []string{"ftp://login1/?token=secret", "http://:1/?token=secret", "unix:/tmp/socket"} {
		if _, _, err := ParseServer(link); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", link, err)
		}
	}
}

func FuzzParseServer(f *testing.F) {
	f.Add("http://login1:7474/home/?token=x")
	f.Fuzz(func(t *testing.T, link string) {
		origin, _, err := ParseServer(link)
		if err == nil && (!strings.HasPrefix(origin, "http") || strings.Contains(origin, "?")) {
			t.Errorf("the origin is %s", origin)
		}
	})
}

// listen returns a server that hands over its connections, and reads nothing itself.
func listen(t *testing.T) (Target, <-chan *websocket.Conn) {
	connections := make(chan *websocket.Conn, 16)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			connections <- conn
		}
	}))
	t.Cleanup(web.Close)
	return Target{Origin: web.URL, Run: "abc"}, connections
}

func TestAServerThatStopsReadingHoldsNothingUpAndCatchesUp(t *testing.T) {
	target, connections := listen(t)
	node := piecestest.NewNode(t, "a", 1, 0)
	node.Processes[0].Warnings = []string{strings.Repeat("x", 1<<20)} // so that the network's buffers fill soon
	sender := Start(target, func(err error) { t.Error(err) })
	conn := <-connections
	defer conn.Close()
	step := 0
	send := func() {
		step++
		sender.Send(&node.Piece, node.Spend(0, fmt.Sprint("main/step", step), 1).Update())
	}
	for sender.line.Load() == nil {
		time.Sleep(time.Millisecond)
	}
	for dropped := 0; dropped < 20; {
		if send(); !sender.line.Load().inStep {
			dropped++
		}
	}

	caughtUp, behind := make(chan error), float64(step)
	go func() {
		var received pieces.Piece
		for received.Sum(pieces.Time) <= behind {
			_, frame, _ := conn.ReadMessage()
			if used, err := received.Consume(frame); used == 0 || received.Sum(pieces.Time) != float64(len(received.Calls)-1) {
				caughtUp <- fmt.Errorf("a step is missing: %w", err)
				return
			}
		}
		close(caughtUp)
	}()
	for {
		select {
		case err := <-caughtUp:
			if sender.Close(&node.Piece, 0); err != nil {
				t.Error(err)
			}
			return
		case <-time.After(20 * time.Millisecond):
			send()
		}
	}
}

func TestAServerThatRefusesIsReportedOnce(t *testing.T) {
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	reports := make(chan error, 16)
	sender := Start(Target{Origin: web.URL, Run: "abc"}, func(err error) { reports <- err })
	if err := <-reports; err.Error() != "it answers 404 Not Found" {
		t.Error(err)
	}
	sender.Close(&piecestest.NewNode(t, "a", 1, 0).Piece, time.Hour)
	if len(reports) > 0 {
		t.Error(<-reports)
	}
}
