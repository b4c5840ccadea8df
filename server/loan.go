package server

import (
	"fmt"
	"slices"
	"sync"

	"cubist/server/library"
	"cubist/views/explore"
)

// A loan keeps all reports of a visit open. Its profile is that of the only one, or their comparison.
type loan struct {
	*explore.Profile
	leases []*library.Lease
}

// borrow opens the visit's reports, all at once.
func (v *visit) borrow() (*loan, error) {
	l, faults := &loan{leases: make([]*library.Lease, len(v.reports))}, make([]error, len(v.reports))
	open := func(i int) { l.leases[i], faults[i] = v.server.borrow(v.ctx, v.reports[i]) }
	var opening sync.WaitGroup
	for i := 1; i < len(v.reports); i++ {
		opening.Go(func() { open(i) })
	}
	open(0)
	opening.Wait()
	if len(v.reports) == 1 {
		if faults[0] != nil {
			return nil, faults[0]
		}
		l.Profile = l.leases[0].Profile
		return l, nil
	}
	runs := make([]explore.Run, len(v.reports))
	for i, title := range runTitles(v.reports) {
		if faults[i] != nil {
			l.Release()
			return nil, fmt.Errorf("%s: %w", title, faults[i])
		}
		runs[i] = explore.Run{Profile: l.leases[i].Profile, ID: v.reports[i].ID, Title: title}
	}
	l.Profile = explore.Compare(runs)
	return l, nil
}

// Stale reports whether any of the files has changed.
func (l *loan) Stale() bool { return slices.ContainsFunc(l.leases, (*library.Lease).Stale) }

// Release ends the loan. No query on its profile may be running, or follow.
func (l *loan) Release() {
	for _, lease := range l.leases {
		if lease != nil {
			lease.Release()
		}
	}
}
