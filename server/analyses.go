package server

import (
	"context"
	"net/http"
	"slices"

	"cubist/server/access"
	"cubist/server/analysis"
	"cubist/server/library"
	"cubist/views"
)

func init() { features = append(features, analysisRoutes) }

func analysisRoutes(s *Server) []route {
	queue := s.state[analysis.Queue]()
	return []route{
		{"GET /api/experiments/{id}/analysis", access.Look, s.withAnalysis(queue.Status)},
		{"POST /api/experiments/{id}/analysis", access.Edit, s.withAnalysis(queue.Start)},
		{"POST /e/{id}/analysis/start", access.Edit, s.withAnalysis(queue.Start)},
		{"POST /e/{id}/analysis/stop", access.Edit, s.withAnalysis(queue.Stop)},
	}
}

// analysisOf returns the job that makes an experiment's wait-state report. There is none for a trace that is still
// growing, or that has a report beside it.
func analysisOf(e *library.Experiment) (job analysis.Job, exists bool) {
	at := slices.IndexFunc(e.Reports, (*library.Report).IsAnalysis)
	if at < 0 {
		return job, false
	}
	return analysis.Job{Trace: e.Trace, Report: e.Reports[at].Path()}, true
}

// analyse starts the analysis of an experiment's trace if the visitor may, and does not wait for it.
func (s *Server) analyse(ctx context.Context, e *library.Experiment) analysis.Status {
	job, exists := analysisOf(e)
	switch queue := s.state[analysis.Queue](); {
	case !exists:
		return analysis.Status{State: analysis.NotStarted}
	case access.Of(ctx).May(access.Edit):
		return queue.Offer(job)
	default:
		return queue.Status(job)
	}
}

// withAnalysis answers a script with the status, and takes a form back to its page.
func (s *Server) withAnalysis(act func(analysis.Job) analysis.Status) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		report, err := s.find(r.Context(), r.PathValue("id"))
		if err != nil {
			decline(w, r, err)
			return
		}
		job, exists := analysisOf(report.Experiment)
		if !exists {
			fail(w, r, http.StatusNotFound, "There is nothing to analyse", "The experiment has no finished trace that lacks a report.")
			return
		}
		visitor, status := access.Of(r.Context()), act(job)
		if status.Problem = visitor.Reveal.Text(status.Problem); isAPI(r) {
			writeJSON(w, http.StatusOK, status)
		} else {
			redirect(w, withQuery(visitor.PathOf(report.ID), r))
		}
	}
}

func withQuery(path string, r *http.Request) string {
	if r.URL.RawQuery == "" {
		return path
	}
	return path + "?" + r.URL.RawQuery
}

// awaitAnalysis answers in place of a page that shows a report which the server has yet to make.
func (s *Server) awaitAnalysis(w http.ResponseWriter, r *http.Request, shown []*library.Report) {
	report, status := shown[0], analysis.Status{State: analysis.Finished}
	for _, other := range shown {
		if other.IsAnalysis() && status.State == analysis.Finished {
			report, status = other, s.analyse(r.Context(), other.Experiment)
		}
	}
	e, visitor := report.Experiment, access.Of(r.Context())
	page := views.Analysis{
		Title: e.Title, Home: visitor.Home, Reports: s.reportLinks(visitor, report),
		Sentence: visitor.Reveal.Text(status.Sentence()), Done: status.Done, Busy: status.Busy() || status.State == analysis.Finished,
	}
	if action := visitor.PathOf(report.ID) + "/analysis/"; !visitor.May(access.Edit) {
		page.Locked = !page.Busy
	} else if status.Busy() {
		page.Stop = withQuery(action+"stop", r)
	} else if status.CanStart() {
		page.Start = withQuery(action+"start", r)
	}
	if visitor.May(access.Edit) && (status.State == analysis.Large || status.State == analysis.TooLarge) {
		if page.Command = status.BatchCommand("DIR"); e.IsWatched() {
			page.Command, page.InPlace = status.BatchCommand(e.Trace), true
		}
	}
	if page.Busy {
		w.Header().Set("Refresh", "1")
	}
	render(w, r, http.StatusAccepted, views.AnalysisPage(page))
}
