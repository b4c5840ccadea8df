package server

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cubist/cube/pieces"
	"cubist/server/library"
	"cubist/server/live"
	"cubist/views"
	"cubist/views/explore"
)

// restAfterState is a little less than collectors take to report again. Looking earlier would only take a job's cores.
const restAfterState = pieces.QuickestPace * 3 / 4

// A watcher prepares the next state of a running experiment for one viewer, and tells the page when there is one. It
// does not go on until that has been taken, so nothing piles up for a viewer who is slow or has paused.
type watcher struct {
	next   chan *loan
	taken  chan struct{}
	recent atomic.Bool // the viewer looks at the last few seconds

	cancel  context.CancelFunc
	running sync.WaitGroup
}

// keepWatch follows each answer to an action.
func (c *conversation) keepWatch(ctx context.Context, answered explore.Action) {
	switch {
	case c.watcher == nil && c.lease != nil && c.lease.IsLive():
		c.watcher = c.watch(ctx, c.lease.Profile)
	case c.watcher == nil && c.lease == nil && slices.ContainsFunc(c.reports, (*library.Report).MayGrow):
		c.watcher = c.watch(ctx, nil)
	case c.watcher != nil && answered.Do == "pause" && len(c.watcher.next) > 0:
		c.announce()
	}
	if c.watcher != nil && c.session != nil {
		c.watcher.recent.Store(c.session.ShowsRecent())
	}
}

func (c *conversation) announce() { _ = c.write(&views.Update{Newer: true}) } // the reader fails too

// watch starts from the profile that the page shows, which is nil if it shows none.
func (c *conversation) watch(ctx context.Context, shown *explore.Profile) *watcher {
	w := &watcher{next: make(chan *loan, 1), taken: make(chan struct{}, 1)}
	ctx, w.cancel = context.WithCancel(ctx)
	w.running.Go(func() {
		ticker := live.Changes()
		defer ticker.Stop()
		for (shown == nil || shown.IsLive()) && arrives(ctx, ticker.C) {
			lease, err := c.borrow()
			if err != nil {
				continue // the page keeps what it has
			}
			if lease.Profile == shown {
				lease.Release()
				continue
			}
			shown = lease.Profile
			shown.Prepare(w.recent.Load())
			w.next <- lease
			c.announce()
			rest := time.After(restAfterState)
			arrives(ctx, w.taken)
			arrives(ctx, rest)
		}
	})
	return w
}

// arrives waits for something on a channel, and reports false if the context ends first.
func arrives[T any](ctx context.Context, channel <-chan T) bool {
	select {
	case <-ctx.Done():
		return false
	case <-channel:
		return ctx.Err() == nil
	}
}

// take returns the state that is ready, or nil.
func (w *watcher) take() *loan {
	select {
	case lease := <-w.next:
		w.taken <- struct{}{}
		return lease
	default:
		return nil
	}
}

func (w *watcher) stop() {
	w.cancel()
	w.running.Wait()
	if len(w.next) > 0 {
		(<-w.next).Release()
	}
}
