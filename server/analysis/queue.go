// Package analysis makes the wait-state reports of a server's traces, one at a time and with little of the machine.
package analysis

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"cubist/cube/load"
	"cubist/cube/output"
	"cubist/measure/otf2"
	"cubist/measure/waits"
)

// A Job names a trace's anchor file, and where its report is to be.
type Job struct{ Trace, Report string }

// A Queue runs analyses. Its zero value is ready for use.
type Queue struct {
	// Limits are those of the machine unless they are set before the first use.
	Limits Limits

	mutex   sync.Mutex
	runs    map[Job]*run
	turn    chan struct{}
	running sync.WaitGroup
	closed  bool
}

type run struct {
	status Status
	stop   context.CancelCauseFunc // nil unless it is busy
}

var errStopped = errors.New("the analysis was stopped")

// Status says how a job stands, and starts nothing.
func (q *Queue) Status(job Job) Status { return q.update(job, func(*run) {}) }

// Offer starts a job that has not been tried, unless it is so large that a person should decide.
func (q *Queue) Offer(job Job) Status {
	return q.update(job, func(r *run) {
		if r.status.State == NotStarted {
			q.start(job, r)
		}
	})
}

// Start starts a job that is not under way, however large, unless the memory cannot hold it.
func (q *Queue) Start(job Job) Status {
	return q.update(job, func(r *run) {
		if r.status.CanStart() {
			q.start(job, r)
		}
	})
}

// Stop ends a job, which then does not start again by itself.
func (q *Queue) Stop(job Job) Status {
	return q.update(job, func(r *run) {
		if r.stop != nil {
			r.stop(errStopped)
			r.status.State, r.stop = Stopped, nil
		}
	})
}

// Close ends all jobs, and returns when they have left nothing behind.
func (q *Queue) Close() error {
	q.mutex.Lock()
	q.closed = true
	for _, r := range q.runs {
		if r.stop != nil {
			r.stop(errStopped)
		}
	}
	q.mutex.Unlock()
	q.running.Wait()
	return nil
}

func (q *Queue) update(job Job, change func(*run)) Status {
	if _, err := os.Stat(job.Report); err == nil {
		return Status{State: Finished, Done: 1}
	}
	q.mutex.Lock()
	if q.runs == nil {
		q.runs, q.turn = map[Job]*run{}, make(chan struct{}, 1)
		if q.Limits == (Limits{}) {
			q.Limits = MachineLimits()
		}
	}
	r := q.runs[job]
	q.mutex.Unlock()

	var sized Status
	if r == nil {
		sized = q.Limits.judge(job.Trace) // The definitions may be large, and on a slow file system.
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if r == nil {
		if r = q.runs[job]; r == nil {
			r = &run{status: sized}
			q.runs[job] = r
		}
	}
	change(r)
	return r.status
}

func (q *Queue) start(job Job, r *run) {
	if q.closed {
		return
	}
	ctx, stop := context.WithCancelCause(context.Background())
	r.status.State, r.status.Done, r.status.Problem, r.stop = Waiting, 0, "", stop
	// What is stopped may be started again before it has ended, and must then leave the status alone.
	set := func(change func()) {
		q.mutex.Lock()
		defer q.mutex.Unlock()
		if ctx.Err() == nil {
			change()
		}
	}
	q.running.Go(func() {
		defer stop(nil)
		select {
		case q.turn <- struct{}{}:
			defer func() { <-q.turn }()
		case <-ctx.Done():
			return
		}
		set(func() { r.status.State, r.status.Stage = Running, "Reading definitions" })
		err := analyze(ctx, job, waits.Options{Partitions: q.Limits.Cores, Progress: func(p waits.Progress) {
			set(func() { r.status.Stage, r.status.Done = p.Stage, p.Done })
		}})
		set(func() {
			if r.stop = nil; err != nil {
				r.status.State, r.status.Problem = Failed, load.Plain(err).Error()
			} else {
				r.status.State = Finished
				delete(q.runs, job)
			}
		})
		debug.FreeOSMemory()
	})
}

func analyze(ctx context.Context, job Job, options waits.Options) error {
	// The folder comes first, so that a purge in the meantime leaves nowhere to write.
	if err := os.MkdirAll(filepath.Dir(job.Report), 0o700); err != nil {
		return err
	}
	trace, err := otf2.Open(job.Trace)
	if err != nil {
		return err
	}
	report, err := waits.Analyze(ctx, trace, options)
	if err != nil {
		return err
	}
	report.MergeProfile(trace)
	return output.Replace(job.Report, report.Write)
}
