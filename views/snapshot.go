package views

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cubist/cube"
	"cubist/cube/redact"
	"cubist/static"
	"cubist/views/explore"
	"cubist/views/view"
)

// The sizes of an exported page, in rows and pixels.
const (
	paneRows, listRows, sourceRows = 28, 150, 40
	sheetWidth, pictureHeight      = 1200, 360
)

// A Snapshot is the main views of an experiment, for a page that needs no server.
type Snapshot struct {
	Title  string
	Reveal redact.Reveal

	experiment *cube.Experiment
	page       *explore.Page
	advice     explore.Advice
	panes      []figure
	others     []figure
	rows       int32 // so far; each gets an ID of its own, since one item may be in several figures
}

// A figure is a pane in both themes, because a picture has its colours in it.
type figure struct {
	title, about string
	light, dark  *explore.Pane
	wide         bool
}

// TakeSnapshot starts with a session's view, and goes on to the other tabs under its selections. It moves the session.
func TakeSnapshot(title string, session *explore.Session, reveal redact.Reveal) *Snapshot {
	s := &Snapshot{Title: title, Reveal: reveal, experiment: session.Profile().Stored()}
	start := session.Query()
	take := func(axis view.Axis, rows int, width float64, actions ...explore.Action) (f figure) {
		size := explore.Viewport{Rows: rows, Width: width, Height: pictureHeight}
		if f.wide = width == sheetWidth; f.wide {
			size.Height = 1 // a flame graph takes what it needs
		}
		render := func(dark bool) *explore.Pane {
			session.SetScreen(explore.Screen{Panes: [3]explore.Viewport{size, size, size}, Dark: dark})
			panes := session.Render().Panes
			return panes[slices.IndexFunc(panes[:], func(p *explore.Pane) bool { return p.Axis == axis })]
		}
		session.Open(start)
		for _, action := range actions {
			action.Pane = axis
			session.Do(action)
		}
		if len(actions) > 1 {
			render(false) // which scrolls to the selection, where a whole list is to start at its top
		}
		if f.light = s.settle(render(false), rows); f.light.Picture != nil {
			f.dark = render(true)
		}
		return f
	}
	s.page = session.Render()
	if report, err := session.Profile().Diagnosis(); err == nil {
		s.advice = explore.Advice{Report: report, Ratings: explore.WholeRatings(report)}
	}
	for _, p := range s.page.Panes {
		f := take(p.Axis, paneRows, sheetWidth/3)
		f.title = explore.PaneTitle(p.Axis)
		s.panes = append(s.panes, f)
	}
	for _, t := range snapshotTabs {
		if t.tab == explore.SourceTab && !reveal.Source {
			continue
		}
		f := take(t.axis, t.rows, t.width, append([]explore.Action{{Do: "tab", Arg: t.tab}}, t.then...)...)
		if f.title, f.about = t.title, t.about; f.light.Tab == t.tab && f.light.Message == "" {
			s.others = append(s.others, f)
		}
	}
	return s
}

const ofSelection = "The selected metric and call path, "

var snapshotTabs = []struct {
	axis              view.Axis
	tab, title, about string
	rows              int
	width             float64
	then              []explore.Action
}{
	{view.Calls, explore.FlameTab, "Flame graph", "Each call is as wide as its share of the selected metric.",
		1, sheetWidth, []explore.Action{{Do: "unzoom"}}},
	{view.Calls, explore.TreeTab, "Calls above 1%", "An open call shows its own value, and a closed one includes all below it.",
		listRows, sheetWidth / 2, []explore.Action{{Do: "threshold", Arg: "1"}, {Do: "expand-all"}}},
	{view.Calls, explore.FlatTab, "Flat profile", "Functions with all that they call, in the order of their own values.",
		sourceRows, sheetWidth / 2, []explore.Action{{Do: "sort", Arg: "exclusive"}}},
	{view.Calls, explore.SourceTab, "Source", "Around the selected call.", sourceRows, sheetWidth, nil},
	{view.System, explore.HeatMapTab, "Heat map", ofSelection + "by location.", 1, sheetWidth / 2, nil},
	{view.System, explore.DistributionTab, "Distribution", ofSelection + "over all locations.", 1, sheetWidth / 2, nil},
	{view.System, explore.GroupsTab, "Groups", "Who behaves alike in the selected metric.", 1, sheetWidth / 2, nil},
	{view.Calls, explore.CallMapTab, "Calls by rank", "The call paths with the most of the selected metric.", 1, sheetWidth / 2, nil},
	{view.Calls, explore.IterationsTab, "Iterations", "The selected metric in each marked iteration.", 1, sheetWidth / 2, nil},
	{view.System, explore.TopologyTab, "Topology", ofSelection + "on the program’s grid.", 1, sheetWidth / 2, nil},
	{view.System, explore.TrafficTab, "Traffic", "What each rank sent to each other.", 1, sheetWidth / 2, nil},
	{view.Metrics, explore.TreeTab, "All metrics", "An open metric shows what its children leave over.",
		listRows, sheetWidth, []explore.Action{{Do: "expand-all"}}},
}

// settle drops the rows that a pane keeps ready for scrolling.
func (s *Snapshot) settle(p *explore.Pane, rows int) *explore.Pane {
	from, to := p.Top-p.First, min(p.End, p.Top+rows)-p.First
	if p.Rows != nil {
		p.Rows = p.Rows[from:to]
	} else if p.Lines != nil {
		p.Lines = p.Lines[from:to]
	}
	for i := range p.Rows {
		p.Rows[i].ID, s.rows = s.rows, s.rows+1
	}
	p.Cursor = cube.None
	return p
}

func chosenTitle(choices []explore.Choice) string {
	if at := slices.IndexFunc(choices, func(c explore.Choice) bool { return c.Chosen }); at >= 0 {
		return choices[at].Title
	}
	return ""
}

func dataURL(svg string) string {
	content, _ := static.Files.ReadFile(svg) // it is embedded
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(content)
}

// inlineStyles is all style sheets as one element, with the images that they name.
var inlineStyles = sync.OnceValue(func() string {
	var styles strings.Builder
	for _, name := range static.Names("*.css") {
		content, _ := static.Files.ReadFile(name) // it was just listed
		styles.Write(content)
	}
	image := regexp.MustCompile(`"[\w-]+\.svg"`)
	return "<style>" + image.ReplaceAllStringFunc(styles.String(), func(name string) string {
		return `"` + dataURL(strings.Trim(name, `"`)) + `"`
	}) + "</style>"
})
