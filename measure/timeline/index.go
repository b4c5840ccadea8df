// Package timeline indexes a trace so that any interval can be drawn, or summed up, at a cost that follows the pixels
// and not the events.
//
// One pass over a location makes its track. A move is an event that changes the call stack. A leaf summarizes 48 or 96
// moves and knows where they lie in the file, and each higher level summarizes 16 nodes of the one below. A query takes
// the summary of a node that is too narrow to show more, and replays from the file only the leaves that are not.
//
// Times are ticks since the start of the trace's clock.
package timeline

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"cubist/measure/otf2"
	"cubist/measure/waits/clock"
)

// Time counts ticks since the start of the trace's clock.
type Time = otf2.Time

// workers is few, because login nodes are shared.
func workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// An Index fills in the background. A query passes over the locations that have not been read yet, unless it says
// otherwise. It is safe for concurrent use.
type Index struct {
	*otf2.Trace
	clocks []clock.Clock // by process
	kinds  []Kind        // by region
	slots  []slot        // by location
	routes sync.Map      // by routeKey

	mutex  sync.Mutex
	wanted []otf2.LocationID // to be read first
	next   otf2.LocationID

	expected int64        // events, by the hints of the definitions
	read     atomic.Int64 // events
	whole    *Whole
	finished chan struct{}
	closed   atomic.Bool
}

type slot struct {
	once  sync.Once
	track atomic.Pointer[track]
	ready chan struct{}
}

// New starts to index a trace. The clocks, which may be nil, correct the times of each process.
func New(trace *otf2.Trace, clocks []clock.Clock) *Index {
	x := &Index{Trace: trace, clocks: clocks, slots: make([]slot, len(trace.Locations)), finished: make(chan struct{})}
	for i := range trace.Regions {
		x.kinds = append(x.kinds, kindOf(&trace.Regions[i]))
	}
	for i := range x.slots {
		x.slots[i].ready = make(chan struct{})
		x.expected += int64(min(trace.Locations[i].Events, 1<<40))
	}
	go x.fill()
	return x
}

func (x *Index) fill() {
	var group sync.WaitGroup
	for range workers() {
		group.Go(func() {
			for id := x.take(); id != otf2.None; id = x.take() {
				x.build(id)
			}
		})
	}
	group.Wait()
	x.whole = x.survey()
	close(x.finished)
}

func (x *Index) take() (id otf2.LocationID) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	switch {
	case len(x.wanted) > 0:
		id, x.wanted = x.wanted[0], x.wanted[1:]
	case int(x.next) < len(x.slots):
		id, x.next = x.next, x.next+1
	default:
		id = otf2.None
	}
	return id
}

// build returns a location's track, which it reads unless another does.
func (x *Index) build(id otf2.LocationID) *track {
	s := &x.slots[id]
	s.once.Do(func() {
		s.track.Store(x.readTrack(id))
		close(s.ready)
	})
	return s.track.Load()
}

// track returns nil for a location that has not been read yet.
func (x *Index) track(id otf2.LocationID) *track { return x.slots[id].track.Load() }

// Close stops the reading. Queries that still run get answers from a part of the trace.
func (x *Index) Close() { x.closed.Store(true) }

// Await has some locations read before all others, and waits for them or for the end of ctx.
func (x *Index) Await(ctx context.Context, locations ...otf2.LocationID) {
	missing := slices.DeleteFunc(slices.Clone(locations), func(id otf2.LocationID) bool { return x.track(id) != nil })
	if len(missing) == 0 {
		return
	}
	x.mutex.Lock()
	x.wanted = missing
	x.mutex.Unlock()
	for _, id := range missing {
		select {
		case <-x.slots[id].ready:
		case <-ctx.Done():
			return
		}
	}
}

// Finish waits until all of the trace has been read.
func (x *Index) Finish(ctx context.Context) (*Whole, error) {
	select {
	case <-x.finished:
		return x.whole, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Whole returns nil until all of the trace has been read.
func (x *Index) Whole() *Whole {
	select {
	case <-x.finished:
		return x.whole
	default:
		return nil
	}
}

// Progress is the share of the trace that has been read. It is 1 only when Whole answers.
func (x *Index) Progress() float64 {
	if x.Whole() != nil {
		return 1
	}
	return min(0.99, float64(x.read.Load())/float64(max(1, x.expected)))
}

// Extent is the time that the events cover. Until they have been read, it is what the definitions claim.
func (x *Index) Extent() (from, to Time) {
	if whole := x.Whole(); whole != nil {
		return whole.From, whole.To
	}
	return 0, max(1, x.Clock.End-x.Clock.Start)
}

// Each calls work with the numbers below n, on several cores, until ctx ends.
func Each(ctx context.Context, n int, work func(i int)) error {
	var group sync.WaitGroup
	var taken atomic.Int64
	for range min(n, workers()) {
		group.Go(func() {
			for i := int(taken.Add(1)); i <= n && ctx.Err() == nil; i = int(taken.Add(1)) {
				work(i - 1)
			}
		})
	}
	group.Wait()
	return ctx.Err()
}
