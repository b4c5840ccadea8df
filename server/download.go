package server

import (
	"mime"
	"net/http"
	"slices"
	"strings"

	"cubist/cube/export"
	"cubist/server/access"
	"cubist/server/library"
	"cubist/views"
)

const downloadStem = "values"

func init() { features = append(features, downloadRoutes) }

func downloadRoutes(s *Server) []route {
	return []route{
		{"GET /e/{id}/export/{file}", access.Look, s.withReport(s.download).ServeHTTP},
		{"GET /e/{id}/export/" + pageFile, access.Look, s.withReport(s.downloadPage).ServeHTTP},
	}
}

// downloadLinks are relative to the report's page.
func (s *Server) downloadLinks(shown *library.Report) (links []views.Link) {
	for _, format := range export.Formats {
		links = append(links, views.Link{
			Title: format.Title + " (" + format.Extension + ")",
			URL:   shown.ID + "/export/" + downloadStem + format.Extension,
		})
	}
	return append(links, views.Link{Title: "One page of the main views (.html)", URL: shown.ID + "/export/" + pageFile})
}

// attach makes a response a file that is named after an experiment.
func attach(w http.ResponseWriter, shown *library.Report, extension string) {
	name := strings.TrimSuffix(shown.Experiment.Title, ".cubex") + extension
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// download serves GET {home}e/{id}/export/values.{extension}, under the metrics of the view in its query.
func (s *Server) download(w http.ResponseWriter, r *http.Request, shown *library.Report) {
	at := slices.IndexFunc(export.Formats, func(f export.Format) bool {
		return downloadStem+f.Extension == r.PathValue("file")
	})
	if at < 0 {
		fail(w, r, http.StatusNotFound, "There is no such format", "The page’s download button lists them.")
		return
	}
	v := s.visitOrExplain(w, r, shown)
	if v == nil {
		return
	}
	defer v.close()
	format := export.Formats[at]
	w.Header().Set("Content-Type", format.MediaType)
	attach(w, shown, format.Extension)
	if err := export.Write(r.Context(), w, v.session.Experiment(), format, export.Options{}); err != nil {
		panic(http.ErrAbortHandler) // a broken connection tells the browser that the file is not whole
	}
}
