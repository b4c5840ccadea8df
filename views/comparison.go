package views

import (
	"fmt"

	"github.com/a-h/templ"

	"cubist/views/explore"
)

// Candidates is the list of the Compare dialog.
type Candidates struct {
	Runs     []Candidate
	Unlisted int
	Problem  string // with the search
}

// A Candidate is a run that can be ticked.
type Candidate struct {
	ID, Title, Detail string
	Ticked            bool
}

func bodyLabel(p *explore.Pane) string {
	if p.IsTwin && p.Side != nil {
		return explore.PaneTitle(p.Axis) + " of " + p.Side.Letter
	}
	return explore.PaneTitle(p.Axis)
}

func columnStyle(c *explore.Columns) templ.SafeCSS {
	return templ.SafeCSS(fmt.Sprintf("--value:%dpx;--columns:%dpx", c.ValueWidth, c.Width))
}

func shareStyle(share float64) templ.SafeCSS {
	return templ.SafeCSS(fmt.Sprintf("width:%.1f%%", 100*share))
}
