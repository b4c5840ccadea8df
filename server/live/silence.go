package live

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"cubist/cube/pieces"
	"cubist/cube/text"
)

// Collectors report at a steady pace even if nothing happens, so silence means trouble. A piece is stale, and then taken
// for killed, once it has missed a few reports and some least time has passed.
const (
	missedReports = 3
	leastStale    = 3 * time.Second
	leastSilence  = 10 * time.Second
)

// heard is the latest of a piece.
type heard struct {
	piece    *pieces.Piece
	at       time.Time // by this host's clock
	interval time.Duration
}

func (h heard) silentFor(least time.Duration, now time.Time) bool {
	return now.Sub(h.at) >= max(least, missedReports*h.interval)
}

type news struct{ changed, visited bool }

// hear takes note of when each piece last changed.
func (r *Run) hear(all map[string]*pieces.Piece, now time.Time) (n news) {
	before := r.heard
	if r.heard = make(map[string]heard, len(all)); len(before) == 0 {
		r.began = now
	}
	for name, piece := range all {
		h := before[name]
		if h.piece != piece {
			// A collector that is slow to write gets more time.
			if h.interval = r.source.interval(piece.Pace()); h.piece != nil && now.Sub(r.looked) < leastSilence {
				h.interval = max(h.interval, piece.Time.Sub(h.piece.Time))
			}
			n = news{changed: true, visited: n.visited || piece.Differs(h.piece, pieces.Visits)}
			// The piece has changed since the last look, so its host's clock is wrong if it says otherwise.
			if h.piece, h.at = piece, piece.Time; h.at.Before(r.looked) || h.at.After(now) {
				h.at = now
			}
		}
		r.heard[name] = h
	}
	n.changed = n.changed || len(before) != len(all)
	return n
}

// judge tells whether the run goes on. It says which of its ranks are stale, or why it takes it for killed.
func (r *Run) judge(run pieces.Run, now time.Time) (state pieces.State, note string) {
	var latest time.Time
	expected := run.Expects()
	for _, h := range r.heard {
		if !h.silentFor(leastSilence, now) && (expected || (pieces.Run{h.piece}).Has(pieces.Running)) {
			return pieces.Running, r.nameStale(run, now)
		}
		if h.at.After(latest) {
			latest = h.at
		}
	}
	switch {
	case run.Complete():
		return pieces.Finished, ""
	case !run.Has(pieces.Killed) && slices.ContainsFunc(run.Members(), func(m pieces.Member) bool { return m.State == pieces.Finished }):
		return pieces.Lost, "" // the job has come to its end, but not every node has said so
	case run.Has(pieces.Running):
		note = fmt.Sprintf("No news since %s: the run was killed, or is out of reach.", latest.Format("2006-01-02 15:04:05"))
	}
	return pieces.Killed, note
}

// nameStale returns a sentence on the ranks whose values stand still, and one on those that have none, or "".
func (r *Run) nameStale(run pieces.Run, now time.Time) string {
	var stale []pieces.Member
	var latest time.Time
	start := heard{at: r.began}
	for _, h := range r.heard {
		if start.interval = r.source.interval(h.piece.Pace()); !h.silentFor(leastStale, now) && !(pieces.Run{h.piece}).Has(pieces.Lost) {
			continue
		}
		for _, m := range (pieces.Run{h.piece}).Members() {
			if m.State != pieces.Running && m.State != pieces.Lost {
				continue
			}
			if stale = append(stale, m); h.at.After(latest) {
				latest = h.at
			}
		}
	}
	var sentences []string
	if stale != nil {
		sentences = append(sentences, fmt.Sprintf("Stale: %s, with no news since %s.", pieces.Name(stale), latest.Format(time.TimeOnly)))
	}
	if missing := run.Missing(); len(missing) > 0 && start.silentFor(leastStale, now) {
		sentences = append(sentences, fmt.Sprintf("Nothing has come from %s.", text.Numbered("rank", missing)))
	}
	return strings.Join(sentences, " ")
}
