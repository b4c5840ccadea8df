package library

import (
	"sync"
	"weak"

	"cubist/measure/result"
	"cubist/server/live"
)

// runs are the experiments that may still be growing.
type runs struct {
	sync.Mutex
	followed map[string]weak.Pointer[live.Run] // by report ID; one that nobody watches is let go

	streams  []*stream        // the oldest first; guarded by the library's lock for changes
	problems map[string]error // with storing them, by ID; guarded by the library's mutex
	storing  sync.Mutex
}

// of returns the run that a report is, or nil if it has a file by now, or never was one.
func (r *runs) of(report *Report) *live.Run {
	e := report.Experiment
	switch {
	case !report.MayGrow():
		return nil
	case e.stream != nil:
		return e.stream.Run
	case result.Exists(e.place):
		return nil
	}
	r.Lock()
	defer r.Unlock()
	run := r.followed[report.ID].Value()
	if run == nil {
		run = live.Follow(e.place)
		r.followed[report.ID] = weak.Make(run)
	}
	return run
}
