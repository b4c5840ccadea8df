//go:build linux && amd64 && cgo

package collect

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"cubist/cube/pieces"
	"cubist/cube/text"
	"cubist/measure/relay"
)

// streamPatience is how long the end of a run waits for a server that neither answers nor refuses.
const streamPatience = time.Second

// A stream sends a piece to the server of the settings, if they name one.
type stream struct{ sender *relay.Sender }

// send passes on an update that has been applied to the piece. It never waits.
func (c *collector) send(u *pieces.Update) {
	if c.Server == "" {
		return
	}
	if c.stream.sender == nil {
		c.openStream()
	}
	c.stream.sender.Send(&c.piece, u)
}

func (c *collector) openStream() {
	target := relay.Target{
		Origin: c.Server, Token: os.Getenv(relay.TokenVariable),
		Run: c.Run, Title: filepath.Base(c.Dir), Piece: filepath.Base(c.file.Path),
	}
	// Of a run's collectors, the first with something to say says it.
	tellOnce := func(mark, message string) {
		if os.Mkdir(filepath.Join(filepath.Dir(c.file.Path), mark), 0o777) == nil {
			fmt.Fprintln(os.Stderr, "cubist:", text.Terminal(message))
		}
	}
	tellOnce(".watched", "watch it at "+target.WatchLink())
	c.stream.sender = relay.Start(target, func(err error) {
		tellOnce(".unheard", fmt.Sprintf("cannot stream to %s for now: %v; the measurement goes on", target.Origin, err))
	})
}

// closeStream gives the last update a moment to arrive. The program's processes do not wait for that.
func (c *collector) closeStream() {
	if c.stream.sender != nil {
		c.release()
		c.stream.sender.Close(&c.piece, streamPatience)
	}
}
