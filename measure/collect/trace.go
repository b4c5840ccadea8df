//go:build linux && amd64 && cgo

package collect

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cubist/cube/pieces"
	"cubist/measure/tracing"
	"cubist/measure/tracing/rings"
)

const (
	// traceEvery is how often events are written that have filled no buffer. Each thread has a file of its own.
	traceEvery = time.Second
	// stopMark tells the other nodes that one has stopped tracing, and why.
	stopMark = ".trace-stopped"
)

// A tracer writes a node's part of the trace.
type tracer struct {
	dir, path string
	size      int64 // the most that the whole trace may take
	granted   int64 // what of that this node has
	limit     rings.Limit
	part      tracing.Part
	started   time.Time
	due       time.Time

	groups map[string]int32 // by their ranks; the catalogue's lock guards these and the part's

	assembled chan time.Time // holds when definitions are next written, except while they are
}

func newTracer(dir, piece string, size int64) *tracer {
	t := &tracer{
		dir: dir, path: strings.TrimSuffix(piece, pieces.Extension) + tracing.Extension, size: size, started: time.Now(),
		groups: map[string]int32{}, assembled: make(chan time.Time, 1),
	}
	// A trace that filled the disk would cost the profile, and the program's own output.
	if disk := new(unix.Statfs_t); unix.Statfs(dir, disk) == nil && disk.Blocks > 0 {
		t.size = min(size, int64(disk.Bavail)*disk.Bsize/2)
	}
	t.part.Host, _ = os.Hostname()
	t.part.First, t.part.Groups, t.due = t.reading(), [][]int32{nil}, t.started.Add(traceEvery/2)
	t.assembled <- t.started
	return t
}

// reading takes the closest of a few, since another process can get between the two clocks.
func (t *tracer) reading() (best tracing.Reading) {
	for attempt, least := 0, int64(0); attempt < 10; attempt++ {
		before, elapsed, after := ticks(), time.Since(t.started), ticks()
		if attempt == 0 || after-before < least {
			least, best = after-before, tracing.Reading{Ticks: before/2 + after/2, Nanoseconds: t.started.UnixNano() + int64(elapsed)}
		}
	}
	return best
}

// save writes the events of the processes that have ended, and now and then those of the others. It needs the
// catalogue unlocked.
func (t *tracer) save(processes []*process, c *catalogue) (err error) {
	t.agreeOnStop()
	start := time.Now()
	due := start.After(t.due)
	changed := due
	for _, p := range processes {
		if p.isTraced() && (due || p.State != pieces.Running) {
			if saveErr := p.trace.save(); saveErr != nil {
				err = fmt.Errorf("tracing has stopped: %w", saveErr)
			}
			changed = changed || p.State != pieces.Running
		}
	}
	if !changed {
		return nil
	}
	part := t.snapshot(processes, c)
	if err := part.Save(t.path); err != nil {
		return err
	}
	if due {
		t.due = start.Add(max(traceEvery, 20*time.Since(start)))
	}
	if slices.ContainsFunc(part.Processes, func(p tracing.Process) bool { return p.Rank == 0 && !p.Idle }) && due {
		t.assembleMeanwhile()
	}
	return err
}

func (t *tracer) snapshot(processes []*process, c *catalogue) tracing.Part {
	c.Lock()
	defer c.Unlock()
	part := t.part
	part.Last, part.Regions = t.reading(), c.Regions
	for _, p := range processes {
		if p.trace != nil && p.trace.saved != nil {
			part.Add(*p.trace.saved)
		}
	}
	return part
}

// agreeOnStop passes a stop on between nodes, since one's events say little without the others'.
func (t *tracer) agreeOnStop() {
	mark := filepath.Join(t.dir, pieces.Folder, stopMark)
	if reason, err := os.Readlink(mark); err == nil {
		t.limit.Stop(ticks(), tracing.Ending(reason))
	} else if reason := t.limit.Reason(); reason != tracing.Complete {
		_ = os.Symlink(string(reason), mark) // or another node has been first
	}
}

// assembleMeanwhile keeps the trace readable for the case that the whole job is killed. The collector of rank 0 does
// that for all, with a hundredth of its time.
func (t *tracer) assembleMeanwhile() {
	select {
	case due := <-t.assembled:
		go func() {
			if start := time.Now(); start.After(due) {
				_ = tracing.Assemble(t.dir) // the last one reports
				due = start.Add(100 * time.Since(start))
			}
			t.assembled <- due
		}()
	default:
	}
}

// stopAssembling returns once nothing can overwrite the definitions of the finished trace.
func (t *tracer) stopAssembling() { <-t.assembled }
