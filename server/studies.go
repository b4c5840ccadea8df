package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"cubist/cube/pieces"
	"cubist/server/access"
	"cubist/server/library"
	"cubist/views"
	"cubist/views/explore"
	"cubist/views/study"
)

// The most runs on a page. Scaling opens them all at once, while trends need only the catalogue.
const (
	maxScalingRuns = 100
	maxTrendRuns   = 1000
)

func init() { features = append(features, studyRoutes) }

func studyRoutes(s *Server) []route {
	return []route{
		{"GET /scaling", access.Look, s.withCohort(maxScalingRuns, s.scalingPage)},
		{"GET /api/scaling", access.Look, s.withCohort(maxScalingRuns, s.scalingPage)},
		{"GET /trends", access.Look, s.withCohort(maxTrendRuns, trendsPage)},
		{"GET /api/trends", access.Look, s.withCohort(maxTrendRuns, trendsPage)},
	}
}

// A cohort is the runs that a query names, one by one or by their application.
type cohort struct {
	reports []*library.Report
	gone    int // of those that are named
	frame   views.Study
}

func (s *Server) withCohort(most int, handle func(http.ResponseWriter, *http.Request, cohort)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		const usualWidth, leastWidth, mostWidth = 1440, 280, 4000
		query, visitor := r.URL.Query(), access.Of(r.Context())
		c := cohort{frame: views.Study{View: study.View{Values: query, Home: visitor.Home, Width: usualWidth}}}
		if query.Has("width") {
			c.frame.Width = float64(wholeIn(r, "width", leastWidth, mostWidth))
		}
		query.Del("width")
		query.Del("token")
		s.library.Refresh()
		ids := query["run"]
		switch {
		case len(ids) > most:
			fail(w, r, http.StatusBadRequest, "These runs are too many", fmt.Sprintf("This page takes up to %d runs, and not %d.", most, len(ids)))
			return
		case ids != nil:
			query.Del("app")
		case !query.Has("app"):
			fail(w, r, http.StatusBadRequest, "No runs are named", "Tick runs in the library, or name them as in ?run=ID&run=ID or ?app=NAME.")
			return
		case !visitor.May(access.Browse):
			fail(w, r, http.StatusForbidden, "This is not open to you", limits[visitor.Role])
			return
		default:
			if ids = s.runsOf(query.Get("app")); len(ids) > most {
				c.frame.Remarks = append(c.frame.Remarks, fmt.Sprintf("These are the latest %d of %d runs.", most, len(ids)))
			}
		}
		for _, id := range ids[:min(most, len(ids))] {
			if report, err := s.find(r.Context(), id); err != nil {
				c.gone++
			} else if !slices.Contains(c.reports, report) {
				c.reports = append(c.reports, report)
			}
		}
		if c.reports == nil {
			fail(w, r, http.StatusNotFound, "There are no such runs", "They may have been renamed, moved or deleted.")
			return
		} else if c.gone > 0 {
			c.frame.Remarks = append(c.frame.Remarks, fmt.Sprintf("Of the %d runs that the address names, only %d are still there.", len(ids), len(ids)-c.gone))
		}
		c.describe()
		handle(w, r, c)
	}
}

// runsOf returns the IDs of an application's runs, the latest first.
func (s *Server) runsOf(application string) (ids []string) {
	for _, e := range s.library.All() {
		if e.Application() == application {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func (c *cohort) describe() {
	c.frame.Title, c.frame.Runs = c.reports[0].Experiment.Application(), len(c.reports)
	shared := url.Values{}
	for _, report := range c.reports {
		if shared.Add("run", report.ID); report.Experiment.Application() != c.reports[0].Experiment.Application() {
			c.frame.Title = "Various applications"
		}
	}
	if c.frame.Has("app") {
		c.frame.Members = shared.Encode()
	}
}

// runOf goes by the catalogue, and leaves out what is known not to have ended well.
func runOf(visitor *access.Visitor, report *library.Report) study.Run {
	e := report.Experiment
	run := study.Run{
		ID: report.ID, Title: e.Title, Date: e.Date.Time, Shape: e.Summary.Shape,
		Commit: visitor.Reveal.Text(study.CommitIn(e.Summary.Metadata)),
	}
	if e.IsLive() {
		run.LeftOut = "It is still running."
	} else if e.State != pieces.Finished {
		run.LeftOut = study.Incomplete(visitor.Reveal.Text(cmp.Or(e.Summary.Metadata[pieces.IncompleteKey], "it was killed")))
	}
	return run
}

// trendsPage serves GET {home}trends and GET /api/trends.
func trendsPage(w http.ResponseWriter, r *http.Request, c cohort) {
	visitor := access.Of(r.Context())
	var runs []study.Run
	for _, report := range c.reports {
		run, e := runOf(visitor, report), report.Experiment
		switch {
		case run.LeftOut != "":
		case !e.IsSummarized():
			run.LeftOut, c.frame.Pending = "It has not been read yet.", true
		case e.Summary.Seconds <= 0:
			run.LeftOut = visitor.Reveal.Text(cmp.Or(e.Summary.Problem, "It has measured no time."))
		default:
			run.Seconds = e.Summary.Seconds
		}
		runs = append(runs, run)
	}
	trends := study.NewTrends(runs, c.frame.View)
	if !isAPI(r) {
		render(w, r, http.StatusOK, views.TrendsPage(c.frame, trends))
	} else if !refuseMistakes(w, r, c, trends.Mistakes) {
		writeJSON(w, http.StatusOK, trends.JSON())
	}
}

// scalingPage serves GET {home}scaling and GET /api/scaling.
func (s *Server) scalingPage(w http.ResponseWriter, r *http.Request, c cohort) {
	var scaling *study.Scaling
	gathered, err := s.gather(r.Context(), c.reports, c.frame.Get("metric"), c.frame.Get("over"))
	if err == nil {
		scaling, err = study.NewScaling(gathered, c.frame.View)
	}
	switch {
	case err != nil && isAPI(r):
		fail(w, r, http.StatusBadRequest, "", explore.Sentence(err))
	case err != nil:
		render(w, r, http.StatusOK, views.NoScalingPage(c.frame, access.Of(r.Context()).Reveal.Text(explore.Sentence(err))))
	case !isAPI(r):
		render(w, r, http.StatusOK, views.ScalingPage(c.frame, scaling))
	case !refuseMistakes(w, r, c, scaling.Mistakes):
		writeJSON(w, http.StatusOK, scaling.JSON())
	}
}

// refuseMistakes answers a script whose query a page would forgive, and reports whether it has.
func refuseMistakes(w http.ResponseWriter, r *http.Request, c cohort, mistakes []string) bool {
	if c.gone > 0 && c.frame.Has("run") {
		fail(w, r, http.StatusNotFound, "", c.frame.Remarks[0])
	} else if mistakes != nil {
		fail(w, r, http.StatusBadRequest, "", mistakes[0])
	} else {
		return false
	}
	return true
}
