//go:build linux && amd64 && cgo

package collect

import (
	"slices"
	"time"

	"cubist/cube/pieces"
)

// saveEvery is how often values are read and written at most.
const saveEvery = pieces.QuickestPace

// A pace has a huge call tree read less often, so that the collector stays a small part of a core. It goes by the
// quickest of the latest saves, since one that loads a program's symbols says nothing about the next.
type pace [3]time.Duration

// after returns the time from the start of a save to that of the next.
func (p *pace) after(took time.Duration) time.Duration {
	*p = pace{p[1], p[2], took}
	return max(saveEvery, 20*slices.Min(p[:]))
}
