// Package push sends experiments to a server.
package push

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"

	"cubist/cube/load"
	"cubist/measure/relay"
	"cubist/server/library"
)

// A Target says where experiments go, and how they are listed there.
type Target struct {
	Origin, Token     string
	Name, Application string
	Tags              []string
}

// Progress counts bytes before their compression.
type Progress struct{ Sent, Total atomic.Int64 }

// A Rejection is an error that is about one experiment, so that others may still go through.
type Rejection struct{ error }

// A redirect would lead a POST to be sent again as a GET, or the token to another host.
var client = http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Send uploads an experiment and returns its link, which holds no secret.
func (t Target) Send(ctx context.Context, bundle library.Bundle, progress *Progress) (link string, err error) {
	for _, name := range bundle.Files {
		info, err := os.Stat(filepath.Join(bundle.Dir, name))
		if err != nil {
			return "", Rejection{load.Plain(err)}
		}
		progress.Total.Add(info.Size())
	}
	body, sink := io.Pipe()
	defer body.Close()
	form := multipart.NewWriter(sink)
	query := url.Values{"name": {cmp.Or(t.Name, bundle.Title)}, "application": {t.Application}, "tag": t.Tags}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.Origin+"/api/experiments?"+query.Encode(), body)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+t.Token)
	request.Header.Set("Content-Type", form.FormDataContentType())
	request.Header.Set("Expect", "100-continue") // a wrong token is told before anything is sent
	go func() { sink.CloseWithError(pack(form, bundle, progress)) }()
	response, err := client.Do(request)
	if unread, ok := errors.AsType[*os.PathError](err); ok {
		return "", Rejection{load.Plain(unread)}
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		return "", fmt.Errorf("%s did not take %s: %w", t.Origin, bundle.Title, failed.Err)
	}
	defer response.Body.Close()
	return t.read(response, bundle.Title)
}

func pack(form *multipart.Writer, bundle library.Bundle, progress *Progress) error {
	part, err := form.CreateFormFile("file", "experiment.tar.zst")
	if err != nil {
		return err
	}
	packed, err := zstd.NewWriter(part, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2))
	if err != nil {
		return err
	}
	archive := tar.NewWriter(io.MultiWriter(packed, counter{&progress.Sent}))
	for _, name := range bundle.Files {
		if err := library.AddFile(archive, filepath.ToSlash(name), filepath.Join(bundle.Dir, name)); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), packed.Close(), form.Close())
}

type counter struct{ bytes *atomic.Int64 }

func (c counter) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return len(p), nil
}

func (t Target) read(response *http.Response, title string) (link string, err error) {
	body := io.LimitReader(response.Body, 1<<20)
	var receipts []struct {
		URL string `json:"url"`
	}
	if response.StatusCode == http.StatusCreated && json.UnmarshalRead(body, &receipts) == nil && len(receipts) > 0 {
		return receipts[0].URL, nil
	}
	var refusal struct {
		Error string `json:"error"`
	}
	switch status := response.StatusCode; {
	case json.UnmarshalRead(body, &refusal) != nil || refusal.Error == "":
		return "", fmt.Errorf("%s answers %s, and not as a cubist server does; check the address, and any proxy in between",
			t.Origin, response.Status)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "", fmt.Errorf("%s refuses the token in %s: %s", t.Origin, relay.TokenVariable, refusal.Error)
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge:
		return "", Rejection{fmt.Errorf("%s: %s", title, refusal.Error)}
	}
	return "", fmt.Errorf("%s: %s", title, refusal.Error)
}
