// Package study works out the two pages about many runs of one program: how it scales, and how its time has changed.
package study

import (
	"net/url"
	"strings"
	"time"
)

// The pages.
const (
	ScalingPage = "scaling"
	TrendsPage  = "trends"
)

// A View is the query of a page. Each control stands for one parameter, and a default is left out.
type View struct {
	url.Values
	Home  string  // which the visitor's pages lie under
	Width float64 // of the page, in CSS pixels
}

// With returns the link to the view with other values for some parameters, given in pairs. "" leaves one out.
func (v View) With(pairs ...string) string {
	query := v.Clone()
	for i := 0; i < len(pairs); i += 2 {
		if query.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			query.Del(pairs[i])
		}
	}
	return "?" + query.Encode()
}

// On returns the address of a page for the same runs.
func (v View) On(page string) string {
	return v.Home + page + "?" + url.Values{"run": v.Values["run"], "app": v.Values["app"]}.Encode()
}

// A Run is what the library knows of one.
type Run struct {
	ID      string    `json:"id"`
	Title   string    `json:"name"`
	Date    time.Time `json:"date,omitzero"`
	Shape   string    `json:"shape,omitzero"`
	Commit  string    `json:"commit,omitzero"`
	Seconds float64   `json:"seconds,omitzero"`
	// LeftOut says why its values count for nothing, or is "".
	LeftOut string `json:"leftOut,omitzero"`
}

// URL returns the address of a run's own page.
func (v View) URL(run Run) string { return v.Home + "e/" + run.ID }

// Compare returns the address that sets the mean of some runs against that of others.
func (v View) Compare(before, after []Run) string { return v.Home + comparison(before, after) }

func comparison(before, after []Run) string {
	query := url.Values{"sides": {strings.Repeat("A", len(before)) + strings.Repeat("B", len(after))}, "subject": {"B"}}
	for _, side := range [][]Run{before, after} {
		for _, run := range side {
			query.Add("run", run.ID)
		}
	}
	return "compare?" + query.Encode()
}

// A Choice is one option of a control.
type Choice struct{ Value, Title string }

// gutter is the room around the charts and between them. The style sheet has it too.
const gutter = 16

// chartWidth returns the width of each of some charts that share a row.
func (v View) chartWidth(charts int) float64 {
	return float64(int((v.Width-gutter)/float64(charts))-gutter) - 2 // for the border
}
