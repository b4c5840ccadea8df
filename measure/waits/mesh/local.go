package mesh

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Run calls work for each of so many partitions on this machine, at the same time. If one fails, the links of all do.
func Run(ctx context.Context, partitions int, work func(context.Context, Link) error) error {
	group, ctx := errgroup.WithContext(ctx)
	h := &hall{size: partitions}
	if partitions <= runtime.GOMAXPROCS(0) {
		h.spins = spins
	}
	h.ended.L = h
	for i := range h.rounds {
		h.rounds[i] = make([]offer, partitions)
	}
	defer context.AfterFunc(ctx, func() {
		h.Lock()
		defer h.Unlock()
		h.err = context.Cause(ctx)
		h.ended.Broadcast()
	})()
	for self := range partitions {
		group.Go(func() (err error) {
			defer func() { // A server outlives a trace that nobody foresaw.
				if fault := recover(); fault != nil {
					err = fmt.Errorf("internal error: %v\n%s", fault, debug.Stack())
				}
			}()
			return work(ctx, &localLink{hall: h, self: self, in: make([][]byte, partitions)})
		})
	}
	return group.Wait()
}

// spins is how often a partition looks for the end of a round before it sleeps: about as long as waking it takes.
const spins = 1 << 15

// A hall is where the partitions of one process meet. Messages are not copied.
type hall struct {
	sync.Mutex
	ended                sync.Cond
	size, arrived, spins int
	round                atomic.Int64
	rounds               [2][]offer // this one and the last, which some may still be reading
	err                  error
}

type offer struct {
	out  [][]byte
	vote int64
}

type localLink struct {
	*hall
	self int
	in   [][]byte
}

func (l *localLink) Self() int { return l.self }
func (l *localLink) Size() int { return l.size }

func (l *localLink) Exchange(out [][]byte, vote int64) (in [][]byte, least int64, err error) {
	round := l.round.Load()
	offers := l.rounds[round%2]
	offers[l.self] = offer{out, vote}
	if err := l.await(round); err != nil {
		return nil, 0, err
	}
	for from, o := range offers {
		l.in[from], vote = o.out[l.self], min(vote, o.vote)
	}
	return l.in, vote, nil
}

// await returns when all have come to a round.
func (h *hall) await(round int64) error {
	h.Lock()
	if h.arrived++; h.arrived == h.size {
		h.arrived = 0
		h.round.Add(1)
		h.ended.Broadcast()
	}
	err := h.err
	h.Unlock()
	for range h.spins {
		if h.round.Load() != round {
			return err
		}
	}
	h.Lock()
	defer h.Unlock()
	for h.round.Load() == round && h.err == nil {
		h.ended.Wait()
	}
	return h.err
}
