package server

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"cubist/server/access"
	"cubist/server/library"
	"cubist/views/explore"
	"cubist/views/study"
)

const (
	keptGatherings = 4
	gatheringLife  = 10 * time.Minute
)

// gatherings are the values of the latest Scaling pages. The library keeps few profiles open, so without them each click
// would open all runs again.
type gatherings struct {
	sync.Mutex
	kept []*gathering // the oldest first
}

type gathering struct {
	key    string
	result func() (*study.Gathered, error)
}

// gather reads a metric from some reports, or returns what it has read while they were as they are.
func (s *Server) gather(ctx context.Context, reports []*library.Report, metric, over string) (*study.Gathered, error) {
	visitor, runs := access.Of(ctx), make([]study.Opened, len(reports))
	var key strings.Builder
	fmt.Fprintf(&key, "%q %q %v", metric, over, visitor.Reveal)
	for i, report := range reports {
		runs[i].Run = runOf(visitor, report)
		if fmt.Fprintf(&key, " %#v", runs[i].Run); runs[i].LeftOut != "" {
			continue
		}
		if info, err := os.Stat(report.Path()); err == nil {
			fmt.Fprint(&key, info.Size(), info.ModTime().UnixNano())
		}
	}
	return s.state[gatherings]().get(key.String(), func() (*study.Gathered, error) {
		leases := s.openAll(ctx, reports, runs)
		defer leases.Release()
		return study.Gather(runs, metric, over)
	})()
}

// openAll gives each run that is not left out its experiment, or else the reason why it has none.
func (s *Server) openAll(ctx context.Context, reports []*library.Report, runs []study.Opened) *loan {
	l := &loan{leases: make([]*library.Lease, len(reports))}
	var opening errgroup.Group
	opening.SetLimit(4) // parsing an anchor takes memory for a while
	for i, report := range reports {
		opening.Go(func() (err error) {
			if runs[i].LeftOut != "" {
				return nil
			} else if l.leases[i], err = s.borrow(ctx, report); err != nil {
				runs[i].LeftOut = access.Of(ctx).Reveal.Text(explore.Sentence(err))
			} else {
				runs[i].Experiment = l.leases[i].Stored()
			}
			return nil
		})
	}
	_ = opening.Wait() // each run has its own fault
	return l
}

func (g *gatherings) get(key string, work func() (*study.Gathered, error)) func() (*study.Gathered, error) {
	g.Lock()
	defer g.Unlock()
	if at := slices.IndexFunc(g.kept, func(kept *gathering) bool { return kept.key == key }); at >= 0 {
		return g.kept[at].result
	}
	if g.kept = append(g.kept, &gathering{key, sync.OnceValues(work)}); len(g.kept) > keptGatherings {
		g.kept = slices.Delete(g.kept, 0, 1)
	}
	time.AfterFunc(gatheringLife, func() {
		g.Lock()
		defer g.Unlock()
		g.kept = slices.DeleteFunc(g.kept, func(kept *gathering) bool { return kept.key == key })
	})
	return g.kept[len(g.kept)-1].result
}
