package server

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"cubist/server/access"
	"cubist/server/library"
	"cubist/views"
	"cubist/views/explore"
	"cubist/views/lanes"
)

func init() { features = append(features, timelineRoutes) }

// Each route takes the page's query. The script adds the size of its canvas, and the like.
func timelineRoutes(s *Server) []route {
	return []route{
		{"GET /e/{id}/timeline", access.Look, s.withScene(s.timelinePage)},
		{"GET /e/{id}/timeline/frame", access.Look, s.withScene(timelineFrame)},
		{"GET /e/{id}/timeline/details", access.Look, s.withScene(timelineDetails)},
		{"GET /e/{id}/timeline/tip", access.Look, s.withScene(timelineTip)},
		{"GET /e/{id}/timeline/next", access.Look, s.withScene(timelineNext)},
		{"GET /e/{id}/timeline/aligned", access.Look, s.withScene(timelineAligned)},
	}
}

func (s *Server) withScene(handle func(http.ResponseWriter, *http.Request, *lanes.Scene)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query, ids := r.URL.Query(), []string{r.PathValue("id")}
		if other := query.Get("run"); other != "" {
			ids = append(ids, other)
		}
		var runs []*lanes.Run
		for _, id := range ids {
			run, err := s.traceOf(r.Context(), id)
			if errors.Is(err, library.ErrUnknown) || errors.Is(err, errNoTrace) {
				fail(w, r, http.StatusNotFound, "There is no such timeline", explore.Sentence(err))
				return
			} else if err != nil {
				fail(w, r, http.StatusUnprocessableEntity, "This trace cannot be opened", explore.Sentence(err))
				return
			}
			runs = append(runs, run)
		}
		view, _ := lanes.Parse(query) // the page reports what is damaged
		scene := lanes.NewScene(view, runs...)
		scene.Dark = query.Has("dark")
		handle(w, r, scene)
	}
}

// wholeIn returns a number of the query, or the nearest that is allowed.
func wholeIn(r *http.Request, key string, least, most int) int {
	n, _ := strconv.Atoi(r.URL.Query().Get(key))
	return min(max(n, least), most)
}

const widestCanvas, tallestCanvas = 8192, 4096

func canvasOf(r *http.Request) lanes.Canvas {
	return lanes.Canvas{
		Width: wholeIn(r, "width", 16, widestCanvas), Height: wholeIn(r, "height", 16, tallestCanvas),
		Sharp: r.URL.Query().Has("sharp"), Patience: time.Duration(wholeIn(r, "patience", 200, 5000)) * time.Millisecond,
	}
}

func (s *Server) timelinePage(w http.ResponseWriter, r *http.Request, scene *lanes.Scene) {
	visitor := access.Of(r.Context())
	shown, err := s.find(r.Context(), r.PathValue("id"))
	if err != nil {
		fail(w, r, http.StatusNotFound, "There is no such timeline", explore.Sentence(err))
		return
	}
	own := timelinePath(visitor, shown)
	page := views.Timeline{Scene: scene, ID: shown.ID, Home: visitor.Home, Reports: s.reportLinks(visitor, shown)}
	for i := range page.Reports {
		page.Reports[i].Current = page.Reports[i].URL == own
	}
	if _, err := lanes.Parse(r.URL.Query()); err != nil {
		page.Notice = explore.Sentence(err)
	}
	for _, e := range s.library.All() {
		id := e.Reports[0].ID
		isStacked := len(scene.Runs) > 1 && e.ID == s.experimentID(r.URL.Query().Get("run"))
		if isStacked || e.Trace != "" && e.ID != shown.Experiment.ID && !e.InTrash() && visitor.MayOpen(id) && len(page.Others) < maxOthers {
			page.Others = append(page.Others, views.Link{Title: e.Title, URL: id, Current: isStacked})
		}
	}
	render(w, r, http.StatusOK, views.TimelinePage(page))
}

func (s *Server) experimentID(reportID string) string {
	if report, err := s.library.Find(reportID); err == nil {
		return report.Experiment.ID
	}
	return ""
}

func timelinePath(visitor *access.Visitor, report *library.Report) string {
	return visitor.PathOf(report.ID) + "/timeline"
}

// The only errors below are those of a request that the browser has given up.

func timelineFrame(w http.ResponseWriter, r *http.Request, scene *lanes.Scene) {
	if frame, err := scene.Draw(r.Context(), canvasOf(r)); err == nil {
		w.Header().Set("Content-Type", lanes.FrameType)
		_, _ = frame.WriteTo(w)
	}
}

func timelineDetails(w http.ResponseWriter, r *http.Request, scene *lanes.Scene) {
	if details, err := scene.Details(r.Context()); err == nil {
		render(w, r, http.StatusOK, views.TimelineDetails(details))
	}
}

func timelineTip(w http.ResponseWriter, r *http.Request, scene *lanes.Scene) {
	x, y := wholeIn(r, "x", 0, widestCanvas), wholeIn(r, "y", 0, tallestCanvas)
	if r.URL.Query().Has("matrix") {
		writeJSON(w, http.StatusOK, scene.MatrixTip(wholeIn(r, "matrix", 0, 1), x, y))
	} else {
		writeJSON(w, http.StatusOK, scene.Tip(r.Context(), canvasOf(r), x, y))
	}
}

func timelineNext(w http.ResponseWriter, r *http.Request, scene *lanes.Scene) {
	step := 1
	if r.URL.Query().Has("back") {
		step = -1
	}
	if query, err := scene.Next(r.Context(), step); err == nil {
		writeJSON(w, http.StatusOK, query)
	}
}

func timelineAligned(w http.ResponseWriter, r *http.Request, scene *lanes.Scene) {
	if query, err := scene.Aligned(r.Context()); err == nil {
		writeJSON(w, http.StatusOK, query)
	}
}
