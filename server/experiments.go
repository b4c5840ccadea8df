package server

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"cubist/server/access"
	"cubist/server/library"
)

// defaultLimit is how many experiments a list has, unless it is asked for more.
const defaultLimit = 100

func init() { features = append(features, experimentRoutes) }

func experimentRoutes(s *Server) []route {
	return []route{
		{"GET /api/experiments", access.Browse, s.listExperiments},
		{"GET /api/experiments/{id}", access.Browse, s.getExperiment},
		{"PATCH /api/experiments/{id}", access.Edit, s.changeExperiment},
		{"PATCH /api/experiments", access.Edit, s.changeExperiments},
		{"DELETE /api/experiments/{id}", access.Edit, s.trashExperiment},
		{"DELETE /api/trash", access.Edit, s.purge},
		{"GET /api/backup", access.Administer, s.backup},
	}
}

// An entry is an experiment as the API has it.
type entry struct {
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Application string          `json:"application"`
	Tags        []string        `json:"tags"`
	Owner       string          `json:"owner"`
	Date        time.Time       `json:"date,omitzero"`
	Bytes       int64           `json:"bytes"`
	Origin      library.Origin  `json:"origin"`
	State       string          `json:"state"`
	Folder      string          `json:"folder,omitzero"`
	Trashed     time.Time       `json:"trashed,omitzero"`
	Trace       bool            `json:"trace"`
	Reports     []reportEntry   `json:"reports"`
	Summary     library.Summary `json:"summary"`
}

type reportEntry struct {
	ID   string `json:"id"`
	Name string `json:"name,omitzero"`
}

func entryOf(e *library.Experiment) entry {
	described := entry{
		ID: e.ID, Name: e.Title, Application: e.Application(), Tags: e.Tags, Owner: e.Owner, Date: e.Date.Time,
		Bytes: e.Bytes, Origin: e.Origin, State: library.States[e.State], Folder: e.Folder, Trashed: e.Trashed.Time,
		Trace: e.Trace != "", Summary: e.Summary,
	}
	for _, report := range e.Reports {
		described.Reports = append(described.Reports, reportEntry{report.ID, report.Name})
	}
	return described
}

func libraryQuery(query url.Values) library.Query {
	return library.Query{Search: query.Get("q"), Sort: query.Get("sort"), Trash: query.Get("in") == "trash"}
}

// countIn reads a parameter that counts something.
func countIn(query url.Values, name string, otherwise int) (int, error) {
	if !query.Has(name) {
		return otherwise, nil
	}
	count, err := strconv.ParseUint(query.Get(name), 10, 30)
	if err != nil {
		return otherwise, library.Refusal(name + " needs a whole number")
	}
	return int(count), nil
}

// listExperiments serves GET /api/experiments.
func (s *Server) listExperiments(w http.ResponseWriter, r *http.Request) {
	s.library.Refresh()
	query := r.URL.Query()
	offset, badOffset := countIn(query, "offset", 0)
	limit, badLimit := countIn(query, "limit", defaultLimit)
	found, err := s.library.Search(libraryQuery(query))
	if err = cmp.Or(badOffset, badLimit, err); err != nil {
		decline(w, r, err)
		return
	}
	answer := struct {
		Total       int            `json:"total"`
		Experiments []entry        `json:"experiments"`
		Facets      library.Facets `json:"facets"`
	}{Total: len(found), Facets: library.FacetsOf(found)}
	for _, e := range found[min(offset, len(found)):min(offset+limit, len(found))] {
		answer.Experiments = append(answer.Experiments, entryOf(e))
	}
	writeJSON(w, http.StatusOK, answer)
}

// getExperiment serves GET /api/experiments/{id}.
func (s *Server) getExperiment(w http.ResponseWriter, r *http.Request) {
	if e, err := s.library.Experiment(r.PathValue("id")); err != nil {
		decline(w, r, err)
	} else {
		writeJSON(w, http.StatusOK, entryOf(e))
	}
}

// changeExperiment serves PATCH /api/experiments/{id}.
func (s *Server) changeExperiment(w http.ResponseWriter, r *http.Request) {
	var edit library.Edit
	if !readJSON(w, r, &edit) {
		return
	}
	if err := s.library.Change(edit, r.PathValue("id")); err != nil {
		decline(w, r, err)
	} else {
		s.getExperiment(w, r)
	}
}

// changeExperiments serves PATCH /api/experiments.
func (s *Server) changeExperiments(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		IDs []string `json:"ids"`
		library.Edit
	}
	if readJSON(w, r, &asked) {
		conclude(w, r, s.library.Change(asked.Edit, asked.IDs...))
	}
}

// trashExperiment serves DELETE /api/experiments/{id}.
func (s *Server) trashExperiment(w http.ResponseWriter, r *http.Request) {
	conclude(w, r, s.library.Change(library.Edit{Trashed: new(true)}, r.PathValue("id")))
}

// purge serves DELETE /api/trash?id=…, which deletes for good. It takes no "all", since a colleague may just have put
// something there by mistake.
func (s *Server) purge(w http.ResponseWriter, r *http.Request) {
	ids := r.URL.Query()["id"]
	err := s.library.Purge(ids...)
	if err == nil {
		// A link that is left, as on a full disk, shows nothing of what is gone.
		_ = s.keeper.RevokeLinks(func(page string) bool { return slices.ContainsFunc(ids, opens(page)) })
	}
	conclude(w, r, err)
}

// backup serves GET /api/backup.
func (s *Server) backup(w http.ResponseWriter, r *http.Request) {
	backup, err := s.library.Backup()
	if err != nil {
		decline(w, r, err)
		return
	}
	defer backup.Close()
	w.Header().Set("Content-Type", "application/x-tar")
	w.Header().Set("Content-Disposition", "attachment; filename=cubist-"+time.Now().Format(time.DateOnly)+".tar")
	if err := backup.Write(w); err != nil {
		panic(http.ErrAbortHandler) // a broken connection tells the client that the file is not whole
	}
}
