//go:build linux && amd64 && cgo

package collect

import (
	"fmt"
	"net"
	"os"
	"os/signal"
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
	saveDue   time.Time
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
	// A node that does not share the directory has none yet, or one from another run.
	if dir, err := result.Claim(s.Dir, s.Mark); err == nil {
		s.Dir = dir
	}
	c := &collector{Settings: s, catalogue: newCatalogue()}
	c.file.Path = result.OwnPiece(s.Dir)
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
			if c.snapshot(); ended || !start.Before(c.saveDue) {
				c.save(start)
			}
			due = start.Add(max(c.piece.Pace().Send, c.pace.after(time.Since(start))))
		}
		listener.wait(min(checkEvery, min(time.Until(due), c.untilEdge())+time.Millisecond))
	}
}

// seeOut waits for any process that got in as the door closed, and finishes.
func (c *collector) seeOut() error {
	for c.check(); c.anyRunning(); c.check() {
		c.snapshot()
		c.save(time.Now())
		time.Sleep(pieces.QuickestPace)
	}
	return c.finish()
}

// save writes the piece as it was read at some time.
func (c *collector) save(read time.Time) {
	c.report(c.file.Write(&c.piece))
	c.release()
	pace := c.piece.Pace()
	c.saveDue = read.Add(pace.Save - pace.Send/2) // the reading that is nearest to its time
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

// snapshot reads all processes into the piece.
func (c *collector) snapshot() {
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
	c.send()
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
	if adopted := c.adoptOrphans(); len(c.processes) == 0 && !adopted {
		return nil
	}
	if len(c.processes) > 0 {
		if c.snapshot(); c.tracer != nil {
			c.tracer.stopAssembling()
		}
		err := result.End(&c.file, &c.piece)
		defer c.closeStream()
		if err != nil {
			return fmt.Errorf("the measurement could not be saved: %w", err)
		}
	}
	runtime.SetDefaultGOMAXPROCS() // the program is done with its cores
	return result.Conclude(c.Settings, &c.piece, os.Stderr)
}

// adoptOrphans ends the pieces of this node's collectors that were killed, so that the run does not wait for them. A
// process that finds its collector gone at its end starts another for that.
func (c *collector) adoptOrphans() (adopted bool) {
	for _, path := range result.Orphans(c.Dir) {
		piece, err := pieces.ReadFile(path)
		if c.report(err); err != nil {
			continue
		}
		for i := range piece.Processes {
			if p := &piece.Processes[i]; p.State == pieces.Running {
				p.State = pieces.Lost
			}
		}
		c.report(result.End(&pieces.File{Path: path}, piece))
		if adopted = true; c.Server != "" {
			sender := c.dial(path)
			sender.Send(piece)
			c.handOver(sender, piece)
		}
	}
	return adopted
}

// report tells the user of the first fault. The collector goes on, since a full disk may have room again.
func (c *collector) report(err error) {
	if err != nil && !c.failed {
		fmt.Fprintln(os.Stderr, "cubist:", err)
		c.failed = true
	}
}
