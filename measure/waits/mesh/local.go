package mesh

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Run calls work for each of so many partitions on this machine, at the same time. If one fails, the links of all do.
func Run(ctx context.Context, partitions int, work func(context.Context, Link) error) error {
	group, ctx := errgroup.WithContext(ctx)
	h := &hall{size: partitions}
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

// A hall is where the partitions of one process meet. Messages are not copied.
type hall struct {
	sync.Mutex
	ended                sync.Cond
	size, arrived, round int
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
	l.Lock()
	defer l.Unlock()
	round, offers := l.round, l.rounds[l.round%2]
	offers[l.self] = offer{out, vote}
	if l.arrived++; l.arrived == l.size {
		l.arrived, l.round = 0, round+1
		l.ended.Broadcast()
	}
	for l.round == round && l.err == nil {
		l.ended.Wait()
	}
	if l.err != nil {
		return nil, 0, l.err
	}
	for from, o := range offers {
		l.in[from], vote = o.out[l.self], min(vote, o.vote)
	}
	return l.in, vote, nil
}
