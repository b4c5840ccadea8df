package server

import (
	"net/url"
	"slices"
	"strings"
)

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
	return slices.DeleteFunc(slices.Concat(ids, query["run"], query["external"]), func(id string) bool { return id == "" })
}

// reportsOpenedBy returns what a link to a page opens: all reports of the experiments that the page shows.
func (s *Server) reportsOpenedBy(page string) (ids []string) {
	for _, id := range reportsNamedBy(page) {
		ids = append(ids, id)
		if report, err := s.library.Find(id); err == nil {
			for _, sibling := range report.Experiment.Reports {
				ids = append(ids, sibling.ID)
			}
		}
	}
	return ids
}
