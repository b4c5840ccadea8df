package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cubist/cube/compare"
	"cubist/cube/text"
	"cubist/server/access"
	"cubist/server/library"
	"cubist/views"
	"cubist/views/explore"
)

func init() { features = append(features, comparisonRoutes) }

func comparisonRoutes(s *Server) []route {
	return []route{
		{"GET /compare", access.Look, s.withRuns(s.comparisonPage)},
		{"GET /compare/socket", access.Look, s.withRuns(s.converse)},
		{"GET /compare/candidates", access.Browse, s.candidates},
		{"GET /api/compare", access.Look, s.withRuns(s.rankChanges)},
	}
}

// withRuns finds the reports that a request's query sets side by side.
func (s *Server) withRuns(handle func(http.ResponseWriter, *http.Request, []*library.Report)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ids := r.URL.Query()["run"]
		if len(ids) < 2 || len(ids) > compare.MaxRuns {
			fail(w, r, http.StatusBadRequest, "These runs cannot be compared",
				fmt.Sprintf("A comparison takes 2 to %d runs, as in ?run=ID&run=ID, and this has %d.", compare.MaxRuns, len(ids)))
			return
		}
		reports := make([]*library.Report, len(ids))
		for i, id := range ids {
			var err error
			if reports[i], err = s.find(r.Context(), id); err != nil {
				fail(w, r, http.StatusNotFound, "There is no such experiment",
					fmt.Sprintf("There is no run %.100q. It may have been moved or deleted.", id))
				return
			}
		}
		handle(w, r, reports)
	}
}

// runTitles names compared reports after their experiments, and after their files where two are of one experiment.
func runTitles(reports []*library.Report) (titles []string) {
	for _, report := range reports {
		title := report.Experiment.Title
		if slices.ContainsFunc(reports, func(other *library.Report) bool {
			return other.ID != report.ID && other.Experiment.ID == report.Experiment.ID
		}) {
			title += " " + report.Name
		}
		titles = append(titles, title)
	}
	return titles
}

// comparisonPage serves GET {home}compare?run=ID&run=ID.
func (s *Server) comparisonPage(w http.ResponseWriter, r *http.Request, shown []*library.Report) {
	v := s.visitOrExplain(w, r, shown...)
	if v == nil {
		return
	}
	defer v.close()
	home, titles := access.Of(r.Context()).Home, runTitles(shown)
	frame := views.Experiment{
		Title: strings.Join(titles, " and "), Home: home,
		Downloads: []views.Link{{Title: "The ranked changes (.json)", URL: home + "api/compare"}},
	}
	if len(titles) > 2 {
		frame.Title = fmt.Sprintf("%s and %d others", titles[0], len(titles)-1)
	}
	for _, report := range shown {
		frame.Runs = append(frame.Runs, report.ID)
	}
	frame.Socket = home + "compare/socket?" + url.Values{"run": frame.Runs}.Encode()
	render(w, r, http.StatusOK, views.ExperimentPage(frame, v.render()))
}

// rankChanges serves GET /api/compare. Its query is that of the page, and a limit to the changes listed each way.
func (s *Server) rankChanges(w http.ResponseWriter, r *http.Request, shown []*library.Report) {
	const usual, most = "100", 10_000
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), usual))
	if err != nil || limit < 0 || limit > most {
		fail(w, r, http.StatusBadRequest, "The request is damaged", fmt.Sprintf("The limit must be from 0 to %d.", most))
		return
	}
	v := s.visitOrExplain(w, r, shown...)
	if v == nil {
		return
	}
	defer v.close()
	report, err := v.session.Ranking(limit)
	if err != nil {
		fail(w, r, http.StatusBadRequest, "These runs cannot be compared so", explore.Sentence(err))
		return
	}
	w.Header().Set("Content-Disposition", `inline; filename="changes.json"`)
	writeJSON(w, http.StatusOK, report)
}

// candidates serves GET {home}compare/candidates?run=…&search=…, the list in the Compare dialog. It starts with the
// runs that are ticked.
func (s *Server) candidates(w http.ResponseWriter, r *http.Request) {
	const listed = 50
	var list views.Candidates
	var ticked []*library.Report
	for _, id := range r.URL.Query()["run"] {
		if report, err := s.find(r.Context(), id); err == nil {
			list.Runs, ticked = append(list.Runs, candidate(report, true)), append(ticked, report)
		}
	}
	found, err := s.library.Search(library.Query{Search: r.FormValue("search")})
	if err != nil {
		list.Problem = explore.Sentence(err)
	}
	for _, e := range found {
		switch {
		case slices.ContainsFunc(ticked, func(report *library.Report) bool { return report.Experiment.ID == e.ID }):
		case len(list.Runs) < len(ticked)+listed:
			list.Runs = append(list.Runs, candidate(reportLike(ticked, e), false))
		default:
			list.Unlisted++
		}
	}
	render(w, r, http.StatusOK, views.CandidateList(list))
}

// reportLike picks the report of an experiment that is named as the first of some others, so that like meets like.
func reportLike(others []*library.Report, e *library.Experiment) *library.Report {
	return e.Reports[max(0, slices.IndexFunc(e.Reports, func(report *library.Report) bool {
		return others != nil && report.Name == others[0].Name && !report.IsAnalysis()
	}))]
}

func candidate(report *library.Report, ticked bool) views.Candidate {
	e := report.Experiment
	details := []string{e.Summary.Shape, "", e.Date.Format("2006-01-02 15:04")}
	if e.IsLive() {
		details[1] = "live"
	} else if e.Summary.Seconds > 0 {
		details[1] = text.Readable(e.Summary.Seconds, "sec").String()
	}
	details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
	return views.Candidate{ID: report.ID, Title: e.Title, Detail: strings.Join(details, " · "), Ticked: ticked}
}
