package server

import (
	"context"
	"errors"
	"io"
	"net/http"

	"cubist/cube"
	"cubist/cube/redact"
	"cubist/server/access"
	"cubist/server/library"
	"cubist/server/sources"
	"cubist/views"
	"cubist/views/explore"
)

// pageFile is the download that is one self-contained page.
const pageFile = "page.html"

// downloadPage serves GET {home}e/{id}/export/page.html. Its query is a view, and a "reveal" for each thing to leave in.
func (s *Server) downloadPage(w http.ResponseWriter, r *http.Request, shown *library.Report) {
	asked, err := redact.Parse(r.URL.Query()["reveal"]...)
	if err != nil {
		fail(w, r, http.StatusBadRequest, "The request is damaged", explore.Sentence(err))
		return
	}
	reader := *access.Of(r.Context())
	reader.Reveal = reader.Reveal.And(asked)
	v := s.visitOrExplain(w, r.WithContext(access.With(r.Context(), &reader)), shown)
	if v == nil {
		return
	}
	defer v.close()
	attach(w, shown, ".html")
	render(w, r, http.StatusOK, views.SnapshotPage(views.TakeSnapshot(shown.Experiment.Title, v.session, reader.Reveal)))
}

// A Page is an experiment to be written as one self-contained HTML file, without a server.
type Page struct {
	Title      string
	Experiment *cube.Experiment
	Metric     string // to select; "" for the usual one
	Reveal     redact.Reveal
	Sources    *sources.Finder
}

// Write renders the page.
func (p Page) Write(ctx context.Context, w io.Writer) error {
	profile := explore.NewProfile(p.Experiment).Redacted(p.Reveal)
	session := explore.NewSession(profile, alone{p.Sources, p.Reveal}, "")
	if p.Metric != "" {
		if _, err := session.Experiment().Metrics.Lookup(p.Metric); err != nil {
			return err
		}
		session.Do(explore.Action{Do: "show-hot-spot", Arg: p.Metric})
	}
	return views.SnapshotPage(views.TakeSnapshot(p.Title, session, p.Reveal)).Render(ctx, w)
}

// alone is the surroundings of an experiment that has no others.
type alone struct {
	sources *sources.Finder
	reveal  redact.Reveal
}

func (a alone) Source(path string) (shownPath, text string, err error) {
	return readSource(a.sources, a.reveal, path)
}

func (alone) Others() []explore.Choice { return nil }

func (alone) WithOther(string, func(*explore.Profile) error) error { return library.ErrUnknown }

var errNoSource = errors.New("the source text was left out of what was shared")

// readSource reads a file that a profile names, if source text is revealed.
func readSource(finder *sources.Finder, reveal redact.Reveal, path string) (shownPath, text string, err error) {
	if !reveal.Source {
		return "", "", errNoSource
	}
	if shownPath, text, err = finder.Read(path); err != nil {
		err = errors.New(reveal.Text(err.Error()))
	}
	return shownPath, text, err
}
