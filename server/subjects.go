package server

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"cubist/server/access"
	"cubist/server/catalogue"
)

// withSubject finds the experiment, or the comparison, that the runs in a request's query stand for.
func (s *Server) withSubject(handle func(http.ResponseWriter, *http.Request, catalogue.Subject)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var experiments []string
		for _, id := range r.URL.Query()["run"] {
			report, err := s.find(r.Context(), id)
			if err != nil {
				fail(w, r, http.StatusNotFound, "There is no such experiment", "There is no experiment "+id+".")
				return
			}
			experiments = append(experiments, report.Experiment.ID)
		}
		if experiments == nil {
			fail(w, r, http.StatusBadRequest, "No experiment is named", "Name an experiment, as in ?run=ID.")
			return
		}
		handle(w, r, catalogue.SubjectOf(experiments...))
	}
}

// viewPage matches the addresses that one viewer can send another to.
var viewPage = regexp.MustCompile(`^(?:e/(\w[\w.~+-]*)(?:/timeline)?|compare)(?:\?([!-~]*))?$`)

func checkPage(page string) error {
	const longest = 256 << 10
	if len(page) > longest {
		return errors.New("the view's address is longer than 256 KiB; select fewer rows")
	}
	if !viewPage.MatchString(page) {
		return errors.New("a page is the part of a view's address that starts with e/ or compare")
	}
	return nil
}

// mayVisit reports whether a page is a view of reports that a visitor may open.
func mayVisit(visitor *access.Visitor, page string) bool {
	parts := viewPage.FindStringSubmatch(page)
	if parts == nil {
		return false
	}
	query, _ := url.ParseQuery(parts[2]) // the page leaves out what is damaged too
	return !slices.ContainsFunc(slices.Concat(query["run"], query["external"], parts[1:2]), func(id string) bool {
		return id != "" && !visitor.MayOpen(id)
	})
}
