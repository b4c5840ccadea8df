package library

import (
	"io/fs"
	"os"
	"runtime/metrics"
	"slices"
	"sync"

	"cubist/cube/load"
	"cubist/server/live"
	"cubist/views/explore"
)

// maxIdle is how many profiles stay open while nobody looks at them.
const maxIdle = 4

// heapLimit is the live heap, in bytes, beyond which idle profiles make way for a new one. It leaves room within 1 GB
// for that one, and for garbage.
const heapLimit = 512 << 20

// A shelf holds the open profiles, so that all viewers of one share its mapping and its cached sums.
type shelf struct {
	sync.Mutex
	current map[string]*copyInUse // by report ID
	idle    []*copyInUse          // the longest unused first

	heapLimit uint64
}

// A copyInUse is one version of a report's file.
type copyInUse struct {
	report  *Report
	info    fs.FileInfo // taken before it was opened
	profile func() (*explore.Profile, error)
	leases  int
}

// A Lease keeps a profile open until it is released.
type Lease struct {
	*explore.Profile
	shelf *shelf
	held  *copyInUse // nil for a state of a run
	run   *live.Run  // which stays followed for as long as a lease has it
}

// Borrow opens a report as its file is now, or as its run stands if it has none yet.
func (l *Library) Borrow(report *Report) (*Lease, error) {
	if run := l.runs.of(report); run != nil {
		profile, err := run.Now()
		if err != nil {
			return nil, err
		}
		return &Lease{Profile: profile, run: run}, nil
	}
	if report.analysis && report.stat() == nil {
		return nil, ErrNotAnalysed
	}
	lease := &Lease{shelf: &l.shelf, held: l.shelf.take(report)}
	var err error
	if lease.Profile, err = lease.held.profile(); err != nil {
		lease.Release()
		return nil, err
	}
	return lease, nil
}

// Stale reports whether the file has been replaced or changed. One that was only deleted can still be read.
func (l *Lease) Stale() bool { return l.held != nil && l.held.differsFrom(l.held.report.stat()) }

// Release ends the lease. No query on its profile may be running, or follow.
func (l *Lease) Release() {
	if l.held == nil {
		return
	}
	s := l.shelf
	s.Lock()
	defer s.Unlock()
	if l.held.leases--; l.held.leases > 0 {
		return
	}
	if l.Profile == nil || s.current[l.held.report.ID] != l.held {
		s.drop(l.held)
	} else if s.idle = append(s.idle, l.held); len(s.idle) > maxIdle {
		s.drop(s.idle[0])
	}
}

func (s *shelf) take(report *Report) *copyInUse {
	info := report.stat()
	s.Lock()
	defer s.Unlock()
	held := s.current[report.ID]
	if held == nil || held.differsFrom(info) {
		if held != nil && held.leases == 0 {
			s.drop(held)
		}
		s.makeRoom()
		held = &copyInUse{report: report, info: info, profile: sync.OnceValues(report.profile)}
		if s.current == nil {
			s.current = map[string]*copyInUse{}
		}
		s.current[report.ID] = held
	}
	held.leases++
	s.wake(held)
	return held
}

// makeRoom closes the idle profiles if memory is short. The latest stays, since its page may be about to connect.
func (s *shelf) makeRoom() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for metrics.Read(live); len(s.idle) > 1 && live[0].Value.Uint64() >= s.heapLimit; {
		s.drop(s.idle[0])
	}
}

// evict closes the idle profiles of an experiment, since a deleted file takes room for as long as it is open.
func (s *shelf) evict(experimentID string) {
	s.Lock()
	defer s.Unlock()
	for _, held := range slices.Clone(s.idle) {
		if held.report.Experiment.ID == experimentID {
			s.drop(held)
		}
	}
}

func (s *shelf) wake(held *copyInUse) {
	s.idle = slices.DeleteFunc(s.idle, func(other *copyInUse) bool { return other == held })
}

// drop closes a copy that nobody holds.
func (s *shelf) drop(held *copyInUse) {
	s.wake(held)
	if s.current[held.report.ID] == held {
		delete(s.current, held.report.ID)
	}
	if profile, err := held.profile(); err == nil {
		_ = profile.Stored().Close() // it was only read
	}
}

func (c *copyInUse) differsFrom(info fs.FileInfo) bool {
	return info != nil &&
		(c.info == nil || !os.SameFile(c.info, info) || c.info.Size() != info.Size() || !c.info.ModTime().Equal(info.ModTime()))
}

// stat returns nil for a report that has no file, or no longer has.
func (r *Report) stat() fs.FileInfo {
	info, _ := os.Stat(r.path)
	return info
}

func (r *Report) profile() (*explore.Profile, error) {
	e, err := load.Open(r.path)
	if err != nil {
		return nil, err
	}
	return explore.NewProfile(e), nil
}
