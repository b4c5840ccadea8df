package server

import (
	"context"
	"errors"
	"strings"
	"time"

	"cubist/server/access"
	"cubist/server/library"
	"cubist/server/live"
	"cubist/views/explore"
)

// maxOthers keeps the list of experiments to compare with, which is in every page, short.
const maxOthers = 30

// A visit is one viewer's session on a report, or on several side by side. It is the session's explore.Surroundings.
type visit struct {
	server  *Server
	ctx     context.Context // the visitor's
	reports []*library.Report
	lease   *loan
	session *explore.Session
}

// open starts the session afresh on the reports' files as they are now. After an error the visit is as it was.
func (v *visit) open(query string) error {
	lease, err := v.borrow()
	if err != nil {
		return err
	}
	v.start(lease, query)
	return nil
}

func (v *visit) start(lease *loan, query string) {
	v.close()
	v.lease, v.session = lease, explore.NewSession(lease.Profile, v, query)
}

// advance moves the session on to a later state of its run.
func (v *visit) advance(later *loan) {
	v.session.Advance(later.Profile)
	v.close()
	v.lease = later
}

// render returns the page as it stands. Its notices may come from errors that name files.
func (v *visit) render() *explore.Page {
	page := v.session.Render()
	for i, notice := range page.Notices {
		page.Notices[i] = access.Of(v.ctx).Reveal.Text(notice)
	}
	return page
}

func (v *visit) close() {
	if v.lease != nil {
		v.lease.Release()
	}
}

func (v *visit) Source(path string) (shownPath, text string, err error) {
	return v.server.source(v.ctx, path)
}

// Others lists the experiments that are nearest to this one in the library.
func (v *visit) Others() (others []explore.Choice) {
	at := 0
	for _, e := range v.server.library.All() {
		for _, report := range e.Reports {
			if report.ID == v.reports[0].ID {
				at = len(others)
			}
			isShownAlone := len(v.reports) == 1 && report.ID == v.reports[0].ID
			if !isShownAlone && !report.MayGrow() && !report.IsAnalysis() && access.Of(v.ctx).MayOpen(report.ID) {
				others = append(others, explore.Choice{Value: report.ID, Title: strings.TrimSpace(e.Title + " " + report.Name)})
			}
		}
	}
	first := max(0, min(at-maxOthers/2, len(others)-maxOthers))
	return others[first:min(len(others), first+maxOthers)]
}

func (v *visit) WithOther(id string, use func(*explore.Profile) error) error {
	report, err := v.server.find(v.ctx, id)
	if err != nil {
		return err
	}
	lease, err := v.server.borrow(v.ctx, report)
	if err != nil {
		return err
	}
	defer lease.Release()
	return use(lease.Profile)
}

// Prepare opens the only experiment, if there is just one, so that a fault in it shows at the start.
// It goes on to work out the first page while the user is still copying the link.
func (s *Server) Prepare() error {
	first := s.library.Start()
	if first == nil {
		return nil
	}
	v := &visit{server: s, ctx: s.asOwner(context.Background()), reports: []*library.Report{first}}
	err := v.inBackground(func(p *explore.Profile) {
		time.Sleep(300 * time.Millisecond) // a script asks at once, and maybe for another view
		explore.NewSession(p, v, "").Render()
	})
	if errors.Is(err, live.ErrNotStarted) || errors.Is(err, library.ErrNotAnalysed) {
		return nil
	}
	return err
}

// inBackground opens the reports, and keeps them open for some work that the visit does not wait for.
func (v *visit) inBackground(work func(*explore.Profile)) error {
	lease, err := v.borrow()
	if err == nil {
		go func() {
			defer lease.Release()
			work(lease.Profile)
		}()
	}
	return err
}
