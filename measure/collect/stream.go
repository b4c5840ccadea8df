//go:build linux && amd64 && cgo

package collect

import "cubist/cube/pieces"

// A stream sends a piece to the server of the settings, if they name one.
type stream struct{}

// send passes on an update that has been applied to the piece. It never waits.
func (c *collector) send(*pieces.Update) {}

// closeStream gives the last update a moment to arrive.
func (c *collector) closeStream() {}
