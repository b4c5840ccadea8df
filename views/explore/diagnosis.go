package explore

import (
	"sync"
	"sync/atomic"

	"cubist/cube"
	"cubist/cube/advice"
)

// A diagnosis is the advice on one profile, worked out once for all its viewers.
type diagnosis struct {
	once   sync.Once
	done   atomic.Bool
	report *advice.Report
	err    error
}

// Diagnosis returns the profile's efficiencies and findings. The first call works them out.
func (p *Profile) Diagnosis() (*advice.Report, error) {
	d := &p.diagnosis
	d.once.Do(func() {
		defer d.done.Store(true)
		var s *subject
		if s, d.err = p.remapped(); d.err == nil {
			d.report, d.err = advice.Of(s.Experiment)
		}
	})
	return d.report, d.err
}

// isDiagnosed reports whether [Profile.Diagnosis] answers in no time that a viewer would notice.
func (p *Profile) isDiagnosed() bool {
	const fewCalls, fewCells = 1000, 20_000
	e := p.Stored()
	calls := int(e.Calls.Len())
	return p.diagnosis.done.Load() || calls <= fewCalls && calls*len(e.System.Locations) <= fewCells
}

// PendingDiagnosis returns the work that the session's findings wait for, or nil. It is to run in the background,
// while someone holds the report's profile open.
func (s *Session) PendingDiagnosis() func(open *Profile) {
	if s.c != nil || s.profile.isDiagnosed() {
		return nil
	}
	whole, shown := s.whole, s.profile
	return func(open *Profile) {
		if open == whole || whole.IsLive() { // or else the file has changed, and the old one may be closed
			report, _ := shown.Diagnosis() // without one the page has no findings
			s.lastReport.Store(report)
		}
	}
}

// report returns the newest diagnosis that takes no waiting, which for a running experiment may be of an earlier state.
func (s *Session) report() (report *advice.Report, pending bool) {
	if s.view.Advice != "" || s.profile.isDiagnosed() {
		report, _ = s.profile.Diagnosis() // a query that fails here fails in the panes too, which report it
		s.lastReport.Store(report)
		return report, false
	}
	report = s.lastReport.Load()
	return report, report == nil && s.e.Metrics.Find("time") != cube.None
}
