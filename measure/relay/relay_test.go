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

// receive applies the next frame of a connection.
func receive(t *testing.T, conn *websocket.Conn, piece *pieces.Piece) {
	t.Helper()
	_, frame, err := conn.NextReader()
	if err == nil {
		_, err = piece.ReadFrame(frame)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestASlowServerHoldsNothingUpAndGetsTheLatestState(t *testing.T) {
	target, connections := listen(t)
	node, sender := piecestest.NewNode(t, "a", 1, 0), Start(target, func(err error) { t.Error(err) })
	conn := <-connections
	defer conn.Close()
	var received pieces.Piece
	for step := range 20 {
		node.Spend(0, fmt.Sprint("main/step", step), 1).Update()
		if sender.Send(&node.Piece); step == 0 {
			receive(t, conn, &received)
		}
	}
	_ = conn.WriteMessage(websocket.BinaryMessage, nil)
	if receive(t, conn, &received); received.Sum(pieces.Time) != 20 {
		t.Errorf("the second frame leads to %v s", received.Sum(pieces.Time))
	}
	if sender.Close(time.Millisecond, false) {
		t.Error("a frame without an answer counts as delivered")
	}
}

func TestASenderThatInsistsOutlastsDroppedConnections(t *testing.T) {
	target, connections := listen(t)
	node, sender := piecestest.NewNode(t, "a", 1, 0), Start(target, func(error) {})
	node.Spend(0, "main", 1).Update()
	sender.Send(&node.Piece)
	conn := <-connections
	receive(t, conn, new(pieces.Piece))
	_ = conn.WriteMessage(websocket.BinaryMessage, nil)
	node.Spend(0, "main", 1).Update()
	sender.Send(&node.Piece)
	_, _, _ = conn.ReadMessage()
	delivered := make(chan bool)
	go func() { delivered <- sender.Close(time.Minute, true) }()
	for range 2 {
		_ = conn.Close()
		conn = <-connections
	}
	defer conn.Close()
	var received pieces.Piece
	receive(t, conn, &received)
	if _ = conn.WriteMessage(websocket.BinaryMessage, nil); !<-delivered || received.Sum(pieces.Time) != 2 {
		t.Errorf("the server has %v s", received.Sum(pieces.Time))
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
	sender.Close(time.Hour, true)
	if len(reports) > 0 {
		t.Error(<-reports)
	}
}
