package server

import (
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"time"

	"cubist/measure/relay"
	"cubist/server/access"
	"cubist/server/library"
)

const (
	// uploadSilence is how long an upload may stand still before it is given up.
	uploadSilence = 10 * time.Minute
	// uploadFraming is what a request may have beyond the size limit, for the names of its files.
	uploadFraming = 100 << 20
	// drainPatience is for how long the rest of a refused upload is read. A client that is cut off while it sends may
	// not get to see why.
	drainPatience = 3 * time.Second
)

func init() { features = append(features, uploadRoutes) }

func uploadRoutes(s *Server) []route {
	return []route{{"POST /api/experiments", access.Upload, s.upload}}
}

// A receipt tells a sender where an experiment is. A token that can only upload learns no more than this.
type receipt struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	URL  string `json:"url"` // has no secret, so it may go into a batch log
}

// upload serves POST /api/experiments, whose body is multipart/form-data.
func (s *Server) upload(w http.ResponseWriter, r *http.Request) {
	if err := s.library.Admits(r.ContentLength - uploadFraming); err != nil {
		decline(w, r, err)
		return
	}
	line, body := http.NewResponseController(w), http.MaxBytesReader(w, r.Body, s.library.MaxUpload()+uploadFraming)
	stored, err := s.receiveUpload(r, impatient{body, line})
	if err != nil {
		_ = line.SetReadDeadline(time.Now().Add(drainPatience))
		_, _ = io.Copy(io.Discard, body)
		decline(w, r, err)
		return
	}
	var receipts []receipt
	for _, e := range stored {
		receipts = append(receipts, receipt{e.ID, e.Title, s.publicURL(r, relay.WatchPath+e.Reports[0].ID)})
	}
	writeJSON(w, http.StatusCreated, receipts)
}

func (s *Server) receiveUpload(r *http.Request, body io.Reader) ([]*library.Experiment, error) {
	kind, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if kind != "multipart/form-data" {
		return nil, library.Refusal("send the files as multipart/form-data, as curl -F file=@PATH does")
	}
	query, parts := r.URL.Query(), multipart.NewReader(body, parameters["boundary"])
	edit := library.Edit{AddTags: query["tag"]}
	if name := query.Get("name"); name != "" {
		edit.Name = &name
	}
	if application := query.Get("application"); application != "" {
		edit.Application = &application
	}
	next := func() (string, io.Reader, error) {
		part, err := parts.NextPart()
		if err != nil {
			return "", nil, err
		}
		// Part.FileName would drop the folders.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		if disposition["filename"] == "" {
			return "", nil, library.Refusal("each part needs a file name; a name or a tag goes into the query")
		}
		return disposition["filename"], part, nil
	}
	return s.library.Receive(library.Upload{Next: next, Sender: senderOf(r), Edit: edit})
}

func senderOf(r *http.Request) library.Sender {
	visitor := access.Of(r.Context())
	return library.Sender{ID: visitor.ID, Name: visitor.Name}
}

// impatient gives up on a connection that has fallen silent.
type impatient struct {
	body io.Reader
	line *http.ResponseController
}

func (i impatient) Read(p []byte) (int, error) {
	_ = i.line.SetReadDeadline(time.Now().Add(uploadSilence)) // without one, it only waits longer
	return i.body.Read(p)
}
