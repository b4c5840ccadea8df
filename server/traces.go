package server

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"

	"cubist/measure/otf2"
	"cubist/measure/timeline"
	"cubist/measure/waits/clock"
	"cubist/measure/waits/evidence"
	"cubist/server/access"
	"cubist/server/analysis"
	"cubist/server/library"
	"cubist/views/explore"
	"cubist/views/lanes"
	"cubist/views/view"
)

// keptTraces is how many indexes stay in memory: two viewers can each stack two traces.
const keptTraces = 4

var errNoTrace = errors.New("this experiment has no trace; “cubist run --trace” records one")

// traces holds the indexes that were used last, for all viewers.
type traces struct {
	sync.Mutex
	kept []*openTrace // the longest unused first
}

type openTrace struct {
	cache string // the experiment's, which differs for each version of each trace

	sync.Mutex
	trace    *lanes.Trace
	evidence *evidence.Evidence
	report   *library.Report // that has the evidence
	looked   map[string]fs.FileInfo
}

func (t *traces) of(e *library.Experiment) *openTrace {
	t.Lock()
	defer t.Unlock()
	open := &openTrace{cache: e.Cache, looked: map[string]fs.FileInfo{}}
	if i := slices.IndexFunc(t.kept, func(o *openTrace) bool { return o.cache == e.Cache }); i >= 0 {
		open = t.kept[i]
		t.kept = slices.Delete(t.kept, i, i+1)
	}
	// An index that is dropped goes on for those who still have it.
	if t.kept = append(t.kept, open); len(t.kept) > keptTraces {
		t.kept = slices.Delete(t.kept, 0, 1)
	}
	return open
}

func (t *traces) Close() error {
	t.Lock()
	defer t.Unlock()
	for _, open := range t.kept {
		open.Lock()
		if open.trace != nil {
			open.trace.Close()
		}
		open.Unlock()
	}
	return nil
}

// current starts the index if need be, and anew when an analysis has corrected the trace's clocks.
func (o *openTrace) current(e *library.Experiment) (*lanes.Trace, *evidence.Evidence, *library.Report, error) {
	o.Lock()
	defer o.Unlock()
	if o.seekEvidence(e) && o.evidence.Clocks != nil {
		o.trace = nil
	}
	if o.trace == nil {
		trace, err := otf2.Open(e.Trace)
		if err != nil {
			return nil, nil, nil, err
		}
		var clocks []clock.Clock
		if o.evidence != nil {
			clocks = o.evidence.Clocks
		}
		o.trace = lanes.NewTrace(timeline.New(trace, clocks))
	}
	return o.trace, o.evidence, o.report, nil
}

// seekEvidence reports whether a report that is new or has changed has some.
func (o *openTrace) seekEvidence(e *library.Experiment) (found bool) {
	for _, report := range e.Reports {
		info, err := os.Stat(report.Path())
		if before := o.looked[report.ID]; err != nil || before != nil && before.ModTime().Equal(info.ModTime()) {
			continue
		}
		o.looked[report.ID] = info
		if read, err := evidence.Read(report.Path()); err == nil {
			o.evidence, o.report, found = read, report, true
		}
	}
	return found
}

// traceOf returns the trace of a report's experiment as the visitor may see it.
func (s *Server) traceOf(ctx context.Context, id string) (*lanes.Run, error) {
	report, err := s.find(ctx, id)
	if err != nil {
		return nil, err
	}
	e, visitor := report.Experiment, access.Of(ctx)
	if e.Trace == "" {
		return nil, errNoTrace
	}
	trace, found, analysed, err := s.state[traces]().of(e).current(e)
	if err != nil {
		return nil, err
	}
	run := &lanes.Run{Trace: trace, Title: e.Title, Panes: visitor.PathOf(report.ID), Redact: visitor.Reveal.Text}
	if found == nil {
		if report.IsAnalysis() { // which the panes would wait for
			run.Panes = visitor.PathOf(e.ID)
		}
		s.explainPending(ctx, e, run)
		return run, nil
	}
	lease, err := s.borrow(ctx, analysed)
	if err == nil {
		defer lease.Release() // only definitions are used, which are not mapped
		err = found.Check(len(trace.Locations), int(lease.Stored().Calls.Len()))
	}
	if err != nil {
		run.Pending = visitor.Reveal.Text("The waits cannot be shown: " + err.Error() + ".")
	} else {
		run.Evidence, run.Report = found, lease.Stored()
	}
	return run, nil
}

// explainPending says why a run has no waits. It starts their analysis only after the index, which the viewer awaits.
func (s *Server) explainPending(ctx context.Context, e *library.Experiment, run *lanes.Run) {
	visitor, at := access.Of(ctx), slices.IndexFunc(e.Reports, (*library.Report).IsAnalysis)
	switch {
	case at < 0:
		run.Pending = "The waits show once “cubist analyze” has made this run’s trace.cubex."
	case run.Whole() == nil:
		run.Analysing = true
	default:
		status := s.analyse(ctx, e)
		run.Pending, run.Analysing = visitor.Reveal.Text(status.Sentence()), status.Busy()
		if status.State == analysis.Finished { // just now
			run.Pending, run.Analysing = "The report of the waits is being read.", true
		} else if !status.Busy() {
			run.Analysis = visitor.PathOf(e.Reports[at].ID)
		}
	}
}

// Timeline implements explore.Traced.
func (v *visit) Timeline() string {
	if len(v.reports) > 1 || v.reports[0].Experiment.Trace == "" {
		return ""
	}
	return timelinePath(access.Of(v.ctx), v.reports[0])
}

// During implements explore.Traced.
func (v *visit) During(interval view.Interval) (*explore.Profile, error) {
	run, err := v.server.traceOf(v.ctx, v.reports[0].ID)
	if err != nil {
		return nil, err
	}
	if _, err := run.Finish(v.ctx); err != nil {
		return nil, err
	}
	e, err := run.Profile(v.ctx, run.Part(interval))
	if err != nil {
		return nil, err
	}
	return explore.NewProfile(access.Of(v.ctx).Reveal.Experiment(e)), nil
}
