package server

import (
	"net/http"
	"strconv"

	"cubist/cube/pieces"
	"cubist/server/access"
	"cubist/server/library"
	"cubist/views"
	"cubist/views/explore"
)

// leastInGroup is how many runs an application shows, however many others there are.
const leastInGroup = 5

func init() { features = append(features, libraryRoutes) }

func libraryRoutes(s *Server) []route {
	return []route{{"GET /list", access.Browse, s.libraryList}}
}

// libraryPage serves GET {home}.
func (s *Server) libraryPage(w http.ResponseWriter, r *http.Request) {
	s.library.Refresh()
	render(w, r, http.StatusOK, views.LibraryPage(s.listFor(r)))
}

// libraryList serves GET {home}list, the part of the page that changes, unless the page has it at its revision.
func (s *Server) libraryList(w http.ResponseWriter, r *http.Request) {
	if !r.URL.Query().Has("revision") { // the next poll looks at the disk; typing does not wait for that
		render(w, r, http.StatusOK, views.LibraryList(s.listFor(r)))
	} else if s.library.Refresh(); r.FormValue("revision") == strconv.FormatInt(s.library.Revision(), 10) {
		w.WriteHeader(http.StatusNoContent)
	} else {
		render(w, r, http.StatusOK, views.LibraryList(s.listFor(r)))
	}
}

func (s *Server) listFor(r *http.Request) views.Library {
	query := libraryQuery(r.URL.Query())
	limit, _ := countIn(r.URL.Query(), "limit", defaultLimit) // a page forgives
	page := views.Library{
		Search: query.Search, Sort: query.Sort, InTrash: query.Trash, Limit: max(1, limit),
		Revision: s.library.Revision(), MaxUpload: s.library.MaxUpload(), Durable: s.config.Catalogue.Durable(),
	}
	page.Kept, page.Trashed = s.library.Sizes()
	for _, err := range s.library.Problems() {
		page.Notices = append(page.Notices, explore.Sentence(err))
	}
	found, err := s.library.Search(query)
	if err != nil {
		page.Mistake = explore.Sentence(err)
	}
	page.Found = len(found)
	facets := library.FacetsOf(found)
	page.Facets = []views.Facet{
		facetOf("Applications", "app", facets.Applications), facetOf("Tags", "tag", facets.Tags), facetOf("Owners", "owner", facets.Owners),
	}
	headingOf := byApplication(facets.Applications)
	if query.Sort != "" || query.Trash {
		headingOf = func(*library.Experiment) views.Heading { return views.Heading{} }
	}
	for _, g := range groupsOf(found, headingOf, page.Limit) {
		group := views.Group{Heading: g.Heading, Total: g.total}
		for _, e := range g.shown {
			group.Listings = append(group.Listings, s.listingOf(access.Of(r.Context()), e))
		}
		page.Groups = append(page.Groups, group)
	}
	return page
}

func facetOf(title, field string, counts []library.Count) views.Facet {
	facet := views.Facet{Title: title, Field: field}
	for _, count := range counts {
		facet.Values = append(facet.Values, views.FacetValue(count))
	}
	return facet
}

// byApplication gives the live runs one heading, and another to the applications that have a single run each.
func byApplication(counts []library.Count) func(*library.Experiment) views.Heading {
	single := map[string]bool{}
	for _, count := range counts {
		if count.Count == 1 {
			single[count.Value] = true
		}
	}
	return func(e *library.Experiment) views.Heading {
		switch {
		case e.IsLive():
			return views.Heading{Live: true}
		case single[e.Application()] && len(single) > 1:
			return views.Heading{Singles: true}
		}
		return views.Heading{Application: e.Application()}
	}
}

type group struct {
	views.Heading
	total int
	shown []*library.Experiment
}

// groupsOf shares about so many rows among the headings, in the order of their latest runs.
func groupsOf(found []*library.Experiment, headingOf func(*library.Experiment) views.Heading, limit int) (groups []group) {
	at := map[views.Heading]int{}
	for _, e := range found {
		heading := headingOf(e)
		if _, known := at[heading]; !known {
			at[heading], groups = len(groups), append(groups, group{Heading: heading})
		}
		g := &groups[at[heading]]
		g.total, g.shown = g.total+1, append(g.shown, e)
	}
	each := limit
	if len(found) > limit {
		each = max(min(leastInGroup, limit), limit/len(groups))
	}
	for i := range groups {
		g := &groups[i]
		if limit <= 0 {
			return groups[:i]
		} else if !g.Live {
			g.shown = g.shown[:min(each, g.total)]
		}
		limit -= len(g.shown)
	}
	return groups
}

func (s *Server) listingOf(visitor *access.Visitor, e *library.Experiment) views.Listing {
	first := e.Reports[0]
	listing := views.Listing{
		ID: e.ID, Title: e.Title, URL: visitor.PathOf(first.ID), Application: e.Application(), Tags: e.Tags, Owner: e.Owner,
		Folder: e.Folder, Date: e.Date.Time, Bytes: e.Bytes, Problem: e.Summary.Problem,
		Shape: e.Summary.Shape, Seconds: e.Summary.Seconds, MPIShare: e.Summary.MPIShare,
		HotSpot: e.Summary.HotSpot, HotShare: e.Summary.HotShare, WithoutEvents: e.IsWatched() && e.Trace != "",
	}
	if len(e.Reports) > 1 || e.Trace != "" {
		listing.Reports = s.reportLinks(visitor, first)
	}
	if e.State != pieces.Finished {
		listing.State = library.States[e.State]
	}
	if first.IsAnalysis() {
		listing.URL = visitor.PathOf(e.ID) + "/timeline"
	}
	return listing
}
