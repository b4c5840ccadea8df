//go:build linux && amd64 && cgo

package collect

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cubist/cube/pieces"
	"cubist/cube/text"
	"cubist/measure/relay"
	"cubist/measure/result"
)

// How long the end of a run waits for a server that neither answers nor refuses.
const (
	briefPatience = time.Second
	// longPatience is for a run that only the server has whole. It ends before the processes stop waiting.
	longPatience = 25 * time.Second
)

// A stream sends a piece to the server of the settings, if they name one.
type stream struct {
	sender    *relay.Sender
	announced bool
}

// send passes on the piece as it is now. It never waits.
func (c *collector) send() {
	if c.Server == "" {
		return
	}
	if !c.stream.announced && slices.ContainsFunc(c.piece.Processes, func(p pieces.Process) bool { return p.Rank == 0 }) {
		c.stream.announced = true
		c.tellOnce(".watched", "watch it at "+result.WatchLink(c.Settings))
	}
	if c.stream.sender == nil {
		c.stream.sender = c.dial(c.file.Path)
	}
	c.stream.sender.Send(&c.piece)
}

func (c *collector) dial(piece string) *relay.Sender {
	target := relay.Target{
		Origin: c.Server, Token: os.Getenv(relay.TokenVariable), Run: c.Run, Title: filepath.Base(c.Dir), Piece: filepath.Base(piece),
	}
	return relay.Start(target, func(err error) {
		c.tellOnce(".unheard", fmt.Sprintf("cannot stream to %s for now: %v; the measurement goes on", c.Server, err))
	})
}

// tellOnce lets the first of a directory's collectors with something to say say it.
func (c *collector) tellOnce(mark, message string) {
	if os.Mkdir(filepath.Join(c.Dir, pieces.Folder, mark), 0o777) == nil {
		fmt.Fprintln(os.Stderr, "cubist:", text.Terminal(message))
	}
}

func (c *collector) closeStream() {
	if c.stream.sender != nil {
		c.handOver(c.stream.sender, &c.piece)
	}
}

// handOver gives the last state of a piece time to arrive. The program's processes wait for that only where the nodes
// share no directory, since a batch system kills the collector once they are gone.
func (c *collector) handOver(sender *relay.Sender, piece *pieces.Piece) {
	if !result.IsApart(c.Dir, piece) {
		c.release()
		sender.Close(briefPatience+5*(piece.Pace().Send-pieces.QuickestPace), false)
	} else if members := (pieces.Run{piece}).Members(); !sender.Close(longPatience, true) && members != nil {
		fmt.Fprintln(os.Stderr, "cubist:", text.Terminal(fmt.Sprintf(
			"the server lacks the end of %s; all of it is in %s there", pieces.Name(members), c.Dir)))
	}
}
