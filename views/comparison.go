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

// columnStyle sizes the columns of aligned rows, and their headings. Every digit takes more room, and so does a spread.
func columnStyle(p *explore.Pane, exact bool) templ.SafeCSS {
	const name, spread, ratio = 136, 40, 50
	value := 64
	if exact {
		value = 176
	}
	whole := name + (len(p.Columns)-1)*value + 8 + ratio
	for _, column := range p.Columns {
		if column.Repeated {
			whole += spread
		}
	}
	return templ.SafeCSS(fmt.Sprintf("--value:%dpx;--spread:%dpx;--ratio:%dpx;--columns:%dpx", value, spread, ratio, whole))
}

func shareStyle(share float64) templ.SafeCSS {
	return templ.SafeCSS(fmt.Sprintf("width:%.1f%%", 100*share))
}
