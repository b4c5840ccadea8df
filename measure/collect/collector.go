//go:build linux && amd64 && cgo

package collect

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"cubist/cube/pieces"
	"cubist/measure/result"
	"cubist/measure/settings"
)

const (
	// checkEvery bounds how late the time of a crash is known.
	checkEvery = 50 * time.Millisecond
	// listener is the descriptor that the probe passes.
	listener = door(3)
)

type collector struct {
	settings.Settings
	catalogue *catalogue
	piece     pieces.Piece
	file      pieces.File
	stream    stream
	pace      pace
	tracer    *tracer // nil unless the run is traced
	failed    bool    // a write has failed, and the user has been told

	processes []*process
	waiting   []*os.File
}

// Run is the life of a collector: it returns when the last of its processes has ended and all is saved.
func Run() error {
	s, err := settings.Inherited()
	if err != nil {
		return err
	}
	// A batch system signals everything in a job some time before it kills. The processes' end is what counts.
	signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPIPE,
		syscall.SIGXFSZ, syscall.SIGXCPU)
	// `cubist run` waits for as long as this name is taken.
	if saving, err := net.Listen("unix", "@"+os.Getenv("CUBIST_SOCKET")+"-saving"); err == nil {
		defer saving.Close()
	}
	runtime.GOMAXPROCS(1) // the cores are the program's
	host, _ := os.Hostname()
	c := &collector{Settings: s, catalogue: newCatalogue()}
	c.file.Path = filepath.Join(s.Dir, pieces.Folder, fmt.Sprintf("%s-%d%s", host, os.Getpid(), pieces.Extension))
	if s.TraceLimit > 0 {
		// A recorder runs only when a ring fills, and a thread whose ring is full leaves its core idle.
		runtime.SetDefaultGOMAXPROCS()
		c.tracer = newTracer(s.Dir, c.file.Path, s.TraceLimit)
	}

	for due := time.Now(); ; {
		c.admit(listener.arrivals())
		ended := c.check() || len(c.waiting) > 0
		if !c.anyRunning() {
			listener.shut()
			c.admit(listener.arrivals())
			_ = syscall.Close(int(listener))
			return c.seeOut()
		}
		if start := time.Now(); ended || start.After(due) || c.untilEdge() == 0 {
			c.report(c.file.Write(&c.piece, c.snapshot()))
			c.release()
			due = start.Add(c.pace.after(time.Since(start)))
		}
		listener.wait(min(checkEvery, min(time.Until(due), c.untilEdge())+time.Millisecond))
	}
}

// seeOut waits for any process that got in as the door closed, and finishes.
func (c *collector) seeOut() error {
	for c.check(); c.anyRunning(); c.check() {
		c.report(c.file.Write(&c.piece, c.snapshot()))
		c.release()
		time.Sleep(saveEvery)
	}
	return c.finish()
}

func (c *collector) admit(arrivals []arrival) {
	c.catalogue.Lock()
	defer c.catalogue.Unlock()
	for _, a := range arrivals {
		if a.segment == nil {
			c.waiting = append(c.waiting, a.connection)
			continue
		}
		s, err := mapSegment(a.segment)
		_, _ = a.segment.Close(), a.connection.Close()
		if c.report(err); err != nil {
			continue
		}
		for _, p := range c.processes {
			if p.PID == a.pid && p.State == pieces.Running { // it has replaced its program
				p.State, p.lastSeen = pieces.Finished, int64(s.started)
			}
		}
		p := newProcess(s, a.pid, c.catalogue, &c.Settings)
		if c.processes = append(c.processes, p); c.tracer != nil && len(s.mapping) > segmentBytes {
			c.tracer.start(p)
		}
	}
}

// check reports whether any process has ended since the last time.
func (c *collector) check() (ended bool) {
	c.catalogue.Lock()
	defer c.catalogue.Unlock()
	for _, p := range c.processes {
		if ended = p.check() || ended; p.segment != nil && p.throttling != 0 {
			startPulse()
		}
	}
	return ended
}

func (c *collector) anyRunning() bool {
	return slices.ContainsFunc(c.processes, func(p *process) bool { return p.State == pieces.Running })
}

// snapshot reads all processes into the piece, and returns what has changed.
func (c *collector) snapshot() *pieces.Update {
	if c.tracer != nil {
		c.report(c.tracer.save(c.processes, c.catalogue))
	}
	c.catalogue.Lock()
	defer c.catalogue.Unlock()
	u := &pieces.Update{Time: time.Now()}
	for i, p := range c.processes {
		if p.segment != nil {
			u.Changes = p.read().changes(&c.piece, int32(i), u.Changes)
		}
		if u.Processes = append(u.Processes, p.Process); p.segment != nil && p.State != pieces.Running && !p.isTraced() {
			p.unmap()
			p.segment, p.paths = nil, nil
		}
	}
	known, sent := c.catalogue, &c.piece
	u.Metrics, u.Regions = known.Metrics[len(sent.Metrics):], known.Regions[len(sent.Regions):]
	u.Calls = known.Calls[len(sent.Calls):]
	c.report(c.piece.Apply(u))
	c.send(u)
	return u
}

// release lets go of the processes that wait until their data is saved.
func (c *collector) release() {
	for _, connection := range c.waiting {
		_ = connection.Close()
	}
	c.waiting = nil
}

func (c *collector) finish() error {
	defer c.release()
	defer c.closeStream()
	if c.snapshot(); c.tracer != nil {
		c.tracer.stopAssembling()
	}
	if err := c.file.Rewrite(&c.piece); err != nil {
		return fmt.Errorf("the measurement could not be saved: %w", err)
	}
	return result.Conclude(c.Settings, !c.Supervised, os.Stderr)
}

// report tells the user of the first fault. The collector goes on, since a full disk may have room again.
func (c *collector) report(err error) {
	if err != nil && !c.failed {
		fmt.Fprintln(os.Stderr, "cubist:", err)
		c.failed = true
	}
}
