package server

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cubist/cube/redact"
	"cubist/cube/text"
	"cubist/server/access"
	"cubist/server/library"
	"cubist/views"
	"cubist/views/explore"
	"cubist/views/view"
)

// maxPage keeps a link's page within the redirect that browsers follow.
const maxPage = 128 << 10

func init() { features = append(features, linkRoutes) }

func linkRoutes(s *Server) []route {
	return []route{
		{"GET /share", access.Browse, s.shareDialog},
		{"GET /api/links", access.Edit, s.listKeys(access.Link)},
		{"POST /api/links", access.Edit, s.createLink},
		{"DELETE /api/links/{key}", access.Edit, s.revokeKey(access.Link)},
	}
}

// createLink serves POST /api/links.
func (s *Server) createLink(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Page   string        `json:"page"`
		Name   string        `json:"name"`
		Days   float64       `json:"days"`
		Reveal redact.Reveal `json:"reveal"`
	}
	if !readJSON(w, r, &asked) {
		return
	}
	page, _, err := s.sharable(asked.Page)
	if err != nil {
		decline(w, r, err)
		return
	}
	key := access.Key{Kind: access.Link, Name: asked.Name, Page: page, Reveal: asked.Reveal}
	s.issue(w, r, key, asked.Days, func(key access.Key, secret string) issued {
		return issued{Key: key, URL: s.publicURL(r, linkPath+secret)}
	})
}

// sharable checks the address of a page below the home. It returns it without any token, and the reports that it shows.
func (s *Server) sharable(address string) (page string, shown []*library.Report, err error) {
	if len(address) > maxPage {
		return "", nil, access.Objection(fmt.Sprintf("this view takes more than %d KiB to write down", maxPage>>10))
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme+u.Host != "" || !s.isForGuests("/"+u.Path) || len(reportsNamedBy(address)) == 0 {
		return "", nil, access.Objection("a link can open only the page of an experiment or of a comparison, such as e/ID")
	}
	u.RawQuery = withoutToken(u.RawQuery)
	for _, id := range reportsNamedBy(address) {
		report, err := s.library.Find(id)
		if err != nil {
			return "", nil, access.Objection(fmt.Sprintf("%v: %.100s", err, id))
		}
		shown = append(shown, report)
	}
	return u.String(), shown, nil
}

func (s *Server) isForGuests(page string) bool {
	_, pattern := s.mux.Handler(&http.Request{Method: http.MethodGet, URL: &url.URL{Path: page}})
	return page == path.Clean(page) &&
		slices.ContainsFunc(s.routes, func(r route) bool { return r.pattern == pattern && r.needs == access.Look })
}

// reportsNamedBy returns the IDs in the address of a page: the report of its path, the runs that it compares, and the
// one that its values are percentages of.
func reportsNamedBy(page string) (ids []string) {
	u, err := url.Parse(page)
	if err != nil {
		return nil
	}
	if rest, ok := strings.CutPrefix(u.Path, "e/"); ok {
		id, _, _ := strings.Cut(rest, "/")
		ids = append(ids, id)
	}
	query := u.Query()
	ids = append(ids, query["run"]...)
	if slices.ContainsFunc(view.Axes[:], func(a view.Axis) bool { return query.Get(a.String()+".mode") == "external" }) {
		ids = append(ids, query.Get("external"))
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

// opens returns the test for what a link to a page opens: every report of the experiments that the page shows.
func opens(page string) func(id string) bool {
	named := reportsNamedBy(page)
	return func(id string) bool {
		return slices.ContainsFunc(named, func(shown string) bool { return library.ExperimentID(shown) == library.ExperimentID(id) })
	}
}

// titlesOf names what a page shows.
func (s *Server) titlesOf(page string) (titles []string) {
	for _, id := range reportsNamedBy(page) {
		title := "an experiment that is gone"
		if report, err := s.library.Find(id); err == nil {
			title = report.Experiment.Title
		}
		titles = append(titles, title)
	}
	const most = 8
	if titles = slices.Compact(titles); len(titles) > most+1 {
		titles = append(titles[:most], text.Whole(len(titles)-most)+" other runs")
	}
	return titles
}

// pushCommand tells only an admin where files lie.
func pushCommand(visitor *access.Visitor, report *library.Report) string {
	file := "PATH"
	if e := report.Experiment; visitor.May(access.Administer) && e.Path() != "" {
		if file = text.ShellPath(e.Path()); e.Title != filepath.Base(e.Path()) {
			file += " --name " + text.ShellWord(e.Title)
		}
	}
	return "cubist push " + file + " --server TEAM-SERVER"
}

// shareDialog serves GET /share?page=…, the content of the Share dialog.
func (s *Server) shareDialog(w http.ResponseWriter, r *http.Request) {
	page, shown, err := s.sharable(r.FormValue("page"))
	if err != nil {
		render(w, r, http.StatusOK, views.ShareForm(views.Sharing{Problem: explore.Sentence(err)}))
		return
	}
	visitor := access.Of(r.Context())
	sharing := views.Sharing{Page: page, Titles: s.titlesOf(page), Push: pushCommand(visitor, shown[0])}
	sharing.Origin, sharing.Reachable = s.publicOrigin(r)
	if sharing.Reachable && len(s.keeper.People()) > 1 {
		sharing.ForMembers = s.publicURL(r, "/"+page)
	}
	if address, query, _ := strings.Cut(page, "?"); strings.HasPrefix(address, "e/") {
		sharing.Export = visitor.PathOf(shown[0].ID) + "/export/" + pageFile + "?" + query
	}
	for _, key := range s.keeper.Keys(access.Link, visitor) {
		if slices.ContainsFunc(shown, func(r *library.Report) bool { return opens(key.Page)(r.ID) }) {
			sharing.Links = append(sharing.Links, s.keyRow(visitor, key))
		}
	}
	render(w, r, http.StatusOK, views.ShareForm(sharing))
}
