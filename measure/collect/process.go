//go:build linux && amd64 && cgo

package collect

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/measure/settings"
)

// A process is one that the collector watches.
type process struct {
	pieces.Process
	*segment  // nil once it has ended and has been read for the last time
	catalogue *catalogue
	settings  *settings.Settings
	trace     *traced // nil unless it is traced

	paths      []path
	locationOf map[int32]int // by thread
	lastSeen   int64         // the last time at which it was alive
	peakMemory float64
	edges      edges
	lastNote   place
	allNotes   []note // in the order that they were made
	noted      cube.Attrs
	unmeasured string
	nextLook   time.Duration // for a GPU
}

func newProcess(s *segment, pid int, c *catalogue, run *settings.Settings) *process {
	p := &process{segment: s, catalogue: c, settings: run, locationOf: map[int32]int{}, lastSeen: ticks()}
	p.PID, p.State, p.Idle = pid, pieces.Running, true
	p.Host, _ = os.Hostname()
	p.Started = time.Now().Add(-p.sinceStart())
	p.readEnvironment()
	return p
}

func (p *process) procFile(name string) string { return fmt.Sprintf("/proc/%d/%s", p.PID, name) }

func (p *process) sinceStart() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // this clock always exists
	return time.Duration(now.Nano() - int64(p.started_nanoseconds))
}

// tick returns the seconds in one tick. Another process can get between two readings, so it takes a pair that is close.
func (p *process) tick() (seconds float64) {
	const attempts, close = 10, 20_000
	for range attempts {
		before, elapsed, after := ticks(), p.sinceStart(), ticks()
		if seconds = elapsed.Seconds() / float64(before/2+after/2-int64(p.started)); after-before < close {
			break
		}
	}
	return seconds
}

// check notes whether the process has ended, and reports that.
func (p *process) check() (ended bool) {
	if p.State != pieces.Running {
		return false
	}
	// A zombie still takes signals, but has no program.
	_, err := os.Readlink(p.procFile("exe"))
	switch alive := !os.IsNotExist(err) || p.hasOtherThreads(); {
	case p.finished != 0:
		p.State, p.lastSeen = pieces.Finished, int64(p.finished)
		p.readPeakMemory()
	case alive:
		p.lastSeen = ticks()
	default:
		p.State = pieces.Killed
	}
	return p.State != pieces.Running
}

// hasOtherThreads reports whether the process lives on after its main thread has called pthread_exit.
func (p *process) hasOtherThreads() bool {
	tasks, _ := os.ReadDir(p.procFile("task"))
	return len(tasks) > 1
}

// read brings the description of the process up to date, and returns its values.
func (p *process) read() *sheet {
	if p.State == pieces.Running {
		p.readPeakMemory()
	}
	p.learnPaths()
	p.readNotes()
	p.readRank()
	now, tick := p.end(), p.tick()
	p.Seconds = float64(now-int64(p.started)) * tick
	p.readThreads()
	p.readRecords()
	p.lookForGPU()
	p.describe()
	return p.inWindow(p.values(now, tick))
}

func (p *process) readRank() {
	if p.ranks > 0 {
		p.MPI, p.Rank, p.Ranks = true, int(p.rank), int(p.ranks)
	}
}

// end returns the time up to which open nodes count.
func (p *process) end() int64 {
	if p.State == pieces.Running {
		return ticks()
	}
	end := p.lastSeen
	for thread := range p.locationOf {
		end = max(end, int64(p.threads[thread].last_time))
	}
	return end
}

func (p *process) readThreads() {
	p.Threads = slices.Clone(p.Threads) // the piece has the earlier ones
	for _, path := range p.paths {
		if _, known := p.locationOf[path.thread]; !known && !path.lost {
			p.locationOf[path.thread], p.Threads = len(p.Threads), append(p.Threads, pieces.Thread{})
		}
	}
	for index, location := range p.locationOf {
		t, at := &p.threads[index], cube.None
		if current := p.indexOf(&t.current); current >= 0 && current < len(p.paths) && p.nodes[current].kind != nodeBase &&
			!p.paths[current].lost && t.stopped == 0 && p.State != pieces.Finished {
			at = p.paths[current].call
		}
		p.Threads[location] = describeThread(t, location, at)
	}
}

func describeThread(t *thread, location int, at cube.ID) pieces.Thread {
	switch t.kind {
	case threadMain:
		return pieces.Thread{Name: "Master thread", At: at}
	case threadOpenMP:
		return pieces.Thread{Name: "OMP thread " + strconv.Itoa(int(t.number)), Order: 1 + int(t.number), At: at}
	}
	return pieces.Thread{Name: "Pthread thread " + strconv.Itoa(location), Order: math.MaxInt32, At: at}
}

func (p *process) readNotes() {
	var added []note
	last := place(load(&p.notes))
	for at := last; at != p.lastNote && at != 0 && len(added) < len(p.nodes); at = added[len(added)-1].previous {
		added = append(added, p.record[note](at))
	}
	p.lastNote = last
	for _, n := range slices.Backward(added) {
		switch p.allNotes = append(p.allNotes, n); n.kind {
		case noteAttribute:
			p.noted = append(p.noted, cube.Attr{Key: p.text(n.key), Value: p.text(n.value)})
		case noteWarning:
			p.warn(p.text(n.key))
		}
	}
	if p.full != 0 {
		p.warn("There were more call paths or threads than fit; the time of the rest is counted in their callers.")
	}
}

func (p *process) warn(sentence string) {
	if !slices.Contains(p.Warnings, sentence) {
		p.Warnings = append(p.Warnings, sentence)
	}
}

// describe sets the metadata. Only a process that can be first in the profile needs any.
func (p *process) describe() {
	if p.Rank > 0 {
		return
	}
	command, _, _ := bytes.Cut(p.bytesAt(p.command), []byte{0, 0})
	p.Attrs = slices.Concat(cube.Attrs{
		{Key: "Command", Value: cmp.Or(strings.ReplaceAll(string(command), "\x00", " "), p.text(p.program))},
		{Key: pieces.UnmeasuredKey, Value: p.unmeasured},
		{Key: "Started", Value: p.Started.Format(time.RFC3339)},
		{Key: "Compiler", Value: strings.Join(p.catalogue.module(p.text(p.program)).Compilers(), "; ")},
	}, p.noted, p.settings.Attrs)
	p.Attrs = slices.DeleteFunc(p.Attrs, func(a cube.Attr) bool { return a.Value == "" })
}
